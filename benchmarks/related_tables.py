"""Seeded families of tables, with related rows and without. Each has the target "y"."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from numpy.random import Generator

# A table, and each row's subject or time. That is None if the rows are independent.
Made = tuple[pd.DataFrame, np.ndarray | None]


def _table(rng: Generator, x: np.ndarray, y: np.ndarray, **more: object) -> pd.DataFrame:
    """Name the columns. Half of the tables get two classes in place of a number."""
    target = np.where(y > np.median(y), "high", "low") if rng.random() < 0.5 else y.round(3)
    return pd.DataFrame(x.round(3)).add_prefix("x").assign(**more, y=target)


def _independent(rng: Generator) -> tuple[np.ndarray, np.ndarray]:
    x = rng.normal(size=(rng.integers(60, 500), rng.integers(1, 8)))
    return x, np.sin(2 * x[:, 0]) + x[:, -1] + rng.uniform(0.1, 1) * rng.normal(size=len(x))


def subjects(label: Callable[..., object], rng: Generator, alike: bool = True) -> Made:
    """Each subject has its own outcome and, if `alike`, its own usual measurements."""
    count, features = rng.integers(10 if alike else 20, 70), rng.integers(2, 9)
    who = np.repeat(np.arange(count), rng.integers(3, rng.integers(5, 14), count))
    x = rng.normal(size=(len(who), features))
    if alike:
        x = rng.normal(size=(count, features))[who] + rng.uniform(0.03, 0.4) * x
    y = rng.uniform(0, 1) * x[:, 0] + rng.normal(size=count)[who] + 0.2 * rng.normal(size=len(who))
    labels = [label(each, row - np.searchsorted(who, each)) for row, each in enumerate(who)]
    order = rng.permutation(len(who)) if rng.random() < 0.5 else np.arange(len(who))
    return _table(rng, x, y, tag=labels).iloc[order], who[order]


def _dates(rng: Generator, days: np.ndarray) -> pd.Index:
    form = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
    return (pd.Timestamp("2022-03-01") + pd.to_timedelta(days, "D")).strftime(str(form))


def shared_dates(rng: Generator, hours: bool = False) -> Made:
    table, day = subjects(lambda who, _: who, rng)
    assert day is not None
    times = pd.Timestamp("2022-03-01") + pd.to_timedelta(day + rng.random(len(day)), "D")
    return table.assign(tag=times.floor("s").astype(str) if hours else _dates(rng, day)), day


def drifting(rng: Generator, dated: bool = True) -> Made:
    walks = rng.normal(size=(rng.integers(100, 600), rng.integers(3, 7))).cumsum(axis=0)
    days = np.arange(len(walks))
    table = _table(rng, walks[:, 1:], walks[:, 0] + rng.normal(size=len(days)))
    order = rng.permutation(days) if dated and rng.random() < 0.5 else days
    return (table.assign(tag=_dates(rng, days)) if dated else table).iloc[order], order


def short_series(rng: Generator) -> Made:
    """A few dozen years of two to five wandering measurements: in order, or with the year."""
    walks = rng.normal(size=(rng.integers(25, 100), rng.integers(2, 6))).cumsum(axis=0)
    walks += rng.uniform(0, 1) * rng.normal(size=walks.shape)
    years = 1920 + np.arange(len(walks))
    table = _table(rng, walks[:, 1:], walks[:, 0])
    order = rng.permutation(len(years))
    if rng.random() < 0.5:
        return table.assign(year=years).iloc[order], years[order]
    return table, years


def plain(rng: Generator, sort_by: str | None = None) -> Made:
    table = _table(rng, *_independent(rng))
    return (table.sort_values(sort_by) if sort_by else table), None


def idle_label(rng: Generator) -> Made:
    """An identifier or a date repeats, but its rows have nothing else in common."""
    x, y = _independent(rng)
    who = np.arange(len(y)) // rng.integers(2, 9)
    tags = [who, _dates(rng, who), [f"S{each}_{row}" for row, each in enumerate(who)]]
    return _table(rng, x, y, visit_id=tags[rng.integers(3)]), None


def category(rng: Generator) -> Made:
    """A real category shifts the outcome, and the measurements a little."""
    x, y = _independent(rng)
    kind = rng.integers(count := rng.integers(2, 13), size=len(y))
    x += rng.uniform(0, 0.7) * rng.normal(size=(count, x.shape[1]))[kind]
    return _table(rng, x, y + rng.normal(size=count)[kind], kind=[f"k{k}" for k in kind]), None


def quantity(rng: Generator) -> Made:
    """A whole number that matters: an hour, an age or a year."""
    x, y = _independent(rng)
    rows = np.arange(len(y))
    step = [rows % 24, rng.integers(18, 80, len(y)), 1980 + rows // 8, 1520 + rows][rng.integers(4)]
    effect = np.sin(rng.uniform(1, 7) * (step - step.min()) / np.ptp(step))
    return _table(rng, x, y + 3 * effect, step=step), None


RELATED: dict[str, Callable[[Generator], Made]] = {
    "a numeric id": partial(subjects, lambda who, _: 100 + who),
    "the start of a number": partial(subjects, lambda who, n: 100 * (who + 1) + n + 1),
    "a word": partial(subjects, lambda who, _: f"m{who}"),
    "a word, and nothing else alike": partial(subjects, lambda who, _: f"m{who}", alike=False),
    "the start of a name": partial(subjects, lambda who, n: f"S{who:02}_trial{n}"),
    "the middle of a name": partial(subjects, lambda who, n: f"take{n}P{who}.wav"),
    "a shared date": shared_dates,
    "times within a day": partial(shared_dates, hours=True),
    "drift, with dates": drifting,
    "drift, with no dates": partial(drifting, dated=False),
    "a short series": short_series,
}
INDEPENDENT: dict[str, Callable[[Generator], Made]] = {
    "plain": plain,
    "sorted by the target": partial(plain, sort_by="y"),
    "sorted by a feature": partial(plain, sort_by="x0"),
    "an idle label": idle_label,
    "a real category": category,
    "an hour, age or year": quantity,
}
