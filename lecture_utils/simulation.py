"""Refitting a method on many training sets, which is what every experiment does.

The repeats are dealt into a fixed number of groups, each with its own random stream. A group
keeps running sums only, so memory does not grow with the repeats; groups can go to any number of
workers without changing a digit; and the scatter between groups gives the standard errors.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from .inputs import Array, as_count, as_features, as_levels
from .methods import Method, predict
from .problems import Problem

GROUPS = 25
Progress = Callable[..., Iterable[Any]]  # called as progress(items, total=n), like tqdm


def refits(
    problem: Problem,
    method: Method,
    levels: Any,
    x_test: Any,
    *,
    n_train: int | None = None,
    x_train: Any = None,
    repeats: int = 20,
    seed: int = 0,
    progress: Progress | None = None,
) -> Array:
    """Return every refit's predictions, for drawing: shape (repeats, levels, test points).

    A single level drops the middle axis. Give `n_train` to redraw x and y for each repeat, or
    `x_train` to redraw only y. With equal arguments, every experiment sees these same refits.
    """
    draw = training_sets(problem, n_train, x_train)
    values, single = as_levels(levels)
    x_test = as_features(x_test, "x_test", problem.n_features)
    groups = _deal(as_count(repeats, "repeats", 1), seed)
    sets: Iterable[Any] = (data for size, rng in groups for data in draw(size, rng))
    if progress is not None:
        sets = progress(sets, total=repeats)
    fits = np.array([predict(method, x, y, x_test, values) for x, y in sets])
    return fits[:, 0] if single else fits


def training_sets(
    problem: Problem, n_train: int | None, x_train: Any
) -> Callable[[int, np.random.Generator], Iterator[tuple[Array, Array]]]:
    """Return `draw(count, rng)`, which yields training sets of a random or a fixed design."""
    if (n_train is None) == (x_train is None):
        raise ValueError(
            "Give exactly one of n_train (random design: x is redrawn for each repeat) "
            "and x_train (fixed design: only y is redrawn)."
        )
    if x_train is None:
        n = as_count(n_train, "n_train", 1)
        return lambda count, rng: (problem.sample(n, rng) for _ in range(count))
    x = as_features(x_train, "x_train", problem.n_features)
    return lambda count, rng: ((x, problem.sample_y(x, rng)) for _ in range(count))


def run_groups(
    work: Callable[[int, np.random.Generator], tuple[Array, ...]],
    repeats: int,
    seed: int,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> tuple[Array, list[Array]]:
    """Call `work(size, rng)` for each group. Return the sizes, and each result stacked by group."""
    groups = _deal(as_count(repeats, "repeats", 2), seed)
    if n_jobs != -1:
        n_jobs = as_count(n_jobs, "n_jobs", 1, why="or -1 for every core")
    # One thread each: threaded linear algebra rounds differently, and is slower at these sizes.
    with threadpool_limits(1, "blas"), joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(n_jobs, return_as="generator")
        results = parallel(joblib.delayed(work)(size, rng) for size, rng in groups)
        if progress is not None:
            results = progress(results, total=len(groups))
        parts = list(zip(*results))
    return np.array([size for size, _ in groups]), [np.array(part) for part in parts]


def _deal(repeats: int, seed: int) -> list[tuple[int, np.random.Generator]]:
    count = min(repeats, GROUPS)
    streams = np.random.default_rng(as_count(seed, "seed", 0)).spawn(count)
    return [(len(range(group, repeats, count)), rng) for group, rng in enumerate(streams)]


def jackknife_se(left_out: Array) -> Array:
    """Return an estimate's standard error, from its values with each group left out in turn."""
    return np.sqrt((len(left_out) - 1) * left_out.var(axis=0))


def mean_and_se(totals: Array, sizes: Array) -> tuple[Array, Array]:
    """Return the mean per repeat and its standard error, from totals of shape (groups, levels)."""
    total, repeats = totals.sum(axis=0), sizes.sum()
    return total / repeats, jackknife_se((total - totals) / (repeats - sizes)[:, None])


def level_table(levels: list[Any], **columns: Any) -> pd.DataFrame:
    # Without dtype=object, pandas would turn the levels [1, None] into [1.0, NaN].
    dtype = object if any(level is None for level in levels) else None
    return pd.DataFrame(columns, pd.Index(levels, dtype, name="level", tupleize_cols=False))
