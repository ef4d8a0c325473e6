"""What each column of a DataFrame holds, and which columns are no features."""

import re
from collections.abc import Hashable
from datetime import date

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from .._internal.arguments import Array
from .dates import holds_dates
from .messages import named, shown
from .numerals import MEASURE, MISSING, Numbers, is_nearly_number, is_number

FEW = 10  # so few different values may well be categories that are numbered
MAX_CATEGORIES = 100  # one-hot coding makes a column of each
WHO = "subject|subj|patient|participant|respondent|person|individual|student|animal|speaker"
SUBJECT = re.compile(WHO, re.IGNORECASE)
COUNTED = f"{WHO}|id|record|rec|row|case|serial|sample|obs|observation|customer|account"
IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uu?id|identifier)$|^id[\W_]|^index$|^unnamed: 0$"
    rf"|^({COUNTED})[\W_]*(id|no|nr|num|number|names?|#)\.?$)|[a-z]I[dD]$"
)
A_DATE, TOO_MANY = "holds dates or times", f"has over {MAX_CATEGORIES} categories"
A_LABEL, MIXED = "looks like an identifier", "mixes numbers with words"
LEAKS = "counts the rows of a table that is sorted by its target"
TIMES = (1500, 2100), (6e8, 2.2e9), (6e11, 2.2e12)  # years; 1989 to 2039 in Unix s and ms
Concerns = dict[Hashable, str]  # why each column is no feature, or "" if it is one


class StrayText(ValueError):
    """A column of numbers has stray words."""

    def __init__(self, name: Hashable, stray: str) -> None:
        column, unit = f"table[{name!r}]", MEASURE.fullmatch(stray)
        extra = unit[2] if unit else "," if "," in stray else ""
        how = f"If {extra.strip()!r} can be left off" if extra else "To leave such cells blank"
        text = f"{column}.astype(str).str.replace({extra!r}, '')" if extra else column
        super().__init__(
            f"The column {shown(name)} is mostly numbers, but has {shown(stray)}. Correct it, or "
            f"leave the column out. {how}, use {column} = pd.to_numeric({text}, errors='coerce'). "
            f"If it holds categories, use {column} = {column}.astype('category')"
        )


def holds_numbers(column: pd.Series) -> bool:
    return is_numeric_dtype(column.dtype) and not is_bool_dtype(column.dtype)


