"""Canvas: its gradebook export, its gradebook import, and "Re-Upload Submissions"."""

import re
from pathlib import Path

from lecture_cli.files import as_text, zipped
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.lms_names import NOTEBOOK
from lecture_cli.grading.records import Record
from lecture_cli.grading.written_marks import Sheet
from lecture_cli.lms.feedback_notebook import feedback_notebook
from lecture_cli.lms.rosters import (
    CHANGED,
    NoMatch,
    Person,
    Roster,
    Table,
    points_in,
    refuse_repeats,
)

ASSIGNMENT = re.compile(r"(?P<title>.*) \(\d+\)", re.S)
NEVER_READ = re.compile(r"(Current|Final) (Score|Points|Grade)|Override (Score|Grade)")
TOTAL = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)|^Notes$")
POINTS = "Points Possible"
BARRED = {"EX": "excused", "EXCUSED": "excused", "N/A": "Canvas takes no grade where it has N/A"}
ALIASES = "ID", "SIS User ID", "SIS Login ID"


def is_canvas(table: Table) -> bool:
    header = [title.strip() for title in table[0]]
    return "ID" in header and bool({"Student", "LastName"} & set(header))


class Canvas(Roster):
    system = "Canvas"
    how_to_upload = (
        "In Canvas, give grades.csv to Grades > Import, and feedback.zip to the assignment's "
        "Re-Upload Submissions. Each upload of feedback adds a comment, so do that once. "
        "A group's upload names one member, so its other members are listed as handing in "
        "nothing. To give them the grade, export with --match STUDENT=ID,ID."
    )

    def __init__(self, path: Path, table: Table, assignment: str, column: str | None) -> None:
        header = [title.strip() for title in table[0]]
        self.title = _column(path, header, assignment, column)
        refuse_repeats(path, header, ["ID", self.title])
        rows = [dict(zip(header, map(str.strip, cells))) for cells in table[1:]]
        worth = [row for row in rows if any(POINTS in cell for cell in row.values())]
        self.points = points_in(path, worth[0].get(self.title, "") if worth else "")
        self.is_new = self.title not in header
        by_number = {}
        for row in rows:
            name = row.get("Student") or f"{row.get('LastName', '')}, {row.get('FirstName', '')}"
            if row in worth or not (row["ID"] or name.strip(", ")):  # or the posting policies
                continue
            if not row["ID"].isdecimal():
                raise ValueError(f"In {path}, the ID of {name!r} is {row['ID']!r}. {CHANGED}")
            grade, aliases = row.get(self.title, ""), tuple(row[x] for x in ALIASES if row.get(x))
            barred = BARRED.get(grade.upper(), "")
            cells = (name, row["ID"], row.get("Section", ""))
            person = Person(row["ID"], name, aliases, grade, cells, row["ID"], barred=barred)
            by_number[person.number] = person
        self.by_number, self.people = by_number, list(by_number.values())

    def find(self, attempts: list[Record]) -> list[Person]:
        accounts = {x.account for x in attempts if x.system == "canvas"}
        if people := [self.by_number[x] for x in accounts if x in self.by_number]:
            return people
        if accounts and all(account.startswith("anon_") for account in accounts):
            raise NoMatch("anonymous. Once names show, download and grade the hand-ins again")
        if accounts:
            raise NoMatch("")
        return self.find_by_id(attempts[0].student)

    def table(self, grades: dict[Person, str], points: float) -> Table:
        # Canvas reads a blank cell as a change, and this row as the assignment's new worth.
        rows = [["Student", "ID", "Section", self.title]]
        if self.is_new or self.points:
            rows.append([POINTS, "", "", f"{self.points or points:g}"])
        return rows + [[*map(as_text, x.cells), grades[x]] for x in self.people if x in grades]

    def feedback(
        self, book: Gradebook, record: Record, sheet: Sheet, people: list[Person], total: str
    ) -> tuple[str, bytes]:
        """Canvas shows the file under the name of the upload that it answers, so fit its kind."""
        attempts = book.attempts_at(record.row)
        uploads = [x for x in attempts if x.upload and not x.misplaced]
        uploads = uploads or [x for x in attempts if x.upload]
        fitting = [x for x in uploads if NOTEBOOK.search(_given(x)) or _is_zip(x)]
        if not fitting:
            if not uploads and any(not x.system for x in attempts):
                raise NoMatch("Canvas's file number is not on record. Grade its download again")
            raise NoMatch("no notebook or zip was uploaded to Canvas")
        # Only the latest submission's files are accepted.
        upload = max(fitting, key=lambda x: x.time)
        content = feedback_notebook(book, record, sheet, total)
        if _is_zip(upload):
            content = zipped({f"{record.assignment}-feedback.ipynb": content})
        return _file_name(upload), content


def _column(path: Path, header: list[str], assignment: str, column: str | None) -> str:
    """Find the assignment's column. A wrong guess would overwrite another assignment's grades."""
    titles = {x: match["title"] for x in header if (match := ASSIGNMENT.fullmatch(x))}
    wanted = _plain(column or assignment)
    found = [x for x in header if x == column and x not in ("Student", "Section", *ALIASES)]
    found = found or [x for x, title in titles.items() if _plain(title) == wanted]
    if not (found or column):
        found = [x for x, title in titles.items() if f" {wanted} " in f" {_plain(title)} "]
    if not (found or titles):  # Canvas will offer to make the assignment
        found = [column or assignment]
        after = header[header.index("Section") + 1 :] if "Section" in header else []
        if found[0] not in header and (odd := [x for x in after if x and not TOTAL.search(x)]):
            raise ValueError(
                f"In {path}, the heading {odd[0]!r} has no number of an assignment. If it is the "
                "one for these grades, give it to --column. Otherwise delete that column."
            )
    if len(found) != 1:
        problem = "more than one column" if found else "no column"
        listed = ", ".join(map(repr, found or titles))
        raise ValueError(
            f"{path} has {problem} for {column or assignment!r}. Give --column one of {listed}."
        )
    if NEVER_READ.search(found[0]):
        raise ValueError(f"Canvas does not import a column with a title such as {found[0]!r}.")
    return found[0]


def _plain(title: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", title.casefold()))


def _given(upload: Record) -> str:
    return upload.file.partition("/")[0]


def _is_zip(upload: Record) -> bool:
    return _given(upload).lower().endswith(".zip")


def _file_name(upload: Record) -> str:
    """Canvas takes the first two numbers between underscores for the user's and the file's."""
    name = upload.name.removesuffix(upload.account).replace("_", "")
    if name.isdecimal() or name == "anon":
        name = f"student{name}"
    given = _given(upload)
    if given.rpartition("_")[2].startswith("link"):  # it would pass for a link handed in
        given = f"feedback{Path(given).suffix}"
    parts = name, "LATE" if upload.late else "", upload.account, upload.upload, given
    return "_".join(filter(None, parts))
