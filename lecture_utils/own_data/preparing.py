"""Choosing a table's usable rows and columns, and accounting for the rest."""

import difflib
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from .._internal.arguments import Array, as_labels, as_numbers
from . import columns
from .cells import without_codes
from .columns import A_DATE, A_LABEL, LEAKS, MIXED, Concerns, holds_numbers, pick
from .copies import equal_rows
from .dates import CLOCK, Dates, readings
from .messages import Finding, listing, named, shown
from .missing_values import gappy_features, refuse_codes, refuse_gaps
from .total_rows import total_rows

TASKS = ("regression", "classification")
MAX_CODED_CELLS = 20_000_000


@dataclass
class Prepared:
    """The complete rows of the chosen columns."""

    x: pd.DataFrame  # floats and strings
    y: Array
    target: Hashable
    task: str
    groups: pd.Series | None
    complete: pd.Series  # for each row of the whole table
    columns: pd.DataFrame  # all but the target, chosen or not, and any labels in the index
    concerns: Concerns
    originals: Array  # each row's position, or that of the first row of which it is a copy
    distinct: Array  # the rows that seem to be no copies, whatever was declared
    notes: list[str]

    @cached_property
    def dates(self) -> Dates:
        dated = (item for item in self.columns.items() if self.concerns[item[0]] == A_DATE)
        return {name: readings(its) for name, its in dated if not CLOCK.match(str(its.iloc[0]))}

    def grouped_by(self, name: Hashable, keys: Array) -> "Prepared":
        """Return the same rows in groups. The column that gave the keys is then no feature."""
        x = pick(self.x, [feature for feature in self.x if feature != name])
        notes = self.notes + [f"Left out {shown(name)}, which names the groups."] * (name in self.x)
        return replace(self, x=x, groups=pd.Series(keys, self.x.index, name=name), notes=notes)

    def dated_by(self, name: Hashable, times: Array) -> "Prepared":
        dates = pd.Series(times, self.x.index, name=name).to_frame()
        return replace(self, columns=dates, concerns={name: A_DATE})

    def count_groups(self) -> int:
        return 0 if self.groups is None else self.groups.iloc[self.originals].nunique()


