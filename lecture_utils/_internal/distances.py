"""Distances between points, by a metric's name or by the user's own function."""

from collections.abc import Callable, Iterator

import numpy as np

from .arguments import Array

Metric = str | Callable[..., float]
NORMS = {"euclidean": 2, "cityblock": 1, "chebyshev": np.inf}  # these need no SciPy


def distance_blocks(train: Array, query: Array, metric: Metric) -> Iterator[Array]:
    """Yield the distances, with a row for each query point, a block of rows at a time."""
    is_norm = isinstance(metric, str) and metric in NORMS
    step = max(1, 2**18 // train.size if is_norm else 2**22 // len(train))
    for start in range(0, len(query), step):
        block = query[start : start + step]
        if is_norm:
            # Features first, so that they are added one by one, as in `fast_search`.
            gaps = np.subtract(block.T[:, :, None], train.T[:, None], order="C")
            distances = np.linalg.norm(gaps, NORMS[str(metric)], axis=0)
        elif callable(metric):
            distances = _by_function(block, train, metric)
        else:
            distances = _by_scipy(block, train, metric)
        if np.isnan(distances).any():
            i, j = np.argwhere(np.isnan(distances))[0]
            raise ValueError(
                f"metric = {metric!r} gives no distance (NaN) from row {start + i} of x_query "
                f"to row {j} of x_train. Use a metric that is defined for those points."
            )
        yield distances


def _by_function(query: Array, train: Array, metric: Callable[..., float]) -> Array:
    def own(point: object) -> object:  # the metric may edit a row in place, as `a -= b` does
        return point.copy() if isinstance(point, np.ndarray) else point

    distances = np.array([[metric(own(q), own(t)) for t in train] for q in query])
    if distances.shape[2:] not in [(), (1,)] or distances.dtype.kind not in "biuf":
        raise ValueError(f"metric returned {distances[0, 0]!r}. It must return one number.")
    return distances.reshape(len(query), len(train)).astype(float)


def _by_scipy(query: Array, train: Array, metric: str) -> Array:
    from scipy.spatial.distance import cdist

    try:
        # Left alone, SciPy would learn these two scales from the query points as well.
        if metric == "seuclidean":
            return cdist(query, train, metric, V=train.var(axis=0, ddof=1))
        if metric == "mahalanobis":
            return cdist(query, train, metric, VI=np.linalg.inv(np.atleast_2d(np.cov(train.T))))
        return cdist(query, train, metric)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"metric = {metric!r} cannot be used ({error}). Use a SciPy name such as 'euclidean', "
            "'cityblock' or 'chebyshev', or a function of two points."
        ) from None
