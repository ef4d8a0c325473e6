"""Turning a file's cells into columns of numbers or of text, without guessing."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
import pandas as pd

from . import numerals
from .messages import Arguments, OpenQuestion, listing, named, shown
from .numerals import MEASURE, Cell, decimal_marks, fits, is_nearly_number, is_number, value_of
from .total_rows import FOOT, total_rows

TRUTH = {"true": True, "false": False}
DITTO = {'"', "〃", "''"}
PLAIN = re.compile(r"-?(0|[1-9]\d{0,17})(\.\d+)?([eE][-+]?\d+)?")


def as_columns(
    columns: dict[str, list[Cell]],
    lines: list[int],
    decimal: str | None,
    semicolons: bool,
    missing: list[str],
    text: list[str],
    units: Collection[str] = (),
    keep: Collection[int] = (),
) -> pd.DataFrame:
    """Give each column its type. `lines` says where each row was, for the messages.

    `semicolons` is for any file not separated by commas, where a point may group thousands.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.' or ',', but is {decimal!r}.")
    if unknown := [name for name in text if name not in columns]:
        raise ValueError(f"text names {named(unknown)}, but the columns are {named(columns, 600)}.")
    blank = numerals.MISSING | set(missing)
    table: dict[str, Sequence[object]] = {}
    numeric, evidence = {}, {}
    for name, cells in columns.items():
        if name in text:
            table[name] = [np.nan if str(cell) in ("", *missing) else str(cell) for cell in cells]
        elif decimal != "," and (plain := _plain_numbers(cells, blank)):
            table[name], evidence[name] = plain
        elif numbers := number_cells(cells, blank, units):
            numeric[name], evidence[name] = numbers, decimal_marks(numbers)
        else:
            table[name] = _words(name, cells, blank, lines)

    in_file, questions = set("".join(evidence.values())), []
    for name, cells in numeric.items():
        # A column's own numbers show its decimal mark. Failing that, the rest of the file may.
        marks = decimal or evidence[name][:1] or (min(in_file) if len(in_file) == 1 else ".,")
        table[name], strays = values_and_strays(cells, marks[0])
        if strays:
            questions.append(_stray_question(name, columns, strays, lines, len(evidence) > 1))
        elif len(marks) == 2 and (doubts := in_doubt(cells, semicolons or "," in in_file)):
            cell, line = cells[doubts[0]], lines[doubts[0]]
            ways = {f"If that means {value_of(cell, mark):g}": {"decimal": mark} for mark in ".,"}
            questions.append(OpenQuestion(_place(line, shown(cell), name) + ".", ways))

    frame = pd.DataFrame({name: table[name] for name in columns}, index=lines)
    # Totals come first, since their label is often what has strayed among the numbers.
    labels = [cells for name, cells in columns.items() if name in numeric or name not in evidence]
    _refuse_summary(frame, labels, keep)
    if questions:
        raise questions[0]
    # A row of nothing but dashes or NAs is an empty row too.
    if not (filled := frame.notna().any(axis=1)).all():
        frame = pd.DataFrame({name: list(compress(table[name], filled)) for name in columns})
    frame = without_codes(frame.reset_index(drop=True), missing)
    taken = {name: units_of(list(compress(columns[name], numeric[name]))) for name in numeric}
    bared = [f"{named(its)} off {shown(name)}" for name, its in taken.items() if its]
    frame.attrs["notes"] = [f"Kept only the numbers, taking {listing(bared)}."] if bared else []
    return frame


def without_codes(table: pd.DataFrame, missing: list[str]) -> pd.DataFrame:
    """Blank a number that is `missing` however it was written: -999 is also -999.0."""
    codes = [float(word) for word in missing if PLAIN.fullmatch(word)]
    numeric = np.array([dtype.kind in "iuf" for dtype in table.dtypes])
    return table.mask(table.isin(codes) & numeric | table.isin(missing)) if missing else table


def _plain_numbers(cells: list[Cell], blank: set[str]) -> tuple[list[float], str] | None:
    """Convert numbers as a program writes them, quickly. Also return any decimal mark shown."""
    words = list(map(str, cells))
    present = [word for word in words if word not in blank]
    if not (present and all(map(PLAIN.fullmatch, present))):
        return None
    if "".join(present).replace("-", "").isdecimal():
        return [np.nan if word in blank else int(word) for word in words], ""
    typed = [cell for cell in cells if isinstance(cell, str) and cell not in blank]
    if typed and all(fits(cell, ",") for cell in typed):  # such as 1.234, which is in doubt
        return None
    return [np.nan if word in blank else float(word) for word in words], "." if typed else ""