def prepare(
    table: pd.DataFrame,
    target: Hashable,
    features: list[Hashable] | None,
    task: str | None,
    groups: Hashable = None,
    copies: bool | None = None,
    missing: list[str] | None = None,
) -> Prepared:
    """Check the choice of columns, and drop the rows in which any of them is missing."""
    grouped = [] if groups is None else [groups]
    _check_arguments(table, target, task, {"features": features or [], "groups": grouped}, copies)
    notes, is_read = list(table.attrs.get("notes", [])), "keep" in table.attrs
    table = without_codes(table, missing or [])
    table, converted, strays = columns.with_numbers(table, target, task)
    complete = pd.Series(True, table.index)
    if not is_read and (totals := _totals(table)):
        notes.append(f"Left out row {named(table.index[totals])}, which sums up other rows.")
        complete.iloc[totals] = False
    table = table[complete.to_numpy()]
    concerns = {name: columns.concern(its, name in strays) for name, its in table.items()}
    if table[target].nunique() < 2:
        raise ValueError(f"The target {shown(target)} needs at least two different values.")
    task = task or columns.infer_task(table[target])
    concerns |= target_concerns(table, concerns, target, task, gaps=features is None)
    on_offer = {name: why for name, why in concerns.items() if name not in grouped}
    # Leaving out a column for a stray word could lose the best feature, so that is never a default.
    usable = [name for name, why in on_offer.items() if not why or why == MIXED and name in strays]
    chosen = [name for name in (usable if features is None else features) if name != target]
    for name in [target, *(chosen := list(dict.fromkeys(chosen)))]:
        if name in strays:
            raise columns.StrayText(name, strays[name])
        if name != target and concerns[name] == A_DATE and not holds_numbers(table[name]):
            raise ValueError(f"{shown(name)} {A_DATE}. Leave it out, or use a number, like a year.")
    if missing is None:
        refuse_codes(pick(table, [*chosen, target]))
    if features is not None:
        refuse_gaps(gappy_features(table, chosen + grouped, target, task), chosen)

    gaps = pick(table, list(dict.fromkeys([*chosen, target, *grouped]))).isna()
    lost = gaps.any(axis=1).to_numpy()
    complete.iloc[np.flatnonzero(complete)[lost]], rows = False, table[~lost].infer_objects()
    notes += on_choice(on_offer, chosen, target)
    read = {name: how for name, how in converted.items() if name in gaps}
    notes += [f"Read the text in {named(names)} {how}." for how, names in _alike(read)][:5]
    if lost.any():
        counts = gaps.sum().sort_values(ascending=False, kind="stable")
        where = listing(f"{shown(name)}: {n:,}" for name, n in counts.items() if n)
        notes.append(f"Dropped {sum(lost):,} of {len(gaps):,} rows for missing values ({where}).")
    if not chosen or rows[target].nunique() < 2:
        few = f"Too few rows are complete ({len(rows):,}). Leave out the emptiest features."
        raise ValueError(" ".join([few if chosen else "There is no feature. Name one.", *notes]))

    x, y = _as_features(pick(rows, chosen)), _as_target(rows[target], task)
    # Rows that differ in a column which was not chosen are no copies, unless it only labels them.
    labels = {name for name, why in concerns.items() if why in (A_LABEL, LEAKS)} - {target}
    labels -= set(chosen) if labels >= set(chosen) else set()
    originals, seem_copies = equal_rows(its for name, its in rows.items() if name not in labels)
    distinct = np.unique(originals) if seem_copies or copies else np.arange(len(rows))
    originals = originals if (seem_copies if copies is None else copies) else np.arange(len(rows))
    if repeats := len(rows) - len(np.unique(originals)):
        fact = (
            f"{repeats:,} of the {len(rows):,} rows repeat an earlier row, and are taken for "
            "copies: a row is held out with its copies, and trained on once. If they are separate,"
        )
        ways = "pass copies=False.", 'choose "are separate cases" under Equal rows.'
        notes.append(Finding(fact, *ways))
    others = rows.drop(columns=[target])
    for level, name in enumerate(rows.index.names):  # an index may hold the subjects or the dates
        values = rows.index.get_level_values(level)
        if (name is not None or values.dtype.kind not in "iu") and (name or "index") not in rows:
            others[name or "index"] = values
            concerns[name or "index"] = columns.concern(others[name or "index"]) or A_LABEL
    if (keys := rows[groups] if grouped else None) is not None:
        notes.append(f"Each of the {keys.nunique():,} groups in {shown(groups)} is held out whole.")
    return Prepared(
        x, y, target, task, keys, complete, others, concerns, originals, distinct, notes
    )


def target_concerns(
    table: pd.DataFrame, concerns: Concerns, target: Hashable, task: str, gaps: bool = True
) -> Concerns:
    """Find the columns that are no features for this target."""
    if table[target].nunique() < 2:
        return {}
    found = columns.row_numbers(table, concerns, target, task)
    usable = [name for name, why in (concerns | found).items() if not why and name != target]
    return found | (gappy_features(table, usable, target, task) if gaps else {})


def describe(data: Prepared, how: str) -> Iterator[str]:
    """Say what is predicted from what. No list outgrows the screen."""
    size = f"{data.x.shape[1]:,} feature{'s' * (data.x.shape[1] > 1)}, {len(data.y):,} rows"
    yield f"{data.task.capitalize()} ({how}) of {shown(data.target)} on {size}."
    numeric = (data.x.dtypes == np.float64).to_numpy()
    words = {name: pd.unique(its).tolist() for name, its in data.x.iloc[:, ~numeric].items()}
    if data.task == "classification":
        classes, counts = np.unique(data.y, return_counts=True)
        yield f"Classes: {listing(f'{shown(c)} ({n:,} rows)' for c, n in zip(classes, counts))}."
    if numeric.any():
        yield f"Numbers: {named(data.x.columns[numeric], 750)}."
    if words:
        yield f"Categories: {listing((f'{shown(k)} ({len(v):,})' for k, v in words.items()), 600)}."
    if numerals := [name for name, its in words.items() if columns.mostly_numbers(its)]:
        yield f"Taken as categories, although most values are numbers: {named(numerals)}."
    yield from data.notes
    words |= {data.target: classes.tolist()} if data.task == "classification" else {}
    for name, its in words.items():
        plain = {word: word.casefold().strip(" .") for word in map(str, its)}
        if twins := [same for _, same in _alike(plain) if len(same) > 1]:
            yield f"In {shown(name)}, {named(twins[0])} count as different categories."
            break


