"""Cutting text into rows of cells, at a separator or at runs of spaces."""

import csv
import io
import re
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import Any

import clevercsv

from .messages import OpenQuestion
from .numerals import Numbered

SPACES = " "  # as a separator: any run of spaces and tabs


def find_separator(source: str) -> str:
    """Return the separator of the first lines. A single column has none, and any will do."""
    lines = (s.rstrip("\n")[:1000] + "\n" for s in islice(io.StringIO(source, newline=None), 50))
    # CleverCSV knows only single marks, so close up the lines that are aligned with spaces.
    head = "".join(" ".join(s.split()) + "\n" if re.search(r"\S  +\S", s) else s for s in lines)
    dialect = clevercsv.Detector().detect(head, delimiters=[",", ";", "\t", "|", SPACES])
    return (dialect and dialect.delimiter) or ","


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
