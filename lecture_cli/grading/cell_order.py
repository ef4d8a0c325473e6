"""Plan a hand-in's run: its cells from top to bottom, with the master's tests at each check."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from lecture_cli.grading.answers import Work
from lecture_cli.grading.boundary.examiner import Step
from lecture_cli.masters import MARKER, Master, Question

LONGEST_PARSED = 100_000  # characters of a cell, since its tree is many times larger
warnings.filterwarnings("ignore", module="<hand-in>")  # a student's bad escape is not our news


def plan_steps(work: Work, master: Master, read: Sequence[str] | None = None) -> list[Step]:
    """List the steps up to the last hidden test.

    With names to `read`, those take the place of the hidden tests, and the run goes to the end.
    """
    questions = {question.label: question for question in master.questions}
    own = {x: q for q in reversed(master.questions) for x in work.scratch[q.label]}
    answers = {x: q for q in reversed(master.questions) for x in work.code[q.label]}
    own |= answers
    given = [source for question in master.questions for source in question.given]
    cells = _with_tests(work, master)
    others = _other_cells_to_run(work, master, [*own, *given])
    helpers = [Step("helpers", tuple(x for x, _ in cells if x in own), "at the start")]
    counts = list(accumulate(int(bool(x)) for x, _ in cells))  # as after Run All, for `Out[3]`
    steps: list[Step] = []
    handed = 0  # how many of the given cells the hand-in has had

    def give(count: int) -> None:
        nonlocal handed
        steps.extend(Step("given", (x,), "in the given code") for x in given[handed:count])
        handed = max(handed, count)

    for number, (source, labels) in enumerate(cells, start=1):
        if source in given[handed:]:
            give(given.index(source, handed) + 1)
        elif source in given:  # they may have reset their names since
            steps.append(Step("given", (source,), "in the given code"))
        elif source in own or source in others:
            # The given code goes first, in case they deleted it.
            give(len(_given_for(own.get(source, master.questions[0]), master)))
            label = answers[source].label if source in answers else ""
            place = f"at question {label}" if label else f"in cell {number}"
            steps += [*helpers, Step("cell", (source, counts[number - 1]), place, label)]
            helpers = []
        for question in map(questions.__getitem__, labels):
            give(len(_given_for(question, master)))
            steps += _tests(question, master, read)
    if read is not None:
        return [*steps, Step("read", tuple(read), "at the end")]
    while steps and steps[-1].action != "hidden":
        steps.pop()
    return steps


def _given_for(question: Question, master: Master) -> tuple[str, ...]:
    so_far = master.questions[: master.questions.index(question) + 1]
    return tuple(source for each in so_far for source in each.given)


def _tests(question: Question, master: Master, read: Sequence[str] | None) -> Iterator[Step]:
    assert question.check is not None
    where = f"at question {question.label}", question.label
    yield Step("prepare", _given_for(question, master), *where)
    yield Step("check", (question.check.source,), *where)
    if read is None:
        yield Step("hidden", (question.hidden,), *where)
    else:
        yield Step("read", tuple(read), *where)


def _with_tests(work: Work, master: Master) -> list[tuple[str, list[str]]]:
    """List the cells, each with the questions to test after it."""
    cells = [(source, list(labels)) for source, labels in work.notebook]
    for label in (question.label for question in master.questions if question.check is not None):
        checks = [i for i, (_, labels) in enumerate(cells) if label in labels]
        present = {source for source, _ in cells}
        as_markdown = [x for x in work.code[label] if x not in present]
        cells[checks[0] : checks[0]] = [(source, []) for source in as_markdown]
        checks = [i + len(as_markdown) for i in checks]
        # Of cells with the same text, the last copy of an answer counts, and otherwise the first.
        places: dict[str, int] = {}
        for i, (source, _) in enumerate(cells):
            if source not in places or MARKER.search(source):
                places[source] = i
        last = max((places[source] for source in work.code[label]), default=0)
        # A check above the answer's last cell counts only if it showed the student a tick.
        for i in (i for i in checks if i < last and label not in work.ticks):
            cells[i][1].remove(label)
        if last > checks[-1]:
            cells[last][1].append(label)
    return cells


def _other_cells_to_run(work: Work, master: Master, code: list[str]) -> set[str]:
    """Pick earlier copies of an answer, and any figure or check whose names `code` uses."""
    coded = {q.label: q.answer.source for q in master.questions if q.check is not None}
    rest = {source for source, _ in work.notebook} - {*code, *coded.values()}
    names = list(map(_names, code))
    missing = set().union(*(x for x, _ in names)) - set().union(*(x for _, x in names))
    return {x for x in rest if coded.keys() & MARKER.findall(x) or missing & _names(x)[1]}


def _names(source: str) -> tuple[set[str], set[str]]:
    """Return the names that a cell reads, and those that it sets."""
    reads: set[str] = set()
    sets: set[str] = set()
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(source[:LONGEST_PARSED], "<hand-in>")):
            if isinstance(node, ast.Name):
                (reads if isinstance(node.ctx, ast.Load) else sets).add(node.id)
            elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.alias):
                sets.add(getattr(node, "asname", None) or node.name)
            elif isinstance(node, ast.arg):
                sets.add(node.arg)
    return reads, sets
