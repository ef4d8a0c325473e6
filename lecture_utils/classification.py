"""Error rates of a classifier, and their decomposition, estimated by refitting.

No test labels are drawn. At each x the problem knows how often a predicted class is wrong, and
averaging that has the same expectation as counting mistakes, with less simulation error.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._internal import simulation
from ._internal.arguments import Array, Levels, as_count, as_levels, require_memory
from ._internal.error_bars import jackknife_se, mean_and_se
from ._internal.result_tables import level_table
from ._internal.return_values import as_codes
from ._internal.simulation import GROUPS, Progress
from .methods import Method, predict
from .problems import ClassificationProblem, _check_labels_agree


def _loss(wrong: Array, codes: Array) -> Array:
    """Return P(Y ≠ prediction | x). `wrong` holds that chance for each point and class."""
    return wrong[np.arange(len(wrong)), codes]


def _split(wrong: Array, votes: Array) -> Array:
    """Return the bias, the variance that harms and the variance that helps, at each point.

    `votes` counts the refits that predict each class: (classes, levels, points).
    """
    usual = _loss(wrong, votes.argmax(axis=0))
    bias = usual - wrong.min(axis=1)
    extra = (wrong.T[:, None] - usual) * votes / votes.sum(axis=0)
    return np.array([bias, np.maximum(extra, 0).sum(axis=0), np.maximum(-extra, 0).sum(axis=0)])


def error_rates(
    problem: ClassificationProblem,
    method: Method,
    levels: Levels,
    x_test: ArrayLike | None = None,
    repeats: int = 100,
    seed: int = 0,
    *,
    n_train: int | None = None,
    x_train: ArrayLike | None = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
    frame: bool = True,
    train_error: bool = True,
) -> Any:
    """Return the expected `train_error` and `test_error` at each level, and the `bayes_error`.

    problem, method: a `ClassificationProblem`, and a method that predicts labels
    x_test: the points to average over. By default, the weighted points of `problem.grid(2500)`
    train_error: False leaves that column out, which saves time with a large training set
    levels, repeats, seed, n_train, x_train, n_jobs, progress, frame: as in `bias_variance`

    >>> import lecture_utils as lu
    >>> two_blobs = lu.gaussian_mixture([[-1], [1]])
    >>> lu.error_rates(two_blobs, lu.knn_classify, [1, 15], n_train=100).iloc[:, :3].round(2)
           train_error  test_error  bayes_error
    level
    1             0.00        0.22         0.16
    15            0.15        0.17         0.16
    """
    x_test, weights, wrong = _test_points(problem, x_test, x_train)
    draw = simulation.training_sets(problem, n_train, x_train)
    levels, _ = as_levels(levels)

    def summarize(size: int, rng: np.random.Generator) -> tuple[Array, Array]:
        train, test = np.zeros((2, len(levels)))
        for x, y in draw(size, rng):
            fit = predict(method, x, y, np.vstack([x, x_test]) if train_error else x_test, levels)
            if train_error:
                train += (fit[:, : len(x)] != y).mean(axis=1)
            test += _loss(wrong, as_codes(fit[:, -len(x_test) :], problem.classes)) @ weights
        return train, test

    sizes, totals = simulation.run_groups(summarize, repeats, seed, n_jobs, progress)
    (train, train_se), (test, test_se) = (mean_and_se(total, sizes) for total in totals)
    columns = {
        "train_error": train,
        "test_error": test,
        "bayes_error": wrong.min(axis=1) @ weights,
        "train_error_se": train_se,
        "test_error_se": test_se,
    }
    if not train_error:
        del columns["train_error"], columns["train_error_se"]
    return level_table(levels, frame=frame, **columns)


def zero_one_decomposition(
    problem: ClassificationProblem,
    method: Method,
    levels: Levels,
    x_test: ArrayLike | None = None,
    repeats: int = 100,
    seed: int = 0,
    *,
    n_train: int | None = None,
    x_train: ArrayLike | None = None,
    n_jobs: int = 1,
    progress: Progress | None = None,
    frame: bool = True,
) -> Any:
    """Split `test_error` into `bayes_error + bias + variance_harm - variance_help`.

    The usual prediction at x is the one made most often over the refits. `bias` is how much more
    it errs than the Bayes rule. A refit that departs from it does `variance_harm` if it picks a
    less probable class, and `variance_help` if it picks a more probable one. `test_error` is
    measured refit by refit, not added up from the parts.

    problem, method, x_test: as in `error_rates`
    levels, repeats, seed, n_train, x_train, n_jobs, progress, frame: as in `bias_variance`

    >>> import lecture_utils as lu
    >>> two_blobs = lu.gaussian_mixture([[-1], [1]])
    >>> table = lu.zero_one_decomposition(two_blobs, lu.knn_classify, [15], n_train=100)
    >>> table.iloc[:, :5].round(2)
           bayes_error  bias  variance_harm  variance_help  test_error
    level
    15            0.16   0.0           0.01            0.0        0.17
    """
    x_test, weights, wrong = _test_points(problem, x_test, x_train)
    draw = simulation.training_sets(problem, n_train, x_train)
    levels, _ = as_levels(levels)
    groups = min(as_count(repeats, "repeats", 2), GROUPS)
    require_memory((groups + 4) * len(levels) * wrong.size, "That many levels and test points")
    classes = np.arange(len(problem.classes))[:, None, None]

    def summarize(size: int, rng: np.random.Generator) -> tuple[Array, Array]:
        votes = np.zeros((len(classes), len(levels), len(x_test)), dtype=np.int32)
        test = np.zeros(len(levels))
        for x, y in draw(size, rng):
            codes = as_codes(predict(method, x, y, x_test, levels), problem.classes)
            votes += codes == classes
            test += _loss(wrong, codes) @ weights
        return votes, test

    sizes, (votes, test) = simulation.run_groups(summarize, repeats, seed, n_jobs, progress)
    all_votes = votes.sum(axis=0)
    errors = jackknife_se(np.array([_split(wrong, all_votes - group) @ weights for group in votes]))
    test_error, test_error_se = mean_and_se(test, sizes)
    names = ["bias", "variance_harm", "variance_help"]
    return level_table(
        levels,
        frame=frame,
        bayes_error=wrong.min(axis=1) @ weights,
        **dict(zip(names, _split(wrong, all_votes) @ weights)),
        test_error=test_error,
        **{f"{name}_se": se for name, se in zip(names, errors)},
        test_error_se=test_error_se,
    )


def _test_points(
    problem: ClassificationProblem, x_test: ArrayLike | None, x_train: ArrayLike | None
) -> tuple[Array, Array, Array]:
    """Return the test points, their weights, and P(Y ≠ class | x) for each point and class."""
    if not isinstance(problem, ClassificationProblem):
        raise ValueError(
            f"problem is a {type(problem).__name__}, but error rates need a "
            "ClassificationProblem. For numerical outcomes, use lu.bias_variance."
        )
    _check_labels_agree(problem)
    x, weights = simulation.weighted_test_points(problem, x_test, x_train, 2500)
    return x, weights, 1 - problem.probabilities(x)
