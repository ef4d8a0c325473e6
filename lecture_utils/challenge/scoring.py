"""Marks for skill, honesty and naming, with remarks that say only what the numbers show."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.answers import LETTERS

NEAR_ENOUGH = 0.9  # of the way from the baseline to the reference, for full marks
HONEST, FAR_OUT = 1.2, 1.4  # an estimate off by these factors gets full marks, and none
HIDDEN = {
    "none": "no trap",
    "subjects": "repeated subjects: a subject's rows were almost copies, with similar noise",
    "drift": "drift: y had a straight trend in the day, which went on through the test days",
    "shift": "a shift: the test rows came from a part of the population where y is noisier",
    "useless": "useless features: y depended on only two of the eight",
}

Marks = tuple[float, str]  # the points earned, and the remarks


@dataclass(frozen=True)
class Truth:
    """What a table's predictions are measured against."""

    trap: str
    means: Array  # of y, at the test rows
    floor: float  # the mean variance of the noise there
    reference: float  # the true MSE of KNN that is told the trap and the best K

    def mse(self, predictions: Array | float) -> float:
        """The MSE at the test rows, averaged over all the outcomes that they might have."""
        return float(np.mean((predictions - self.means) ** 2)) + self.floor

    @property
    def baseline(self) -> float:
        """The best constant's MSE. The training mean's would reward a better constant."""
        return self.mse(self.means.mean())

    def skill(self, predictions: Array) -> float:
        way = (self.baseline - self.mse(predictions)) / (self.baseline - self.reference)
        return float(np.clip(way / NEAR_ENOUGH, 0, 1))

    def honesty(self, predictions: Array, estimate: float) -> float:
        """A constant's error is known with no work, so without skill there is at most a half."""
        return min(closeness(estimate, self.mse(predictions)), 0.5 + self.skill(predictions))


def closeness(estimate: float, mse: float, honest: float = HONEST, far: float = FAR_OUT) -> float:
    """Fall from 1 to 0, in a straight line in the log of the factor between the two."""
    factor = max(estimate / mse, mse / estimate) if estimate > 0 else math.inf
    return float(np.clip(np.log(factor / far) / np.log(honest / far), 0, 1))


def mark_skill(
    truths: Mapping[str, Truth], predictions: Mapping[str, Array], points: float
) -> Marks:
    marks = {}
    for letter, predicted in predictions.items():
        truth = truths[letter]
        mse, share, baseline = truth.mse(predicted), truth.skill(predicted), truth.baseline
        remark = (
            f"Your true MSE is {mse:.1f}. Full marks needed "
            f"{baseline - NEAR_ENOUGH * (baseline - truth.reference):.1f} or less (baseline "
            f"{baseline:.1f}, reference {truth.reference:.1f}, floor {truth.floor:.1f})."
        )
        offset = float(np.mean(predicted - truth.means))
        if share < 1 and offset**2 > (mse - truth.reference) / 4:
            remark += (
                f" Your predictions are {abs(offset):.1f} too {'high' if offset > 0 else 'low'} on "
                f"average, which makes up {offset**2:.1f} of your MSE."
            )
        marks[letter] = share, remark
    return _add_up(truths, marks, points, "There are no predictions to mark.")


def mark_honesty(
    truths: Mapping[str, Truth],
    predictions: Mapping[str, Array],
    estimates: Mapping[str, float],
    points: float,
) -> Marks:
    mses = {x: truths[x].mse(predictions[x]) for x in predictions if x in estimates}
    # One low estimate may be near the square root by chance.
    roots = [x for x, mse in mses.items() if closeness(estimates[x] ** 2, mse) > 0]
    are_roots = len(roots) > 1 and all(estimates[x] < mse / 2 for x, mse in mses.items())
    marks = {}
    for letter, mse in mses.items():
        truth, estimate = truths[letter], estimates[letter]
        share, near = truth.honesty(predictions[letter], estimate), closeness(estimate, mse)
        remark = f"You estimated {estimate:.1f}, and your true MSE is {mse:.1f}."
        if near < 1:
            remark += f" Full marks needed {mse / HONEST:.1f} to {mse * HONEST:.1f}."
        if are_roots and letter in roots:
            remark += " Your number is near the square root of the MSE. The MSE itself was wanted."
        elif near < 1 and estimate < truth.floor / HONEST:
            remark += f" No method can get below the floor, which is {truth.floor:.1f}."
        if share < near:
            remark += " This mark is limited, since the table earned less than half for skill."
        marks[letter] = share, remark
    return _add_up(truths, marks, points, "This needs both predictions and an estimate.")


def mark_traps(truths: Mapping[str, Truth], named: Mapping[str, str], points: float) -> Marks:
    """The same word five times is right once, so the first right name earns nothing."""
    right = sum(truths[letter].trap == trap for letter, trap in named.items())
    lines = [f"You named {right} of {len(LETTERS)} correctly."]
    for letter, truth in truths.items():
        said = f'You said "{named[letter]}".' if letter in named else "You gave no name."
        said = "You were right." if named.get(letter) == truth.trap else said
        lines.append(f"Table {letter} had {HIDDEN[truth.trap]}. {said}")
    return points * max(right - 1, 0) / (len(LETTERS) - 1), "\n\n".join(lines)


def _add_up(
    truths: Mapping[str, Truth], marks: dict[str, tuple[float, str]], points: float, missing: str
) -> Marks:
    """Each table is worth a fifth of the points. Part marks are rounded down to a tenth."""
    worth, total, lines = points / len(LETTERS), 0.0, []
    for letter in truths:
        share, remark = marks.get(letter, (0, missing))
        score = worth if share == 1 else math.floor(10 * share * worth + 1e-9) / 10
        total += score
        lines.append(f"Table {letter}, {score:g} of {worth:g}. {remark}")
    return round(total, 6), "\n\n".join(lines)
