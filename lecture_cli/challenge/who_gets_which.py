"""The list of each student's set. It lies beside the key, since the sets' folder gets published."""

import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from lecture_cli.files import write_csv
from lecture_cli.grading.records import Record
from lecture_cli.lms.canvas import is_canvas
from lecture_cli.lms.moodle import is_moodle
from lecture_cli.lms.rosters import Table, read_table, refuse_repeats, same_letters

LIST = "who-gets-which.csv"
# What tells who a student is, the surest first. Canvas has two ids, and Moodle numbers its
# participants anew in each assignment.
ID, OTHER_ID, LOGIN, EMAIL, NAME = FIELDS = "id", "other id", "login", "email", "name"
HEADINGS = {  # the first that fits counts
    EMAIL: r".*\b(e-?mail|mail)( address)?|address",
    LOGIN: r".*\b(login|user ?name|net ?id)( id)?",
    OTHER_ID: r"sis user id|identifier|other id",
    ID: r"(student|user|candidate|matriculation|registration) ?(id|number|no\.?|#)|id( number)?",
    NAME: r"((student|full|first|last|given|family|sur|fore) ?)?names?|students?",
}
TITLE = re.compile(r"\b(class|course|student) list\b|\broster\b", re.IGNORECASE)
NOBODY = re.compile(r"points\spossible|totals?\b\W*\d*", re.IGNORECASE)
TOP = 10  # rows in which to look for the headings


@dataclass
class Student:
    known: dict[str, str]  # some of FIELDS
    number: int = 0  # of their set
    notes: dict[str, str] = field(default_factory=dict)  # columns that the instructor added

    def __str__(self) -> str:
        return repr(self.known.get(NAME) or next(iter(self.known.values()), ""))

    def key(self, kind: str) -> str:
        return _plain(self.known.get(kind, ""))


def list_path(key: Path) -> Path:
    return key.with_name(f"{key.stem}.{LIST}")


def read_list(path: Path) -> list[Student]:
    """Read a list, if it is there. An earlier release's has the columns of any roster."""
    if not os.path.lexists(path):
        return []
    headings, *rows = ([_unquoted(cell) for cell in row] for row in read_table(path))
    is_old = path.name == LIST
    has_sets = headings[0].casefold() == "set" and all(row[0].isdecimal() for row in rows)
    has_students = is_old or any(map(_kind_of, headings))
    if not (has_sets and has_students):
        raise ValueError(
            f"{path} is not a list from `lecture challenge`: its first column must be 'set', with "
            "a number in each row, and another must be a student's 'name', 'id', 'login' or "
            "'email'. It was not changed."
        )
    if is_old or not {*FIELDS} & {*headings}:
        kinds = _kinds(headings[1:], [row[1:] for row in rows])
    else:  # any other column is the instructor's own, whatever it looks like
        refuse_repeats(path, headings, headings)
        kinds = [x if x in FIELDS else "" for x in headings[1:]]
    return [
        Student(
            _known(kinds, row[1:]),
            int(row[0]),
            {x: cell for x, kind, cell in zip(headings[1:], kinds, row[1:]) if not kind and cell},
        )
        for row in rows
    ]


def write_list(path: Path, students: list[Student]) -> None:
    columns = [x for x in (NAME, *FIELDS[:-1]) if any(x in each.known for each in students)]
    notes = {heading: "" for student in students for heading in student.notes}
    rows = (x.notes | x.known | {"set": str(x.number)} for x in students)
    write_csv(path, ["set", *columns, *notes], rows)


