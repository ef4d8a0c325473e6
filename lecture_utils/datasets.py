"""The course's tables: three real data sets, and any that an instructor adds."""

import csv
import io
import re
from contextlib import suppress
from os.path import isdir, isfile  # which, unlike Path's, pass over a folder that may not be read
from pathlib import Path
from typing import Any

import numpy as np

from lecture_utils._internal.result_tables import structured

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries data/ and notebooks/ inside the package; a checkout keeps them beside it.
COURSE_FILES = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
COURSE_FILE = "course.toml"
DATASETS = ("penguins", "diabetes", "breast_cancer")
MISSING = "", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL"
NUMERAL = re.compile(r"[-+]?[\d.,]*")


def load_dataset(name: str, frame: bool = True) -> Any:
    """Return one of the course's tables as a DataFrame. data/README.md gives their sources.

    name: "penguins", "diabetes", "breast_cancer", or another CSV file in data/, without ".csv"
    frame: False gives a NumPy array with named columns, as in `table["bmi"]`, and needs no pandas.
        A missing number is then NaN, and missing text is ""

    >>> import lecture_utils as lu
    >>> lu.load_dataset("diabetes").shape
    (442, 11)
    """
    tables = _all_tables()
    if not isinstance(name, str) or name not in tables:
        raise ValueError(f"There is no data set named {name!r}. Use one of {', '.join(tables)}.")
    columns = read_columns(tables[name])
    if not frame:
        return structured(columns)
    import pandas as pd

    return pd.DataFrame(columns).replace("", np.nan)


def find_clone(folder: Path) -> Path | None:
    """Return the instructor's copy of the repository that `folder` is in, if it is in one."""
    for root in folder, *folder.parents:
        has_folders = isdir(root / "instructor") and isdir(root / "notebooks")
        if has_folders or isfile(root / COURSE_FILE):
            return root
    return None


def _tables_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("[!.]*.[cC][sS][vV]"))}


def course_tables(data: Path) -> dict[str, Path]:
    """A course has the tables in its data/, and always those that the library's examples use."""
    ours = {
        name: path for name, path in _tables_in(COURSE_FILES / "data").items() if name in DATASETS
    }
    return ours | _tables_in(data)


def _all_tables() -> dict[str, Path]:
    """An instructor's edit overrules the installed table. A student's edit does not."""
    here = Path.cwd()
    if (clone := find_clone(here)) and isdir(clone / "data"):
        return course_tables(clone / "data")
    theirs = next((x for x in (here, *here.parents) if isdir(x / "exercises")), COURSE_FILES)
    return _tables_in(theirs / "data") | _tables_in(COURSE_FILES / "data")


def as_utf8(content: bytes) -> bytes:
    """Return a table's file as it is handed out. One that is not text is left as it is."""
    with suppress(UnicodeError):
        content.decode("utf-8")
        return content
    # Imported late, since a browser has no chardet. It gets only what has passed through here.
    from lecture_utils._internal.decoding import decode

    with suppress(UnicodeError):
        return decode(content).encode()
    return content


def read_columns(path: Path) -> dict[str, np.ndarray]:
    """Read a tidy CSV file with NumPy alone, so that a browser gets the very same table."""
    try:
        with io.TextIOWrapper(io.BytesIO(as_utf8(path.read_bytes())), "utf-8-sig") as file:
            return _columns(file.read())
    except (ValueError, csv.Error) as error:
        cause = "it is not text" if isinstance(error, UnicodeError) else error
        raise ValueError(
            f"{path.name} cannot be read: {cause}. Save it as CSV UTF-8, with one line of column "
            "names, and then the rows."
        ) from None


def _columns(text: str) -> dict[str, np.ndarray]:
    header = re.sub(r'"[^"]*"', "", text.lstrip().partition("\n")[0])
    separator = max(",;\t", key=header.count)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    rows: list[list[str]] = []
    for row in ([cell.strip() for cell in row] for row in reader):
        # In a table of one column, a line with "" is a missing value.
        if any(row) or (rows and len(row) == len(rows[0]) == 1):
            rows.append(row)
            if len(row) != len(rows[0]):
                raise ValueError(
                    f"line {reader.line_num} has {len(row)} values for {len(rows[0])} columns"
                )
    if len(rows) < 2:
        raise ValueError("it has no rows")
    columns = [column for column in zip(*rows) if any(column)]  # a spreadsheet adds empty ones
    names = [column[0] for column in columns]
    names[0] = names[0] or "row"  # R and pandas write their row labels under no name
    if "" in names or len(set(names)) < len(names):
        raise ValueError(f"each column needs a different name, but they are {names}")
    return {name: _column(column[1:], separator) for name, column in zip(names, columns)}


def _column(cells: tuple[str, ...], separator: str) -> np.ndarray:
    values = ["" if cell in MISSING else cell for cell in cells]
    # Where semicolons part the columns, it is because the comma is the decimal mark.
    has_commas = separator == ";" and not any("." in value for value in values)
    numerals = [value.replace(",", ".") for value in values] if has_commas else values
    if not any("_" in value for value in values):  # Python alone takes 1_2 for a number
        with suppress(ValueError, OverflowError):
            return np.array([int(value) for value in numerals], np.int64)
        with suppress(ValueError):
            return np.array([float(value or "nan") for value in numerals])
    if all(map(NUMERAL.fullmatch, values)) and (odd := [x for x in values if "," in x]):
        raise ValueError(f"the comma in {odd[0]} is unclear. Write numbers as in 1200.5")
    return np.array(values)
