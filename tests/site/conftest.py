"""A small course and its site: a real chapter and exercise, and a page with one of everything."""

from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lecture_cli.site.build import build_site
from lecture_cli.start.course_folder import course_files
from lecture_cli.start.jupyterlab import FIRST_CHAPTER

URL, REPO = "https://example.org/the course", "owner/name"
FOLDED = {"jupyter": {"source_hidden": True}}
SAMPLER = [
    new_markdown_cell(
        "# 1. A sampler\n\n*The aardvark has $x^2$ legs. "
        '<span class="notebook-only">Choose Run All.</span>*\n\n'
        "$$" + " + ".join(["\\frac{\\boldsymbol a}{b}"] * 40) + "$$\n\n"
        "<details><summary>Answer</summary>\n\nExactly *four*.\n\n</details>"
    ),
    new_markdown_cell("Restart the kernel.", metadata={"tags": ["notebook-only"]}),
    new_code_cell("import lecture_utils as lu\n\nsum(lu.progress_bar(range(4)))"),
    # So that these small explorers are split as the large ones are.
    new_code_cell("from lecture_cli.site import recorder\n\nrecorder.LARGE = 0"),
    new_code_cell(
        """# Draws a <line> & more
fig, ax = lu.figure(("x", "y"))
ax.set(xlim=(0, 10), ylim=(0, 10))


@lu.explorer(
    fig, "A </script> line.", at=lu.slider("x", range(11), 2, drag=ax.xaxis),
    look=lu.choice("Look", ["a & b", "c=d"]),
)
def line(at, look):
    ax.axvline(at)
    return f"It is at {at}, as {look}."
""",
        metadata=FOLDED,
    ),
    new_code_cell(
        """fig, ax = lu.figure(("x", "y"))
ax.plot([0, 1], [1, 0])
lu.sketch(ax, "Sketch it.")
lu.show(fig, "A falling line.")"""
    ),
    new_code_cell(
        """fig, axes = lu.figure(("x", "y"), ("x", "z"))
axes[0].plot([0, 1], label="rising")
lu.show(fig, 'Two "panels".')"""
    ),
    new_code_cell('lu.explore_table(lu.load_dataset("diabetes").head(20), "progression")'),
    new_markdown_cell(
        "## 1.1 Calibrating a zebra\n\n### Stripes add up\n\nIt has $\\sigma^2 < 1$ stripes. Yes.",
        metadata={
            "glossary": {"Stripe count": "How many stripes there are."},
            "former_headings": ["1.1 On zebras"],
            "tags": ["handout", "lecture"],
        },
    ),
    new_markdown_cell("And so they are even."),
    new_markdown_cell(
        "**Predict first.** Which is first?\n\n"
        "<details><summary>Answer</summary>\n\nThe white one.\n\n</details>"
    ),
    new_markdown_cell(
        "<details><summary>Speaker notes</summary>\n\n**Minutes:** 2.5. **Point:** Mind the lions."
        "\n\n</details>"
    ),
]
KINDS = "slide skip skip skip slide slide slide skip slide fragment slide notes"
for cell, kind in zip(SAMPLER, KINDS.split(), strict=True):
    cell.metadata = dict(cell.metadata) | {"slideshow": {"slide_type": kind}}


def write_notebook(path, cells):
    nbformat.write(new_notebook(cells=cells), path)
    return path


@pytest.fixture(scope="session")
def small_course(tmp_path_factory):
    real = Path(FIRST_CHAPTER), Path("exercises/01-knn.ipynb")
    files = course_files()
    sampler = write_notebook(tmp_path_factory.mktemp("course") / "01-knn.ipynb", SAMPLER)
    course = {name: files[name] for name in files if name in real or name.suffix != ".ipynb"}
    return course | {Path(sampler.name): sampler}


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def site(small_course, cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("host") / "le cours"
    build_site(folder, URL, REPO, small_course, cache)
    return folder
