"""A notebook's words as the site shows them: its title, its anchors, and the terms it defines."""

import re
from collections import defaultdict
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
    names = [(_term_id(term), term) for term in cell.metadata.get("glossary", {})]
    names += [(make_id(old), "") for old in cell.metadata.get("former_headings", [])]
    anchors: dict[int, str] = defaultdict(str)
    for name, term in names:
        # Below a section's heading, or it would belong to the section before it.
        above = _heading_above(cell.source, term)
        if name:
            anchors[above.end() if above else 0] += f'<div class="anchor" id="{name}"></div>'
    text = cell.source
    for at in sorted(anchors, reverse=True):
        text = f"{text[:at]}\n\n{anchors[at]}\n\n{text[at:]}"
    return text


def _heading_above(text: str, term: str) -> re.Match[str] | None:
    """Find the last section heading before the term stands in bold, or else the last of all."""
    bold = term and re.search(rf"\*\*{re.escape(term.partition(' (')[0])}", text, re.IGNORECASE)
    return [None, *SECTION.finditer(text, 0, bold.start() if bold else len(text))][-1]


def glossary(notebooks: dict[str, NotebookNode]) -> list[dict[str, str]]:
    """List each term with its meaning, and the address and heading of the place that defines it."""
    entries = []
    for name, notebook in notebooks.items():
        earlier = ""
        for latest, cell in in_sections(site_cells(notebook)):
            for term, meaning in cell.metadata.get("glossary", {}).items():
                above = _heading_above(cell.source, term)
                section = above[1] if above else earlier
                link = f"{name.removesuffix('.ipynb')}.html#{_term_id(term)}"
                entries.append({"term": term, "meaning": meaning, "link": link, "section": section})
            earlier = latest
    return sorted(entries, key=lambda entry: entry["term"].casefold())


def _term_id(term: str) -> str:
    return make_id(f"term {term}")
