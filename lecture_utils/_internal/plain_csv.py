"""Read one of the course's own tidy CSV files with NumPy alone."""

import csv
from pathlib import Path

import numpy as np

from .result_tables import structured


def read_array(path: Path) -> np.ndarray:
    """Return a structured array. (`np.genfromtxt` would make a missing whole number -1.)"""
    names, *rows = csv.reader(path.read_text(encoding="utf-8").splitlines())
    return structured(dict(zip(names, map(_column, zip(*rows)))))


def _column(cells: tuple[str, ...]) -> np.ndarray:
    try:
        numbers = np.array([float(cell or "nan") for cell in cells])
    except ValueError:
        return np.array(cells)
    return numbers.astype(np.int64) if all(map(str.isdigit, cells)) else numbers
