"""Knowing a row of totals or means by its arithmetic.

Small tables add up by accident (1, 2, 3), so a match counts only if chance is a poor explanation
of it. A label makes a weaker match enough, but a label alone proves nothing: Total is also a firm.
"""

import re
from collections.abc import Collection, Sequence

import numpy as np

from .._internal.arguments import Array

FOOT = 6  # the last rows, which may be several summaries and a note
WORD = re.compile(r"\b((sub)?totals?|sum|mean|average|avg)\b", re.IGNORECASE)
RARE, VERY_RARE = 2e-3, 1e-5  # the chance of an accident, for a row with a label and without


def summary_row(
    numbers: Array, labels: Sequence[Sequence[object]], exempt: Collection[int] = ()
) -> tuple[int, str] | None:
    """Return the position of a row that sums up others, and "totals" or "means"."""
    n = len(numbers)
    if n < 3 or not numbers.size:
        return None
    numbers = np.where(np.abs(numbers) < 1e100, numbers, np.nan)
    # A first subtotal, wherever it stands, is the sum of the rows above it.
    values = np.nan_to_num(numbers)
    adds_up = np.isclose(np.cumsum(values, axis=0), 2 * values, rtol=1e-3, atol=0) & (values != 0)
    subtotals = np.flatnonzero(2 * adds_up.sum(axis=1) >= np.isfinite(numbers).sum(axis=1).clip(1))
    for row in sorted({0, *subtotals[:20].tolist(), *range(max(2, n - FOOT), n)} - {1, *exempt}):
        others, (labelled, says_so) = numbers[:row] if row else numbers[1:], _labelling(row, labels)
        if not says_so and adds_up[row].any() and _goes_on(values[:, adds_up[row]], row):
            continue
        if kind := _kind_of_summary(numbers[row], others, labelled, says_so):
            return row, kind
    return None


def _goes_on(values: Array, row: int) -> bool:
    """Say whether a row is one step of a series, which passes its own sum, as 0, 1, 2, 3 does."""
    even = np.isclose(values[row] - values[row - 1], values[row - 1] - values[row - 2])
    return bool((even | (abs(values[row : row + 2][-1]) > abs(values[row]))).all())


def _labelling(row: int, labels: Sequence[Sequence[object]]) -> tuple[bool, bool]:
    """Say whether a row has a label that no other has, and whether a label says "total" or so."""
    words = [(str(cells[row]), list(cells).count(cells[row])) for cells in labels]
    own = [word for word, count in words if count == 1 and not re.fullmatch(r"[\W\d]+", word)]
    # "Average" may be a rating, but "Subtotal" recurs by its nature.
    says_so = any(map(WORD.search, own)) or any("total" in word.lower() for word, _ in words)
    return bool(own), says_so


def _kind_of_summary(row: Array, others: Array, labelled: bool, says_so: bool) -> str:
    counts = np.isfinite(others).sum(axis=0)
    usable = np.isfinite(row) & (counts >= 2)
    if not usable.any():
        return ""
    row, others, counts = row[usable], others[:, usable], counts[usable]
    total, sd = np.nansum(others, axis=0), np.nanstd(others, axis=0)
    mean = total / counts
    step, own_step = _last_place(others[:100]), _last_place(row[None])
    # Each number may have been rounded, after the sum was taken.
    is_total = np.abs(row - total) <= (own_step + np.where(step < 1, step, 0) * counts**0.5) / 2
    if says_so:  # whole numbers may have been rounded too
        is_total |= np.isclose(row, total, rtol=0.02, atol=0)
    is_total &= np.count_nonzero(np.nan_to_num(others), axis=0) >= 2
    is_mean = ~is_total & (np.abs(row - mean) <= 0.501 * own_step)
    all_match = (is_total | is_mean).all()
    kind = "totals" if is_total.any() else "means"
    if says_so:
        return kind if is_total.any() or is_mean[sd > 0].sum() >= max(1, np.sum(sd > 0) / 2) else ""
    if len(others) < 3 or np.mean(is_total | is_mean) < 0.5:
        return ""

    # How likely is a value to fall this close by accident? Less so, the further out it lies.
    miss = np.abs(row - np.where(is_total, total, mean))
    width = np.maximum(np.minimum(step, own_step), 2 * miss)
    spread = np.maximum(sd, step)
    chances = width / (2.5 * spread) / np.hypot(1, (row - mean) / spread) ** 3
    telling = (is_total | (is_mean & all_match & (sd > 0))) & (chances < 0.05)
    enough_for_a_label = labelled and (is_total.any() or telling.sum() > 1)
    return kind if chances[telling].prod() < (RARE if enough_for_a_label else VERY_RARE) else ""


def _last_place(values: Array) -> Array:
    """Return the value of the last decimal place that each column uses: 0.01 for 3.25."""
    values, step = np.nan_to_num(values), np.full(values.shape[1], 1e-7)
    for places in range(6, -1, -1):
        step[(np.abs(values.round(places) - values) < 1e-9).all(axis=0)] = 10.0**-places
    return np.maximum(step, 1e-12 * np.abs(values).max(axis=0))
