"""Make sense of one handed-in notebook: which exercise it is, and which cell answers what.

Nothing in a hand-in is trusted but the student's own cells. The checks, the hidden tests and
the given code always come from the master.
"""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from lecture_cli.grading.cells import Cell, read_cell
from lecture_cli.grading.cells import read_cells as read_cells
from lecture_cli.masters import HEADING, MARKER, Master, Question

PLACEHOLDER = "YOUR ANSWER HERE"
DEFINITION = re.compile(r"^(?:def +(\w+)|(\w+(?: *, *\w+)*) *=(?!=))", re.MULTILINE)
PART = re.compile(r"(Answer \d+\.\d+)(?=[a-z]\b)")  # "Answer 1.7b"
BOLD_PART = re.compile(r"^\*\*Answer \d+\.\d+[.: ]*([^*.: \n][^*\n]*\*\*)", re.MULTILINE)
COMMENT = re.compile(r"^[ \t]*#+ ?(.*)", re.MULTILINE)


@dataclass
class Work:
    """A student's work, by question label."""

    code: dict[str, list[str]] = field(default_factory=dict)  # to run before the tests
    # To run after them: it must not change the answer that the student's own check saw.
    scratch: dict[str, list[str]] = field(default_factory=dict)
    answers: dict[str, str] = field(default_factory=dict)  # to show, and if written to mark
    repairs: list[str] = field(default_factory=list)
    ticks: set[str] = field(default_factory=set)  # where the saved notebook shows one
    # Every cell's code from top to bottom, each with the questions that are checked after it.
    notebook: list[tuple[str, list[str]]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)  # beside it, by their path from it

    def attempts(self, question: Question) -> bool:
        return self.answers[question.label] not in ("", question.answer.source)


def find_work(cells: list[Cell], master: Master) -> Work:
    """Sort the student's cells under the master's questions, and list what had to be repaired."""
    sections = _sections(cells, master)
    work = Work(notebook=[(cell.source if cell.is_code else "", []) for cell in cells])
    repairs: dict[str, list[str]] = defaultdict(list)
    for question in master.questions:
        label, section = question.label, sections[question.label]
        found = section.answers
        if question.check is None:
            work.answers[label] = _written(section.texts)
            # A blank answer scores 0 unseen, so the marker gets whatever might be meant for it.
            is_blank = not question.optional and not work.answers[label]
            if is_blank and (strays := _strays(cells, master, sections, label)):
                work.answers[label] = strays
                repairs["answer cell blank, so text from elsewhere goes to the marker"] += [label]
            work.code[label], work.scratch[label] = [], section.code
        else:
            stub, names = question.answer.source, _names(question.answer.source)
            defining = [cell for cell in cells if cell.is_code and names & _names(cell.source)]
            blanks = {stub, *(cell.source for cell in defining if cell.untouched)}
            attempts = [cell for cell in defining if cell.source not in blanks]
            code = section.code
            # The answer's own cell is gone or untouched, but another cell does its job.
            if attempts and not section.superseded and all(x.source in blanks for x in found):
                found = attempts[-1:]
                code = [x for x in code if x not in blanks]
                code += [x.source for x in found if x.source not in code]
            found = found or defining[-1:]
            shown = found + [cell for cell in section.added if cell in defining]
            work.answers[label] = "\n\n".join(dict.fromkeys(cell.source for cell in shown))
            work.code[label] = code
            work.scratch[label] = section.scratch
            own_checks = [x for x in section.texts if "check(" in x.source and x.is_code]
            if any(cell.ticked for cell in section.checks + own_checks):
                work.ticks.add(label)
            for cell in section.checks or own_checks or found or cells[-1:]:
                work.notebook[[x is cell for x in cells].index(True)][1].append(label)
        grade_id = question.answer.metadata.nbgrader.grade_id
        tagged = any(x.grade_id == grade_id or x.from_colab for x in found)
        copied = section.superseded or len(found) > 1
        missing = not found and not work.answers[label]
        for repair, needed in {
            "no answer cell found": missing,
            "answer found without its metadata": not missing and not tagged,
            "answer cell duplicated, the last copy counts": copied and question.check is not None,
            "answer in several cells, which all go to the marker": copied and not question.check,
            "deleted check put back": question.check is not None
            and not (section.checks or missing),
            "edited check put back": any(
                x.source != question.check.source
                and not x.untouched
                and (x.grade_id or x.id == question.check.id)  # or else it may just be older
                for x in section.checks
                if question.check
            ),
        }.items():
            if needed and not question.optional:
                repairs[repair].append(label)
    work.repairs = [f"{repair}: {', '.join(labels)}" for repair, labels in repairs.items()]
    return work


@dataclass
class _Section:
    """The cells that belong to one question."""

    answers: list[Cell] = field(default_factory=list)  # known by their marker or metadata
    added: list[Cell] = field(default_factory=list)  # the student's other cells, above the check
    code: list[str] = field(default_factory=list)  # the code in both of those, in order
    scratch: list[str] = field(default_factory=list)  # their code below the check
    checks: list[Cell] = field(default_factory=list)
    # All that they wrote from the heading on, in the question's own cell too, in order.
    texts: list[Cell] = field(default_factory=list)
    superseded: bool = False  # an earlier copy of the answer was left out


