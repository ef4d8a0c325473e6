"""The gradebook folder's stored part: every attempt, and a record of the one that counts.

docs/grading.md describes the format. Later releases must go on opening it, so raise FORMAT if a
field's meaning changes.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from lecture_cli.course import read_course
from lecture_cli.files import digest, keep_out_of_git, write_file
from lecture_cli.grading.adjustments import Adjustments
from lecture_cli.grading.penalties import Penalties
from lecture_cli.grading.records import Record, Row, as_stored, read_json, read_record

FORMAT = 1
PLAIN_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)\w([\w ,.'-]{0,58}\w)?", re.I)
COPIES = ("feedback", ".html"), ("hand-ins", ".ipynb")  # of the attempt that counts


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
        self.adjustments, self.penalties = Adjustments(root), Penalties(root)
        for path in sorted(root.glob("attempts/*/*/[!.]*.json")):
            record = read_record(path)
            self.attempts.setdefault(record.row, {})[record.attempt] = record
            self.folders[record.student] = path.parent.parent.name
        for path in sorted(root.glob("records/*/[!.]*.json")):
            record = read_record(path)
            self.records[record.row] = self._enter(record)
            self.folders[record.student] = path.parent.name
        for row in self.attempts.keys() - self.records.keys():
            for record in self.attempts[row].values():
                # Then its record was deleted. Otherwise a run was killed before it wrote one.
                if any(self.path(kind, record, suffix).exists() for kind, suffix in COPIES):
                    record.withdrawn, record.chosen = True, False
        for record in (x for attempts in self.attempts.values() for x in attempts.values()):
            if record.superseded is None:
                counted = self.records.get(record.row, record)
                record.superseded = (record.time, record.attempt) < (counted.time, counted.attempt)
        self.apply_rulings()

    def apply_rulings(self, *records: Record) -> None:
        """Put the adjustments and the late penalty on these attempts, or else on all."""
        for record in records or (x for row in self.attempts for x in self.attempts_at(row)):
            self.adjustments.apply(record)
            record.penalty = self.penalties.of(record.assignment)

    def in_order(self) -> list[Record]:
        return sorted(self.records.values(), key=lambda x: (x.assignment, x.student.casefold()))

    def select(self, student: str | None, assignment: str | None) -> list[Record]:
        """List the records that a command's --student and --assignment name."""
        records = [x for x in self.in_order() if assignment in (None, x.assignment)]
        if assignment is not None and not records:
            names = ", ".join(sorted({name for _, name in self.records}))
            raise ValueError(f"{self.root} has no assignment {assignment!r}. It has {names}.")
        records = [x for x in records if student in (None, x.student)]
        if student is not None and not records:
            raise ValueError(
                f"There is no such hand-in from {student!r}. Use the id in grades.csv."
            )
        return records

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
        stored = json.dumps(as_stored(record), indent=1).encode()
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
        self.apply_rulings(record)
        return record


@contextmanager
def opened(root: Path) -> Iterator[Gradebook]:
    """Open a gradebook to change it. Runs take turns, or each would drop the other's rows."""
    course = read_course()
    root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Another run is using {root}. Waiting for it to end.", flush=True)
        lock.acquire()
    try:
        book = Gradebook(root)
        book.penalties.follow(course)
        book.apply_rulings()
        keep_out_of_git(root)
        yield book
    finally:
        lock.release()


def require_gradebook(root: Path) -> None:
    if not (root / "gradebook.json").is_file():
        raise ValueError(f"{root} is not a gradebook. Give the --out folder of `lecture grade`.")
