"""Parsing numbers as people write them: 1,200.50 or 1.200,50, ($900), 12%, 39.1 mm."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from math import nan

Cell = str | int | float  # a workbook's numbers arrive as numbers
Numbered = Iterable[tuple[int, Sequence[Cell]]]  # rows, each with its line in the file

MISSING = {"", "?", ".", "NA", "na", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NULL", "null"}
MISSING |= {"<NA>", "#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "\\N"}
# Among words, these may be real answers: "None" of the above, "Na" for sodium, "-" against "+".
NO_NUMBER = {word.lower() for word in MISSING} | {"none", "missing", "-", "--", "–", "—", ".."}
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
        gaps = {word for word in set(cells) if str(word) in blank or str(word).lower() in NO_NUMBER}
        self.cells = ["" if cell in gaps else cell for cell in cells] if gaps else cells
        # Only a first digit can matter, so most cells have the same few forms, which are cached.
        self.text = "\0".join([cell if isinstance(cell, str) else "" for cell in self.cells])
        words = self.text.translate(ONES).replace("10", "11").split("\0")
        self.forms = [word and _parse(word) for word in words]
        forms = {form: count for form, count in Counter(self.forms).items() if form and form[0]}
        self.tally, marks = Counter[str](), Counter[str]()
        for (mark, unit), count in forms.items():
            self.tally["" if unit in units else unit] += count
            marks[mark] += count
        self.usual = {*units, max(self.tally, key=self.tally.__getitem__, default="")}
        self.units = sorted({unit for _, unit in forms if unit not in SIGNS})
        # The decimal marks that some cell can only be read with, the commoner first.
        self.marks = [mark for mark, _ in marks.most_common() if len(mark) == 1]

    def is_numeric(self) -> bool:
        """Say whether the column is meant to hold numbers, even if a few words have strayed in."""
        present = [str(cell) for cell in self.cells if cell != ""]
        others = [str(cell) for cell, form in zip(self.cells, self.forms) if form and not form[0]]
        words = [word for word in others if not MARKED.fullmatch(word)]
        tickets = filter(re.compile(r"\d").search, words)  # such as A/5 2117
        if len(words) > len(present) / 2 or len([*tickets]) > max(5, len(present) / 10):
            return False
        codes = all(map(str.isalnum, present)) and any(map(CODE.fullmatch, present))
        # With nothing to show that they are debts, (1) and (2) are labels. So are 9 am and 2 pm.
        labels = all(re.fullmatch(r"\([\d.,]+\)", cell) for cell in present)
        one_unit = max(self.tally.values(), default=0) >= 0.9 * len(present)
        return not (codes or labels) and (one_unit or any(map(is_number, present)))

    def read(self, mark: str) -> tuple[list[float], list[int]]:
        """Return the values, and the positions of the cells unlike the numbers around them."""
        fits = [not form or mark in form[0] and form[1] in self.usual for form in self.forms]
        if all(fits) and not re.search(
            rf"[^-\d\0e{mark}]|-(\0|$)", self.text
        ):  # plain, so be quick
            words = "\0".join(map(str, self.cells)).replace(mark, ".")
            convert = float if "." in words or "e" in words else int
            return [convert(word) if word else nan for word in words.split("\0")], []
        values = [value_of(c, mark) if ok and c != "" else nan for c, ok in zip(self.cells, fits)]
        return values, [place for place, ok in enumerate(fits) if not ok]

    def in_doubt(self, marks: str) -> list[int]:
        """Return the positions of the cells that have one of one or two marks."""
        return [i for i, c in enumerate(self.text.split("\0")) if marks[0] in c or marks[-1] in c]
