"""Turn the notebooks that have run into Sphinx's sources."""

import nbformat
from nbformat import NotebookNode

from lecture_cli.course import Course, as_markdown
from lecture_cli.site import prose
from lecture_cli.site.exercises import Exercises
from lecture_cli.site.figures import Figures
from lecture_cli.site.outputs import EXPLORER
from lecture_cli.site.slides import Deck
from lecture_cli.site.templating import TEMPLATES
from lecture_cli.start.speaker_notes import is_for_readers


class Pages:
    """`sources` are for Sphinx to read. The files that they point to are kept in `figures`."""

    def __init__(
        self,
        notebooks: dict[str, NotebookNode],
        files: dict[str, bytes],
        figures: Figures,
        decks: dict[str, Deck],
        exercises: Exercises,
        course: Course,
    ) -> None:
        self.sources = {name: text for name, text in files.items() if name.endswith(".md")}
        self._figures, self._exercises = figures, exercises
        self.with_slides = list(decks)
        headings = {name: prose.heading(name, notebook) for name, notebook in notebooks.items()}
        self.title, self.author = course.title, course.author
        question = next(iter(headings.values()))[2]
        notes = [name.removesuffix(".md") for name in self.sources]
        for name, notebook in notebooks.items():
            self._add(name, notebook)
        titles = {x.removesuffix(".ipynb"): prose.label(x, headings[x][1]) for x in headings}
        assignments = [f"exercises/{name}" for name in course.assignments]
        index = TEMPLATES.get_template("index.md").render(
            title=as_markdown(self.title),
            author=as_markdown(self.author),
            question=question,
            explorers=self._first_explorer(notebooks),
            chapters={name: title for name, title in titles.items() if "/" not in name},
            assignments=assignments,
            exercises=[name for name in titles if "/" in name and name not in assignments],
            notes=notes,
            has_editors=bool(exercises.assets),
        )
        glossary = TEMPLATES.get_template("glossary.md").render(entries=prose.glossary(notebooks))
        teaching = TEMPLATES.get_template("teaching.md").render(decks=decks)
        made = {"index.md": index, "glossary.md": glossary, "teaching.md": teaching}
        self.sources |= {name: text.encode() for name, text in made.items()}

    def _add(self, name: str, notebook: NotebookNode) -> None:
        cells = [cell for cell in prose.site_cells(notebook) if is_for_readers(cell)]
        cells = self._exercises.with_editors(name, cells)
        root = "../" * name.count("/")
        for cell in cells:
            if cell.cell_type == "markdown":
                cell.source = prose.with_anchors(cell)
            elif cell.cell_type == "code":
                role = cell.metadata.get("nbgrader", {})
                # A blank answer's check has only complaints.
                blank = role.get("solution") or role.get("grade")
                cell.outputs = [] if blank else self._figures.outputs(cell, name, root)
                if cell.metadata.get("jupyter", {}).get("source_hidden"):
                    _fold(cell)
        page = nbformat.v4.new_notebook(cells=cells, metadata={"language_info": {"name": "python"}})
        self.sources[name] = nbformat.writes(page).encode()

    def _first_explorer(self, notebooks: dict[str, NotebookNode]) -> list[str]:
        for name, notebook in notebooks.items():
            for cell in prose.site_cells(notebook):
                cell.outputs = [x for x in cell.get("outputs", []) if EXPLORER in x.get("data", {})]
                if cell.outputs:
                    return [self._figures.outputs(cell, name, "")[0].data["text/html"]]
        return []


def _fold(cell: NotebookNode) -> None:
    """Fold the code behind its first line, if that is a comment, as JupyterLab does."""
    first = cell.source.partition("\n")[0]
    label = f"Code: {first.lstrip('# ')}" if first.startswith("#") else "Code"
    if cell.metadata.get("nbgrader", {}).get("grade"):
        label = "What the check tries"
    cell.metadata.tags = ["hide-input"]
    cell.metadata.mystnb = {"code_prompt_show": label, "code_prompt_hide": label}
