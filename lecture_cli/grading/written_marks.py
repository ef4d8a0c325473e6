"""written.xlsx, the sheet on which the instructor marks written answers.

It is edited in place, and what a person added is kept. It is a workbook because, in a CSV file,
Excel rewrites ids such as 007 and cannot wrap a long answer.
"""

import io
import json
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Font, PatternFill

from lecture_cli.files import digest, write_file
from lecture_cli.grading.gradebook import Record, Result
from lecture_cli.grading.marks_backup import MarksBackup

SHEET = "written.xlsx"
WIDTHS = {"student": 20, "assignment": 15, "question": 11, "answer": 65, "mark": 8, "out_of": 9}
WIDTHS |= {"comment": 28, "recheck": 16, "rubric": 90, "version": 11}
TALLEST = 409  # Excel's limit for a row, in points
IDENTITY = "student", "assignment", "question"
CHANGED = "The answer changed after you marked it. Look again, then clear this cell."
UNMARKED = "?"  # takes a mark back, since an empty cell may be an accident
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


class Sheet:
    def __init__(self, folder: Path, records: Iterable[Record]) -> None:
        """Read the sheet, bring its rows up to date with `records`, and check the marks."""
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
        self.copies = MarksBackup(folder)
        self.restored: list[str] = []  # the answers whose mark had gone from the sheet
        self.lowered: list[str] = []  # and those whose mark is lower than it was
        records = list(records)
        self._students = {(record.student, record.assignment) for record in records}
        unused = dict(self.rows)
        for record in records:
            for result in record.results:
                if result.written:
                    self._update(record, result)
                    unused.pop(_identity(record, result), None)
        left = [row for identity, row in unused.items() if identity in self.rows]
        self.uncounted = [row for row in left if self._get(row, "mark")]

    def text(self, record: Record, result: Result, column: str) -> str:
        row, version = self.rows.get(_identity(record, result)), _version(result)
        if row and self._get(row, "version") == version:
            return self._get(row, column)
        return self.copies.get(record, result, version).get(column, "")  # of another attempt

    def mark(self, record: Record, result: Result) -> float | None:
        """Return the points, 0 for an answer left blank, or None if they are still to be given."""
        if not result.written:
            return None if result.review_reason and record.review_reason else result.score
        typed = self.text(record, result, "mark")
        if typed in ("", UNMARKED):
            return None if result.points and (typed or result.answer or record.review_reason) else 0
        if (mark := _number(typed)) is None or mark > result.points:
            raise ValueError(
                f"In {self.path}, the mark of {record.student} for question {result.label} is "
                f"{typed!r}. Type a number from 0 to {result.points:g}, or {UNMARKED} for none."
            )
        return mark

    def save(self) -> None:
        if self.changed:  # otherwise it may as well stay open in Excel
            self.page.auto_filter.ref = self.page.dimensions
            content = io.BytesIO()
            self.workbook.save(content)
            write_file(self.path, content.getvalue())
            self.changed = False
        self.copies.save()

    def _find_rows(self) -> dict[tuple[str, ...], int]:
        rows: dict[tuple[str, ...], int] = {}
        for row in range(2, self.page.max_row + 1):
            identity = tuple(self._get(row, column) for column in IDENTITY)
            if any(identity) and rows.setdefault(identity, row) != row:
                raise ValueError(
                    f"Rows {rows[identity]} and {row} of {self.path} are for the same answer. "
                    "Delete one of them."
                )
        return rows

    def _update(self, record: Record, result: Result) -> None:
        identity = _identity(record, result)
        if identity not in self.rows:
            self._add_row(record, identity)
        row, version = self.rows[identity], _version(result)
        copy = self.copies.get(record, result, version)
        # Not the answer's own cell, in which the instructor may have made notes.
        if (before := self._get(row, "version")) != version:
            self._put(row, "answer", result.answer)
            self._put(row, "version", version)
            if self._get(row, "mark"):
                if before:
                    self.copies.put(record, result, before, self._marking(row))
                self._put(row, "recheck", CHANGED)
                if copy and before:  # an attempt that was marked counts again
                    self._put_marking(row, copy)
        what = f"{record.who}, question {result.label}"
        if copy and not self._get(row, "mark"):
            self._put_marking(row, copy | {"comment": self._get(row, "comment") or copy["comment"]})
            self.restored.append(what)
        old, new = _number(copy.get("mark", "")), _number(self._get(row, "mark"))
        if old is not None and new is not None and new < old:
            self.lowered.append(f"{what}, from {old:g} to {new:g}")
        self.copies.put(record, result, version, self._marking(row))
        if self._get(row, "out_of") != f"{result.points:g}":
            self._put(row, "out_of", result.points)
        if self._get(row, "rubric") != result.rubric:
            self._put(row, "rubric", result.rubric)
        self.mark(record, result)

    def _add_row(self, record: Record, identity: tuple[str, ...]) -> None:
        # A stored sheet may lack an id's odd characters, so two ids may share a row.
        plain = (_plain(record.student), *identity[1:])
        if plain in self.rows and plain[:2] not in self._students:
            self.rows[identity] = self.rows.pop(plain)
            self._put(self.rows[identity], "student", identity[0])
            return
        row = self.rows[identity] = self.page.max_row + 1
        for column, text in (dict.fromkeys(WIDTHS, "") | dict(zip(IDENTITY, identity))).items():
            self._put(row, column, text)
        if plain != identity and plain in self.rows and not record.system:
            self._put_marking(row, self._marking(self.rows[plain]))

    def _marking(self, row: int) -> dict[str, str]:
        marking = {column: self._get(row, column) for column in ("mark", "comment", "recheck")}
        return {} if marking["mark"] in ("", UNMARKED) else marking

    def _put_marking(self, row: int, marking: dict[str, str]) -> None:
        for column, text in marking.items():
            number = _number(text) if column == "mark" else None
            self._put(row, column, text if number is None else number)

    def _get(self, row: int, column: str) -> str:
        value = self.page.cell(row, self.columns[column]).value
        return "" if value is None else str(value).strip()

    def _put(self, row: int, column: str, value: str | float) -> None:
        cell, self.changed = self.page.cell(row, self.columns[column]), True
        cell.value = NOT_IN_XML.sub("", value) or None if isinstance(value, str) else value
        if isinstance(cell.value, str):
            cell.data_type, cell.quotePrefix = "s", True  # text, even if it starts with "="
        cell.alignment = Alignment(vertical="top", wrap_text=True)
        if column in ("answer", "rubric"):  # not every spreadsheet fits a row to its text
            lines = sum(1 + len(line) // WIDTHS[column] for line in str(value).splitlines())
            size = self.page.row_dimensions[row]
            size.height = min(max(size.height or 0, 15 * (lines + 1)), TALLEST)
        if column in ("mark", "comment"):
            cell.fill = PatternFill("solid", fgColor="FFF8DC")


def _identity(record: Record, result: Result) -> tuple[str, ...]:
    student = record.student
    if student != _plain(student):  # in quotes, to show what tells it from a neighbour
        student = NOT_IN_XML.sub(lambda x: ascii(x[0]), json.dumps(student, ensure_ascii=False))
    return student, record.assignment, f"Q{result.label}"


def _version(result: Result) -> str:
    return "v" + digest(result.answer.encode())[:8]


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
