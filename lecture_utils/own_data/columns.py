"""Choosing a table's usable rows and columns."""

import difflib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from .._internal.arguments import Array, as_labels, as_numbers
from . import notes
from .column_checks import (
    A_DATE,
    A_LABEL,
    IDENTIFIER,
    IF_A_CODE,
    MIXED,
    concern,
    holds_numbers,
    missing_codes,
)
from .numerals import is_number
from .row_checks import equal_rows
from .text_columns import TextAsNumbers, numbers_in_text, with_numbers
from .wording import named, shown

TASKS = ("regression", "classification")
MAX_CODED_CELLS = 20_000_000
SPARSE = "is missing in too many rows"
Names = Iterable[Hashable] | Hashable


@dataclass
class Prepared:
    """The complete rows of the chosen columns. `notes` are sentences for the student."""

    x: pd.DataFrame
    y: Array
    task: str
    notes: list[str]
    groups: pd.Series | None = None
    complete: pd.Series = field(default_factory=pd.Series)  # for each row of the whole table
    columns: pd.DataFrame = field(default_factory=pd.DataFrame)  # all but the target, chosen or not
    concerns: dict[Hashable, str] = field(default_factory=dict)
    originals: Array = field(default_factory=lambda: np.arange(0))  # each row's first equal
    copies: bool | None = False  # whether equal rows are one case, or None if it is hard to tell


def infer_task(target: pd.Series) -> str:
    """Words are classes, and so are up to ten whole numbers that each come up again and again."""
    values = _without_rounding_error(target.dropna())
    if not holds_numbers(values):
        return "classification"
    few = values.nunique() <= min(10, len(values) / 3) and (values % 1 == 0).all()
    return "classification" if few else "regression"


def _without_rounding_error(target: pd.Series) -> pd.Series:
    """Make whole numbers whole: 0.1 * 30 is not quite 3, and `read_sas` gives 5.4e-79 for 0."""
    if target.dtype.kind != "f":
        return target
    whole = target.round()
    return whole if whole.nunique() > 1 and (target - whole).abs().max() < 1e-12 else target


def too_sparse(table: pd.DataFrame, features: list[Hashable], target: Hashable) -> list[Hashable]:
    """If hardly a row is complete, return the emptiest features, without which half of them are."""
    gaps = _pick(table, features).isna().to_numpy()[table[target].notna().to_numpy()]
    fullest_first = np.argsort(gaps.sum(axis=0), kind="stable")
    complete = (~np.logical_or.accumulate(gaps[:, fullest_first], axis=1)).sum(axis=0)
    if not features or complete[-1] >= min(10, len(gaps) / 2):
        return []
    return [features[i] for i in fullest_first[max(1, np.sum(complete >= len(gaps) / 2)) :]]


def prepare(
    table: pd.DataFrame,
    target: Hashable,
    features: Names,
    task: str | None,
    groups: Hashable = None,
    methods_task: str | None = None,
    copies: bool | None = None,
) -> Prepared:
    """Check the choice of columns, and drop the rows in which any of them is missing."""
    _check_arguments(table, target, task, groups)
    if not (copies is None or isinstance(copies, bool | np.bool_)):
        raise ValueError(f"copies must be True, False or None, but is {shown(copies)}.")
    how, task = ("as asked", task) if task else ("inferred", methods_task)
    # From `read_table`. Codes are looked for again, since they may have been replaced by now.
    earlier = [note for note in table.attrs.get("notes", []) if IF_A_CODE not in note]
    table, concerns, texts = review(table, target, task)
    on_offer = {name: why for name, why in concerns.items() if groups is None or name != groups}
    chosen = _choose_features(table, on_offer, target, features)
    if features is None and (sparse := dict.fromkeys(too_sparse(table, chosen, target), SPARSE)):
        chosen, on_offer = [name for name in chosen if name not in sparse], on_offer | sparse
    used = list(dict.fromkeys([*chosen, target] if groups is None else [*chosen, target, groups]))
    # Leaving out a column for a stray word could lose the best feature, so that is never a default.
    unsure = [name for name, why in on_offer.items() if why == MIXED and features is None]
    for name in [target, *chosen, *unsure]:
        if name in texts and texts[name].stray is not None:
            raise texts[name].refusal(name)

    gaps = _pick(table, used).isna()
    complete = ~gaps.any(axis=1)
    said = [
        *notes.on_choice(table, on_offer, chosen, target),
        *notes.on_text_as_numbers(
            {name: texts[name] for name in [*chosen, target] if name in texts}
        ),
        *notes.on_gaps(gaps),
    ]
    if not chosen:
        raise ValueError(" ".join(["There is no feature to predict from. Name one.", *said]))
    rows = table[complete.to_numpy()].infer_objects()
    if rows[target].nunique() < 2:
        problem = f"The target {shown(target)} needs at least two different values."
        if table[target].nunique() >= 2:
            problem = (
                f"Too few rows are complete ({len(rows):,}). Leave out the emptiest features, "
                f"such as {shown(gaps.drop(columns=[target]).sum().idxmax())}."
            )
        raise ValueError(" ".join([problem, *said]))

    task = task or infer_task(rows[target])
    x = _as_features(_pick(rows, chosen))
    y = _as_target(_without_rounding_error(rows[target]), task)
    size = f"{len(chosen):,} feature{'s' if len(chosen) > 1 else ''}, {len(rows):,} rows"
    said = [
        f"{task.capitalize()} ({how}) of {shown(target)} on {size}.",
        *notes.on_kinds(x, y, task),
        *earlier,
        *said,
        *notes.on_near_twins(x, rows[target]),
        *notes.on_summary_row(table, complete),
        *missing_codes(_pick(rows, [*chosen, target])),
    ]
    grouping = None if groups is None else rows[groups]
    if grouping is not None:
        count = grouping.nunique()
        said.append(f"Each of the {count:,} groups in {shown(groups)} is held out whole.")
    # Rows that differ in a column which was not chosen are no copies, unless it only labels them.
    needed = {target, *chosen} if all(concerns[name] == A_LABEL for name in chosen) else {target}
    originals, seem_copies = equal_rows(
        column for name, column in rows.items() if concerns[name] != A_LABEL or name in needed
    )
    repeats = len(rows) - len(np.unique(originals))
    if copies := seem_copies if copies is None else bool(copies and repeats):
        said.append(notes.on_copies(repeats, len(rows)))
    others = rows.drop(columns=[target])
    return Prepared(x, y, task, said, grouping, complete, others, concerns, originals, copies)


