"""Best subset regression: the definition, and a search that finds the same by branch and bound."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from ._internal.arguments import Array, as_counts, as_outcomes, as_points

MAX_FEATURES = 22  # at worst, time and memory double with each feature
FEW_FEATURES = 16  # with no more, trying every subset is quicker than ruling some out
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
            f"x_train has {p} features, which make 2^{p} subsets. Best subset may have to try "
            f"every one, so its limit is {MAX_FEATURES} features. Drop some first."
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

    fits, best = [], _best_of_each_size(train, y - mean, tolerance)
    for chosen in (best[count] for count in sizes):
        slopes = np.linalg.lstsq(train[:, chosen], y - mean, rcond=tolerance / 10)[0]
        fits.append(mean + query[:, chosen] @ slopes)
    return fits[0] if single else np.array(fits)


def _best_of_each_size(x: Array, y: Array, tolerance: float) -> list[Array]:
    """Return the features of the best subset of each size, from 0 up.

    Each step splits every subset so far in two, without and with the next feature. Elimination is
    quicker than rotation, but loses half the digits, and powers of a year need them all.
    """
    p, singular = x.shape[1], np.linalg.svd(x, compute_uv=False)
    if p <= FEW_FEATURES and singular[-1] > WELL_APART * singular[0] and len(x) > p:
        subsets = np.arange(2**p, dtype=np.uint32)  # bit j says if feature j is in
        subsets = subsets[_least_of_each_size(_by_elimination(x, y), np.bitwise_count(subsets))]
    else:
        subsets = _by_rotation(x, y, tolerance)
    return [np.flatnonzero(row) for row in subsets[:, None] >> np.arange(p) & 1]


def _by_elimination(x: Array, y: Array) -> Array:
    """Leaving a feature out drops it from the Gram matrix; taking it in is Gaussian elimination."""
    columns = np.column_stack([x, y])
    gram = (columns.T @ columns)[:, :, None]  # the last axis runs over the subsets
    for _ in range(x.shape[1]):
        pivot, row, rest = gram[0, 0], gram[0, 1:], gram[1:, 1:]
        gram = np.concatenate([rest, rest - (row / pivot)[:, None] * row], axis=2)
    return gram[0, 0]


def _by_rotation(x: Array, y: Array, tolerance: float) -> Array:
    """Each subset keeps the R of a QR decomposition of what it leaves of later features and y.

    R's last entry is what is left of y with all the later features too. If even that does not
    beat the best subset of the same size, no subset that grows from this one can be the best.
    """
    p = x.shape[1]
    order = np.argsort(-np.abs(y @ x), kind="stable")  # good subsets, found early, rule out most
    r = np.zeros((p + 1, p + 1))
    r[: len(x)] = np.linalg.qr(np.column_stack([x[:, order], y]), mode="r")
    rows = [r[i, i:, None] for i in range(p + 1)]  # from the diagonal on; subsets on the last axis
    subsets = np.zeros(1, dtype=np.uint32)
    for feature in order.tolist():
        top, *taken = rows  # taking a feature in explains its row
        left_out = _rotate_into(taken, top[1:])
        if (collinear := np.abs(top[0]) <= tolerance).any():
            taken = [np.where(collinear, *pair) for pair in zip(left_out, taken)]
        rows = [np.concatenate(pair, axis=1) for pair in zip(left_out, taken)]
        subsets = np.concatenate([subsets, subsets | 1 << feature])
        residual_sums = sum((row[-1] ** 2 for row in rows), np.zeros(len(subsets)))
        sizes = np.bitwise_count(subsets)
        best = _least_of_each_size(residual_sums, sizes)
        if len(rows) > 1:
            hopeful = rows[-1][0] ** 2 < (residual_sums[best] - NEGLIGIBLE**2 * (y @ y)).take(sizes)
            hopeful[best] = True
            rows, subsets = [row.compress(hopeful, axis=1) for row in rows], subsets[hopeful]
    return subsets[best]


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


def _least_of_each_size(residual_sums: Array, sizes: Array) -> Array:
    least = np.full(sizes.max() + 1, np.inf)
    np.minimum.at(least, sizes, residual_sums)
    tied = np.flatnonzero(residual_sums == least.take(sizes))
    return tied[np.unique(sizes[tied], return_index=True)[1]]
