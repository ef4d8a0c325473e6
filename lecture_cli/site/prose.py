"""A notebook's words as the site shows them: its title, its anchors, and the terms it defines."""

import re
from collections.abc import Iterator
from copy import deepcopy
from pathlib import PurePosixPath

from docutils.nodes import make_id
from nbformat import NotebookNode

NOTEBOOK_ONLY = re.compile(r' *<span class="notebook-only">.*?</span>', re.S)
SECTION = re.compile(r"^## +(.+)", re.MULTILINE)
TITLE = re.compile(r"^# +(.+)\s*(.*)", re.MULTILINE)  # and the paragraph after it


def site_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return a copy of the cells, without what is true only in a notebook."""
    cells = [x for x in notebook.cells if "notebook-only" not in x.metadata.get("tags", [])]
    cells = deepcopy(cells)
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = NOTEBOOK_ONLY.sub("", cell.source)
    return cells


def in_sections(cells: list[NotebookNode]) -> Iterator[tuple[str, NotebookNode]]:
    """Pair each cell with the heading of its section, which is empty before the first one."""
    section = ""
    for cell in cells:
        if cell.cell_type == "markdown":
            section = [section, *SECTION.findall(cell.source)][-1]
        yield section, cell


def heading(name: str, notebook: NotebookNode) -> re.Match[str]:
    text = "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    if found := TITLE.search(text):
        return found
    raise ValueError(f"{name} needs a title: a line of Markdown that starts with '# '.")


def label(name: str, title: str) -> str:
    """The first chapter bears the course's title, so the menu makes one from its file's name."""
    number, _, words = PurePosixPath(name).stem.partition("-")
    if title[0].isdigit() or not number.isdigit() or "/" in name:
        return title
    return f"{int(number)}. {words.replace('-', ' ').capitalize()}"


def with_anchors(cell: NotebookNode) -> str:
    """Return a Markdown cell's text, with the targets of links to its terms and old headings."""
    terms = [_term_id(term) for term in cell.metadata.get("glossary", {})]
    ids = [*terms, *filter(None, map(make_id, cell.metadata.get("former_headings", [])))]
    anchors = "".join(f'<div class="anchor" id="{name}"></div>' for name in ids)
    # Below a section's heading, or they would belong to the section before it.
    at = max((x.end() for x in SECTION.finditer(cell.source)), default=0)
    return f"{cell.source[:at]}\n\n{anchors}\n\n{cell.source[at:]}" if anchors else cell.source


def glossary(notebooks: dict[str, NotebookNode]) -> list[dict[str, str]]:
    """List each term with its meaning, and the address and heading of the place that defines it."""
    entries = []
    for name, notebook in notebooks.items():
        for section, cell in in_sections(site_cells(notebook)):
            for term, meaning in cell.metadata.get("glossary", {}).items():
                link = f"{name.removesuffix('.ipynb')}.html#{_term_id(term)}"
                entries.append({"term": term, "meaning": meaning, "link": link, "section": section})
    return sorted(entries, key=lambda entry: entry["term"].casefold())


def _term_id(term: str) -> str:
    return make_id(f"term {term}")
