"""Turn what a user's own function returns into arrays, or say what is wrong with it."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from .arguments import LARGEST, Array, all_finite, as_numbers, match_rows


def as_per_point(
    function: Callable[[Array], ArrayLike], x: Array, name: str, low: float = -math.inf
) -> Array:
    """Return `function(x)`, which must be one finite number, at least `low`, for each row of x."""
    result = function(x.copy())
    if np.shape(result) != (len(x),):
        raise ValueError(
            f"{name} returned shape {np.shape(result)} for x of shape {x.shape}, but must return "
            f"({len(x)},): one value per row. x[:, 0] is the first feature."
        )
    values = as_numbers(result, f"{name}(x)")
    if low > -math.inf and values.min() < low:
        raise ValueError(
            f"{name} returned {values.min():g} at x = {x[values.argmin()]}. "
            f"It must be at least {low:g} everywhere."
        )
    return values


def as_probabilities(function: Callable[[Array], ArrayLike], x: Array, n_classes: int) -> Array:
    """Return `function(x)`, which must give each row of x a probability for each class."""
    p = as_numbers(function(x.copy()), "class_probabilities(x)")
    if p.shape != (len(x), n_classes):
        raise ValueError(
            f"class_probabilities returned shape {p.shape}, but must return "
            f"{(len(x), n_classes)}: one row per point and one column per class."
        )
    invalid = np.flatnonzero((p < 0).any(axis=1) | (np.abs(p.sum(axis=1) - 1) > 1e-6))
    if invalid.size:
        raise ValueError(
            f"class_probabilities returned {p[invalid[0]]} in row {invalid[0]}. "
            "Probabilities must be at least 0 and add up to 1."
        )
    return p


def as_fits(result: ArrayLike, levels: list, n_points: int) -> Array:
    """Return a method's result, which must be one finite prediction for each level and point."""
    fits = with_shape(result, (len(levels), n_points))
    if fits.dtype.kind == "f" and not all_finite(fits):
        level, point = np.argwhere(~(np.abs(fits) < LARGEST))[0]
        raise ValueError(
            f"The method predicted {str(fits[level, point]).replace('nan', 'NaN')} at level "
            f"{levels[level]} for row {point} of x_query. Every prediction must be finite: "
            "look for a division by zero, or a mean of no points."
        )
    return fits


def as_codes(predicted: Array, classes: Sequence[object]) -> Array:
    """Return each predicted label's position among the classes."""
    codes = np.full(predicted.shape, -1)
    for code, label in enumerate(classes):
        codes = np.where(predicted == label, code, codes)
    if codes.min() < 0:
        raise ValueError(
            f"The prediction {predicted[codes < 0].tolist()[0]!r} is not one of the classes "
            f"{list(classes)}. Use a method that returns labels, such as lu.knn_classify."
        )
    return codes


def with_shape(result: ArrayLike, shape: tuple[int, ...]) -> Array:
    try:
        predictions = np.asarray(result)
    except ValueError:
        raise ValueError(
            f"The method returned ragged rows. It must return shape {shape}."
        ) from None
    if predictions.shape != shape:
        advice = (
            "one row per level and one column per query point. If your function handles one "
            "level at a time, wrap it in lu.per_level"
            if len(shape) == 2
            else "one prediction per query point. x has one column per feature, so use x[:, 0]"
        )
        raise ValueError(
            f"The method returned shape {predictions.shape}, but must return {shape}: {advice}."
        )
    return predictions


def one_per_point(predicted: ArrayLike, x: ArrayLike, n_points: int) -> Array:
    if np.shape(predicted)[-1:] != (n_points,):
        raise ValueError(
            f"predicted has shape {np.shape(predicted)}, but x has {n_points} rows. "
            "Give one prediction per point, along the last axis."
        )
    if np.ndim(predicted) == 1:
        predicted = match_rows(predicted, "predicted", x)
    return np.asarray(predicted)
