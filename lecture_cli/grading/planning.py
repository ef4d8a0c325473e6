"""Set a download against the gradebook: whose attempt each hand-in is, and which need a run."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import attrgetter
from pathlib import Path

from lecture_cli.course import read_course
from lecture_cli.files import digest
from lecture_cli.grading.downloads import Download, File
from lecture_cli.grading.find_hand_ins import UNKNOWN, HandIn, beside, examine, find_hand_ins
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.lms_names import Name, Student
from lecture_cli.grading.owners import count_people
from lecture_cli.grading.records import Record, Result, Row
from lecture_cli.grading.running import Limits
from lecture_cli.grading.student_ids import StudentIds
from lecture_cli.masters import HEADING, Master
from lecture_cli.version import PACKAGES

Job = tuple[Record, HandIn]
MISPLACED = "it was handed in for {}"


@dataclass
class _Found:
    student: Student
    file: File  # the hand-in's, or another of the student's if they handed in no notebook
    hand_in: HandIn
    digest: str
    beside: dict[str, File]


def content_of(record: Record, hand_in: HandIn) -> bytes:
    """Read a planned hand-in again. A class's notebooks are too large to hold all at once."""
    if hand_in.file is None or record.hand_in_digest == digest(b""):
        return b""
    content = hand_in.file.content()
    if digest(content) != record.hand_in_digest:
        raise ValueError(f"{hand_in.file.origin!r} changed while it was graded. Run this again.")
    return content


class Plan:
    def __init__(
        self, download: Download, masters: dict[str, Master], book: Gradebook, limits: Limits
    ) -> None:
        self.masters, self.book, self.settings = masters, book, _settings_digest(limits)
        self.ids = StudentIds(book, download.students)
        self.rows: dict[Row, dict[str, Job]] = defaultdict(dict)  # by the hand-in's digest
        self.seen: dict[Row, set[int]] = defaultdict(set)  # the attempts in this download
        self.origins: dict[str, Record] = {}
        self.notes: list[str] = []
        self.store = cache(self._store)
        self.holders: dict[tuple[str, str], set[Student]] = defaultdict(set)
        folders = defaultdict(list)
        for student, files in download.students.items():
            for found in _find(student, files, masters):
                folders[found.file.folder].append(found)
                self.holders[found.student.name, found.hand_in.assignment].add(found.student)
        for group in folders.values():
            self._add_folder(group)
        # One master grades a whole class, so a corrected one also reaches earlier downloads.
        current = {name: masters[name].digest for _, name in self.rows if name in masters}
        for row, record in book.records.items():
            is_outdated = record.master_digest != current.get(row[1], record.master_digest)
            if row in self.rows or is_outdated:
                self._add_stored(row)

    @property
    def jobs(self) -> list[Job]:
        return [job for jobs in self.rows.values() for job in jobs.values()]

    def _add_folder(self, group: list[_Found]) -> None:
        """Add the hand-ins of one folder of students, which a system collected for one task."""
        handed_in = defaultdict(set)
        for found in group:
            handed_in[found.student].add(found.hand_in.assignment)
        named = [x for x in group if x.hand_in.assignment != UNKNOWN]
        with_work = {(x.student, x.hand_in.assignment) for x in named if not x.hand_in.blank}
        counts = Counter(assignment for _, assignment in with_work)
        assignments = {x.hand_in.assignment for x in named}
        usual = max(assignments, key=lambda name: (counts[name], name), default=UNKNOWN)
        names = Counter(student.name for student in handed_in)
        for found in group:
            student, hand_in, misplaced = found.student, found.hand_in, ""
            is_collected = student.system != "folder"
            if handed_in[student] == {UNKNOWN} and (is_collected or len(assignments) == 1):
                hand_in.assignment = usual  # a safe guess, as it can displace no work
            elif is_collected and hand_in.assignment not in (usual, UNKNOWN):
                # Canvas's numbers last, but the others' show that this was collected elsewhere.
                accounts = self.ids.accounts(student.name, hand_in.assignment)
                is_renumbered = student.system != "canvas" and accounts - {student.account}
                is_rare = counts[hand_in.assignment] * 2 < counts[usual]
                if usual not in handed_in[student] or is_renumbered or is_rare:
                    misplaced = MISPLACED.format(usual)
                if usual not in handed_in[student]:
                    note = f"{student.name!r} handed in {hand_in.assignment}, and not {usual}."
                    self.notes.append(note)
            namesakes = self.holders[student.name, hand_in.assignment] - {student}
            self._add(found, misplaced, names[student.name] > 1 or bool(namesakes))

    def _add(self, found: _Found, misplaced: str, has_namesake: bool) -> None:
        student, said, origin = found.student, found.file.said, found.file.origin
        record = self._new_record(student.name, found.hand_in, found.digest)
        record.account, record.system, record.misplaced = student.account, student.system, misplaced
        record.upload, record.time, record.late = said.upload, said.time, said.late
        if misplaced:  # on time for another assignment, which shows nothing
            record.late = record.late or None
        record.name = student.name
        record.file = found.hand_in.file.name if found.hand_in.file else ""
        record.student = self.ids.id_of(student, record, origin, has_namesake)
        if student.system == "folder":
            self._keep_apart(record)
        counted = self.book.records.get(record.row)
        attempts = self.book.attempts.get(record.row, {})
        if not counted and any(x.withdrawn for x in attempts.values()):
            self.notes.append(f"{record.who}: was withdrawn, and this download brings it back.")
        if counted and student.system == "folder":
            record.late, record.files = counted.late, counted.files  # it may be a mended copy
        stored = {name: key for name, file in found.beside.items() if (key := self.store(file))}
        record.files = record.files | stored

        planned = self.rows[record.row]
        known = {x.hand_in_digest: x for x in attempts.values()}
        known |= {key: job[0] for key, job in planned.items()}
        record.attempt = max((x.attempt for x in known.values()), default=0) + 1
        if found.digest in known:
            _carry_over(known[found.digest], record)
        planned[found.digest] = record, found.hand_in
        self.seen[record.row].add(record.attempt)
        if found.hand_in.file:
            self.origins[origin] = record

    def _store(self, file: File) -> str:
        """Keep a file that came beside a notebook, for any later run. Return its digest."""
        try:
            content = file.content()
        except ValueError:  # an answer that needs it then needs review
            return ""
        self.book.write(self.book.files / digest(content), content)
        return digest(content)

    def _keep_apart(self, record: Record) -> None:
        """Give autumn/b/ a row of its own, if autumn/a/ came first and passed for one student."""
        theirs = [x.file for x in self.book.attempts_at(record.row) if x.system == "folder"]
        tops = [x.partition("/")[0] if "/" in x else "" for x in (*theirs, record.file)]
        if 0 < count_people(tops[:-1], self.masters) < count_people(tops, self.masters):
            record.student += f"/{tops[-1]}"
            self.notes.append(f"{record.who}: has a new row, as {tops[0]!r} may be someone else's.")

    def _add_stored(self, row: Row) -> None:
        """Bring a row's other attempts up to date too, so that like is compared with like."""
        master = self.masters.get(row[1])
        for stored in self.book.attempts_at(row):
            if master is None or stored.hand_in_digest in self.rows.get(row, {}):
                continue
            said = Name(Student(stored.student), upload=stored.upload)
            path = tuple((stored.file or f"{master.name}.ipynb").split("/"))
            file = File(path, 0, (), partial(self.book.content, stored), said=said)
            hand_in = examine(file, {master.name: master})
            if hand_in and hand_in.work:
                record = self._new_record(stored.student, hand_in, stored.hand_in_digest)
                _carry_over(stored, record)
                self.rows[row][stored.hand_in_digest] = record, replace(hand_in, content=b"")

    def _new_record(self, student: str, hand_in: HandIn, hand_in_digest: str) -> Record:
        record = Record(
            student,
            hand_in.assignment,
            review_reason=hand_in.review_reason,
            repairs=hand_in.repairs,
        )
        record.hand_in_digest, record.settings_digest = hand_in_digest, self.settings
        record.blank = hand_in.blank
        if master := self.masters.get(hand_in.assignment):
            record.master_digest, record.last_attempt_counts = (
                master.digest,
                master.last_attempt_counts,
            )
            record.results = _unscored(hand_in, master)
        return record


