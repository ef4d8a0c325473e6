"""Deciding which rows each fold trains on, and which it holds out."""

import warnings
from collections.abc import Iterable
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn import model_selection as ms

from .._internal.arguments import Array, as_count
from .columns import is_sorted
from .dates import in_date_order
from .messages import shown
from .preparing import Prepared

Split = tuple[Array, Array]  # positions among the complete rows: training, then held out


@runtime_checkable
class Splitter(Protocol):
    def split(self, x: pd.DataFrame, y: Array, groups: Array | None, /) -> Iterable[Split]: ...


Folds = int | Splitter | Iterable[tuple[ArrayLike, ArrayLike]]


def split_rows(data: Prepared, folds: Folds, seed: int, spread_ties: bool | None) -> list[Split]:
    """Return the splits. With `spread_ties` None, only a table sorted by its target is spread."""
    rows = np.unique(data.originals)
    if is_count(folds):
        count = len(rows) if folds == len(data.y) else folds  # leave-one-out, with copies too
        tests = _shuffled(data, rows, count, seed)
        splits, spread_ties = [(np.delete(rows, test), rows[test]) for test in tests], True
    else:
        rows = in_date_order(data.dates, rows) if follows_time(folds) else rows
        splits = _given_splits(data, rows, folds)
        _check(data, splits)
    if spread_ties is None:
        spread_ties = not follows_time(folds) and is_sorted(data.y, data.task)
    if len(np.unique(data.originals)) < len(data.y):
        splits = [_with_copies(data.originals, train, test) for train, test in splits]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise ValueError("folds must give at least one split, with complete rows on both sides.")
    # Equal distances go to the earlier training row, so a table sorted by class would give every
    # tie to one class. Multiples of the golden ratio, modulo 1, spread the rows evenly instead.
    # Unlike a shuffle, this leaves nothing random in leave-one-out.
    turn = np.zeros(len(data.y))
    turn[rows] = np.arange(len(rows)) * (1 + 5**0.5) / 2 % 1
    return [(a[np.argsort(turn[a])], b) for a, b in splits] if spread_ties else splits


def forward_folds(data: Prepared, times: Array, folds: int) -> list[Split]:
    """Cut the times into folds. Hold out each of the later half, and train on earlier times."""
    count = min(max(folds, 4), times.max() + 1)
    fold = np.where(times < 0, count, times * count // (times.max() + 1))
    places = np.flatnonzero(data.complete)
    return [(places[fold < now], places[fold == now]) for now in range(count // 2, count)]


def is_count(folds: object) -> bool:
    return isinstance(folds, str) or not isinstance(folds, Splitter | Iterable)


def follows_time(folds: Folds) -> bool:
    return isinstance(folds, ms.TimeSeriesSplit)


def _with_copies(original: Array, train: Array, test: Array) -> Split:
    """Hold out a row together with its copies, and train on each other row once."""
    held_out = np.isin(original, original[test])
    return pd.unique(original[train[~held_out[train]]]), np.flatnonzero(held_out)


def _shuffled(data: Prepared, rows: Array, folds: object, seed: int) -> list[Array]:
    """Return each fold's positions in `rows`. What is dealt out is rows, or else whole groups."""
    y = data.y[rows]
    if data.groups is None:
        return _deal_out(y, data.task, folds, seed, "the number of complete rows")
    group = pd.factorize(data.groups.iloc[rows])[0]
    labels = y[np.unique(group, return_index=True)[1]]
    folds = min(10, len(labels)) if folds == 10 else folds  # the default suits any number
    count = as_count(folds, "folds", 2, len(labels), "the number of groups")
    # Groups that each have one class are stratified as rows are, if each class has enough of them.
    pure = (labels[group] == y).all() and pd.Series(labels).value_counts().min() >= count
    dealt = _deal_out(labels, data.task if pure else "regression", count, seed, "")
    tests = [np.flatnonzero(np.isin(group, chosen)) for chosen in dealt]
    if data.task == "regression" or count == len(labels):
        return tests
    codes = pd.factorize(y)[0]
    has_every_class = all(len(set(codes[test])) > codes.max() for test in tests)
    if has_every_class or np.bincount(codes).max() < count:
        return tests
    with warnings.catch_warnings(action="ignore"):  # that a class is too rare for every fold
        pairs = ms.StratifiedGroupKFold(count).split(y, codes, np.hstack(dealt)[group])
        stratified = [test for _, test in pairs]
    return stratified if all(map(len, stratified)) else tests


def _deal_out(y: Array, task: str, folds: object, seed: int, limit: str) -> list[Array]:
    """Shuffle the positions and cut them into folds, each with its share of every class."""
    order = np.random.default_rng(as_count(seed, "seed", 0)).permutation(len(y))
    count = as_count(folds, "folds", 2, len(order), limit)
    if task == "regression" or count == len(order):
        return [order[test] for _, test in ms.KFold(count).split(order)]
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    if counts.max() < count:  # too few for scikit-learn, so deal the classes out like cards
        by_class = order[np.argsort(codes[order], kind="stable")]
        return [by_class[fold::count] for fold in range(count)]
    with warnings.catch_warnings(action="ignore"):  # that a class is too rare for every fold
        return [order[test] for _, test in ms.StratifiedKFold(count).split(order, codes[order])]


def _given_splits(data: Prepared, rows: Array, folds: Any) -> list[Split]:
    complete = data.complete
    try:
        if isinstance(folds, ms.PredefinedSplit):
            if len(folds.test_fold) == len(data.y):
                return list(folds.split())
            if len(folds.test_fold) != len(complete):
                raise ValueError(f"It has {len(folds.test_fold):,} rows, not {len(complete):,}")
            folds = list(folds.split())
        if not isinstance(folds, Splitter):  # it names rows as they were before any were dropped
            return [(_kept(train, complete), _kept(test, complete)) for train, test in folds]
        groups = None if data.groups is None else data.groups.to_numpy()[rows]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The groups parameter")  # `_check` sees to that
            pairs = list(folds.split(data.x.iloc[rows], data.y[rows], groups))
        return [(rows[train], rows[test]) for train, test in pairs]
    except (TypeError, ValueError, LookupError) as error:
        raise ValueError(
            f"folds = {shown(folds)} cannot be used ({str(error)[:200].rstrip('.')}). "
            "Use a number, a splitter such as KFold(5), or [(training rows, held-out rows)]. "
            "A splitter of groups also needs groups='column'."
        ) from None


def _kept(rows: ArrayLike, complete: pd.Series) -> Array:
    """Find rows of the whole table among the complete ones. pandas objects go by their labels."""
    places = pd.Series(np.where(complete, complete.cumsum() - 1, -1), complete.index)
    by_label = isinstance(rows, pd.Index) or (isinstance(rows, pd.Series) and rows.dtype == bool)
    try:
        found = (places.loc[rows] if by_label else places.iloc[np.asarray(rows)]).to_numpy()
    except pd.errors.IndexingError:
        raise ValueError("Its index is not the table's") from None
    return found[found >= 0]


def _check(data: Prepared, splits: list[Split]) -> None:
    for train, test in splits:
        if np.isin(test, train).any():
            raise ValueError("folds trains on a row that it also holds out. Keep the two apart.")
        if data.groups is not None and data.groups.iloc[test].isin(data.groups.iloc[train]).any():
            raise ValueError(
                f"folds puts rows with the same {shown(data.groups.name)} on both sides of a "
                "split. Use a number of folds, or a splitter of groups such as GroupKFold(5)."
            )
