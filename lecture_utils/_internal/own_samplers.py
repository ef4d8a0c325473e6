"""A subclass may draw y in its own way. Then the noise is measured, and the stated truth tested."""

from collections.abc import Callable

import numpy as np

from .arguments import Array

DRAWS = 400_000  # over all the points, which measures a normal variance to about 0.2%


def measured_variance(
    draw_residuals: Callable[[Array], Array], x: Array, least: Array, truth: str
) -> Array:
    """Return the variance at each x of `draw_residuals(x)`, which are y less its stated mean.

    Refuse the problem if they do not average zero. `least` is the variance to allow for at each
    x, even if the draws show less.
    """
    draws = max(2, DRAWS // len(x))
    residuals = draw_residuals(np.tile(x, (draws, 1))).reshape(draws, *least.shape)
    variance = np.mean(residuals**2, axis=0)
    # By chance, a squared mean is about variance / draws. This limit is over five SDs beyond that.
    allowed = np.maximum(variance, least).ravel()
    if draws * np.sum(residuals.mean(axis=0) ** 2) > allowed.sum() + 30 * np.linalg.norm(allowed):
        raise ValueError(
            f"This problem's sample_y does not agree, on average, with its {truth}. Every error "
            f"is measured from {truth}, so change it to describe what sample_y draws."
        )
    return variance
