"""Exercise pages on which a student writes the answers, and Python checks them in the browser."""

import json
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from lecture_cli.bundle.wheel import library_files
from lecture_cli.files import digest, zipped
from lecture_cli.site.templating import TEMPLATES

HERE = Path(__file__).parent
SCRIPTS = "editor.js", "storage.js", "notebook.js", "frame.js", "question.js", "page.js"
LABEL = re.compile(r"^[ \t]*(?:#+ *|\*\*)Answer (\d+\.\d+)\b", re.MULTILINE)
NO_CHECK = {"check": None, "checkId": None, "version": ""}


class Exercises:
    """Puts editors in pages. `assets` are the files that those pages load.

    `fetched` is as `third_party` gives it, and `offered` as `downloads` does. With nothing
    fetched, the pages stay as they are.
    """

    def __init__(self, fetched: dict[str, bytes], offered: dict[str, bytes]) -> None:
        self._offered = offered
        # Named by content, so that no browser pairs a new page with old code, and apart, so that
        # a change to the course does not make every student download Python again.
        self.assets: dict[str, bytes] = {}
        self._paths: dict[str, str] = {}
        for files in [fetched, _own_files(offered)] if fetched else []:
            folder = f"python/{digest(b''.join(files.values()))[:16]}"
            self._paths |= {name: f"{folder}/{name}" for name in files}
            self.assets |= {self._paths[name]: content for name, content in files.items()}

    def with_editors(self, name: str, cells: list[NotebookNode]) -> list[NotebookNode]:
        """Return the cells of the notebook `name`, with an editor in place of each answer."""
        questions = questions_in(cells)
        if not (questions and self.assets):
            return cells
        root = "../" * name.count("/")
        macros = vars(TEMPLATES.get_template("exercises.html").make_module({"root": root}))
        exercise = {
            "root": root,
            "name": name,
            "notebook": json.loads(self._offered[f"notebooks/{name}"]),
            "questions": questions,
            "files": {
                x: {"path": path, "size": len(self.assets[path])} for x, path in self._paths.items()
            },
        }
        boxes = {question["id"]: _html(macros["question"](question)) for question in questions}
        intro, *rest = (boxes.get(_role(cell).get("grade_id"), cell) for cell in cells)
        return [intro, _html(macros["panel"](exercise)), *rest, _html(macros["ending"](exercise))]


def questions_in(cells: list[NotebookNode]) -> list[dict]:
    """List a students' copy's questions, each with the code since the one before, and its check."""
    questions: list[dict] = []
    given: list[str] = []
    all_given = ""
    for cell in cells:
        role = _role(cell)
        if role.get("solution") and (label := LABEL.search(cell.source)):
            question = {"label": label[1], "id": role["grade_id"], "blank": cell.source}
            questions.append(question | {"given": given} | NO_CHECK)
            given = []
        elif cell.cell_type == "code" and role.get("grade") and questions:
            version = digest((all_given + cell.source).encode())[:16]
            questions[-1] |= {"check": cell.source, "checkId": role["grade_id"], "version": version}
        elif cell.cell_type == "code" and "figure" not in cell.metadata.get("tags", []):
            given.append(cell.source)
            all_given += cell.source
    return questions


def _own_files(offered: dict[str, bytes]) -> dict[str, bytes]:
    # The working folder is the student's own: the course's tables, with exercises/ beside them.
    tables = {name: content for name, content in offered.items() if name.endswith(".csv")}
    library = {x: code for x, code in library_files().items() if x.endswith((".py", ".pyi"))}
    library |= {
        name.replace("notebooks/", "lecture_utils/", 1): content
        for name, content in tables.items()
        if name.startswith("notebooks/data/")
    }
    library["checking.py"] = (HERE / "checking.py").read_bytes()
    script = b"\n".join((HERE / "page" / name).read_bytes() for name in SCRIPTS)
    return {
        "course.zip": zipped(library | tables),
        "exercises.js": b"{\n" + script + b"}\n",  # a block, to keep its names to itself
        **{
            x: (HERE / "page" / x).read_bytes() for x in ("exercises.css", "python.js", "worker.js")
        },
    }


def _role(cell: NotebookNode) -> dict:
    return cell.metadata.get("nbgrader", {})


def _html(text: str) -> NotebookNode:
    return nbformat.v4.new_raw_cell(str(text), metadata={"format": "text/html"})
