"""Tell which assignment a notebook is for. One question may be in several."""

import re
from collections import Counter

from lecture_cli.course.settings import ASSIGNMENT_NAME
from lecture_cli.grading.cells import Cell
from lecture_cli.masters import HEADING, MARKER, Master
from lecture_cli.masters.assignments import TITLE
from lecture_cli.masters.roles import SEPARATOR

CELL_ID = re.compile(rf"({ASSIGNMENT_NAME}){SEPARATOR}[0-9a-f]{{12}}")
TITLE_LINE = re.compile(rf"^{TITLE}({ASSIGNMENT_NAME})$", re.MULTILINE)
LABEL = re.compile(r"(?:Question|Answer) (\d+\.\d+)")


class Unclear(Exception):
    """The notebook could be for any of several assignments."""


def recognize(cells: list[Cell], masters: dict[str, Master], file_name: str = "") -> str | None:
    """Name the assignment, or return None if the notebook holds none of the questions.

    What the handed-out cells say comes first, as it outlasts any edit of the assignment. A
    notebook that was built anew goes by its file's name, or else by its questions.
    """
    if name := declared(cells, masters):
        return name if name in masters else None
    labels = {x for c in cells for x in MARKER.findall(c.source) + HEADING.findall(c.source)}
    ids, sources = {cell.grade_id for cell in cells}, {cell.source for cell in cells}
    chapters = [x for x in masters.values() if not x.is_assignment]
    is_exercise = any(_opens_an_exercise(cell, chapters) for cell in cells)

    def evidence(master: Master) -> tuple[int, int]:
        held = [
            (q.label in labels)
            + (q.answer.metadata.nbgrader.grade_id in ids)
            + (q.check is not None and q.check.source in sources)
            for q in master.questions
        ]
        return sum(map(bool, held)), sum(held)

    candidates = [x for x in (chapters if is_exercise else masters.values()) if evidence(x)[0]]
    if not any(master.is_assignment for master in candidates):
        return max(candidates, key=lambda x: evidence(x)[1]).name if candidates else None
    most = max(evidence(master)[0] for master in candidates)
    candidates = [master for master in candidates if evidence(master)[0] == most]
    if named := named_in(file_name, {master.name: master for master in candidates}):
        return named
    # Of those that hold all its questions, one that it fills; or else one that was set.
    whole = [master for master in candidates if len(master.questions) == most]
    names = [x.name for x in whole or [x for x in candidates if x.is_assignment] or candidates]
    if len(names) > 1:
        raise Unclear(
            f"could be {' or '.join(names)}. Grade a copy named for the right one, such as "
            f"{names[0]}.ipynb"
        )
    return names[0]


def recognize_damaged(content: bytes, masters: dict[str, Master], file_name: str) -> str | None:
    """Go by what is left of a file that does not open."""
    text = content.decode(errors="replace")
    cells = [Cell(False, "", x, "") for x in re.findall(r'"grade_id": "([\w-]+)"', text)]
    cells += [Cell(False, f"# Answer {label}", "", "") for label in set(LABEL.findall(text))]
    try:
        return recognize(cells, masters, file_name) or named_in(file_name, masters)
    except Unclear:
        return None


def named_in(file_name: str, masters: dict[str, Master]) -> str | None:
    """The assignment whose name a file bears. week-10.ipynb does not bear that of week-1."""
    found = [x for x in masters if re.search(rf"{re.escape(x)}(?!\d)", file_name, re.IGNORECASE)]
    return max(found, key=len, default=None)


def declared(cells: list[Cell], masters: dict[str, Master]) -> str:
    """The assignment that most cells came from. A pasted answer brings the ids of another."""
    votes: Counter[str] = Counter()
    for cell in cells:
        if found := CELL_ID.fullmatch(cell.grade_id) or CELL_ID.fullmatch(cell.id):
            votes[found[1]] += 1
        elif cell.grade_id:
            votes[""] += 1
    titles = [x for cell in cells if not cell.is_code for x in TITLE_LINE.findall(cell.source)]
    # "# Assignment 1" may be a student's own heading.
    if (titles := [name for name in titles if name in masters]) and not votes[""]:
        return titles[0] if len(set(titles)) == 1 else max(titles, key=votes.__getitem__)
    return max(votes, key=votes.__getitem__, default="")


def _opens_an_exercise(cell: Cell, chapters: list[Master]) -> bool:
    """Is it the title of a chapter's own exercises, which no assignment has?"""
    if cell.is_code or not cell.source.startswith("# "):
        return False
    if HEADING.match(cell.source) or MARKER.match(cell.source):
        return False
    titles = {master.student_copy.cells[0].source.partition("\n")[0] for master in chapters}
    return bool(cell.grade_id) or cell.source.partition("\n")[0] in titles
