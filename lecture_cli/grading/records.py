"""What the gradebook stores about an attempt, and about each of its questions.

Later releases must go on reading these, so add a field only with a default.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from lecture_cli.files import digest

Row = tuple[str, str]  # student and assignment
NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)")


@dataclass
class Result:
    """One question of one hand-in."""

    label: str
    title: str
    points: float
    written: bool
    answer: str = ""
    rubric: str = ""
    score: float | None = None  # None if written, or if the hand-in needs review
    verdict: str = ""
    errors: list[str] = field(default_factory=list)
    timed_out: bool = False
    passed_over: list[str] = field(default_factory=list)  # commands such as `%pip install`
    review_reason: str = field(default="", metadata={"key": "unsure"})  # for its 0
    question: str = ""  # the text of a written one
    remark: str = ""  # shown in place of a hint
    picture: str = ""  # for the feedback: a PNG, in base64
    unique: str = ""  # what no other student should have, such as a set of data
    marked_as: str = ""  # its version when it was marked, if the same file now reads otherwise
    adjusted: float | None = None  # this and the next follow from adjustments.json
    why: str = ""

    @property
    def version(self) -> str:
        """Stand for the answer. Its mark is filed under this."""
        return self.marked_as or "v" + digest(self.answer.encode())[:8]


@dataclass
class Record:
    """One attempt at one assignment."""

    student: str
    assignment: str
    account: str = ""
    results: list[Result] = field(default_factory=list)
    review_reason: str = field(default="", metadata={"key": "fault"})
    repairs: list[str] = field(default_factory=list)
    replaces: str = ""  # what became of the other attempts
    hand_in_digest: str = ""
    master_digest: str = ""
    settings_digest: str = ""
    source_digest: str = ""  # of the path of the download that it came in
    replaced_digests: list[str] = field(default_factory=list)  # earlier hand-ins that were not kept
    attempt: int = 0  # numbered from 1, as they reached the gradebook
    system: str = ""  # that named the file, or "folder". A stored record may lack it
    name: str = ""  # of the student, in that download
    file: str = ""  # as the student called it
    upload: str = ""  # Canvas's number for the file
    time: int = 0  # rises with each upload, if the system's names show their order
    late: bool | None = None  # None if nothing shows it
    blank: bool = False
    # It came in another assignment's download, so it may not displace another attempt.
    misplaced: str = field(default="", metadata={"key": "doubt"})
    chosen: bool = False  # by the instructor
    withdrawn: bool = False
    regrade_loss: str = field(default="", metadata={"key": "held"})  # what grading again would cost
    # It needs review but was scored, and the scores stand if the instructor confirms them.
    confirmable: bool = field(default=False, metadata={"key": "unsure"})
    confirmed: str = ""  # the reason for review that the instructor has looked at
    files: dict[str, str] = field(default_factory=dict)  # the digests of those beside the notebook
    last_attempt_counts: bool = False  # as `Master.last_attempt_counts`
    superseded: bool | None = False  # under a release that counted the newest: it needs no mark
    excused: str = ""  # why its lateness costs nothing, from adjustments.json
    penalty: float = 0  # the assignment's, from penalties.json

    @property
    def row(self) -> Row:
        return self.student, self.assignment

    @property
    def who(self) -> str:
        # Quoting keeps a control character in a file's name from reaching the terminal.
        return f"{self.student!r}, {self.assignment}"

    @property
    def needs_review(self) -> bool:
        """It has a reason to, and the instructor has not since adjusted every question in doubt."""
        doubtful = [x for x in self.results if x.points and not x.written]
        if self.confirmable:
            doubtful = [x for x in self.results if x.review_reason]
            if self.review_reason != "; ".join(x.review_reason for x in doubtful):
                return True  # there is more to it than those questions
        is_settled = doubtful and all(x.adjusted is not None for x in doubtful)
        return bool(self.review_reason) and not is_settled

    @property
    def is_late(self) -> bool:
        return bool(self.late) and not self.excused

    @property
    def status(self) -> str:
        return "needs review" if self.needs_review else "repaired" if self.repairs else "graded"

    @property
    def score(self) -> float | None:
        coded = [
            x.score if x.adjusted is None else x.adjusted for x in self.results if not x.written
        ]
        return None if self.needs_review else add_up(x or 0 for x in coded)

    @property
    def max_total(self) -> float:
        return add_up(result.points for result in self.results)

    @property
    def missing_packages(self) -> list[str]:
        """List what the student imports and the grader lacks, if that may have cost marks."""
        text = "\n".join(line for x in self.results for line in [x.verdict, *x.errors])
        return sorted(set(NO_MODULE.findall(text))) if self.score != self.points(False) else []

    @property
    def notes(self) -> list[str]:
        slow = ", ".join(result.label for result in self.results if result.timed_out)
        notes = [
            self.review_reason * self.needs_review,
            *self.repairs,
            slow and f"ran out of time: {slow}",
        ]
        skipped = ", ".join(dict.fromkeys(x for result in self.results for x in result.passed_over))
        notes += [skipped and f"not run during grading: {skipped}", self.replaces]
        notes += [self.excused and f"lateness is excused: {self.excused}"]
        adjusted = [x for x in self.results if x.adjusted is not None]
        notes += [f"question {x.label} was adjusted to {x.adjusted:g}: {x.why}" for x in adjusted]
        return [note for note in notes if note]

    def points(self, written: bool) -> float:
        return add_up(result.points for result in self.results if result.written == written)


def add_up(marks: Iterable[float]) -> float:
    """Round away the error of adding fractions, so that 0.1 + 0.2 is equal to 0.3."""
    return round(sum(marks), 6)


def read_record(path: Path) -> Record:
    stored = read_json(path)
    try:
        results = [_build(Result, result) for result in stored["results"]]
        # `Gradebook` fills in what an older release did not store.
        return _build(Record, {"superseded": None} | stored | {"results": results})
    except (TypeError, KeyError):
        raise ValueError(damaged(path)) from None


def _build(kind: Any, stored: dict) -> Any:
    return kind(**{name: stored[key] for name, key in _keys(kind).items() if key in stored})


def as_stored(item: Record | Result) -> dict:
    stored = {key: getattr(item, name) for name, key in _keys(type(item)).items()}
    if isinstance(item, Record):
        stored["results"] = [as_stored(result) for result in item.results]
    return stored


def _keys(kind: Any) -> dict[str, str]:
    """Map each field to its key in the files, which format 1 fixes."""
    return {f.name: f.metadata.get("key", f.name) for f in fields(kind)}


def read_json(path: Path) -> dict:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise ValueError(damaged(path)) from None


def damaged(path: Path) -> str:
    return f"{path} is damaged. Restore it from a backup, or delete it and do that step again."
