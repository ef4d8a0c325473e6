"""marks.json: a copy of each written mark, in case the marking sheet loses it."""

import csv
import json
from collections import defaultdict
from pathlib import Path

from lecture_cli.files import as_text, write_file
from lecture_cli.grading.records import Record, Result

KEY = "student", "assignment", "question"
# Releases up to bceab94 left the old mark on a changed answer, with this in `recheck`.
CHANGED = "The answer changed"
LOST = "earlier"  # the version of a replaced answer that they kept no copy of

Marking = dict[str, str]  # mark and comment


class MarksBackup:
    def __init__(self, folder: Path, counted: list[Record]) -> None:
        self.path = folder / "marks.json"
        self.markings: dict[tuple[str, ...], dict[str, Marking]] = defaultdict(dict)
        if self.path.exists():
            try:
                for entry in json.loads(self.path.read_bytes()):
                    versions = self.markings[tuple(entry[name] for name in KEY)]
                    is_stale = entry.get("recheck", "").startswith(CHANGED)
                    marking = {name: entry[name] for name in ("mark", "comment")}
                    versions[LOST if is_stale else entry["version"]] = marking
            except (ValueError, TypeError, KeyError, AttributeError):
                raise ValueError(
                    f"{self.path} is damaged. It is only a copy of your marks, so delete it."
                ) from None
        elif (report := folder / "questions.csv").exists():  # then it has the only copy
            self._recover(report, counted)

    def of(self, record: Record, result: Result) -> dict[str, Marking]:
        """Return the marking of each of this student's answers to the question, by version."""
        return self.markings[*record.row, result.label]

    def save(self) -> None:
        entries = [
            dict(zip(KEY, key)) | {"version": version} | marking
            for key, versions in sorted(self.markings.items())
            for version, marking in sorted(versions.items())
        ]
        write_file(self.path, json.dumps(entries, indent=1).encode())

    def _recover(self, report: Path, counted: list[Record]) -> None:
        with report.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            marks = {tuple(x[:3]): x[4] for x in csv.reader(stream) if x[3:4] == ["written"]}
        for record in counted:
            for result in (x for x in record.results if x.adjusted is None):
                mark = marks.get((as_text(record.student), record.assignment, f"Q{result.label}"))
                if mark and (result.answer or mark != "0"):  # a blank's 0 is nobody's mark
                    self.of(record, result)[result.version] = {"mark": mark, "comment": ""}
