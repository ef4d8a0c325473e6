"""The table that an experiment returns: a row for each level."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def level_table(levels: list, *, frame: bool = True, **columns: ArrayLike) -> Any:
    """Return a DataFrame indexed by level, or else a structured array with a "level" field."""
    if not frame:
        plain = all(isinstance(level, int | float | np.number) for level in levels)
        index = np.array(levels) if plain else np.fromiter(levels, object)
        fields = {name: np.full(len(index), column) for name, column in columns.items()}
        return structured({"level": index} | fields)
    import pandas as pd

    # Without dtype=object, pandas would turn the levels [1, None] into [1.0, NaN].
    dtype = object if any(level is None for level in levels) else None
    return pd.DataFrame(columns, pd.Index(levels, dtype, name="level", tupleize_cols=False))


def structured(columns: dict[str, np.ndarray]) -> np.ndarray:
    """Return the columns as one array, whose rows can be picked as a DataFrame's can."""
    dtype = [(name, column.dtype) for name, column in columns.items()]
    return np.rec.fromarrays(list(columns.values()), dtype).view(dtype, np.ndarray)
