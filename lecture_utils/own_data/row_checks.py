"""What a table's rows show together: that some are copies, and the order that they are in."""

import re
import warnings
from collections.abc import Hashable, Iterable
from contextlib import suppress
from statistics import median_low

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .column_checks import A_DATE, holds_numbers
from .wording import named


def equal_rows(columns: Iterable[pd.Series]) -> tuple[Array, bool | None]:
    """Return the position of each row's first equal, and whether equal rows are copies.

    That is False if chance explains them, and None if it is hard to tell.
    """
    rng = np.random.default_rng(0)
    codes = np.column_stack([pd.factorize(column)[0] for column in columns])
    # Only equal rows have equal sums of these terms, but for a chance of about 1 in 2⁶⁴.
    terms = codes * rng.integers(2**63, size=codes.shape[1])
    _, first, kind = np.unique(terms.sum(axis=1), return_index=True, return_inverse=True)
    repeats = len(codes) - len(first)
    if not repeats:
        return first[kind], False
    # A few coarse columns repeat by chance, about as often as they do once each is shuffled.
    by_chance = len(codes) - len(pd.unique(rng.permuted(terms, axis=0).sum(axis=1)))
    if repeats <= by_chance + 3 * by_chance**0.5:
        return first[kind], False
    # Related columns repeat more often than that, but then many rows also agree in all but one.
    distinct = terms[first][:, np.ptp(codes, axis=0) > 0]
    all_but_one = distinct.sum(axis=1) - distinct.T
    nearly = median_low(len(first) - len(pd.unique(sums)) for sums in all_but_one)
    many = np.sum(np.bincount(kind) > 1) >= max(3, len(first) / 50) and len(first) >= 10
    return first[kind], True if many and nearly <= min(repeats, len(first)) / 20 else None


def is_sorted(y: Array) -> bool:
    """Say whether outcomes rise, or fall, far more seldom than they would in a shuffled table."""
    _, ranks, counts = np.unique(y, return_inverse=True, return_counts=True)
    shuffled = len(y) * (1 - np.sum((counts / len(y)) ** 2)) / 2
    return bool(min(np.sum(np.diff(ranks) > 0), np.sum(np.diff(ranks) < 0)) < shuffled / 5)


def dates_out_of_order(
    columns: pd.DataFrame, concerns: dict[Hashable, str]
) -> dict[Hashable, list[pd.Series]]:
    """Return the ways to read each column of dates, or nothing if the rows follow one of them."""
    dates = {name: column for name, column in columns.items() if concerns.get(name) == A_DATE}
    if isinstance(columns.index, pd.DatetimeIndex | pd.PeriodIndex):
        dates[columns.index.name or "index"] = columns.index.to_series()
    found = {name: _readings(column.reset_index(drop=True)) for name, column in dates.items()}
    if any(days.is_monotonic_increasing for readings in found.values() for days in readings):
        return {}
    return {name: readings for name, readings in found.items() if not _is_clock(dates[name])}


def in_date_order(columns: pd.DataFrame, concerns: dict[Hashable, str], rows: Array) -> Array:
    """Put the positions `rows` in order of date. A row that has no date then has no place."""
    if not (found := dates_out_of_order(columns, concerns)):
        return rows
    readings = [days for ways in found.values() for days in ways]
    orders = {tuple(days.sort_values(kind="stable").index) for days in readings}
    if len(orders) != 1 or not all(found.values()):
        name = next(iter(found))
        raise ValueError(
            f"TimeSeriesSplit needs rows in order of date, and these do not follow {named(found)}. "
            f"Sort them, as in table.sort_values({name!r}, key=pd.to_datetime). If the day comes "
            "first, use key=lambda dates: pd.to_datetime(dates, dayfirst=True). If these dates "
            "are not the rows' times, drop them from the table."
        )
    order = np.array(orders.pop())
    return order[np.isin(order, rows)]


def _readings(column: pd.Series) -> list[pd.Series]:
    """01/02/2024 may have the day or the month first, so a column can have two readings."""
    column, readings = column.dropna(), []
    if (
        holds_numbers(column)
        or column.dtype.kind in "mM"
        or isinstance(column.dtype, pd.PeriodDtype)
    ):
        return [column]
    text = column.astype(str)
    with suppress(ValueError):
        return [pd.to_datetime(text, format="ISO8601", utc=True)]
    for dayfirst in (False, True):
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            readings.append(pd.to_datetime(text, dayfirst=dayfirst, utc=True))
    return readings


def _is_clock(column: pd.Series) -> bool:
    """A time of day starts again each morning, so it gives no order."""
    return all(re.match(r"\d\d?:\d\d", str(value)) for value in column.dropna().iloc[:5])
