"""Make sense of one handed-in notebook: which exercise it is, and which cell answers what.

Nothing in a hand-in is trusted but the student's own cells. The checks, the hidden tests and
the given code always come from the master.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field

from lecture_cli.masters import HEADING, MARKER, Master

PLACEHOLDER = "YOUR ANSWER HERE"
DEFINITION = re.compile(r"^(?:def +(\w+)|(\w+) *=(?!=))", re.MULTILINE)
# Only a copy of a master has these, and they must not come back in its feedback.
SECRETS = re.compile(r"^[^\n]*BEGIN (MARK SCHEME|HIDDEN TESTS).*?END \1[^\n]*\n?", re.S | re.M)


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    grade_id: str
    id: str


@dataclass
class Work:
    """A student's work, by question label."""

    code: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # to run
    answers: dict[str, str] = field(default_factory=dict)  # to show, and if written to mark
    repairs: list[str] = field(default_factory=list)


def read_cells(content: bytes) -> list[Cell]:
    """Read only the cells' text, so that a fault in outputs or metadata costs no marks."""
    try:
        notebook = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is cut off, or not a notebook ({error})") from None
    try:
        return [_cell(cell) for cell in notebook["cells"]]
    except (TypeError, LookupError, AttributeError):
        raise ValueError("it is JSON, but not a notebook") from None


def _cell(cell: dict) -> Cell:
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    source = SECRETS.sub("", source).encode(errors="replace").decode().rstrip()
    grade_id = ((cell.get("metadata") or {}).get("nbgrader") or {}).get("grade_id")
    return Cell(cell["cell_type"] == "code", source, str(grade_id or ""), str(cell.get("id", "")))


def recognize(cells: list[Cell], masters: dict[str, Master]) -> str | None:
    """Name the exercise with the most questions in `cells`, or None if there are none."""
    labels = {x for c in cells for x in MARKER.findall(c.source) + HEADING.findall(c.source)}
    ids = {cell.grade_id for cell in cells}
    checks = {cell.source for cell in cells}

    def evidence(name: str) -> int:
        return sum(
            (q.label in labels)
            + (q.answer.metadata.nbgrader.grade_id in ids)
            + (q.check is not None and q.check.source in checks)
            for q in masters[name].questions
        )

    best = max(masters, key=evidence)
    return best if evidence(best) else None


def find_work(cells: list[Cell], master: Master) -> Work:
    """Sort the student's cells under the master's questions."""
    work = Work()
    questions = {question.label: question for question in master.questions}
    order = list(questions)
    own = {_cell(cell).source for cell in master.student_copy.cells}
    by_id = {q.answer.id: q.label for q in master.questions}
    by_grade_id = {q.answer.metadata.nbgrader.grade_id: q.label for q in master.questions}

    def marker(cell: Cell) -> list[str]:
        return [label for label in MARKER.findall(cell.source) if label in questions]

    last_copy = {label: i for i, cell in enumerate(cells) for label in marker(cell)}
    found: dict[str, list[Cell]] = defaultdict(list)  # by marker or metadata
    nearby: dict[str, list[Cell]] = defaultdict(list)  # under the question, but with neither
    edited, duplicated, checked = [], [], []
    label, closed = order[0], False  # the question we are in, and whether its check has passed by
    for i, cell in enumerate(cells):
        marked = marker(cell)
        heading = [x for x in HEADING.findall(cell.source) if x in questions and not cell.is_code]
        tagged = by_grade_id.get(cell.grade_id) or by_id.get(cell.id)
        if marked or tagged:
            labels = marked or [str(tagged)]
            duplicated += [x for x in marked if last_copy[x] != i]
            if kept := [x for x in labels if not marked or last_copy[x] == i]:
                for x in kept:
                    found[x].append(cell)
                if questions[kept[0]].check is not None:
                    # Code in a cell that was turned to Markdown by accident is run all the same.
                    work.code[kept[0]].append(cell.source)
            label, closed = labels[-1], False
        elif heading:
            label, closed = heading[-1], False
            if questions[label].check is None:
                nearby[label].append(_added_lines(cell, own))
        elif check := _check_of(cell, master):
            label, closed = check, True
            checked.append(label)
            edited += [label] * (cell.source not in own)
        elif cell.source and cell.source not in own:
            # Scratch work below a check must not change the answer that the check has seen.
            following = order[order.index(label) + 1 :] if closed else [label]
            if following:
                nearby[following[0]].append(cell)
                work.code[following[0]] += [cell.source] * cell.is_code

    untagged, missing = [], []
    for label, question in questions.items():
        if question.check is None:
            work.answers[label] = _prose(found[label], nearby[label])
        else:
            names = _names(question.answer.source)
            if not found[label]:
                found[label] = [c for c in cells if c.is_code and names & _names(c.source)][-1:]
                if found[label] and found[label][0].source not in work.code[label]:
                    work.code[label].append(found[label][0].source)
            more = [c for c in nearby[label] if c.is_code and names & _names(c.source)]
            sources = dict.fromkeys(cell.source for cell in found[label] + more)
            work.answers[label] = "\n\n".join(sources)
        grade_id = question.answer.metadata.nbgrader.grade_id
        duplicated += [label] * (len(found[label]) > 1)
        if not found[label] and not work.answers[label]:
            missing.append(label)
        elif all(cell.grade_id != grade_id for cell in found[label]):
            untagged.append(label)
    deleted = [x for x in order if questions[x].check is not None and x not in checked]
    for repair, labels in {
        "answer found without its metadata": untagged,
        "answer cell duplicated, the last copy counts": duplicated,
        "no answer cell found": missing,
        "deleted check put back": deleted,
        "edited check put back": edited,
    }.items():
        if labels:
            work.repairs.append(f"{repair}: {', '.join(dict.fromkeys(labels))}")
    return work


def _check_of(cell: Cell, master: Master) -> str | None:
    for question in master.questions:
        check = question.check
        if check is not None and (
            cell.grade_id == check.metadata.nbgrader.grade_id
            or cell.id == check.id
            or cell.source == check.source
        ):
            return question.label
    return None


def _names(code: str) -> set[str]:
    return {function or variable for function, variable in DEFINITION.findall(code)}


def _added_lines(cell: Cell, own: set[str]) -> Cell:
    """Keep what a student typed into the question's own cell."""
    theirs = {line for source in own for line in source.splitlines()}
    lines = [x for x in cell.source.splitlines() if x not in theirs and not HEADING.match(x)]
    return Cell(False, "\n".join(lines), "", "")


def _prose(found: list[Cell], nearby: list[Cell]) -> str:
    """Return the last copy of a written answer, and any text in cells added around it."""
    texts = [cell.source for cell in found[-1:]]
    texts += [cell.source for cell in nearby if not cell.is_code or not found]
    return MARKER.sub("", "\n\n".join(texts)).replace(PLACEHOLDER, "").strip()
