"""Gradient boosting: each small tree is fitted to the residuals of those before it.

`boosting_scores` is the definition, and gives what scikit-learn's gradient boosting does. On a
small table most of scikit-learn's time goes on setting up each tree. `_Trees` does that once.
"""

import numpy as np
from numpy.typing import ArrayLike

from ._internal import arguments
from ._internal.arguments import Array, as_count, as_counts, as_number, require_memory

MAX_DEPTH = 8  # time and memory double with each level
TIE = 1e-9  # gains within this share of each other are equal, so that rounding never chooses


def boosting_scores(
    x_train: ArrayLike,
    y_train: ArrayLike,
    x_query: ArrayLike,
    trees: ArrayLike,
    depth: int = 3,
    learning_rate: float = 0.1,
    *,
    loss: str = "squared",
    sample_weight: ArrayLike | None = None,
) -> Array:
    """Return the score of gradient boosting: a constant, plus a fraction of each tree.

    Of equally good splits, a tree takes the one on the earlier feature, and then the lower one.

    x_train, y_train: the training points, one to a row, and their outcomes
    x_query: the points at which to predict
    trees: the number of trees. A sequence adds a leading axis, and costs only one fit
    depth, learning_rate: the depth of each tree, at most 8, and the fraction of it that is added
    loss: with "squared", the score predicts y. With "log", y is 0 or 1, and the score is the log
        of the odds of a 1
    sample_weight: how much each training row counts

    >>> import lecture_utils as lu
    >>> lu.boosting_scores([1, 2], [0, 8], [2], trees=[0, 1, 2], learning_rate=0.5)
    array([[4.],
           [6.],
           [7.]])
    """
    train, query = arguments.as_points(x_train, x_query)
    y = arguments.as_outcomes(y_train, len(train), x_train)
    weights = _as_weights(sample_weight, len(train), x_train)
    counts, single = as_counts(trees, "trees", 0, 10**6)
    rate = as_number(learning_rate, "learning_rate", 0, 1)
    require_memory(2 * len(counts) * len(query), "That many numbers of trees and query points")
    train, y, weights = (part[weights > 0] for part in (train, y, weights))
    if loss not in ("squared", "log"):
        raise ValueError(f"loss must be 'squared' or 'log', but is {loss!r}.")
    if loss == "log" and set(y) != {0, 1}:
        raise ValueError("With loss='log', y_train must hold both 0 and 1, and nothing else.")
    points, y, weights, asked = _merged(train, y, weights, query)
    grower = _Trees(points, weights, as_count(depth, "depth", 1, MAX_DEPTH))

    n, mean = len(y), np.average(y, weights=weights)
    score = np.full(len(points), np.log(mean / (1 - mean)) if loss == "log" else mean)
    found = dict.fromkeys(counts, score.take(asked))
    for count in range(1, max(counts) + 1):
        fit, curvature = score[:n], weights
        if loss == "log":
            fit = 1 / (1 + np.exp(-np.maximum(fit, -700)))  # beyond that, exp overflows
            curvature = weights * fit * (1 - fit)
        residuals = weights * (y - fit)
        leaf = grower.leaves(residuals)
        # One step of Newton's method in each leaf. For squared loss, that is the mean residual.
        total, scale = np.bincount(leaf[:n], residuals), np.bincount(leaf[:n], curvature)
        score += (rate * total / np.where(scale > 1e-150, scale, np.inf)).take(leaf)
        if count in found:
            found[count] = score.take(asked)
    return found[counts[0]] if single else np.array([found[count] for count in counts])


def _as_weights(sample_weight: ArrayLike | None, n: int, x_train: object) -> Array:
    if sample_weight is None:
        return np.ones(n)
    matched = arguments.match_rows(sample_weight, "sample_weight", x_train)
    weights = arguments.as_numbers(matched, "sample_weight")
    if weights.shape != (n,) or weights.min() < 0 or not weights.any():
        raise ValueError(f"sample_weight must be {n} numbers, none negative and not all 0.")
    return weights / weights.max()


