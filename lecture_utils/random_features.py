"""The part of KNN's variance that comes from random features: Nedel'ko's formula (5)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ._internal.arguments import Array, as_count, as_counts


def _plain_formula(k: int, n: int, d: int) -> float:
    ball = (math.pi / 4) ** (d / 2) / math.gamma(1 + d / 2)  # the volume at diameter 1
    gammas = math.gamma(k + 1 + 2 / d) / math.gamma(k)
    return gammas / (4 * (d + 2) * k**2 * (n * ball) ** (2 / d))


def neighbor_mean_variance(
    k: ArrayLike, n_train: int, n_features: int, finite_sample: bool = False
) -> float | Array:
    """Return the variance of one coordinate of the mean of a point's k nearest neighbours.

    The training points are uniform on the unit cube, and the point is far enough inside for the
    ball that holds its neighbours to fit.

    k: the number of neighbours, or a sequence of such numbers
    n_train, n_features: the number of training points, and the cube's dimension
    finite_sample: False for the published formula, which is for large n; True holds at any n

    >>> import lecture_utils as lu
    >>> round(lu.neighbor_mean_variance(5, n_train=20, n_features=1), 5)
    0.00175
    """
    n, d = as_count(n_train, "n_train", 1), as_count(n_features, "n_features", 1)
    counts, single = as_counts(k, "k", 1, n, "n_train")

    # In logarithms, because the gamma function overflows from 172 on.
    a, ks, lgamma = 2 / d, np.array(counts, dtype=float), math.lgamma
    log_ball = d / 2 * math.log(math.pi / 4) - lgamma(1 + d / 2)
    log_size = lgamma(n + 1) - lgamma(n + 1 + a) if finite_sample else -a * math.log(n)
    log_sum = np.array([lgamma(count + 1 + a) - lgamma(count) for count in counts])
    variance = np.exp(log_size - a * log_ball + log_sum) / (4 * (d + 2) * ks**2)
    return float(variance[0]) if single else variance
