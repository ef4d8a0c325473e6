"""A question that showed a tick never scores 0 unseen."""

import json
import re
import shutil
import threading
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_output

from lecture_cli.grading import grade as grading
from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.running import Limits, Outcome, run
from lecture_cli.masters import load_masters
from tests.grading.quick import ONE, notebook
from tests.grading.test_downloads import zipped
from tests.grading.test_grade import DOUBLE, cell, grade, grades, hand_in, solved
from tests.grading.test_running import SMALL, outcomes_of
from tests.lms.importers import Canvas, files_of
from tests.lms.test_canvas import export, listed

FILE = f"{ONE}.ipynb"
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')\n"
TWICE = "\ndef double(x): return two * x"
BESIDE = {"my_tools.py": "two = 2", "poetry": "2", "tables/mine.csv": "2"}


def ticked(made):
    cell(made, "check-9-1").outputs = [new_output("stream", text="✓ Correct.\n")]
    return made


def after(first, answer=DOUBLE):
    made = solved(answer)
    made.cells.insert(0, new_code_cell(first))
    return made


def right_at_its_check():
    made = solved()
    made.cells.append(new_code_cell("# Answer 9.1\ndef double(x): return 0"))
    return made


def with_helper_in_its_check():
    made = solved(TWICE)
    cell(made, "check-9-1").source = "two = 2\n" + cell(made, "check-9-1").source
    return made


# Each is run as a student would run it, in a folder that holds BESIDE.
VARIED = {
    "right": solved(),
    "wrong": solved("def double(x): return x * x"),
    "stopped": solved("1 / 0\ndouble = lambda x: 2 * x"),
    "undefined": solved("misspelt\ndouble = lambda x: 2 * x"),
    "reset": after("%reset -f", "def double(x): return lu and 2 * x"),
    "module": solved("from my_tools import two" + TWICE),
    "table": solved("two = int(open('tables/mine.csv').read())" + TWICE),
    "poetry": solved("r = !cat poetry\ntwo = int(r[0])" + TWICE),
    "last-output": after("1 + 1", "two = Out[1]" + TWICE),
    "earlier-copy": after("# Answer 9.1\ntwo, double = 2, None", TWICE),
    "edited-check": with_helper_in_its_check(),
    "later-copy": right_at_its_check(),
}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("cat"), reason="needs a POSIX shell")
def test_a_varied_class_scores_as_its_ticks_in_jupyter_say(tmp_path):
    seen = {}
    for student, made in VARIED.items():
        folder = tmp_path / "in" / student
        (folder / "tables").mkdir(parents=True)
        for name, text in BESIDE.items():
            (folder / name).write_text(text)
        made = NotebookClient(made, allow_errors=True).execute(cwd=folder)
        nbformat.write(made, folder / FILE)
        shown = ["✓" in str(cell(made, f"check-9-{n}").outputs) for n in (1, 2)]
        seen[student] = shown[0] + 2 * shown[1]
    assert grade(tmp_path / "in", tmp_path / "out", "--timeout", "120") == 0
    graded = {student: float(row["score"]) for student, row in grades(tmp_path / "out").items()}
    assert graded == seen
    assert [x for x in seen if seen[x] < 3] == ["wrong", "stopped", "undefined"]


def test_a_line_for_colab_costs_no_mark_and_needs_no_review():
    for made, score in [
        (ticked(solved()), 1),
        (solved(f"{COLAB}two = 2{TWICE}"), 1),
        (after(f"{COLAB}two = 2", TWICE), 1),
        (after(COLAB, "def double(x): return x * x"), 0),
    ]:
        outcome = outcomes_of(made)["9.1"]
        assert (outcome.score, outcome.review_reason) == (score, "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("made", "score", "reason"),
    [
        (ticked(solved("def double(x): return 0")), 0, "showed a tick, but fails its check"),
        (ticked(solved("def double(x): return 8")), 0, "showed a tick, but fails the hidden"),
        (solved("two = int(open('left-at-home.csv').read())" + TWICE), 0, "left-at-home.csv"),
        (after("%reset -f", "def double(x): return lu and 2 * x"), 1, "^$"),
        (solved("two = int(lu.checks.fingerprint(1) and 2)" + TWICE), 0, "^$"),
    ],
    ids=["a tick alone", "a constant", "a missing file", "no outputs saved", "a search"],
)
def test_which_zeros_need_review(made, score, reason):
    first, second = outcomes_of(made).values()
    assert (first.score, second.score, second.review_reason) == (score, 2, "")
    assert re.search(reason, first.review_reason)


