"""Test MSE = squared bias + variance + noise, estimated by refitting."""

from typing import Any

import numpy as np
import pandas as pd

from .inputs import Array, as_features, as_levels, as_numbers
from .methods import Method, predict
from .problems import RegressionProblem
from .simulation import Progress, jackknife_se, level_table, mean_and_se, run_groups, training_sets


def bias_variance(
    problem: RegressionProblem,
    method: Method,
    levels: Any,
    x_test: Any = None,
    repeats: int = 200,
    seed: int = 0,
    *,
    n_train: int | None = None,
    x_train: Any = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Refit `method` on `repeats` training sets, and split its test MSE at each level.

    Give `n_train` for a random design (x is redrawn) or `x_train` for a fixed one (only y is).
    The columns are `bias_squared`, `variance`, `noise` and `test_mse`, averaged over `x_test`
    (by default `problem.grid(500)`), and standard errors for those test points ending in `_se`.

    `test_mse` is measured on fresh outcomes, not added up from the parts. `bias_squared` is
    unbiased, and so it can come out slightly negative when the true value is near zero.
    """
    if not isinstance(problem, RegressionProblem):
        raise ValueError(
            f"problem is a {type(problem).__name__}, but bias_variance needs a RegressionProblem. "
            "For classes, use lu.zero_one_decomposition."
        )
    draw = training_sets(problem, n_train, x_train)
    levels, _ = as_levels(levels)
    x_test = problem.grid(500)[0] if x_test is None else x_test
    x_test = as_features(x_test, "x_test", problem.n_features)
    truth = problem.bayes_rule(x_test)

    def summarize(size: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        """Return a group's mean error at each point, its scatter about that, and its total MSE."""
        test_rng = rng.spawn(1)[0]
        total = np.zeros((len(levels), len(x_test)))
        squares, mse = np.zeros((2, len(levels)))
        for repeat, (x, y) in enumerate(draw(size, rng)):
            fit = predict(method, x, y, x_test, levels)
            if fit.dtype != float:
                fit = as_numbers(fit, "The method's result")
            if repeat == 0:
                first = fit.copy()  # sums taken about it stay accurate however large y is
            change = fit - first
            total += change
            squares += _mean_square(change)
            mse += _mean_square(fit - (truth + test_rng.normal(0, problem.noise_sd, len(truth))))
        return first - truth + total / size, squares - _mean_square(total) / size, mse

    sizes, (errors, scatter, mse) = run_groups(summarize, repeats, seed, n_jobs, progress)
    bias_squared, variance, bias_squared_se, variance_se = _pool(sizes, errors, scatter)
    test_mse, test_mse_se = mean_and_se(mse, sizes)
    return level_table(
        levels,
        bias_squared=bias_squared,
        variance=variance,
        noise=problem.bayes_error(),
        test_mse=test_mse,
        bias_squared_se=bias_squared_se,
        variance_se=variance_se,
        test_mse_se=test_mse_se,
    )


def _pool(sizes: Array, errors: Array, scatter: Array) -> tuple[Array, Array, Array, Array]:
    """Combine the groups into squared bias, variance and the standard error of each."""
    repeats, n_points = sizes.sum(), errors.shape[-1]
    bias = np.einsum("g,glp->lp", sizes / repeats, errors)
    offsets = np.subtract(errors, bias, out=errors)  # (groups, levels, points)
    size, apart = sizes[:, None], _mean_square(offsets)
    all_scatter = (scatter + size * apart).sum(axis=0)
    variance = all_scatter / (repeats - 1)
    # The mean of the refits still wobbles, which adds variance / repeats to its squared error.
    bias_squared = _mean_square(bias) - variance / repeats
    if repeats == 2:  # leaving one out would leave no spread to measure
        return bias_squared, variance, variance * np.nan, variance * np.nan

    # The same two estimates with each group left out in turn.
    rest = repeats - size
    rest_variance = (all_scatter - scatter - size * repeats / rest * apart) / (rest - 1)
    along = np.vecdot(offsets, bias) / n_points
    rest_bias_change = (size / rest) ** 2 * apart - 2 * size / rest * along - rest_variance / rest

    # Near zero bias the jackknife can collapse by chance. Never report less than the standard
    # error that a truly unbiased method would have, which is sqrt(2 trace(Cov²)) / repeats.
    by_level = offsets.transpose(1, 0, 2)
    overlaps = (by_level @ by_level.transpose(0, 2, 1) / n_points) ** 2 * np.outer(sizes, sizes)
    floor = np.sqrt(2 * overlaps[:, ~np.eye(len(sizes), dtype=bool)].mean(axis=1)) / repeats
    bias_squared_se = np.maximum(jackknife_se(rest_bias_change), floor)
    return bias_squared, variance, bias_squared_se, jackknife_se(rest_variance)


def _mean_square(values: Array) -> Array:
    return np.vecdot(values, values) / values.shape[-1]
