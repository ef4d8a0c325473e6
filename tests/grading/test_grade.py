"""`lecture grade` from end to end, on a small master, with hand-ins spoiled in every known way."""

import copy
import csv
import json
import re
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.reports import write_reports
from lecture_cli.grading.written_marks import Sheet
from lecture_cli.main import main
from lecture_cli.masters import load_master
from lecture_cli.sandbox.launch import dismiss_idle

# Two coded questions, worth 1 and 2, and a written one worth 3. It imports little, to run fast.
MASTERS = Path(__file__).parent / "masters"
BLANK = load_master(MASTERS / "09-small.ipynb").student_copy
DOUBLE = "def double(x):\n    return x + x"
PROSE = "Because thé mean <b>moves</b>."


def cell(notebook, grade_id):
    return next(
        c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("grade_id") == grade_id
    )


def solved(first=DOUBLE, prose=PROSE):
    notebook = copy.deepcopy(BLANK)
    cell(notebook, "answer-9-1").source = f"# Answer 9.1\n{first}"
    cell(notebook, "answer-9-2").source = "# Answer 9.2\ndef mean(xs): return sum(xs) / len(xs)"
    written = cell(notebook, "answer-9-3")
    written.source = written.source.replace("YOUR ANSWER HERE", prose)
    return notebook


def hand_in(folder, student, notebook, name="09-small.ipynb"):
    (folder / student).mkdir(parents=True, exist_ok=True)
    text = notebook if isinstance(notebook, str) else json.dumps(notebook)
    (folder / student / name).write_text(text, encoding="utf-8")


def grade(folder, out, *options):
    return main(["grade", str(folder), "--out", str(out), "--masters", str(MASTERS), *options])


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def grades(out):
    return {row["student"]: row for row in table(out / "grades.csv")}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def without_checks():
    notebook = solved()
    notebook.cells = [c for c in notebook.cells if "lu.check" not in c.source]
    return notebook


def duplicated(first, last):
    notebook = solved(first)
    notebook.cells.append(cell(solved(last), "answer-9-1"))
    return notebook


def pasted():
    make = {"code": new_code_cell, "markdown": new_markdown_cell}
    return new_notebook(cells=[make[c.cell_type](c.source) for c in solved().cells])


def edited_check():
    notebook = solved("def double(x): return 0")
    cell(notebook, "check-9-1").source = "print('✓ Correct.')"
    return notebook


def foreign():
    notebook = solved("import ipywidgets\ndisplay(ipywidgets.IntSlider())\n" + DOUBLE)
    notebook.metadata.kernelspec.name = "conda-env-stats"
    notebook.metadata.widgets = {"state": "not valid"}
    view = {"application/vnd.jupyter.widget-view+json": {"model_id": "abc"}}
    cell(notebook, "answer-9-1").outputs = [new_output("display_data", view)]
    return notebook


NOISY = """import sys, warnings
def double(x):
    warnings.warn("careful")
    print("working", file=sys.stderr)
    return 2 * x"""
HOG = "import time\nheap = [b'x' * 10**7 for _ in range(60)]\ntime.sleep(20)"
CONSTANT = "def double(x):\n    print('called with', x)\n    return 8"

