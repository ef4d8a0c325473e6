"""Refitting a method on many training sets, which is what every experiment does.

The repeats are split into a fixed number of groups, each with its own random stream. A group
keeps running sums only, so memory does not grow with the repeats; groups can go to any number of
workers without changing a digit; and the scatter between groups gives the standard errors.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import starmap
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import installed
from .arguments import Array, as_count, as_features, match_columns
from .grids import equally_weighted

GROUPS = 25
Progress = Callable[..., Iterable]  # called as progress(items, total=n), like tqdm


class Problem(Protocol):
    """What an experiment needs of the classes in `problems`."""

    @property
    def n_features(self) -> int: ...
    def sample(self, n: int, seed: np.random.Generator, /) -> tuple[Array, Array]: ...
    def sample_y(self, x: Array, seed: np.random.Generator, /) -> Array: ...
    def grid(self, size: int, /) -> tuple[Array, Array]: ...


def training_sets(
    problem: Problem, n_train: int | None, x_train: ArrayLike | None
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


def as_test_points(problem: Problem, x_test: ArrayLike, x_train: ArrayLike | None) -> Array:
    return as_features(match_columns(x_test, "x_test", x_train), "x_test", problem.n_features)


def weighted_test_points(
    problem: Problem, x_test: ArrayLike | None, x_train: ArrayLike | None, grid_size: int
) -> tuple[Array, Array]:
    """Return the points to average over, and their weights: `x_test`, or the problem's grid."""
    if x_test is None:
        return problem.grid(grid_size)
    return equally_weighted(as_test_points(problem, x_test, x_train))


def run_groups(
    work: Callable[[int, np.random.Generator], tuple[Array, ...]],
    repeats: int,
    seed: int,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> tuple[Array, list[Array]]:
    """Call `work(size, rng)` for each group. Return the sizes, and each result stacked by group."""
    groups = split_into_groups(as_count(repeats, "repeats", 2), seed)
    if n_jobs != -1:
        n_jobs = as_count(n_jobs, "n_jobs", 1, why="or -1 for every core")
    with _one_thread():
        results: Iterable = (
            starmap(work, groups) if n_jobs == 1 else _in_processes(work, groups, n_jobs)
        )
        if progress is not None:
            results = progress(results, total=len(groups))
        parts = list(zip(*results))
    return np.array([size for size, _ in groups], np.int64), [np.array(part) for part in parts]


def _one_thread() -> AbstractContextManager:
    """Threaded linear algebra rounds differently, and is slower at these sizes."""
    if not installed("threadpoolctl"):
        return nullcontext()
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1, "blas")


def _in_processes(work: Callable, groups: list, n_jobs: int) -> Iterator:
    import joblib  # only here, since some Pythons have no multiprocessing

    with joblib.parallel_config("loky", inner_max_num_threads=1):
        parallel = joblib.Parallel(n_jobs, return_as="generator")
        return parallel(joblib.delayed(work)(size, rng) for size, rng in groups)


def split_into_groups(repeats: int, seed: int) -> list[tuple[int, np.random.Generator]]:
    """Return each group's number of repeats, and its random stream."""
    count = min(repeats, GROUPS)
    streams = np.random.default_rng(as_count(seed, "seed", 0)).spawn(count)
    return [(len(range(group, repeats, count)), rng) for group, rng in enumerate(streams)]
