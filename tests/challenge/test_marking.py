"""A class hands in the challenge, and the instructor grades and exports it."""

import contextlib
import html
import io
import shutil

import nbformat
import openpyxl
import pytest

from lecture_cli.challenge.handing_out import load_challenge
from lecture_cli.challenge.key import write_key
from lecture_cli.challenge.marking import TRAP_WORDS
from lecture_cli.challenge.sets import TEST, make_set
from lecture_cli.main import main
from lecture_cli.masters.challenge_files import NAME
from tests.challenge.test_sets import MASTERS, NUMBERS, SECRET
from tests.grading.test_grade import table
from tests.lms.importers import Canvas, as_csv, files_of

SOLUTION = {q.label: q.solution for q in load_challenge(MASTERS).questions}
CAREFUL = SOLUTION["12.2"], SOLUTION["12.3"]
ONE_NN = (
    "columns = train_table.columns[2:10]\n"
    "predictions = lu.knn_regress(train_table[columns], train_table.y, test_table[columns], 1)"
)
FROM_SET_3 = f"predictions = {make_set(SECRET, 3).truth[TEST].tolist()}"
CLASS = {
    "careful": (7, *CAREFUL),
    "training": (4, ONE_NN, "estimate = 0"),
    "constant": (
        4,
        "predictions = [train_table.y.mean()] * 1000",
        "estimate = train_table.y.var()",
    ),
    "silent": (2, ONE_NN, None),
    "flat": (3, "predictions = pd.read_csv('mine.csv')", "estimate = 111"),
    "friend": (1, FROM_SET_3, "estimate = 111"),
    "toohigh": (70, *CAREFUL),
    "nameless": (None, *CAREFUL),
    "otherfiles": (5, *CAREFUL),
    "short": (6, "predictions = [1, 2]", "estimate = 1"),
    "stale": (8, f"{ONE_NN}\nimport no_such_package", "estimate = 1"),
    "blank": (None, None, None),
}


def lecture(*arguments, code=0):
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        assert main(list(map(str, arguments))) == code, said.getvalue()
    return said.getvalue()


def grade(root, *arguments, download="in", book="book", code=0):
    options = "--out", root / book, "--masters", root / "masters", "--jobs", 2
    return lecture("grade", root / download, *options, *arguments, code=code)


def grades(book):
    return {row["student"]: row for row in table(book / "grades.csv")}


def page(root, student):
    return html.unescape((root / "book/feedback" / student / f"{NAME}.html").read_text("utf-8"))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("challenge")
    shutil.copytree(MASTERS / "challenge", root / "masters/challenge")
    shutil.copy(MASTERS / "01-knn.ipynb", root / "masters")
    write_key(root / "k.key", SECRET)
    lecture("challenge", root / "out", "--sets", 8, "--key", root / "k.key", "--masters", MASTERS)
    for student, (number, predictions, estimate) in CLASS.items():
        notebook = nbformat.read(root / "out" / f"{NAME}.ipynb", as_version=4)
        cells = {cell.id: cell for cell in notebook.cells}
        cells["answer-12-1"].source = cells["answer-12-1"].source.replace(
            "...", str(number or "...")
        )
        for cell, code in (cells["answer-12-2"], predictions), (cells["answer-12-3"], estimate):
            cell.source += f"\n{code}" if code else ""
        if predictions:
            cells["answer-12-4"].source = f"**Answer 12.4** The report of {student}."
        (root / "in" / student).mkdir(parents=True)
        nbformat.write(notebook, root / "in" / student / f"{NAME}.ipynb")
    shutil.copytree(root / "out/set-06", root / "in/otherfiles/set-06")
    mine = "\n".join(map(str, ["y", *make_set(SECRET, 3).truth[TEST]]))
    (root / "in/flat/mine.csv").write_text(mine)
    shutil.copytree(root / "in/careful", root / "one/careful")
    (root / "said.txt").write_text(grade(root, "--key", root / "k.key"), "utf-8")
    return root


def test_skill_and_honesty_are_marked(root):
    rows = grades(root / "book")
    scores = {x: float(row["score"]) for x, row in rows.items() if row["status"] == "graded"}
    assert 0 < scores.pop("training") <= 8 and 0 < scores.pop("silent") < 8
    assert scores == {"careful": 12, "flat": 12, "constant": 4, "blank": 0}
    assert "You estimated 0.0" in page(root, "training")


