"""Knowing a row of totals or means by its arithmetic. A label is no proof: Total is a firm."""

import re
from collections.abc import Sequence

import numpy as np

from .._internal.arguments import Array
from .numerals import NO_NUMBER, is_nearly_number

FOOT = 6  # the last rows, which may be several summaries and a note
LABEL = re.compile(r"\b((sub)?totals?|sum|mean|average|avg)\b", re.IGNORECASE)
RARE, VERY_RARE = 2e-3, 1e-5  # the chance of an accident, for a row with a name and without


def total_rows(numbers: Array, columns: Sequence[Sequence[object]]) -> list[int]:
    """Return the positions of the rows that sum up others. Their labels are among `columns`."""
    n, found, row = len(numbers), list[int](), -1
    numbers = np.where(np.abs(numbers) < 1e100, numbers, np.nan)

    def is_summary(row: int) -> bool:
        earlier = [np.delete(numbers[:row], found, axis=0)] if found else []
        blocks = [numbers[start:row] if row else numbers[1:], *earlier]
        labels = [(str(cells[row]), cells) for cells in columns]
        return any(_sums_up(numbers[row : row + 2], block, labels) for block in blocks)

    while n > 2 and len(found) < 100:
        # A subtotal, wherever it stands, is the sum of the rows since the last one.
        values = np.nan_to_num(numbers[(start := row + 1) :])
        adds_up = np.isclose(values.cumsum(axis=0), 2 * values, rtol=1e-3, atol=0) & (values != 0)
        mostly = 2 * adds_up.sum(axis=1) >= np.count_nonzero(values, axis=1).clip(1)
        rows = {0, *(start + np.flatnonzero(mostly)[:20]).tolist(), *range(n - FOOT, n)} - {1}
        if (row := next((i for i in sorted(rows) if i >= start and is_summary(i)), -1)) < 0:
            break
        found.append(row)
    return found


def _sums_up(pair: Array, others: Array, labels: list[tuple[str, Sequence[object]]]) -> bool:
    """Judge the first row of `pair`. Small tables add up by accident, which has to be unlikely."""
    usable = np.isfinite(pair[0]) & (np.isfinite(others).sum(axis=0) >= 2)
    if not usable.any():
        return False
    row, following, others = pair[0, usable], pair[-1, usable], others[:, usable]
    total, mean, sd = (f(others, axis=0) for f in (np.nansum, np.nanmean, np.nanstd))
    step = _last_place(np.vstack([others[:100], row]))
    # Each number may have been rounded, after the sum was taken.
    is_total = np.abs(row - total) <= step * np.where(step < 1, 1 + len(others) ** 0.5, 1) / 2
    is_total &= np.count_nonzero(np.nan_to_num(others), axis=0) >= 2
    is_mean = ~is_total & (np.abs(row - mean) <= 0.501 * _last_place(row[None]))
    words = [(w, its) for w, its in labels if not (is_nearly_number(w) or w in NO_NUMBER)]
    own = [word for word, cells in words if list(cells).count(word) == 1]
    # "Average" may be a rating, but "Subtotal" recurs by its nature.
    totals = [word for word, its in words if "total" in word.lower() and len({*its}) > 1]
    if totals or any(map(LABEL.search, own)):
        near_total = np.isclose(row, total, rtol=0.02, atol=0) & (total != 0)
        return bool(near_total.any() or is_mean[sd > 0].sum() >= max(1, np.sum(sd > 0) / 2))
    # A rising series passes its own sum, as 0, 1, 2, 3 does, and then goes on.
    goes_on = np.isclose(row - others[-1], others[-1] - others[-2]) | (abs(following) > abs(row))
    is_total &= ~goes_on
    is_mean &= (is_total | is_mean).all()
    if len(others) < 3 or np.mean(is_total | is_mean) < 0.5:
        return False
    width = np.maximum(step, 2 * np.abs(row - np.where(is_total, total, mean)))
    spread = np.maximum(sd, step)
    chances = width / (2.5 * spread) / np.hypot(1, (row - mean) / spread) ** 3
    telling = (is_total | is_mean) & (chances < 0.05)
    named = own and (is_total.any() or telling.sum() > 1)
    return bool(chances[telling].prod() < (RARE if named else VERY_RARE))


def _last_place(values: Array) -> Array:
    """Return the value of the last decimal place that each column uses: 0.01 for 3.25."""
    values, step = np.nan_to_num(values), np.full(values.shape[1], 1e-7)
    for places in range(6, -1, -1):
        step[(np.abs(values.round(places) - values) < 1e-9).all(axis=0)] = 10.0**-places
    return np.maximum(step, 1e-12 * np.abs(values).max(axis=0))
