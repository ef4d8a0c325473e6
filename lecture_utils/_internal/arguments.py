"""Turn what a student passes in into arrays, or say what is wrong with it.

One rule holds for pandas input: columns match by name and rows by index, or the call is refused.
Two indexes that are no reordering of each other go by position.
"""

import math
import numbers
import reprlib
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from typing import TypeGuard, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray
LARGEST = 1e150  # beyond this, squared distances and squared errors overflow
Levels = object  # one value of a method's knob, which may be anything, or a sequence of them
Points = ArrayLike | Sequence[object]  # numbers, or whatever a metric function can compare
T = TypeVar("T")


def as_numbers(values: ArrayLike, name: str) -> Array:
    """Return `values` as finite floats in at most two dimensions, one row per point."""
    try:
        array = np.atleast_1d(np.asarray(values))
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths. Make them equally long.") from None
    if array.ndim > 2:
        raise ValueError(f"{name} has shape {array.shape}. Give it one row per point.")
    if array.size == 0:
        raise ValueError(f"{name} is empty. Give at least one point, with at least one value.")
    if array.dtype.kind in "mM":
        raise ValueError(f"{name} holds dates or times. Convert them to numbers, such as days.")
    if array.dtype.kind not in "biuf":
        refuse_sparse(values, name)
        for place, value in np.ndenumerate(np.atleast_1d(np.asarray(values, dtype=object))):
            if not isinstance(value, numbers.Real | np.bool_):
                raise ValueError(
                    f"{name} has {value!r} in {_place(values, place)}, where a number belongs. "
                    "Replace it with a number, or leave out that row or column."
                )
    array = array.astype(float, copy=False)
    if not all_finite(array):
        place = tuple(np.argwhere(~(np.abs(array) < LARGEST))[0])
        raise ValueError(
            f"{name} has {str(array[place]).replace('nan', 'NaN')} in {_place(values, place)}. "
            f"Every value must be finite (below {LARGEST:g}): drop that row or fill it in."
        )
    return array


def all_finite(array: Array) -> bool:
    """Are these floats all below `LARGEST` in size? Every repeat of an experiment asks, often."""
    if array.size < 2000 and float(np.vdot(array, array)) < LARGEST:  # one quick call, if few
        return True
    return bool(array.min() > -LARGEST and array.max() < LARGEST)


def refuse_sparse(values: object, name: str) -> None:
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is a sparse matrix. Make it dense with {name}.toarray().")


def _place(values: ArrayLike, place: tuple[int, ...]) -> str:
    row = f"row {place[0]} (counting from 0)"
    return f"{row}, column {values.columns[place[1]]!r}" if hasattr(values, "columns") else row


def as_features(x: ArrayLike, name: str, n_features: int | None = None) -> Array:
    """Return x with shape (points, features). One-dimensional x is one feature."""
    array = as_numbers(x, name)
    array = array.reshape(len(array), -1)
    if n_features is not None and array.shape[1] != n_features:
        raise ValueError(
            f"{name} has {array.shape[1]} feature(s), but should have {n_features}. "
            "Give one row per point and one column per feature: a single point is [[x1, x2]]."
        )
    return array


def as_points(x_train: Points, x_query: Points, any_kind: bool = False) -> tuple[Array, Array]:
    """Return both as features. The columns of two DataFrames are matched by name.

    With `any_kind`, points that are not numbers are passed on as they are.
    """
    if any_kind:
        train, query = as_objects(x_train, x_query)
        if not all(item is None or isinstance(item, int | float) for item in train.flat):
            return train, query
    train = as_features(cast(ArrayLike, x_train), "x_train")
    matched = match_columns(cast(ArrayLike, x_query), "x_query", x_train)
    return train, as_features(matched, "x_query", train.shape[1])


def as_objects(x_train: object, x_query: object) -> tuple[Array, Array]:
    """Return points of any kind, such as strings, for a metric function to compare."""
    refuse_sparse(x_train, "x_train")
    refuse_sparse(x_query, "x_query")
    x_query = match_columns(x_query, "x_query", x_train)
    train, query = (np.atleast_1d(np.asarray(x, dtype=object)) for x in (x_train, x_query))
    if len(query) == 0:
        raise ValueError("x_query is empty. Give at least one point.")
    if hasattr(x_train, "columns") and train.shape[1] > 1 and query.shape[1:] != train.shape[1:]:
        raise ValueError(
            f"x_query has shape {query.shape}, but x_train has {train.shape[1]} columns. Give one "
            "row per point and one column per feature: a single row is table.iloc[[0]]."
        )
    return train, query


def match_columns(x: T, name: str, model: object, model_name: str = "x_train") -> T:
    """Return x with its columns in the order of `model`'s, if both are DataFrames."""
    if not (hasattr(x, "columns") and hasattr(model, "columns")):
        return x
    have, want = list(x.columns), list(model.columns)
    if (order := _reordering(have, want, f"{name}'s columns", model_name)) is not None:
        return x.iloc[:, order] if hasattr(x, "iloc") else x[want]  # type: ignore[index]
    # A DataFrame made from a bare array has no names to go by.
    if list(range(len(want))) in (have, want) and set(have).isdisjoint(want):
        return x
    raise ValueError(
        f"{name} has the features {reprlib.repr(have)}, but {model_name} has "
        f"{reprlib.repr(want)}. Give both the same columns."
    )


def match_rows(values: T, name: str, x: object) -> T:
    """Return `values` with its rows in the order of x's, if one index reorders the other."""
    if not (hasattr(values, "iloc") and hasattr(values, "index") and hasattr(x, "iloc")):
        return values
    order = _reordering(list(values.index), list(x.index), f"{name}'s rows", "x")  # type: ignore[attr-defined]
    return values if order is None else values.iloc[order]


