"""The problems that the chapters share."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._internal.arguments import Array, as_features, as_number, as_numbers, match_columns
from ._internal.grids import Blobs
from .problems import ClassificationProblem, Problem, RegressionProblem


def gaussian_mixture(
    centers: Sequence[ArrayLike] | Array, sd: float = 1.0, priors: ArrayLike | None = None
) -> ClassificationProblem:
    """Make a problem with classes 0, 1, ..., in which each class is a set of round normal blobs.

    centers: for each class, the centres of its equally likely blobs, one to a row
    sd: every blob's standard deviation
    priors: the classes' probabilities, equal by default

    >>> import lecture_utils as lu
    >>> two_blobs = lu.gaussian_mixture([[[200, 40]], [[202, 40]]])
    >>> round(two_blobs.bayes_error(), 4)
    0.1587
    """
    blobs = [as_features(centers[0], "centers[0]")]
    n_features = blobs[0].shape[1]
    for label, rows in enumerate(centers[1:], start=1):
        rows = match_columns(rows, f"centers[{label}]", centers[0], "centers[0]")
        blobs.append(as_features(rows, "each class's centers", n_features))
    sd = as_number(sd, "sd", 1e-6)
    equal = np.full(len(blobs), 1 / len(blobs))
    priors = equal if priors is None else as_numbers(priors, "priors")
    if priors.shape != equal.shape or priors.min() <= 0 or abs(priors.sum() - 1) > 1e-9:
        raise ValueError(
            f"priors must be {len(blobs)} positive numbers, one per class, that add up to 1, "
            f"but is {priors.tolist()}."
        )
    means = np.vstack(blobs)
    owner = np.repeat(range(len(blobs)), [len(rows) for rows in blobs])
    weights = priors[owner] / np.bincount(owner)[owner]
    log_peaks = np.log(weights) - n_features * np.log(sd * np.sqrt(2 * np.pi))

    def log_joint(x: Array) -> Array:
        """Return log(chance × density), with a row for each blob. Far away, a density is 0.0."""
        features = np.ascontiguousarray(x.T)  # NumPy is slow to add along short rows
        logs = np.empty((len(means), len(x)))
        for row, mean, peak in zip(logs, means, log_peaks):
            gaps = features - mean[:, None]
            row[:] = peak - np.einsum("fp,fp->p", gaps, gaps) / (2 * sd**2)
        return logs

    def class_probabilities(x: Array) -> Array:
        """Bayes' theorem: each class's share of the density at x."""
        logs = log_joint(x)
        logs -= logs.max(axis=0)
        joint = np.eye(len(blobs))[:, owner] @ np.exp(logs, out=logs)
        return (joint / joint.sum(axis=0)).T

    return ClassificationProblem(
        class_probabilities,
        classes=tuple(range(len(blobs))),
        n_features=n_features,
        low=means.min() - 4.5 * sd,
        high=means.max() + 4.5 * sd,
        draw_x=Blobs(means, sd, weights),
        density=lambda x: np.exp(log_joint(x)).sum(axis=0),
    )


def _curve(f: Callable[[Array], Array], noise_sd: float, high: float) -> RegressionProblem:
    return RegressionProblem(lambda x: f(x[:, 0]), noise_sd, high=high)


_EXAMPLES: dict[str, Problem] = {
    "cosine": _curve(np.cos, noise_sd=0.3, high=5),
    "curved": _curve(lambda x: 4 + 0.4 * x - 2.5 * np.sin(0.6 * x + 0.3), noise_sd=1, high=10),
    "near_linear": _curve(lambda x: 2 + 0.6 * x + 0.03 * x**2, noise_sd=1, high=10),
    "wiggly": _curve(lambda x: 10 - x + 6.2 * np.sin(0.94 * x), noise_sd=1, high=10),
    "logistic_cosine": ClassificationProblem(
        lambda x: 1 / (1 + np.exp(2 * np.cos(x) * [1, -1])), high=5
    ),
    "mixture": gaussian_mixture(
        [
            [[-1.9, 0.4], [-1.0, -1.3], [0.3, 0.4], [0.6, -1.5], [1.9, -1.2]],
            [[-1.8, 1.9], [-0.8, 0.6], [0.3, 1.9], [1.5, 0.2], [1.8, 1.5]],
        ],
        sd=0.55,
    ),
    "three_classes": gaussian_mixture(
        [[[-1.4, -0.8], [-1.6, 0.7]], [[1.4, -0.9], [0.1, -1.2]], [[0.0, 0.8], [1.4, 1.1]]], sd=0.6
    ),
}


def example(name: str) -> Any:
    """Return one of the course's problems.

    name: for regression, "cosine" (the lecture's), "curved", "near_linear" or "wiggly";
        for classification, "logistic_cosine" (the lecture's), "mixture" or "three_classes"

    >>> import lecture_utils as lu
    >>> x, y = lu.example("cosine").sample(20, seed=1)
    >>> x.shape, y.shape
    ((20, 1), (20,))
    """
    if name not in _EXAMPLES:
        raise ValueError(f"There is no example named {name!r}. Use one of {', '.join(_EXAMPLES)}.")
    return _EXAMPLES[name]
