"""`lecture attempts`: list the attempts, choose one, confirm its scores, or withdraw a hand-in."""

from pathlib import Path

from lecture_cli.grading.attempts import count, describe, oldest_first, printable, settle
from lecture_cli.grading.gradebook import Gradebook, Record, opened, require_gradebook
from lecture_cli.grading.refresh import read_marks, refresh

LATEST = "latest"


def list_attempts(root: Path, student: str | None, assignment: str | None) -> None:
    require_gradebook(root)
    book = Gradebook(root)
    records = _select(book, student, assignment)
    records = [x for x in records if student or len(book.attempts_at(x.row)) > 1]
    for record in records:
        print(f"{record.who}, in {book.path('attempts', record, '')}")
        for attempt in book.attempts_at(record.row):
            facts = [
                describe(attempt),
                attempt.file,
                "late" if attempt.late else "",
                attempt.misplaced,
            ]
            if attempt is record:
                facts.append("COUNTS, by your choice" if attempt.chosen else "COUNTS")
            print(f"  {printable(', '.join(filter(None, facts)))}")
    if records:
        print(f"To choose: lecture attempts {root} --student ID --assignment NAME --use NUMBER")
    else:
        print("Nobody has more than one attempt.")


def change(root: Path, student: str, assignment: str, use: str | None, withdraw: bool) -> None:
    """Count the attempt `use`, or withdraw the hand-in, or else confirm the scores under review."""
    require_gradebook(root)
    if not assignment or not (student or use == LATEST or not (use or withdraw)):
        raise ValueError("Give --assignment, and --student unless with --confirm or --use latest.")
    with opened(root) as book:
        read_marks(book)
        for record in _select(book, student, assignment):
            attempts = book.attempts_at(record.row)
            if withdraw:
                book.remove(record)
                print(f"Withdrew {record.who}. Grading a download with it will bring it back.")
            elif use is not None:
                choice = _find_attempt(book, record, use)
                for attempt in attempts:
                    attempt.chosen = attempt is choice and len(attempts) > 1
                count(book, choice)
            elif confirmable := [x for x in attempts if x.confirmable]:
                for attempt in confirmable:
                    print(f"{record.who}: confirmed, though {printable(attempt.review_reason)}.")
                    attempt.confirmed, attempt.review_reason, attempt.confirmable = (
                        attempt.review_reason,
                        "",
                        False,
                    )
                settle(book, record.row, set())
            if (now := book.records.get(record.row)) and (student or now is not record):
                print(f"{record.who}: {describe(now)} now counts.")
        print(refresh(book)[1])


def _select(book: Gradebook, student: str | None, assignment: str | None) -> list[Record]:
    records = [x for x in book.in_order() if assignment in (None, x.assignment)]
    if assignment and not records:
        names = ", ".join(sorted({name for _, name in book.records}))
        raise ValueError(f"{book.root} has no assignment {assignment!r}. It has {names}.")
    records = [x for x in records if student in (None, x.student)]
    if student and not records:
        raise ValueError(f"There is no such hand-in from {student!r}. Use the id in grades.csv.")
    return records


def _find_attempt(book: Gradebook, record: Record, number: str) -> Record:
    attempts = oldest_first(book.attempts_at(record.row))
    if number == LATEST:
        return next(
            (x for x in reversed(attempts) if not (x.blank or x.review_reason or x.misplaced)),
            record,
        )
    numbered = {str(attempt.attempt): attempt for attempt in attempts}
    if number not in numbered:
        choices = ", ".join(sorted(numbered))
        raise ValueError(f"{record.who} has no attempt {number!r}. Use {choices} or {LATEST}.")
    return numbered[number]