def _find(student: Student, files: list[File], masters: dict[str, Master]) -> Iterator[_Found]:
    any_file = max(files, key=lambda x: x.said.time, default=File((), 0, (), bytes))
    hand_ins = [x for group in find_hand_ins(files, masters).values() for x in group]
    others = [file for file in files if not any(file is x.file for x in hand_ins)]
    for x in hand_ins:
        near = beside(x.file, others) if x.file and x.work else {}
        yield _Found(student, x.file or any_file, replace(x, content=b""), digest(x.content), near)


def _unscored(hand_in: HandIn, master: Master) -> list[Result]:
    results, work = [], hand_in.work
    for question in (q for q in master.questions if q.points or work and work.attempts(q)):
        result = Result(question.label, question.title, question.points, question.check is None)
        result.answer = work.answers[question.label] if work else ""
        if result.written:
            result.rubric = question.solution.partition("\n")[2].replace("\n\n\n", "\n\n").strip()
            cells = master.student_copy.cells
            above = [x for x in cells[: cells.index(question.answer)] if x.cell_type == "markdown"]
            result.question = HEADING.split("\n\n".join(x.source for x in above))[-1].strip()
        results.append(result)
    return results


def _carry_over(known: Record, record: Record) -> None:
    """Keep what is known of a file seen before, and its scores if a run would only repeat them."""
    record.attempt, record.chosen = known.attempt, known.chosen
    record.replaces, record.replaced_digests = known.replaces, known.replaced_digests
    record.source_digest, record.confirmed = known.source_digest, known.confirmed
    record.files, record.superseded = known.files | record.files, known.superseded
    is_collected = record.system not in ("", "folder") and not record.misplaced
    if not is_collected or record.late is None:
        record.late = known.late
    elif known.late is False and known.time != record.time and not known.misplaced:
        record.late = False  # work that came on time is not made late by a second upload
    # Go by the newest upload that a system collected for this assignment.
    if not is_collected or (record.time < known.time and not known.misplaced):
        for name in "account", "system", "name", "file", "upload", "time", "misplaced":
            setattr(record, name, getattr(known, name))
    inputs = attrgetter("master_digest", "settings_digest", "files")
    # An accident of that run may not happen in the next.
    is_accident = known.review_reason or any(x.timed_out or x.review_reason for x in known.results)
    if inputs(known) == inputs(record) and not is_accident:
        record.results = known.results


def _settings_digest(limits: Limits) -> str:
    """Stand for all that a score depends on, besides the hand-in and its master."""
    packages = [Path(__file__).parents[2] / name for name in PACKAGES]
    code = [path.read_bytes() for package in packages for path in sorted(package.rglob("*.py"))]
    tables = [f"{name} {digest(x.read_bytes())}" for name, x in read_course().tables().items()]
    return digest(b"".join([repr((limits, tables)).encode(), *code]))
