"""Say what became of every file in a download."""

import re

from lecture_cli.files import write_csv
from lecture_cli.grading.downloads import LITTER, Download
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.lms_names import NOTEBOOK
from lecture_cli.grading.records import Record

LIST = "last-download.csv"
COLUMNS = ["file", "student", "assignment", "outcome"]
MOST_NAMED = 20  # a class that hands in whole course folders has thousands of other files
RECEIPT = "Blackboard's receipt"
DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pages|txt|html|png|jpe?g|heic)$", re.I)


def account_for(download: Download, hand_ins: dict[str, Record], book: Gradebook) -> None:
    """List every file in the gradebook, and name in the terminal those that may hold work."""
    rows = [(path, "", "", reason) for path, reason in download.passed_over.items()]
    elsewhere = []
    for student, files in download.students.items():
        documents = []
        for file in files:
            if record := hand_ins.get(file.origin):
                counts = book.records[record.row].attempt == record.attempt
                outcome = f"attempt {record.attempt}, which {'counts' if counts else 'is kept'}"
                rows.append((file.origin, *record.row, outcome))
            elif student.system == "blackboard" and file.name == "receipt.txt":
                rows.append((file.origin, student.name, "", RECEIPT))
            elif NOTEBOOK.search(file.name):
                rows.append((file.origin, student.name, "", "none of the exercises being graded"))
            else:
                why = "not a notebook, but the student's code may open it"
                rows.append((file.origin, student.name, "", why))
                documents += [file.origin] if DOCUMENT.search(file.name) else []
        theirs = {hand_ins[file.origin].row for file in files if file.origin in hand_ins}
        for record in (book.records[row] for row in sorted(theirs) if documents):
            if not record.review_reason and any(x.written and not x.answer for x in record.results):
                elsewhere.append(
                    f"{record.who}: a written answer is blank, and gets 0 unless you mark it. "
                    f"It may be in {documents[0]!r}."
                )
    write_csv(book.root / LIST, COLUMNS, [dict(zip(COLUMNS, row)) for row in sorted(rows)])

    others = [row for row in rows if not row[2]]
    named = [row for row in others if row[3] not in (LITTER, RECEIPT)]
    unowned = [row for row in named if not row[1]]
    shown = unowned + [row for row in named if row[1]][:MOST_NAMED]
    for path, _, _, reason in shown:
        print(f"Passed over {path!r}: {reason}.")
    for line in elsewhere:
        print(line)
    tally = f"hand-ins: {len(rows) - len(others)}, others: {len(others)}"
    print(f"Files in the download: {len(rows)} ({tally}). {book.root / LIST} lists them.")
