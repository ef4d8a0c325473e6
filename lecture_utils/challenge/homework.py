"""What the handed-out notebook calls: load a set, and say whether the answers can be marked."""

from pathlib import Path
from typing import Any

import pandas as pd
from IPython import get_ipython

from lecture_utils.challenge.answers import (
    LETTERS,
    Tables,
    read_estimates,
    read_predictions,
    read_traps,
    snapshot,
)
from lecture_utils.checks import NOT_ANSWERED, RIGHT, WRONG

CHANGED = (
    "⚠ `{0}` has changed since its check ran. The value at the check is the one that is marked. So "
    "put the code for your final `{0}` above its check, and run the check again."
)
_checked: dict[str, str] = {}  # each answer as its check saw it
_latest: dict[str, str] = {}  # and after the latest cell, so that each change is told once


def load(number: Any) -> Tables:
    """Return a dict that gives each table's letter its training and test DataFrames."""
    if number is ...:
        return {}
    if isinstance(number, float) or number not in range(1, 10_000):
        raise ValueError(f"my_set must be the number of your set, such as 7, but is {number!r}.")
    folder = Path(f"set-{number:02}")
    place = folder if folder.exists() else Path()  # Colab uploads files, and not folders
    tables = {}
    for letter in LETTERS:
        paths = [place / f"{letter}-{part}.csv" for part in ("train", "test")]
        if not all(path.exists() for path in paths):
            raise FileNotFoundError(
                f"Put the folder {folder}, with ten files, beside this notebook."
            )
        train, test = map(pd.read_csv, paths)
        for found in {train.subject[0] // 1000, test.subject[0] // 1000} - {number}:
            raise ValueError(f"You asked for set {number}, but these files are from set {found}.")
        tables[letter] = train, test
    return tables


def check(name: str, names: dict[str, Any]) -> None:
    """Print whether one of a notebook's `names` can be marked, but not whether it is good."""
    answer = names.get(name, ...)
    try:
        print(_verdict(name, answer, names.get("my_set", ...)))
    except (OSError, ValueError) as error:
        print(WRONG, error)
    # A student may add a cell anywhere, even at the very end, so look again after every cell.
    shell = get_ipython()
    if shell and shell.user_ns is names:
        _checked[name] = _latest[name] = snapshot(answer)
        if _warn_of_changes not in shell.events.callbacks["post_run_cell"]:
            shell.events.register("post_run_cell", _warn_of_changes)


def _verdict(name: str, answer: object, number: object) -> str:
    usable: dict[str, Any]
    if number is ...:
        return f"{NOT_ANSWERED}."
    if name == "my_set":
        load(number)
        return f"{RIGHT} You have set {number}."
    if name == "predictions":
        usable, faults = read_predictions(answer, load(number))
    else:
        usable, faults = (read_traps if name == "traps" else read_estimates)(answer)
    if faults:
        return f"{WRONG} {faults[0]}"
    if missing := [letter for letter in LETTERS if letter not in usable]:
        return f"{NOT_ANSWERED} for {', '.join(missing)}." if usable else f"{NOT_ANSWERED}."
    return f"{RIGHT} This can be marked. Your feedback will say how good it is."


def _warn_of_changes(result: object) -> None:
    for name, checked in _checked.items():
        now = snapshot(get_ipython().user_ns.get(name, ...))
        if now not in (checked, _latest[name]):
            print(CHANGED.format(name))
        _latest[name] = now
