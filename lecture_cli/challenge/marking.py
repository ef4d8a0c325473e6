"""Mark a hand-in of the challenge: run it on its set, and compare what it says with the truth."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from lecture_cli.challenge import scoring
from lecture_cli.challenge.handing_out import STAMP, load_challenge
from lecture_cli.challenge.key import key_id, read_key
from lecture_cli.challenge.picture import picture
from lecture_cli.challenge.sets import MOST_SETS, Set, make_set
from lecture_cli.files import digest
from lecture_cli.grading.answers import Work
from lecture_cli.grading.running import Limits, NeedsReview, Outcome, read_values
from lecture_cli.masters import Master
from lecture_cli.masters.challenge_files import NAME, master_path
from lecture_utils._internal.arguments import Array

SET, SKILL, HONESTY = "12.1", "12.2", "12.3"
VARIABLES = {SET: "my_set", SKILL: "predictions", HONESTY: "estimate"}
NUMBER = re.compile(r"^my_set *= *(\d{1,9}) *(?:[#;].*)?$", re.MULTILINE)
LARGE_CLASS = 200  # sets to compare with, if a notebook has lost the line that counts them
TRAP_WORDS = {
    "none": "Your set had no trap, so shuffled folds were a fair rehearsal.",
    "subjects": "Your set had repeated subjects. A subject's rows were almost copies, and shared "
    "most of their noise. The cure is to hold out whole subjects.",
    "drift": "Your set drifted in time, and the trend went on through the test days. The cure is "
    "to fit the trend, and to validate on later days than you train on.",
    "shift": "Your test rows came from a shifted population, in which y is noisier. The cure is "
    "to give more weight to the held-out rows that are like the test rows.",
    "useless": "Your set had six useless features, which spoil the distances between rows. The "
    "cure is to choose the features, inside the folds.",
}


def with_challenge(
    masters: dict[str, Master], folder: Path, key: Path | None
) -> tuple[dict[str, Master], dict[str, Callable[..., dict]]]:
    """Return the masters and the runners to grade with, if `folder` has the challenge's master."""
    secret = read_key(key) if key else None
    if not (key or master_path(folder).exists()):
        return masters, {}
    master = load_challenge(folder)
    if clash := [m.name for m in masters.values() if any(q.label == SET for q in m.questions)]:
        if key:
            raise ValueError(
                f"Question {SET} is in the challenge and in {clash[0]}. Renumber that."
            )
        return masters, {}  # an instructor's own twelfth assignment
    # With another key, every hand-in is marked again.
    master = replace(master, digest=digest(f"{master.digest}/{secret}".encode()))
    return masters | {NAME: master}, {NAME: partial(mark, secret)}


def mark(
    secret: str | None, work: Work, master: Master, limits: Limits, stop: threading.Event
) -> dict[str, Outcome]:
    """Stand in for `running.run`. `secret` is None if no key was given."""
    if secret is None:
        raise NeedsReview("the challenge cannot be marked without its key. Add --key FILE")
    questions = {question.label: question for question in master.questions}
    if not any(work.attempts(questions[label]) for label in VARIABLES):
        return {label: Outcome(remark="This was not answered.") for label in VARIABLES}
    number, sets = _set_number(work, secret)
    data = make_set(secret, number)
    outcomes, values = _run_on(data, work, master, limits, stop)
    if SET not in values or values[SET][0] != number:
        why = outcomes[SET].verdict[2:] or "Its cell failed."
        raise NeedsReview(f"set {number} is not the set that its code loads. {why}".strip("."))
    outcomes[SET] = Outcome(remark=f"You had set {number}.", unique=f"set {number}")

    outcomes[SKILL].remark = outcomes[SKILL].verdict
    outcomes[HONESTY].remark = "This needs both your predictions and your estimate."
    if SKILL in values:
        _score(data, values, master, outcomes)

    for label in SKILL, HONESTY:
        outcome, question = outcomes[label], questions[label]
        # After a cell has failed here, the answer may be one that the student had since replaced.
        first_error = "".join(outcome.errors[:1])
        error = "it ran out of time; try --timeout" if outcome.timed_out else first_error
        if label not in values and work.attempts(question):
            why = error or outcome.verdict[2:]
            outcome.review_reason = f"question {label} gave no usable `{VARIABLES[label]}` ({why})"
        elif error and outcome.score < question.points:
            outcome.review_reason = f"question {label} lost marks after a cell stopped ({error})"
    if SKILL in values and (other := _set_that_fits(values[SKILL], data, secret, sets)):
        outcomes[SKILL].review_reason = (
            f"it names set {number}, but its predictions fit set {other}: the number is wrong, or "
            "they are another student's"
        )
    return outcomes


