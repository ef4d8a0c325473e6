"""Parsing numbers as people write them: 1,200.50 or 1.200,50, ($900), 12%, 39.1 mm."""

import re
import sys
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from math import nan

Cell = str | int | float  # a workbook's numbers arrive as numbers
Numbered = Iterable[tuple[int, Sequence[Cell]]]  # rows, each with its line in the file

MISSING = {"", "?", ".", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NULL", "null"}
MISSING |= {"<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N"}
# Among words, these may be real answers: "None" of the above, "Na" for sodium, "-" against "+".
NO_NUMBER = MISSING | {"none", "missing", "-", "--", "–", "—", ".."}
NO_NUMBER |= {case(word) for word in NO_NUMBER for case in (str.lower, str.upper, str.title)}
SIGNS = "$€£¥₹₩₽%"
PLAINLY = str.maketrans("０１２３４５６７８９．，－−", "0123456789.,--", SIGNS)
ONES = str.maketrans("23456789", "11111111")
NUMBER = {
    mark: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}([{group} '’\u202f]\d{{3}})+|\d+)([{mark}]\d*)?|[{mark}]\d+)"
        r"([eE][-+]?\d+)?"
    )
    for mark, group in [(".", ","), (",", ".")]
}
CODE = re.compile(r"0\d+|\d{19,}")  # as numbers, these would lose zeros or digits
MEASURE = re.compile(r"([-+−\d.,'’ ]*\d)( [^\W\d]\D*| ?[a-zµ°]\D*)")  # 39.1 mm or 20°C, not 7B
MARKED = re.compile(r"([^\w\s]{0,2}|[A-Z]{3}(?= )) ?[\d.,]*\d ?[^\w\s]{0,2}")  # <5, 3+, USD 20


def _split(cell: str) -> tuple[str, str]:
    """Part a number from its unit or sign, and undo accountants' ways: (900), 9.50- and $-."""
    if measure := MEASURE.fullmatch(cell):
        return measure[1].translate(PLAINLY), measure[2].strip()
    bare, unit = cell.translate(PLAINLY).strip(), "".join(sign for sign in SIGNS if sign in cell)
    # A whole number with a minus after it, as in 3-, may be a grade.
    bare = re.sub(r"^\( *(.*?) *\)$|^([\d.,]*[.,]\d+)-$|^- +", r"-\1\2", bare)
    return "0" if bare == "-" and unit not in "%" else bare, unit


@lru_cache(2**14)
def _parse(cell: str) -> tuple[str, str]:
    """Return the decimal marks with which a cell is a number, and its unit."""
    bare, unit = _split(cell)
    return "".join(mark for mark in ".," if NUMBER[mark].fullmatch(bare)), unit


def is_number(cell: Cell) -> bool:
    marks, unit = _parse(str(cell).translate(ONES))
    return bool(marks) and unit in SIGNS


def is_nearly_number(cell: Cell) -> bool:
    """Say whether a cell is a number, perhaps with something attached as in "25 yrs" and "<5"."""
    return bool(_parse(str(cell).translate(ONES))[0] or MARKED.fullmatch(str(cell)))


def value_of(cell: Cell, mark: str) -> float:
    if not isinstance(cell, str):
        return cell
    plain = re.sub(rf"[^-+\deE{mark}]", "", _split(cell)[0]).replace(mark, ".")
    value = int(plain) if plain.lstrip("-+").isdecimal() else float(plain)
    return value / 100 if "%" in cell else value  # as a spreadsheet holds it


class Numbers:
    """A column's cells, read as numbers. Some of them may lack the `units` of the others."""

    def __init__(self, cells: list[Cell], blank: set[str], units: Collection[str] = ()) -> None:
        gaps = (blank | NO_NUMBER).intersection(cells)
        self.cells = ["" if cell in gaps else cell for cell in cells] if gaps else cells
        # Only a first digit can matter, so most cells have the same few shapes, such as 11.1.
        text = "\0".join([cell if isinstance(cell, str) else "1" for cell in self.cells])
        self.shapes = list(map(sys.intern, text.translate(ONES).replace("10", "11").split("\0")))
        self.counts = Counter(filter(None, self.shapes))
        self.forms = {shape: _parse(shape) for shape in self.counts}
        self.tally, marks = Counter[str](), Counter[str]()
        for (mark, unit), count in zip(self.forms.values(), self.counts.values()):
            if mark:
                self.tally["" if unit in units else unit] += count
                marks[mark] += count
        self.units = sorted(
            {unit for mark, unit in self.forms.values() if mark and unit not in SIGNS}
        )
        self.usual = {*units, max(self.tally, key=self.tally.__getitem__, default="")}
        # The decimal marks that some cell can only be read with, the commoner first.
        self.marks = [mark for mark, _ in marks.most_common() if len(mark) == 1]

    def is_numeric(self) -> bool:
        """Say whether the column is meant to hold numbers, even if a few words have strayed in."""
        shapes, present = self.counts, self.counts.total()
        words = {shape: count for shape, count in shapes.items() if not is_nearly_number(shape)}
        tickets = sum(words[word] for word in words if re.search(r"\d", word))  # such as A/5 2117
        if sum(words.values()) > present / 2 or tickets > max(5, present / 10):
            return False
        codes = all(map(str.isalnum, shapes)) and any(map(CODE.fullmatch, shapes))
        # With nothing to show that they are debts, (1) and (2) are labels. So are 9 am and 2 pm.
        labels = all(re.fullmatch(r"\([\d.,]+\)", shape) for shape in shapes)
        one_unit = max(self.tally.values(), default=0) >= 0.9 * present
        return not (codes or labels) and (one_unit or any(map(is_number, shapes)))

    def read(self, mark: str) -> tuple[list[float], list[int]]:
        """Return the values, and the positions of the cells unlike the numbers around them."""
        odd = {
            s for s, form in self.forms.items() if mark not in form[0] or form[1] not in self.usual
        }
        if not odd and all(re.fullmatch(rf"-?[\d{mark}]+(e-?\d+)?", s) for s in self.forms):
            words = "\0".join(map(str, self.cells)).replace(mark, ".")
            convert = float if "." in words or "e" in words else int  # plain numbers, so be quick
            return [convert(word) if word else nan for word in words.split("\0")], []
        pairs = zip(self.cells, self.shapes)
        values = [value_of(cell, mark) if s and s not in odd else nan for cell, s in pairs]
        return values, [place for place, shape in enumerate(self.shapes) if shape in odd]

    def in_doubt(self, marks: str) -> list[int]:
        """Return the positions of the cells that have one of one or two marks."""
        return [i for i, shape in enumerate(self.shapes) if marks[0] in shape or marks[-1] in shape]
