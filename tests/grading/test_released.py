"""What users stored with each release: a gradebook, and hand-ins of its exercises."""

import json
import shutil
import threading
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest

from lecture_cli.files import digest
from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.downloads import read_download
from lecture_cli.grading.find_hand_ins import find_hand_ins
from lecture_cli.grading.running import Limits, run
from lecture_cli.main import main
from lecture_cli.masters import load_masters
from tests.grading.quick import ONE, notebook
from tests.grading.test_grade import grade, table

RELEASED = Path(__file__).parent / "released"
SECOND, THIRD = RELEASED / "63d88aa", RELEASED / "bceab94"
COURSE = Path(__file__).parents[2] / "instructor"
SCORES = ["student", "assignment", "score", "written_score", "total", "max_total"]


def released_questions(folder, *names):
    """Copy today's masters less the questions added since, which old hand-ins cannot answer."""
    folder.mkdir(exist_ok=True)
    for path in (path for name in names for path in COURSE.glob(f"{name}-*.ipynb")):
        master = nbformat.read(path, as_version=4)
        last = f"**Answer {int(path.name[:2])}.7**"
        ends = [cell.source.startswith(last) for cell in master.cells]
        master.cells = master.cells[: ends.index(True) + 1]
        nbformat.write(master, folder / path.name)
    return folder


def released_gradebook(tmp_path, release=RELEASED):
    with zipfile.ZipFile(release / "gradebook.zip") as archive:
        archive.extractall(tmp_path / "book")
    return tmp_path / "book"


def scores(book):
    totals = [[row[column] for column in SCORES] for row in table(book / "grades.csv")]
    return totals, [
        (x["student"], x["question"], x["score"]) for x in table(book / "questions.csv")
    ]


@pytest.fixture(scope="module")
def hand_ins(tmp_path_factory):
    masters = load_masters(released_questions(tmp_path_factory.mktemp("masters"), "0?", "1?"))
    found = []
    for release in RELEASED, SECOND, THIRD:
        (files,) = read_download(release / "hand-ins.zip").students.values()
        found += [(x, masters[x.assignment]) for (x,) in find_hand_ins(files, masters).values()]
    return found


@pytest.mark.slow
@pytest.mark.parametrize("index", range(7 + 10 + 11))
def test_a_released_exercise_still_earns_full_marks(hand_ins, index):
    hand_in, master = hand_ins[index]
    outcomes = run(hand_in.work, master, Limits(120, 2048), threading.Event())
    coded = [q for q in master.questions if q.check is not None]
    assert [outcomes[q.label].score for q in coded] == [q.points for q in coded]
    written = [hand_in.work.answers[q.label] for q in master.questions if q.check is None]
    assert written == [f"My answer to {master.name}."]


def test_an_optional_question_added_since_changes_no_answer_and_is_no_repair(hand_ins):
    masters = load_masters(COURSE)
    for hand_in, released in hand_ins:
        today = masters[released.name]
        work = find_work(read_cells(hand_in.content), today)
        assert {k: work.answers[k] for k in hand_in.work.answers} == hand_in.work.answers
        assert not any(q.label in str(work.repairs) for q in today.questions if q.optional)


def test_no_released_exercise_needs_a_repair_or_holds_a_secret(hand_ins):
    assert [(x.repairs, x.leak) for x, _ in hand_ins] == [([], "")] * 28


@pytest.mark.slow
def test_the_gradebook_of_63d88aa_opens_whole_and_its_wrong_score_is_mended(tmp_path):
    book = released_gradebook(tmp_path, SECOND)
    before = scores(book)
    assert main(["attempts", str(book), "--assignment", "01-knn", "--confirm"]) == 0
    assert scores(book) == before
    # Its third student's first cell is `%reset -f`, and every check showed a tick.
    totals = {x["student"]: x["total"] for x in table(book / "grades.csv")}
    assert totals["studentc_1003"] == "6"
    masters = released_questions(tmp_path / "masters", "01", "02")
    for download in "late.zip", "moodle.zip":
        assert grade(SECOND / download, book, "--masters", str(masters), "--timeout", "120") == 0
    rows = table(book / "grades.csv")
    assert {x["student"]: x["total"] for x in rows} == totals | {"studentc_1003": "10"}
    assert [x["late"] for x in rows] == ["no", "yes", "no", ""]
    assert len(list(book.glob("attempts/*/*/*.ipynb"))) == 5


