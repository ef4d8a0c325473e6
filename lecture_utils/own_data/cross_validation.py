"""Cross-validation: estimating test error from one table, when the truth is unknown.

The definition comes first. `cross_validate` gives the same for a table with named columns, at many
levels at once.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .._internal.arguments import Array, as_counts, as_levels
from .._internal.result_tables import level_table
from .._internal.simulation import Progress
from ..knn import knn_classify, knn_regress
from ..methods import Method
from .feature_matrix import FeatureEncoder
from .findings import on_own_splits, on_relation, on_result, open_question
from .folds import Folds, Split, forward_folds, is_count, split_rows
from .messages import Code, Finding, OpenQuestion
from .preparing import Prepared, describe, prepare
from .reading import as_list, as_words
from .related_rows import find_relation
from .scores import FoldScorer, Scoring, is_knn, task_of

KNN: dict[str, Method] = {"regression": knn_regress, "classification": knn_classify}
LARGEST_K = 100  # when no levels are given
TRAINING_SAMPLE = 2000  # scoring every training row would cost nine times the held-out ones


def _plain_cross_validate(
    x: Array, y: Array, method: Method, level: object, folds: list[Array]
) -> tuple[float, float]:
    """Hold out each fold in turn. Return the mean of the folds' MSEs, and its standard error."""
    mses = []
    for test in folds:
        train = np.setdiff1d(np.arange(len(y)), test)
        scaled = (x - x[train].mean(axis=0)) / x[train].std(axis=0)  # by the training rows alone
        predicted = method(scaled[train], y[train], scaled[test], level)
        mses.append(np.mean((y[test] - predicted) ** 2))
    return float(np.mean(mses)), float(np.std(mses, ddof=1) / np.sqrt(len(folds)))


