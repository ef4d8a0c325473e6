"""Looking for related rows: both kinds of mistake, and the cost.

python -m benchmarks.related_rows

A table leaks if its true groups, or later times, give over 1.5 times the error of shuffled rows.
"""

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import TimeSeriesSplit

import lecture_utils as lu
from lecture_utils.own_data.preparing import prepare
from lecture_utils.own_data.related_rows import Relation, find_relation

from .related_tables import INDEPENDENT, RELATED
from .timing import race

SEEDS = range(100, 130)


def relation(table: pd.DataFrame) -> Relation | None:
    return find_relation(prepare(table, "y", None, None, missing=[]))


def best_error(table: pd.DataFrame, **options: Any) -> float:
    with contextlib.redirect_stdout(None):
        errors = pd.DataFrame(lu.cross_validate(table, "y", missing=[], **options))
    return errors.filter(regex="^test_(mse|error)$").min().item()


def leaks(table: pd.DataFrame, truth: np.ndarray, naming: Sequence[str] = ()) -> bool:
    """`truth` is each row's group, or place in time. Columns `naming` a group are no features."""
    levels = [1, 2, 3, 5, 8, 13]
    if len(set(truth)) == len(truth):
        forward = TimeSeriesSplit(5, test_size=len(table) // 10)
        honest = best_error(table.iloc[truth.argsort()], levels=levels, folds=forward, groups=False)
    else:
        grouped = table.drop(columns=list(naming)).assign(tag=truth)
        honest = best_error(grouped, levels=levels, groups="tag")
    return honest > 1.5 * best_error(table, levels=levels, groups=False)


def mistakes() -> None:
    for name, make in (RELATED | INDEPENDENT).items():
        made = [make(np.random.default_rng(seed)) for seed in SEEDS]
        found = [relation(table) for table, _ in made]
        sure = [each.sure for each in found if each]
        missed = sum(
            truth is not None and not each and leaks(table, truth)
            for (table, truth), each in zip(made, found)
        )
        counts = f"{sum(sure)} regrouped, {len(sure) - sum(sure)} refused, {missed} leaks missed"
        print(f"{name}: of {len(made)} tables, {counts}")


def cost(rows: int, related: bool) -> float:
    rng, who = np.random.default_rng(0), np.arange(rows) // 5
    x = rng.normal(size=(rows, 6))
    table = pd.DataFrame(x[who] + x / 10 if related else x, columns=[*"abcdey"])
    table["name"] = [f"S{each}_trial{row % 5}" for row, each in enumerate(who)]
    table["date"] = (pd.Timestamp("2020-01-01") + pd.to_timedelta(who, "D")).astype(str)
    data = prepare(table, "y", None, None)
    (looking, default, declared), _ = race(
        lambda: find_relation(replace(data)),  # a copy, which has not read its dates yet
        lambda: best_error(table),
        lambda: best_error(table, groups=False),
    )
    ratio = default / declared
    kind, added = "related" if related else "independent", looking / declared
    print(f"{rows:,} {kind} rows: {ratio:.2f} times groups=False. Looking adds {added:.2f}")
    return looking


def main() -> None:
    for related in (False, True):
        _, small, large = (cost(rows, related) for rows in (200, 2000, 20_000))
        print(f"Ten times the rows: looking takes {large / small:.1f} times as long")
    mistakes()


if __name__ == "__main__":
    main()
