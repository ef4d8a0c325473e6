"""K-nearest neighbours, for regression and classification.

Equal distances go to the earlier training row, and equal votes to the label that sorts first.
The definitions come first. The methods after them give the same, for many values of k at once.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from ._internal import fast_search as _fast
from ._internal.arguments import (
    Array,
    Points,
    as_counts,
    as_labels,
    as_outcomes,
    as_points,
    require_memory,
)
from ._internal.distances import Metric, distance_blocks

_FEW = 1000  # with fewer coordinates to compare, the plain search is also the quicker


def plain_search(train: Array, query: Array, k: int, metric: Metric = "euclidean") -> Array:
    """Measure every distance, sort, and keep the first k: the definition of the neighbours.

    train, query: arrays with one row per point
    k, metric: as in `nearest_neighbors`
    """
    blocks = distance_blocks(train, query, metric)  # some queries at a time, to bound the memory
    return np.vstack([np.argsort(distances, kind="stable")[:, :k].copy() for distances in blocks])


def _plain_regress(train: Array, y: Array, query: Array, k: int) -> Array:
    return y[plain_search(train, query, k)].mean(axis=1)


def _plain_classify(train: Array, y: Array, query: Array, k: int) -> Array:
    classes = np.unique(y)
    shares = [_plain_regress(train, y == label, query, k) for label in classes]
    return classes[np.argmax(shares, axis=0)]


def knn_regress(
    x_train: Points, y_train: ArrayLike, x_query: Points, k: ArrayLike, metric: Metric = "euclidean"
) -> Array:
    """Predict the mean outcome of the k training points nearest to each query point.

    x_train, y_train: the training points, one to a row, and their outcomes
    x_query: the points at which to predict
    k: the number of neighbours. A sequence adds a leading axis, and costs only one search
    metric: a name that SciPy's `cdist` knows, or a function of two points. With a function, the
        points may be anything that it can compare, such as strings

    >>> import lecture_utils as lu
    >>> lu.knn_regress([2, 4, 9], [10, 30, 50], [3, 8], k=2)
    array([20., 40.])
    """
    train, query = as_points(x_train, x_query, any_kind=callable(metric))
    y = as_outcomes(y_train, len(train), x_train)
    neighbors, ks, single = _search(train, query, k, metric)
    means = _running_means(y, neighbors, ks)
    return means[0] if single else means


def knn_probabilities(
    x_train: Points, y_train: ArrayLike, x_query: Points, k: ArrayLike, metric: Metric = "euclidean"
) -> Array:
    """Return each class's share of the k neighbours. The last axis is the sorted classes.

    x_train, y_train: the training points, one to a row, and their labels
    x_query, k, metric: as in `knn_regress`

    >>> import lecture_utils as lu
    >>> lu.knn_probabilities([1, 2, 4, 5], ["b", "a", "a", "a"], [3], k=4)
    array([[0.75, 0.25]])
    """
    _, shares = _class_shares(x_train, y_train, x_query, k, metric)
    return np.stack(list(shares), axis=-1)


def knn_classify(
    x_train: Points, y_train: ArrayLike, x_query: Points, k: ArrayLike, metric: Metric = "euclidean"
) -> Array:
    """Predict the most common label among the k training points nearest to each query point.

    x_train, y_train: the training points, one to a row, and their labels
    x_query, k, metric: as in `knn_regress`

    >>> import lecture_utils as lu
    >>> lu.knn_classify([2, 4, 9], ["b", "a", "a"], [1], k=[1, 3]).tolist()
    [['b'], ['a']]
    """
    classes, shares = _class_shares(x_train, y_train, x_query, k, metric)
    # An argmax taken one class at a time, so that many classes need no more memory than two.
    largest = next(shares)
    winner = np.zeros(largest.shape, dtype=int)
    for code, share in enumerate(shares, start=1):
        winner = np.where(share > largest, code, winner)
        largest = np.maximum(largest, share)
    return classes[winner]


def nearest_neighbors(
    x_train: Points, x_query: Points, k: int, metric: Metric = "euclidean"
) -> Array:
    """Return the row numbers of each query point's k neighbours, nearest first: (queries, k).

    x_train, x_query, metric: as in `knn_regress`
    k: the number of neighbours

    >>> import lecture_utils as lu
    >>> lu.nearest_neighbors([2, 4, 9], [8], k=2)
    array([[2, 1]])
    """
    train, query = as_points(x_train, x_query, any_kind=callable(metric))
    return _search(train, query, [k], metric)[0].copy()


def _search(train: Array, query: Array, k: ArrayLike, metric: Metric) -> tuple[Array, Array, bool]:
    """Return the neighbours for the largest k, every k, and whether k was a single number."""
    ks, single = as_counts(k, "k", 1, len(train), "the number of training points")
    require_memory(3 * max(ks) * len(query), "That many neighbours and query points")
    require_memory(len(ks) * len(query), "That many values of k and query points")
    if metric != "euclidean":
        neighbors = plain_search(train, query, max(ks), metric)
    elif train.size + query.size <= _FEW:
        neighbors = _small_search(train.tobytes(), query.tobytes(), train.shape[1], max(ks))
    else:
        neighbors = _euclidean_search(train, query, max(ks))
    return neighbors, np.array(ks), single


def _euclidean_search(train: Array, query: Array, k: int) -> Array:
    search = _fast.fast_search if train.size * len(query) > _FEW else plain_search
    return search(train, query, k)


@lru_cache(maxsize=1)
def _small_search(train: bytes, query: bytes, d: int, k: int) -> Array:
    """A fixed design has the same neighbours at every repeat, so keep the latest."""
    return _euclidean_search(
        np.frombuffer(train).reshape(-1, d), np.frombuffer(query).reshape(-1, d), k
    )


def _running_means(values: Array, neighbors: Array, ks: Array) -> Array:
    """Average `values` over the first k neighbours, for every k at once: (len(ks), queries)."""
    sums = values.take(neighbors.T)
    if len(neighbors) <= 100:
        sums.cumsum(axis=0, out=sums)
    else:  # the same sums, but several times sooner for many queries
        for shorter, longer in pairwise(sums):
            longer += shorter
    means = sums.take(ks - 1, axis=0)
    means /= ks[:, None].astype(float)
    return means


def _class_shares(
    x_train: Points, y_train: ArrayLike, x_query: Points, k: ArrayLike, metric: Metric
) -> tuple[Array, Iterator[Array]]:
    """A class's share of the vote is KNN regression on the 0/1 indicator of that class."""
    train, query = as_points(x_train, x_query, any_kind=callable(metric))
    classes, codes = as_labels(y_train, len(train), x_train)
    neighbors, ks, single = _search(train, query, k, metric)
    indicators = (np.where(codes == code, 1.0, 0.0) for code in range(len(classes)))
    shares = (_running_means(indicator, neighbors, ks) for indicator in indicators)
    return classes, (share[0] if single else share for share in shares)
