"""Grade without kernels or a plot, for the tests of what becomes of a score once it is known."""

import json

import openpyxl
import pytest

from lecture_cli.grading import grade as grading
from lecture_cli.grading import reports
from lecture_cli.grading.running import NeedsReview, Outcome
from lecture_cli.main import main
from tests.grading.test_downloads import zipped
from tests.grading.test_grade import BLANK, MASTERS, PROSE, solved, table

ONE, TWO = "09-small", "10-small"  # each has coded questions worth 1 and 2, and a written one of 3


def notebook(work=True, right=True, prose=PROSE, week=1):
    made = solved(prose=prose) if right else solved("def double(x): return 0", prose)
    text = json.dumps(made if work else BLANK)
    return text if week == 1 else second_week(text)


def second_week(text):
    for old in " 9.", "-9-":
        text = text.replace(old, old.replace("9", "10"))
    return text.replace("lambda: ", "lambda:  ")  # so that its checks are its own too


def run_here(work, master, limits, stop):
    names, outcomes = {}, {}
    exec("import lecture_utils as lu", names)
    for question in (q for q in master.questions if q.check is not None):
        if "os._exit" in work.answers[question.label]:
            raise NeedsReview("Python crashed")
        try:
            exec("\n".join([*work.code[question.label], question.hidden]), names)
        except Exception:
            review_reason = f"question {question.label} showed a tick" * (
                question.label in work.ticks
            )
            outcomes[question.label] = Outcome(
                0, "✗ That is not `twice` x.", review_reason=review_reason
            )
        else:
            outcomes[question.label] = Outcome(question.points)
    return outcomes


class Term:
    """An instructor's folder. Each command must exit with `code`, and returns what it printed."""

    def __init__(self, root, capsys):
        self.root, self.capsys, self.book = root, capsys, root / "book"
        self.masters = root / "masters"
        self.masters.mkdir()
        text = (MASTERS / f"{ONE}.ipynb").read_text(encoding="utf-8")
        (self.masters / f"{ONE}.ipynb").write_text(text, encoding="utf-8")
        (self.masters / f"{TWO}.ipynb").write_text(second_week(text), encoding="utf-8")

    def command(self, *arguments, code=0):
        status = main([str(argument) for argument in arguments])
        printed = self.capsys.readouterr()
        assert status == code, printed
        return printed.err if code else printed.out

    def download(self, name, files, date=(2026, 9, 5, 12, 0, 0)):
        if name.endswith(".zip"):
            (self.root / name).write_bytes(zipped(files, date))
            return
        for path, content in files.items():
            file = self.root / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def grade(self, name, files=None, *options, code=0):
        if files:
            self.download(name, files)
        places = self.root / name, "--out", self.book, "--masters", self.masters
        return self.command("grade", *places, *options, code=code)

    def attempts(self, *options, code=0):
        return self.command("attempts", self.book, *options, code=code)

    def adjust(self, *options, code=0):
        return self.command("adjust", self.book, *options, code=code)

    def edit_master(self, old, new):
        path = self.masters / f"{ONE}.ipynb"
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def mark(self, marks, assignment=ONE, comment=None):
        workbook = openpyxl.load_workbook(self.book / "written.xlsx")
        rows = {x[0].value: x for x in workbook.active.rows if x[1].value == assignment}
        for student, mark in marks.items():
            rows[student][4].value, rows[student][6].value = mark, comment
        workbook.save(self.book / "written.xlsx")

    def sheet(self):
        header, *rows = openpyxl.load_workbook(self.book / "written.xlsx").active.values
        return [dict(zip(header, row)) for row in rows]

    def mark_answers(self, marks):
        """Mark each unmarked row by its answer's text."""
        workbook = openpyxl.load_workbook(self.book / "written.xlsx")
        for row in workbook.active.rows:
            if row[4].value is None and row[3].value in marks:
                row[4].value = marks[row[3].value]
        workbook.save(self.book / "written.xlsx")

    def column(self, name="total", assignment=ONE):
        rows = table(self.book / "grades.csv")
        return {row["student"]: row[name] for row in rows if row["assignment"] == assignment}


@pytest.fixture
def term(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(grading, "run", run_here)
    monkeypatch.setattr(reports, "_plot", lambda questions: b"")
    return Term(tmp_path, capsys)