# student: hand-in, score, status, part of the note
CLASS = {
    "right": (solved(), "3", "graded", ""),
    "blank": (BLANK, "0", "graded", ""),
    "wrong": (solved("def double(x): return x * x"), "2", "graded", ""),
    "constant": (solved(CONSTANT), "2", "graded", ""),
    "raises": (solved("def double(x): return 8 if x == 4 else {}[x]"), "2", "graded", ""),
    "syntax": (solved("def double(x:"), "2", "graded", ""),
    "shadows": (solved(DOUBLE + "\nlu = range = None"), "3", "graded", ""),
    "no-checks": (without_checks(), "3", "repaired", "deleted check"),
    "last-right": (duplicated("double = 1", DOUBLE), "3", "repaired", "last copy counts"),
    "last-wrong": (
        duplicated(DOUBLE, "def double(x): return 0"),
        "2",
        "repaired",
        "last copy counts",
    ),
    "pasted": (pasted(), "3", "repaired", "without its metadata"),
    "noisy": (solved(NOISY), "3", "graded", ""),
    "sys-exit": (solved("import sys\ndef double(x): sys.exit()\nsys.exit()"), "2", "graded", ""),
    "exit": (solved("exit()"), "2", "graded", ""),
    "input": (solved("input()"), "2", "graded", ""),
    "input-first": (solved(f"n = input('n?')\n{DOUBLE}"), "3", "graded", ""),
    "misnamed": (solved("def twice(x): return 2 * x"), "2", "graded", ""),
    "cut-off": (json.dumps(solved())[:-400], "", "needs review", "cut off"),
    "os-exit": (solved("import os\nos._exit(0)"), "", "needs review", "os._exit"),
    "hog": (solved(HOG), "", "needs review", "more than 400 MB"),
    "huge": (solved("bytearray(2**60)"), "", "needs review", "out of memory"),
    "edited-check": (edited_check(), "2", "repaired", "edited check"),
    "foreign": (foreign(), "3", "graded", ""),
    "chapter": (new_notebook(cells=[new_code_cell("1")]), "", "needs review", "none of the"),
}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    folder = root / "in"
    for student, (notebook, *_) in CLASS.items():
        hand_in(folder, student, notebook)
    hand_in(folder, "Zoë", solved(), "homework (1).ipynb")
    hand_in(folder, "=1+1", solved(prose="=2+2"))
    hand_in(folder, "master", (MASTERS / "09-small.ipynb").read_text(encoding="utf-8"))
    hand_in(folder, "pdf", "%PDF", "answers.pdf")
    before = snapshot(folder)
    assert grade(folder, root / "out", "--memory", "400") == 0
    assert snapshot(folder) == before
    return root / "out"


@pytest.mark.parametrize("student", CLASS)
@pytest.mark.slow
def test_score_status_and_note(out, student):
    _, score, status, note = CLASS[student]
    row = grades(out)[student]
    assert (row["score"], row["status"]) == (score, status)
    assert (row["assignment"], row["max_score"]) == ("09-small", "3")
    assert note in row["note"] if note else not row["note"]


@pytest.mark.slow
def test_a_renamed_file_and_a_missing_notebook(out):
    assert (grades(out)["Zoë"]["score"], grades(out)["Zoë"]["status"]) == ("3", "repaired")
    assert "solution markers, hidden tests, rubric" in grades(out)["master"]["note"]
    assert "only answers.pdf" in grades(out)["pdf"]["note"]
    assert len(table(out / "grades.csv")) == len(CLASS) + 4


@pytest.mark.slow
def test_spreadsheets_keep_accents_and_run_no_formula(out):
    for name in "grades.csv", "questions.csv":
        assert (out / name).read_bytes().startswith(b"\xef\xbb\xbf")
        cells = {value for row in table(out / name) for value in row.values()}
        assert {"Zoë", "'=1+1"} <= cells
        assert not any(value.startswith("=") for value in cells)


@pytest.mark.slow
def test_written_answers_reach_the_sheet(out):
    page = openpyxl.load_workbook(out / "written.xlsx", data_only=True).active
    answers = {student: answer for student, _, _, answer, *_ in page.values}
    assert answers["=1+1"] == "=2+2"
    assert answers["right"] == answers["pasted"] == answers["os-exit"] == PROSE
    rows = grades(out)
    assert (rows["right"]["written_score"], rows["right"]["total"]) == ("", "")
    assert (rows["blank"]["written_score"], rows["blank"]["total"]) == ("0", "0")


@pytest.mark.slow
def test_points_per_question_and_summary(out):
    rows = [row for row in table(out / "questions.csv") if row["student"] == "wrong"]
    assert [(row["question"], row["score"]) for row in rows] == [
        ("Q9.1", "0"),
        ("Q9.2", "2"),
        ("Q9.3", ""),
    ]
    assert (out / "summary.png").read_bytes().startswith(b"\x89PNG")
    summary = (out / "summary.html").read_text(encoding="utf-8")
    assert "more than 400 MB" in summary
    assert "9.1 Double" in summary
    assert "(written)" not in summary, "the blanks alone must not make it the worst question"


