"""What every command that changes a gradebook does first and last."""

from collections import defaultdict

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.reports import write_reports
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
    sheet = Sheet(book.root, book.in_order())
    if book.records:
        sheet.save()
    if sheet.restored:
        print(f"These marks had gone from {path}, and were put back. To take one off, type ?")
        print(*(f"  {answer}" for answer in sheet.restored), sep="\n")
    for change in sheet.lowered:
        print(f"In {path}, a mark has come down: {change}.")
    return sheet


def refresh(book: Gradebook, new_sheet: bool = False) -> tuple[Sheet, str]:
    """Bring the sheet and the reports up to date. Return the sheet, and a one-line tally."""
    sheet = read_marks(book, new_sheet)
    for page in book.remove_stale_feedback():
        print(f"Deleted {str(page)!r}, as that hand-in was withdrawn.")
    tally = write_reports(book, sheet)
    for row in sheet.uncounted:
        print(f"The mark in row {row} of {sheet.path} does not count: no hand-in matches that row.")
    for path in sorted(book.root.glob("written*")):
        if path != sheet.path:
            print(f"{path} is not read. Marks count only when they are saved in {SHEET}.")
    changed = defaultdict(list)
    for record in book.in_order():
        if any(x.written and sheet.text(record, x, "recheck") for x in record.results):
            changed[record.assignment].append(repr(record.student))
    for assignment, students in changed.items():
        print(
            f"{assignment}: a written answer changed after you marked it. The mark stays; see "
            f"`recheck` in {SHEET} for {', '.join(students)}."
        )
    return sheet, tally
