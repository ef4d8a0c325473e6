"""`lecture export`: one assignment's grades and feedback, in the files that an LMS imports."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from lecture_cli.files import keep_out_of_git, zipped
from lecture_cli.grading.find_hand_ins import UNKNOWN
from lecture_cli.grading.gradebook import Gradebook, opened, require_gradebook
from lecture_cli.grading.penalties import percent
from lecture_cli.grading.planning import MISPLACED
from lecture_cli.grading.records import Record
from lecture_cli.grading.refresh import read_marks, refresh
from lecture_cli.grading.reports import grade_of
from lecture_cli.grading.which_attempt_counts import describe, oldest_first, printable, set_aside
from lecture_cli.grading.written_marks import Sheet
from lecture_cli.lms.canvas import Canvas, is_canvas
from lecture_cli.lms.matches import Matches
from lecture_cli.lms.moodle import Moodle, is_moodle
from lecture_cli.lms.rosters import NoMatch, Person, Roster, name_headings, number, read_table
from lecture_cli.output_folder import refuse_others, replace_files

GRADES, FEEDBACK, MANIFEST = "grades.csv", "feedback.zip", ".export.json"
TITLE_ROWS = 5  # that someone may have typed above the headings
NOTHING = "Handed in nothing"
STRANGERS = "Not on the roster"
NO_TOTAL = "No total yet"
LEFT = "Left as they are"
LATE = "Late"
LOWER = "Lower than their present grade, which importing will replace"
CHECK = "Exported, but worth a look"
BY_HAND = "Not in feedback.zip, so send their page from the gradebook's feedback/"
SAY_WHO = "To say who a row is, add --match STUDENT=ID, with the roster's ID. It is remembered."
LISTS = NOTHING, STRANGERS, NO_TOTAL, LEFT, LATE, LOWER, CHECK, BY_HAND


def export(
    gradebook: Path,
    assignment: str,
    roster_file: Path,
    out: Path,
    column: str | None = None,
    late_penalty: float | None = None,
    matches: Sequence[str] = (),
) -> None:
    require_gradebook(gradebook)
    if out.resolve().is_relative_to(gradebook.resolve()) or (out / "gradebook.json").exists():
        raise ValueError(f"{out} is in a gradebook, which has its own grades.csv. Change --out.")
    if roster_file.resolve() == (out / GRADES).resolve():
        raise ValueError(f"That would overwrite {roster_file}. Change --out.")
    refuse_others(out / MANIFEST, {GRADES: "", FEEDBACK: ""})
    with opened(gradebook) as book:
        names = sorted({name for _, name in book.records} - {UNKNOWN})
        if assignment not in names:
            raise ValueError(f"{gradebook} has no {assignment!r}. It has {', '.join(names)}.")
        roster = read_roster(roster_file, assignment, column)
        if late_penalty is not None:
            book.penalties.given[assignment] = late_penalty
            book.apply_rulings()
        penalty = book.penalties.of(assignment)
        if penalty and isinstance(roster, Moodle) and not roster.shows_lateness:
            raise ValueError(
                f"A late penalty needs the Status column of a worksheet in English, which "
                f"{roster_file} lacks. Download it with your language set to English, or give "
                "--late-penalty 0."
            )
        read_marks(book)
        known = Matches(book, assignment, roster, list(matches))
        batch = _Batch(book, assignment, known)
        # Canvas takes feedback on anonymous hand-ins, though not their grades.
        if not (batch.owners or any(map(batch.is_anonymous, batch.records))):
            raise ValueError(
                f"No hand-in of {assignment} is from anyone in {roster_file}, so nothing was "
                f"exported. The first is {batch.lists[STRANGERS][0]}. {SAY_WHO}"
            )
        sheet, _ = refresh(book)  # the marks typed since the last run count too
        batch.fill(sheet)
    text = io.StringIO()
    csv.writer(text).writerows(roster.table(batch.grades, batch.points))
    keep_out_of_git(out, [GRADES, FEEDBACK, MANIFEST])
    files = {GRADES: text.getvalue().encode(), FEEDBACK: zipped(batch.feedback)}
    replace_files(out / MANIFEST, files)
    batch.report(out)


def read_roster(path: Path, assignment: str, column: str | None) -> Roster:
    table = read_table(path)
    for start in range(min(len(table), TITLE_ROWS + 1)):
        if is_canvas(table[start:]):
            return Canvas(path, table[start:], assignment, column)
        if is_moodle(table[start:]):
            return Moodle(path, table[start:], column)
    headings = max(table[: TITLE_ROWS + 1], key=lambda row: sum(map(bool, row)))
    raise ValueError(
        f"{path} is neither Canvas's gradebook export, which has the headings 'Student' and 'ID', "
        f"nor Moodle's grading worksheet, which has 'Identifier'. {name_headings(headings)}"
    )


class _Batch:
    """One assignment's hand-ins, set against the roster."""

    def __init__(self, book: Gradebook, assignment: str, matches: Matches) -> None:
        self.book, self.assignment, self.roster = book, assignment, matches.roster
        self.penalty = book.penalties.of(assignment)
        self.lists: dict[str, list[str]] = {title: [] for title in LISTS}
        self.grades: dict[Person, str] = {}
        self.feedback: dict[str, bytes] = {}
        self.owners: dict[str, list[Person]] = {}
        self.claims: dict[Person, list[str]] = defaultdict(list)
        for record in self.records:
            try:
                people = self.owners[record.student] = matches.find(book.attempts_at(record.row))
            except NoMatch as reason:
                self._list(STRANGERS, repr(record.student), str(reason))
                continue
            for person in people:
                self.claims[person].append(record.student)
            self._record_lateness(record, people[0].late)
        self._list_the_absent(assignment)

    @property
    def records(self) -> list[Record]:
        return self.book.select(None, self.assignment)

    @property
    def points(self) -> float:
        return max(record.max_total for record in self.records)

    def is_anonymous(self, record: Record) -> bool:
        return record.account.startswith("anon_") and isinstance(self.roster, Canvas)

    def fill(self, sheet: Sheet) -> None:
        current = [x for x in self.records if not (x.regrade_loss or x.needs_review)]
        versions = Counter(x.master_digest for x in current)
        for record in self.records:
            people, who = self.owners.get(record.student, []), repr(record.student)
            if (points := self._points(record, sheet)) is None:
                reason = f"needs review: {record.review_reason}" * record.needs_review
                self._list(NO_TOTAL, who, reason or "a written answer is not marked")
            elif record.misplaced and record.blank:
                self._list(LEFT, who, f"it is blank, and {record.misplaced}")
            elif not record.regrade_loss and versions[record.master_digest] * 2 <= versions.total():
                self._list(LEFT, who, "the class was graded with different masters. Grade it again")
            else:
                if sent := [person for person in people if self._send(person, record, points)]:
                    self._list_doubts(record, points)
                if sent or (not people and self.is_anonymous(record)):
                    self._add_feedback(record, sheet, sent, points)

    def report(self, out: Path) -> None:
        for title, entries in self.lists.items():
            if entries or title in (NOTHING, STRANGERS, NO_TOTAL):
                print(f"{title}: {len(entries)}", *(f"  {x}" for x in entries), sep="\n")
            if entries and title == STRANGERS:
                print(SAY_WHO)
        roster, system = self.roster, self.roster.system
        if penalty := self.book.penalties.explain(self.assignment):
            print(penalty)
        if roster.points and roster.points != self.points:
            print(f"Totals out of {self.points:g} were scaled to {system}'s {roster.points:g}.")
        print(f"Grades in {out / GRADES}, under {roster.title!r}: {len(self.grades)}.")
        print(f"Everyone else's grade in {system} stays as it is.")
        print(f"Feedback files in {out / FEEDBACK}: {len(self.feedback)}.")
        if self.grades or self.feedback:
            print(roster.how_to_upload)
            if not self.feedback:
                print(f"This time {FEEDBACK} is empty, so leave that step out.")

    def _points(self, record: Record, sheet: Sheet) -> float | None:
        """Return the grade to export, if the total is known."""
        if (total := (grade := grade_of(record, sheet)).get("total")) is None:
            return None
        if self.roster.points and grade["max_total"]:
            total *= self.roster.points / grade["max_total"]
        return round(total * (1 - self.penalty if record.is_late else 1), 2)

    def _record_lateness(self, record: Record, late: bool | None) -> None:
        """Moodle's download does not show lateness. Its worksheet does, for the last upload."""
        attempts = [x for x in oldest_first(self.book.attempts_at(record.row)) if not x.misplaced]
        last = max((i for i, x in enumerate(attempts) if x.system != "folder"), default=0)
        if late and attempts and attempts[last].late is False:
            # Work that came on time is not made late by another upload.
            reason = "Moodle now shows a late upload. Download and grade the hand-ins again"
            self._list(CHECK, repr(record.student), reason)
            return
        for attempt in attempts[last:] if late is not None else []:
            attempt.late = late
            self.book.keep(attempt)

    def _list_the_absent(self, assignment: str) -> None:
        # A hand-in that shows no assignment, or another one, may have been meant for this one.
        meant: dict[Person, Record] = {}
        for record in (x for row in self.book.records for x in self.book.attempts_at(row)):
            if record.assignment == UNKNOWN or record.misplaced == MISPLACED.format(assignment):
                with suppress(NoMatch):
                    meant |= dict.fromkeys(self.roster.find([record]), record)
        for person in (x for x in self.roster.people if x not in self.claims):
            if person in meant and meant[person].assignment == UNKNOWN:
                self._list(NO_TOTAL, repr(meant[person].student), "needs review")
            elif person in meant:
                self._list(NOTHING, str(person), f"uploaded {meant[person].assignment} instead")
            elif person.status:
                reason = f"{person.status} in {self.roster.system}, but not in the gradebook"
                self._list(NOTHING, str(person), reason)
            else:
                self._list(NOTHING, str(person), person.barred)

    def _send(self, person: Person, record: Record, points: float) -> bool:
        present = number(person.grade)
        is_meant = points or any(x.adjusted is not None for x in record.results)
        if len(rows := self.claims[person]) > 1:
            reason = f"has the rows {' and '.join(map(repr, rows))}. Withdraw all but one"
        elif person.grade and present != 0 and not (is_meant or person.barred):
            shown = person.grade if present is None else f"{present:g}"
            reason = f"a total of 0 does not replace their grade of {shown}"
        else:
            reason = person.barred
        if reason:
            self._list(LEFT, str(person), reason)
            return False
        if present is not None and points < present:
            self._list(LOWER, str(person), f"{points:g}, not {present:g}")
        if person.status == "a draft":
            self._list(CHECK, str(person), "it is a draft, and was never submitted")
        self.grades[person] = f"{points:g}"
        return True

    def _list_doubts(self, record: Record, points: float) -> None:
        who = repr(record.student)
        if record.late:
            cost = f"{points:g} after the penalty" if self.penalty else "no penalty"
            self._list(LATE, who, f"excused: {record.excused}" if record.excused else cost)
        for line in set_aside(self.book, record):
            self._list(CHECK, who, line)
        is_open = (
            self.penalty and record.is_late and not (record.chosen or record.last_attempt_counts)
        )
        for other in self.book.attempts_at(record.row) if is_open else []:
            if other.late is None and not (other.blank or other.needs_review or other.misplaced):
                self._list(
                    CHECK, who, f"{describe(other)} may have been on time. See `lecture attempts`"
                )
        slow = ", ".join(x.label for x in record.results if x.timed_out)
        may_be_late = record.late is None and not record.excused
        for warning, applies in {
            f"{slow} ran out of time": slow,
            "it may be late, but has no penalty": self.penalty and may_be_late,
            "the notebook is blank, as if it was never saved": record.blank,
            "it has its earlier score, as grading again would lower it": record.regrade_loss,
            record.misplaced: record.misplaced,
        }.items():
            if applies:
                self._list(CHECK, who, warning)

    def _add_feedback(
        self, record: Record, sheet: Sheet, people: list[Person], points: float
    ) -> None:
        grade = grade_of(record, sheet)
        total = f"{points:g} out of {self.roster.points or grade['max_total']:g}"
        if total != (own := f"{grade['total']:g} out of {grade['max_total']:g}"):
            total += f". The questions below add up to {own}"
        if record.is_late and self.penalty:
            total += f". It was late, which costs {percent(self.penalty)}"
        try:
            name, content = self.roster.feedback(self.book, record, sheet, people, total)
        except NoMatch as reason:
            self._list(BY_HAND, repr(record.student), str(reason))
        else:
            self.feedback[name] = content

    def _list(self, title: str, who: str, reason: str) -> None:
        entry = f"{who}: {printable(reason)}" if reason else who
        if entry not in self.lists[title]:
            self.lists[title].append(entry)
