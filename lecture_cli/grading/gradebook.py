"""The gradebook folder's stored part: every attempt, and a record of the one that counts.

docs/grading.md describes the format. Later releases must go on opening it, so add fields
only with a default, and raise FORMAT if a field's meaning changes.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lecture_cli.files import digest, write_file

FORMAT = 1
Row = tuple[str, str]  # student and assignment
PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w([\w ,.'-]{0,58}\w)?", re.I)
COPIES = ("feedback", ".html"), ("hand-ins", ".ipynb")  # of the attempt that counts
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

    @property
    def row(self) -> Row:
        return self.student, self.assignment

    @property
    def who(self) -> str:
        # Quoting keeps a control character in a file's name from reaching the terminal.
        return f"{self.student!r}, {self.assignment}"

    @property
    def status(self) -> str:
        return "needs review" if self.review_reason else "repaired" if self.repairs else "graded"

    @property
    def score(self) -> float | None:
        return None if self.review_reason else sum(result.score or 0 for result in self.results)

    @property
    def missing_packages(self) -> list[str]:
        """List what the student imports and the grader lacks, if that may have cost marks."""
        text = "\n".join(line for x in self.results for line in [x.verdict, *x.errors])
        return sorted(set(NO_MODULE.findall(text))) if self.score != self.points(False) else []

    @property
    def notes(self) -> list[str]:
        slow = ", ".join(result.label for result in self.results if result.timed_out)
        notes = [self.review_reason, *self.repairs, slow and f"ran out of time: {slow}"]
        skipped = ", ".join(dict.fromkeys(x for result in self.results for x in result.passed_over))
        notes += [skipped and f"not run during grading: {skipped}", self.replaces]
        return [note for note in notes if note]

    def points(self, written: bool) -> float:
        return sum(result.points for result in self.results if result.written == written)


class Gradebook:
    def __init__(self, root: Path) -> None:
        """Read the gradebook in `root`, if there is one. Nothing is written until `save`."""
        self.root, self.files = root, root / "files"
        self.records: dict[Row, Record] = {}  # the attempts that count
        self.attempts: dict[Row, dict[int, Record]] = {}
        self.folders: dict[str, str] = {}
        stamp = root / "gradebook.json"
        is_filled = root.exists() and any(not x.name.startswith(".") for x in root.iterdir())
        if is_filled and not stamp.exists():
            raise ValueError(f"{root} holds other files and is not a gradebook. Change --out.")
        if is_filled and read_json(stamp).get("format") != FORMAT:
            raise ValueError(f"{root} was written by a later release. Upgrade lecture-utils.")
        for path in sorted(root.glob("attempts/*/*/[!.]*.json")):
            record = _read_record(path)
            self.attempts.setdefault(record.row, {})[record.attempt] = record
            self.folders[record.student] = path.parent.parent.name
        for path in sorted(root.glob("records/*/[!.]*.json")):
            record = _read_record(path)
            self.records[record.row] = self._enter(record)
            self.folders[record.student] = path.parent.name
        for row in self.attempts.keys() - self.records.keys():
            for record in self.attempts[row].values():
                # Then its record was deleted. Otherwise a run was killed before it wrote one.
                if any(self.path(kind, record, suffix).exists() for kind, suffix in COPIES):
                    record.withdrawn, record.chosen = True, False

    def in_order(self) -> list[Record]:
        return sorted(self.records.values(), key=lambda x: (x.assignment, x.student.casefold()))

    def attempts_at(self, row: Row) -> list[Record]:
        """List a row's attempts by number, less any that were withdrawn."""
        return [x for _, x in sorted(self.attempts.get(row, {}).items()) if not x.withdrawn]

    def content(self, record: Record) -> bytes:
        """Return an attempt's notebook, or nothing if its copy is gone or was edited."""
        for path in self._attempt(record, ".ipynb"), self.path("hand-ins", record, ".ipynb"):
            if path.is_file() and digest(content := path.read_bytes()) == record.hand_in_digest:
                return content
        return b""

    def write(self, path: Path, content: bytes) -> None:
        if not (stamp := self.root / "gradebook.json").exists():
            write_file(stamp, json.dumps({"format": FORMAT}).encode())
        write_file(path, content)

    def keep(self, record: Record, hand_in: bytes = b"") -> None:
        """Store an attempt, new or changed, without changing which one counts."""
        self._enter(record)
        if hand_in := hand_in or self.content(record):
            self.write(self._attempt(record, ".ipynb"), hand_in)
        stored = json.dumps(_stored(record), indent=1).encode()
        self.write(self._attempt(record, ".json"), stored)
        if record.row in self.records and self.records[record.row].attempt == record.attempt:
            write_file(self.path("records", record, ".json"), stored)
            self.records[record.row] = record

    def save(self, record: Record, hand_in: bytes) -> None:
        """Store an attempt as the one that counts."""
        for other in list(self.attempts.get(record.row, {}).values()):
            if other.attempt != record.attempt:
                self.keep(other)  # its only copy may be the one that is about to go
        is_new = self.records.get(record.row) is not record
        self.records[record.row] = self._enter(record)
        self.keep(record, hand_in)
        if hand_in:
            write_file(self.path("hand-ins", record, ".ipynb"), hand_in)
        elif is_new:  # the copy there is another's
            self.path("hand-ins", record, ".ipynb").unlink(missing_ok=True)

    def remove(self, record: Record) -> None:
        """Take a row out of the grades. Its attempts stay on file."""
        self.path("records", record, ".json").unlink(missing_ok=True)
        del self.records[record.row]
        for attempt in self.attempts_at(record.row):
            attempt.withdrawn, attempt.chosen = True, False
            self.keep(attempt)
        for kind, suffix in COPIES:
            self.path(kind, record, suffix).unlink(missing_ok=True)

    def remove_stale_feedback(self) -> list[Path]:
        """Delete the pages whose record is gone, which could otherwise be handed back."""
        stale = []
        for page in sorted(self.root.glob("feedback/*/[!.]*.html")):
            folder = page.parent.name
            is_ours = page.stem in {assignment for _, assignment in self.attempts}
            is_ours |= (self.root / "hand-ins" / folder / f"{page.stem}.ipynb").exists()
            if is_ours and not (self.root / "records" / folder / f"{page.stem}.json").exists():
                page.unlink()
                stale.append(page)
        return stale

    def path(self, kind: str, record: Record, suffix: str) -> Path:
        """Give each student a folder name that is safe, and theirs alone, on any system."""
        student = record.student
        if student not in self.folders:
            taken = {folder.casefold() for folder in self.folders.values()}
            self.folders[student] = student
            if not PLAIN_NAME.fullmatch(student) or student.casefold() in taken:
                plain = re.sub(r"\W+", "_", student)[:40]
                self.folders[student] = f"{digest(student.encode())[:8]}_{plain}"
        return self.root / kind / self.folders[student] / f"{record.assignment}{suffix}"

    def _attempt(self, record: Record, suffix: str) -> Path:
        return self.path("attempts", record, "") / f"{record.attempt}{suffix}"

    def _enter(self, record: Record) -> Record:
        """List a record among its row's attempts, and number it if it has no number."""
        attempts = self.attempts.setdefault(record.row, {})
        same = (n for n, x in attempts.items() if x.hand_in_digest == record.hand_in_digest)
        record.attempt = record.attempt or next(same, max(attempts, default=0) + 1)
        attempts[record.attempt] = record
        return record