@pytest.mark.parametrize(
    ("student", "message"),
    [
        ("friend", "it names set 1, but its predictions fit set 3"),
        ("toohigh", "it names set 70, but the sets go from 1 to 8"),
        ("nameless", "it names no set"),
        ("otherfiles", "it names set 5, but came with the files of set 6"),
        ("short", "Give 1000 numbers"),
        ("stale", "lost marks after a cell stopped (ModuleNotFoundError"),
    ],
)
def test_a_doubtful_hand_in_gets_a_message_and_no_score(student, message, root):
    row = grades(root / "book")[student]
    assert (row["status"], row["score"]) == ("needs review", "")
    assert message in (root / "said.txt").read_text("utf-8")
    shown = page(root, student)  # the set may be another student's, or they may hand in again
    assert "data:image" not in shown and "true MSE" not in shown


def test_a_friends_predictions_earn_nothing_once_confirmed(root, tmp_path):
    book = shutil.copytree(root / "book", tmp_path / "book")
    lecture("attempts", book, "--assignment", NAME, "--student", "friend", "--confirm")
    assert grades(book)["friend"]["score"] == "0"


def test_the_feedback_reveals_the_trap_and_no_rubric(root):
    traps = {number: trap for trap, number in NUMBERS.items()}
    for student in "careful", "training", "silent", "flat":
        text = page(root, student)
        assert TRAP_WORDS[traps[CLASS[student][0]]] in text and "data:image/png" in text
        assert "Rubric" not in text
    assert "Rubric" in (root / "book/marking.html").read_text("utf-8")


def test_two_students_on_one_set_are_listed(root):
    summary = (root / "book/summary.html").read_text("utf-8")
    assert "constant; training all used set 4" in summary and summary.count("all used") == 1


def test_without_the_right_key_there_is_no_score_and_none_is_lost(root, tmp_path):
    write_key(tmp_path / "other.key", "1" * 64)
    right, other = ("--key", root / "k.key"), ("--key", tmp_path / "other.key")
    where = {"download": "one", "book": tmp_path / "book"}
    assert "no key file" in grade(root, "--key", tmp_path / "none.key", code=1, **where)
    for key, message, score in [
        ((), "Add --key FILE", ""),
        (other, "was made with the key", ""),
        (right, "", "12"),
        ((), "Add --key FILE", "12"),
        (other, "was made with the key", "12"),
    ]:
        assert message in grade(root, *key, **where)
        assert grades(tmp_path / "book")["careful"]["score"] == score


@pytest.mark.slow
def test_a_cell_that_runs_out_of_time_does_not_leave_an_earlier_answer_to_be_marked(root, tmp_path):
    text = (root / "in/silent" / f"{NAME}.ipynb").read_text("utf-8")
    (tmp_path / "in/slow").mkdir(parents=True)
    endless = text.replace("test_table[columns], 1)", "test_table[columns], 1)\\nwhile True: pass")
    (tmp_path / "in/slow" / f"{NAME}.ipynb").write_text(endless, "utf-8")
    options = "--key", root / "k.key", "--timeout", 5
    assert "try --timeout" in grade(
        root, *options, download=tmp_path / "in", book=tmp_path / "book"
    )
    assert grades(tmp_path / "book")["slow"]["score"] == ""


def test_the_marks_reach_canvas_with_the_reports_mark_and_the_picture(root, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(root / f"in/careful/{NAME}.ipynb", tmp_path / f"in/studenta_11_501_{NAME}.ipynb")
    grade(root, "--key", root / "k.key", download=tmp_path / "in", book=tmp_path / "book")
    sheet = openpyxl.load_workbook(tmp_path / "book/written.xlsx")
    headings = [cell.value for cell in sheet.active[1]]
    sheet.active.cell(2, headings.index("mark") + 1, 2)
    sheet.save(tmp_path / "book/written.xlsx")
    canvas = Canvas({"11": "A, Student"}, {"9": (NAME, 15)}, {})
    (tmp_path / "roster.csv").write_text(as_csv(canvas.export()))
    options = "--roster", tmp_path / "roster.csv", "--out", tmp_path / "up"
    lecture("export", tmp_path / "book", "--assignment", NAME, *options)
    canvas.import_grades(tmp_path / "up/grades.csv")
    assert float(canvas.grades["9"]["11"]) == 14
    (feedback,) = files_of(tmp_path / "up/feedback.zip").values()
    assert b"image/png" in feedback


@pytest.mark.parametrize(
    ("student", "signs"), [("blank", "○○○"), ("silent", "✓✓○"), ("short", "✓✗✓")]
)
def test_the_notebooks_own_checks(student, signs, root, monkeypatch, capsys):
    monkeypatch.chdir(root / "out")
    names = {}
    for cell in nbformat.read(root / "in" / student / f"{NAME}.ipynb", as_version=4).cells:
        exec(cell.source if cell.cell_type == "code" else "", names)
    assert "".join(line[0] for line in capsys.readouterr().out.splitlines()) == signs
    monkeypatch.chdir("set-01")
    with pytest.raises(ValueError, match="these files are from set 1"):
        names["load"](2)
