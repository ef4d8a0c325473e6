"""Turning a file's cells into columns of numbers or of text, without guessing."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from .messages import Arguments, OpenQuestion, listing, named, shown
from .numerals import MISSING, Cell, Numbers, is_number, value_of
from .total_rows import FOOT, total_rows

TRUTH = {"true": True, "false": False}
DITTO = {'"', "〃", "''"}


def as_columns(
    columns: dict[str, list[Cell]],
    lines: list[int],
    decimal: str | None,
    sep: str | None,
    missing: list[str],
    text: list[str],
    units: Collection[str],
    keep: Collection[int],
) -> tuple[pd.DataFrame, list[str]]:
    """Give each column its type, and note any units taken off. `lines` says where each row was."""
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but is {decimal!r}.")
    if unknown := [name for name in text if name not in columns]:
        raise ValueError(f"text names {named(unknown)}, but the columns are {named(columns, 600)}.")
    blank = MISSING | set(missing)
    parsed = ((name, Numbers(cells, blank, units)) for name, cells in columns.items())
    numeric = {name: its for name, its in parsed if name not in text and its.is_numeric()}
    in_file = {mark for its in numeric.values() for mark in its.marks}
    table, questions = dict[str, Sequence[object]](), []
    for name, cells in columns.items():
        if name in text:
            table[name] = [np.nan if str(cell) in ("", *missing) else str(cell) for cell in cells]
        elif not (its := numeric.get(name)):
            table[name] = _words(name, cells, blank, lines)
        else:
            # A column's own numbers show its decimal mark. Failing that, the rest of the file may.
            marks = decimal or its.marks[:1] or sorted(in_file, reverse=True) or ".,"
            table[name], strays = its.read(marks[0])
            # Where commas separate the cells, a point is not taken to group thousands.
            doubtful = "," if sep == "," and "," not in in_file else ".,"
            if strays:
                questions.append(_stray_question(name, numeric, strays, lines))
            elif len(marks) > 1 and (doubts := its.in_doubt(doubtful)):
                cell, line = cells[doubts[0]], lines[doubts[0]]
                ways = {f"If that means {value_of(cell, m):g}": {"decimal": m} for m in ".,"}
                questions.append(OpenQuestion(f"{_place(line, shown(cell), name)}.", ways))
    frame = pd.DataFrame(table)
    # Totals come first, since their label is often what has strayed among the numbers.
    rows = total_rows(frame.select_dtypes("number").to_numpy(float), list(columns.values()))
    if found := [lines[row] for row in rows if lines[row] not in keep]:
        # What follows totals at the foot of a table, and has gaps, is notes.
        foot = range(rows[-1] + 1, len(lines)) if 0 < rows[-1] >= len(lines) - FOOT else []
        notes = [lines[row] for row in foot if frame.iloc[row].isna().any()]
        raise OpenQuestion(
            f"Line {found[0]} holds totals or means of other rows, which would pass for data.",
            {"To leave it out": {"skip": found + notes}, "If it is data": {"keep": found}},
        )
    if questions:
        raise questions[0]
    bared = [f"{named(its.units)} off {shown(name)}" for name, its in numeric.items() if its.units]
    return frame, [f"Kept only the numbers, taking {listing(bared)}."] if bared else []


def without_codes(table: pd.DataFrame, missing: list[str]) -> pd.DataFrame:
    """Blank a number that is `missing` however it was written: -999 is also -999.0."""
    codes = pd.to_numeric(pd.Series(missing), errors="coerce")
    numeric = np.array([dtype.kind in "iuf" for dtype in table.dtypes])
    return table.mask(table.isin([*codes]) & numeric | table.isin(missing)) if missing else table


def _words(name: str, cells: list[Cell], blank: set[str], lines: list[int]) -> Sequence[object]:
    words = list(map(str, cells))
    distinct = set(words) - blank
    if dittos := distinct & DITTO:
        problem = _place(lines[min(map(words.index, dittos))], "a ditto mark", name)
        ways = {"To leave it blank": {"missing": [*dittos]}, "If it is a value": {"text": [name]}}
        raise OpenQuestion(f"{problem}. Write the value out.", ways)
    if {word.lower() for word in distinct} <= TRUTH.keys():
        return [np.nan if word in blank else TRUTH[word.lower()] for word in words]
    return [np.nan if word in blank else word for word in words]


def _stray_question(
    name: str, numeric: dict[str, Numbers], strays: list[int], lines: list[int]
) -> OpenQuestion:
    """Offer the likeliest answer first."""
    its, line, answers = numeric[name], lines[strays[0]], dict[str, Arguments]()
    wordy = [lines[i] for i in strays if not any(is_number(c.cells[i]) for c in numeric.values())]
    words = list(dict.fromkeys(str(its.cells[i]) for i in strays))
    if len(its.units) == 1 and "" in its.tally and len(its.tally) > 1:
        answers[f"If all its numbers are in {shown(its.units[0])}"] = {"units": its.units}
    if line in wordy and len(numeric) > 1:
        answers["If that is no row of data"] = {"skip": wordy}
    answers[f"To leave {'it' if len(strays) == 1 else 'them'} blank"] = {"missing": words}
    answers["If the column holds categories"] = {"text": [name]}
    answers.setdefault("If that is no row of data", {"skip": [line]})
    others = f" ({len(strays):,} cells in all)" if len(strays) > 1 else ""
    problem = f"{_place(line, shown(words[0]), name)}, unlike the numbers around it{others}."
    return OpenQuestion(f"{problem} Correct the file, or say how to read it.", answers)


def _place(line: int, what: str, name: str) -> str:
    return f"Line {line} has {what} in the column {shown(name)}"
