"""adjustments.json: the marks that the instructor has overruled, and the lateness excused.

Each is filed under the work that it was given for, so it outlasts grading that work again, and
does not pass to other work.
"""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from lecture_cli.files import write_file
from lecture_cli.grading.records import Record, Result, Row, damaged, read_json


@dataclass(frozen=True)
class Adjustment:
    student: str
    assignment: str
    question: str  # empty if it excuses lateness
    given_for: list[str]  # the answer's version, or the digests of the hand-ins that are excused
    points: float | None
    why: str

    @property
    def row(self) -> Row:
        return self.student, self.assignment

    def sets(self, result: Result) -> bool:
        return self.question == result.label and result.version in self.given_for

    def excuses(self, record: Record) -> bool:
        # A mended copy, in a folder, is as late as its original, and as excused.
        is_meant = record.hand_in_digest in self.given_for or record.system == "folder"
        return is_meant and not self.question

    def applies_to(self, record: Record) -> bool:
        return self.excuses(record) or any(map(self.sets, record.results))

    def __str__(self) -> str:
        what = (
            f"question {self.question} gets {self.points:g}" if self.question else "late, excused"
        )
        return f"{what} ({self.why!r})"


class Adjustments:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "adjustments.json"
        self.rows: dict[Row, list[Adjustment]] = {}
        try:
            for stored in read_json(self.path)["adjustments"] if self.path.exists() else []:
                entry = Adjustment(**stored)
                self.rows.setdefault(entry.row, []).append(entry)
        except (KeyError, TypeError):
            raise ValueError(damaged(self.path)) from None

    def at(self, row: Row) -> list[Adjustment]:
        return self.rows.get(row, [])

    def put(self, row: Row, entries: list[Adjustment]) -> None:
        """Store these in place of the row's adjustments."""
        self.rows[row] = entries
        stored = [asdict(x) for _, group in sorted(self.rows.items()) for x in group]
        write_file(self.path, json.dumps({"adjustments": stored}, indent=1).encode())

    def apply(self, record: Record) -> None:
        entries = self.at(record.row)
        record.excused = next((x.why for x in entries if x.excuses(record)), "")
        for result in record.results:
            result.adjusted, result.why = None, ""
            for entry in (x for x in entries if x.sets(result)):
                result.adjusted, result.why = min(entry.points or 0, result.points), entry.why