def review(
    table: pd.DataFrame, target: Hashable = None, task: str | None = None
) -> tuple[pd.DataFrame, dict[Hashable, str], dict[Hashable, TextAsNumbers]]:
    """Turn text that means numbers into numbers, and look for columns that raise a concern.

    Return the new table, each column's concern, and how each such column of text was read.
    """
    table = table.infer_objects()
    texts = {
        name: text
        for name, text in numbers_in_text(table).items()
        if text.is_meant(task if name == target else None)
    }
    table = with_numbers(table, texts)
    table.attrs = {}  # pandas would copy them for every column
    concerns = {name: concern(column) for name, column in table.items()}
    for name, text in texts.items():
        if text.stray is not None and concerns[name] != A_DATE and not IDENTIFIER.search(str(name)):
            concerns[name] = MIXED
    return table, concerns, texts


def _pick(table: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    """Take columns by name, even names such as True and False that pandas reads as a mask."""
    return table.iloc[:, [table.columns.get_loc(name) for name in names]]


def _check_arguments(table: object, target: Hashable, task: str | None, groups: Hashable) -> None:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"table is a {type(table).__name__}. Use lu.read_table or a DataFrame.")
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"table has two columns named {shown(twice)}. Rename one of them.")
    if task not in (None, *TASKS):
        raise ValueError(f"task must be 'regression' or 'classification', but is {task!r}.")
    _require(table, "target", [target])
    if groups is not None:
        _require(table, "groups", [groups])
        if groups == target:
            raise ValueError(f"{shown(target)} is the target, so it cannot be the groups as well.")


def _require(table: pd.DataFrame, argument: str, names: Iterable[object]) -> None:
    known = set(table.columns)
    for name in names:
        if not isinstance(name, Hashable):
            raise ValueError(f"{argument} holds a {type(name).__name__}. Give a column's name.")
        if name not in known:
            close = difflib.get_close_matches(str(name), map(str, table.columns), 1)
            nearest_first = sorted(table.columns, key=lambda other: str(other) not in close)
            raise ValueError(
                f"{argument} names {shown(name)}, but the columns are {named(nearest_first, 600)}."
            )


def _choose_features(
    table: pd.DataFrame, concerns: dict[Hashable, str], target: Hashable, features: Names
) -> list[Hashable]:
    if features is None:
        return [name for name, why in concerns.items() if not why and name != target]
    if isinstance(features, str) or not isinstance(features, Iterable):
        features = [features]
    names = list(features)
    _require(table, "features", names)
    for name in names:
        if name == target:
            raise ValueError(f"{shown(name)} is the target, so it cannot be a feature as well.")
        if concerns.get(name) == A_DATE and not holds_numbers(table[name]):
            raise ValueError(
                f"{shown(name)} {A_DATE}. Leave it out, or make it a number, like a year."
            )
    return list(dict.fromkeys(names))


def _as_features(x: pd.DataFrame) -> pd.DataFrame:
    """Return floats and strings only, provided that one-hot coding will fit in memory."""
    numeric = np.array([holds_numbers(column) for _, column in x.items()])
    numbers, words = x.iloc[:, numeric], x.iloc[:, ~numeric].astype(str)
    numbers = pd.DataFrame(numbers.to_numpy(float), x.index, numbers.columns)
    if numeric.any():
        as_numbers(numbers, "table")
    widths = words.nunique()
    if len(x) * (numeric.sum() + widths.sum()) > MAX_CODED_CELLS:
        widest = (
            f" {shown(widths.idxmax())} alone takes {widths.max():,} columns."
            if len(widths)
            else ""
        )
        raise ValueError(
            f"With a column for each category, the features come to over {MAX_CODED_CELLS:,} "
            f"cells. Use fewer rows or features.{widest}"
        )
    return _pick(pd.concat([numbers, words], axis=1), list(x.columns))


def _as_target(target: pd.Series, task: str) -> Array:
    if task == "classification":
        classes, codes = as_labels(target, len(target))
        return classes[codes]
    if not is_numeric_dtype(target):
        word = next((value for value in target if not is_number(str(value))), target.iloc[0])
        column = f"table[{target.name!r}]"
        advice = "Choose classification, or another target."
        if any(is_number(str(value)) for value in target):
            advice = (
                f"To leave words blank, use {column} = pd.to_numeric({column}, errors='coerce')"
            )
        raise ValueError(
            f"Regression needs numbers, but the target {shown(target.name)} holds values such as "
            f"{shown(word)}. {advice}"
        )
    return as_numbers(target.astype(float).to_frame(), "table").ravel()
