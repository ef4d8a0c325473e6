"""Finding the table among a file's rows: its line of names, and the cells under each."""

import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Collection
from itertools import compress, islice, takewhile, zip_longest

from .dates import DATE
from .limits import MAX_CELLS, TOO_LARGE
from .messages import Arguments, OpenQuestion, named, shown
from .numerals import MISSING, NO_NUMBER, Cell, Numbered, is_nearly_number, is_number

Rows = dict[int, list[Cell]]  # by line number, counting from 1 as editors and spreadsheets do
EMPTY = MISSING | {"-"}  # a row of nothing else is no row


def filled_rows(numbered: Numbered, skip: list[int], tabs: bool) -> Rows:
    """Tidy each cell's text, and pass over the empty rows and the lines to `skip`."""
    rows, width, skipped = {}, 0, set(skip)
    for line, cells in numbered:
        row = [c.strip() if isinstance(c, str) and c.isascii() else _tidy(c) for c in cells]
        if not EMPTY.issuperset(row) and line not in skipped:
            rows[line], width = row, max(width, len(row))
        if len(rows) * width > MAX_CELLS:
            raise ValueError(TOO_LARGE)
    if len(rows) < 2:
        raise ValueError("It holds no table. It needs a line of column names, and rows below it.")
    return _without_doubled_tabs(rows) if tabs else _without_comments(rows)


def _without_comments(rows: Rows) -> Rows:
    """NumPy starts the lines above its numbers with "# ", and the last of them may be the names."""
    top = list(takewhile(lambda line: rows[line][0] == "#", rows))
    rest = dict(islice(rows.items(), len(top), None))
    first = next(iter(rest.values()), [])
    is_a_name = len(top) == 1 and len(rows[top[0]]) == len(first)  # of a column that counts
    if not top or is_a_name or len(rest) < 2:
        return rows
    are_names = len(names := rows[top[-1]][1:]) == len(first) and any(map(is_number, first))
    return {top[-1]: names} | rest if are_names else rest


def _without_doubled_tabs(rows: Rows) -> Rows:
    """Tabs that only line the columns up make rows uneven, though their filled cells are even."""
    filled = {line: [cell for cell in row if cell != ""] for line, row in rows.items()}
    width = max(map(len, filled.values()))
    long = [line for line, row in rows.items() if len(row) > width]
    uneven = len({len(row) for line, row in rows.items() if len(filled[line]) == width}) > 1
    if uneven and all(len(filled[line]) == width for line in long):
        return rows | {line: filled[line] for line in long}
    return rows


def _tidy(text: Cell) -> Cell:
    """Give text that looks the same one spelling, or it would make two categories."""
    if not isinstance(text, str):
        return text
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
        ways: dict[str, Arguments] = {"If it holds more headings, or units": {"skip": more}}
        as_names = {"If it holds the names": {"header": more[0]}}
        end = header + "".join(map(str, rows[header])).count("\n")
        ways = as_names | ways if more[0] > end + 1 else ways | as_names  # a gap ends a title
        ways["If it is data"] = {"keep": more}
        example = named(filter(None, body[more[0]]), 60)
        raise OpenQuestion(f"Line {more[0]} ({example}) is unlike the rows below.", ways)
    # R's write.table gives its row names no cell in the header.
    row_names = {row[0] for row in body.values() if len(row) == len(names) + 1} - {""}
    if len(row_names) == len(body) and any(row[-1] != "" for row in body.values()):
        names.insert(0, "")
    notes, last_named = [], max(place for place, name in enumerate(names, start=1) if name)
    short = [line for line, row in body.items() if len(row) < last_named and not pad]
    if odd := short or [line for line, row in body.items() if {*row[len(names) :]} - {""}]:
        raise _uneven(odd, last_named, body)

    columns: dict[str, list[Cell]] = {}
    for place, (name, *cells) in enumerate(zip_longest(names, *body.values(), fillvalue=""), 1):
        filled = {} if name else {line: cell for line, cell in zip(body, cells) if cell != ""}
        if place == 1 and len(filled) == len(cells):
            if not _are_row_numbers(cells):
                columns["row name"] = cells
        elif filled and place > last_named and len(filled) <= len(cells) / 2:
            if any(map(is_number, filled.values())):
                raise _uneven(list(filled), last_named, body)
            notes.append(f"Left out the remarks in column {place}: {named(filled.values(), 60)}.")
        elif name or filled:
            if not name or name in columns:
                name = f"{name} (column {place})" if name else f"column {place}"
                notes.append(f"Named a column {shown(name)}, since it has no name of its own.")
            columns[str(name)] = cells
    filled_in = [row.count("") < len(row) for row in zip(*columns.values())]
    columns = {name: list(compress(cells, filled_in)) for name, cells in columns.items()}
    return columns, list(compress(body, filled_in)), notes[:3]


