"""written.csv, the sheet on which the instructor marks written answers.

The sheet is the only home of those marks, so every row and column that a person added is kept.
"""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from lecture_cli.files import unguarded, write_csv
from lecture_cli.gradebook import Record, Result, digest

COLUMNS = ["student", "assignment", "question", "answer", "mark", "out_of", "comment"]
COLUMNS += ["recheck", "rubric", "key"]
CHANGED = "The answer changed after you marked it. Look again, then clear this cell."
LONGEST = 30_000  # Excel holds 32,767 characters in a cell


class Sheet:
    def __init__(self, folder: Path, records: Iterable[Record]) -> None:
        """Read the sheet, bring its rows up to date with `records`, and check the marks."""
        self.path = folder / "written.csv"
        self.columns, self.delimiter = list(COLUMNS), ","
        self.rows: dict[str, dict[str, str]] = {}
        if self.path.exists():
            self._read()
        for record in records:
            for result in record.results:
                if result.written:
                    self._update(record, result)

    def row(self, record: Record, result: Result) -> dict[str, str]:
        return self.rows[_key(record, result)]

    def mark(self, record: Record, result: Result) -> float | None:
        """Return the mark, 0 for an answer left blank, or None if it is still to be marked."""
        typed = self.row(record, result).get("mark", "").strip()
        if not typed:
            return None if result.answer or record.fault else 0
        is_number = re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", typed)
        if not is_number or (mark := float(typed.replace(",", "."))) > result.points:
            raise ValueError(
                f"In {self.path}, the mark of {record.student} for question {result.label} is "
                f"{typed!r}. Give a number from 0 to {result.points:g}, or leave it empty."
            )
        return mark

    def save(self) -> None:
        write_csv(self.path, self.columns, self.rows.values(), self.delimiter)

    def _update(self, record: Record, result: Result) -> None:
        row = self.rows.setdefault(_key(record, result), {})
        # A spreadsheet may rewrite any cell, so the key also says which answer was on show.
        key = f"{_key(record, result)}-{digest(result.answer.encode())[:6]}"
        if row.get("mark", "").strip() and row["key"] != key:
            row["recheck"] = CHANGED
        row.update(
            student=record.student,
            assignment=record.assignment,
            question=f"Q{result.label}",  # a bare 1.7 is a date to some spreadsheets
            answer=result.answer[:LONGEST],
            out_of=f"{result.points:g}",
            rubric=result.rubric,
            key=key,
        )
        self.mark(record, result)

    def _read(self) -> None:
        try:
            text = self.path.read_bytes().decode("utf-8-sig")
        except UnicodeDecodeError:
            raise ValueError(
                f"{self.path} is not in UTF-8. Open it, and save it as 'CSV UTF-8'."
            ) from None
        # Where a comma is the decimal sign, Excel puts semicolons between the columns.
        self.delimiter = max(",;\t", key=text.partition("\n")[0].count)
        reader = csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter, strict=True)
        try:
            header, *lines = list(reader) or [[]]
        except csv.Error as error:
            raise ValueError(
                f"{self.path} is not valid CSV at line {reader.line_num}: {error}."
            ) from None
        header = [unguarded(name.strip()) for name in header]
        for name in "key", "mark":
            if header.count(name) != 1:
                raise ValueError(f"{self.path} needs one column named {name!r} in its first row.")
        self.columns = list(dict.fromkeys(filter(None, header + COLUMNS)))
        for number, line in enumerate(lines, start=2):
            if not any(cell.strip() for cell in line):
                continue
            if any(cell and not name for name, cell in zip(header + [""] * len(line), line)):
                raise ValueError(
                    f"Row {number} of {self.path} has a cell under no heading. Give that column "
                    "a heading, or put quotes round a mark or comment that holds a comma."
                )
            row = dict(zip(header, map(unguarded, line)))
            key = row.get("key", "").partition("-")[0]
            if not re.fullmatch("k[0-9a-f]{12}", key) or key in self.rows:
                raise ValueError(
                    f"Row {number} of {self.path} has a key that is missing, changed or repeated. "
                    "The key says whose mark it is, so put it back, or delete the row."
                )
            self.rows[key] = row


def _key(record: Record, result: Result) -> str:
    """Rows are not matched by student, because Excel turns an id such as 007 into 7."""
    return "k" + digest("\0".join([record.student, record.assignment, result.label]).encode())[:12]