@pytest.mark.slow
def test_the_gradebook_opens_whole_and_outlasts_a_new_run(tmp_path):
    book = released_gradebook(tmp_path)
    before = scores(book)
    assert [row[4] for row in before[0]] == ["12", "9.5", "", "11"]
    masters = released_questions(tmp_path / "masters", "01", "02")
    for download in "canvas.zip", "moodle.zip":
        assert grade(RELEASED / download, book, "--masters", str(masters)) == 0
        assert scores(book) == before
    assert not any("after it was marked" in row["note"] for row in table(book / "grades.csv"))
    assert "Say on what." in (book / "feedback/studentb_1002/01-knn.html").read_text("utf-8")


@pytest.mark.slow
def test_its_marks_outlast_a_master_in_which_every_cell_is_reworded(tmp_path):
    book = released_gradebook(tmp_path)
    before = scores(book)
    masters = released_questions(tmp_path / "masters", "01")
    master = nbformat.read(masters / "01-knn.ipynb", as_version=4)
    for cell in master.cells:
        cell.source = cell.source.replace(" the ", " that ")
        cell.source += "\n# Revised." if cell.cell_type == "code" else ""
    nbformat.write(master, tmp_path / "masters" / "01-knn.ipynb")
    assert grade(RELEASED / "canvas.zip", book, "--masters", str(tmp_path / "masters")) == 0
    assert scores(book) == before
    assert [row["note"] for row in table(book / "grades.csv")][:2] == ["", ""]


@pytest.mark.parametrize("release", [RELEASED, SECOND, THIRD], ids=lambda path: path.name)
def test_each_gradebook_opens_with_every_hand_in_mark_and_comment(term, release):
    book = released_gradebook(term.root, release)
    totals, rows = scores(book)[0], term.sheet()
    hand_ins = {path.read_bytes() for path in book.rglob("*.ipynb")}
    for _ in range(2):
        term.attempts("--assignment", "01-knn", "--confirm")
        stale = [x["student"] for x in rows if x["recheck"]]
        assert stale == ["studentb_1002"] * (release == THIRD)
        assert [x for x in scores(book)[0] if x[0] not in stale] == [
            x for x in totals if x[0] not in stale
        ]
        marks = [{(x["student"], x["mark"], x["comment"]) for x in y} for y in (rows, term.sheet())]
        assert marks[0] <= marks[1]
        assert hand_ins == {path.read_bytes() for path in book.rglob("*.ipynb")}


@pytest.mark.parametrize(("typed", "total"), [(1.5, ""), (2, "11")], ids=["left", "marked afresh"])
def test_a_mark_that_bceab94_left_on_a_changed_answer_goes_back_to_its_own(term, typed, total):
    released_gradebook(term.root, THIRD)
    term.mark({"studentb_1002": typed}, "01-knn")
    for _ in range(2):
        term.attempts("--assignment", "01-knn", "--confirm")
        assert term.column(assignment="01-knn")["studentb_1002"] == total
    rows = {x["answer"]: x for x in term.sheet() if x["student"] == "studentb_1002"}
    assert (rows["It depends."]["mark"], rows["It depends."]["comment"]) == (1.5, "Say on what.")
    assert total or "you gave 1.5 to: It depends." in rows["Other words."]["recheck"]


