"""Recognising columns that are unlikely to be features: constants, dates and identifiers."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from .._internal.arguments import Array
from .numerals import is_nearly_number, is_number
from .text_columns import FEW
from .wording import Caution, named, shown

MAX_CATEGORIES = 100  # one-hot coding makes a column of each
SUBJECT = "subject|subj|patient|participant|respondent|person|individual|student|animal|speaker"
COUNTED = f"{SUBJECT}|id|record|rec|row|case|serial|sample|obs|observation|customer|account"
IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uu?id|identifier)$|^id[\W_]|^index$|^unnamed: 0$"
    rf"|^({COUNTED})[\W_]*(id|no|nr|num|number|names?|#)\.?$)|[a-z]I[dD]$"
)
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
DATE = re.compile(
    rf"(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{1,4}}|(19|20)\d\d-?[01]\d-?[0-3]\d|(19|20)\d\d-[01]\d"
    rf"|(\d\d?\.?[- ])?{MONTH}[- ]\d+(, \d+)?|\d\d?:\d\d(:\d\d)?)([ T,].*)?",
    re.IGNORECASE,
)
A_DATE, TOO_MANY = "holds dates or times", f"has over {MAX_CATEGORIES} categories"
IF_A_CODE = "If it is a code for a missing value"
A_LABEL, MIXED = "looks like an identifier", "mixes numbers with words"


def holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column.dtype) and not is_bool_dtype(column.dtype)


def concern(column: pd.Series) -> str:
    """Say why a column is unlikely to be a feature. An empty string means no concern."""
    values = _present(column)
    try:
        distinct = len(pd.unique(values))
    except TypeError:
        problem = f"The column {shown(column.name)} holds lists or the like, not single values."
        raise ValueError(f"{problem} Drop it from the table.") from None
    if distinct < 2:
        return "is constant" if distinct else "is empty"
    if column.dtype.kind in "mM" or all(DATE.fullmatch(str(value)) for value in values[:100]):
        return A_DATE
    if IDENTIFIER.search(str(column.name)):
        return A_LABEL
    if holds_numbers(column):
        if re.search(r"(^|[\W_])(date|timestamp)$", str(column.name), re.IGNORECASE):
            return A_DATE  # spreadsheets and clocks count days or seconds
        # Whole numbers that never repeat and leave few gaps are a numbering, not a measurement.
        serial = distinct == len(values) >= 10 and _are_whole(values)
        return A_LABEL if serial and np.ptp(values.astype(float)) < 1.5 * distinct else ""
    words = [] if distinct <= FEW or column.dtype == "category" else list(map(str, values[:1000]))
    if mostly_numbers(words) and not all(map(is_number, words)):
        return MIXED
    if distinct > max(10, len(values) / 2) or distinct == len(values) > 4:
        return A_LABEL
    return TOO_MANY if distinct > MAX_CATEGORIES else ""


def mostly_numbers(values: Iterable[object]) -> bool:
    """Say whether over half of the values are numbers, or nearly."""
    words = [str(value).strip() for value in values]
    return sum(is_number(word) or is_nearly_number(word) for word in words) > len(words) / 2


def missing_codes(table: pd.DataFrame) -> Iterator[Caution]:
    """Point out a repeated number, such as -200 or 999, that lies far from all the others."""
    found: dict[int, list] = {}
    numbers = table.iloc[:, [dtype.kind in "iuf" for dtype in table.dtypes]]
    ordered = np.sort(numbers.to_numpy(float, na_value=np.nan), axis=0)
    for name, values in zip(numbers.columns, ordered.T):
        values = values[np.isfinite(values)]
        if len(values) < 10:
            continue
        for code in {values[0], values[-1]} & {values[1], values[-2]}:
            if code % 1 or not (code < 0 or re.fullmatch("9+[7-9]", str(int(code)))):
                continue
            if len(rest := np.unique(values[values != code])) < 2:
                continue
            far = np.abs(rest - code).min() > rest[-1] - rest[0]
            if far or (code <= -9 and rest[0] >= 0 and len(rest) > FEW):
                found.setdefault(int(code), []).append(name)
    for code, names in list(found.items())[:3]:
        yield Caution(
            f"{code} recurs in {named(names)}, far from the other values. {IF_A_CODE},",
            f"read the file with missing=[{code}], or use table.replace({code}, np.nan).",
            f'add missing=[{code}] to "Read with".',
        )


def counts_up(column: pd.Series) -> bool:
    """Say whether whole numbers rise down the table, as a numbering does that skips or restarts.

    So does a measurement that the table is sorted by, so this earns a note and no more.
    """
    if not (holds_numbers(column) and _are_whole(values := _present(column))):
        return False
    steps = np.diff(values.astype(float))
    rises, falls = int(np.sum(steps > 0)), int(np.sum(steps < 0))
    return rises >= max(9, 4 * falls)


def may_name_subjects(column: pd.Series, why: str) -> bool:
    """Say whether rows that agree in a column may be of one subject. `why` is its concern."""
    if why:
        return why in (A_LABEL, TOO_MANY)
    if re.fullmatch(f"({SUBJECT})s?", str(column.name), re.IGNORECASE):
        return column.nunique() > 2
    # Whatever its name: many labels, each on a few rows.
    labels = not holds_numbers(column) or counts_up(column)
    return labels and column.nunique() > max(FEW, len(column) / 20)


def _present(column: pd.Series) -> Array:
    # Through NumPy where it can, since pandas is slow over thousands of short columns.
    values = column.to_numpy()
    return column.dropna().to_numpy() if pd.isna(values).any() else values


def _are_whole(values: Array) -> bool:
    return bool((np.floor(values) == values).all())