def _header_line(rows: Rows) -> int:
    """Find the column names: the first full row of words above the data. Titles are narrower."""
    # R and pandas leave the first name blank, which must not make their header look like a title.
    first = islice(rows.items(), 100)
    sizes = {line: len(row) - (row.count("") if "" in row[1:] else 0) for line, row in first}
    usual = statistics.median_high(sizes.values())
    wide = [line for line in sizes if sizes[line] > usual / 2]
    top = wide[0]

    def is_words(line: int) -> bool:
        has_gap = line > top and any(MISSING.intersection(rows[line]))  # a name may be "na"
        return not has_gap and not any(map(is_number, rows[line]))

    above_names = top + 1 not in rows and len(wide) > 1 and is_words(wide[1])
    if above_names and sum(map(is_number, rows[top])) == 1:
        del wide[0]  # a title such as "Survey, 2020"
    words = takewhile(is_words, wide)
    line = max([*words] or wide, key=lambda line: min(sizes[line], usual))
    table = zip(*(rows[other] for other in wide if other >= line))
    columns = [(name, cells) for name, *cells in table if name not in MISSING]
    over_numbers = [name for name, cells in columns if _mostly_numbers(cells)]
    recurring = [name for name, cells in columns if name in cells]
    signs = over_numbers or (recurring if 2 * len(recurring) >= len(columns) else [])
    if not signs or not all(map(is_number, over_numbers)):
        return line
    above = [other for other in rows if other < line]
    no_names = {"If there are no names": {"header": False} | ({"skip": above} if above else {})}
    names: dict[str, Arguments] = {"If these are the names": {"header": line}}
    years = all(re.fullmatch(r"(19|20)\d\d", str(sign)) for sign in signs)
    labels = [rows[other][0] for other in wide if other >= line]
    by_r = line - 1 in rows and len(rows[line - 1]) == usual - 1 == 1  # one column, and row names
    if by_r := by_r and (_are_row_numbers(labels) or not any(map(is_number, labels))):
        names = {"If the line above holds the names": {"header": line - 1}}
    problem = f"Line {line} looks like data: it has {shown(signs[0])} where a column name belongs."
    raise OpenQuestion(problem, names | no_names if years or by_r else no_names | names)


def _mostly_numbers(cells: list[Cell]) -> bool:
    return 2 * sum(map(is_number, cells)) >= sum(cell not in MISSING for cell in cells) > 0


def _more_headings(body: Rows) -> list[int]:
    """Find the first lines that have nothing in common with the columns below them."""
    rows, found, signs = list(islice(body.values(), 200)), [], 0
    for place, (line, row) in enumerate(zip(body, rows[: min(4, len(rows) - 1)])):
        below = rows[4:] if len(rows) >= 12 else rows[place + 1 :]
        columns = zip_longest(row, *below, fillvalue="")
        filled = [(cell, cells) for cell, *cells in columns if cell not in MISSING]
        # A survey's tick box has its one answer both as a heading and in its cells.
        unlike = [_is_unlike(cell, cells) for cell, cells in filled if {*cells} != {cell, ""}]
        if False in unlike or True not in unlike:
            break
        found.append(line)
        signs += unlike.count(True) + (None not in unlike)
    return found if signs > 1 else []  # one stray word is no line of headings


def _is_unlike(cell: Cell, below: list[Cell]) -> bool | None:
    """Say whether a cell is out of place above these. Above free text, there is no telling."""
    if is_number(cell) or _mostly_numbers(below):
        return not (is_nearly_number(cell) or cell in NO_NUMBER)
    below = [other for other in below if other not in MISSING]
    if below and all(DATE.fullmatch(str(other)) for other in below):
        return not DATE.fullmatch(str(cell))
    seen_once = list(Counter(below).values()).count(1)
    return cell not in below if len(below) >= 8 and seen_once <= len(below) / 20 else None


def _are_row_numbers(cells: list[Cell]) -> bool:
    """Row numbers start at 0 or 1, and have few gaps. Years or doses are data."""
    numbers = {int(cell) for cell in cells if str(cell).isdecimal()}
    return len(numbers) == len(cells) and min(numbers) <= 1 and max(numbers) < 2 * len(cells)


def _uneven(lines: list[int], width: int, body: Rows) -> OpenQuestion:
    """Ask about lines that have too few cells or too many. The likeliest answer comes first."""
    row, ways = body[lines[0]], dict[str, Arguments]()
    padded = {"If its last cells are blank": {"pad": True}} if len(row) < width else {}
    if len(lines) > 1 and lines != list(body)[-len(lines) :]:  # so they are no footnotes
        ways |= padded
    if len(lines) <= len(body) / 2:
        ways["To leave out such lines"] = {"skip": lines}
    if lines[0] == min(body) < max(body) and not any(map(is_number, row)):
        ways["If it holds the names"] = {"header": lines[0]}
    return OpenQuestion(
        f"Line {lines[0]} ({shown(row[0])}…) has {len(row):,} cell(s) for {width:,} name(s). "
        "Correct it, put quotes round a cell that holds the separator, or name another with sep=.",
        ways | padded,
    )
