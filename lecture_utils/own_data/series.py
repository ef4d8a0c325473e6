"""Knowing a series that has no dates: which orders may be of time, and whether values wander."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from .._internal.arguments import Array
from .columns import are_months, counts_up, tells_time
from .dates import month_numbers
from .preparing import Prepared


def clocks(columns: pd.DataFrame) -> Iterator[tuple[Hashable, Array, bool, bool]]:
    """Yield each column that may count time, and the rows' times by it.

    Two flags follow: that it is a time for sure, and that it gives each row a date, as a year and a
    month do. Dates count whether or not values wander, so seasons and trends are found too.
    """
    # Rule out most columns at once, since pandas is slow over thousands.
    numeric = np.flatnonzero([dtype.kind in "iuf" for dtype in columns.dtypes])
    numbers = columns.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    for place in numeric[((numbers == numbers.round()) | (numbers >= 1500)).all(axis=0)]:
        name, column = columns.columns[place], columns.iloc[:, place]
        if tells_time(column):
            times, parts = column.to_numpy(float), _parts(columns, place)
            monthly = are_months(times) or any(map(_is_month, parts))
            for part in parts:
                times = times * (part.max() + 1) + part
            yield name, times, True, monthly and pd.Index(times).is_unique
        elif counts_up(column) and not column.is_monotonic_increasing:
            yield name, column.to_numpy(float), False, False


def _parts(columns: pd.DataFrame, place: int) -> list[Array]:
    """Find the columns near a year that count through it, such as a month and a day."""
    times, parts = columns.iloc[:, place].to_numpy(float), list[Array]()
    near = sorted(range(columns.shape[1]), key=lambda j: abs(j - place))[1:7]
    for other in sorted(near, key=lambda j: columns.iloc[:, j].is_unique):  # a row number goes last
        if not pd.MultiIndex.from_arrays([times, *parts]).is_unique:
            values = np.unique(part := month_numbers(columns.iloc[:, other]))
            parts += [part] * bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
    # A shop's number must not come before the month. Hours count from 0, and go last.
    return sorted(parts, key=lambda x: (not _is_month(x), -x.min(), x.max()))


def _is_month(part: Array) -> bool:
    return bool(part.min() == 1 and part.max() == 12)


def drifts(data: Prepared, times: Array) -> bool:
    """Say whether over a quarter of the measurements wander, as in a series.

    To wander is to stay near the last value, and get further in two steps than in one. In a table
    that is only sorted, measurements scatter around a curve.
    """
    columns = [*(its.to_numpy() for _, its in data.x.items()), data.y]
    x = np.column_stack([c if c.dtype == float else pd.factorize(c)[0] for c in columns])
    x, n = x[times.argsort(kind="stable")], len(times)
    steps, distinct = np.diff(x, axis=0), np.count_nonzero(np.diff(np.sort(x.T)), axis=1) + 1
    varied = (distinct > 7) & [column.dtype == float for column in columns]
    turns = np.minimum(np.sum(steps > 0, axis=0), np.sum(steps < 0, axis=0))
    ordered = varied & (turns <= n / 20)  # a sort may start again in each batch or category
    planned = np.mean(steps == np.median(steps, axis=0), axis=0) >= 0.5  # such as a day's hours
    free, ranks = varied & ~ordered & ~planned, rankdata(x, axis=0)
    # A jump from one block of a sorted category to the next is no wandering.
    blocks = x[:, (np.count_nonzero(steps, axis=0) < distinct) & (distinct < n / 4)]
    start = np.flatnonzero((blocks[2:] == blocks[:-2]).all(axis=1))
    one, two = (np.abs(ranks[start + lag] - ranks[start]).sum(axis=0) for lag in (1, 2))
    tame = x.clip(*np.sort(x, axis=0)[[n // 200, -1 - n // 200]])  # or a wild reading swamps all
    near = np.diff(tame, axis=0).var(axis=0) < 0.5 * tame.var(axis=0)
    # Scatter gives 1, and a random walk √2. Noise brings a walk near 1, which only many rows show.
    wanders = free & near & (two > (1.22 if n < 1000 else 1.06) * one)
    if ordered.any() and wanders.sum() == 1:  # it may be a smooth function of the ordered column
        place, lone = np.arange(n), x[:, wanders.argmax()]
        rest = lone - np.polynomial.Legendre.fit(place, lone, 8)(place)
        wanders &= rest[1:] @ rest[:-1] > 0.1 * rest @ rest + 0.001 * n * lone.var()
    return bool(4 * wanders.sum() > free.sum())
