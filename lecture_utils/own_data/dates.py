"""Recognising dates, and putting rows in their order."""

import re
import warnings
from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .messages import named

MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
DATE = re.compile(
    rf"(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}|(19|20)\d\d-?[01]\d-?[0-3]\d|(19|20)\d\d-[01]\d"
    rf"|(19|20)\d\d-?Q[1-4]|({WEEKDAY},? )?(\d\d?\.?[- ])?{MONTH}[- ]\d+(, \d+)?"
    r"|\d\d?:\d\d(:\d\d)?)([ T,].*)?",
    re.IGNORECASE,
)
CLOCK = re.compile(r"\d\d?:\d\d")  # starts again each morning, so it gives no order
COUNTS_DAYS = re.compile(r"(^|[\W_])(date|timestamp)$", re.IGNORECASE)  # as spreadsheets do
Dates = dict[Hashable, list[pd.Series]]  # the ways to read each column, by the rows' positions


def holds_dates(column: pd.Series, values: Array) -> bool:
    if column.dtype.kind in "iuf" and COUNTS_DAYS.search(str(column.name)):
        return True
    return column.dtype.kind in "mM" or all(DATE.fullmatch(str(value)) for value in values[:100])


def readings(column: pd.Series) -> list[pd.Series]:
    """01/02/2024 may have the day or the month first, so a column can have two readings."""
    column, found = column.reset_index(drop=True).dropna(), []
    if column.dtype.kind in "iufmM" or isinstance(column.dtype, pd.PeriodDtype):
        return [column]
    text = column.astype(str)
    with suppress(ValueError):
        return [pd.to_datetime(text, format="ISO8601", utc=True)]
    for dayfirst in (False, True):
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            found.append(pd.to_datetime(text, dayfirst=dayfirst, utc=True))
    return [days for days in found if days.is_monotonic_increasing] or found


def out_of_order(dates: Dates) -> bool:
    ways = (days for its in dates.values() for days in its)
    return bool(dates) and not any(days.is_monotonic_increasing for days in ways)


def in_date_order(dates: Dates, rows: Array) -> Array:
    """Put the positions `rows` in order of date. A row that has no date then has no place."""
    if not out_of_order(dates):
        return rows
    ways = [days for its in dates.values() for days in its]
    orders = {tuple(days.sort_values(kind="stable").index) for days in ways}
    if len(orders) != 1 or not all(dates.values()):
        raise ValueError(
            f"TimeSeriesSplit needs rows in order of date, and these do not follow {named(dates)}. "
            f"Sort them, as in table.sort_values({next(iter(dates))!r}, key=pd.to_datetime). If "
            "the day comes first, use key=lambda dates: pd.to_datetime(dates, dayfirst=True). If "
            "these dates are not the rows' times, drop them from the table."
        )
    order = np.array(orders.pop())
    return order[np.isin(order, rows)]
