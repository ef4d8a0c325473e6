"""Finding related rows by measuring: rows of one subject, of one date, or close in time.

A column, a part of a name or an order leaks if KNN's error rises once a row's relatives are barred.
So would a real category or a sorted table, which the pattern of the rows has to rule out.
"""

import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from operator import itemgetter
from statistics import median_low

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .columns import A_DATE, A_LABEL, LEAKS, SUBJECT, TOO_MANY, holds_numbers
from .feature_matrix import FeatureEncoder
from .messages import shown
from .preparing import Prepared
from .series import clocks, drifts

QUERIES, KS = 300, np.array([1, 2, 3, 5, 8, 13, 21])  # so the cost is in proportion to the rows
SUSPECTS = 6  # at most so many are measured, the likeliest first
SURE, LIKELY, UNLIKELY = 1.25, 1.5, 2  # the rise that makes a leak, by how like a subject it is


@dataclass(eq=False)
class Relation:
    name: Hashable  # the column. For the order of the rows, one that may name subjects, or None
    keys: Array  # from 0 in the values' order, and negative for a row that has none
    what: str  # completes "rows with …"
    sure: bool  # that it is no real category, or that the order is one of time
    timed: bool = False
    whole: bool = False  # the column itself, and not a part of it
    error: float = 0.0

    @cached_property
    def groups(self) -> Array:
        """Relatives share a key or, in time, a tenth of the keys."""
        return 10 * self.keys // (self.keys.max() + 1) if self.timed else self.keys

    @cached_property
    def sizes(self) -> Array:
        return np.bincount(self.groups[self.groups >= 0])

    @property
    def chance(self) -> float:
        """The chance that two rows are relatives."""
        return float(np.sum(self.sizes**2) / len(self.keys) ** 2)

    @cached_property
    def listed(self) -> bool:
        """Subjects are often listed in turn, with about as many rows each."""
        sizes, changes = self.sizes, np.count_nonzero(np.diff(self.keys))
        even = sizes.std() < (0.75 if len(sizes) > 12 else 0.4) * sizes.mean()
        return bool(self.whole and even and 3 * changes < len(self.keys))