def number_cells(cells: list[Cell], blank: set[str], units: Collection[str] = ()) -> list[Cell]:
    """Return a column's cells with no blanks or shared unit, or nothing if it is one of words."""
    gaps = numerals.MISSING_NUMBER
    cells = ["" if str(c) in blank or str(c).lower() in gaps else c for c in cells]
    found = [MEASURE.fullmatch(cell) if isinstance(cell, str) else None for cell in cells]
    counts = Counter(match[2].strip() for match in found if match)
    # Take off a unit that nearly every cell has, unless a number lacks it: 900 among 5k and 7k.
    if not any(map(is_number, cells)):
        enough = 0.9 * (len(cells) - cells.count(""))
        units = {*units, *(unit for unit, count in counts.items() if count >= enough)}
    cells = [m[1] if m and m[2].strip() in units else cell for m, cell in zip(found, cells)]
    return cells if _is_numeric([cell for cell in cells if cell != ""]) else []


def _is_numeric(present: list[Cell]) -> bool:
    """Say whether a column is meant to hold numbers, even if a few words have strayed in."""
    typed = [cell for cell in present if isinstance(cell, str)]
    words = [cell for cell in typed if not is_number(cell)]
    codes = any(map(numerals.CODE.fullmatch, typed)) and all(
        str(cell).isalnum() for cell in present
    )
    # With nothing to show that they are debts, (1) and (2) are labels.
    bracketed = all(re.fullmatch(r"\([\d.,]+\)", str(cell)) for cell in present)
    if len(words) == len(present) or codes or bracketed:
        return False
    # "25 yrs" and "61 yrs" are one kind of stray, and show that the column is one of numbers.
    others = Counter(word for word in words if not is_nearly_number(word))
    kinds = {w if w in others else re.sub(r"[\d.,]+", "0", w) for w in words if re.search(r"\d", w)}
    if len(kinds) > 5:  # codes, such as ticket numbers
        return len(words) <= len(present) / 10
    return others.total() <= len(present) / 2


def units_of(cells: list[Cell]) -> list[str]:
    return sorted({match[2].strip() for match in map(MEASURE.fullmatch, map(str, cells)) if match})


def values_and_strays(cells: list[Cell], mark: str) -> tuple[list[float], list[int]]:
    """Return the values, and the positions of the cells that are unlike the numbers around them."""
    typed = [cell for cell in cells if isinstance(cell, str) and fits(cell, mark)]
    signs = {cell: {*cell} & {*numerals.UNITS} for cell in typed}
    usual = next(iter(signs.values()), None)
    known = {cell: value_of(cell, mark) for cell, its in signs.items() if its == usual}
    values = [known.get(cell, np.nan) if isinstance(cell, str) else cell for cell in cells]
    return values, [i for i, c in enumerate(cells) if isinstance(c, str) and c and c not in known]


def in_doubt(cells: list[Cell], points_too: bool) -> list[int]:
    """In a column that shows no decimal mark, find the cells whose value depends on it."""
    typed = [(i, cell) for i, cell in enumerate(cells) if isinstance(cell, str)]
    return [i for i, cell in typed if "," in cell or ("." in cell and points_too)]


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
    name: str, columns: dict[str, list[Cell]], strays: list[int], lines: list[int], several: bool
) -> OpenQuestion:
    """Offer the likeliest answer first. `several` says that other columns hold numbers too."""
    cells = columns[name]
    wordy = [lines[i] for i in strays if not any(is_number(c[i]) for c in columns.values())]
    words, line = list(dict.fromkeys(str(cells[i]) for i in strays)), lines[strays[0]]
    answers: dict[str, Arguments] = {}
    if len(units := units_of(cells)) == 1 and units == units_of([*words]):
        answers[f"If all its numbers are in {shown(units[0])}"] = {"units": units}
    if line in wordy and several:
        answers["If that is no row of data"] = {"skip": wordy}
    answers[f"To leave {'it' if len(strays) == 1 else 'them'} blank"] = {"missing": words}
    answers["If the column holds categories"] = {"text": [name]}
    answers.setdefault("If that is no row of data", {"skip": [line]})
    others = f" ({len(strays):,} cells in all)" if len(strays) > 1 else ""
    problem = f"{_place(line, shown(words[0]), name)}, unlike the numbers around it{others}."
    return OpenQuestion(f"{problem} Correct the file, or say how to read it.", answers)


def _place(line: int, what: str, name: str) -> str:
    return f"Line {line} has {what} in the column {shown(name)}"


def _refuse_summary(frame: pd.DataFrame, labels: list[list[Cell]], keep: Collection[int]) -> None:
    lines = frame.index.tolist()
    rows = total_rows(frame.select_dtypes("number").to_numpy(float), labels)
    if found := [lines[row] for row in rows if lines[row] not in keep]:
        # What follows totals at the foot of a table, and has gaps, is notes.
        foot = lines[rows[-1] + 1 :] if 0 < rows[-1] >= len(lines) - FOOT else []
        notes = [line for line in foot if frame.loc[line].isna().any()]
        raise OpenQuestion(
            f"Line {found[0]} holds totals or means of other rows, which would pass for data.",
            {"To leave it out": {"skip": found + notes}, "If it is data": {"keep": found}},
        )