def _merged(train: Array, y: Array, weights: Array, query: Array) -> tuple[Array, ...]:
    """Equal points share a leaf, so keep each once: on a weighted grid, a third of them.

    Return the points, those of `train` first; their mean y and weight; and each query's place.
    """
    rows = np.vstack([train, query])
    _, first, kind = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    places = first.argsort().argsort()[kind.ravel()]
    totals = np.bincount(known := places[: len(y)], weights)
    return rows[np.sort(first)], np.bincount(known, weights * y) / totals, totals, places[len(y) :]


class _Trees:
    """Grows regression trees on one table, all the boxes of a level at once.

    Each distinct value of each feature has a bin. Running sums over a box's bins then give the
    gain of every possible split.
    """

    def __init__(self, points: Array, weights: Array, depth: int) -> None:
        """The first `points` have `weights`, and are trained on. The rest are only queries."""
        self.points, train = points, points[: len(weights)]
        values, ranks = zip(*(np.unique(column, return_inverse=True) for column in train.T))
        d, width = len(values), max(map(len, values))
        require_memory(8 * 2**depth * d * width, "Trees of that depth on that many rows")
        self.values = np.array([np.resize(row, width) for row in values])  # of each bin
        self.bins = np.array(ranks) + width * np.arange(d)[:, None]
        self.weights, self.depth = np.tile(weights, d), depth
        self.starts = d * np.arange(len(self.points))  # of each row, in the flattened points
        self.columns = self.points.T.copy()
        self.at_root = self._weigh(self.bins.ravel(), 1)

    def leaves(self, residuals: Array) -> Array:
        """Fit a tree to the weighted residuals. Return the leaf of each point."""
        repeated = np.concatenate([residuals] * len(self.bins))
        feature, cut = self._splits(self.bins.ravel(), repeated, *self.at_root)
        box = (self.columns[feature[0]] > cut[0]).astype(np.intp)
        for level in range(1, self.depth):
            bins = (self.bins + self.values.size * box[: len(residuals)]).ravel()
            feature, cut = self._splits(bins, repeated, *self._weigh(bins, 2**level))
            box += box + (self.points.take(self.starts + feature.take(box)) > cut.take(box))
        return box

    def _weigh(self, bins: Array, boxes: int) -> tuple[Array, Array, Array]:
        """Return which bins are in use, and the weight on each side of a split after each bin."""
        weight = np.bincount(bins, self.weights, boxes * self.values.size)
        weight = weight.reshape(boxes, *self.values.shape)
        left = weight.cumsum(axis=2)
        right = left[..., -1:] - left
        used = weight > 0
        no_split = ~used | (right == 0)
        left[no_split] = right[no_split] = np.inf  # which makes the gain 0
        return used, left, right

    def _splits(
        self, bins: Array, residuals: Array, used: Array, left: Array, right: Array
    ) -> tuple[Array, Array]:
        """Return each box's best feature, and its cut: halfway to the next value in the box."""
        sums = np.bincount(bins, residuals, used.size).reshape(used.shape).cumsum(axis=2)
        gains = (sums**2 / left + (sums[..., -1:] - sums) ** 2 / right).reshape(len(used), -1)
        features, cuts = np.zeros(len(used), np.intp), np.full(len(used), np.inf)
        for box, gain in enumerate(gains):
            if (best := gain[gain.argmax()]) > 0:
                feature, low = divmod(int((gain >= best * (1 - TIE)).argmax()), used.shape[2])
                high = low + 1 + used[box, feature, low + 1 :].argmax()
                below, above = self.values[feature, low], self.values[feature, high]
                middle = below / 2 + above / 2  # rounds up if no float lies between them
                features[box], cuts[box] = feature, middle if middle < above else below
        return features, cuts