def on_choice(concerns: Concerns, features: list[Hashable], target: Hashable) -> Iterator[str]:
    """Account for every column that is left out, or that is used in spite of a concern."""
    used = {target, *features}
    for (is_used, why), names in _alike({k: (k in used, why) for k, why in concerns.items()}):
        it, which = ("it", "which") if len(names) == 1 else ("each", "each of which")
        if is_used and why:
            yield f"Using {named(names)} as asked, although {it} {why}."
        elif why:
            yield f"Left out {named(names)}, {which} {why}."
        elif not is_used:
            yield f"Not chosen: {named(names)}."


def _alike(values: dict) -> Iterable[tuple]:
    """Return each value with the list of the keys that have it."""
    keys = defaultdict(list)
    for key, value in values.items():
        keys[value].append(key)
    return keys.items()


def _totals(table: pd.DataFrame) -> list[int]:
    numeric = np.array([dtype.kind in "iuf" for dtype in table.dtypes])
    labels = [table.index.tolist(), *table.iloc[:, ~numeric].to_numpy(object, na_value="").T]
    return total_rows(table.iloc[:, numeric].to_numpy(float, na_value=np.nan), labels)


def _check_arguments(
    table: object, target: Hashable, task: str | None, names: dict[str, list], copies: object
) -> None:
    if not isinstance(table, pd.DataFrame):
        raise ValueError(f"table is a {type(table).__name__}. Use lu.read_table or a DataFrame.")
    if len(twice := table.columns[table.columns.duplicated()]):
        raise ValueError(f"table has two columns named {shown(twice[0])}. Rename one of them.")
    if task not in (None, *TASKS):
        raise ValueError(f"task must be 'regression' or 'classification', but is {task!r}.")
    if not isinstance(copies, bool | np.bool_ | None):
        raise ValueError(f"copies must be True, False or None, but is {shown(copies)}.")
    require(table, "target", [target])
    for argument, its in names.items():
        require(table, argument, its)
        if target in its:
            raise ValueError(f"{shown(target)} is the target, so it cannot be in {argument} too.")


def require(table: pd.DataFrame, argument: str, names: Iterable[object]) -> None:
    known = set(table.columns)
    for name in names:
        if not isinstance(name, Hashable):
            raise ValueError(f"{argument} holds a {type(name).__name__}. Give a column's name.")
        if name not in known:
            close = difflib.get_close_matches(str(name), map(str, table.columns), 1)
            offer = named(sorted(table.columns, key=lambda other: str(other) not in close), 600)
            raise ValueError(f"{argument} names {shown(name)}, but the columns are {offer}.")


def _as_features(x: pd.DataFrame) -> pd.DataFrame:
    """Return floats and strings only, provided that one-hot coding will fit in memory."""
    numeric = np.array([holds_numbers(column) for _, column in x.items()])
    numbers, words = x.iloc[:, numeric], x.iloc[:, ~numeric].astype(str)
    numbers = pd.DataFrame(numbers.to_numpy(float), x.index, numbers.columns)
    if numeric.any():
        as_numbers(numbers, "table")
    if len(x) * (numeric.sum() + words.nunique().sum()) > MAX_CODED_CELLS:
        raise ValueError(
            f"With a column for each category, the features come to over {MAX_CODED_CELLS:,} "
            "cells. Use fewer rows, or leave out the features with the most categories."
        )
    return pick(pd.concat([numbers, words], axis=1), list(x.columns))


def _as_target(target: pd.Series, task: str) -> Array:
    target = columns.without_rounding_error(target)
    if task == "classification":
        classes, codes = as_labels(target, len(target))
        if len(classes) > max(columns.FEW, len(target) / 2):
            raise ValueError(
                f"The target {shown(target.name)} has {len(classes):,} classes in {len(target):,} "
                "rows. Merge the rare classes or, if it is a quantity, choose regression."
            )
        return classes[codes]
    if target.dtype.kind not in "biuf":
        problem = f"Regression needs numbers, but the target has {shown(target.iloc[0])}."
        raise ValueError(f"{problem} Choose classification, or another target.")
    return as_numbers(target.astype(float).to_frame(), "table").ravel()
