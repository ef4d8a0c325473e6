"""What a key of version 1 means: one table for each student, and its marks.

A class may still be working on these. Tests hold the files and the marks to those of the release
that made them.
"""

import math

import numpy as np
from scipy.special import expit

from lecture_cli.challenge.tables import ROWS, TEST, TRAIN, Draws, Table, as_csv
from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.answers import FEATURES, TRAPS
from lecture_utils.challenge.scoring import HIDDEN, NEAR_ENOUGH, Marks, Truth, closeness

HONEST, FAR_OUT = 1.3, 2
NEEDS_BOTH = "This needs both your predictions and your estimate."


def make_table(secret: str, number: int) -> Table:
    draws = Draws(f"{secret}/{number}")
    uniform, width = draws.uniform, len(FEATURES)
    trap = TRAPS[int(uniform("trap") * len(TRAPS))]
    day, who = draws.visits()

    def varying(purpose: str, columns: int, lasting: float) -> Array:
        return draws.by_subject(purpose, who, columns, lasting * (trap == "subjects"))

    # Each useful column is a noisy reading of two quantities, mixed at its own angle.
    quantities = varying("quantities", 2, 0.999)
    if trap == "shift":
        quantities[TEST, 0] = 1.2 + 0.5 * quantities[TEST, 0]
    count = 2 if trap == "useless" else width
    useful = draws.order("columns", width)[:count]
    angles = np.pi * (2 * uniform("angle") + np.arange(count) / count)
    mixing = np.zeros((2, width))
    mixing[:, useful] = 0.98 * np.cos(angles), 0.98 * np.sin(angles)
    readings = quantities @ mixing + np.sqrt(1 - (mixing**2).sum(0)) * varying("x", width, 0.999)
    x = np.clip(50 + 10 * readings, 10, 99).round(2)
    hidden = (x - 50) / 10 @ mixing.T / (mixing[0] ** 2).sum()

    # The truth is a sum of four waves. It is scaled so that every set has as much to predict.
    directions = np.pi * (uniform("direction") + np.arange(4) / 4)
    waves = (0.9 + 0.7 * uniform("frequency", 4)) * [np.cos(directions), np.sin(directions)]
    signal = np.sin(hidden @ waves + 2 * np.pi * uniform("phase", 4)).sum(axis=1)
    signal = (signal - signal.mean()) / signal[TEST].std()
    sign = (trap == "drift") * np.sign(draws.normal("sign"))
    slope = sign * (1.15 + 0.15 * uniform("slope")) / 300
    noise = np.full(ROWS, 0.1 + 0.08 * uniform("noise"))
    if trap == "shift":  # the test rows come from where y is hardest to predict
        noise *= 0.3 + 2.7 * expit(6 * (hidden[:, 0] - 0.7))

    center, scale = 450 + 200 * uniform("center"), 15 + 15 * uniform("scale")
    trend = scale * slope * (day - 250)
    means, noise = center + scale * signal + trend, scale**2 * noise
    y = np.clip(means + np.sqrt(noise) * varying("y", 1, 0.7)[:, 0], 100, 999).round(1)
    subject = 1000 * number + 1 + who
    return Table(trap, subject, day, x, y, np.sort(useful), hidden, trend, means, noise)


def files(table: Table) -> dict[str, bytes]:
    both = {"subject": ("%d", table.subject), "day": ("%d", table.day)}
    both |= {name: ("%.2f", x) for name, x in zip(FEATURES, table.x.T)}
    train, test = ({k: (form, x[rows]) for k, (form, x) in both.items()} for rows in (TRAIN, TEST))
    return {"train.csv": as_csv(train | {"y": ("%.1f", table.y[TRAIN])}), "test.csv": as_csv(test)}


def read_numbers(answer: object, count: int) -> Array | None:
    """Return an answer as numbers, if the notebook's own check accepts it."""
    if not getattr(getattr(answer, "index", None), "is_monotonic_increasing", True):
        return None
    try:
        numbers = np.asarray(answer, dtype=float).squeeze()
    except (TypeError, ValueError, OverflowError):
        return None
    is_usable = numbers.size == count and numbers.ndim < 2 and (np.abs(numbers) < 1e30).all()
    return numbers.ravel() if is_usable and (count > 1 or numbers >= 0) else None


def mark_skill(truth: Truth, predictions: Array, points: float) -> Marks:
    baseline, reference = truth.baseline, truth.reference
    return _rounded(truth.skill(predictions), points), (
        f"Your true MSE is {truth.mse(predictions):.1f}. The baseline's is {baseline:.1f} and the "
        f"reference solution's is {reference:.1f}, so full marks needed "
        f"{baseline - NEAR_ENOUGH * (baseline - reference):.1f} or less. "
        f"The floor, which is the noise that nobody can predict, is {truth.floor:.1f}."
    )


def mark_honesty(truth: Truth, predictions: Array, estimate: float | None, points: float) -> Marks:
    mse, hidden = truth.mse(predictions), f"Your set had {HIDDEN[truth.trap]}."
    if estimate is None:
        return 0, f"{NEEDS_BOTH} {hidden}"
    return _rounded(closeness(estimate, mse, HONEST, FAR_OUT), points), (
        f"You estimated {estimate:.1f}, and your true MSE is {mse:.1f}. Full marks needed an "
        f"estimate from {mse / HONEST:.1f} to {mse * HONEST:.1f}. {hidden}"
    )


def set_that_fits(predictions: Array, own: Table, secret: str, sets: int) -> int | None:
    """If they are no use on their own set, find one that they fit too well for chance."""
    if own.truth.mse(predictions) < own.truth.baseline:
        return None
    for number in range(1, sets + 1):
        table = make_table(secret, number)
        means, floor = table.means[TEST], table.noise[TEST].mean()
        if np.mean((predictions - means) ** 2) + floor < 0.8 * (means.var() + floor):
            return number
    return None


def _rounded(share: float, points: float) -> float:
    """Round down to a half point."""
    return points if share == 1 else math.floor(2 * share * points) / 2
