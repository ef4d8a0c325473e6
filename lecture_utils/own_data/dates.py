"""Recognising dates, and putting rows in their order."""

import re
import warnings
from collections.abc import Hashable
from contextlib import suppress

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .messages import named

MONTHS = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
MONTH = rf"({'|'.join(MONTHS)})[a-z]*\.?"
WEEKDAY = r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
DATE = re.compile(
    rf"(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}|(19|20)\d\d-?[01]\d-?[0-3]\d|(19|20)\d\d-[01]\d"
    rf"|({WEEKDAY},? )?(\d\d?\.?[- ])?{MONTH}[- ]\d+(, \d+)?"
    r"|\d\d?:\d\d(:\d\d)?)([ T,].*)?",
    re.IGNORECASE,
)
PART = rf"[QHMW] ?\d\d?|{MONTH}"
PERIOD = re.compile(  # such as 1970 Q1, Q1 1970, 2004 Jan and the season 1950-51
    rf"(?!\d+$)(?P<before>{PART})?\W*(?P<year>(1[89]|20)\d\d)\W*"
    rf"(?P<after>{PART}|(?<=[-/–])(19|20)?\d\d)?",
    re.IGNORECASE,
)
CLOCK = re.compile(r"\d\d?:\d\d")  # starts again each morning, so it gives no order
COUNTS_DAYS = re.compile(r"(^|[\W_])(date|timestamp)$", re.IGNORECASE)  # as spreadsheets do
Dates = dict[Hashable, list[pd.Series]]  # the ways to read each column, by the rows' positions


def holds_dates(column: pd.Series, values: Array) -> bool:
    if column.dtype.kind in "iuf" and COUNTS_DAYS.search(str(column.name)):
        return True
    periods = column.dtype.kind == "O" and all(map(PERIOD.fullmatch, map(str, values[:100])))
    if periods and len(pd.unique(values)) > 10:  # a few terms or seasons are categories
        return True
    return column.dtype.kind in "mM" or all(DATE.fullmatch(str(value)) for value in values[:100])


def month_numbers(column: pd.Series) -> Array:
    """Read months by their names or their numbers. Any other word is NaN."""
    if column.dtype.kind not in "iuf":
        column = column.astype(str).str[:3].str.lower().map(dict(zip(MONTHS, range(1, 13))))
    return column.to_numpy(float, na_value=np.nan)


def readings(column: pd.Series) -> list[pd.Series]:
    """01/02/2024 may have the day or the month first, so a column can have two readings."""
    column, found = column.reset_index(drop=True).dropna(), []
    if column.dtype.kind in "iufmM" or isinstance(column.dtype, pd.PeriodDtype):
        return [column]
    text = column.astype(str)
    if all(map(PERIOD.fullmatch, text)):
        parts = text.str.extract(PERIOD)
        part = parts.before.fillna(parts.after).fillna("0")
        numbers = part.str.extract(r"(\d+)")[0].astype(float)
        return [1e4 * parts.year.astype(float) + numbers.where(numbers >= 0, month_numbers(part))]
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
