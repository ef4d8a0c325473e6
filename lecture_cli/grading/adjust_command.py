"""`lecture adjust`: overrule one mark or excuse lateness, list what was adjusted, or undo it."""

from pathlib import Path

from lecture_cli.grading.adjustments import Adjustment
from lecture_cli.grading.gradebook import Gradebook, opened, require_gradebook
from lecture_cli.grading.records import Record
from lecture_cli.grading.refresh import refresh
from lecture_cli.grading.reports import grade_of
from lecture_cli.grading.which_attempt_counts import describe, printable


def list_adjustments(root: Path, student: str | None, assignment: str | None) -> None:
    require_gradebook(root)
    book = Gradebook(root)
    found = [(x, y) for x in book.select(student, assignment) for y in book.adjustments.at(x.row)]
    for record, entry in found:
        aside = "" if entry.applies_to(record) else ", but not in the attempt that counts"
        print(f"{record.who}: {entry}{aside}")
    undo = f"lecture adjust {root} --student ID --assignment NAME --undo"
    print(
        f"To undo: {undo}, with --question or --excuse-late for one" if found else "No adjustments."
    )


def adjust(
    root: Path, student: str, assignment: str, question: str, points: float | None, why: str
) -> None:
    """Give `points` to a question of the attempt that counts. With no question, excuse lateness."""
    require_gradebook(root)
    with opened(root) as book:
        book.select(student, assignment)
        refresh(book)  # marks typed since the last run may change which attempt counts
        record = book.records[student, assignment]
        if question:
            given_for = [_version(record, question, points or 0)]
        else:
            given_for = [x.hand_in_digest for x in book.attempts_at(record.row)]
        new = Adjustment(*record.row, question, given_for, points, why)
        # A mark for another version of the answer stays with that version.
        kept = [
            x
            for x in book.adjustments.at(record.row)
            if x.question != question or (question and x.given_for != given_for)
        ]
        _store(book, record, [*kept, new], f"{record.who}: {new}.")


def undo(root: Path, student: str, assignment: str, question: str | None) -> None:
    """Undo those of one question, the excuse if `question` is empty, or all if it is None."""
    require_gradebook(root)
    with opened(root) as book:
        (record,) = book.select(student, assignment)
        entries = book.adjustments.at(record.row)
        undone = [x for x in entries if question in (None, x.question)]
        if not undone:
            raise ValueError(f"{record.who} has no such adjustment. See: lecture adjust {root}")
        refresh(book)
        said = "\n".join(f"{record.who}: undid: {x}." for x in undone)
        _store(book, record, [x for x in entries if x not in undone], said)


def _version(record: Record, question: str, points: float) -> str:
    results = {result.label: result for result in record.results}
    if question not in results:
        raise ValueError(
            f"{record.who} has no question {question!r}. It has {', '.join(results) or 'none'}."
        )
    most = results[question].points
    if not 0 <= points <= most:
        raise ValueError(f"Question {question} takes --points from 0 to {most:g}, not {points:g}.")
    return results[question].version


def _store(book: Gradebook, record: Record, entries: list[Adjustment], said: str) -> None:
    book.adjustments.put(record.row, entries)
    book.apply_rulings()
    print(said)
    sheet, _ = refresh(book)
    record = book.records[record.row]
    if (total := grade_of(record, sheet).get("total")) is not None:
        print(f"The total is now {total:g} of {record.max_total:g}. Export again to send it.")
    elif record.needs_review:
        print(f"There is no total yet, in {describe(record)}: {printable(record.review_reason)}.")
    else:
        print(f"There is no total yet: a written answer is not marked in {sheet.path}.")
