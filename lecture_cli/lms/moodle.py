"""Moodle: an assignment's grading worksheet, and its zip of feedback files."""

import html
import re
from functools import partial
from pathlib import Path
from unicodedata import normalize

from lecture_cli.files import as_text
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record
from lecture_cli.grading.reports import feedback_page
from lecture_cli.grading.written_marks import Sheet
from lecture_cli.lms import rosters
from lecture_cli.lms.rosters import CHANGED, NoMatch, Person, Roster, Table, same_letters

IDENTIFIER = re.compile(r"(?P<word>\D+)(?P<number>\d+)")  # "Participant 301", in any language
LATE = re.compile(r"\blate\b")
DATE = re.compile(r"(?=.*\d{4}).*\d[:.h]\d\d.{0,20}")  # in any language
ZERO = "0.000001"  # Moodle may take a 0 for no change, but stores this as 0
NO = re.compile(  # under "Grade can be changed", which comes after the maximum
    "no|nein|non|nee|nej|nei|ei|ez|não|nie|ne|nē|nem|nu|na|níl|hayır|tidak|không|нет|ні|не|όχι"
    "|否|いいえ|아니오|아니요|ไม่|ไม่ใช่|नहीं|لا|خیر|לא"
)


def is_moodle(table: Table) -> bool:
    if "Identifier" in map(str.strip, table[0]):
        return True
    matches = [IDENTIFIER.fullmatch(row[0].strip()) for row in table[1:]]
    words = {match and match["word"] for match in matches}
    return (
        sum(map(bool, table[0])) > 4
        and not IDENTIFIER.fullmatch(table[0][0])
        and len(words) == 1
        and None not in words
    )


class Moodle(Roster):
    """The upload has the worksheet's own headings, which must be in the teacher's language."""

    system = "Moodle"
    how_to_upload = (
        "In the Moodle assignment, open Submissions, then Actions. There first give grades.csv to "
        'Upload grading worksheet, and tick "Allow updating records that have been modified more '
        'recently". Only then give feedback.zip to Upload feedback files in a zip. In the other '
        "order, or without that tick, Moodle may skip grades."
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
                f"{path} is not in English, or its heading 'Identifier' was changed. Give --column "
                f"the title of its column of grades, one of {', '.join(map(repr, header))}."
            )
        if "Scale" in header:
            raise ValueError(f"{path} is graded on a scale. Set its grade type to Point in Moodle.")
        needed = ["Identifier", "Grade", "Last modified (grade)"] * self.is_english
        # Moodle spells the maximum's heading in more than one way.
        maximum = next((x for x in header if x.lower() == "maximum grade"), "Maximum grade")
        for title in [*needed, maximum] * self.is_english:
            if title not in header:
                raise ValueError(f"{path} has no column {title!r}. {rosters.name_headings(header)}")
        rosters.refuse_repeats(path, header, [*needed, self.title])
        self.place = header.index(self.title)
        # The maximum follows the grade.
        place = header.index(maximum) if self.is_english else self.place + 1
        worth = [row[place] for row in table[1:2] if place < len(row)]
        if not (self.is_english or rosters.number("".join(worth))):
            raise ValueError(f"In {path}, no maximum follows {self.title!r}. Is that the grade?")
        self.points, self.word = rosters.points_in(path, "".join(worth)), ""
        self.people = [self._person(path, cells) for cells in table[1:]]
        self.sent = [header.index(x) for x in needed] or [0, self.place, self._date(path, table)]

    def find(self, attempts: list[Record]) -> list[Person]:
        numbered = [x for x in attempts if x.system == "moodle" or (x.account and not x.system)]
        reason = "the worksheet lacks its number. Is it this assignment's?"
        for attempt in sorted(numbered, key=lambda x: (bool(x.misplaced), -x.attempt)):
            name, members = _name(attempt), self._members(attempt)
            # A group's number may be some participant's too, so the name must agree as well.
            for person in (x for x in self.people if x.number == attempt.account and not members):
                # Before 4.1, each member of a group has a folder such as "Lab 1-Student A".
                names = [_as_folder(x) for x in (self.word, person.name, person.cells[1]) if x]
                if self._is_named(person, attempt) or any(name.endswith(f"-{x}") for x in names):
                    return [person]
                reason = f"its number is that of {person}"
            if members:
                return members
        if any(not x.misplaced for x in numbered):
            raise NoMatch(reason)
        return self.find_by_id(attempts[0].student)

    def table(self, grades: dict[Person, str], points: float) -> Table:
        """Send no other column, since Moodle would take its plain text for the new comments."""
        identifier, _, date = self.sent
        rows = [[self.header[place] for place in self.sent]]
        for person in (x for x in self.people if x in grades):
            who, when = (person.cells[place].strip() for place in (identifier, date))
            grade = grades[person] if float(grades[person]) else ZERO
            rows.append([as_text(who), grade, when if when == "-" else as_text(when)])
        return rows

    def feedback(
        self, book: Gradebook, record: Record, sheet: Sheet, people: list[Person], total: str
    ) -> tuple[str, bytes]:
        name, account = self._addressee(book.attempts_at(record.row), people)
        # Moodle splits at underscores, and passes over names that start with a dot or a tilde.
        # Before 4.1 it needs the final underscore.
        name = " ".join(re.findall(r"[^\W_]+", name)) or "Student"
        path = f"{name}_{account}_assignsubmission_file_/{record.assignment}-feedback.html"
        return path, feedback_page(book, record, sheet, total)

    def _addressee(self, attempts: list[Record], people: list[Person]) -> tuple[str, str]:
        """Return the name and number under which Moodle gives a file to these people alone."""
        numbered = [
            x for x in attempts if x.account and x.system in ("moodle", "") and not x.misplaced
        ]
        # In a group assignment it reads every number as a group's, which only a download gives.
        if "Group" in self.header:
            for attempt in reversed(numbered):
                if {*people} <= {*self._members(attempt)}:
                    return people[0].group, attempt.account
            raise NoMatch("Moodle needs their group's number, which no download gave")
        person, is_own = people[0], any(x.account == people[0].number for x in numbered)
        if not self.is_english and not (is_own and self._is_named(person, numbered[-1])):
            raise NoMatch("only a worksheet in English shows whether Moodle wants a group's number")
        return person.name or self.word, person.number

    def _is_named(self, person: Person, attempt: Record) -> bool:
        names = self.word, person.name, person.cells[1]
        return any(same_letters(_name(attempt), _as_folder(x)) for x in names)

    def _members(self, attempt: Record) -> list[Person]:
        """List the group that a download's folder is named for, if there is one."""
        # Moodle escapes the name for HTML before it cleans it, so R&D becomes Ramp;D.
        for spell in partial(html.escape, quote=False), str:
            members = [
                x for x in self.people if x.group and _as_folder(spell(x.group)) == _name(attempt)
            ]
            if len(groups := {x.group for x in members}) > 1:
                raise NoMatch(f"it could be the group {' or '.join(map(repr, sorted(groups)))}")
            if members:
                return members
        return []

    def _date(self, path: Path, table: Table) -> int:
        """Find "Last modified (grade)" in another language. It is the second column of dates."""
        dates = []
        for place in range(self.place + 2, len(self.header)):
            cells = {row[place].strip() for row in table[1:]} - {""}
            if cells and all(x == "-" or DATE.fullmatch(x) for x in cells):
                dates.append(place)
        if len(dates) < 2:
            raise ValueError(
                f"In {path}, nothing shows which column is 'Last modified (grade)'. "
                f"{rosters.name_headings(self.header)} If it is, set your language to English."
            )
        return dates[1]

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
