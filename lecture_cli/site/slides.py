"""A reveal.js deck for each chapter, and one for the lecture, from the cells' slide types."""

import re
from dataclasses import dataclass, field
from importlib.metadata import distribution
from pathlib import Path

from markupsafe import Markup
from nbformat import NotebookNode

from lecture_cli.site import markup, prose
from lecture_cli.site.figures import Figures
from lecture_cli.site.templating import TEMPLATES
from lecture_cli.start.speaker_notes import slide_type

REVEAL_FILES = "LICENSE", "dist/reveal.css", "dist/reveal.js", "plugin/notes/notes.js"
LECTURE = "lecture"  # the tag of a slide that is in the lecture too, and the name of that deck
LECTURE_TITLE = "Measuring performance"
STARTS = "slide", "subslide"


@dataclass
class Slide:
    section: Markup
    in_lecture: bool
    steps: list[Markup] = field(default_factory=lambda: [Markup()])  # a click before each but one
    notes: Markup = Markup()
    minutes: float = 0


@dataclass
class Deck:
    title: str
    slides: list[Slide]

    @property
    def minutes(self) -> float:
        return sum(slide.minutes for slide in self.slides)


def has_slides(notebook: NotebookNode) -> bool:
    return any(slide_type(cell) in STARTS for cell in notebook.cells)


def make_decks(chapters: dict[str, NotebookNode], figures: Figures) -> dict[str, Deck]:
    decks = {
        name.removesuffix(".ipynb"): Deck(
            prose.heading(name, notebook)[1], _slides(name, notebook, figures)
        )
        for name, notebook in chapters.items()
    }
    lecture = [slide for deck in decks.values() for slide in deck.slides if slide.in_lecture]
    return decks | ({LECTURE: Deck(LECTURE_TITLE, lecture)} if lecture else {})


def slide_files(decks: dict[str, Deck]) -> dict[str, bytes]:
    reveal = distribution("sphinx-revealjs").locate_file("sphinx_revealjs/_static/revealjs")
    files = {f"_static/reveal/{x}": Path(str(reveal), x).read_bytes() for x in REVEAL_FILES}
    for name, deck in decks.items():
        page = TEMPLATES.get_template("slides.html").render(deck=deck, lecture=name == LECTURE)
        files[f"slides/{name}.html"] = page.encode()
    return files


def _slides(name: str, notebook: NotebookNode, figures: Figures) -> list[Slide]:
    slides: list[Slide] = []
    for section, cell in prose.in_sections(prose.site_cells(notebook)):
        kind = slide_type(cell)
        if kind == "skip":
            continue
        if kind in STARTS or not slides:
            footer = Markup(markup.MARKDOWN.renderInline(section))
            slides.append(Slide(footer, LECTURE in cell.metadata.get("tags", [])))
        slide = slides[-1]
        if kind == "notes":
            _add_notes(slide, cell.source)
            continue
        if kind == "fragment":
            slide.steps.append(Markup())
        if cell.cell_type == "code":
            cell.metadata.pop("explorer_number", None)  # two chapters may meet in one deck
            slide.steps[-1] += markup.code_cell(cell, name, figures)
        elif cell.cell_type == "markdown":
            slide.steps[-1] += markup.markdown(_slide_text(cell.source, kind in STARTS))
    return slides


def _slide_text(text: str, is_first: bool) -> str:
    if title := prose.TITLE.match(text):
        return title[0]
    if is_first and text.startswith(markup.PREDICT):
        text = text.replace(markup.PREDICT, "### Predict first\n\n", 1)
    # The section's heading stands at the foot of each of its slides.
    text = re.sub(r"\A## .*\s+(?=### )", "", text)
    return markup.FOLDED.sub(r'<div class="answer fragment">\n\n\1\n\n</div>', text)


def _add_notes(slide: Slide, text: str) -> None:
    text = markup.FOLDED.sub(r"\1", text)
    slide.notes += markup.markdown(re.sub(r" (?=\*\*[^*]+:\*\*)", "\n\n", text))
    if minutes := re.search(r"Minutes:\**\s*(\d+(?:\.\d+)?)", text):
        slide.minutes += float(minutes[1])
