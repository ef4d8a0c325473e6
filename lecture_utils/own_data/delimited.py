"""Cutting text into rows of cells, at a separator or at runs of spaces."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from statistics import fmean
from typing import Any

import clevercsv

from .messages import OpenQuestion
from .numerals import Numbered, is_number

SPACES = " "  # as a separator: any run of spaces and tabs
DECIMAL = re.compile(r"((?:^|[;\t|]|  )[^\w,;]{0,3}[\d.]+),(\d+ ?[^\w\s,.]?(?=$|[;\t|]|  ))")
ONE_COLUMN = re.compile(r"[^,;\n]+(, [^,;\n]+)?(\n-?\d+(,\d+)?)+")  # "mass, kg" over 1,5


def find_separator(source: str) -> str:
    """Return the separator of the first lines. A single column has none, and any will do."""
    lines = [s[:1000].rstrip("\n") for s in islice(io.StringIO(source, newline=None), 50)]
    lines = [line for line in lines if line.strip()] or [""]
    # CleverCSV knows neither decimal commas nor runs of spaces, so it is shown neither.
    head = [s if "," in (t := DECIMAL.sub(r"\1.\2", s)).replace(", ", "") else t for s in lines]
    tabbed = len({line.count("\t") for line in head if "\t" in line}) == 1
    head = [" ".join(s.split()) if re.search(r"\S  +\S", s) and not tabbed else s for s in head]
    # Commas and spaces are common inside cells, so they yield to a rarer mark that goes with them.
    rare = [m for m in ";\t" if 2 * sum(m in line for line in head) > len(head)]
    always = [m for m in rare if all(re.search(f'^[^"]*[^,"]{m}|^[^,]*$', line) for line in head)]
    dialect = clevercsv.Detector().detect("\n".join(head) + "\n", always or [*",;\t|", SPACES])
    sep, text = (dialect and dialect.delimiter) or ",", "\n".join(lines)
    # A single space, or a comma and a space, also stands between words. Numbers may settle that.
    if sep == SPACES and not re.search(r'\S  +\S|\t|" | "', text):
        names, *rows = _from_names(lines, sep)
        share = fmean([is_number(word) for row in rows for word in row] or [0])
        even = all(len(row) == len(names) for row in rows)
        if len(names) == 1 and share < 1:
            sep = ","
        elif share <= (0 if even else 0.5):
            raise _either(sep, ";", likelier=even and len(names) > 2)
    if sep == "," and max(widths := [*map(len, _from_names(lines, sep))], default=0) > 1:
        spaced = not re.search(r",\S", text)
        pairs = max(widths) == 2 and not re.search(r"\n\s*\n.*,", source[:1000])  # as in Lee,Ann
        if ONE_COLUMN.fullmatch(text) or spaced and rare or (spaced or pairs) and widths[0] == 1:
            raise _either(sep, [*rare, ";"][0], likelier=min(widths[1:], default=0) > 2)
    return sep


def _from_names(lines: list[str], sep: str) -> list[list[str]]:
    """Cut the lines into cells, from the line above the first number."""
    rows = list(_reader(lines, sep))
    numbered = (n for n, row in enumerate(rows) if any(map(is_number, row)))
    return rows[max(0, next(numbered, 0) - 1) :]


def _either(sep: str, other: str, likelier: bool) -> OpenQuestion:
    ways = [("If it is part of a cell", {"sep": other}), ("If it separates cells", {"sep": sep})]
    problem = f"Each {sep!r} in it may separate two cells, or be part of one."
    return OpenQuestion(problem, dict(ways[::-1] if likelier else ways))


def _reader(lines: list[str], sep: str, strict: bool = False) -> Any:
    if sep == SPACES:
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    return csv.reader(lines, delimiter=sep, skipinitialspace=True, escapechar="\0", strict=strict)


def text_rows(source: str, sep: str, keep: Collection[int] = ()) -> Numbered:
    """Yield each row with the number of its first line. A lone " on a line to `keep` is text."""
    sep = SPACES if sep == r"\s+" else sep  # as pandas spells it
    if not isinstance(sep, str) or len(sep) != 1:
        raise ValueError(f"sep must be one character, as in sep=';', but is {sep!r}.")
    # The empty line added here comes out as an empty row, unless an open quote swallows it.
    lines = [
        text.replace('"', '\0"') if n in keep and text.count('"') % 2 else text
        for n, text in enumerate(io.StringIO(source + "\n\n", newline=None), start=1)
    ]
    reader, line = _reader(lines, sep), 1
    with suppress(csv.Error):  # a cell that never ends
        for row in reader:
            end = reader.line_num
            if row and end == len(lines) or end > line and _joins_rows(lines[line - 1 : end], sep):
                break
            yield line, row
            line = end + 1
    if line <= len(lines):
        problem = f'Line {line} opens a quotation mark (") that it does not close, or has a ditto.'
        raise OpenQuestion(problem, {"To read the mark as text": {"keep": [line]}})


def _joins_rows(lines: list[str], sep: str) -> bool:
    """Say whether a quoted cell that runs over these lines is really two stray marks."""
    cells = [line.split(None if sep == SPACES else sep) for line in (lines[0], lines[-1])]
    if len(cells[0]) == len(cells[1]) > 1 and '"' in map(str.strip, cells[0]):
        return True
    try:
        list(_reader([line.replace('" ', '"') for line in lines], sep, strict=sep != SPACES))
    except csv.Error:  # the closing mark is followed by more text
        return True
    return False