def _sections(cells: list[Cell], master: Master) -> dict[str, _Section]:
    questions = {question.label: question for question in master.questions}
    sections = {label: _Section() for label in questions}
    own = _handed_out(master)
    by_id = {q.answer.id: q.label for q in master.questions}
    by_grade_id = {q.answer.metadata.nbgrader.grade_id: q.label for q in master.questions}
    markers = _markers(cells, questions)
    last_copy = {label: i for i, labels in enumerate(markers) for label in labels}

    label, below_check = master.questions[0].label, False  # where we are in the notebook
    begun = False  # above the first question are only such things as a name or a set-up cell
    dropped = False  # under a question that has since been taken out of the assignment
    for i, (cell, marked) in enumerate(zip(cells, markers)):
        tagged = by_grade_id.get(cell.grade_id) or by_id.get(cell.id)
        headings = [x for x in HEADING.findall(cell.source) if x in questions and not cell.is_code]
        # What the student can see overrules metadata, which is copied along with a cell.
        if answered := marked or ([tagged] if tagged else []):
            for label in answered:
                sections[label].texts.append(cell)
                if marked and last_copy[label] != i and questions[label].check is not None:
                    sections[label].superseded = True
                    continue
                sections[label].answers.append(cell)
                # A coded answer is run even if its cell was turned to Markdown by accident.
                if questions[label].check is not None:
                    sections[label].code.append(cell.source)
            below_check, begun, dropped = False, True, False
        elif headings:
            label, below_check, begun, dropped = headings[-1], False, True, False
            if not cell.untouched:
                sections[label].texts.append(replace(cell, source=_added_lines(cell, own)))
        elif checked := _check_of(cell, master):
            label, below_check = checked, True
            sections[label].checks.append(cell)
        elif cell.source and cell.source not in own:
            section = sections[label]
            if cell.untouched and not cell.is_code and HEADING.search(cell.source):
                dropped = True
            # Given code from an older master is run too, since the answer was written against it.
            if cell.is_code:
                (section.scratch if below_check else section.code).append(cell.source)
            if not (cell.untouched or below_check or dropped):
                section.added.append(cell)
            if begun and not (cell.untouched or dropped):
                section.texts.append(cell)
    return sections


def _markers(cells: list[Cell], questions: dict[str, Question]) -> list[list[str]]:
    """List the questions that each cell says it answers.

    Students also head their notes and trials "Answer 1.2". Those are no copies of the answer,
    if another cell with that line defines what the question asks for.
    """
    markers = [
        [x for x in dict.fromkeys(MARKER.findall(PART.sub(r"\1 ", cell.source))) if x in questions]
        for cell in cells
    ]
    for label, question in questions.items():
        names = _names(question.answer.source) if question.check is not None else set()
        marked = [i for i, labels in enumerate(markers) if label in labels]
        notes = [i for i in marked if not names & _names(cells[i].source)]
        if notes != marked:
            for i in notes:
                markers[i] = [x for x in markers[i] if x != label]
    return markers


def _check_of(cell: Cell, master: Master) -> str | None:
    for label, check in ((q.label, q.check) for q in master.questions if q.check):
        ids = check.metadata.nbgrader.grade_id, check.id
        if cell.grade_id == ids[0] or cell.id == ids[1] or cell.source == check.source:
            return label
    return None


def _names(code: str) -> set[str]:
    return set(re.findall(r"\w+", " ".join(map("".join, DEFINITION.findall(code)))))


def _handed_out(master: Master) -> set[str]:
    return {read_cell(cell).source for cell in master.student_copy.cells}


def _added_lines(cell: Cell, own: set[str]) -> str:
    theirs = {line.strip() for source in own for line in source.splitlines()} - {""}
    lines = [x for x in cell.source.splitlines() if not (x.strip() in theirs or HEADING.match(x))]
    return "\n".join(lines).strip()


def _written(cells: list[Cell]) -> str:
    """Join a written answer's cells as Markdown, less any copy that a later one only extends."""
    texts = [_as_text(cell) for cell in cells]
    for i, cell in enumerate(cells):
        if MARKER.search(cell.source) and any(x.startswith(texts[i]) for x in texts[i + 1 :]):
            texts[i] = ""
    return "\n\n".join(filter(None, texts))


def _as_text(cell: Cell) -> str:
    text = BOLD_PART.sub(r"**\1", PART.sub(r"\1 ", cell.source))
    text = MARKER.sub("", text).replace(PLACEHOLDER, "").strip()
    if not cell.is_code:
        return text
    if _only_comments(text):
        return COMMENT.sub(r"\1", text).strip()
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return COMMENT.sub(r"\1", text)  # sentences in a cell of the wrong kind
    return f"````\n{text}\n````"


def _only_comments(code: str) -> bool:
    return not COMMENT.sub("", code).strip()


def _strays(cells: list[Cell], master: Master, sections: dict[str, _Section], label: str) -> str:
    """Gather the prose that stands under coded questions, and the next code cell's comments."""
    coded = [sections[question.label] for question in master.questions if question.check]
    strays = [
        cell
        for section in coded
        for cell in section.texts
        if cell not in section.answers and (not cell.is_code or _only_comments(cell.source))
    ]
    for answer in sections[label].answers[-1:]:
        following = [cell for cell in cells[cells.index(answer) + 1 :] if cell.is_code]
        for cell in following[:1]:
            comments = COMMENT.finditer(_added_lines(cell, _handed_out(master)))
            if not cell.untouched:
                strays.append(replace(cell, source="\n".join(found[0] for found in comments)))
    return _written(list(dict.fromkeys(strays)))