def _score(
    data: Set, values: dict[str, Array], master: Master, outcomes: dict[str, Outcome]
) -> None:
    predictions, skill, honesty = values[SKILL], outcomes[SKILL], outcomes[HONESTY]
    points = {question.label: question.points for question in master.questions}
    mse = scoring.true_mse(data, predictions)
    baseline, reference = scoring.baseline(data), scoring.reference(data)
    skill.score = scoring.marks(scoring.skill(mse, baseline, reference), points[SKILL])
    skill.remark = (
        f"Your true MSE is {mse:.1f}. The baseline's is {baseline:.1f} and the reference "
        f"solution's is {reference:.1f}, so full marks needed "
        f"{baseline - scoring.NEAR_ENOUGH * (baseline - reference):.1f} or less. "
        f"The floor, which is the noise that nobody can predict, is {scoring.floor(data):.1f}."
    )
    estimate = float(values[HONESTY][0]) if HONESTY in values else None
    if estimate is not None:
        honesty.score = scoring.marks(scoring.honesty(estimate, mse), points[HONESTY])
        honesty.remark = (
            f"You estimated {estimate:.1f}, and your true MSE is {mse:.1f}. Full marks needed an "
            f"estimate from {mse / scoring.HONEST:.1f} to {mse * scoring.HONEST:.1f}."
        )
    honesty.remark += (
        f" The truth depended on two mixtures of the features. {TRAP_WORDS[data.trap]}"
    )
    honesty.picture = picture(data, predictions, estimate, reference)


def _set_number(work: Work, secret: str) -> tuple[int, int]:
    """Return the hand-in's set, and how many sets to compare it with."""
    stamp = STAMP.search("\n".join(source for source, _ in work.notebook))
    if stamp and stamp[1] and stamp[1] != key_id(secret):
        raise NeedsReview(
            f"its notebook was made with the key {stamp[1]}, but --key gives {key_id(secret)}"
        )
    numbers = NUMBER.findall(work.answers[SET])
    if not numbers:
        raise NeedsReview(f"it names no set. Answer {SET} needs a line such as my_set = 7")
    number, sets = int(numbers[-1]), min(int(stamp[2]), MOST_SETS) if stamp else MOST_SETS
    if not 1 <= number <= sets:
        raise NeedsReview(f"it names set {number}, but the sets go from 1 to {sets}")
    # Subjects are numbered from 1000 times their set's number.
    tables = (text for name, text in work.files.items() if name.endswith("train.csv"))
    theirs = {int(x[1]) for text in tables if (x := re.search(rb"\n(\d{1,4})\d{3},", text))}
    if theirs and number not in theirs:
        raise NeedsReview(f"it names set {number}, but came with the files of set {min(theirs)}")
    return number, sets if sets < MOST_SETS else LARGE_CLASS


def _run_on(
    data: Set, work: Work, master: Master, limits: Limits, stop: threading.Event
) -> tuple[dict[str, Outcome], dict[str, Array]]:
    """Run their code beside the set's files. Return too each answer that has the right form."""
    files = data.files()
    files |= {f"{data.folder}/{name}": content for name, content in files.items()}
    reading = read_values(work, master, limits, stop, list(VARIABLES.values()), files)
    values = {
        label: np.asarray(reading.at_check[label][name], dtype=float).ravel()
        for label, name in VARIABLES.items()
        if reading.outcomes[label].verdict.startswith("✓")
    }
    return reading.outcomes, values


def _set_that_fits(predictions: Array, own: Set, secret: str, sets: int) -> int | None:
    """If they are no use on their own set, find one that they fit too well for chance."""
    if scoring.true_mse(own, predictions) < scoring.baseline(own):
        return None
    for data in (make_set(secret, number) for number in range(1, sets + 1)):
        if scoring.true_mse(data, predictions) < 0.8 * scoring.baseline(data):
            return data.number
    return None