def cross_validate(
    table: pd.DataFrame,
    target: Hashable,
    features: Iterable[Hashable] | Hashable = None,
    method: Method | None = None,
    levels: object = None,
    *,
    task: str | None = None,
    folds: Folds = 10,
    groups: Hashable = None,
    copies: bool | None = None,
    missing: Iterable[object] | None = None,
    standardize: bool = True,
    scoring: Scoring | None = None,
    seed: int = 0,
    return_predictions: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training and cross-validated error at each level, and print what was used.

    table, target: a DataFrame, and the column to predict
    features: the columns to predict from. By default, all that look like features
    method, levels: a method, and the values of its knob. By default, KNN with K from 1 to 100
    task: "regression" or "classification". By default it is inferred
    folds, seed: a number of shuffled folds, a splitter, or [(training rows, held-out rows)]
    groups: a column whose equal rows are held out together, or False if rows are independent.
        By default, related rows are looked for
    copies: whether equal rows are copies of one case. By default it is inferred
    missing: numbers that mean a missing value, or [] if none does. By default they are looked for
    standardize: whether to standardise the numbers, inside each fold
    scoring: a scikit-learn scorer or its name. The best level is then the one that scores highest
    return_predictions: whether to return a second DataFrame, of the held-out predictions
    progress: `lu.progress_bar`, to show a bar

    The columns are `train_mse` and `test_mse` (for classes, `train_error` and `test_error`), each
    with its `_se`; the `baseline` error of ignoring the features; and `within_one_se` of the best
    level. `scoring` adds `train_score`, `test_score` and `baseline_score`.

    >>> import lecture_utils as lu
    >>> errors = lu.cross_validate(lu.load_dataset("diabetes"), "progression", ["bmi", "s5"])
    Regression (inferred) of 'progression' on 2 features, 442 rows.
    Numbers: 'bmi', 's5'.
    Not chosen: 'age', 'sex', 'bp', 's1', 's2', 's3', 's4', 's6'.
    >>> bool(errors.test_mse[20] < errors.baseline[20])
    True
    """
    features = None if features is None else as_list(features)
    codes = None if missing is None else as_words(missing)
    try:
        column = None if groups is False else groups
        data = prepare(table, target, features, task or task_of(method), column, copies, codes)
        options = (standardize, scoring, seed, progress)
        result = validate(data, method, levels, folds, groups is None, *options)
    except OpenQuestion as question:
        given: dict[str, object] = {"features": features, "method": method, "levels": levels}
        given |= {"task": task, "groups": groups, "copies": copies, "missing": missing}
        given |= {"scoring": scoring, "seed": seed or None}
        given["folds"] = None if is_count(folds) and folds == 10 else folds
        given["standardize"] = None if standardize else False
        given["return_predictions"] = return_predictions or None
        written = {name: _written(name, value) for name, value in given.items()}
        raise question.in_call(f"lu.cross_validate(table, {target!r}", written) from None
    print(*result.report("as asked" if task else "inferred"), sep="\n")
    if return_predictions:
        index = data.x.index[result.rows]
        return result.errors, pd.DataFrame(result.held_out.T, index, result.errors.index)
    return result.errors


def _written(name: str, value: object) -> object:
    """An argument that cannot be typed out, such as a function, goes by its name."""
    plain = isinstance(value, str | int | float | list | tuple | range | None)
    text = repr(value) if plain else ""
    return value if 0 < len(text) < 300 and not ("array(" in text or "np." in text) else Code(name)


@dataclass
class Result:
    data: Prepared
    splits: list[Split]
    errors: pd.DataFrame  # by level
    held_out: Array  # the predictions: (levels, `rows`)
    notes: list[str]

    @property
    def rows(self) -> Array:
        """The held-out rows in table order, each as often as it was held out."""
        return np.sort(np.hstack([test for _, test in self.splits]))

    def report(self, how: str) -> list[str]:
        """Return all that is to be said, the findings first. `how` says who chose the task."""
        lines = [*self.notes, *describe(self.data, how)]
        first = [line for line in lines if isinstance(line, Finding)]
        return first + [line for line in lines[len(self.notes) :] + self.notes if line not in first]


def validate(
    data: Prepared,
    method: Method | None,
    levels: object,
    folds: Folds,
    look_for_relatives: bool,
    standardize: bool = True,
    scoring: Scoring | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    largest_k: int = LARGEST_K,
) -> Result:
    """Split the rows so that no relative helps to predict another, and measure the method."""
    method = KNN[data.task] if method is None else method
    # scikit-learn's estimators get the rows in scikit-learn's order, and so give its numbers.
    spread_ties = True if is_knn(method) else False if task_of(method) else None
    relation = find_relation(data) if look_for_relatives else None
    if relation and relation.timed and relation.whole:  # so that TimeSeriesSplit follows it
        data = data.dated_by(relation.name, relation.keys)
    splits = shuffled = split_rows(data, folds, seed, spread_ties)
    notes, as_given = list[str](), data
    if not is_count(folds):
        notes += on_own_splits(data, splits, folds, relation)
    elif relation and not relation.sure:
        raise open_question(relation)
    elif relation and relation.timed:
        splits = split_rows(
            data, forward_folds(data, relation.keys, len(splits)), seed, spread_ties
        )
    elif relation:
        data = data.grouped_by(relation.name, relation.keys)
        splits = split_rows(data, min(len(splits), data.count_groups()), seed, spread_ties)

    knobs = _levels(method, levels, min(len(train) for train, _ in splits + shuffled), largest_k)
    errors, held_out = _run(data, splits, method, knobs, standardize, scoring, progress)
    if relation and splits is not shuffled:
        # A few folds of a long table are enough to show what shuffling would have reported.
        few = shuffled[: 1 + 1000 // len(shuffled[0][1])]
        leaky = _best_error(as_given, few, method, knobs, standardize)
        notes.append(on_relation(relation, data, leaky, errors))
    notes += on_result(data, splits, errors, held_out, scoring)
    return Result(data, splits, errors, held_out, notes)


def _run(
    data: Prepared,
    splits: list[Split],
    method: Method,
    knobs: list,
    standardize: bool,
    scoring: Scoring | None,
    progress: Progress | None,
) -> tuple[pd.DataFrame, Array]:
    encoder, scorer = FeatureEncoder(data.x, standardize), FoldScorer(data, scoring, splits)
    by_fold, predictions = [], []
    steps = splits if progress is None else progress(splits, total=len(splits))
    for fold, (train, test) in enumerate(steps):
        # Each fold scores its own stretch of rows, so that the luck of one sample averages out.
        seen = np.roll(train, -fold * TRAINING_SAMPLE)[:TRAINING_SAMPLE]
        # One call for held-out and training rows alike, so one search serves every level.
        x_train, x_query = encoder.code(train, np.hstack([test, seen]))
        fit = scorer.predict(method, x_train, data.y[train], x_query, knobs)
        by_fold.append(scorer.measure(fit, train, test, seen))
        predictions.append(fit.values[:, : len(test)].copy())

    in_table_order = np.argsort(np.hstack([test for _, test in splits]), kind="stable")
    errors = level_table(knobs, frame=True, **_summary(by_fold, scorer.pooled_scores()))
    errors.attrs = {"pooled": True} if scorer.pools else {}
    return errors, np.hstack(predictions)[:, in_table_order]


def _best_error(
    data: Prepared, splits: list[Split], method: Method, knobs: list, standardize: bool
) -> float:
    """Return the lowest of the levels' held-out errors, and measure nothing else."""
    encoder, scorer, by_fold = FeatureEncoder(data.x, standardize), FoldScorer(data, None), []
    for train, test in splits:
        x_train, x_test = encoder.code(train, test)
        fit = scorer.predict(method, x_train, data.y[train], x_test, knobs)
        by_fold.append(scorer.errors(fit, data.y[test]))
    return float(np.mean(by_fold, axis=0).min())


def _levels(method: Method, levels: object, n_train: int, largest_k: int) -> list:
    if not is_knn(method):
        if levels is None:
            raise ValueError("levels is missing. Give the values of the method's knob to compare.")
        return as_levels(levels)[0]
    ks = range(1, min(largest_k, n_train) + 1) if levels is None else levels
    return as_counts(ks, "K", 1, n_train, "the rows left when a fold is held out")[0]


def _summary(by_fold: list[dict[str, Array]], pooled: dict[str, Array]) -> dict[str, Array]:
    """Average each measure over the folds, and apply the one-standard-error rule."""
    means, ses = {}, {}
    for name in by_fold[0]:
        values = pd.DataFrame(np.vstack([fold[name] for fold in by_fold]))
        means[name] = values.mean().to_numpy()
        if not name.startswith("baseline"):
            ses[f"{name}_se"] = values.sem().to_numpy()  # NaN if there is only one split

    columns = means | ses | pooled
    name = next(name for name in ("test_score", "test_mse", "test_error") if name in columns)
    loss = -columns[name] if name == "test_score" else columns[name]
    allowance = np.nan_to_num(columns[f"{name}_se"][loss.argmin()])
    columns["within_one_se"] = loss <= loss.min() + allowance
    return {name: np.broadcast_to(column, loss.shape) for name, column in columns.items()}
