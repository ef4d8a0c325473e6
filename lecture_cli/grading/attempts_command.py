"""`lecture attempts`: list the attempts, choose one, confirm its scores, or withdraw a hand-in."""

from pathlib import Path

from lecture_cli.grading.gradebook import Gradebook, opened, require_gradebook
from lecture_cli.grading.records import Record
from lecture_cli.grading.refresh import read_marks, refresh
from lecture_cli.grading.which_attempt_counts import describe, oldest_first, printable

LATEST = "latest"


def list_attempts(root: Path, student: str | None, assignment: str | None) -> None:
    require_gradebook(root)
    book = Gradebook(root)
    records = book.select(student, assignment)
    records = [x for x in records if student or len(book.attempts_at(x.row)) > 1]
    for record in records:
        print(f"{record.who}, in {book.path('attempts', record, '')}")
        for attempt in book.attempts_at(record.row):
            facts = [describe(attempt), attempt.file, "late" * attempt.is_late, attempt.misplaced]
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
        records = book.select(student, assignment)
        is_unscored = records[0].needs_review and not records[0].confirmable
        if student and is_unscored and not withdraw and use is None:
            raise ValueError(
                f"{records[0].who} has no score to confirm, as "
                f"{printable(records[0].review_reason)}. Grade a mended copy, --use another "
                "attempt, or give each question its points with `lecture adjust`."
            )
        for record in records:
            attempts = book.attempts_at(record.row)
            if withdraw:
                book.remove(record)
                print(f"Withdrew {record.who}. Grading a download with it will bring it back.")
            elif use is not None:
                choice = _find_attempt(book, record, use)
                for attempt in attempts:
                    attempt.chosen = attempt is choice and len(attempts) > 1
                    book.keep(attempt)
            else:
                for attempt in (x for x in attempts if x.confirmable):
                    print(f"{record.who}: confirmed, though {printable(attempt.review_reason)}.")
                    attempt.confirmed = attempt.review_reason
                    attempt.review_reason, attempt.confirmable = "", False
                    book.keep(attempt)
        _, tally = refresh(book)
        for record in records if student else []:
            if book.records.get(record.row) is record:  # `refresh` has named any other
                print(f"{record.who}: {describe(record)} now counts.")
        print(tally)


def _find_attempt(book: Gradebook, record: Record, number: str) -> Record:
    attempts = oldest_first(book.attempts_at(record.row))
    if number == LATEST:
        sound = [x for x in attempts if not (x.blank or x.needs_review or x.misplaced)]
        return sound[-1] if sound else record
    numbered = {str(attempt.attempt): attempt for attempt in attempts}
    if number not in numbered:
        choices = ", ".join(sorted(numbered))
        raise ValueError(f"{record.who} has no attempt {number!r}. Use {choices} or {LATEST}.")
    return numbered[number]