@pytest.mark.slow
def test_a_tick_that_runs_out_of_time_needs_review():
    first, second = outcomes_of(
        ticked(solved("def double(x):\n while True: pass")), seconds=5
    ).values()
    assert (first.score, first.timed_out, second.score) == (0, True, 2)
    assert "showed a tick, but runs out of time" in first.review_reason


def test_running_out_of_time_is_said_and_never_kept_for_good(term, monkeypatch):
    with monkeypatch.context() as patch:
        slow = {"9.1": Outcome(timed_out=True), "9.2": Outcome(2)}
        patch.setattr(grading, "run", lambda *_: slow)
        assert "Ran out of time" in term.grade("in", {f"1001/{FILE}": notebook(prose="")})
    assert "9.1 ran out of time" in export(term, Canvas({"1001": "A"}, {}, {}))
    assert "Ran out of time" not in term.grade("in")
    assert term.column("score") == {"1001": "3"}


def test_review_is_said_by_grade_and_export_until_it_is_confirmed(term):
    canvas = Canvas({"1001": "A"}, {}, {})
    made = json.dumps(ticked(solved("def double(x): return 0", prose="")))
    said = term.grade("in", {f"1001/{FILE}": made})
    assert "Needs review: '1001', 09-small: 'question 9.1 showed a tick'" in said
    assert "--confirm" in said and term.column() == {"1001": ""}
    assert "needs review: question 9.1" in listed(export(term, canvas), "No total yet")
    term.attempts("--assignment", ONE, "--confirm")
    assert "Needs review" not in term.grade("in")
    assert term.column() == {"1001": "2"}
    assert listed(export(term, canvas), "No total yet") == ""


@pytest.mark.parametrize("order", [(0, 1), (1, 0)], ids=["later", "earlier"])
@pytest.mark.parametrize("points", [None, 1], ids=["confirmed", "adjusted"])
def test_a_tick_under_review_holds_back_a_total_that_it_could_beat(term, order, points):
    uploads = [
        notebook(right=False, prose=""),
        json.dumps(ticked(solved("def double(x): return 8", prose=""))),
    ]
    said = "".join(term.grade(str(i), {f"1001/{FILE}": uploads[i]}) for i in order)
    assert "question 9.1 showed a tick" in said and term.column() == {"1001": ""}
    said = export(term, Canvas({"1001": "A"}, {}, {}))
    assert "needs review: question 9.1" in listed(said, "No total yet")
    who = "--student", "1001", "--assignment", ONE
    if points:
        term.adjust(*who, "--question", "9.1", "--points", points, "--why", "Right.")
    else:
        term.attempts(*who, "--confirm")
    assert term.column() == {"1001": "3" if points else "2"}


