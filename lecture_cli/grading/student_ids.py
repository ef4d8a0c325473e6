"""Give each student in a download their id in the gradebook, the same one from run to run."""

from collections import defaultdict
from collections.abc import Collection

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.lms_names import Student
from lecture_cli.grading.records import Record


class StudentIds:
    def __init__(self, book: Gradebook, everyone: Collection[Student]) -> None:
        self.book, self.names = book, {student.name for student in everyone}
        self.by_account: dict[tuple[str, str], list[Record]] = defaultdict(list)
        self.by_file: dict[str, list[Record]] = defaultdict(list)
        for row in book.records:
            for record in book.attempts_at(row):
                self.by_account[record.system, record.account].append(record)
                self.by_file[record.hand_in_digest].append(record)

    def id_of(self, student: Student, record: Record, origin: str, has_namesake: bool) -> str:
        """Name the row for `record`, a new attempt that came from the path `origin`."""
        name = self._by_name(student, record, has_namesake)
        if student.system == "folder" or (name, record.assignment) in self.book.records:
            return name
        # An anonymous hand-in may since have got its name, and a stored id may be cut otherwise.
        same = self.by_account[student.system, student.account] if student.account else []
        if student.system not in ("canvas", "blackboard"):  # whose numbers alone prove nothing
            same = [x for x in same if x.hand_in_digest == record.hand_in_digest]
        same = [x for x in same if x.assignment == record.assignment]
        for other in self.by_file[record.hand_in_digest]:
            # This very upload, under an id which the download no longer has.
            is_twin = other.assignment == record.assignment and other.student not in self.names
            is_named = any(f"/{other.student}{end}" in f"/{origin}" for end in "_./")
            # A group's members share an upload, but two of Canvas's users are two rows.
            if is_twin and not (other.system == "canvas" and other.account.isdecimal()):
                same += [other] if is_named or other.upload == record.upload != "" else []
        return next((x.student for x in same), name)

    def accounts(self, name: str, assignment: str) -> set[str]:
        attempts = self.book.attempts_at((name, assignment))
        return {x.account for x in attempts if x.account and not x.misplaced}

    def _by_name(self, student: Student, record: Record, has_namesake: bool) -> str:
        name, account = student.name, student.account
        if not account:
            return name
        if student.system == "canvas":  # the number outlasts a change of name
            known = (x.student for x in self.by_account["canvas", account])
            return next((x for x in known if x.endswith(f"_{account}")), name)
        # The others number a student anew for each assignment, so only namesakes get the number.
        numbered = account if student.system == "blackboard" else f"{name}_{account}"
        if (numbered, record.assignment) in self.book.records:
            return numbered
        accounts = self.accounts(name, record.assignment)
        if account in accounts:
            return name
        # A doubtful attempt has another assignment's number, and can displace nothing.
        return numbered if has_namesake or (accounts and not record.misplaced) else name
