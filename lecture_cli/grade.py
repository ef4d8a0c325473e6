"""`lecture grade`: from a download of hand-ins to a gradebook."""

import threading
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

from tqdm import tqdm

import lecture_utils
from lecture_cli.choosing import UNKNOWN, HandIn, choose
from lecture_cli.gradebook import Gradebook, Record, Result, digest
from lecture_cli.marking import Sheet
from lecture_cli.masters import Master, load_masters
from lecture_cli.reports import write_reports
from lecture_cli.running import Limits, NeedsReview, run
from lecture_cli.submissions import Student, find_submissions

Job = tuple[Record, HandIn]


def grade(submissions: Path, out: Path, masters_folder: Path, limits: Limits, jobs: int) -> None:
    if out.resolve().is_relative_to(submissions.resolve()):
        raise ValueError(
            f"{out} is inside {submissions}, which is never changed. Use another --out."
        )
    masters = load_masters(masters_folder)
    book = Gradebook(out)
    Sheet(out, book.records.values())  # a fault in the marks should show before the long wait
    hand_ins = {who: choose(files, masters) for who, files in find_submissions(submissions).items()}
    planned = _plan(hand_ins, masters, book, _settings_digest(limits))

    pending = []
    for record, hand_in in planned:
        if hand_in.work is None or _carry_over(record, book):
            book.save(record, hand_in.content)
        else:
            pending.append((record, hand_in))
    _run_all(pending, masters, book, limits, jobs)
    # A row that only said "no notebook" has served its turn once that student hands one in.
    puzzles = {record.student for record, _ in planned if record.assignment == UNKNOWN}
    for student in {record.student for record, _ in planned} - puzzles:
        if (student, UNKNOWN) in book.records:
            book.remove(book.records[student, UNKNOWN])

    print(write_reports(book))
    _warn(book, masters)
    print(f"The grades are in {out / 'grades.csv'}. Mark written answers in {out / 'written.csv'}.")


def _plan(
    hand_ins: dict[Student, list[HandIn]],
    masters: dict[str, Master],
    book: Gradebook,
    settings: str,
) -> list[Job]:
    """Start a record, without scores, for each hand-in."""
    assignments = {x.assignment for group in hand_ins.values() for x in group} - {UNKNOWN}
    planned = []
    for student, group in hand_ins.items():
        for hand_in in group:
            assignment = hand_in.assignment
            if assignment == UNKNOWN and len(assignments) == len(group) == 1:
                # Most likely it is what everyone else handed in, but a guess may not cost a score.
                (guess,) = assignments
                earlier = book.records.get((student.name, guess))
                assignment = (
                    guess if earlier is None or not earlier.results or earlier.fault else UNKNOWN
                )
            name = _student_id(student, assignment, list(hand_ins), book)
            record = Record(name, assignment, student.account, [], hand_in.fault, hand_in.repairs)
            record.hand_in_digest, record.settings_digest = digest(hand_in.content), settings
            if master := masters.get(assignment):
                record.master_digest = master.digest
                for q in master.questions:
                    result = Result(q.label, q.title, q.points, written=q.check is None)
                    result.answer = hand_in.work.answers[q.label] if hand_in.work else ""
                    result.rubric = q.solution.partition("\n")[2].strip() if result.written else ""
                    record.results.append(result)
            if earlier := book.records.get((name, assignment)):
                record.replaces = earlier.replaces
                if earlier.hand_in_digest != record.hand_in_digest:
                    outcome = "needed review" if earlier.fault else f"scored {earlier.score:g}"
                    record.replaces = f"this counts in place of an earlier hand-in, which {outcome}"
            planned.append((record, hand_in))
    return planned


def _student_id(student: Student, assignment: str, everyone: list[Student], book: Gradebook) -> str:
    """Moodle numbers a student anew for each assignment, so add the number only for namesakes."""
    if not student.account:
        return student.name
    numbered = f"{student.name}_{student.account}"
    if (numbered, assignment) in book.records:
        return numbered
    if earlier := book.records.get((student.name, assignment)):
        namesake = earlier.account != student.account
        if earlier.account or any(x == Student(student.name) for x in everyone):
            return numbered if namesake else student.name
    return numbered if sum(x.name == student.name for x in everyone) > 1 else student.name


def _settings_digest(limits: Limits) -> str:
    """Stand for all that a score depends on, besides the hand-in and its master."""
    packages = Path(lecture_utils.__file__).parent, Path(__file__).parent
    code = [path.read_bytes() for package in packages for path in sorted(package.glob("*.py"))]
    return digest(b"".join([repr(limits).encode(), *code]))


def _carry_over(record: Record, book: Gradebook) -> bool:
    """Take the scores from an earlier run, if running again would only repeat it."""
    earlier = book.records.get((record.student, record.assignment))
    inputs = "hand_in_digest", "master_digest", "settings_digest"
    if (
        not earlier
        or earlier.fault
        or any(getattr(earlier, x) != getattr(record, x) for x in inputs)
    ):
        return False
    record.results = earlier.results
    return True


def _run_all(
    pending: list[Job], masters: dict[str, Master], book: Gradebook, limits: Limits, jobs: int
) -> None:
    """Save each record as it is finished, so that an interrupted run loses nothing."""
    stop = threading.Event()

    def score(record: Record, hand_in: HandIn) -> Job:
        assert hand_in.work is not None
        try:
            outcomes = run(hand_in.work, masters[record.assignment], limits, stop)
        except NeedsReview as fault:
            record.fault = str(fault)
        except Exception as error:  # whatever one hand-in does, the class goes on
            record.fault = f"it could not be run ({type(error).__name__}: {error})"
        else:
            for result in record.results:
                if not result.written:
                    vars(result).update(vars(outcomes[result.label]))
        return record, hand_in

    # Threads suffice, as they only wait: each student's code runs in its own kernel process.
    pool = ThreadPoolExecutor(jobs)
    try:
        finished = as_completed([pool.submit(score, *job) for job in pending])
        for future in tqdm(finished, "Grading", len(pending), unit="hand-in", disable=not pending):
            record, hand_in = future.result()
            book.save(record, hand_in.content)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _warn(book: Gradebook, masters: dict[str, Master]) -> None:
    for (student, assignment), record in sorted(book.records.items()):
        if record.fault:
            print(f"Needs review: {student!r}, {assignment}: {record.fault!r}")
        elif assignment in masters and record.master_digest != masters[assignment].digest:
            print(
                f"Graded with an older master, and not in this download: {student!r}, {assignment}"
            )
    for path in sorted(book.root.glob("written*")):
        if path.name != "written.csv":
            print(f"{path} is not read. Marks count only when saved as written.csv (CSV UTF-8).")
