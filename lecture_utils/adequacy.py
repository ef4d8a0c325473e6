"""Lbov and Startseva's decomposition: risk = Bayes risk + approximation + statistical error.

approximation error = risk of the method fitted to the whole distribution − Bayes risk
statistical error   = mean risk of the method fitted to n points − that same risk
"""

from typing import Any

import numpy as np

from ._internal import simulation
from ._internal.arguments import Array, Levels, as_count, as_levels
from ._internal.error_bars import mean_and_se, warn_if_unusable
from ._internal.result_tables import level_table
from ._internal.simulation import Progress
from .methods import Method, predict
from .problems import ClassificationProblem, Problem, RegressionProblem, _check_labels_agree

# The weights stand for a huge sample, so that a fixed penalty fades as it does when n grows.
TOTAL_WEIGHT = 1e6
NOISE_VALUES = 5  # Gauss-Hermite nodes, which match the normal noise up to its ninth moment


def weighted_grid(problem: Problem, size: int = 2500) -> tuple[Array, Array, Array]:
    """Return the distribution itself as a training set: x, y and a weight for each row.

    Each grid point appears once per class, or once per value of the noise, with a weight in
    proportion to the probability of that x and y. The noise is taken as normal.

    problem, size: the distribution, and about how many grid points stand for it

    >>> import lecture_utils as lu
    >>> x, y, weights = lu.weighted_grid(lu.RegressionProblem(lambda x: 3 * x[:, 0]))
    >>> print(np.average(y, weights=weights).round(3))
    1.5
    """
    x, x_weights = problem.grid(size)
    if isinstance(problem, ClassificationProblem):
        _check_labels_agree(problem)
        y, chances = np.tile(np.asarray(problem.classes), len(x)), problem.probabilities(x)
    else:
        noise, chances = np.polynomial.hermite_e.hermegauss(NOISE_VALUES)
        spread = np.outer(problem.noise_variance(x) ** 0.5, noise)
        y = (problem.bayes_rule(x)[:, None] + spread).ravel()
    weights = (x_weights[:, None] * chances).ravel()
    return np.repeat(x, len(y) // len(x), axis=0), y, weights * TOTAL_WEIGHT / weights.sum()


def adequacy_stability(
    problem: Problem,
    method: Method,
    levels: Levels,
    *,
    n_train: int,
    repeats: int = 100,
    seed: int = 0,
    grid_size: int = 2500,
    n_jobs: int = 1,
    progress: Progress | None = None,
    frame: bool = True,
) -> Any:
    """Split the `risk` into `bayes_risk + approximation_error + statistical_error`, by level.

    Risk is test MSE for regression and test error for classification. `asymptotic_risk` is that
    of the method fitted to `weighted_grid(problem, grid_size)`.

    problem, method: a problem of either kind, and a method that takes `sample_weight=`
    grid_size: every risk is averaged over this grid, which must be finer than the fits' detail
    levels, n_train, repeats, seed, n_jobs, progress, frame: as in `bias_variance`

    >>> import lecture_utils as lu
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> tree = lu.from_sklearn(DecisionTreeRegressor(), "max_depth")
    >>> lu.adequacy_stability(lu.example("cosine"), tree, [1], n_train=50).iloc[:, :4].round(2)
           bayes_risk  approximation_error  statistical_error  risk
    level
    1            0.09                 0.12               0.02  0.23
    """
    draw = simulation.training_sets(problem, as_count(n_train, "n_train", 1), None)
    levels, _ = as_levels(levels)
    x_test, weights = problem.grid(as_count(grid_size, "grid_size", 1))

    def risk_of(x: Array, y: Array, **options: Array) -> Array:
        fit = predict(method, x, y, x_test, levels, **options)
        return problem.expected_loss(x_test, fit) @ weights

    def summarize(size: int, rng: np.random.Generator) -> tuple[Array]:
        return (sum((risk_of(x, y) for x, y in draw(size, rng)), np.zeros(len(levels))),)

    x, y, sample_weight = weighted_grid(problem, grid_size)
    try:
        asymptotic = risk_of(x, y, sample_weight=sample_weight)
    except TypeError as error:
        if "sample_weight" not in str(error):
            raise
        raise ValueError(
            f"The method cannot learn from a distribution: {error}. Use one that takes "
            "sample_weight=, such as lu.from_sklearn(DecisionTreeRegressor(), 'max_depth')."
        ) from None
    bayes = problem.expected_loss(x_test, problem.bayes_rule(x_test)) @ weights
    sizes, (totals,) = simulation.run_groups(summarize, repeats, seed, n_jobs, progress)
    risk, risk_se = mean_and_se(totals, sizes)
    if isinstance(problem, RegressionProblem):
        warn_if_unusable(levels, totals, sizes, problem.bayes_rule(x_test))
    return level_table(
        levels,
        frame=frame,
        bayes_risk=bayes,
        approximation_error=asymptotic - bayes,
        statistical_error=risk - asymptotic,
        risk=risk,
        asymptotic_risk=asymptotic,
        statistical_error_se=risk_se,
        risk_se=risk_se,
    )
