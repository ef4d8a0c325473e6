"""Have Sphinx make the pages, with everything that they load inside the site."""

import html
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from lecture_cli.output_folder import files_in, write_tree
from lecture_cli.site.pages import Pages
from lecture_cli.version import source_files
from lecture_utils.explorers import player_script, player_style

MATHJAX = distribution("sphinx-mathjax-offline").locate_file("sphinx-mathjax-offline/static")
# Of its 24 MB, the one script that needs no others, and the fonts.
MATHJAX_FILES = "mathjax/tex-chtml-full.js", "mathjax/output/chtml/fonts/woff-v2/*"
UNUSED = ".buildinfo", "objects.inv", "searchindex.js", "searchtools.js", ".map"
# Two faults of Sphinx's and MyST-NB's own markup, which a screen reader would stumble on.
MENDED = {
    b'<p class="caption" role="heading">': b'<p class="caption" role="heading" aria-level="2">',
    b'<summary aria-label="Toggle hidden content">': b"<summary>",
}


def render(pages: Pages, repo: str | None) -> dict[str, bytes]:
    theme = source_files(Path(__file__).with_name("theme"), ".")
    static = {"player.js": player_script().encode(), "player.css": player_style().encode()}
    mathjax = Path(str(MATHJAX))
    for path in (path for pattern in MATHJAX_FILES for path in mathjax.glob(pattern)):
        static[path.relative_to(mathjax).as_posix()] = path.read_bytes()
    title = html.escape(pages.title)  # the theme does not
    with tempfile.TemporaryDirectory() as work:
        source, built = Path(work, "source"), Path(work, "html")
        write_tree(source, theme | pages.sources)
        write_tree(source / "_static", static)
        options = ["-D", f"project={title}", "-D", f"html_title={title}"]
        options += ["-A", f"course_author={pages.author}"]
        options += ["-A", f"with_slides={'/'.join(pages.with_slides)}/"]
        options += ["-A", f"repo={repo or ''}", "--doctree-dir", "doctrees", "--quiet"]
        command = [sys.executable, "-P", "-m", "sphinx", *options, "source", "html"]
        if subprocess.run(command, cwd=work).returncode:
            raise ValueError("Sphinx stopped, as it says above. The site was left as it was.")
        names = sorted(name for name in files_in(built) if not name.endswith(UNUSED))
        return {name: _mended(built / name) for name in names}


def _mended(path: Path) -> bytes:
    content = path.read_bytes()
    for fault, cure in MENDED.items():
        content = content.replace(fault, cure)
    return content
