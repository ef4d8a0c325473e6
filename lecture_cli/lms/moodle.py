"""Moodle: an assignment's grading worksheet, and its zip of feedback files."""

import re
from pathlib import Path
from unicodedata import normalize

from lecture_cli.files import as_text
from lecture_cli.grading.gradebook import Gradebook, Record
from lecture_cli.grading.reports import feedback_page
from lecture_cli.grading.written_marks import Sheet
from lecture_cli.lms import rosters
from lecture_cli.lms.rosters import CHANGED, NoMatch, Person, Roster, Table, same_letters

IDENTIFIER = re.compile(r"(?P<word>\D+)(?P<number>\d+)")  # "Participant 301", in any language
LATE = re.compile(r"\blate\b")
NO = re.compile(  # under "Grade can be changed", which comes after the maximum
    "no|nein|non|nee|nej|nei|ei|ez|não|nie|ne|nē|nem|nu|na|níl|hayır|tidak|không|нет|ні|не|όχι"
    "|否|いいえ|아니오|아니요|ไม่|ไม่ใช่|नहीं|لا|خیر|לא"
)


def is_moodle(table: Table) -> bool:
    if "Identifier" in map(str.strip, table[0]):
        return True
    matches = [IDENTIFIER.fullmatch(row[0].strip()) for row in table[1:]]
    words = {match and match["word"] for match in matches}
    return len(table[0]) > 4 and len(words) == 1 and None not in words


