"""Finding the table among a file's rows: its line of names, and the cells under each."""

import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import islice, takewhile

from .limits import MAX_CELLS, TOO_LARGE
from .messages import Arguments, OpenQuestion, named, shown
from .numerals import MISSING, MISSING_NUMBER, Cell, Numbered, is_nearly_number, is_number

Rows = dict[int, list[Cell]]  # by line number, counting from 1 as editors and spreadsheets do
ROW_NAME = "row name"


def filled_rows(numbered: Numbered, skip: list[int], tabs: bool) -> Rows:
    """Tidy each cell's text, and pass over the empty rows and the lines to `skip`."""
    rows, width, skipped = {}, 0, set(skip)
    for line, cells in numbered:
        row = [_tidy(cell) if isinstance(cell, str) else cell for cell in cells]
        if row.count("") < len(row) and line not in skipped:
            rows[line], width = row, max(width, len(row))
        if len(rows) * width > MAX_CELLS:
            raise ValueError(TOO_LARGE)
    if len(rows) < 2:
        raise ValueError("It holds no table. It needs a line of column names, and rows below it.")
    return _without_doubled_tabs(rows) if tabs else rows


def _without_doubled_tabs(rows: Rows) -> Rows:
    """Tabs that only line the columns up make rows uneven, though their filled cells are even."""
    filled = {line: [cell for cell in row if cell != ""] for line, row in rows.items()}
    width = max(map(len, filled.values()))
    long = [line for line, row in rows.items() if len(row) > width]
    uneven = len({len(row) for line, row in rows.items() if len(filled[line]) == width}) > 1
    if uneven and all(len(filled[line]) == width for line in long):
        return rows | {line: filled[line] for line in long}
    return rows


def _tidy(text: str) -> str:
    """Give text that looks the same one spelling, or it would make two categories."""
    if text.isascii():
        return text.strip()
    text = text.replace("\u00a0", " ").replace("\u200b", "").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text.strip())


def named_columns(
    rows: Rows, header: int | None, pad: bool, keep: Collection[int]
) -> tuple[dict[str, list[Cell]], list[int], list[str]]:
    """Return the cells under each name, the line of each row, and notes on what was left out."""
    if header is False:
        widest = max(map(len, rows.values()))
        rows, header = {0: [f"column {n}" for n in range(1, widest + 1)], **rows}, 0
    elif header is None:
        header = _header_line(rows)
    elif header not in list(rows)[:-1]:
        raise ValueError(f"header must be the line of the names, from 1, but is {header!r}.")
    names = [" ".join(str(name).split()) for name in rows[header]]
    body = {line: row for line, row in rows.items() if line > header}
    if any(map(is_number, next(iter(body.values()), []))):
        # Files that were joined end to end repeat their names.
        body = {line: row for line, row in body.items() if row != rows[header]}
    if not body:
        raise ValueError(f"It has no rows below the names on line {header}.")
    if header and (more := [line for line in _more_headings(body) if line not in keep]):
        problem = (
            f"Line {more[0]} ({named(filter(None, body[more[0]]), 60)}) is unlike the rows below."
        )
        ways: dict[str, Arguments] = {"If it holds more headings, or units": {"skip": more}}
        ways |= {"If it holds the names": {"header": more[0]}, "If it is data": {"keep": more}}
        raise OpenQuestion(problem, ways)
    if _has_row_names(names, body):
        names.insert(0, "")
    notes, last_named = [], max(place for place, name in enumerate(names, start=1) if name)
    _check_widths(0 if pad else last_named, len(names), body, header)

    columns: dict[str, list[Cell]] = {}
    padded = (row + [""] * (len(names) - len(row)) for row in body.values())
    for place, (name, cells) in enumerate(zip(names, map(list, zip(*padded)))):
        filled = [] if name else [cell for cell in cells if cell != ""]
        where = f"column {place + 1}"
        if place == 0 and len(filled) == len(cells):
            if not _are_row_numbers(cells):
                columns[ROW_NAME] = cells
        elif filled and place >= last_named and len(filled) <= len(cells) / 2:
            if any(map(is_number, filled)):
                raise _unnamed(filled[0], place, header, body)
            notes.append(f"Left out the remarks in {where}, such as {shown(filled[0])}.")
        elif name or filled:
            if not name or name in columns:
                name = f"{name} ({where})" if name else where
                notes.append(f"Named a column {shown(name)}, since it has no name of its own.")
            columns[name] = cells
    return columns, list(body), notes[:3]


def _header_line(rows: Rows) -> int:
    """Find the column names: the first full row of words above the data. Titles are narrower."""
    # R and pandas leave the first name blank, which must not make their header look like a title.
    sizes = {
        line: len(row) - (row.count("") if "" in row[1:] else 0)
        for line, row in islice(rows.items(), 100)
    }
    usual = statistics.median_high(sizes.values())
    wide = [line for line in sizes if sizes[line] > usual / 2]
    words = list(takewhile(lambda line: not any(map(is_number, rows[line])), wide))
    if words in ([], wide):  # the numbers give no clue, so the width has to
        line = next(line for line in wide if sizes[line] >= usual)
    else:
        # A later row of words may be data whose numbers are missing.
        words[1:] = takewhile(
            lambda line: not MISSING.intersection(filter(None, rows[line])), words[1:]
        )
        full = (line for line in words if sizes[line] >= max(usual, sizes[wide[len(words)]]))
        line = next(full, max(words, key=sizes.__getitem__))
    _check_names(line, rows, [rows[other] for other in wide if other > line])
    return line


