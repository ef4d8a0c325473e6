"""The form of the challenge's answers: a dict with an entry for each table."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lecture_utils._internal.arguments import Array
from lecture_utils.knn import knn_regress

LETTERS = "A", "B", "C", "D", "E"
TRAPS = "none", "subjects", "drift", "shift", "useless"
FEATURES = [f"x{j}" for j in range(1, 9)]
TEST_ROWS = 1000

Columns = Any  # a DataFrame, or a dict of arrays
Tables = Mapping[str, tuple[Columns, Columns]]  # each letter's training rows and test rows
Answer = TypeVar("Answer")


def row_ids(letter: str) -> range:
    """No two tables share an id, so predictions under the wrong letter are noticed."""
    first = TEST_ROWS * (1 + LETTERS.index(letter))
    return range(first, first + TEST_ROWS)


def features(table: Columns, names: list[str] = FEATURES) -> Array:
    """Return the named columns side by side, as an array. The default is x1 to x8."""
    return np.column_stack([table[name] for name in names])


def by_row(test: Columns, predicted: ArrayLike) -> Any:
    """Pair each prediction with the id of its test row, so that the rows may be in any order."""
    if predicted is ...:
        return ...
    ids, values = test["row"], np.squeeze(np.asarray(predicted, dtype=float))
    if values.shape != (len(ids),):
        raise ValueError(
            f"There are {len(ids)} test rows, but the predictions have the shape {values.shape}."
        )
    return dict(zip(np.asarray(ids).astype(int).tolist(), values.tolist()))


def read_predictions(answer: object, tables: Tables) -> tuple[dict[str, Array], list[str]]:
    """Return each table's predictions in the order of its file, and what is wrong with the rest."""
    return _each_table(answer, lambda letter, value: _predictions(letter, value, *tables[letter]))


def read_estimates(answer: object) -> tuple[dict[str, float], list[str]]:
    return _each_table(answer, _estimate)


def read_traps(answer: object) -> tuple[dict[str, str], list[str]]:
    return _each_table(answer, _trap)


def snapshot(answer: Any, depth: int = 2) -> str:
    """Return a text that is the same for equal answers, and that no later cell can change."""
    if depth and (pairs := _pairs(answer)) is not None:
        return repr(sorted((str(key), snapshot(x, depth - 1)) for key, x in pairs.items()))
    return repr(answer.tolist() if isinstance(answer, np.ndarray | np.generic) else answer)


def _pairs(value: Any) -> dict | None:
    """A Series does as well as a dict."""
    is_series = getattr(value, "ndim", 0) == 1 and hasattr(value, "items")
    return dict(value.items()) if is_series or isinstance(value, Mapping) else None


def _each_table(
    answer: object, read: Callable[[str, Any], Answer]
) -> tuple[dict[str, Answer], list[str]]:
    """A table that is left out, or left as `...`, is not answered. That is no fault."""
    pairs = {} if answer is ... else _pairs(answer)
    if pairs is None or not set(pairs) <= set(LETTERS):
        return {}, ['Give a dict whose keys are the letters of the tables, "A" to "E".']
    usable, faults = {}, []
    for letter in (x for x in LETTERS if pairs.get(x, ...) is not ...):
        try:
            usable[letter] = read(letter, pairs[letter])
        except ValueError as fault:
            faults.append(f"Table {letter}: {fault}")
    return usable, faults


def _numbers(values: object, count: int) -> Array:
    try:
        numbers = np.asarray(values, dtype=float).reshape(count)
    except (TypeError, ValueError, OverflowError):
        raise ValueError("give one number" + " for each row" * (count > 1) + ".") from None
    if not (np.abs(numbers) < 1e30).all():
        raise ValueError("a value is missing (NaN), or far too large.")
    return numbers


def _predictions(letter: str, value: object, train: Columns, test: Columns) -> Array:
    pairs, ids = _pairs(value), row_ids(letter)
    if pairs is None or pairs.keys() != set(ids):
        raise ValueError(
            f"give a prediction for each row id from {ids[0]} to {ids[-1]}, as "
            "by_row(test, predicted) does."
        )
    predictions = _numbers([pairs[row] for row in ids], len(ids))
    # Ids cannot help if they were paired with another order. But a real fit resembles a rough one.
    y = np.asarray(train["y"])
    if predictions.std() > 0.3 * y.std():
        rough = knn_regress(features(train), y, features(test), 20)
        if np.corrcoef(predictions, rough)[0, 1] < 0.15:
            raise ValueError(
                "the predictions do not follow the features of their rows. They may be in another "
                "order than the rows given to by_row, or made from other data or other columns."
            )
    return predictions


def _estimate(letter: str, value: object) -> float:
    (estimate,) = _numbers(value, 1)
    if estimate < 0:
        raise ValueError("an MSE cannot be negative.")
    return float(estimate)


def _trap(letter: str, value: object) -> str:
    if not isinstance(value, str) or value.strip().lower() not in TRAPS:
        raise ValueError(f"give one of the words {', '.join(map(repr, TRAPS))}.")
    return value.strip().lower()
