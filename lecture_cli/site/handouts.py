"""A handout for each chapter: its definitions and results, and its questions without answers."""

import re
from dataclasses import dataclass, field

from markupsafe import Markup
from nbformat import NotebookNode

from lecture_cli.site import markup, prose
from lecture_cli.site.figures import Figures
from lecture_cli.site.outputs import EXPLORER
from lecture_cli.site.templating import TEMPLATES
from lecture_cli.start.speaker_notes import is_note

HANDOUT = "handout"  # the tag of a cell with a definition or a result


@dataclass
class Question:
    section: str
    text: Markup
    axes: list[dict[str, object]] = field(default_factory=list)  # with none, it gets room to write


def handout_files(chapters: dict[str, NotebookNode], figures: Figures) -> dict[str, bytes]:
    files = {}
    for name, notebook in chapters.items():
        cells = [cell for cell in prose.site_cells(notebook) if not is_note(cell)]
        results = [_result(cell) for cell in cells if HANDOUT in cell.metadata.get("tags", [])]
        page = TEMPLATES.get_template("handout.html").render(
            title=prose.heading(name, notebook)[1],
            questions=_questions(cells, figures),
            results=results,
        )
        files[f"handouts/{name.removesuffix('.ipynb')}.html"] = page.encode()
    return files


def _result(cell: NotebookNode) -> Markup:
    return markup.markdown(_unfolded_text(cell).partition(markup.PREDICT)[0])


def _questions(cells: list[NotebookNode], figures: Figures) -> list[Question]:
    questions: list[Question] = []
    for section, cell in prose.in_sections(cells):
        number = "".join(re.findall(r"^\d+\.\d+", section))
        if cell.cell_type == "markdown":
            # A question ends where its folded answer starts.
            for text in cell.source.split(markup.PREDICT)[1:]:
                questions.append(Question(number, markup.markdown(text.partition("<details")[0])))
        for output in cell.get("outputs", []):
            recorded = output.get("data", {}).get(EXPLORER)
            if recorded and (prompt := recorded["spec"]["prompt"]):
                if not questions or questions[-1].axes or questions[-1].section != number:
                    questions.append(Question(number, Markup("<p>{}</p>").format(prompt)))
                spec = recorded["spec"]
                width = spec["size"][0] // spec["unit"]
                axes = figures.picture(recorded["png"], f"Empty axes. {prompt}", width)
                questions[-1].axes.append(axes)
    return questions


def _unfolded_text(cell: NotebookNode) -> str:
    return prose.SECTION.sub("", markup.FOLDED.sub("", cell.source))
