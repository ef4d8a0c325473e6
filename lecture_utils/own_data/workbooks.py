"""Taking the rows of cells out of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from datetime import datetime
from itertools import pairwise

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .limits import MAX_CELLS, TOO_LARGE
from .messages import OpenQuestion, named
from .numerals import Cell, Numbered

MAX_AREA = 25_000_000  # calamine sets 32 bytes aside for every cell up to the last, filled or not
FAR = 26  # a few cells beyond this many empty columns are no part of the table


def sheet_rows(content: bytes, sheet: str | None) -> tuple[Numbered, list[str]]:
    """Return the numbered rows of the table's sheet, and a note on any cells left out."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
        rows = _table_sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), sheet)
    except (zipfile.BadZipFile, zlib.error, CalamineError):
        problem = "It is not an xlsx workbook, or it has a password. Save it again as xlsx or CSV."
        raise ValueError(problem) from None
    counts = [len(column) - column.count("") for column in zip(*rows)]
    if sum(counts) > MAX_CELLS:
        raise ValueError(TOO_LARGE)
    filled, half = [n for n, count in enumerate(counts) if count], max(counts, default=0) / 2
    ends = (a + 1 for a, b in pairwise(filled) if b - a > FAR and max(counts[b:]) < half)
    width = next(ends, len(counts))
    numbered = ((n, [_cell(value) for value in row[:width]]) for n, row in enumerate(rows, start=1))
    far = sum(counts[width:])
    return numbered, [f"Left out {far:,} cell(s) far to the right of the table."] if far else []


def _check_size(archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that would not fit in memory, before calamine tries it."""
    if sum(part.file_size for part in archive.infolist()) > 40 * MAX_CELLS:  # bytes of XML a cell
        raise ValueError(TOO_LARGE)
    for part in archive.namelist():
        xml = archive.read(part) if "worksheets/" in part else b""
        if letters := set(re.findall(rb'<c r="([A-Z]+)\d+"[^>/]*>', xml)):
            column = max(letters, key=lambda name: (len(name), name)).decode()
            width = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(column[::-1]))
            last_cell = xml[xml.rfind(b'<c r="', 0, xml.rfind(b"</c>")) :][:20]
            height = int(re.findall(rb"\d+", last_cell)[0])
            if width * height > MAX_AREA:
                raise ValueError(
                    f"A sheet has filled cells as far as column {column} and row {height:,}. "
                    "Delete any that lie outside the table, or save the table alone as CSV."
                )


def _table_sheet(book: CalamineWorkbook, sheet: str | None) -> list[list]:
    if sheet in book.sheet_names:
        return book.get_sheet_by_name(str(sheet)).to_python(skip_empty_area=False)
    # A sheet of notes beside the table is no reason to ask which one is meant.
    names: list[str] = []
    found: list[list] = []
    for page in book.sheets_metadata:
        if page.visible == SheetVisibleEnum.Visible and page.typ == SheetTypeEnum.WorkSheet:
            rows = _table_sheet(book, page.name)
            if any(len(row) - row.count("") > 1 for row in rows):
                names, found = [*names, page.name], rows
            found = found or rows
    if sheet is not None or len(names) > 1:
        names = names or book.sheet_names
        first = {"For the first": {"sheet": names[0]}}
        raise OpenQuestion(f"Its sheets are [{named(names)}].", first)
    return found


def _cell(value: object) -> Cell:
    if isinstance(value, float):  # a workbook has no integers, but the same table's CSV does
        return int(value) if value.is_integer() and abs(value) < 2**63 else value
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return value if type(value) is int else str(value)
