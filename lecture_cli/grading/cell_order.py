"""Plan a hand-in's run: its cells from top to bottom, with the master's tests at each check."""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress

from lecture_cli.grading.answers import Work
from lecture_cli.grading.boundary.examiner import Step
from lecture_cli.masters import MARKER, Master, Question


def plan_steps(work: Work, master: Master, read: Sequence[str] | None = None) -> list[Step]:
    """List the steps up to the last hidden test.

    With names to `read`, those take the place of the hidden tests, and the run goes to the end.
    """
    questions = {question.label: question for question in master.questions}
    own = {
        x: label for label in reversed(questions) for x in work.scratch[label] + work.code[label]
    }
    given = [source for question in master.questions for source in question.given]
    cells = _with_tests(work, master)
    others = _other_cells_to_run(work, master, [*own, *given])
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
            label = own.get(source, master.questions[0].label)
            give(len(_given_for(questions[label], master)))  # in case they deleted it
            if not any(step.action == "helpers" for step in steps):
                steps.append(
                    Step("helpers", tuple(x for x, _ in cells if x in own), "at the start")
                )
            answered = next((x for x in questions if source in work.code[x]), "")
            place = f"at question {answered}" if answered else f"in cell {number}"
            count = sum(bool(x) for x, _ in cells[:number])  # as after Run All, for `Out[3]`
            steps.append(Step("cell", (source, count), place, answered))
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
    yield (
        Step("hidden", (question.hidden,), *where)
        if read is None
        else Step("read", (*read,), *where)
    )


def _with_tests(work: Work, master: Master) -> list[tuple[str, list[str]]]:
    """List the cells, each with the questions to test after it."""
    cells = [(source, list(labels)) for source, labels in work.notebook]
    for label in (question.label for question in master.questions if question.check is not None):
        checks = [i for i, (_, labels) in enumerate(cells) if label in labels]
        for source in work.code[label]:  # an answer whose cell was turned to Markdown
            if all(source != x for x, _ in cells):
                cells.insert(checks[0], (source, []))
                checks = [i + 1 for i in checks]
        sources = [source for source, _ in cells]
        # Of cells with the same text, the last copy of an answer counts, and otherwise the first.
        places = [
            len(sources) - 1 - sources[::-1].index(x) if MARKER.search(x) else sources.index(x)
            for x in work.code[label]
        ]
        last = max(places, default=0)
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
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Name):
                (reads if isinstance(node.ctx, ast.Load) else sets).add(node.id)
            elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.alias):
                sets.add(getattr(node, "asname", None) or node.name)
            elif isinstance(node, ast.arg):
                sets.add(node.arg)
    return reads, sets