def test_an_attempt_under_review_that_could_not_be_better_is_only_named(term):
    term.grade("1", {f"1001/{FILE}": notebook(prose="")})
    made = json.dumps(ticked(solved("def double(x): return 8", prose="")))
    for said in (
        term.grade("2", {f"1001/{FILE}": made}),
        export(term, Canvas({"1001": "A"}, {}, {})),
    ):
        assert "attempt 2 (needs review) does not count: question 9.1" in said
    assert term.column() == {"1001": "3"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a/ex/@": None, "a/ex/t/u.py": "1", "a/v.csv": "2"}, {"t/u.py": "1", "../v.csv": "2"}),
        ({"a_1001_55001_@": None, "a_1001_55002_u-1.py": "1"}, {"u-1.py": "1", "u.py": "1"}),
        ({"a.zip": zipped({f"w/{FILE}": notebook(), "w/u.py": "1"})}, {"u.py": "1"}),
        ({"a/@": None, "b/x.pdf": "1"}, {}),
        (
            {
                "H_a_attempt_2026-09-05-10-00-00_@": None,
                "H_a_attempt_2026-09-05-10-00-00_u.py": "1",
                "H_a_attempt_2026-09-06-10-00-00_u.py": "2",
            },
            {"u.py": "1"},
        ),
    ],
    ids=["folders", "Canvas", "a zip", "another student's", "two uploads"],
)
def test_the_files_beside_a_notebook_reach_every_run(term, monkeypatch, files, expected):
    runs, quick = [], grading.run
    monkeypatch.setattr(grading, "run", lambda work, *x: runs.append(work) or quick(work, *x))
    term.grade("in.zip", {x.replace("@", FILE): y or notebook() for x, y in files.items()})
    term.edit_master('"points": 2', '"points": 4')
    term.grade("other", {f"z/{FILE}": notebook(prose="Z.")})
    theirs = [x.files for x in runs if x.answers["9.3"] != "Z."]
    assert theirs == [{name: text.encode() for name, text in expected.items()}] * 2


def test_a_file_beside_the_notebook_stays_in_the_runs_own_folder(tmp_path):
    code = "import os\nassert os.listdir('.') == ['in.txt'] and not os.path.exists('../../out.txt')"
    work = find_work(read_cells(json.dumps(solved(f"{code}\n{DOUBLE}")).encode()), SMALL)
    work = replace(work, files={"in.txt": b"", "../../out.txt": b"", str(tmp_path / "x"): b""})
    assert run(work, SMALL, Limits(60, 2048), threading.Event())["9.1"].errors == []
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_a_module_that_is_handed_in_later_is_used(tmp_path):
    hand_in(tmp_path / "in", "a", solved("from my_tools import two" + TWICE))
    for status in "needs review", "graded":
        assert grade(tmp_path / "in", tmp_path / "out") == 0
        assert grades(tmp_path / "out")["a"]["status"] == status
        hand_in(tmp_path / "in", "a", "two = 2", "my_tools.py")


def test_an_optional_question_changes_no_total_and_needs_no_repair(term):
    term.edit_master('"points": 3', '"points": 0')
    without = solved()
    without.cells = without.cells[:-2]
    term.grade("in", {f"1001/{FILE}": notebook(), f"b/{FILE}": json.dumps(without)})
    assert (term.column(), term.column("note")) == ({"1001": "3", "b": "3"}, {"1001": "", "b": ""})
    export(term, Canvas({"1001": "A"}, {}, {}))
    assert "1001,Stats,3" in (term.root / "up/grades.csv").read_text()


def test_a_runner_of_its_own_can_give_part_marks_a_remark_and_a_picture(term):
    def runner(*_):
        return {"9.1": Outcome(0.5, remark="Half <b>.", picture="AAAA"), "9.2": Outcome(2)}

    term.download("in", {f"a_1001_55001_{FILE}": notebook(prose="")})
    masters, limits = load_masters(term.masters), Limits(60, 2048)
    grading.grade(term.root / "in", term.book, masters, limits, 1, runners={ONE: runner})
    assert term.column() == {"a_1001": "2.5"}
    page = (term.book / f"feedback/a_1001/{ONE}.html").read_text("utf-8")
    assert "Half &lt;b&gt;." in page and "data:image/png;base64,AAAA" in page
    export(term, Canvas({"1001": "A"}, {}, {}))
    (feedback,) = files_of(term.root / "up/feedback.zip").values()
    assert b'"image/png": "AAAA"' in feedback