def _reordering(have: list, want: list, what: str, model_name: str) -> list[int] | None:
    """Return the positions that put the labels `have` in the order `want`, or None if none do."""
    # NaN is a label like any other, though it does not equal itself.
    have, want = ([None if _is_nan(label) else label for label in part] for part in (have, want))
    if have == want:
        return list(range(len(have)))
    if Counter(have) != Counter(want):
        return None
    position = {label: place for place, label in enumerate(have)}
    if len(position) < len(have):
        raise ValueError(
            f"{what} are in another order than those of {model_name}, and cannot be matched, "
            f"because the label {Counter(have).most_common(1)[0][0]!r} repeats. Put both in the "
            "same order, or make the labels unique."
        )
    return [position[label] for label in want]


def _is_nan(label: object) -> bool:
    return isinstance(label, float) and math.isnan(label)


def as_outcomes(y: ArrayLike, n_rows: int, x_train: object = None) -> Array:
    """Return numerical training outcomes with shape (n_rows,), in the order of `x_train`."""
    return _one_per_row(as_numbers(match_rows(y, "y_train", x_train), "y_train"), n_rows)


def as_labels(y: ArrayLike, n_rows: int, x_train: object = None) -> tuple[Array, Array]:
    """Return the sorted classes, and the position among them of each row of `x_train`."""
    refuse_sparse(y, "y_train")
    y = match_rows(y, "y_train", x_train)
    # Going through objects stops NumPy from turning ["a", nan] into the text "nan".
    labels = y if isinstance(y, np.ndarray) else np.asarray(y, dtype=object)
    labels = _one_per_row(np.atleast_1d(labels), n_rows)
    distinct = set(labels) if labels.dtype == object else set()
    if any(map(_is_missing, distinct)) if distinct else (labels != labels).any():
        row = next(row for row, label in enumerate(labels) if _is_missing(label))
        raise ValueError(
            f"y_train has a missing label in row {row} (counting from 0). "
            "Drop that row or give it a label."
        )
    if distinct and all(isinstance(label, numbers.Real | np.bool_) for label in distinct):
        labels = np.array(labels.tolist())
    try:
        return np.unique(labels, return_inverse=True)
    except TypeError:
        kinds = " and ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"y_train mixes labels of type {kinds}. Use one type.") from None


def _is_missing(label: object) -> bool:
    """NaN and NaT do not equal themselves, and pandas' NA does not even answer."""
    same = label == label
    return label is None or not (isinstance(same, bool | np.bool_) and same)


def _one_per_row(y: Array, n_rows: int) -> Array:
    if y.shape[1:] not in [(), (1,)]:
        raise ValueError(f"y_train has shape {y.shape}. Give one outcome per row of x_train.")
    if len(y) != n_rows:
        raise ValueError(
            f"x_train has {n_rows} rows but y_train has {len(y)}. Give them the same length."
        )
    return y.ravel()


def as_number(value: object, name: str, low: float, high: float = math.inf, why: str = "") -> float:
    """Return one finite number from `low` to `high`. `why` explains the upper limit."""
    if not _is_within(value, low, high):
        raise ValueError(_out_of_range(value, name, "a number", low, high, why))
    return float(value)


def as_count(value: object, name: str, low: int, high: float = math.inf, why: str = "") -> int:
    """Return one whole number from `low` to `high`. `why` explains the upper limit."""
    if not (_is_within(value, low, high) and value == int(value)):
        raise ValueError(_out_of_range(value, name, "a whole number", low, high, why))
    return int(value)


def as_counts(
    values: Levels, name: str, low: int, high: int, why: str = ""
) -> tuple[list[int], bool]:
    """Return `as_levels(values)`, of which each must be a whole number from `low` to `high`."""
    counts, single = as_levels(values, name)
    # Every repeat of an experiment comes through here, so plainly good values skip the full check.
    if not (set(map(type, counts)) == {int} and min(counts) >= low and max(counts) <= high):
        counts = [as_count(count, name, low, high, why) for count in counts]
    return counts, single


def _is_within(value: object, low: float, high: float) -> TypeGuard[float]:
    # Concrete types, since this runs for every K of every repeat and numbers.Real is slow to test.
    if isinstance(value, bool) or not isinstance(value, (int, float, np.integer, np.floating)):
        return False
    return bool(low <= value <= high and value < math.inf)


def _out_of_range(value: object, name: str, kind: str, low: float, high: float, why: str) -> str:
    shown = value.item() if isinstance(value, np.generic) else value
    span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    return f"{name} must be {kind} {span}{f' ({why})' if why else ''}, but is {shown!r}."


def as_levels(levels: Levels, name: str = "levels") -> tuple[list, bool]:
    """Return the levels as a list, and whether a single level was given in place of a sequence."""
    if isinstance(levels, np.ndarray):
        levels = levels.tolist()
    if isinstance(levels, str) or not isinstance(levels, Iterable):
        return [levels], True
    if isinstance(levels, Sized):
        require_memory(5 * len(levels), f"That many values of {name}")  # as Python objects
    values = list(levels)
    if not values:
        raise ValueError(f"{name} is empty. Give one value, or a list of values.")
    return values, False


def require_memory(n_numbers: float, what: str) -> None:
    """Refuse at once to hold more numbers than this computer has room for."""
    needed = 8 * n_numbers / 1e9
    if needed < 0.5:  # too little to be worth asking
        return
    try:
        import psutil
    except ImportError:  # in a browser, where NumPy's MemoryError has to do
        return
    if needed > (present := psutil.virtual_memory().total / 1e9):
        raise ValueError(
            f"{what} would need about {needed:,.0f} GB of memory, and this computer has "
            f"{present:,.0f} GB. Ask for fewer."
        )
