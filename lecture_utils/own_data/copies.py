"""Telling copied rows from rows that are equal by chance."""

from collections.abc import Iterable
from statistics import median_low

import numpy as np
import pandas as pd

from .._internal.arguments import Array


def equal_rows(columns: Iterable[pd.Series]) -> tuple[Array, bool]:
    """Return the position of each row's first equal, and whether equal rows are copies."""
    rng, coded = np.random.default_rng(0), []
    for column in columns:
        coded.append(pd.factorize(column)[0])
        if coded[-1].max() == len(column) - 1:  # it tells every row apart
            break
    codes = np.column_stack(coded)
    # Only equal rows have equal sums of these terms, but for a chance of about 1 in 2⁶⁴.
    terms = codes * rng.integers(2**63, size=codes.shape[1])
    _, first, kind = np.unique(terms.sum(axis=1), return_index=True, return_inverse=True)
    times = np.bincount(kind)
    seen = np.bincount(times, minlength=5)  # how many rows occur once, twice, …
    if seen[2:].sum() < max(3, len(first) / 50) or len(first) < 10:
        return first[kind], False
    # A few coarse columns repeat by chance, about as often as they do once each is shuffled.
    repeats = len(codes) - len(first)
    by_chance = len(codes) - len(pd.unique(rng.permuted(terms, axis=0).sum(axis=1)))
    if repeats <= by_chance + 3 * by_chance**0.5:
        return first[kind], False
    # Related columns repeat more often than that, but then many rows also agree in all but one,
    # and pairs are no commoner than the singles and triples allow (by Cauchy and Schwarz).
    distinct = terms[first][:, np.ptp(codes, axis=0) > 0]
    nearly = median_low(len(first) - len(pd.unique(s)) for s in distinct.sum(axis=1) - distinct.T)
    pasted = seen[2] - 3 * seen[2] ** 0.5 > (1.5 * seen[1] * (seen[3] + 1)) ** 0.5
    # A column that restates another hides those near misses. But copying treats rows about alike,
    # while coarse columns make some rows far commoner than others.
    uneven = times[times > 1].var() > 2 * times[times > 1].mean() and by_chance > repeats / 100
    return first[kind], bool(pasted or nearly <= repeats / 20 and not uneven)
