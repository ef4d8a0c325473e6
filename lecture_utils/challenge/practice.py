"""The practice set, which holds its own truths. It needs NumPy alone, so it runs in a browser."""

import numpy as np

from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.answers import (
    LETTERS,
    Tables,
    read_estimates,
    read_predictions,
    read_traps,
)
from lecture_utils.challenge.scoring import Truth, mark_honesty, mark_skill, mark_traps
from lecture_utils.checks import NOT_ANSWERED, RIGHT, WRONG
from lecture_utils.datasets import COURSE_FILES

SKILL, HONESTY, NAMING = 6, 6, 4
# Each table's trap, floor and reference. A test holds these and the files to the generator.
FACTS = {
    "A": ("none", 440.119, 464.327),
    "B": ("shift", 211.689, 242.315),
    "C": ("useless", 44.706, 73.698),
    "D": ("drift", 31.330, 54.454),
    "E": ("subjects", 17.487, 41.362),
}


def load() -> Tables:
    """Return a dict that gives each table's letter its training and test columns."""
    return {x: (_columns(f"{x}-train"), _columns(f"{x}-test")) for x in LETTERS}


def truths() -> dict[str, Truth]:
    means = _columns("truths")
    return {x: Truth(trap, means[x], *errors) for x, (trap, *errors) in FACTS.items()}


def verdict(predictions: object, estimates: object, traps: object) -> str:
    """Mark as the grader does, but give nothing away about a table until it has all three."""
    predicted, estimated, named = read = (
        read_predictions(predictions, load()),
        read_estimates(estimates),
        read_traps(traps),
    )
    for name, (_, faults) in zip(["predictions", "estimates", "traps"], read):
        if faults:
            return f"{WRONG} In `{name}`: {faults[0]}"
    done = {x: truth for x, truth in truths().items() if all(x in usable for usable, _ in read)}
    if not done:
        return f"{NOT_ANSWERED}. A table needs its predictions, its estimate and its trap."
    predicted_done = {x: predicted[0][x] for x in done}
    marks = {
        "Skill": (SKILL, *mark_skill(done, predicted_done, SKILL)),
        "Honesty": (HONESTY, *mark_honesty(done, predicted_done, estimated[0], HONESTY)),
        "Naming": (NAMING, *mark_traps(done, {x: named[0][x] for x in done}, NAMING)),
    }
    is_full = all(score == points for points, score, _ in marks.values())
    totals = [f"{name} {score:g} of {points}." for name, (points, score, _) in marks.items()]
    if len(done) < len(LETTERS):
        totals.append(f"Not answered yet: {', '.join(x for x in LETTERS if x not in done)}.")
    details = [f"{name}\n{text}".replace("\n\n", "\n") for name, (*_, text) in marks.items()]
    return "\n\n".join([" ".join([RIGHT if is_full else WRONG, *totals]), *details])


def _columns(name: str) -> dict[str, Array]:
    with open(COURSE_FILES / "data" / f"practice-{name}.csv", encoding="utf-8") as file:
        names = file.readline().strip().split(",")
        return dict(zip(names, np.loadtxt(file, delimiter=",").T))
