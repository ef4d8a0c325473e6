"""Cutting text into rows of cells, at a separator or at runs of spaces."""

import csv
import io
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from itertools import islice
from typing import Any

from .numerals import Numbered, is_number
from .refusals import OpenQuestion

SEPARATORS = "\t;|,"  # on a tie the earlier wins, since a comma may be a decimal mark
SPACES = " "  # as a separator: any run of spaces and tabs


def find_separator(source: str) -> str:
    """Return the separator that cuts the most lines into equally many cells.

    `csv.Sniffer` will not do: a title or decimal commas mislead it.
    """
    head = list(islice(io.StringIO(source, newline=None), 100))
    head = head[: max(5, 10**6 // max(map(len, head), default=1))]
    cuts = {sep: _cut(head, sep) for sep in SEPARATORS + SPACES}
    best = max(SEPARATORS, key=lambda sep: (_in_step(cuts[sep]), _digits(cuts[sep])))
    # Spaces also stand inside cells, so they must do better on both counts, and look like a table.
    spaced, rows = cuts[SPACES], [row for row in cuts[SPACES] if row]
    if _in_step(spaced) > _in_step(cuts[best]) and _digits(spaced) > _digits(cuts[best]):
        several_numbers = any(sum(map(is_number, row)) > 1 for row in rows)
        if several_numbers or _in_step(rows) == len(rows):
            return SPACES
    return best


def _cut(lines: list[str], sep: str) -> list[list[str]]:
    try:
        return list(_reader(lines, sep))
    except csv.Error:  # a cell too long for csv, as a wide line cut at the wrong mark is
        return []


def _in_step(rows: list[list[str]]) -> int:
    widths = Counter(map(len, rows))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _digits(rows: list[list[str]]) -> int:
    """Count the digits that fall in cells which are numbers. A wrong cut buries them in text."""
    cells = (cell.strip() for row in rows[-20:] for cell in row[:100])
    return sum(sum(map(str.isdigit, cell)) for cell in cells if is_number(cell))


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