@pytest.mark.slow
def test_feedback_gives_hints_and_no_secrets(out):
    pages = {p.parent.name: p.read_text(encoding="utf-8") for p in out.glob("feedback/*/*.html")}
    assert len(pages) == len(CLASS) + 4
    assert "That is the square" in pages["wrong"]
    assert "not answered yet" in pages["blank"]
    assert "not on other inputs" in pages["constant"]
    assert "SyntaxError" in pages["syntax"]
    assert "sets <code>double</code>" in pages["misnamed"]
    assert "answer input() during grading" in pages["input"]
    assert "not answered yet" not in pages["syntax"]
    assert "&lt;b&gt;moves" in pages["right"]
    for student, page in pages.items():
        secrets = ["70123", "checks.require", "Rubric"]  # a hidden input, test and mark scheme
        secrets += ["x * 2", "outlier"] * (student != "master")
        assert [secret for secret in secrets if secret in page] == []


def fill_in(out, row, mark, comment=None):
    workbook = openpyxl.load_workbook(out / "written.xlsx")
    workbook.active[f"E{row}"], workbook.active[f"G{row}"] = mark, comment
    workbook.save(out / "written.xlsx")


def test_marks_outlast_a_late_hand_in_and_a_second_attempt(tmp_path):
    out, log = tmp_path / "out", tmp_path / "runs.txt"
    hand_in(tmp_path / "in", "007", solved(f"open({str(log)!r}, 'a').write('x')\n{DOUBLE}"))
    assert grade(tmp_path / "in", out, "--no-sandbox") == 0
    fill_in(out, 2, 2.5, "Good; say <why>")
    assert grade(tmp_path / "in", out, "--no-sandbox") == 0
    assert log.read_text() == "x", "an unchanged hand-in is not run again"
    assert (grades(out)["007"]["written_score"], grades(out)["007"]["total"]) == ("2.5", "5.5")
    assert "(written)" in (out / "summary.html").read_text(encoding="utf-8")
    assert "Good; say &lt;why&gt;" in (out / "feedback/007/09-small.html").read_text("utf-8")

    hand_in(tmp_path / "late", "late", solved())
    assert grade(tmp_path / "late", out) == 0
    assert {name: row["total"] for name, row in grades(out).items()} == {"007": "5.5", "late": ""}

    hand_in(tmp_path / "again", "007", solved(prose="New thoughts."))
    assert grade(tmp_path / "again", out) == 0
    row = grades(out)["007"]
    assert (row["score"], row["written_score"]) == ("3", "")
    assert "earlier hand-in, which scored 3" in row["note"]

    assert grade(tmp_path / "in", out, "--no-sandbox") == 0
    assert grades(out)["007"] == row, "the first download does not undo the second attempt"


def test_a_mended_hand_in_stays_mended(tmp_path):
    download, out = tmp_path / "in", tmp_path / "out"
    hand_in(download, "Zoë B_11_assignsubmission_file", "%PDF", "answers.pdf")
    hand_in(download, "other_12_assignsubmission_file", json.dumps(solved())[:-400])
    hand_in(tmp_path / "mended", "Zoë B", solved())
    for folder, score in (download, ""), (tmp_path / "mended", "3"), (download, "3"):
        assert grade(folder, out) == 0
        rows = [(row["student"], row["score"]) for row in table(out / "grades.csv")]
        assert rows == [("other", ""), ("Zoë B", score)]


@pytest.mark.slow
def test_a_package_that_the_grader_lacks_is_named_and_can_be_added(tmp_path, monkeypatch, capsys):
    hand_in(tmp_path / "in", "a", solved("from rare import double"))
    hand_in(tmp_path / "in", "b", solved(f"import rare\n{DOUBLE}"))
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    rows = [(row["score"], row["status"]) for row in grades(tmp_path / "out").values()]
    assert rows == [("", "needs review"), ("3", "graded")]
    assert re.search("Needs review: 'a'.*No module named 'rare'", capsys.readouterr().out)
    hand_in(tmp_path, "site-packages", DOUBLE, "rare.py")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    dismiss_idle()  # as at the end of a command
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    assert grades(tmp_path / "out")["a"]["score"] == "3"


