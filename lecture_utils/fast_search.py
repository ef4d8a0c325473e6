"""The fast Euclidean neighbour search. It returns exactly what `knn.plain_search` does.

A first look finds the k + 1 nearest rows from rounded squared distances. Where any two of
those are too close for the rounding to tell apart, a second look redoes that query with exact
distances. Nothing else in the package depends on how this is done, so a first reading can skip it.
"""

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from .inputs import Array

EPSILON = np.finfo(float).eps
TREE_MAX_FEATURES = 8  # with more, a k-d tree visits most of its leaves anyway
TREE_MIN_ROWS, HEAP_MIN_ROWS = 400, 4000  # with fewer, sorting every distance is quicker
MIN_QUERIES = 32  # with fewer, setting up a tree or threads costs more than it saves
BLOCK = 2**15  # distances sorted at a time: few enough to stay in the processor's cache


def fast_search(train: Array, query: Array, k: int) -> Array:
    """Return the k nearest training rows to each query, nearest first, ties to the earlier row."""
    n, d = train.shape
    few_wanted = 8 * k < n and len(query) >= MIN_QUERIES
    if few_wanted and n >= TREE_MIN_ROWS and d <= TREE_MAX_FEATURES:
        return _tree_search(train, query, k)

    # |q - t|² = |q|² - 2 q·t + |t|² is quick, but its rounding grows with |q|², so centre first.
    center = train.mean(axis=0)
    t, q = train - center, query - center
    first_look = _heap_look if few_wanted and n >= HEAP_MIN_ROWS else _sorted_look
    squared, rows = first_look(t, q, min(k + 1, n))
    # The first term bounds the rounding in the dot products, the second the bits lost to packing.
    slack = EPSILON * (32 * (d + 4) + 8 * n) * (_squared_norms(q) + squared[-1])
    doubtful = _near_ties(squared, slack)
    step = max(1, 32 * BLOCK // n)
    for start in range(0, len(doubtful), step):
        block = doubtful[start : start + step]
        rows[:k, block] = _second_look(train, query[block], k).T
    return rows[:k].T


def _sorted_look(t: Array, q: Array, k: int) -> tuple[Array, Array]:
    """Sort keys that hold a distance in their high bits and its row number in the low ones.

    NumPy sorts plain integers several times faster than it finds their order with `argsort`, and
    positive floats sort as their bits do. Both results have shape (k, queries).
    """
    n = len(t)
    low_bits = (1 << (n - 1).bit_length()) - 1
    # Rounding can leave a zero slightly negative, so the mask clears the sign bit too.
    high_bits = np.iinfo(np.int64).max - low_bits
    left = np.column_stack([q, _squared_norms(q), np.ones(len(q))])
    right = np.vstack([-2 * t.T, np.ones(n), _squared_norms(t)])
    row_numbers = np.arange(n)
    nearest = np.empty((k, len(q)), dtype=np.int64)
    step = max(16, BLOCK // n)
    for start in range(0, len(q), step):
        keys = (left[start : start + step] @ right).view(np.int64)
        keys &= high_bits
        keys |= row_numbers
        if 8 * k < n:
            keys.partition(k - 1)
            keys = keys[:, :k]
        keys.sort()
        nearest[:, start : start + step] = keys[:, :k].T
    return nearest.view(float), nearest & low_bits


def _heap_look(t: Array, q: Array, k: int) -> tuple[Array, Array]:
    """Use scikit-learn's threaded search, which never holds all the distances at once."""
    from sklearn.neighbors import NearestNeighbors  # slow to import, and only large data needs it

    search = NearestNeighbors(n_neighbors=k, algorithm="brute", metric="sqeuclidean")
    squared, rows = search.fit(t).kneighbors(q)
    return squared.T, rows.T


def _tree_search(train: Array, query: Array, k: int) -> Array:
    tree = KDTree(train, leafsize=32, balanced_tree=False, compact_nodes=False)
    distances, rows = tree.query(query, k + 1)
    slack = 64 * EPSILON * distances[:, -1]
    for i in _near_ties(distances.T, slack):
        ball = tree.query_ball_point(query[i], distances[i, k - 1] + slack[i], return_sorted=True)
        candidates = np.array(ball)
        exact = cdist(query[i : i + 1], train[candidates])[0]
        rows[i, :k] = candidates[np.argsort(exact, kind="stable")[:k]]
    return rows[:, :k]


def _second_look(train: Array, query: Array, k: int) -> Array:
    """Sort exact distances, but only those that are no larger than each query's k-th."""
    distances = cdist(query, train)
    kth = np.partition(distances, k - 1)[:, k - 1 : k]
    queries, rows = np.divmod(np.flatnonzero(distances <= kth), len(train))
    order = np.lexsort((distances[queries, rows], queries))  # stable, so earlier rows stay first
    starts = np.searchsorted(queries, np.arange(len(query)))
    return rows[order][starts[:, None] + np.arange(k)]


def _near_ties(ascending: Array, slack: Array) -> Array:
    """Return the columns in which two successive values are within `slack` of each other."""
    return np.flatnonzero(np.diff(ascending, axis=0).min(axis=0, initial=np.inf) <= slack)


def _squared_norms(x: Array) -> Array:
    return np.einsum("ij,ij->i", x, x)
