"""The files that ship with the course: three real data sets, and the chapters."""

from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries data/ and notebooks/ inside the package; a checkout keeps them beside it.
COURSE_FILES = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
DATASETS = ("penguins", "diabetes", "breast_cancer")


def load_dataset(name: str, frame: bool = True) -> Any:
    """Return one of the course's tables as a DataFrame. data/README.md gives their sources.

    name: "penguins", "diabetes" or "breast_cancer"
    frame: False gives a NumPy array with named columns, as in `table["bmi"]`, and needs no pandas.
        A missing number is then NaN, and missing text is ""

    >>> import lecture_utils as lu
    >>> lu.load_dataset("diabetes").shape
    (442, 11)
    """
    if name not in DATASETS:
        raise ValueError(f"There is no data set named {name!r}. Use one of {', '.join(DATASETS)}.")
    path = COURSE_FILES / "data" / f"{name}.csv"
    if frame:
        import pandas as pd

        return pd.read_csv(path)
    from ._internal.plain_csv import read_array

    return read_array(path)
