"""Taking the rows of cells out of an xlsx workbook."""

import io
import re
import zipfile
import zlib
from datetime import datetime

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from .limits import MAX_CELLS, TOO_LARGE
from .messages import OpenQuestion, named
from .numerals import Cell, Numbered

MAX_AREA = 25_000_000  # calamine sets 32 bytes aside for every cell up to the last, filled or not


def sheet_rows(content: bytes, sheet: str | None) -> Numbered:
    """Return the numbered rows of the table's sheet."""
    try:
        _check_size(zipfile.ZipFile(io.BytesIO(content)))
        rows = _table_sheet(CalamineWorkbook.from_filelike(io.BytesIO(content)), sheet)
    except (zipfile.BadZipFile, zlib.error, CalamineError):
        problem = "It is not an xlsx workbook, or it has a password. Save it again as xlsx or CSV."
        raise ValueError(problem) from None
    # Empty columns past Z go, or one cell far to the right would make every row too long.
    kept = [n for n, cells in enumerate(zip(*rows)) if n < 26 or cells.count("") < len(cells)]
    return ((line, [_cell(row[n]) for n in kept]) for line, row in enumerate(rows, start=1))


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
    shown = (SheetVisibleEnum.Visible, SheetTypeEnum.WorkSheet)
    names = [page.name for page in book.sheets_metadata if (page.visible, page.typ) == shown]
    tables, found = list[str](), list[list]()
    for name in [str(sheet)] if sheet in book.sheet_names else names:
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        # A sheet of notes beside the table is no reason to ask which one is meant.
        if any(len(row) - row.count("") > 1 for row in rows):
            tables, found = [*tables, name], rows
        found = found or rows
    if len(tables) > 1 or sheet not in (None, *book.sheet_names):
        names = tables or book.sheet_names
        first = {"For the first": {"sheet": names[0]}}
        raise OpenQuestion(f"Its sheets are [{named(names)}].", first)
    return found


def _cell(value: object) -> Cell:
    if isinstance(value, float):  # a workbook has no integers, but the same table's CSV does
        return int(value) if value.is_integer() and abs(value) < 2**63 else value
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    return value if type(value) is int else str(value).replace("\0", "")
