"""Write files whole or not at all, and spreadsheets so that text stays text."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@")


def write_file(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    try:
        partial.replace(path)
    except PermissionError:
        partial.unlink()
        raise ValueError(
            f"{path} cannot be replaced. If it is open, close it and try again."
        ) from None


def write_csv(
    path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]], delimiter: str = ","
) -> None:
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    # Without the byte-order mark, Excel garbles accents.
    write_file(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def unguarded(text: str) -> str:
    """Take off the apostrophe that keeps a spreadsheet from running `text` as a formula."""
    return text[1:] if text.startswith("'") and _looks_like_formula(text[1:]) else text


def _looks_like_formula(text: str) -> bool:
    return text.lstrip().startswith(FORMULA_STARTS)


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return "'" * _looks_like_formula(value) + value
    return "" if value is None else f"{value:g}"
