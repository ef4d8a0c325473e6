"""Mark a hand-in of the challenge: run it on its set, and compare what it says with the truth."""

import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from lecture_cli.challenge import sets, version1, who_gets_which
from lecture_cli.challenge.handing_out import STAMP, load_challenge
from lecture_cli.challenge.key import MOST_SETS, Key, read_key
from lecture_cli.challenge.tables import folder_of
from lecture_cli.files import digest
from lecture_cli.grading.answers import Work
from lecture_cli.grading.records import Record
from lecture_cli.grading.running import Limits, NeedsReview, Outcome, Reading, read_values
from lecture_cli.masters import Master
from lecture_cli.masters.challenge_files import NAME, master_path
from lecture_utils.challenge import answers, scoring

SET, SKILL, HONESTY, NAMING = "12.1", "12.2", "12.3", "12.4"
VARIABLES = {  # for each version of key
    1: {SET: "my_set", SKILL: "predictions", HONESTY: "estimate"},
    2: {SET: "my_set", SKILL: "predictions", HONESTY: "estimates", NAMING: "traps"},
}
NUMBER = re.compile(r"^my_set *= *(\d{1,9}) *(?:[#;].*)?$", re.MULTILINE)
LARGE_CLASS = 200  # sets to compare with, if a notebook has lost the line that counts them


def with_challenge(
    masters: dict[str, Master], folder: Path, key_path: Path | None
) -> tuple[dict[str, Master], dict[str, Callable[..., dict]]]:
    """Return the masters and the runners to grade with, if `folder` has the challenge's master."""
    key = read_key(key_path) if key_path else None
    if not (key or master_path(folder).exists()):
        return masters, {}
    master = load_challenge(folder, key.version if key else None)
    if clash := [m.name for m in masters.values() if any(q.label == SET for q in m.questions)]:
        if key:
            raise ValueError(
                f"Question {SET} is in the challenge and in {clash[0]}. Renumber that."
            )
        return masters, {}  # an instructor's own twelfth assignment
    listed = who_gets_which.read_list(who_gets_which.list_path(key_path)) if key_path else []
    master = replace(
        master,
        # With another key or list, every hand-in is marked again.
        digest=digest(f"{master.digest}/{key and key.secret}{listed or ''}".encode()),
        # If the better one counted, two hand-ins could hedge an estimate.
        last_attempt_counts=key is not None and key.version > 1,
    )
    return masters | {NAME: master}, {NAME: partial(mark, key, listed)}


def mark(
    key: Key | None,
    listed: list[who_gets_which.Student],
    work: Work,
    master: Master,
    limits: Limits,
    stop: threading.Event,
    record: Record,
) -> dict[str, Outcome]:
    """Stand in for `running.run`."""
    if key is None:
        raise NeedsReview("the challenge cannot be marked without its key. Add --key FILE")
    variables = VARIABLES[key.version]
    if not any(work.attempts(q) for q in master.questions if q.label in variables):
        return {label: Outcome(remark="This was not answered.") for label in variables}
    hand_in = _HandIn(key, work, master, limits, stop, *_set_number(work, key, listed))
    outcomes = _mark_one_table(hand_in) if key.version == 1 else _mark_five_tables(hand_in)
    number = hand_in.number
    outcomes[SET] = Outcome(remark=f"You had set {number}.", unique=f"set {number}")
    outcomes[SET].review_reason = who_gets_which.objection(record, number, listed)
    return outcomes


@dataclass
class _HandIn:
    key: Key
    work: Work
    master: Master
    limits: Limits
    stop: threading.Event
    number: int  # of its set
    sets: int  # how many there were

    def __post_init__(self) -> None:
        self.variables = VARIABLES[self.key.version]
        self.questions = {question.label: question for question in self.master.questions}

    def run(self, files: dict[str, bytes], tables: int) -> tuple[Reading, dict[str, Any]]:
        """Run it beside its set's files. Return too each answer, as its own check saw it."""
        files = files | {f"{folder_of(self.number)}/{name}": x for name, x in files.items()}
        limits = replace(self.limits, seconds=tables * self.limits.seconds)
        names = list(self.variables.values())
        reading = read_values(self.work, self.master, limits, self.stop, names, files)
        values = {x: reading.at_check[x].get(name, ...) for x, name in self.variables.items()}
        if not np.array_equal(values[SET], self.number):
            raise NeedsReview(f"set {self.number} is not the set that its code loads")
        return reading, values

    def doubt(self, label: str, outcome: Outcome, fault: str) -> str:
        """Say why a question's marks need review. `fault` is what was wrong with its answer."""
        # After a cell has failed here, the answer may be one that the student had since replaced.
        error = (
            "it ran out of time; try --timeout"
            if outcome.timed_out
            else "".join(outcome.errors[:1])
        )
        if fault:
            return f"question {label} gave no usable `{self.variables[label]}` ({error or fault})"
        if error and outcome.score < self.questions[label].points:
            return f"question {label} lost marks after a cell stopped ({error})"
        return ""


