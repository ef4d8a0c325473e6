"""marks.json: a copy of each written mark, in case the marking sheet loses it.

A mark is filed under the version of the answer that it was given for, so each attempt has its own.
"""

import csv
import json
from pathlib import Path

from lecture_cli.files import as_text, write_file
from lecture_cli.grading.gradebook import Record, Result

KEY = "student", "assignment", "question", "version"


class MarksBackup:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "marks.json"
        self.markings: dict[tuple[str, ...], dict[str, str]] = {}
        self.reported: dict[tuple[str, ...], str] = {}
        if self.path.exists():
            try:
                for entry in json.loads(self.path.read_bytes()):
                    key = tuple(entry.pop(name) for name in KEY)
                    self.markings[key] = entry
            except (ValueError, TypeError, KeyError, AttributeError):
                raise ValueError(
                    f"{self.path} is damaged. It is only a copy of your marks, so delete it."
                ) from None
        elif (report := folder / "questions.csv").exists():  # then it has the only copy
            with report.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
                rows = [row for row in csv.reader(stream) if row[3:4] == ["written"]]
            self.reported = {tuple(row[:3]): row[4] for row in rows}

    def get(self, record: Record, result: Result, version: str) -> dict[str, str]:
        """Return the mark, comment and recheck, or nothing if that answer has not been marked."""
        mark = self.reported.get((as_text(record.student), record.assignment, f"Q{result.label}"))
        if mark and (result.answer or mark != "0"):  # a blank's 0 is nobody's mark
            return {"mark": mark, "comment": ""}
        return self.markings.get((*record.row, result.label, version), {})

    def put(self, record: Record, result: Result, version: str, marking: dict[str, str]) -> None:
        self.markings[*record.row, result.label, version] = marking

    def save(self) -> None:
        entries = [dict(zip(KEY, key)) | x for key, x in sorted(self.markings.items()) if x]
        if entries or self.reported or self.path.exists():
            write_file(self.path, json.dumps(entries, indent=1).encode())
