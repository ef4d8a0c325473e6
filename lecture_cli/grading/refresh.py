"""What every command that changes a gradebook does first and last."""

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.reports import write_reports
from lecture_cli.grading.which_attempt_counts import contenders, settle
from lecture_cli.grading.written_marks import SHEET, Sheet


def read_marks(book: Gradebook, new_sheet: bool = False) -> Sheet:
    """Read and check the sheet, copy its marks, and say if any had gone or come down."""
    path = book.root / SHEET
    has_written = any(x.written for record in book.records.values() for x in record.results)
    had_sheet = has_written and (book.root / "grades.csv").exists()
    if had_sheet and not path.exists() and not new_sheet:
        raise ValueError(
            f"{path} is missing, so nothing was changed. Put it back. If it is lost, "
            "`lecture grade` with --new-sheet makes a new one, with the marks as of the last run."
        )
    records = book.in_order()
    sheet = Sheet(book.root, records, [x for y in records for x in book.attempts_at(y.row)])
    if records:
        sheet.save()
    if sheet.restored:
        print(f"These marks were not in {path}, and were put back. To take one off, type ?")
        print(*(f"  {answer}" for answer in sheet.restored), sep="\n")
    for change in dict.fromkeys(sheet.changes):
        print(f"In {path}, {change}.")
    return sheet


def refresh(book: Gradebook, new_sheet: bool = False) -> tuple[Sheet, str]:
    """Bring all up to date with the marks. Return the sheet, and a tally."""
    sheet = read_marks(book, new_sheet)
    for record in book.in_order():
        for line in settle(book, sheet, record.row):
            print(line)
    sheet.ask([x for y in book.in_order() for x in contenders(book.attempts_at(y.row), sheet)])
    if book.records:
        sheet.save()
        book.penalties.save()
    for page in book.remove_stale_feedback():
        print(f"Deleted {str(page)!r}, as that hand-in was withdrawn.")
    tally = write_reports(book, sheet)
    for row in sheet.uncounted:
        print(f"The mark in row {row} of {sheet.path} does not count: no hand-in matches that row.")
    for path in sorted(book.root.glob("written*")):
        if path != sheet.path:
            print(f"{path} is not read. Marks count only when they are saved in {SHEET}.")
    return sheet, tally
