"""Test MSE = squared bias + variance + noise, estimated by refitting.

`refits` keeps every fit, and `_plain_decomposition` of those is the definition. `bias_variance`
gives the same from running sums, so that its memory does not grow with the repeats.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._internal import simulation
from ._internal.arguments import Array, Levels, as_count, as_levels, as_numbers, require_memory
from ._internal.error_bars import bias_and_variance_se, mean_and_se, warn_if_unusable
from ._internal.result_tables import level_table
from ._internal.simulation import GROUPS, Progress
from .methods import Method, predict
from .problems import Problem, RegressionProblem, _overrides


def _plain_decomposition(fits: Array, truth: Array) -> tuple[float, float]:
    """Return squared bias and variance. `fits` has a row per refit and a column per test point."""
    variance = fits.var(axis=0, ddof=1)
    # The mean of the refits still wobbles, which adds variance / repeats to its squared error.
    bias_squared = (fits.mean(axis=0) - truth) ** 2 - variance / len(fits)
    return bias_squared.mean(), variance.mean()


def refits(
    problem: Problem,
    method: Method,
    levels: Levels,
    x_test: ArrayLike,
    *,
    n_train: int | None = None,
    x_train: ArrayLike | None = None,
    repeats: int = 20,
    seed: int = 0,
    progress: Progress | None = None,
) -> Array:
    """Return every refit's predictions, for drawing: shape (repeats, levels, test points).

    With equal arguments, every experiment sees these same refits.

    levels: the values of the method's knob. A single one drops the middle axis
    problem, method, x_test, n_train, x_train, repeats, seed, progress: as in `bias_variance`

    >>> import lecture_utils as lu
    >>> lu.refits(lu.example("cosine"), lu.knn_regress, [1, 5], [1, 2, 3], n_train=30).shape
    (20, 2, 3)
    """
    draw = simulation.training_sets(problem, n_train, x_train)
    values, single = as_levels(levels)
    x_test = simulation.as_test_points(problem, x_test, x_train)
    repeats = as_count(repeats, "repeats", 1)
    # The fits are held twice while they are stacked, and each one's array takes room of its own.
    needed = repeats * (2 * len(values) * len(x_test) + 16)
    require_memory(needed, f"Keeping the fits of repeats = {repeats:,}")
    groups = simulation.split_into_groups(repeats, seed)
    sets: Any = (data for size, rng in groups for data in draw(size, rng))
    if progress is not None:
        sets = progress(sets, total=repeats)
    fits = np.array([predict(method, x, y, x_test, values) for x, y in sets])
    return fits[:, 0] if single else fits


def bias_variance(
    problem: RegressionProblem,
    method: Method,
    levels: Levels,
    x_test: ArrayLike | None = None,
    repeats: int = 200,
    seed: int = 0,
    *,
    n_train: int | None = None,
    x_train: ArrayLike | None = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
    frame: bool = True,
) -> Any:
    """Refit `method` on `repeats` training sets, and split its test MSE at each level.

    The table has `bias_squared`, `variance`, `noise`, `test_mse`, and standard errors in `*_se`.
    `test_mse` is measured on fresh outcomes, not added up from the parts. `bias_squared` is
    unbiased, and so it can come out slightly negative when the true value is near zero. If a
    few wild refits decide the averages, a warning says that the estimates are unusable.

    problem: where the data comes from, such as `lu.example("cosine")`
    method: a function `(x_train, y_train, x_query, levels)`, such as `lu.knn_regress`
    levels: the values of the method's flexibility knob to compare
    x_test: the points to average over. By default, the weighted points of `problem.grid(500)`
    repeats, seed: how many training sets to draw, and the seed of the draws
    n_train: the size of each training set, for a random design: x and y are redrawn
    x_train: in place of `n_train`, the x's of a fixed design: only y is redrawn
    n_jobs: the number of processes, or -1 for every core. It changes no result
    progress: `lu.progress_bar`, to show one
    frame: False gives a NumPy array with named columns in place of a DataFrame, without pandas

    >>> import lecture_utils as lu
    >>> table = lu.bias_variance(lu.example("cosine"), lu.knn_regress, [1, 25], n_train=50)
    >>> table[["bias_squared", "variance", "noise", "test_mse"]].round(2)
           bias_squared  variance  noise  test_mse
    level
    1              0.00      0.09   0.09      0.18
    25             0.15      0.02   0.09      0.26
    """
    if not isinstance(problem, RegressionProblem):
        raise ValueError(
            f"problem is a {type(problem).__name__}, but bias_variance needs a RegressionProblem. "
            "For classes, use lu.zero_one_decomposition."
        )
    draw = simulation.training_sets(problem, n_train, x_train)
    levels, _ = as_levels(levels)
    x_test, weights = simulation.weighted_test_points(problem, x_test, x_train, 500)
    groups = min(as_count(repeats, "repeats", 2), GROUPS)
    require_memory((2 * groups + 4) * len(levels) * len(x_test), "That many levels and test points")
    truth, noise = problem.bayes_rule(x_test), problem.noise_variance(x_test)
    even, own_outcomes = np.ptp(weights) == 0, _overrides(problem, "sample_y")
    scale, noise_sd = np.sqrt(weights * len(weights)), np.sqrt(noise)

    def weighted(errors: Array) -> Array:
        """Scale errors so that their plain mean square is the weighted one."""
        return errors if even else errors * scale

    def fresh_outcomes(rng: np.random.Generator) -> Array:
        if own_outcomes:
            return np.ravel(problem.sample_y(x_test, rng))
        return truth + noise_sd * rng.standard_normal(len(truth))  # spares a call of f per repeat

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
            change = weighted(fit - first)
            total += change
            squares += _mean_square(change)
            mse += _mean_square(weighted(fit - fresh_outcomes(test_rng)))
        mean_error = weighted(first - truth) + total / size
        return mean_error, squares - _mean_square(total) / size, mse

    sizes, (errors, scatter, mse) = simulation.run_groups(
        summarize, repeats, seed, n_jobs, progress
    )
    bias = np.einsum("g,glp->lp", sizes / repeats, errors)  # the mean of the groups' mean errors
    offsets = np.subtract(errors, bias, out=errors)
    # The scatter within the groups, and the scatter between them.
    variance = (scatter.sum(axis=0) + sizes @ _mean_square(offsets)) / (repeats - 1)
    bias_squared = _mean_square(bias) - variance / repeats

    bias_squared_se, variance_se = bias_and_variance_se(sizes, bias, offsets, scatter)
    test_mse, test_mse_se = mean_and_se(mse, sizes)
    warn_if_unusable(levels, mse, sizes, truth)
    return level_table(
        levels,
        frame=frame,
        bias_squared=bias_squared,
        variance=variance,
        noise=noise[0] if np.ptp(noise) == 0 else weights @ noise,
        test_mse=test_mse,
        bias_squared_se=bias_squared_se,
        variance_se=variance_se,
        test_mse_se=test_mse_se,
    )


def _mean_square(values: Array) -> Array:
    return np.vecdot(values, values) / values.shape[-1]