def pick(table: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    """Take columns by name, even names such as True and False that pandas reads as a mask."""
    return table.iloc[:, [table.columns.get_loc(name) for name in names]]


def infer_task(target: pd.Series) -> str:
    """Words are classes, and so are up to ten whole numbers that each come up again and again."""
    values = without_rounding_error(target.dropna())
    if not holds_numbers(values):
        return "classification"
    few = values.nunique() <= min(FEW, len(values) / 3) and (values % 1 == 0).all()
    return "classification" if few else "regression"


def without_rounding_error(target: pd.Series) -> pd.Series:
    """Make whole numbers whole: 0.1 * 30 is not quite 3, and `read_sas` gives 5.4e-79 for 0."""
    if target.dtype.kind != "f":
        return target
    whole = target.round()
    return whole if whole.nunique() > 1 and (target - whole).abs().max() < 1e-12 else target


def with_numbers(
    table: pd.DataFrame, target: Hashable = None, task: str | None = None
) -> tuple[pd.DataFrame, dict[Hashable, str], dict[Hashable, str]]:
    """Read text that means numbers, as `read_table` would. pandas leaves "1", "?", "3" as text.

    Return the new table, a note for each column read, and a stray word of each that cannot be.
    """
    declared, table = table.attrs.get("text", ()), table.infer_objects()
    table.attrs, notes, strays = {}, {}, {}  # pandas would copy the attrs for every column
    for place, (name, dtype) in enumerate(table.dtypes.items()):
        asked = task if name == target else None
        as_text = (dtype == "category" or name in declared) and asked != "regression"
        if dtype.kind not in "OU" or as_text:
            continue
        cells = table.iloc[:, place].to_numpy(object, na_value="")
        typed = [str(cell).replace("\u00a0", " ").replace("\0", "").strip() for cell in cells]
        if not (its := Numbers([*typed], MISSING)).is_numeric():
            continue
        values, odd = its.read([*its.marks, "."][0])
        odd = odd or ([] if its.marks else its.in_doubt(","))
        blanks = sorted({word for word, cell in zip(typed, its.cells) if cell == "" != word})
        many = asked == "regression" or not asked and len({*its.cells} - {""}) > FEW  # unlike 1, 2+
        if odd and many:
            strays[name] = typed[odd[0]]
        elif not odd and (many or blanks):
            table.isetitem(place, np.array(values))
            notes[name] = "as numbers" + f", with {named(blanks, 60)} as missing" * bool(blanks)
            notes[name] += f", taking off {named(its.units, 60)}" * bool(its.units)
    return table, notes, strays


def concern(column: pd.Series, has_stray: bool = False) -> str:
    """Say why a column is unlikely to be a feature. An empty string means no concern."""
    values, name = column.to_numpy(), str(column.name)  # pandas is slow over thousands of columns
    values = column.dropna().to_numpy() if pd.isna(values).any() else values
    try:
        distinct = len(pd.unique(values))
    except TypeError:
        raise ValueError(f"The column {shown(name)} holds lists or the like. Drop it.") from None
    if distinct < 2:
        return "is constant" if distinct else "is empty"
    if holds_dates(column, values):
        return A_DATE
    numbered = distinct > 3 and (has_stray or holds_numbers(column))
    if IDENTIFIER.search(name) or numbered and SUBJECT.fullmatch(name):
        return A_LABEL
    if holds_numbers(column):
        return ""
    words = [] if distinct <= FEW or column.dtype == "category" else list(map(str, values[:1000]))
    if has_stray or (mostly_numbers(words) and not all(map(is_number, words))):
        return MIXED
    if distinct > max(FEW, len(values) / 2) or distinct == len(values) > 4:
        return A_LABEL
    return TOO_MANY if distinct > MAX_CATEGORIES else ""


def mostly_numbers(words: list[str]) -> bool:
    return sum(map(is_nearly_number, words)) > len(words) / 2


def row_numbers(table: pd.DataFrame, concerns: Concerns, target: Hashable, task: str) -> Concerns:
    """Find the counting columns that are no features. A year, an age or an hour is one."""
    table, found = table[table[target].notna().to_numpy()], {}
    for name, column in table.items():
        if concerns[name] or name == target or not counts_up(column):
            continue
        y = table[target].iloc[column.argsort(kind="stable")]
        z = outcome_columns(y, task)
        if is_sorted(y.to_numpy(), task):
            # A trend rises in similar steps. Sorted values split two steps 1 to 3, on average.
            steps = np.abs(np.diff(z[:, 0]))
            splits = np.minimum(steps[1:], steps[:-1]) / (steps[1:] + steps[:-1] + 1e-300)
            # Tables are often sorted by class, so there only a recent year passes for a time.
            timed = tells_time(column) and (task == "regression" or 1800 <= column.min() <= 2100)
            if splits.mean() <= 1 / 3 and not timed:
                found[name] = LEAKS
        elif column.min() in (0, 1) and column.is_unique:
            place = np.linspace(-(3**0.5), 3**0.5, len(y))
            correlations = np.hstack([place @ z, np.sum(z[1:] * z[:-1], axis=0)]) / len(y)
            if np.abs(correlations).max() < 2.5 / len(y) ** 0.5:  # neither a trend nor a wave
                found[name] = A_LABEL
    return found


def counts_up(column: pd.Series) -> bool:
    """Say whether whole numbers go up down the table, or number its rows in some other order."""
    values = column.to_numpy(float, na_value=np.nan) if holds_numbers(column) else np.empty(0)
    if (values != values.round()).any() or len(steps := np.diff(np.unique(values))) < FEW - 1:
        return False
    signs = [steps.mean() < 1.5, len(steps) == len(values) - 1, (np.diff(values) >= 0).all()]
    return sum(map(bool, signs)) >= 2  # few gaps, no repeats, in order


def tells_time(column: pd.Series) -> bool:
    """Say whether all are years, months as in 202403, or Unix times in seconds or milliseconds."""
    values = column.to_numpy(float, na_value=np.nan)
    first, last = values.min(), values.max()
    if 2000 <= first <= 2001:  # rows may be numbered from there, so years have to end by next year
        return bool(last < date.today().year + 2)
    return are_months(values) or any(low <= first and last <= high for low, high in TIMES)


def are_months(values: Array) -> bool:
    """Say whether all are a year and a month in one number, such as 202403."""
    within = values.min() >= 190001 and values.max() <= 210012
    return bool(within and np.isin(values % 100, range(1, 13)).all())


def is_sorted(y: Array, task: str) -> bool:
    """Say whether the outcomes are in order, perhaps in two batches, or the classes in blocks."""
    if task == "regression":
        return bool(min(np.sum(y[1:] > y[:-1]), np.sum(y[1:] < y[:-1])) <= len(y) // 50)
    codes = pd.factorize(y)[0]
    by_chance = len(y) * (1 - np.sum((np.bincount(codes) / len(y)) ** 2))
    return bool(np.count_nonzero(np.diff(codes)) <= max(codes.max(), by_chance / 10))


def outcome_columns(y: pd.Series, task: str) -> Array:
    """Return standardised columns: a number, its square and rank, or 0 and 1 for each class."""
    if task == "regression" and holds_numbers(y):
        values = np.nan_to_num(y.to_numpy(float), posinf=0, neginf=0)
        columns = np.column_stack([values, (values - values.mean()) ** 2, y.rank().to_numpy(float)])
    else:
        codes = pd.factorize(y)[0]
        columns = 1.0 * (codes[:, None] == np.argsort(-np.bincount(codes))[:20])
    return (columns - columns.mean(axis=0)) / np.maximum(columns.std(axis=0), 1e-300)
