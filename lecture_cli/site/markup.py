"""Cells as HTML, for the slides and handouts, which Sphinx does not make."""

import html
import re

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from lecture_cli.site.figures import Figures

FOLDED = re.compile(r"<details[^>]*>\s*<summary>.*?</summary>(.*?)</details>", re.S)
FORMULA_AND_STOP = re.compile(r'<span class="math inline">[^<]*</span>[.,;:?]')  # kept on one line
NUMBER = re.compile(r"\\tag\{\w+\}")  # of an equation, which means nothing outside its chapter
PREDICT = "**Predict first.**"


def _for_mathjax(tex: str, options: dict) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(html.escape(tex))


MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])
MARKDOWN.use(dollarmath_plugin, double_inline=True, renderer=_for_mathjax)


def markdown(text: str) -> Markup:
    """Render a chapter's Markdown for a page that is one folder below the chapter's own."""
    links = r'href="(?![a-z]+:|#)([^"#]+)\.(?:ipynb|md)[^"]*"'
    page = re.sub(links, r'href="../\1.html"', MARKDOWN.render(text))
    return Markup(FORMULA_AND_STOP.sub(r'<span style="white-space: nowrap">\g<0></span>', page))


def code_cell(cell: NotebookNode, notebook: str, figures: Figures) -> Markup:
    """Render the code, unless it is folded, and its outputs."""
    folded = cell.metadata.get("jupyter", {}).get("source_hidden")
    # Not at import: loading this style turns on every library's log, which buries the progress.
    colours = HtmlFormatter(style="a11y-high-contrast-light", noclasses=True, nobackground=True)
    parts = [] if folded else [highlight(cell.source, PythonLexer(), colours)]
    for output in figures.slide_outputs(cell, notebook):
        data = output.get("data", {})
        if "text/html" in data:
            parts.append(data["text/html"])
        elif "text/markdown" in data:
            parts.append(markdown(data["text/markdown"]))
        elif output.get("name") != "stderr":  # a warning names paths on the builder's machine
            text = output.get("text") or data.get("text/plain", "")
            parts.append(f'<pre class="printed">{html.escape(text.rstrip())}</pre>')
    return Markup("\n".join(parts))
