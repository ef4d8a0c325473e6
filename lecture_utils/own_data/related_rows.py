"""Finding related rows by measuring: rows of one subject, of one date, or close in time.

A column, a part of a name or an order in time is suspect if a row's nearest neighbour is its
relative far more often than by chance. It leaks if KNN's error rises once relatives are barred.
"""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .columns import A_DATE, A_LABEL, LEAKS, TOO_MANY, counts, holds_numbers, is_sorted
from .feature_matrix import FeatureEncoder
from .messages import shown
from .preparing import Prepared

QUERIES, KS = 300, np.array([1, 2, 3, 5, 8, 13, 21])  # so the cost is in proportion to the rows
SUSPECTS = 5  # at most so many are tried, the likeliest first
FEWEST, FEW_VALUES = 4, 8  # under four values are a real category, and under eight may well be
# The rise in error that makes a leak: as a ratio, and as a share of the baseline. The less a
# column looks like a subject, the more it takes.
LABEL, LIKELY, UNLIKELY = (1.25, 0.002), (1.5, 0.01), (2, 0.05)


@dataclass
class Relation:
    """Rows are relatives if their `keys` differ by at most `reach`, which is 0 but for time."""

    name: Hashable  # the column, or None for the order of the rows
    keys: Array  # from 0, and negative for a row that has none
    what: str  # completes "rows with …"
    sure: bool  # that it is no real category, or that the order is one of time
    reach: int = 0
    whole: bool = False  # the column itself, and not a part of it
    error: float = 0.0


class _Probe:
    """KNN's leave-one-out error on a sample of rows, with or without their relatives."""

    def __init__(self, data: Prepared) -> None:
        self.rows = np.random.default_rng(0).permutation(data.distinct)
        self.queries = self.rows[:QUERIES]
        encoder = FeatureEncoder(data.x, standardize=True)
        self.x, self.owners = encoder.code(self.rows, self.rows[:0])[0], encoder.owners()
        self.regression = data.task == "regression"
        self.y = data.y if self.regression else pd.factorize(data.y)[0]
        commonest = 1 if self.regression else np.bincount(self.y).max() / len(self.y)
        self.baseline = self.y.var() if self.regression else 1 - commonest
        self.ks = KS[len(self.rows) >= 2 * KS]
        self.nearest, self.losses = self.run()

    def run(self, barred: Relation | None = None, without: int = -1) -> tuple[Array, Array]:
        """Return each query's nearest row, and its loss at the best K. `without` is a feature."""
        used, k, found = self.owners != without, self.ks[-1], []
        # The ramp gives ties to the earlier of the shuffled rows, which favours no relative.
        lengths = np.einsum("ij,ij,j->i", self.x, self.x, used) + np.linspace(0, 1e-7, len(self.x))
        keys = self.rows if barred is None else barred.keys[self.rows]
        blocks = 1 + len(self.queries) * len(self.x) // 2**21
        for block in np.array_split(np.arange(len(self.queries)), min(blocks, len(self.queries))):
            distances = (-2 * used * self.x[block]) @ self.x.T + lengths
            distances[np.abs(keys[block, None] - keys) <= (barred.reach if barred else 0)] = np.inf
            near = np.argpartition(distances, k, axis=1)[:, :k]
            order = np.take_along_axis(distances, near, axis=1).argsort(axis=1)
            found.append(self.rows[np.take_along_axis(near, order, axis=1)])
        neighbors = np.vstack(found)
        theirs, own = self.y[neighbors], self.y[self.queries, None]
        if self.regression:
            losses = (theirs.cumsum(axis=1)[:, self.ks - 1] / self.ks - own) ** 2
        else:
            votes = (theirs[:, :, None] == theirs[:, None]).cumsum(axis=2)
            winners = np.column_stack([votes[:, :k, k - 1].argmax(axis=1) for k in self.ks])
            losses = 1.0 * (np.take_along_axis(theirs, winners, axis=1) != own)
        return neighbors[:, 0], losses[:, losses.mean(axis=0).argmin()]

    def share(self, relation: Relation, nearest: Array) -> float:
        """Return how often the nearest row is a relative, or 0 if chance comes near that."""
        keys, ordered = relation.keys[self.queries], np.sort(relation.keys[self.rows])
        share = np.mean(np.abs(keys - relation.keys[nearest]) <= relation.reach)
        relatives = np.searchsorted(ordered, keys + relation.reach, "right") - 1
        chance = np.mean(relatives - np.searchsorted(ordered, keys - relation.reach)) / len(ordered)
        least = max(0.05 if relation.sure else 0.15, min(3 * chance, 0.5 + chance))
        return float(share) if share >= least else 0.0

    def rises(self, before: Array, after: Array, by: tuple[float, float]) -> bool:
        rise = after - before
        luck = 1.645 * rise.std() / len(rise) ** 0.5  # passed one time in twenty
        return bool(rise.mean() > max((by[0] - 1) * before.mean(), by[1] * self.baseline, luck))


