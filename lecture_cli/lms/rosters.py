"""What Canvas's gradebook and Moodle's worksheet share: a table of people, with their grades."""

import csv
import io
import re
import unicodedata
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record
from lecture_cli.grading.written_marks import Sheet

Table = list[list[str]]
CHANGED = "A spreadsheet may have changed it: give the file as it was downloaded."


class NoMatch(ValueError):
    """Says why a hand-in cannot be tied to the roster, or its feedback sent through the system."""


@dataclass(frozen=True)
class Person:
    number: str  # the system's own
    name: str
    aliases: tuple[str, ...]  # ids and addresses, by which a folder may be named
    grade: str  # as the system has it now
    cells: tuple[str, ...] = ()
    lasting_id: str = ""  # the same in every assignment's roster
    group: str = ""
    barred: str = ""  # why their grade must be left alone
    late: bool | None = None
    status: str = ""  # what the system says of their hand-in, if that needs telling

    def __str__(self) -> str:
        return f"{self.name!r} ({self.number})" if self.name else f"participant {self.number}"


class Roster(ABC):
    system: str
    title: str  # of the column that gets the grades
    points: float | None  # what the assignment is worth there
    people: list[Person]
    how_to_upload: str

    @abstractmethod
    def find(self, attempts: list[Record]) -> list[Person]:
        """Return whose attempts these are: one person or a group. Raise NoMatch if unsure."""

    @abstractmethod
    def table(self, grades: dict[Person, str], points: float) -> Table:
        """Lay out these people's grades for import, and leave everyone else out."""

    @abstractmethod
    def feedback(
        self, book: Gradebook, record: Record, sheet: Sheet, people: list[Person], total: str
    ) -> tuple[str, bytes]:
        """Return the name and content of a file for the feedback zip, or raise NoMatch."""

    def find_by_id(self, student: str) -> list[Person]:
        """Match a hand-in that this system did not name, such as one in a folder."""
        student = student.rpartition("/")[2].strip()
        name, _, number = student.rpartition("_")  # as in studenta_1001, where both must agree
        people = [
            person
            for person in self.people
            if student.casefold() in map(str.casefold, person.aliases)
            or (person.name and sorted(_words(student)) == sorted(_words(person.name)))
            or (number == person.number and same_letters(name, person.name))
        ]
        if len(people) != 1:
            raise NoMatch(f"it could be {' or '.join(map(str, people))}" if people else "")
        return people


def read_table(path: Path) -> Table:
    """Read a CSV file's rows, less the empty ones, all of one width."""
    import clevercsv  # here, as most commands that load this module read no roster

    from lecture_utils._internal.decoding import decode

    content = path.read_bytes()
    advice = 'Give the file as it was downloaded, or save it as "CSV UTF-8".'
    if content.startswith(b"PK"):
        raise ValueError(f"{path} is a workbook or a zip, not a CSV file. {advice}")
    try:
        text = re.sub(r"\Asep=.", "", decode(content)).lstrip("\r\n")  # a hint to Excel
    except ValueError:
        raise ValueError(f"{path} is not a text file. {advice}") from None
    # Where the decimal mark is a comma, cells are parted by semicolons.
    dialect = clevercsv.Detector().detect(text[:20_000], delimiters=[",", ";", "\t"])
    delimiter = (dialect and dialect.delimiter) or ","
    try:
        rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True))
    except csv.Error as error:
        raise ValueError(f"{path} is cut off, or not a CSV file ({error}). {advice}") from None
    rows = [row for row in rows if any(cell.strip() for cell in row)]
    if not rows:
        raise ValueError(f"{path} is empty.")
    width = max(i for row in rows for i, cell in enumerate(row, start=1) if cell.strip())
    return [(row + [""] * width)[:width] for row in rows]


def name_headings(headings: list[str]) -> str:
    named = [repr(x.strip()[:60]) for x in headings if x.strip()]
    more = f" and {len(named) - 20} more" * (len(named) > 20)
    return f"Its headings are {', '.join(named[:20])}{more}. Give the file as it was downloaded."


def refuse_repeats(path: Path, header: list[str], needed: list[str]) -> None:
    for title in needed:
        if header.count(title) > 1:
            raise ValueError(f"{path} has more than one column {title!r}. Delete the extra one.")


def number(text: str) -> float | None:
    """Read a grade, whichever of a point and a comma is the decimal mark."""
    # The last of them is: Moodle writes up to five decimals, and Canvas 1,000.00 for a thousand.
    match = re.fullmatch(r"(-?[\d.,]*?)(?:[.,](\d+))?", text.strip())
    if not match or not re.search(r"\d", text):
        return None
    return float(f"{re.sub('[.,]', '', match[1]) or 0}.{match[2] or 0}")


def points_in(path: Path, text: str) -> float | None:
    """Read what an assignment is worth. Taken for nothing, it would leave every grade unscaled."""
    if text.strip() and number(text) is None:
        raise ValueError(f"In {path}, the points possible, {text!r}, are no number. {CHANGED}")
    return number(text) or None


def same_letters(one: str, other: str) -> bool:
    """Systems drop a name's punctuation, and may put either part of it first."""
    one, other = "".join(_words(one)), "".join(_words(other))
    return len(one) == len(other) > 0 and one in other * 2


def _words(name: str) -> list[str]:
    name = unicodedata.normalize("NFC", name).casefold().replace("'", "")
    return re.findall(r"[^\W_]+", name)