def read_roster(path: Path) -> list[Student]:
    table = [[cell.strip() for cell in row] for row in read_table(path)]
    start = _first_student(table)
    if start is None:
        raise ValueError(
            f"{path} has no heading, and its first rows are unlike the rest, so they may be a "
            "title or students. Add a line 'name', 'id' or 'login' just above the first student."
        )
    headings = table[start - 1] if start else [""] * len(table[0])
    rows = [x for x in table[start:] if x != headings and not _is_nobody(x)]
    if is_canvas([headings]):  # its rows of settings have no ID
        rows = [row for row in rows if row[headings.index("ID")]]
    elif is_moodle([headings, *rows]) and "Identifier" not in headings:  # in another language
        headings = ["Identifier", "Full name", *headings[2:]]
    kinds = _kinds(headings, rows)
    students = [Student(known) for row in rows if (known := _known(kinds, row))]
    if not students:
        raise ValueError(f"{path} lists no students.")
    surest = [next((kind, x.key(kind)) for kind in FIELDS if kind in x.known) for x in students]
    for student, times in zip(students, map(Counter(surest).get, surest)):
        if times != 1:
            raise ValueError(
                f"{path} lists {student} twice. Delete one row, or add a column 'id' that tells "
                "who is who."
            )
    return students


def assign(roster: list[Student], listed: list[Student]) -> list[Student]:
    """Give each new student a free set. Whoever was listed keeps theirs, even if they have left."""
    new, unmatched = list(roster), list(listed)
    for kind in FIELDS:
        by_key = defaultdict(list)
        for old in unmatched:
            by_key[old.key(kind)].append(old)
        times = Counter(student.key(kind) for student in new)
        for student in [x for x in new if x.key(kind) and times[x.key(kind)] == 1]:
            same = by_key[student.key(kind)]
            if kind == NAME:  # a namesake has another id, login or address
                same = [x for x in same if not {ID, LOGIN, EMAIL} & {*x.known} & {*student.known}]
            if same:
                same[0].known |= student.known
                new.remove(student)
                unmatched.remove(same[0])
    taken = {student.number for student in listed}
    for student, number in zip(new, (x for x in count(1) if x not in taken)):
        student.number = number
    return listed + new


def objection(record: Record, number: int, listed: list[Student]) -> str:
    """Say why this hand-in should not be on set `number`, or return "" if it may be."""
    own = {student.number for student in _whose(record, listed)}
    if own and number not in own:
        return f"it names set {number}, but the list gives this student set {min(own)}"
    if not own and any(student.number == number for student in listed):
        return f"set {number} is given to someone on the list, but this student was not found there"
    return ""


def _whose(record: Record, listed: list[Student]) -> list[Student]:
    account = _plain(record.account) if record.system in ("canvas", "blackboard") else ""
    if found := [x for x in listed if account and account in (x.key(ID), x.key(LOGIN))]:
        return found
    # The download may name a student by any of these, alone or as in ashkim_2001.
    label = (record.name or record.student).rpartition("/")[2]
    name, _, number = label.rpartition("_")
    labels = {_plain(x) for x in (label, record.student, number if name else "")} - {""}
    if record.system == "moodle":
        labels.add(f"participant {record.account}")
    for kind in FIELDS[:-1]:
        if found := [x for x in listed if labels & {x.key(kind), x.key(kind).partition("@")[0]}]:
            return found
    return [x for x in listed if any(same_letters(y, x.known.get(NAME, "")) for y in (label, name))]


def _is_nobody(row: list[str]) -> bool:
    words = [cell for cell in row if re.search(r"\w", cell)]
    return not words or bool(NOBODY.fullmatch(words[0]))