@pytest.mark.slow
def test_the_gradebook_of_bceab94_outlasts_a_new_run(tmp_path):
    book = released_gradebook(tmp_path, THIRD)
    masters = released_questions(tmp_path / "masters", "01")
    assert grade(THIRD / "late.zip", book, "--masters", str(masters), "--timeout", "120") == 0
    assert [row["total"] for row in table(book / "grades.csv")] == ["12", "", "10", "11.5"]


def test_its_marks_outlast_the_loss_of_the_sheet(term):
    before = scores(released_gradebook(term.root))
    (term.book / "written.xlsx").unlink()
    term.download("in", {f"a/{ONE}.ipynb": notebook()})
    assert "Put it back" in term.grade("in", code=1)
    term.grade("in", {}, "--new-sheet")
    assert [part[: len(old)] for part, old in zip(scores(term.book), before)] == list(before)


def as_released(book, **changes):
    """Cut a gradebook down to what e7cfce1 stored."""
    with zipfile.ZipFile(RELEASED / "gradebook.zip") as archive:
        known = json.loads(archive.read("records/studenta_1001/01-knn.json"))
    shutil.rmtree(book / "attempts")
    (book / "marks.json").unlink(missing_ok=True)
    for path in book.glob("records/*/*.json"):
        stored = json.loads(path.read_bytes())
        path.write_text(json.dumps({name: stored[name] for name in known} | changes))


def test_work_that_it_let_a_blank_displace_comes_back(term):
    term.grade("2", {f"a/{ONE}.ipynb": notebook(work=False)})
    as_released(term.book, replaced_digests=[digest(notebook().encode())])
    term.grade("1", {f"a/{ONE}.ipynb": notebook()})
    assert (term.column("score"), term.column()) == ({"a": "3"}, {"a": ""})
    assert len(list(term.book.glob("attempts/a/*/*.ipynb"))) == 2


@pytest.mark.parametrize(
    ("student", "path"),
    [
        ("team_1", "team_1_1001_55001_x.ipynb"),
        ("anon_aB3x9_55001_x", "anon_aB3x9_55001_x.ipynb"),
        ("HW_a_attempt_2026-09-05-23-59-01_x", "HW_a_attempt_2026-09-05-23-59-01_x.ipynb"),
        ("Default group_assignsubmission_file", "Default group_assignsubmission_file/x.ipynb"),
    ],
)
def test_a_row_that_it_named_otherwise_goes_on_with_its_mark(term, student, path):
    term.grade("seed", {f"x/{ONE}.ipynb": notebook()})
    term.mark({"x": 3})
    rename(term.book, "x", student)
    for _ in range(2):
        term.grade("in.zip", {path: notebook()})
        assert term.column() == {student: "6"}


def test_a_class_that_it_merged_gets_its_rows(term):
    term.grade("seed", {f"x/{ONE}.ipynb": notebook()})
    rename(term.book, "x", "week-1")
    term.grade("in", {"week-1/a/x.ipynb": notebook(), "week-1/b/x.ipynb": notebook(prose="")})
    assert list(term.column()) == ["a", "b", "week-1"]


@pytest.mark.parametrize("others", [{}, {"a": "6"}])
def test_an_id_with_a_trailing_space_keeps_the_mark_of_the_row_that_it_had(term, others):
    term.grade("seed", {f"a/{ONE}.ipynb": notebook()})
    term.mark({"a": 3})
    if others:
        shutil.copytree(term.book / "records/a", term.root / "a")
    as_released(term.book, student="a ")
    (term.book / "records/a").rename(term.book / "records/a_")
    if others:
        shutil.copytree(term.root / "a", term.book / "records/a")
    term.grade("in", {f"b/{ONE}.ipynb": notebook()})
    assert term.column() == others | {"a ": "6", "b": ""}


def rename(book, old, new):
    as_released(book, student=new)
    workbook = openpyxl.load_workbook(book / "written.xlsx")
    assert workbook.active["A2"].value == old
    workbook.active["A2"] = new
    workbook.save(book / "written.xlsx")