class Moodle(Roster):
    """The worksheet is filled in, since its headers must be in the teacher's language."""

    system = "Moodle"
    how_to_upload = (
        "In the Moodle assignment, first give grades.csv to Upload grading worksheet, and tick "
        '"Allow updating records that have been modified more recently". Only then give '
        "feedback.zip to Upload multiple feedback files in a zip. In the other order, or without "
        "that tick, Moodle may skip grades."
    )

    def __init__(self, path: Path, table: Table, column: str | None) -> None:
        self.header = header = [title.strip() for title in table[0]]
        self.is_english = "Identifier" in header
        self.shows_lateness = self.is_english and "Status" in header
        if not self.is_english:  # `NO` may lack this language
            self.how_to_upload += " Read its preview: it also skips any grade that is locked."
        self.title = "Grade" if self.is_english else column or ""
        if self.is_english and column not in (None, "Grade"):
            raise ValueError("Moodle reads grades only from the column Grade. Drop --column.")
        if self.title not in header and not self.is_english:
            raise ValueError(
                f"{path} is not in English. Give --column the title of its column of grades, one "
                f"of {', '.join(map(repr, header))}."
            )
        for title in ("Grade", "Last modified (grade)") if self.is_english else ():
            if title not in header:
                raise ValueError(f"{path} has no column {title!r}. Give it as it was downloaded.")
        if "Scale" in header:
            raise ValueError(f"{path} is graded on a scale. Set its grade type to Point in Moodle.")
        self.place = header.index(self.title)
        # The maximum follows the grade.
        maximum = next((i for i, x in enumerate(header) if x.lower() == "maximum grade"), None)
        maximum = maximum if self.is_english else self.place + 1
        worth = [row[maximum] for row in table[1:2] if maximum is not None and maximum < len(row)]
        if not (self.is_english or rosters.number("".join(worth))):
            raise ValueError(f"In {path}, no maximum follows {self.title!r}. Is that the grade?")
        self.points, self.word = rosters.points_in(path, "".join(worth)), ""
        self.people = [self._person(path, cells) for cells in table[1:]]

    def find(self, attempts: list[Record]) -> list[Person]:
        numbered = [x for x in attempts if x.account and x.system in ("moodle", "")]
        reason = "the worksheet lacks its number. Is it this assignment's?"
        for attempt in sorted(numbered, key=lambda x: (bool(x.misplaced), -x.attempt)):
            name = _name(attempt)
            members = [x for x in self.people if x.group and _as_folder(x.group) == name]
            if len(groups := {x.group for x in members}) > 1:
                raise NoMatch(f"it could be the group {' or '.join(map(repr, sorted(groups)))}")
            # A group's number may be some participant's too, so the name must agree as well.
            for person in (x for x in self.people if x.number == attempt.account and not members):
                names = [_as_folder(x) for x in (self.word, person.name, person.cells[1])]
                # Before 4.1, each member of a group has a folder such as "Lab 1-Student A".
                if any(same_letters(name, x) or x and name.endswith(f"-{x}") for x in names):
                    return [person]
                reason = f"its number is that of {person}"
            if members:
                return members
        if any(not x.misplaced for x in numbered):
            raise NoMatch(reason)
        return self.find_by_id(attempts[0].student)

    def table(self, grades: dict[Person, str], points: float) -> Table:
        rows = [self.header]
        for person in (x for x in self.people if x in grades):
            # Moodle reads a changed cell of feedback as a change, and writes "-" for no date.
            *cells, last = person.cells
            row = [x if x == "-" else as_text(x) for x in cells] + [last]
            row[self.place] = grades[person]
            rows.append(row)
        return rows

    def feedback(
        self, book: Gradebook, record: Record, sheet: Sheet, people: list[Person], total: str
    ) -> tuple[str, bytes]:
        name, account = people[0].name or self.word, people[0].number
        numbered = [x for x in book.attempts_at(record.row) if x.account and not x.misplaced]
        group = people[0].group
        if numbered and group and _as_folder(group) == _name(numbered[-1]):
            name, account = group, numbered[-1].account
            if any(person.number == account for person in self.people):
                raise NoMatch("the group's number is also a participant's, who might get it")
        # Moodle splits at underscores, and passes over names that start with a dot or a tilde.
        # Before 4.1 it needs the final underscore.
        name = " ".join(re.findall(r"[^\W_]+", name)) or "Student"
        path = f"{name}_{account}_assignsubmission_file_/{record.assignment}-feedback.html"
        return path, feedback_page(book, record, sheet, total)

    def _person(self, path: Path, cells: list[str]) -> Person:
        row = dict(zip(self.header, map(str.strip, cells)))
        identifier = row.get("Identifier", cells[0].strip())
        if not (match := IDENTIFIER.fullmatch(identifier)):
            raise ValueError(f"In {path}, {identifier!r} is not an identifier. {CHANGED}")
        self.word, status = match["word"].strip(), row.get("Status", "")
        if self.is_english:
            name = row.get("Full name", "")
        else:  # names come second, unless marking is anonymous, and then no address follows
            name = cells[1].strip() if any("@" in x for x in cells[2 : self.place]) else ""
        aliases = [row.get(title, "") for title in ("ID number", "Username")]
        addresses = [cell.strip() for cell in cells[: self.place] if "@" in cell]
        aliases += addresses + [address.partition("@")[0] for address in addresses]
        changeable = [row.get("Grade can be changed", x) for x in cells[self.place + 2 :][:2]]
        is_submitted = status.startswith("Submitted")
        return Person(
            match["number"],
            name,
            tuple(filter(None, aliases)),
            row[self.title],
            tuple(cells),
            "".join(addresses[:1]),
            group=row.get("Group", ""),
            barred="locked" if any(NO.fullmatch(x.strip().casefold()) for x in changeable) else "",
            late=bool(LATE.search(status)) if is_submitted else None,
            status="submitted" if is_submitted else "a draft" if status.startswith("Draft") else "",
        )


def _name(attempt: Record) -> str:
    return _as_folder(attempt.name or attempt.student.removesuffix(f"_{attempt.account}"))


def _as_folder(name: str) -> str:
    """Spell a name as Moodle does in a download."""
    name = re.sub(r"[\x00-\x1f&<>\"`|':\\/]", "", normalize("NFC", name)).replace("_", " ")
    return " ".join(name.split())