def _mark_five_tables(hand_in: _HandIn) -> dict[str, Outcome]:
    tables = sets.make_set(hand_in.key.secret, hand_in.number)
    reading, values = hand_in.run(sets.files(tables), len(tables))
    shown = {letter: sets.columns(letter, table) for letter, table in tables.items()}
    read: dict[str, tuple[dict, list[str]]] = {
        SKILL: answers.read_predictions(values[SKILL], shown),
        HONESTY: answers.read_estimates(values[HONESTY]),
        NAMING: answers.read_traps(values[NAMING]),
    }
    predictions, estimates, traps = (usable for usable, _ in read.values())
    truths = {letter: table.truth for letter, table in tables.items()}
    points = {label: question.points for label, question in hand_in.questions.items()}
    marks = {
        SKILL: scoring.mark_skill(truths, predictions, points[SKILL]),
        HONESTY: scoring.mark_honesty(truths, predictions, estimates, points[HONESTY]),
        NAMING: scoring.mark_traps(truths, traps, points[NAMING]),
    }
    for label, (usable, faults) in read.items():
        outcome = reading.outcomes[label]
        outcome.score, outcome.remark = marks[label]
        if len(usable) < len(tables) and label in hand_in.work.ticks:
            faults.append("it showed a tick, but a table is missing here")
        outcome.review_reason = hand_in.doubt(label, outcome, "".join(faults[:1]).rstrip("."))
        outcome.review_reason = outcome.review_reason or _changed(hand_in, label, reading)
    if predictions:
        reading.outcomes[NAMING].picture = _picture(tables, predictions, estimates)
    return reading.outcomes


def _picture(tables: dict, predictions: dict, estimates: dict) -> str:
    from lecture_cli.challenge.picture import picture  # here, as seaborn takes a second to import

    return picture(tables, predictions, estimates)


def _changed(hand_in: _HandIn, label: str, reading: Reading) -> str:
    """Say so if the student may have meant another answer than the one that the check saw."""
    name = hand_in.variables[label]
    checked, last = (x.get(name, ...) for x in (reading.at_check[label], reading.at_end))
    if answers.snapshot(checked) != answers.snapshot(last):
        return f"a cell below check {label} changes `{name}`, which is marked as it was there"
    below = "\n".join(source for cells in hand_in.work.scratch.values() for source in cells)
    if reading.errors_at_end and re.search(rf"\b{name}(\[.{{0,40}}\])? *[-+*|]?=(?!=)", below):
        error = reading.errors_at_end[0]
        return f"a cell below check {label} may change `{name}`, but one stopped ({error})"
    return ""


def _mark_one_table(hand_in: _HandIn) -> dict[str, Outcome]:
    secret, questions = hand_in.key.secret, hand_in.questions
    table = version1.make_table(secret, hand_in.number)
    reading, values = hand_in.run(version1.files(table), 1)
    skill, honesty = reading.outcomes[SKILL], reading.outcomes[HONESTY]
    predictions = version1.read_numbers(values[SKILL], answers.TEST_ROWS)
    numbers = version1.read_numbers(values[HONESTY], 1)
    skill.remark, honesty.remark = skill.verdict, version1.NEEDS_BOTH
    if predictions is not None:
        truth, estimate = table.truth, None if numbers is None else float(numbers[0])
        skill.score, skill.remark = version1.mark_skill(truth, predictions, questions[SKILL].points)
        honesty.score, honesty.remark = version1.mark_honesty(
            truth, predictions, estimate, questions[HONESTY].points
        )
        name = f"Set {hand_in.number}"
        honesty.picture = _picture({name: table}, {name: predictions}, {name: estimate})
    for label, outcome, value in (SKILL, skill, predictions), (HONESTY, honesty, numbers):
        is_unusable = value is None and hand_in.work.attempts(questions[label])
        fault = (outcome.verdict[2:] or "its check failed") if is_unusable else ""
        outcome.review_reason = hand_in.doubt(label, outcome, fault)
    other = predictions is not None and version1.set_that_fits(
        predictions, table, secret, hand_in.sets
    )
    if other:
        skill.review_reason = (
            f"it names set {hand_in.number}, but its predictions fit set {other}: the number is "
            "wrong, or they are another student's"
        )
    return reading.outcomes


def _set_number(work: Work, key: Key, listed: list[who_gets_which.Student]) -> tuple[int, int]:
    """Return the hand-in's set, and how many sets to compare it with."""
    stamp = STAMP.search("\n".join(source for source, _ in work.notebook))
    if stamp and stamp[1] and stamp[1] != key.id:
        raise NeedsReview(
            f"its notebook was made with the key {stamp[1]}, but --key gives {key.id}"
        )
    numbers = NUMBER.findall(work.answers[SET])
    if not numbers:
        raise NeedsReview(f"it names no set. Answer {SET} needs a line such as my_set = 7")
    number, count = int(numbers[-1]), min(int(stamp[2]), MOST_SETS) if stamp else MOST_SETS
    # A student who joined late may have the first notebook, which knows of fewer sets.
    count = max([count, *(student.number for student in listed)])
    if not 1 <= number <= count:
        raise NeedsReview(f"it names set {number}, but the sets go from 1 to {count}")
    # Subjects are numbered from 1000 times their set's number.
    tables = (text for name, text in work.files.items() if name.endswith("train.csv"))
    theirs = {int(x[1]) for text in tables if (x := re.search(rb"\n(\d{1,4})\d{3},", text))}
    if theirs and number not in theirs:
        raise NeedsReview(f"it names set {number}, but came with the files of set {min(theirs)}")
    return number, count if count < MOST_SETS else LARGE_CLASS
