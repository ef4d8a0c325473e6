"""A reveal.js deck for each chapter, and one for the lecture, from the cells' slide types."""

import re
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from lecture_cli.course import Course
from lecture_cli.site import markup, prose
from lecture_cli.site.figures import Figures
from lecture_cli.site.templating import TEMPLATES
from lecture_cli.start.speaker_notes import slide_type

REVEAL_FILES = "LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"
LECTURE = "lecture"  # the tag of a slide that is in the lecture too, and the name of that deck
LECTURE_ONLY = "lecture-only"  # the tag of a slide, or a part of one, that its chapter leaves out
STARTS = "slide", "subslide"


@dataclass
class Slide:
    section: Markup
    steps: list[Markup] = field(default_factory=lambda: [Markup()])  # a click before each but one
    notes: Markup = Markup()
    minutes: float = 0


@dataclass
class Deck:
    title: str
    slides: list[Slide]
    chapters: list[str] = field(default_factory=list)  # the titles of those that the lecture uses

    @property
    def minutes(self) -> float:
        return sum(slide.minutes for slide in self.slides)


def has_slides(notebook: NotebookNode) -> bool:
    return any(slide_type(cell) in STARTS for cell in notebook.cells)


def make_decks(chapters: dict[str, NotebookNode], figures: Figures) -> dict[str, Deck]:
    decks, lecture = {}, Deck("The lecture", [])
    for name, notebook in chapters.items():
        title, own, for_lecture = prose.heading(name, notebook)[1], [], []
        for section, cells in _cells_by_slide(notebook):
            if LECTURE_ONLY not in _tags(cells[0]):
                kept = [cell for cell in cells if LECTURE_ONLY not in _tags(cell)]
                own.append(_slide(name, section, kept, figures))
            if {LECTURE, LECTURE_ONLY} & _tags(cells[0]):
                for_lecture.append(_slide(name, section or title, cells, figures))
        decks[name.removesuffix(".ipynb")] = Deck(title, own)
        lecture.slides += for_lecture
        lecture.chapters += [title] if for_lecture else []
    return decks | ({LECTURE: lecture} if lecture.slides else {})


def slide_files(decks: dict[str, Deck], course: Course) -> dict[str, bytes]:
    reveal = distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs")
    files = {f"_static/reveal/{x}": Path(str(reveal), x).read_bytes() for x in REVEAL_FILES}
    for name, deck in decks.items():
        page = TEMPLATES.get_template("slides.html").render(
            deck=deck, course=course, lecture=name == LECTURE
        )
        files[f"slides/{name}.html"] = page.encode()
    return files


def _tags(cell: NotebookNode) -> set[str]:
    return set(cell.metadata.get("tags", []))


def _cells_by_slide(notebook: NotebookNode) -> list[tuple[str, list[NotebookNode]]]:
    """Return each slide's section and cells."""
    slides: list[tuple[str, list[NotebookNode]]] = []
    for section, cell in prose.in_sections(prose.site_cells(notebook)):
        if slide_type(cell) == "skip":
            continue
        if slide_type(cell) in STARTS or not slides:
            slides.append((section, []))
        slides[-1][1].append(cell)
    return slides


def _slide(name: str, section: str, cells: list[NotebookNode], figures: Figures) -> Slide:
    slide = Slide(Markup(markup.MARKDOWN.renderInline(section)))
    for cell in cells:
        kind = slide_type(cell)
        if kind == "notes":
            _add_notes(slide, cell.source)
            continue
        if kind == "fragment":
            slide.steps.append(Markup())
        if cell.cell_type == "code":
            slide.steps[-1] += markup.code_cell(cell, name, figures)
        elif cell.cell_type == "markdown":
            text = _slide_text(cell.source, kind in STARTS)
            if section == "Summary":  # or only the footer would say so
                text = re.sub(r"\A### (?!Summary)", "### Summary: ", text)
            slide.steps[-1] += markup.markdown(text)
    return slide


def _slide_text(text: str, is_first: bool) -> str:
    if title := prose.TITLE.match(text):
        return title[0]
    if is_first and text.startswith(markup.PREDICT):
        text = text.replace(markup.PREDICT, "### Predict first\n\n", 1)
    # The section's heading stands at the foot of each of its slides.
    text = re.sub(r"\A## .*\s+(?=### )", "", markup.NUMBER.sub("", text))
    return markup.FOLDED.sub(r'<div class="answer fragment">\n\n\1\n\n</div>', text)


def _add_notes(slide: Slide, text: str) -> None:
    text = markup.FOLDED.sub(r"\1", text)
    slide.notes += markup.markdown(re.sub(r" (?=\*\*[^*]+:\*\*)", "\n\n", text))
    if minutes := re.search(r"Minutes:\**\s*(\d+(?:\.\d+)?)", text):
        slide.minutes += float(minutes[1])
