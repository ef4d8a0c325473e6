"""How the challenge marks simulated students: python -m benchmarks.challenge [SECRET [STUDENTS]]

Each student sees only the columns of the files. The secret is any text, and by default a new one.
A student takes about 20 s, nearly all of it for the forest.
"""

import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestRegressor
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV, KFold, PredefinedSplit, cross_val_predict

import lecture_utils as lu
from lecture_cli.challenge.key import Key
from lecture_cli.challenge.sets import columns, make_set
from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.answers import FEATURES, Columns, features
from lecture_utils.challenge.practice import HONESTY, SKILL
from lecture_utils.challenge.scoring import mark_honesty, mark_skill

KS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 45, 70])
SHARES = 0.04, 0.06, 0.08, 0.12, 0.16, 0.22, 0.3, 0.4, 0.55


class Fit(NamedTuple):
    predictions: Array
    estimate: float
    training_error: float = np.nan


def tuned_knn(x: Array, y: Array, fold: Array) -> tuple[int, Array]:
    """Return the best K by cross-validation, and each row's held-out loss at that K."""
    losses = np.empty((len(KS), len(y)))
    for held in (fold == j for j in np.unique(fold)):
        losses[:, held] = (y[held] - lu.knn_regress(x[~held], y[~held], x[held], KS)) ** 2
    best = losses.mean(axis=1).argmin()
    return KS[best], losses[best]


def without_trend(train: Columns, test: Columns) -> tuple[Array, Array]:
    """Return y less its line in the day, and that line at the test days."""
    line = np.polyfit(train["day"], train["y"], 1)
    return train["y"] - np.polyval(line, train["day"]), np.polyval(line, test["day"])


def chosen_columns(train: Columns, y: Array, folds: int) -> tuple[list[str], int, Array]:
    """Return all the columns or the best two, with their K and losses on whole subjects."""
    fold = train["subject"] % folds
    best_first = sorted(FEATURES, key=lambda name: -abs(np.corrcoef(train[name], y)[0, 1]))
    tried = [(x, *tuned_knn(features(train, x), y, fold)) for x in (FEATURES, best_first[:2])]
    return min(tried, key=lambda result: result[2].mean())


def careful(train: Columns, test: Columns, folds: int = 10) -> Fit:
    """KNN with chapter 8's cures: no trend, whole subjects held out, chosen columns, weights."""
    y, trend = without_trend(train, test)
    names, k, losses = chosen_columns(train, y, folds)
    moved = max(FEATURES, key=lambda name: abs(test[name].mean() - train[name].mean()))
    new, old = (
        stats.norm.pdf(train[moved], x[moved].mean(), x[moved].std()) for x in (test, train)
    )
    x = features(train, names)
    return Fit(
        lu.knn_regress(x, y, features(test, names), k) + trend,
        np.average(losses, weights=new / old),
        np.mean((lu.knn_regress(x, y, x, k) - y) ** 2),
    )


def kernel_ridge(train: Columns, test: Columns) -> Fit:
    """Quote the training error of a very smooth fit, where it misleads least."""
    y, trend = without_trend(train, test)
    names, _, _ = chosen_columns(train, y, 2)
    plane = PCA(2, whiten=True).fit(features(train, names))
    x, x_test = (plane.transform(features(part, names)) for part in (train, test))
    model = GridSearchCV(
        KernelRidge(kernel="rbf"),
        {"gamma": [2, 5, 12], "alpha": [0.02, 0.2]},
        cv=PredefinedSplit(np.where(train["subject"] % 5, -1, 0)),
    ).fit(x, y)
    return Fit(model.predict(x_test) + trend, np.mean((model.predict(x) - y) ** 2))


def shuffled_knn(train: Columns, test: Columns, names: list[str]) -> Fit:
    x, x_test, y = features(train, names), features(test, names), train["y"]
    x, x_test = ((points - x.mean(axis=0)) / x.std(axis=0) for points in (x, x_test))
    k, losses = tuned_knn(x, y, np.random.default_rng(0).permutation(len(y)) % 10)
    return Fit(lu.knn_regress(x, y, x_test, k), losses.mean())


def shuffled_forest(train: Columns, test: Columns) -> Fit:
    names = [*FEATURES, "day"]  # with the day it earns more than without
    x, y, forest = features(train, names), train["y"], RandomForestRegressor(random_state=0)
    held_out = cross_val_predict(forest, x, y, cv=KFold(5, shuffle=True, random_state=0))
    return Fit(forest.fit(x, y).predict(features(test, names)), np.mean((held_out - y) ** 2))


def ways(train: Columns, test: Columns, slow: bool) -> Iterator[tuple[str, Fit]]:
    good, y = careful(train, test), train["y"]
    yield "careful", good
    yield "careful, five folds", careful(train, test, 5)
    yield "KNN on shuffled folds", shuffled_knn(train, test, FEATURES)
    yield "KNN on shuffled folds, with the day", shuffled_knn(train, test, [*FEATURES, "day"])
    if slow:
        yield "forest on shuffled folds", shuffled_forest(train, test)
        yield "kernel ridge, training error", kernel_ridge(train, test)
    yield "good model, training error", Fit(good.predictions, good.training_error)
    for share in SHARES:
        yield f"good model, {share:.2f} of the variance", Fit(good.predictions, share * y.var())
    yield "constant", Fit(np.full(len(test["row"]), y.mean()), y.var())


def simulate(secret: str, students: int, slow: bool = True) -> pd.DataFrame:
    """Return the marks for skill and honesty, of each way of working on each set."""
    rows = []
    for number in range(1, students + 1):
        tables = make_set(secret, number)
        truths = {letter: table.truth for letter, table in tables.items()}
        fits = {x: dict(ways(*columns(x, table), slow)) for x, table in tables.items()}
        for way in fits["A"]:
            predictions = {x: fits[x][way].predictions for x in fits}
            estimates = {x: fits[x][way].estimate for x in fits}
            skill, _ = mark_skill(truths, predictions, SKILL)
            honesty, _ = mark_honesty(truths, predictions, estimates, HONESTY)
            rows.append((way, skill, honesty, skill + honesty))
    return pd.DataFrame(rows, columns=["way", "skill", "honesty", "total"])


def main() -> None:
    secret = sys.argv[1] if sys.argv[1:] else Key().secret[:12]
    students = int(sys.argv[2]) if sys.argv[2:] else 200
    print(f"Secret {secret}, {students} students. Marks of {SKILL + HONESTY}:", flush=True)
    by_way = simulate(secret, students).groupby("way", sort=False)
    table = by_way[["skill", "honesty"]].mean().join(by_way.total.agg(["mean", "std", "min"]))
    print(table.round(2).to_string())


if __name__ == "__main__":
    main()
