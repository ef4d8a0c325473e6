"""The cubic smoothing spline, with its flexibility given as effective degrees of freedom.

The spline g minimises  sum (y - g(x))² + λ ∫ g''(t)² dt.  There are two ways to the same g:
`spectral` is the quicker for few points and many values of df, and `banded` for many points.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._internal import installed
from ._internal.arguments import Array, as_levels, as_number, as_outcomes, as_points, require_memory
from ._internal.spectral import SpectralSmoother

MAX_KNOTS = 1000  # for the spectral way, which takes memory quadratic in them, and cubic time
BREAK_EVEN = 7000  # about the (points² / values of df) at which the two ways take equally long


def _plain_smoother(x: Array, penalty: float) -> Array:
    """Return the matrix S for which `S @ y` is g at sorted, distinct x's. Its trace is df."""
    identity, gaps = np.eye(len(x)), np.diff(x)
    bends = np.diff(np.diff(identity, axis=0) / gaps[:, None], axis=0)  # changes of slope
    beside = np.diag(gaps[1:-1], 1) / 6
    overlaps = np.diag(gaps[:-1] + gaps[1:]) / 3 + beside + beside.T
    roughness = bends.T @ np.linalg.solve(overlaps, bends)  # ∫ g''² is g @ roughness @ g
    return np.linalg.inv(identity + penalty * roughness)


def smoothing_spline(
    x_train: ArrayLike, y_train: ArrayLike, x_query: ArrayLike, df: ArrayLike
) -> Array:
    """Predict with the cubic smoothing spline whose smoother matrix has trace `df`.

    Every distinct x is a knot, and the fit is linear beyond the data.

    x_train, y_train: the training points, which have one feature, and their outcomes
    x_query: the points at which to predict
    df: from 2, the least-squares line, to the number of distinct x's, which interpolates. A
        sequence adds a leading axis

    >>> import lecture_utils as lu
    >>> lu.smoothing_spline([0, 1, 2], [0, 3, 0], [1], df=[2, 3]).round(3)
    array([[1.],
           [3.]])
    """
    train, query = as_points(x_train, x_query)
    if train.shape[1] != 1:
        raise ValueError(f"x_train has {train.shape[1]} features. A spline takes exactly one.")
    y = as_outcomes(y_train, len(train), x_train)
    dfs, single = as_levels(df, "df")
    require_memory(4 * len(dfs) * len(query), "That many values of df and query points")
    low, span = train.min(), np.ptp(train)
    if span == 0:
        raise ValueError(f"x_train is always {low:g}. A spline needs two distinct x values.")
    few_points = len(y) <= min(MAX_KNOTS, (BREAK_EVEN * len(dfs)) ** 0.5)
    smoother = _smoother_for(((train - low) / span).tobytes(), few_points)
    most = len(smoother.knots)
    # Every repeat of an experiment comes through here, so plainly good values skip the full check.
    if not all(type(df) is float and 2 <= df <= most for df in dfs):
        dfs = [as_number(df, "df", 2, most, "the number of distinct x values") for df in dfs]
    fits = smoother.predict(y, (query[:, 0] - low) / span, tuple(dfs))
    return fits[0] if single else fits


@lru_cache(maxsize=2)
def _smoother_for(x_bytes: bytes, few_points: bool) -> Any:
    """A fixed design asks for the same x's at every repeat, so keep the latest smoothers."""
    x = np.frombuffer(x_bytes)
    if few_points or not installed("scipy"):
        return SpectralSmoother(x)
    from ._internal.banded import BandedSmoother

    return BandedSmoother(x)
