"""Cross-validation: estimating test error from one table, when the truth is unknown.

The definition comes first. `cross_validate` gives the same for a table with named columns, at many
levels at once. `_folds` chooses the rows to hold out, and `_scores` measures the predictions.
"""

from collections.abc import Hashable, Iterable

import numpy as np
import pandas as pd

from .._internal.arguments import Array, as_counts, as_levels
from .._internal.result_tables import level_table
from .._internal.simulation import Progress
from ..knn import knn_classify, knn_regress
from ..methods import Method
from .cautions import Scoring, Split, cautions, on_order
from .columns import Prepared, prepare
from .feature_matrix import FeatureEncoder
from .folds import Folds, follows_time, split_rows
from .scores import FoldScorer, is_knn, task_of
from .wording import print_notes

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
    groups: a column. Rows that agree in it are held out together
    copies: whether equal rows are copies of one case. By default it is inferred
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
    data = prepare(table, target, features, task, groups, task_of(method), copies)
    print_notes(data.notes)
    knn = method is None or is_knn(method)
    splits = split_rows(data, folds, seed, spread_ties=knn)
    errors, held_out = run_splits(data, splits, method, levels, standardize, scoring, progress)
    if not np.isscalar(folds):  # the user's own splits depend on the order of the rows
        print_notes(on_order(data, splits, follows_time(folds), spread_ties=knn))
    print_notes(cautions(data, splits, errors, held_out, scoring))
    if return_predictions:
        rows = np.sort(np.hstack([test for _, test in splits]))
        return errors, pd.DataFrame(held_out.T, data.x.index[rows], errors.index)
    return errors


def run_splits(
    data: Prepared,
    splits: list[Split],
    method: Method | None,
    levels: object,
    standardize: bool = True,
    scoring: Scoring | None = None,
    progress: Progress | None = None,
) -> tuple[pd.DataFrame, Array]:
    """Return the errors by level, and the held-out predictions: (levels, rows in table order).

    data, splits: the table's usable part, and pairs of (training rows, held-out rows)
    method, levels, standardize, scoring, progress: as in `cross_validate`
    """
    method = KNN[data.task] if method is None else method
    knobs = _levels(method, levels, min(len(train) for train, _ in splits))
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


def _levels(method: Method, levels: object, n_train: int) -> list:
    if not is_knn(method):
        if levels is None:
            raise ValueError("levels is missing. Give the values of the method's knob to compare.")
        return as_levels(levels)[0]
    ks = range(1, min(LARGEST_K, n_train) + 1) if levels is None else levels
    return as_counts(ks, "K", 1, n_train, "the rows left when a fold is held out")[0]


def _summary(by_fold: list[dict[str, Array]], pooled: dict[str, Array]) -> dict[str, Array]:
    """Average each measure over the folds, and apply the one-standard-error rule."""
    means, ses = {}, {}
    for name in by_fold[0]:
        values = pd.DataFrame([np.atleast_1d(fold[name]) for fold in by_fold])
        means[name] = values.mean().to_numpy()
        if not name.startswith("baseline"):
            ses[f"{name}_se"] = values.sem().to_numpy()  # NaN if there is only one split

    columns = means | ses | pooled
    name = next(name for name in ("test_score", "test_mse", "test_error") if name in columns)
    loss = -columns[name] if name == "test_score" else columns[name]
    allowance = np.nan_to_num(columns[f"{name}_se"][loss.argmin()])
    columns["within_one_se"] = loss <= loss.min() + allowance
    return {name: np.broadcast_to(column, loss.shape) for name, column in columns.items()}