def find_relation(data: Prepared) -> Relation | None:
    """Return the relation that shuffled folds would leak through most, if there is one."""
    if len(data.distinct) < 20 or not (relations := list(_relations(data))):
        return None
    probe = _Probe(data)
    shares = [(probe.share(relation, probe.nearest), relation) for relation in relations]
    shares.sort(key=lambda pair: (pair[1].sure, pair[0]), reverse=True)
    suspects = [relation for share, relation in shares if share or _is_numbering(relation, data)]
    kinds = [[each for each in suspects if bool(each.reach) == timed] for timed in (False, True)]
    leaks = [each for kind in kinds for each in kind[:SUSPECTS] if _leaks(each, data, probe)]
    if not leaks:
        return None
    # Of those that remove most of the leak, take groups before time, and small groups before large.
    for each in leaks:  # a part of a name is no category
        each.sure |= not (each.whole or each.reach)
    leaks = [each for each in leaks if each.sure or not each.reach] or leaks
    enough = [each for each in leaks if each.error >= max(each.error for each in leaks) / 1.5]
    return max(enough, key=lambda each: (each.sure, not each.reach, each.keys.max()))


def _leaks(relation: Relation, data: Prepared, probe: _Probe) -> bool:
    """Measure a suspect. Also set its `error`, and make it `sure` if the measurement settles it."""
    place = data.x.columns.get_loc(relation.name) if relation.name in data.x else -1
    alone = place >= 0 and data.x.shape[1] == 1
    nearest, before = (probe.nearest, probe.losses) if place < 0 else probe.run(without=place)
    outsiders, after = probe.run(relation, without=place)
    share, relation.error = 0 if alone else probe.share(relation, nearest), after.mean()
    if relation.sure:
        by = LABEL if relation.whole else LIKELY
        return not alone and (
            probe.rises(before, after, by) or probe.rises(probe.losses, after, by)
        )
    if relation.reach:
        if share >= 0.6 and probe.rises(before, after, UNLIKELY):
            return True
        # With a counter as a feature, a random walk leaks, but a trend with noise on it does not.
        counter = place >= 0 and _walks(data) and counts(data.x.iloc[:, place])
        return counter and probe.rises(probe.losses, probe.run(relation)[1], UNLIKELY)

    keys, count = relation.keys, relation.keys.max() + 1
    many = count > 12 and 2 * count**2 >= len(keys)  # subjects are many, with few rows each
    numeric, numbering = holds_numbers(data.columns[relation.name]), _is_numbering(relation, data)
    spaced = numeric and np.ptp(data.columns[relation.name].dropna().to_numpy(float)) > 2 * count
    by = LIKELY if numbering or many and not spaced else UNLIKELY
    # Close values of a quantity, unlike close labels, go with similar rows or similar outcomes.
    apart = np.median(np.abs(keys[probe.queries] - keys[outsiders]))
    ordered = numeric and apart <= max(1, count / 8)
    if share >= (0.8 if ordered or count < FEW_VALUES else 0.3) and probe.rises(before, after, by):
        relation.sure = many and share >= 0.6 and not ordered
        return True
    # The other features do not give the subject away, but the column itself may.
    if place < 0 or not (many or numbering):
        return False
    with_it = probe.run(relation)[1]
    if numeric and with_it.mean() < 0.7 * after.mean():  # close values help, so it is a quantity
        return False
    return probe.rises(probe.losses, min(after, with_it, key=np.mean), by)


def _is_numbering(relation: Relation, data: Prepared) -> bool:
    """Subjects are often numbered from 1, and listed one after another."""
    in_turn = relation.whole and np.count_nonzero(np.diff(relation.keys)) == relation.keys.max()
    return bool(in_turn and data.columns[relation.name].isin([1, "1"]).any())