def _first_student(table: Table) -> int | None:
    """Count the rows of titles and headings, by their words or by contrast. None if unsure."""
    later = table[max(len(table) // 2, 1) :]

    def heading_words(row: list[str]) -> int:
        # Not the word "Student" in a column of roles.
        words = [x for j, x in enumerate(row) if not later or any(x != y[j] for y in later)]
        return sum(map(bool, map(_kind_of, words))) * ("@" not in "".join(row))

    words = [*map(heading_words, table[:TOP]), 0]
    if most := max(words):
        return next(i for i in range(words.index(most), len(words)) if words[i] < most)
    if len(table[0]) == 1 and later:
        return _first_in_one_column([row[0] for row in table], [row[0] for row in later])
    # In another language, or under a title alone: students have ids or addresses, and those do not.
    marked = [j for j in range(len(table[0])) if all(_kind_by_form(row[j]) for row in later)]
    for i, row in enumerate(table[: min(TOP, len(table) - 1)]):
        is_title = not any(row[1:]) and (all(any(x[1:]) for x in later) or TITLE.search(row[0]))
        if not is_title and (not marked or any(_kind_by_form(row[j]) for j in marked)):
            return i
    return len(table) - 1 if len(table) <= TOP else 0


def _first_in_one_column(cells: list[str], later: list[str]) -> int | None:
    """Skip what cannot be a student. Then the first student must be written like the later ones."""
    are_ids = all(map(_kind_by_form, later))
    are_logins = any(x[0].isalpha() and "@" not in x for x in later)  # some may have no digit
    for i, cell in enumerate(cells[:TOP]):
        if are_ids and _kind_by_form(cell):
            return i
        may_be_login = are_logins and cell.islower() and " " not in cell
        if not (TITLE.search(cell) or (are_ids and not may_be_login)):
            others = map(_style, cells[max(i + 1, len(cells) - len(later)) :])
            is_like = [own in seen for own, seen in zip(_style(cell), zip(*others))]
            return i if all(is_like) else None
    return None


def _style(cell: str) -> list[bool]:
    """The ways in which a title tends to differ from a name."""
    words = cell.split()
    starts = {word[0].isupper() for word in words if word[0].isalpha()}
    has_signs = bool(re.search(r"[:()/#&]| [-–] ", cell))
    has_digit = any(map(str.isdigit, cell))
    return [len(words) == 1, len(words) > 4, len(starts) > 1, has_signs, has_digit]


def _kinds(headings: list[str], rows: Table) -> list[str]:
    """Say which of FIELDS each column holds, or "" for any other, such as grades."""
    kinds = list(map(_kind_of, headings))
    is_named = NAME in kinds and not any(x.startswith("column ") for x in headings)
    for j, column in enumerate(zip(*rows)):
        forms = Counter(_kind_by_form(cell) for cell in column if cell)
        form = max(forms, key=forms.__getitem__, default=None)
        is_row_count = list(column) == [str(i + 1) for i in range(len(column))]
        is_unique = len(set(column)) == len(column) and not is_row_count
        if form == EMAIL and EMAIL not in kinds and kinds[j] in ("", NAME):
            kinds[j] = EMAIL
        elif form == ID and is_unique and not kinds[j] and not {ID, OTHER_ID} & {*kinds}:
            kinds[j] = ID
        elif form == "" and not (is_named or kinds[j]) and j < 3:
            kinds[j] = NAME
    return kinds


def _kind_of(heading: str) -> str:
    words = heading.casefold().replace("_", " ").strip()
    return next((kind for kind, form in HEADINGS.items() if re.fullmatch(form, words)), "")


def _kind_by_form(cell: str) -> str:
    """An id has a digit and no space. A number under four digits may as well be a grade."""
    return EMAIL if "@" in cell else ID if re.fullmatch(r"\d{4,}|[^\W\d][\w-]*\d\w*", cell) else ""


def _known(kinds: list[str], row: list[str]) -> dict[str, str]:
    known: dict[str, str] = {}
    for kind, cell in zip(kinds, row):
        if kind and cell:
            known[kind] = f"{known.get(kind, '')} {cell}".strip() if kind == NAME else cell
    return known


def _plain(text: str) -> str:
    """A spreadsheet drops an id's leading zeros."""
    return " ".join(text.casefold().split()).lstrip("0")


def _unquoted(cell: str) -> str:
    """Undo what kept a spreadsheet from running a cell."""
    return re.sub(r"^'(?=\s*[=+@-])", "", cell.strip())
