"""Reading a CSV, TSV, space-aligned, xlsx or Stata file into a DataFrame."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO

import pandas as pd

from lecture_utils._internal.decoding import decode

from .cells import as_columns, without_codes
from .delimited import find_separator, text_rows
from .layout import filled_rows, named_columns
from .limits import MAX_BYTES, TOO_LARGE
from .messages import OpenQuestion
from .workbooks import sheet_rows

Source = str | os.PathLike[str] | IO[bytes] | IO[str]
NOT_READ = {".sav", ".sas7bdat", ".xpt", ".rds", ".rdata", ".xls", ".ods", ".pdf", ".zip", ".json"}


def read_table(
    path: Source,
    *,
    encoding: str | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    header: int | None = None,
    sheet: str | None = None,
    missing: Iterable[object] = (),
    text: Iterable[str] = (),
    units: Iterable[str] = (),
    skip: Iterable[int] = (),
    keep: Iterable[int] = (),
    pad: bool = False,
) -> pd.DataFrame:
    r"""Read a table. If the file leaves a question open, an error gives the line to type.

    path: a CSV, TSV, space-aligned, xlsx or Stata file, or such a file already open
    encoding, sep, decimal: the text's encoding, its separator, and its decimal mark, if mistaken
    header, sheet: the line of the names (from 1, or False for none), and a workbook's sheet
    missing, units: words or numbers that mean a missing value, and units to take off numbers
    text: columns to keep as text
    skip, keep: lines to leave out, and lines to read as they are typed
    pad: whether a line that is too short has left off blank cells at its end

    >>> import lecture_utils as lu
    >>> lu.read_table(io.StringIO("site;length\nNord;39,1\nSud;lost"), missing=["lost"])
       site  length
    0  Nord    39.1
    1   Sud     NaN
    """
    is_path = isinstance(path, str | os.PathLike)
    name = Path(str(path if is_path else getattr(path, "name", "The table")))
    missing, text, units = as_words(missing), as_words(text), as_words(units)
    skip, keep = _lines(skip, "skip"), _lines(keep, "keep")
    try:
        content, suffix, notes = _content(path), name.suffix.lower(), list[str]()
        if suffix in NOT_READ:
            raise ValueError(f"{suffix} files are not read. Save it as CSV or xlsx.")
        if suffix == ".dta":
            table = _stata(content)
        else:
            if suffix in (".xlsx", ".xlsm"):
                mark, numbered = None, sheet_rows(content, sheet)
            else:
                source = _text(content, encoding)
                numbered = text_rows(source, mark := sep or find_separator(source), keep)
            rows = filled_rows(numbered, skip, tabs=mark == "\t")
            columns, lines, notes = named_columns(rows, header, pad, keep)
            table, bared = as_columns(columns, lines, decimal, mark, missing, text, units, keep)
            notes += bared
    except OpenQuestion as question:
        given = {"encoding": encoding, "sep": sep, "decimal": decimal, "header": header}
        lists = {"missing": missing, "text": text, "units": units, "skip": skip, "keep": keep}
        typed = {k: v for k, v in {**lists, "pad": pad}.items() if v}
        question.problem = f"{name.name}: {question.problem}"
        start = f"lu.read_table({repr(str(path)) if is_path else 'file'}"
        raise question.in_call(start, {**given, "sheet": sheet, **typed}) from None
    except (ValueError, OSError) as error:
        where = f" (the full path is {name.absolute()})" if isinstance(error, OSError) else ""
        raise ValueError(f"{name.name}: {error}{where}") from None
    for note in notes:
        print(note)
    table = without_codes(table, missing)
    # `cross_validate` repeats the notes, and respects what was declared to be text or data.
    table.attrs = {k: v for k, v in [("notes", notes), ("text", text), ("keep", keep)] if v}
    return table


def as_list(values: object) -> list:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else [*values]


def as_words(values: object) -> list[str]:
    return list(map(str, as_list(values)))


def _lines(values: object, argument: str) -> list[int]:
    if not all(word.isdecimal() for word in as_words(values)):
        raise ValueError(f"{argument} must list line numbers, as in {argument}=[7].")
    return [int(word) for word in as_words(values)]


def _content(path: Source) -> bytes:
    if isinstance(path, str | os.PathLike):
        with Path(path).expanduser().open("rb") as file:
            return _content(file)
    if not hasattr(path, "read"):
        raise ValueError(f"path is a {type(path).__name__}. Give a file's path, or an open file.")
    start = path.tell() if hasattr(path, "seekable") and path.seekable() else None
    if len(content := path.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise ValueError(TOO_LARGE)
    if start is not None:
        path.seek(start)  # so that the line which a message offers can read it again
    return content.encode() if isinstance(content, str) else content


def _stata(content: bytes) -> pd.DataFrame:
    try:
        return pd.read_stata(io.BytesIO(content))
    except Exception as error:  # pandas raises many kinds on a damaged file
        raise ValueError(f"It cannot be read as a Stata file ({error}). Save it as CSV.") from None


def _text(content: bytes, encoding: str | None) -> str:
    try:
        if "\0" in (text := content.decode(encoding) if encoding else decode(content)):
            raise ValueError("it holds zero bytes")
    except (ValueError, LookupError) as error:
        advice = "Name its encoding, as in encoding='utf-16-le'. Or else save it as CSV or xlsx."
        raise ValueError(f"It is not text that can be read ({error}). {advice}") from None
    return text.removeprefix("\ufeff")
