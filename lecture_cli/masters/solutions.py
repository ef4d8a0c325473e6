"""`lecture solutions`: the questions with their model answers, to post after the deadline."""

import json
import re
from copy import deepcopy
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from lecture_cli.course import Course
from lecture_cli.files import digest, write_own
from lecture_cli.masters import DELIMITER, Master
from lecture_cli.masters.roles import role

MARK = "lecture_solutions"  # in the metadata, with a digest of the cells as they were written
SECRET = re.compile(r"^[^\n]*BEGIN (MARK SCHEME|HIDDEN TESTS).*?END \1[^\n]*\n?", re.S | re.M)
BLANK = re.compile(r"^\w+ = \.\.\.(?: *#.*)?\n", re.MULTILINE)
NOTEBOOK_ONLY = re.compile(r'\s*<span class="notebook-only">.*?</span>', re.S)  # how to hand in


def write_solutions(master: Master, out: Path, course: Course) -> None:
    if out.suffix != ".ipynb":
        raise ValueError(f"The solutions are a notebook. Give --out a name like {out.stem}.ipynb.")
    for folder in course.notebooks, course.masters, course.data:
        if out.resolve().is_relative_to(folder.resolve()):
            raise ValueError(
                f"{out} would become part of the course. Name a file outside {folder}."
            )
    write_own(out, f"{nbformat.writes(solutions(master))}\n".encode(), _is_as_written)
    print(f"The solutions of {master.name} are in {out}. Post it after the deadline.")


def solutions(master: Master) -> NotebookNode:
    notebook = deepcopy(master.student_copy)
    for cell, original in zip(notebook.cells, master.notebook.cells):
        if role(cell)["solution"]:
            text = DELIMITER.sub("", SECRET.sub("", original.source))
            cell.source = BLANK.sub("", text).rstrip()
            if "attachments" in original:  # but not the rubric's own pictures
                cell.attachments = {k: v for k, v in original.attachments.items() if k in text}
        for key in "nbgrader", "deletable", "editable":
            cell.metadata.pop(key, None)
    first = notebook.cells[0]
    if first.cell_type == "markdown":
        text = NOTEBOOK_ONLY.sub("", first.source)
        first.source = re.sub(r"(?m)^# .*", r"\g<0> (solutions)", text, count=1)
    notebook.metadata[MARK] = _digest(notebook.cells)
    return notebook


def _is_as_written(content: bytes) -> bool:
    try:
        notebook = json.loads(content)
        return notebook["metadata"][MARK] == _digest(notebook["cells"])
    except (ValueError, LookupError, TypeError):
        return False


def _digest(cells: list) -> str:
    return digest(repr(["".join(cell["source"]) for cell in cells]).encode())