def _walks(data: Prepared) -> bool:
    """Say whether the outcome moves further in two rows than in one, as noise does not."""
    y = data.y if data.task == "regression" else pd.factorize(data.y)[0]
    return bool(np.var(y[2:] - y[:-2]) > 1.5 * np.var(np.diff(y)))


def _relations(data: Prepared) -> Iterator[Relation]:
    """Yield every way in which rows might be related."""
    # Holding out a key that is nearly the class itself would raise any error.
    fewest = 0 if data.task == "regression" else 2 * len(set(data.y))
    n, seen, rising = len(data.y), set(), []
    # So would a stretch of a table that is sorted by its target. Two classes may take turns.
    turns = data.task != "regression" and fewest == 4 and np.sum(data.y[1:] != data.y[:-1]) > 1
    may_be_time = turns or not is_sorted(data.y, data.task)
    for name, column in data.columns.items():
        why = data.concerns[name]
        is_label = why in (A_LABEL, A_DATE, LEAKS, TOO_MANY)
        if not why and holds_numbers(column):  # through NumPy, for tables of thousands of columns
            numbers = column.to_numpy(float, na_value=np.nan)
            steps, distinct = np.diff(numbers), len(pd.unique(numbers))
            if distinct >= FEW_VALUES and (steps.min() >= 0 or steps.max() <= 0):
                rising.append(name)
            if (numbers % 1 > 0).any() or not FEWEST <= distinct <= 0.9 * n:
                continue
        for values, what, whole in _groupings(name, column, data):
            keys = _keys(values, n)
            sizes = np.bincount(keys[keys >= 0], minlength=1)
            least = max(fewest, FEWEST if whole else FEW_VALUES)
            fits = len(sizes) >= least and sizes[sizes > 1].sum() >= n / 5 and sizes.max() <= n / 2
            if fits and (mark := (is_label, hash(pd.factorize(keys)[0].tobytes()))) not in seen:
                seen.add(mark)
                yield Relation(name, keys, what, is_label, whole=whole)
    for name, ways in data.dates.items():
        for keys in (_keys(days, n) for days in ways):
            if keys.max() >= 2 * FEW_VALUES and np.mean(keys >= 0) > 0.9:
                what = f"nearby dates in {shown(name)}"
                yield Relation(name, keys, what, sure=True, reach=max(1, keys.max() // 20))
    # A table that is sorted by a measurement is not in order of time, unless its outcome walks.
    counters = [name for name in rising if name in data.x and counts(data.x[name])]
    if may_be_time and (counters or not rising or _walks(data)):
        name = [None, *rising, *counters][-1]
        yield Relation(name, np.arange(n), "nearby places in the table", False, n // 20)


def _groupings(
    name: Hashable, column: pd.Series, data: Prepared
) -> Iterator[tuple[pd.Series, str, bool]]:
    """Yield a column's values, or a part of each; their description; and whether they are whole."""
    column = column.reset_index(drop=True)
    yield column, f"the same {shown(name)}", True
    if name in data.dates:
        for days in (days for days in data.dates[name] if days.dtype.kind == "M"):
            yield days.dt.normalize(), f"the same day in {shown(name)}", False
    elif column.dtype.kind in "OU" and len(words := column.dropna().unique()) > FEW_VALUES:
        codes = pd.Index(words).get_indexer(column)
        for pattern in (r"[^\W_]+", r"[^\W\d_]+|\d+"):  # S07_trial3 as S07, trial3; then S, 07, …
            if (size := len(re.findall(pattern, str(words[0])))) not in range(2, 9):
                continue
            pieces = [tuple(re.findall(pattern, str(word))) for word in words]
            cuts = [slice(-1), slice(1, None), *(slice(i, i + 1) for i in range(size))]
            for cut in [*cuts, *(slice(i) for i in range(2, size - 1))]:
                parts = pd.factorize(pd.Series(map(itemgetter(cut), pieces)))[0]
                example = f"{shown(' '.join(pieces[0][cut]))} in {shown(str(words[0]))}"
                what = f"the same part of {shown(name)} (such as {example})"
                yield pd.Series(parts[codes])[codes >= 0], what, False


def _keys(values: pd.Series, n: int) -> Array:
    """Number the values in their order. A row with no value gets a key far from all others."""
    keys = -n * np.arange(1, n + 1)
    values = values.dropna()
    keys[values.index] = pd.factorize(values, sort=values.dtype != object)[0]
    return keys
