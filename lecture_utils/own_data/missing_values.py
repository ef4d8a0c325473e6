"""Missing values that would change the result: codes such as -999, and gaps that are not random."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .columns import FEW, outcome_columns, pick
from .messages import OpenQuestion, named

SPARSE, SKEWS = "is missing in too many rows", "is missing more often for some values of the target"


def refuse_codes(table: pd.DataFrame) -> None:
    """Refuse a number such as -200 or 999 that lies far from all the others in its column."""
    found: dict[Hashable, list[int]] = {}
    numbers = table.iloc[:, [dtype.kind in "iuf" for dtype in table.dtypes]]
    for name, values in zip(numbers.columns, numbers.to_numpy(float, na_value=np.nan).T):
        values = values[np.isfinite(values)]
        for code in (values.min(), values.max()) if len(values) >= 10 else ():
            nines = code % 1 == 0 and re.fullmatch(r"9+[7-9]|-9+", str(int(code)))
            if code % 1 or not (nines or code < 0):
                continue
            alike = np.isin(
                values, code + np.array([-2, -1, 0, 1, 2] if nines else 0)
            )  # 997, 998 and 999
            rest = np.unique(values[~alike])
            if len(rest) < 2 or not (np.sum(values == code) > 1 or nines and abs(code) >= 99):
                continue
            far = np.abs(rest - code).min() > rest[-1] - rest[0]
            if far or (code <= -9 and rest[0] >= 0 and len(rest) > FEW):
                found.setdefault(name, []).extend(map(int, np.unique(values[alike])))
    if codes := sorted({code for its in found.values() for code in its}):
        raise OpenQuestion(
            f"The column {named(found)} has {named(codes)}, far from the other values.",
            {"If that means missing": {"missing": codes}, "If it is real": {"missing": []}},
        )


def gappy_features(
    table: pd.DataFrame, features: list[Hashable], target: Hashable, task: str
) -> dict[Hashable, str]:
    """Find the features whose gaps would drop over half of the rows, or change the target's mix."""
    known = table[target].notna().to_numpy()
    filled = pick(table, features).notna().to_numpy()[known]
    if filled.all():
        return {}
    z = outcome_columns(table[target][known], task)
    alone = _skews(filled, z)
    found = {name: SKEWS for name, skews in zip(features, alone) if skews}
    # Small gaps add up, so take the other features fullest first, for as long as all is well.
    order = [i for i in np.argsort(-filled.sum(axis=0), kind="stable") if not alone[i]]
    complete = np.logical_and.accumulate(filled[:, order], axis=1)
    skewed, few = _skews(complete, z), complete.mean(axis=0) < 0.5
    few[:1] = False
    fine = np.flatnonzero(~skewed & ~few).max(initial=-1) + 1
    return found | {
        features[i]: SKEWS if s else SPARSE for i, s in zip(order[fine:], skewed[fine:])
    }


def _skews(kept: Array, z: Array) -> Array:
    """For each column of `kept`, say whether those rows' outcomes differ clearly from the whole."""
    count = kept.sum(axis=0).clip(1)
    shift = np.abs(z.T @ kept / count).max(axis=0, initial=0)  # in standard deviations
    return shift > np.maximum(0.1, 3.3 * np.sqrt(1 / count - 1 / len(z)))
