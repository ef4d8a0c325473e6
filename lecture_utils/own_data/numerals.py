"""Parsing a number as people write it: 1,200.50 or 1.200,50, ($900), 12%, 39.1 mm."""

import re
from collections.abc import Iterable, Sequence

Cell = str | int | float  # a workbook's numbers arrive as numbers
Numbered = Iterable[tuple[int, Sequence[Cell]]]  # rows, each with its line in the file

MISSING = {"", "?", ".", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NULL", "null"}
MISSING |= {"<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N"}
# Among words, these may be real answers: "None" of the above, "Na" for sodium, "-" against "+".
MISSING_NUMBER = {word.lower() for word in MISSING} | {"none", "missing", "-", "--", "–", "—", ".."}
UNITS = "$€£¥₹₩₽%"
NO_UNITS = str.maketrans("", "", UNITS)
FULL_WIDTH = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(([1-9]\d{{0,2}}([{group} '’\u202f]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?"
    )
    for mark, group in [(".", ","), (",", ".")]
}
CODE = re.compile(r"0\d+|\d{19,}")  # as numbers, these would lose zeros or digits
MEASURE = re.compile(r"([-+−\d.,'’ ]*\d)( [^\W\d]\D*| ?[a-zµ°]\D*)")  # 39.1 mm or 20°C, not 7B
MARKED = re.compile(r"([^\w\s]{0,2}|[A-Z]{3}(?= )) ?[\d.,]*\d ?[^\w\s]{0,2}")  # <5, 3+, USD 20


def is_number(cell: Cell) -> bool:
    return fits(cell, ".") or fits(cell, ",")


def fits(cell: Cell, mark: str) -> bool:
    """Say whether a cell is a number if `mark` is the decimal mark."""
    if not isinstance(cell, str) or NUMBER[mark].fullmatch(cell):
        return True
    return NUMBER[mark].fullmatch(_bare(cell)) is not None


def value_of(cell: Cell, mark: str) -> int | float:
    """Return the value of a cell that `fits`."""
    if not isinstance(cell, str):
        return cell
    plain = re.sub(rf"[^-+\deE{mark}]", "", _bare(cell).replace("−", "-")).replace(mark, ".")
    if "%" in cell:
        return float(plain) / 100  # as a spreadsheet holds it
    return int(plain) if plain.lstrip("-+").isdecimal() else float(plain)


def _bare(cell: str) -> str:
    """Take off a currency or per cent sign, and undo accountants' ways: (900), 9.50- and $-."""
    bare = cell.translate(NO_UNITS).translate(FULL_WIDTH).strip()
    if re.fullmatch(r"[\d.,]*[.,]\d+-", bare):  # a whole number, as in 3-, may be a grade
        return f"-{bare[:-1]}"
    if bare.startswith("(") and bare.endswith(")"):
        return f"-{bare[1:-1].strip()}"
    if bare.startswith("-") and bare != cell and "%" not in cell:
        return "0" if bare == "-" else f"-{bare[1:].strip()}"
    return bare


def decimal_marks(cells: Iterable[Cell]) -> str:
    """Return the decimal marks that some cell can only be read with, the commoner first."""
    votes = [fits(cell, ".") - fits(cell, ",") for cell in cells]
    marks = "".join(mark for mark, vote in [(".", 1), (",", -1)] if vote in votes)
    return marks if sum(votes) >= 0 else marks[::-1]


def is_nearly_number(word: str) -> bool:
    """Say whether a word is a number with something attached, as "25 yrs" and "<5" are."""
    return bool(MEASURE.fullmatch(word) or MARKED.fullmatch(word))