def _check_names(line: int, rows: Rows, below: list[list[Cell]]) -> None:
    """Refuse names that look like a row of data."""
    names, above = rows[line], [other for other in rows if other < line]
    columns = [(name, cells) for name, *cells in zip(names, *below) if name != "" and cells]
    firsts = [(name, next((c for c in cells if c not in MISSING), "")) for name, cells in columns]
    over_numbers = [name for name, first in firsts if is_number(first)]
    recurring = [name for name, cells in columns if name in cells]
    if any(not (is_number(name) or name in MISSING) for name in over_numbers):
        return
    if numbers := list(filter(is_number, over_numbers if below else names)):
        problem = f"has the number {shown(numbers[0])} where a column name belongs"
    elif recurring and len(recurring) >= len(columns) / 2:
        problem = f"looks like data, not names: {named(recurring)} recur(s) in the same column"
    else:
        return
    no_names = {"If there are no names": {"header": False} | ({"skip": above} if above else {})}
    answers: dict[str, Arguments] = {"If these are the names": {"header": line}}
    years = numbers and all(re.fullmatch(r"(19|20)\d\d", str(number)) for number in numbers)
    answers = answers | no_names if years else no_names | answers  # the likelier first
    raise OpenQuestion(f"Line {line} {problem}.", answers)


def _more_headings(body: Rows) -> list[int]:
    """Find the first lines that have nothing in common with the columns below them."""
    rows, found, signs = list(islice(body.values(), 200)), [], 0
    for place, (line, row) in enumerate(zip(body, rows[: min(4, len(rows) - 1)])):
        below = rows[4:] if len(rows) >= 12 else rows[place + 1 :]
        filled = [(cell, cells) for cell, *cells in zip(row, *below) if cell not in MISSING]
        unlike = [_is_unlike(cell, cells) for cell, cells in filled]
        if False in unlike or True not in unlike:
            break
        found.append(line)
        signs += unlike.count(True) + (None not in unlike)
    return found if signs > 1 else []  # one stray word is no line of headings


def _is_unlike(cell: Cell, below: list[Cell]) -> bool | None:
    """Say whether a cell is out of place above these. Above free text, there is no telling."""
    below = [other for other in below if other not in MISSING]
    if is_number(cell):
        return False
    if 2 * sum(map(is_number, below)) >= len(below) > 0:
        return not (is_nearly_number(str(cell)) or str(cell).lower() in MISSING_NUMBER)
    seen_once = list(Counter(below).values()).count(1)
    return cell not in below if len(below) >= 8 and seen_once <= len(below) / 20 else None


def _has_row_names(names: list[str], body: Rows) -> bool:
    """Say whether this is R's write.table, which gives its row names no cell in the header."""
    first = {row[0] for row in body.values()} - {""}
    one_more = all(len(row) == len(names) + 1 for row in body.values())
    return len(first) == len(body) and one_more and any(row[-1] != "" for row in body.values())


def _are_row_numbers(cells: list[Cell]) -> bool:
    """Row numbers start at 0 or 1, and have few gaps. Years or doses are data."""
    if not all(str(cell).isdecimal() for cell in cells):
        return False
    numbers = set(map(int, cells))
    return len(numbers) == len(cells) and min(numbers) <= 1 and max(numbers) < 2 * len(cells)


def _check_widths(needed: int, most: int, body: Rows, header: int) -> None:
    if short := [line for line, row in body.items() if len(row) < needed]:
        row = body[short[0]]
        problem = f"({shown(row[0])}…) has {len(row):,} of the {needed:,} cells. Complete it"
        question = _uneven(problem, short, header, body)
        padded = {"If its last cells are blank": {"pad": True}}
        scattered = len(short) > 1 and short != list(body)[-len(short) :]  # so, no footnotes
        question.answers = {**(padded if scattered else {}), **question.answers, **padded}
        raise question
    for row in body.values():
        for place in range(most, len(row)):
            if row[place] != "":
                raise _unnamed(row[place], place, header, body)


def _unnamed(cell: Cell, place: int, header: int, body: Rows) -> OpenQuestion:
    alike = [other for other, row in body.items() if row[place:] and row[place] != ""]
    problem = f"has {shown(cell)} in column {place + 1}, which has no name. Name the column"
    return _uneven(f"{problem}, put quotes round a cell with the separator", alike, header, body)


def _uneven(problem: str, lines: list[int], header: int, body: Rows) -> OpenQuestion:
    """Offer to leave out a few odd lines, and to take the names from the next line."""
    ways: dict[str, Arguments] = {}
    if len(lines) <= len(body) / 2:
        ways["To leave out such lines"] = {"skip": lines}
    if lines[0] == (first := min(body)) and len(body) > 1 and not any(map(is_number, body[first])):
        ways[f"If the names are on line {first}, not {header}"] = {"header": first}
    return OpenQuestion(f"Line {lines[0]} {problem}, or name another separator with sep=.", ways)