@contextmanager
def opened(root: Path) -> Iterator[Gradebook]:
    """Open a gradebook to change it. Runs take turns, or each would drop the other's rows."""
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Another run is using {root}. Waiting for it to end.", flush=True)
        lock.acquire()
    try:
        yield Gradebook(root)
    finally:
        lock.release()


def require_gradebook(root: Path) -> None:
    if not (root / "gradebook.json").is_file():
        raise ValueError(f"{root} is not a gradebook. Give the --out folder of `lecture grade`.")


def _read_record(path: Path) -> Record:
    stored = read_json(path)
    try:
        results = [_build(Result, result) for result in stored["results"]]
        return _build(Record, stored | {"results": results})
    except (TypeError, KeyError):
        raise ValueError(_damaged(path)) from None


def _build(kind: Any, stored: dict) -> Any:
    return kind(**{name: stored[key] for name, key in _keys(kind).items() if key in stored})


def _stored(item: Record | Result) -> dict:
    stored = {key: getattr(item, name) for name, key in _keys(type(item)).items()}
    if isinstance(item, Record):
        stored["results"] = [_stored(result) for result in item.results]
    return stored


def _keys(kind: Any) -> dict[str, str]:
    """Map each field to its key in the files, which format 1 fixes."""
    return {f.name: f.metadata.get("key", f.name) for f in fields(kind)}


def read_json(path: Path) -> dict:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise ValueError(_damaged(path)) from None


def _damaged(path: Path) -> str:
    return f"{path} is damaged. Restore it from a backup, or delete it and do that step again."
