"""The fast Euclidean neighbour search. It returns exactly what `knn.plain_search` does.

A first pass finds the k + 1 nearest rows from rounded distances. Where any two of
those are too close for the rounding to tell apart, a second pass redoes that query with exact
distances. Large data goes to SciPy or scikit-learn for the first pass, if they are installed.
"""

import os

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import installed
from .arguments import Array
from .distances import distance_blocks

EPSILON = np.finfo(float).eps
TINY = 1e-280  # squares below this are close to underflow, and are left to the second pass
TREE_MAX_FEATURES = 8  # with more, a k-d tree visits most of its leaves anyway
HEAP_MIN_PAIRS = 2e7  # with fewer distances, starting threads costs more than it saves
THREADS_MIN_NEIGHBORS = 20_000  # likewise, for the neighbours to be found in a tree
MIN_QUERIES = 32  # with fewer, building a tree costs more than it saves
SHORT_KEY_MAX_ROWS = 256  # with more, a 32-bit key has too few bits left for the distance
BLOCK = 2**16  # distances sorted at a time: few enough to stay in the processor's cache


def fast_search(train: Array, query: Array, k: int) -> Array:
    """Return the k nearest training rows to each query, nearest first, ties to the earlier row."""
    n, d = train.shape
    few_wanted = 8 * k < n and len(query) >= MIN_QUERIES
    # About where a tree starts to pay. On a line it pays only if there are ties to look at again.
    tree_min_rows = 5000 if d == 1 else 10 * (k + 10) * d
    if few_wanted and n > tree_min_rows and d <= TREE_MAX_FEATURES and installed("scipy.spatial"):
        return _search_with_tree(train, query, k)

    if d == 1:
        rows, doubtful = _search_along_line(train[:, 0], query[:, 0], min(k + 1, n))
    else:
        # |q|² - 2 q·t + |t|² is quick, but its rounding grows with |q|², so centre first.
        center = train.mean(axis=0)
        large = few_wanted and n * len(query) >= HEAP_MIN_PAIRS and installed("sklearn")
        search = _search_with_sklearn if large else _search_by_sorting
        rows, doubtful = search(train - center, query - center, min(k + 1, n))
    step = max(1, 16 * BLOCK // n)
    for start in range(0, len(doubtful), step):
        block = doubtful[start : start + step]
        rows[:k, block] = _search_exactly(train, query[block], k).T
    return rows[:k].T


class _Keys:
    """Integers that hold a distance in their high bits, and one of n positions in the low ones.

    NumPy sorts integers several times faster than `argsort` finds their order, and short ones
    fastest. Distances must be scaled to lie below `top`.
    """

    def __init__(self, n: int) -> None:
        self.short = n <= SHORT_KEY_MAX_ROWS
        self.top = 0.999 * 2.0 ** (31 if self.short else 62)
        self.positions = np.arange(n, dtype=np.int32 if self.short else np.int64)
        self.mask = (1 << (n - 1).bit_length()) - 1

    def smallest(self, distances: Array, k: int, two_runs: bool = False) -> Array:
        """Return each row's k smallest keys, in order, as a column.

        With `two_runs`, each row falls and then rises, so that a stable sort has only to merge.
        """
        keys: Array = distances.astype(self.positions.dtype)
        keys &= ~self.mask
        keys |= self.positions
        if 8 * k < len(self.positions) and not self.short:
            keys.partition(k - 1)
            keys = keys[:, :k]
        keys.sort(kind="stable" if two_runs and not self.short else None)
        return keys[:, :k].T.copy()

    def unpack(self, keys: Array, rounding: float) -> tuple[Array, Array]:
        """Return the positions, and the columns in doubt. `rounding` is a share of `top`."""
        slack = 2 * self.mask + 4 + int(rounding * self.top)
        return (keys & self.mask).astype(int, copy=False), _near_ties(keys, slack)


def _search_along_line(t: Array, q: Array, k: int) -> tuple[Array, Array]:
    """On a line the k nearest points are a run, which moves on when q passes its midpoint.

    Like the other first passes, it returns rows of shape (k, queries), and the queries in doubt.
    """
    order, keys = np.argsort(t), _Keys(k)
    line = t[order]
    starts = np.searchsorted((line[:-k] + line[k:]) / 2, q)
    distances = np.abs(sliding_window_view(line, k)[starts] - q[:, None])
    # The second term makes one unit of a key coarser than the rounding in those midpoints.
    largest = np.maximum(distances[:, 0], distances[:, -1]) + 2 * keys.top * EPSILON * np.abs(q)
    distances *= keys.top / (largest[:, None] + TINY**0.5)
    positions, doubtful = keys.unpack(keys.smallest(distances, k, two_runs=True), 8 * EPSILON)
    return order.take(starts + positions), doubtful


def _search_by_sorting(t: Array, q: Array, k: int) -> tuple[Array, Array]:
    """Sort every squared distance, all of which come from one matrix product."""
    (n, d), t_norms, q_norms = t.shape, _squared_norms(t), _squared_norms(q)
    keys = _Keys(n)
    largest = (np.sqrt(q_norms) + np.sqrt(t_norms.max())) ** 2
    left = (np.vstack([q.T, q_norms, np.ones(len(q))]) * (keys.top / (largest + TINY))).T
    right = np.vstack([-2 * t.T, np.ones(n), t_norms])
    step = max(16, BLOCK // n)
    blocks = [keys.smallest(left[i : i + step] @ right, k) for i in range(0, len(q), step)]
    return keys.unpack(np.hstack(blocks), _rounding(d))


def _search_with_sklearn(t: Array, q: Array, k: int) -> tuple[Array, Array]:
    """Use scikit-learn's threaded search, which never holds all the distances at once."""
    from sklearn.neighbors import NearestNeighbors  # slow to import, and only large data needs it

    search = NearestNeighbors(n_neighbors=k, algorithm="brute", metric="sqeuclidean")
    squared, rows = search.fit(t).kneighbors(q)
    slack = _rounding(t.shape[1]) * (_squared_norms(q) + squared[:, -1] + TINY)
    return rows.T, _near_ties(squared.T, slack)


def _rounding(n_features: int) -> float:
    """Bound the rounding in a squared distance from dot products, relative to the norms² used."""
    return 32 * (n_features + 4) * EPSILON


def _search_with_tree(train: Array, query: Array, k: int) -> Array:
    from scipy.spatial import KDTree

    tree = KDTree(train, leafsize=32, balanced_tree=False, compact_nodes=False)
    workers = min(4, os.cpu_count() or 1) if len(query) * k >= THREADS_MIN_NEIGHBORS else 1
    distances, rows = tree.query(query, k + 1, workers=workers)
    slack = 64 * EPSILON * distances[:, -1]
    for i in _near_ties(distances.T, slack):
        ball = tree.query_ball_point(query[i], distances[i, k - 1] + slack[i], return_sorted=True)
        candidates = np.array(ball)
        exact = _exact_distances(query, i, train, candidates)
        rows[i, :k] = candidates[np.argsort(exact, kind="stable")[:k]]
    return rows[:, :k]


def _search_exactly(train: Array, query: Array, k: int) -> Array:
    """Sort exact distances, but only those that may be no larger than each query's k-th."""
    if len(train) * len(query) < BLOCK // 16:  # so few that picking some out would not pay
        distances = np.vstack([*distance_blocks(train, query, "euclidean")])
        return np.argsort(distances, kind="stable")[:, :k]
    t, q = train - query[0], query - query[0]
    t_norms, q_norms = _squared_norms(t), _squared_norms(q)[:, None]
    rough = t_norms - 2 * q @ t.T  # the squared distance, less |q|²
    kth = np.partition(rough, k - 1)[:, k - 1 : k]
    slack = _rounding(t.shape[1]) * (2 * q_norms + np.abs(kth) + TINY)
    queries, rows = np.divmod(np.flatnonzero(rough <= kth + slack), len(train))
    # The sort is stable, so earlier rows stay first.
    order = np.lexsort((_exact_distances(query, queries, train, rows), queries))
    starts = np.searchsorted(queries, np.arange(len(query)))
    return rows[order][starts[:, None] + np.arange(k)]


def _exact_distances(query: Array, queries: Array, train: Array, rows: Array) -> Array:
    """Return the distances between those queries and rows, rounded as in the plain search."""
    return np.sqrt(sum((q[queries] - t[rows]) ** 2 for q, t in zip(query.T, train.T)))


def _near_ties(ascending: Array, slack: Array | int) -> Array:
    """Return the columns in which two successive values are within `slack` of each other."""
    return np.flatnonzero((ascending[1:] - ascending[:-1] <= slack).any(axis=0))


def _squared_norms(x: Array) -> Array:
    return np.einsum("ij,ij->i", x, x)
