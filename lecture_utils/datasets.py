"""The course's tables: three real data sets, and any that an instructor adds."""

import csv
import io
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
MISSING = "", "NA", "N/A", "#N/A", "NaN", "nan", "NULL"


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


def tables_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("[!.]*.[cC][sS][vV]"))}


def _all_tables() -> dict[str, Path]:
    """An instructor's edit overrules the installed table. A student's edit does not."""
    here = Path.cwd()
    theirs = [x for x in (here, *here.parents) if isdir(x / "exercises")][:1]
    folders = filter(None, [*theirs, COURSE_FILES, find_clone(here)])
    return {name: path for x in folders for name, path in tables_in(x / "data").items()}


def read_columns(path: Path) -> dict[str, np.ndarray]:
    """Read a tidy CSV file with NumPy alone, so that a browser gets the very same table."""
    advice = "Save it as CSV UTF-8, with commas, one line of column names, and then the rows."
    try:
        text = io.StringIO(path.read_text(encoding="utf-8-sig"))
        reader = csv.reader(text, skipinitialspace=True, strict=True)
        lines = [(reader.line_num, [x.strip() for x in row]) for row in reader]
    except UnicodeDecodeError:
        raise ValueError(f"{path.name} is not UTF-8 text. {advice}") from None
    except csv.Error as error:
        raise ValueError(f"{path.name}, line {reader.line_num}: {error}. {advice}") from None
    # In a table of one column, a line with "" is a missing value.
    lines = [(number, row) for number, row in lines if any(row) or row == [""]]
    if len(lines) < 2:
        raise ValueError(f"{path.name} has no rows. {advice}")
    names, *rows = (row for _, row in lines)
    if len(names) == 1 and (marks := set(names[0]) & set(";\t|")):
        raise ValueError(f"{path.name} has {min(marks)!r} between its columns. {advice}")
    for number, row in lines:
        if len(row) != len(names):
            raise ValueError(
                f"{path.name} has {len(row)} values on line {number}, but {len(names)} on its "
                f"first line. {advice}"
            )
    names[0] = names[0] or "row"  # R and pandas write their row labels under no name
    if "" in names or len(set(names)) < len(names):
        raise ValueError(f"{path.name} needs a different name for each column, but has {names}.")
    return dict(zip(names, map(_column, zip(*rows))))


def _column(cells: tuple[str, ...]) -> np.ndarray:
    values = ["" if cell in MISSING else cell for cell in cells]
    if not any("_" in value for value in values):  # Python alone takes 1_2 for a number
        with suppress(ValueError, OverflowError):
            return np.array([int(value) for value in values], np.int64)
        with suppress(ValueError):
            return np.array([float(value or "nan") for value in values])
    return np.array(values)
