"""written.xlsx, the sheet on which the instructor marks written answers.

Each answer has a row, so a mark never passes to another answer. The sheet is edited in place, and
what a person added is kept. It is a workbook because, in a CSV file, Excel rewrites ids such as 007
and cannot wrap a long answer.
"""

import io
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font, PatternFill

from lecture_cli.files import write_file
from lecture_cli.grading.marks_backup import CHANGED, LOST, Marking, MarksBackup
from lecture_cli.grading.records import Record, Result

SHEET = "written.xlsx"
WIDTHS = {"student": 20, "assignment": 15, "question": 11, "answer": 65, "mark": 8, "out_of": 9}
WIDTHS |= {"comment": 28, "recheck": 36, "rubric": 90, "version": 11}
TALLEST = 409  # Excel's limit for a row, in points
LONGEST = 32_000  # characters, just under its limit for a cell
IDENTITY = "student", "assignment", "question", "version"
UNMARKED = "?"  # takes a mark back, since an empty cell may be an accident
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")

Identity = tuple[str, ...]
Answer = tuple[Record, Result]


class Sheet:
    def __init__(
        self, folder: Path, records: Iterable[Record], attempts: Iterable[Record] = ()
    ) -> None:
        """Read the sheet and check its marks, for the `records` that count and all `attempts`."""
        self.path, self.changed = folder / SHEET, False
        self.workbook = _open(self.path) if self.path.exists() else _new_workbook()
        self.page = self.workbook.worksheets[0]
        header = [cell.value for cell in self.page[1]]
        for name in WIDTHS:
            if header.count(name) != 1:
                raise ValueError(
                    f"The first sheet of {self.path} needs one column named {name!r} in row 1."
                )
        self.columns = {name: header.index(name) + 1 for name in WIDTHS}
        self.rows = self._find_rows()
        records = list(records)
        self.copies = MarksBackup(folder, records)
        self.restored: list[str] = []  # the answers whose mark had gone from the sheet
        self.changes: list[str] = []  # others, which the marker should hear of
        self._students = {record.row for record in records}
        self._last_row = self.page.max_row
        self.wanted = _answers(records)  # the answers whose marks the totals depend on
        known = _answers(attempts) | self.wanted
        # Each student's answers to each question, by version.
        self._versions: dict[Identity, dict[str, Answer]] = defaultdict(dict)
        for identity, answer in known.items():
            self._versions[identity[:-1]][identity[-1]] = answer
            if identity in self.wanted or identity in self.rows or self.text(*answer, "mark"):
                self._update(*answer)
        unused = (row for identity, row in self.rows.items() if identity not in known)
        self.uncounted = [row for row in unused if self._get(row, "mark")]

    def ask(self, contenders: Iterable[Record]) -> None:
        """Give a row to each answer of the attempts that may count, and renew the rows' notes."""
        self.wanted = _answers(contenders)
        for identity, answer in self.wanted.items():
            self._versions[identity[:-1]][identity[-1]] = answer
            if identity not in self.rows:
                self._update(*answer)
        for answer in self.answers():
            self._put(self.rows[_identity(*answer)], "recheck", self.note(*answer))

    def answers(self) -> list[Answer]:
        """List the answers that have a row, each student's together."""
        known = (x for versions in self._versions.values() for x in versions.values())
        return [x for x in known if _identity(*x) in self.rows]

    def text(self, record: Record, result: Result, column: str) -> str:
        if row := self.rows.get(_identity(record, result)):
            return self._get(row, column)
        return self.copies.of(record, result).get(result.version, {}).get(column, "")

    def mark(self, record: Record, result: Result) -> float | None:
        """Return the points, 0 for an answer left blank, or None if they are still to be given."""
        if result.adjusted is not None:
            return result.adjusted
        if not result.written:
            return None if result.review_reason and record.review_reason else result.score
        typed = self.text(record, result, "mark")
        if typed in ("", UNMARKED):
            may_be_unread = record.needs_review or (record.review_reason and not record.confirmable)
            return None if result.points and (typed or result.answer or may_be_unread) else 0
        most = max(result.points, float(f"{result.points:g}"))  # two thirds is shown as 0.666667
        if (mark := _number(typed)) is None or mark > most:
            raise ValueError(
                f"In {self.path}, the mark of {record.student} for question {result.label} is "
                f"{typed!r}. Type a number from 0 to {result.points:g}, or {UNMARKED} for none."
            )
        return min(mark, result.points)

    def note(self, record: Record, result: Result) -> str:
        """Say what the marker should know beside an answer, such as how the last one was marked."""
        if result.adjusted is not None:
            return f"lecture adjust gave this {result.adjusted:g}, which overrules any mark here."
        if self.mark(record, result) is not None:
            return ""
        identity, notes = _identity(record, result), []
        if identity not in self.wanted:
            return "This needs no mark, as another attempt counts."
        versions, markings = self._versions[identity[:-1]], self.copies.of(record, result)
        for version, marking in markings.items():
            if version in versions:
                other, old = versions[version]
                said = old.answer[:1000] + "…" * (len(old.answer) > 1000) or "a blank"
                notes.append(f"In attempt {other.attempt}, you gave {marking['mark']} to: {said}")
        if LOST in markings and not notes:
            notes.append(f"You gave {markings[LOST]['mark']} to an earlier answer.")
        return "\n".join(["The student changed this answer.", *notes]) if notes else ""

    def save(self) -> None:
        if self.changed:  # otherwise it may as well stay open in Excel
            self.page.auto_filter.ref = self.page.dimensions
            content = io.BytesIO()
            self.workbook.save(content)
            write_file(self.path, content.getvalue())
            self.changed = False
        self.copies.save()

    def _find_rows(self) -> dict[Identity, int]:
        rows: dict[Identity, int] = {}
        for row in range(2, self.page.max_row + 1):
            identity = tuple(self._get(row, column) for column in IDENTITY)
            if any(identity) and rows.setdefault(identity, row) != row:
                raise ValueError(
                    f"Rows {rows[identity]} and {row} of {self.path} are for the same answer. "
                    "Delete one of them."
                )
        return rows

    def _update(self, record: Record, result: Result) -> None:
        identity, what = _identity(record, result), f"{record.who}, question {result.label}"
        if identity not in self.rows:
            self._add_row(record, result)
        row, copies = self.rows[identity], self.copies.of(record, result)
        copy = copies.pop(result.version, {})
        if self._get(row, "recheck").startswith(CHANGED):
            copy = self._take_off_stale_mark(row, copies, what)
        if copy and not self._get(row, "mark"):
            self._put_marking(row, copy | {"comment": self._get(row, "comment") or copy["comment"]})
            self.restored.append(what)
        old, new = _number(copy.get("mark", "")), _number(self._get(row, "mark"))
        if old is not None and new is not None and new < old:
            self.changes.append(f"a mark has come down: {what}, from {old:g} to {new:g}")
        if marking := self._marking(row):
            copies[result.version] = marking
        self._put(row, "out_of", round(result.points, 6))
        self._put(row, "rubric", result.rubric)
        self.mark(record, result)

    def _take_off_stale_mark(self, row: int, others: dict[str, Marking], what: str) -> Marking:
        """Unmark an answer that an older release left the last one's mark on. Return what stays."""
        marking = self._marking(row)
        earlier = {_number(x["mark"]) for version, x in others.items() if version != LOST}
        self._put(row, "recheck", "")
        if earlier and _number(marking.get("mark", "")) not in earlier:  # it was marked afresh
            return marking
        if marking:
            others[LOST] = marking
            self._put_marking(row, {"mark": "", "comment": ""})
            self.changes.append(f"a changed answer needs a mark of its own: {what}")
        return {}

    def _add_row(self, record: Record, result: Result) -> None:
        identity = _identity(record, result)
        # A stored sheet may lack an id's odd characters, so two ids may share a row.
        plain = (_plain(record.student), *identity[1:])
        if plain in self.rows and plain[:2] not in self._students:
            self.rows[identity] = self.rows.pop(plain)
            self._put(self.rows[identity], "student", identity[0])
            return
        row = self.rows[identity] = self._last_row = self._last_row + 1
        cells = dict.fromkeys(WIDTHS, "") | dict(zip(IDENTITY, identity))
        for column, text in (cells | {"answer": result.answer}).items():
            self._put(row, column, text, is_new=True)
        if plain != identity and plain in self.rows and not record.system:
            self._put_marking(row, self._marking(self.rows[plain]))

    def _marking(self, row: int) -> Marking:
        marking = {column: self._get(row, column) for column in ("mark", "comment")}
        return {} if marking["mark"] in ("", UNMARKED) else marking

    def _put_marking(self, row: int, marking: Marking) -> None:
        for column, text in marking.items():
            number = _number(text) if column == "mark" else None
            self._put(row, column, text if number is None else number)

    def _get(self, row: int, column: str) -> str:
        value = self.page.cell(row, self.columns[column]).value
        return "" if value is None else str(value).strip()

    def _put(self, row: int, column: str, value: str | float, is_new: bool = False) -> None:
        cell = self.page.cell(row, self.columns[column])
        if isinstance(value, str):
            value = NOT_IN_XML.sub("", value)
            # Excel counts some characters, such as emoji, twice.
            if len(value.encode("utf-16-le", errors="replace")) > 2 * LONGEST:
                value = f"{value[: LONGEST // 2]}\n[Cut short. marking.html has all of it.]"
        if not is_new and value == ("" if cell.value is None else cell.value):
            return
        cell.value, self.changed = None if value == "" else value, True
        if isinstance(cell.value, str):
            cell.data_type, cell.quotePrefix = "s", True  # text, even if it starts with "="
        cell.alignment = Alignment(vertical="top", wrap_text=True)
        if column in (
            "answer",
            "recheck",
            "rubric",
        ):  # not every spreadsheet fits a row to its text
            lines = sum(1 + len(line) // WIDTHS[column] for line in str(value).splitlines())
            size = self.page.row_dimensions[row]
            size.height = min(max(size.height or 0, 15 * (lines + 1)), TALLEST)
        if column in ("mark", "comment"):
            cell.fill = PatternFill("solid", fgColor="FFF8DC")


def _answers(records: Iterable[Record]) -> dict[Identity, Answer]:
    return {_identity(x, y): (x, y) for x in records for y in x.results if y.written}


def _identity(record: Record, result: Result) -> Identity:
    student = record.student
    if student != _plain(student):  # in quotes, to show what tells it from a neighbour
        student = NOT_IN_XML.sub(lambda x: ascii(x[0]), json.dumps(student, ensure_ascii=False))
    return student, record.assignment, f"Q{result.label}", result.version


def _plain(student: str) -> str:
    return NOT_IN_XML.sub("", student).strip()


def _number(typed: str) -> float | None:
    return float(typed.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", typed) else None


def _open(path: Path) -> Workbook:
    try:
        return load_workbook(path)
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise ValueError(
            f"{path} is damaged, has a password, or is another kind of file under that name. "
            "Open it, and save it as a plain Excel workbook (.xlsx)."
        ) from None


def _new_workbook() -> Workbook:
    workbook = Workbook()
    page = workbook.active
    page.title, page.freeze_panes = "Written answers", "B2"
    page.append(list(WIDTHS))
    for cell in page[1]:
        cell.font = Font("Calibri", 11, bold=True)
        page.column_dimensions[cell.column_letter].width = WIDTHS[cell.value]
    return workbook
