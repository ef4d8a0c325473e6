"""Best subset regression, by comparing every subset of the features."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ._internal.arguments import Array, as_counts, as_outcomes, as_points

MAX_FEATURES = 22  # time and memory double with each feature
WELL_APART = 1e-2  # with singular values in this ratio, elimination loses only four digits
NEGLIGIBLE = 1e-13  # this share of a column's size, before centring, may be rounding error


def _plain_best_subset(x: Array, y: Array, size: int) -> tuple[int, ...]:
    def residual_sum(features: tuple[int, ...]) -> float:
        design = np.column_stack([np.ones(len(x)), x[:, features]])
        return np.sum((y - design @ np.linalg.lstsq(design, y)[0]) ** 2)

    return min(combinations(range(x.shape[1]), size), key=residual_sum)


def best_subset(
    x_train: ArrayLike, y_train: ArrayLike, x_query: ArrayLike, size: ArrayLike
) -> Array:
    """Predict by least squares on the `size` features that fit the training data best.

    The fit has an intercept. A constant or collinear feature adds nothing to a subset.

    x_train, y_train: the training points, with at most 22 features, and their outcomes
    x_query: the points at which to predict
    size: the number of features, from 0 for the intercept alone. A sequence adds a leading axis

    >>> import lecture_utils as lu
    >>> lu.best_subset([[1, 7], [2, 0], [3, 5]], [2, 4, 6], [[10, 1]], size=1).round(3)
    array([20.])
    """
    train, query = as_points(x_train, x_query)
    y = as_outcomes(y_train, len(train), x_train)
    p = train.shape[1]
    if p > MAX_FEATURES:
        raise ValueError(
            f"x_train has {p} features, which make 2^{p} subsets. Best subset tries every one, "
            f"so its limit is {MAX_FEATURES} features. Drop some first."
        )
    sizes, single = as_counts(size, "size", 0, p, "the number of features")

    # Centring takes care of the intercept. Subtracting a row first makes constants exactly zero.
    magnitude = np.linalg.norm(train, axis=0)
    train, query = train - train[0], query - train[0]
    center = train.mean(axis=0)
    length = np.linalg.norm(train - center, axis=0)
    length[length == 0] = np.inf
    # A column is collinear if the others leave less of it than rounding could have put there.
    tolerance = np.clip(NEGLIGIBLE * np.max(magnitude / length), NEGLIGIBLE, 1e-6)
    train, query = (train - center) / length, (query - center) / length
    mean = y.mean()

    fits = []
    for chosen in _best_subsets(_residual_sums(train, y - mean, tolerance), sizes):
        slopes = np.linalg.lstsq(train[:, chosen], y - mean, rcond=tolerance / 10)[0]
        fits.append(mean + query[:, chosen] @ slopes)
    return fits[0] if single else np.array(fits)


def _residual_sums(x: Array, y: Array, tolerance: float) -> Array:
    """Return the residual sum of squares of every subset; bit j of the index says if j is in it.

    Each step splits every subset so far in two, without and with the next feature. Elimination is
    twice as quick as rotation, but loses half the digits, and powers of a year need them all.
    """
    sizes = np.linalg.svd(x, compute_uv=False)
    if sizes[-1] > WELL_APART * sizes[0] and len(x) > x.shape[1]:
        return _by_elimination(x, y)
    return _by_rotation(x, y, tolerance)


def _by_elimination(x: Array, y: Array) -> Array:
    """Leaving a feature out drops it from the Gram matrix; taking it in is Gaussian elimination."""
    columns = np.column_stack([x, y])
    gram = (columns.T @ columns)[:, :, None]  # the last axis runs over the subsets
    for _ in range(x.shape[1]):
        pivot, row, rest = gram[0, 0], gram[0, 1:], gram[1:, 1:]
        gram = np.concatenate([rest, rest - (row / pivot)[:, None] * row], axis=2)
    return gram[0, 0]


def _by_rotation(x: Array, y: Array, tolerance: float) -> Array:
    """Each subset keeps the R of a QR decomposition of what it leaves of later features and y."""
    width = x.shape[1] + 1
    r = np.zeros((width, width))
    r[: len(x)] = np.linalg.qr(np.column_stack([x, y]), mode="r")
    rows = [r[i, i:, None] for i in range(width)]  # from the diagonal on; subsets on the last axis
    while len(rows) > 1:
        top, *taken = rows  # taking a feature in explains its row
        left_out = _rotate_into(taken, top[1:])
        if (collinear := np.abs(top[0]) <= tolerance).any():
            taken = [np.where(collinear, *pair) for pair in zip(left_out, taken)]
        rows = [np.concatenate(pair, axis=1) for pair in zip(left_out, taken)]
    return rows[0][0] ** 2


def _rotate_into(rows: list[Array], extra: Array) -> list[Array]:
    """Return the triangle that holds both `rows` and one `extra` row, by Givens rotations."""
    rotated = []
    for row in rows[:-1]:
        length = np.sqrt(row[0] ** 2 + extra[0] ** 2)
        cos = np.divide(row[0], length, out=np.ones_like(length), where=length > 0)
        sin = np.divide(extra[0], length, out=np.zeros_like(length), where=length > 0)
        rotated.append(cos * row + sin * extra)
        extra = cos * extra[1:] - sin * row[1:]
    return [*rotated, np.sqrt(rows[-1] ** 2 + extra**2)]


def _best_subsets(residual_sums: Array, sizes: list[int]) -> list[list[int]]:
    n_chosen = np.bitwise_count(np.arange(len(residual_sums), dtype=np.uint32))
    subsets = []
    for size in sizes:
        candidates = np.flatnonzero(n_chosen == size)
        best = int(candidates[residual_sums[candidates].argmin()])
        subsets.append([j for j in range(best.bit_length()) if best >> j & 1])
    return subsets
