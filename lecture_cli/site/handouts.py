"""Two sheets for each chapter: its questions, and the results to give out afterwards."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markupsafe import Markup
from nbformat import NotebookNode

from lecture_cli.course import Course
from lecture_cli.site import markup, prose
from lecture_cli.site.figures import Figures
from lecture_cli.site.outputs import EXPLORER
from lecture_cli.site.templating import TEMPLATES
from lecture_cli.start.speaker_notes import is_note

HANDOUT = "handout"  # the tag of a cell with a result, and the key of a question's metadata


@dataclass
class Question:
    section: str
    text: Markup
    pictures: list[dict[str, object]] = field(default_factory=list)
    sketched: bool = False  # if not, it gets room to write


def handout_files(
    chapters: dict[str, NotebookNode], figures: Figures, course: Course
) -> dict[str, bytes]:
    files = {}
    for name, notebook in chapters.items():
        cells = [cell for cell in prose.site_cells(notebook) if not is_note(cell)]
        results = [_result(cell) for cell in cells if HANDOUT in cell.metadata.get("tags", [])]
        stem, title = name.removesuffix(".ipynb"), prose.heading(name, notebook)[1]
        # Two files, or printing on both sides would put the answers behind the questions.
        sheets = {
            stem: {"questions": _questions(cells, figures), "results_at": f"{stem}-results.html"},
            f"{stem}-results": {"results": results},
        }
        for sheet, content in sheets.items():
            page = TEMPLATES.get_template("handout.html").render(
                content, title=title, course=course
            )
            files[f"handouts/{sheet}.html"] = page.encode()
    return files


def _result(cell: NotebookNode) -> Markup:
    return markup.markdown(_unfolded_text(cell).partition(markup.PREDICT)[0])


def _questions(cells: list[NotebookNode], figures: Figures) -> list[Question]:
    questions: list[Question] = []
    for section, cell in prose.in_sections(cells):
        number = "".join(re.findall(r"^\d+\.\d+", section))
        on_paper = cell.metadata.get(HANDOUT, {})
        wording = on_paper.get("question")
        if cell.cell_type == "markdown":
            # A question ends where its folded answer starts.
            asked = [
                text.partition("<details")[0] for text in cell.source.split(markup.PREDICT)[1:]
            ]
            for text in [wording] if wording else asked:
                questions.append(Question(number, markup.markdown(text)))
        for prompt, png, alt, width in _pictures(cell):
            if not (prompt or on_paper.get("picture")):
                continue
            last = questions[-1] if questions else None
            if wording or not last or last.section != number or (prompt and last.sketched):
                text = markup.markdown(wording) if wording else Markup("<p>{}</p>").format(prompt)
                questions.append(Question(number, text))
            if on_paper.get("picture", True):
                questions[-1].pictures.append(figures.picture(png, alt, width))
                questions[-1].sketched |= bool(prompt)
    return questions


def _pictures(cell: NotebookNode) -> Iterator[tuple[str, str, str, int | None]]:
    """Yield each figure's prompt if it is a sketch, its PNG, its description and its width."""
    for output in cell.get("outputs", []):
        data = output.get("data", {})
        if EXPLORER in data:
            spec = data[EXPLORER]["spec"]
            alt = f"Empty axes. {spec['prompt']}" if spec["prompt"] else spec["alt"]
            yield spec["prompt"], data[EXPLORER]["png"], alt, spec["size"][0] // spec["unit"]
        elif "image/png" in data:
            width = output.metadata.get("image/png", {}).get("width")
            yield "", data["image/png"], data.get("text/plain", ""), width


def _unfolded_text(cell: NotebookNode) -> str:
    return prose.SECTION.sub("", markup.FOLDED.sub("", markup.NUMBER.sub("", cell.source)))