def test_the_summary_puts_the_latest_assignment_and_its_worst_question_first(tmp_path):
    book = Gradebook(tmp_path)
    for week in "12":
        results = [Result(f"{week}.{i}", "", 2, False, score=x) for i, x in enumerate([1, 2, 0], 1)]
        book.save(Record("a", f"0{week}", results=results), b"")
    write_reports(book, Sheet(tmp_path, []))
    order = re.findall(r"<td>(\d\.\d)", (tmp_path / "summary.html").read_text(encoding="utf-8"))
    assert order == ["2.3", "2.1", "2.2", "1.3", "1.1", "1.2"]


def test_one_assignment_from_a_copy_of_the_whole_course(tmp_path):
    masters = shutil.copytree(MASTERS, tmp_path / "masters")
    root = MASTERS.parents[2]
    shutil.copy(root / "instructor" / "01-knn.ipynb", masters)
    hand_in(tmp_path / "in", "a", solved())
    shutil.copy(root / "notebooks" / "exercises" / "01-knn.ipynb", tmp_path / "in" / "a")
    options = "--masters", str(masters), "--assignment", "09-small"
    assert grade(tmp_path / "in", tmp_path / "out", *options) == 0
    assert [row["assignment"] for row in table(tmp_path / "out" / "grades.csv")] == ["09-small"]


def test_moodle_namesakes_get_a_row_each(tmp_path):
    def download(name, numbers):
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for number in numbers:
                archive.writestr(f"Zoë B_{number}_assignsubmission_file_/09-small.ipynb", "{")
        assert grade(tmp_path / name, tmp_path / "out") == 0
        return list(grades(tmp_path / "out"))

    assert download("first.zip", [11]) == ["Zoë B"]
    assert download("late.zip", [12]) == ["Zoë B", "Zoë B_12"]
    assert download("all.zip", [12, 11]) == ["Zoë B", "Zoë B_12"]


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
@pytest.mark.slow
def test_an_interrupted_run_keeps_what_it_graded_and_leaves_no_kernel(tmp_path):
    log, flag, out = tmp_path / "runs.txt", tmp_path / "pid.txt", tmp_path / "out"
    hand_in(tmp_path / "in", "a", solved(f"open({str(log)!r}, 'a').write('x')\n{DOUBLE}"))
    waits = f"""import os, pathlib, time
flag = pathlib.Path({str(flag)!r})
if not flag.exists():
    flag.write_text(str(os.getpid()))
    time.sleep(600)
{DOUBLE}"""
    hand_in(tmp_path / "in", "b", solved(waits))
    command = [sys.executable, "-c", "from lecture_cli.main import main; exit(main())", "grade"]
    command += [tmp_path / "in", "--out", out, "--masters", MASTERS, "--jobs", "1", "--no-sandbox"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (flag.exists() and flag.read_text()) and process.poll() is None:
            time.sleep(0.1)
        process.send_signal(signal.SIGTERM)
        errors = process.communicate()[1]
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert not psutil.pid_exists(int(flag.read_text()))
    assert grade(tmp_path / "in", out, "--no-sandbox") == 0
    assert [row["score"] for row in grades(out).values()] == ["3", "3"]
    assert log.read_text() == "x"


def test_bad_folders_are_refused_with_the_reason(tmp_path, capsys):
    folder = tmp_path / "in"
    hand_in(folder, "a", "{")
    hand_in(tmp_path, "mine", "keep", "grades.csv")
    hand_in(tmp_path, "newer", '{"format": 2}', "gradebook.json")
    before = snapshot(tmp_path)
    for arguments, reason in [
        ((tmp_path / "absent", tmp_path / "out"), "no folder or zip"),
        ((tmp_path / "mine", tmp_path / "out"), "no notebooks"),
        ((folder / "a", tmp_path / "out"), "nothing shows whose"),
        ((folder / "a" / "09-small.ipynb", tmp_path / "out"), "a single notebook"),
        ((folder, folder / "out"), "never changed"),
        ((folder, tmp_path / "mine"), "not a gradebook"),
        ((folder, tmp_path / "newer"), "later release"),
        ((folder, tmp_path / "out", "--assignment", "9"), "Use one of 09-small"),
        ((folder, tmp_path / "out", "--masters", str(tmp_path)), "no exercise masters"),
    ]:
        assert grade(*arguments) == 1
        assert reason in capsys.readouterr().err
    assert snapshot(tmp_path) == before
