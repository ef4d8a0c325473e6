"""Best subset regression, by comparing every subset of the features."""

from typing import Any

import numpy as np

from .inputs import Array, as_count, as_levels, as_outcomes, as_train_and_query

MAX_FEATURES = 22  # time and memory double with each feature
NEGLIGIBLE = 1e-12  # a unit-length column with less than this left over is collinear


def best_subset(x_train: Any, y_train: Any, x_query: Any, size: Any) -> Array:
    """Predict by least squares on the `size` features that fit the training data best.

    The fit has an intercept, and size 0 is the intercept alone. The search is exact, and takes at
    most 22 features. A constant or collinear feature adds nothing to a subset.
    """
    train, query = as_train_and_query(x_train, x_query)
    y = as_outcomes(y_train, len(train))
    p = train.shape[1]
    if p > MAX_FEATURES:
        raise ValueError(
            f"x_train has {p} features, which make 2^{p} subsets. Best subset tries every one, "
            f"so its limit is {MAX_FEATURES} features. Drop some first."
        )
    sizes, single = as_levels(size, "size")
    sizes = [as_count(size, "size", 0, p, "the number of features") for size in sizes]

    # Centring takes care of the intercept. Subtracting a row first makes constants exactly zero.
    train, query = train - train[0], query - train[0]
    center = train.mean(axis=0)
    length = np.linalg.norm(train - center, axis=0)
    length[length == 0] = 1
    train, query = (train - center) / length, (query - center) / length
    mean = y.mean()

    fits = []
    for chosen in _best_subsets(_residual_sums(train, y - mean), sizes):
        slopes = np.linalg.lstsq(train[:, chosen], y - mean, rcond=NEGLIGIBLE**0.5)[0]
        fits.append(mean + query[:, chosen] @ slopes)
    return fits[0] if single else np.array(fits)


def _residual_sums(x: Array, y: Array) -> Array:
    """Return the residual sum of squares of every subset; bit j of the index says if j is in it.

    Each step splits every subset so far in two. Leaving the next feature out just drops its row
    and column from the Gram matrix; taking it in is one step of Gaussian elimination.
    """
    columns = np.column_stack([x, y])
    gram = (columns.T @ columns)[:, :, None]  # the last axis runs over the subsets
    for _ in range(x.shape[1]):
        pivot, row, rest = gram[0, 0], gram[0, 1:], gram[1:, 1:]
        scaled = row / np.where(pivot > NEGLIGIBLE, pivot, np.inf)
        gram = np.concatenate([rest, rest - scaled[:, None] * row], axis=2)
    return gram[0, 0]


def _best_subsets(residual_sums: Array, sizes: list[int]) -> list[list[int]]:
    n_chosen = np.bitwise_count(np.arange(len(residual_sums), dtype=np.uint32))
    subsets = []
    for size in sizes:
        candidates = np.flatnonzero(n_chosen == size)
        best = int(candidates[residual_sums[candidates].argmin()])
        subsets.append([j for j in range(best.bit_length()) if best >> j & 1])
    return subsets
