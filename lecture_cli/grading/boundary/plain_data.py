"""Write values as JSON, and read them back without trusting whoever wrote them.

A number or a string stands for itself, and anything else is a list that starts with its kind.
Reading makes only the kinds named here, so no code of the writer's choosing can run.
"""

import base64
import io
import math
import sys
from collections import namedtuple
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
GENERATORS = "MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"
MOST_ITEMS = 2**25  # in an array, which may claim any shape if one side is 0
LONGEST_RANGE = 10**6


def encode(value: Any, other: Callable[[Any], object]) -> object:
    """Return what `json` can write. `other` encodes any part that is not plain data."""

    def tagged(kind: str, *parts: object) -> list:
        return [kind, *(encode(part, other) for part in parts)]

    pandas = sys.modules.get("pandas")
    match value:
        case np.ma.MaskedArray():
            return tagged("masked", np.asarray(value), np.ma.getmaskarray(value))
        case np.recarray():
            return tagged("records", np.asarray(value))
        case np.generic():
            return tagged("scalar", np.asarray(value))
        case np.ndarray() if value.dtype.hasobject:
            return tagged("objects", value.shape, np.asarray(value).ravel().tolist())
        case np.ndarray():
            np.save(file := io.BytesIO(), value, allow_pickle=False)
            return ["array", base64.b64encode(file.getvalue()).decode()]
        case np.random.Generator():
            return tagged("generator", value.bit_generator.state)
        case None | bool() | float() | str():
            return value
        case Integral():  # Python writes no more than 4,300 decimal digits
            return int(value) if int(value).bit_length() < 64 else ["int", hex(value)]
        case Fraction():
            return tagged("fraction", value.numerator, value.denominator)
        case Real():
            return float(value)
        case Decimal():
            return ["decimal", str(value)]
        case complex():
            return ["complex", value.real, value.imag]
        case bytes():
            return ["bytes", value.hex()]
        case range() if not value[LONGEST_RANGE:]:
            return tagged("range", value.start, value.stop, value.step)
        case dict():
            return tagged("dict", list(value), list(value.values()))
        case tuple() if fields := getattr(value, "_fields", None):
            return tagged("named", fields, tuple(value))
        case list() | tuple() | set() | frozenset():
            return tagged(next(x for x in CONTAINERS if isinstance(value, CONTAINERS[x])), *value)
        case _ if value is ...:
            return ["..."]
        case _ if pandas and isinstance(value, pandas.Index):
            return tagged("index", value.to_numpy(), list(value.names))
        case _ if pandas and isinstance(value, pandas.Series):
            return tagged("series", value.to_numpy(), value.index, value.name)
        case _ if pandas and isinstance(value, pandas.DataFrame):
            columns = [column.to_numpy() for _, column in value.items()]
            return tagged("table", columns, value.index, value.columns)
    return other(value)


def decode(data: Any, other: Callable[..., object]) -> Any:
    """Undo `encode`. `other` gets the kind and the parts of what its partner wrote."""
    if not isinstance(data, list):
        return data
    kind, *parts = (decode(part, other) for part in data)
    if kind in CONTAINERS:
        return CONTAINERS[kind](parts)
    return MAKERS[kind](*parts) if kind in MAKERS else other(kind, *parts)


def _array(text: str) -> np.ndarray:
    return _bounded(
        np.lib.format.read_array(io.BytesIO(base64.b64decode(text)), allow_pickle=False)
    )


def _objects(shape: tuple[int, ...], items: list) -> np.ndarray:
    return _bounded(np.fromiter(items, dtype=object).reshape(shape))


def _bounded(array: np.ndarray) -> np.ndarray:
    if math.prod(filter(None, array.shape)) > MOST_ITEMS:
        raise ValueError("too large an array")
    return array


def _range(*parts: int) -> range:
    if range(*parts)[LONGEST_RANGE:]:
        raise ValueError("too long a range")
    return range(*parts)


def _generator(state: dict) -> np.random.Generator:
    bits = getattr(np.random, GENERATORS[GENERATORS.index(state["bit_generator"])])()
    if not 0 <= state["state"].get("pos", 0) <= 624 or not 0 <= state.get("buffer_pos", 0) <= 4:
        raise ValueError("a place outside the generator's state, which NumPy would not check")
    bits.state = state
    return np.random.Generator(bits)


def _index(values: np.ndarray, names: list) -> object:
    import pandas as pd

    if len(names) > 1:
        return pd.MultiIndex.from_tuples(list(values), names=names)
    return pd.Index(values, name=names[0], tupleize_cols=False)


def _series(values: np.ndarray, index: Any, name: Any) -> object:
    import pandas as pd

    return pd.Series(values, index, name=name)


def _table(values: list[np.ndarray], index: Any, columns: Any) -> object:
    import pandas as pd

    return pd.DataFrame(dict(enumerate(values)), index).set_axis(columns, axis=1)


MAKERS: dict[str, Callable[..., object]] = {
    "...": lambda: ...,
    "int": lambda digits: int(digits, 16),
    "fraction": lambda above, below: Fraction(int(above), int(below)),
    "decimal": Decimal,
    "complex": complex,
    "bytes": bytes.fromhex,
    "range": _range,
    "dict": lambda keys, values: dict(zip(keys, values)),
    "named": lambda fields, values: namedtuple("tuple", fields, rename=True)(*values),
    "array": _array,
    "objects": _objects,
    "scalar": lambda array: np.asarray(array)[()],
    "records": lambda array: np.asarray(array).view(np.recarray),
    "masked": np.ma.MaskedArray,
    "generator": _generator,
    "index": _index,
    "series": _series,
    "table": _table,
}


def update(old: Any, new: Any) -> Any:
    """Change `old` in place to equal `new`, as a function did to its copy. Return what is kept."""
    pandas = sys.modules.get("pandas")
    if isinstance(old, list | tuple) and isinstance(new, list | tuple):
        items = list(map(update, old, new)) if len(old) == len(new) else new
        if isinstance(old, tuple):
            return old if list(map(id, old)) == list(map(id, items)) else new
        old[:] = items
    elif isinstance(old, dict) and isinstance(new, dict):
        kept = {key: update(old.get(key), value) for key, value in new.items()}
        old.clear()
        dict.update(old, kept)
    elif type(old) is not type(new):
        return new
    elif isinstance(old, set):
        old.clear()
        old.update(new)
    elif isinstance(old, np.ndarray) and (old.size, old.dtype) == (new.size, new.dtype):
        if old.shape != new.shape:
            old.resize(new.shape)
        old[...] = new
    elif isinstance(old, np.random.Generator):
        old.bit_generator.state = new.bit_generator.state
    elif pandas and isinstance(old, pandas.Series | pandas.DataFrame):
        old.__init__(new)
    else:
        return new
    return old
