"""Sphinx's settings for the site. `rendering.py` adds the title and the repository."""

from operator import methodcaller

from sphinx.application import Sphinx

extensions = ["myst_nb"]
nb_execution_mode = "off"
nb_output_stderr = "remove"  # a warning names paths on the builder's machine

# Read Markdown as JupyterLab does.
myst_enable_extensions = ["amsmath", "deflist", "dollarmath", "strikethrough"]
myst_dmath_double_inline = True
myst_heading_anchors = 3
# Sphinx writes this into an attribute with no escaping, so the signs of markup are left out.
myst_heading_slug_func = methodcaller("translate", str.maketrans(" ", "-", '<>"'))
suppress_warnings = ["myst.header", "myst.strikethrough"]

html_theme = "furo"
templates_path = ["_templates"]
html_static_path = ["_static"]
html_css_files = ["player.css", "site.css"]
html_js_files = ["player.js", "recorded.js", "site.js", "download.js"]
html_favicon = "_static/icon.svg"
html_copy_source = html_show_copyright = html_use_index = False
pygments_style = "a11y-high-contrast-light"
pygments_dark_style = "a11y-high-contrast-dark"

mathjax_path = "mathjax/tex-chtml-full.js"
# MathJax's menu would fetch its other renderers and its speech rules, which the site lacks.
mathjax3_config = {"options": {"enableMenu": False}}


def setup(app: Sphinx) -> None:
    """The site has its own search, so spare Sphinx the making of an index."""
    app.connect(
        "doctree-read", lambda app, _: app.env.metadata[app.env.docname].update(nosearch="")
    )