class _Probe:
    """KNN's leave-one-out error on a sample of rows, with or without their relatives."""

    def __init__(self, data: Prepared) -> None:
        self.rows = np.random.default_rng(0).permutation(data.distinct)
        self.queries, self.ks = self.rows[:QUERIES], KS[len(self.rows) >= 2 * KS]
        encoder = FeatureEncoder(data.x, standardize=True)
        self.x, self.owners = encoder.code(self.rows, self.rows[:0])[0], encoder.owners
        self.regression = data.task == "regression"
        self.y = data.y if self.regression else pd.factorize(data.y)[0]
        self.slight = 0.002 * (self.y.var() if self.regression else 1)  # as a rise in error
        self.voters, self.losses = self.run()

    def run(self, barred: Relation | None = None, without: int = -1) -> tuple[Array, Array]:
        """Return each query's neighbours and loss, at the best K. `without` is a feature."""
        used, k, found = self.owners != without, self.ks[-1], []
        # The ramp gives ties to the earlier of the shuffled rows, which favours no relative.
        lengths = np.einsum("ij,ij,j->i", self.x, self.x, used) + np.linspace(0, 1e-7, len(self.x))
        groups = barred.groups[self.rows] if barred else self.rows
        blocks = min(1 + len(self.queries) * len(self.x) // 2**18, len(self.queries))
        for block in np.array_split(np.arange(len(self.queries)), blocks):
            distances, own = (-2 * used * self.x[block]) @ self.x.T + lengths, groups[block, None]
            distances[own == groups] = np.inf
            if barred and barred.timed:  # forecast the later half, and the earlier one backwards
                distances[(groups > own) == (own >= 5)] = np.inf
            near = np.argpartition(distances, k, axis=1)[:, :k]
            order = np.take_along_axis(distances, near, axis=1).argsort(axis=1)
            found.append(self.rows[np.take_along_axis(near, order, axis=1)])
        theirs, own = self.y[neighbors := np.vstack(found)], self.y[self.queries, None]
        if self.regression:
            losses = (theirs.cumsum(axis=1)[:, self.ks - 1] / self.ks - own) ** 2
        else:
            votes = (theirs[:, :, None] == theirs[:, None]).cumsum(axis=2)
            winners = np.column_stack([votes[:, :k, k - 1].argmax(axis=1) for k in self.ks])
            losses = 1.0 * (np.take_along_axis(theirs, winners, axis=1) != own)
        best = losses.mean(axis=0).argmin()
        return neighbors[:, : self.ks[best]], losses[:, best]

    def share(self, relation: Relation, neighbors: Array, times: float) -> float:
        """Return the share of the neighbours that are relatives, or 0 if under `times` chance."""
        groups = relation.groups
        share = float(np.mean(groups[neighbors] == groups[self.queries, None]))
        return share if share >= np.clip(times * relation.chance, 0.03, 0.8) else 0

    def rises(self, losses: Array, times: float) -> bool:
        rise = np.sqrt(losses) - np.sqrt(self.losses)  # one huge square would pass for luck
        luck = 1.645 * rise.std() / len(rise) ** 0.5  # passed one time in twenty
        least = max(times * self.losses.mean(), self.losses.mean() + self.slight)
        return bool(rise.mean() > luck and losses.mean() > least)


def find_relation(data: Prepared) -> Relation | None:
    """Return the relation that shuffled folds would leak through most, if there is one."""
    if len(data.distinct) < 20:
        return None
    probe = cache(lambda: _Probe(data))
    shares = {each: probe().share(each, probe().voters, 1.5) for each in _relations(data)}
    suspects = [each for each in shares if shares[each] or each.listed or each.timed]
    suspects.sort(key=lambda each: (each.sure, shares[each] - each.chance), reverse=True)
    leaks = [each for each in suspects[:SUSPECTS] if _leaks(each, data, probe())]
    leaks = [each for each in leaks if each.sure] or leaks  # a category may hold several subjects
    # Of those that remove most of the leak: groups before time, whole values, then small groups.
    enough = [each for each in leaks if each.error >= max(each.error for each in leaks) / 1.5]
    found = max(enough, key=lambda r: (not r.timed, r.whole, r.keys.max()), default=None)
    return found if found and found.timed else _order(data, probe, found) or found


def _order(data: Prepared, probe: Callable[[], _Probe], found: Relation | None) -> Relation | None:
    """Look for a series with no dates, along each column that may count time and down the rows."""
    orders = {
        Relation(name, _keys(times), f"nearby values of {shown(name)}", sure, True, True): dated
        for name, times, sure, dated in islice(clocks(data.columns), SUSPECTS)
    }
    places, what = np.arange(len(data.y)), "nearby places in the table"
    orders[Relation(found and found.name, places, what, sure=False, timed=True)] = False
    for order, dated in orders.items():
        rival = None if found and order.whole and found.name == order.name else found
        possible = order.keys.max() >= 16 and not (rival and rival.sure)
        if possible and (dated or drifts(data, order.keys)):
            # Subjects that are listed in turn drift too, so a mere order has to leak far more.
            least = rival.error * (1 / LIKELY if order.sure else 3) if rival else 0
            least = max(least, LIKELY * probe().losses.mean() + probe().slight)
            if probe().run(order)[1].mean() > least:
                return order
    return None


def _leaks(relation: Relation, data: Prepared, probe: _Probe) -> bool:
    """Measure a suspect. Also set its `error`, and make it `sure` if the measurement settles it."""
    keys, (outsiders, barred) = relation.keys, probe.run(relation)
    relation.error = barred.mean()
    rises = probe.rises(barred, LIKELY if relation.timed else SURE)
    if relation.sure or not (rises or relation.listed):
        return rises
    column, neighbors, dropped = data.columns[relation.name], probe.voters, barred
    if relation.name in data.x:
        place = list(data.x).index(relation.name)
        neighbors, (outsiders, dropped) = probe.run(None, place)[0], probe.run(relation, place)
    known = probe.share(relation, neighbors[:, :1], 5)  # the other features give the subject away
    numeric, sizes = holds_numbers(column), relation.sizes
    many = len(sizes) > 12 and 2 * len(sizes) ** 2 >= len(keys)
    # Close values of a quantity, unlike close labels, go with similar outcomes or similar rows.
    if numeric and barred.mean() < 0.7 * dropped.mean() and known < 0.6:
        return bool(relation.listed and column.min() == 1) and probe.rises(dropped, LIKELY)
    apart = np.median(np.abs(keys[probe.queries] - keys[outsiders[:, 0]]))
    quantity = numeric and apart <= max(1, len(sizes) / 8)
    relation.sure = not relation.whole or many and known >= 0.6 and not quantity
    after, even = min(barred, dropped, key=np.mean), sizes.std() < 0.75 * sizes.mean()
    if relation.listed or even and (many or SUBJECT.fullmatch(str(relation.name))):
        return probe.rises(after, SURE if many and relation.sure else LIKELY)
    possible = known >= 0.5 and (even or many) or many and not numeric
    return bool(possible) and probe.rises(after, UNLIKELY)


def _relations(data: Prepared) -> Iterator[Relation]:
    """Yield every way in which rows might be related."""
    n, features, seen = len(data.y), list(data.x), set()
    classes = np.zeros(n, int) if data.task == "regression" else pd.factorize(data.y)[0]
    floats = data.columns.iloc[:, [dtype.kind == "f" for dtype in data.columns.dtypes]]
    numbers = floats.to_numpy(float, na_value=0)
    measured = set(floats.columns[(numbers != numbers.round()).any(axis=0)])
    for name in data.columns:
        is_label = data.concerns[name] in (A_LABEL, A_DATE, LEAKS, TOO_MANY)
        if name in measured and not is_label or features == [name]:
            continue
        for values, what, whole in _groupings(name, data.columns[name], data):
            if (mark := (is_label, hash(pd.factorize(values)[0].tobytes()))) in seen:
                continue
            sizes = np.bincount((keys := _keys(values))[keys >= 0], minlength=1)
            # Two or three values are a real category, unless the column's name says otherwise.
            least = 2 if whole and is_label else 3 if SUBJECT.fullmatch(str(name)) else 4
            if len(sizes) >= least and sizes[sizes > 1].sum() >= n / 5:
                seen.add(mark)
                if not _holds_most(keys, classes):
                    sure = is_label and len(sizes) >= 4 and (whole or name in data.dates)
                    yield Relation(name, keys, what, sure, whole=whole)
    for name, ways in data.dates.items():
        for keys in (_keys(days.reindex(range(n))) for days in ways):
            if keys.max() >= 16 and np.mean(keys >= 0) > 0.9:
                yield Relation(name, keys, f"nearby dates in {shown(name)}", sure=True, timed=True)


def _holds_most(keys: Array, classes: Array) -> bool:
    """Say whether one group has most of each class. Holding it out would raise any error."""
    pairs, sizes = np.unique(keys * len(keys) + classes, return_counts=True)
    np.maximum.at(largest := np.zeros(len(keys)), pairs % len(keys), sizes)
    return bool(largest.sum() > 0.7 * len(keys))


def _groupings(
    name: Hashable, column: pd.Series, data: Prepared
) -> Iterator[tuple[pd.Series | Array, str, bool]]:
    """Yield a column's values, or a part of each; their description; and whether they are whole."""
    yield column, f"the same {shown(name)}", True
    if name in data.dates:
        for days in (days for days in data.dates[name] if days.dtype.kind == "M"):
            day = days.dt.normalize().reindex(range(len(column)))
            yield day, f"the same day in {shown(name)}", False
    elif column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        distinct = np.unique(numbers[np.isfinite(numbers)])
        for step in (10, 100, 1000):  # 703 is subject 7's third trial, if no chance explains it
            ends = np.unique(distinct % step)
            by_chance = min(1, len(ends) / step) ** len(distinct)
            if 1 < len(ends) >= ends[-1] and by_chance < 1e-4:
                what = f"the same {shown(name)} but for its last digits"
                yield np.floor(numbers / step), what, False
    elif column.dtype.kind in "OU" and column.nunique() > 8 > str(column.iloc[0]).count(" "):
        codes, words = pd.factorize(column.to_numpy())
        for pattern in (r"[^\W_]+", r"[^\W\d_]+|\d+"):  # S07_trial3 as S07, trial3; then S, 07, …
            if (size := median_low(len(re.findall(pattern, str(x))) for x in words[:25])) < 2:
                continue
            pieces = list(map(tuple, map(re.compile(pattern).findall, map(str, words))))
            varied = [i for i in range(size) if len({x[i : i + 1] for x in pieces[:500]}) > 1][:12]
            cuts = [slice(start, i + 1) for i in varied for start in (i, 0)]
            for cut in [*cuts, slice(-1), *(slice(i + 1, None) for i in varied[:1])]:
                parts = pd.factorize(np.fromiter(map(itemgetter(cut), pieces), object))[0]
                i = next((i for i, its in enumerate(pieces) if its[cut]), 0)
                example = f"{shown(' '.join(pieces[i][cut]))} in {shown(str(words[i]))}"
                what = f"the same part of {shown(name)} (such as {example})"
                yield np.where(codes < 0, np.nan, parts[codes]), what, False


def _keys(values: pd.Series | Array) -> Array:
    """Number the values in their order. Each row with no value gets a negative key of its own."""
    codes = pd.factorize(values, sort=values.dtype != object)[0]
    return np.where(codes < 0, -1 - np.arange(len(codes)), codes)
