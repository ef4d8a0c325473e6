"""Missing values that would change the result: codes such as -999, and gaps that are not random."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .columns import FEW, outcome_columns, pick
from .messages import OpenQuestion, named

SPARSE, SKEWS = "is missing in too many rows", "is missing more often for some values of the target"
NINES = [10**n - less for n in range(2, 10) for less in (0.01, 0.1, 1, 2, 3)]
USUAL_CODES = np.array([*NINES, *(-code for code in NINES), -7, -8, -9, 888, 8888, 88888]).round(2)


def refuse_codes(table: pd.DataFrame) -> None:
    """Refuse a number such as -200 or 999 that lies far from all the others in its column."""
    found: dict[Hashable, list[float]] = {}
    numbers = table.iloc[:, [dtype.kind in "iuf" for dtype in table.dtypes]]
    cells = numbers.to_numpy(float, na_value=np.nan).T
    lowest = cells.min(axis=1, keepdims=True, where=np.isfinite(cells), initial=0)
    negative_code = (cells == lowest) & (lowest < 0) & (lowest % 1 == 0)  # such as -200 or -32768
    suspects = np.isin(cells, USUAL_CODES) | negative_code
    for place in np.flatnonzero(suspects.any(axis=1)):
        name, column = numbers.columns[place], cells[place]
        values, counts = np.unique(column[np.isfinite(column)], return_counts=True)
        suspect = np.isin(values, column[suspects[place]])
        if counts.sum() < 10 or len(rest := values[~suspect]) < 2:
            continue
        others = rest.repeat(counts[~suspect])
        for code, count in zip(values[suspect], counts[suspect]):
            if _is_code(code, count, others, varied=len(rest) > FEW):
                found.setdefault(name, []).append(float(code) if code % 1 else int(code))
    if codes := sorted({code for its in found.values() for code in its}):
        raise OpenQuestion(
            f"The column {named(found)} has {named(codes)}, far from the other values.",
            {"If that means missing": {"missing": codes}, "If it is real": {"missing": []}},
        )


def _is_code(code: float, count: int, others: Array, varied: bool) -> bool:
    """Judge a suspect that comes up `count` times, by the column's `others` in rising order."""
    gap = max(others[0] - code, code - others[-1]) / (others[-1] - others[0])
    odd_sign = varied and code < 0 <= others[0]
    if odd_sign and count > 1 and (code <= -9 or gap > 0.2):
        return True
    swamps = gap > 0 and count * (code - others.mean()) ** 2 > len(others) * others.var()
    far = gap > 1 or swamps and (odd_sign or varied and code in NINES)
    return bool(far and (count > 1 or odd_sign or abs(code) >= 99))


def gappy_features(
    table: pd.DataFrame, features: list[Hashable], target: Hashable, task: str
) -> dict[Hashable, str]:
    """Find the features whose gaps would drop over half of the rows, or change the target's mix."""
    known = table[target].notna().to_numpy()
    filled = pick(table, features).notna().to_numpy()[known].T
    if filled.all():
        return {}
    z, kept, found = outcome_columns(table[target][known], task), np.ones(known.sum(), bool), {}
    # Small gaps add up, so take the features fullest first, and each only if all stays well.
    for turn, place in enumerate(np.argsort(-filled.sum(axis=1), kind="stable")):
        count = max(1, np.sum(rows := kept & filled[place]))
        shift = np.abs(rows @ z).max() / count  # in standard deviations
        luck = 3.3 * (1 / count - 1 / len(z)) ** 0.5  # a short table is allowed only so much of it
        if shift > np.clip(luck, 0.1, 0.3 if count >= len(z) / 2 else np.inf):
            found[features[place]] = SKEWS
        elif turn and count < len(z) / 2:
            found[features[place]] = SPARSE
        else:
            kept = rows
    return found


def refuse_gaps(gappy: dict[Hashable, str], chosen: list[Hashable]) -> None:
    """A feature that was asked for is never left out, so its gaps have to be refused."""
    if skewing := [name for name, why in gappy.items() if why == SKEWS]:
        rest = [name for name in chosen if name not in skewing]
        raise OpenQuestion(
            f"{named(skewing)} {SKEWS}, so dropping the incomplete rows would change the question. "
            f"If only those rows matter, first use table = table.dropna(subset={skewing[:20]!r}).",
            {"To keep all the rows": {"features": rest}} if rest and rest != chosen else {},
        )
