"""A class hands in the challenge, and the instructor grades and exports it."""

import shutil

import openpyxl
import pytest
from nbclient import NotebookClient

from lecture_cli.challenge.key import Key, write_key
from lecture_cli.masters.challenge_files import NAME
from lecture_utils.challenge import homework
from tests.challenge.helpers import (
    SECRET,
    SOLUTION,
    filled_in,
    grade,
    grades,
    hand_out,
    lecture,
    page,
    save,
)
from tests.lms.importers import Canvas, as_csv, files_of

pytestmark = pytest.mark.slow


def knn(rows="test", ids="rows"):
    return (
        "predictions = {}\n"
        "for letter, (train, test) in tables.items():\n"
        f"    rows = {rows}\n"
        "    predicted = lu.knn_regress(features(train), train.y, features(rows), 8)\n"
        f"    predictions[letter] = by_row({ids}, predicted)"
    )


CAREFUL = SOLUTION["12.2"], SOLUTION["12.3"], SOLUTION["12.4"]
SORTED = "test.sort_values('x1').reset_index(drop=True)"
CONSTANT = (
    "predictions = {x: pd.Series(a.y.mean(), b.row) for x, (a, b) in tables.items()}",
    "estimates = {x: a.y.var() for x, (a, b) in tables.items()}",
    "traps = dict.fromkeys('ABCDE', 'none')",
)
CLASS = {
    "careful": (1, *CAREFUL),
    "plain": (2, knn()),
    "sorter": (2, knn(SORTED)),
    "constant": (3, *CONSTANT),
    "partly": (3, knn() + "\ndel predictions['A']"),
    "later": (3, *CONSTANT),
    "muddled": (2, knn(SORTED, "test")),
    "idless": (2, "predictions = dict.fromkeys('ABCDE', np.zeros(1000))"),
    "stale": (2, f"{knn()}\nimport no_such_package"),
    "borrower": (1, knn()),
    "toohigh": (70, knn()),
    "nameless": (None, knn()),
    "otherfiles": (2, knn()),
    "blank": (None,),
}


def notebook_of(root, student):
    return filled_in(root / "out", *CLASS[student], last_cell=knn() * (student == "later"))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("challenge")
    write_key(root / "k.key", Key(SECRET))
    (root / "roster.csv").write_text("login\ncareful\n")
    hand_out(root, 4, "--roster", root / "roster.csv")
    with open(root / "k.who-gets-which.csv", "a") as file:
        file.write("4,borrower\n")
    for student in CLASS:
        save(notebook_of(root, student), root / "in" / student / f"{NAME}.ipynb")
    shutil.copytree(root / "out/set-03", root / "in/otherfiles/set-03")
    (root / "said.txt").write_text(grade(root, "--key", root / "k.key"), "utf-8")
    shutil.copy(root / "k.key", root / "unlisted.key")
    return root


def test_skill_honesty_and_naming_are_marked(root):
    rows = grades(root / "book")
    scores = {x: float(row["score"]) for x, row in rows.items() if row["status"] == "graded"}
    assert 3 < scores.pop("plain") == scores.pop("sorter") < 5
    assert 1 < scores.pop("constant") <= 3 and 2 < scores.pop("partly") < 4.8
    assert scores == {"careful": 16, "blank": 0}


@pytest.mark.parametrize(
    ("student", "message"),
    [
        ("later", "a cell below check 12.2 changes `predictions`"),
        ("muddled", "do not follow the features of their rows"),
        ("idless", "give a prediction for each row id"),
        ("stale", "lost marks after a cell stopped (ModuleNotFoundError"),
        ("borrower", "it names set 1, but the list gives this student set 4"),
        ("toohigh", "it names set 70, but the sets go from 1 to 4"),
        ("nameless", "it names no set"),
        ("otherfiles", "it names set 2, but came with the files of set 3"),
    ],
)
def test_a_doubtful_hand_in_gets_a_message_and_no_score(student, message, root):
    row = grades(root / "book")[student]
    assert (row["status"], row["score"]) == ("needs review", "")
    assert message in row["note"]
    shown = page(root / "book", student)  # the set may be another's, or they may hand in again
    assert "data:image" not in shown and "true MSE" not in shown and " had drift" not in shown


def test_with_no_list_the_set_that_the_notebook_names_is_marked(root, tmp_path):
    shutil.copytree(root / "in/borrower", tmp_path / "in/borrower")
    grade(tmp_path, "--key", root / "unlisted.key")
    assert grades(tmp_path / "book")["borrower"]["status"] == "graded"


def test_the_feedback_shows_what_was_hidden_and_blames_only_what_went_wrong(root):
    careful, plain = page(root / "book", "careful"), page(root / "book", "plain")
    assert "had drift" in careful and "data:image/png" in careful and "Rubric" not in careful
    assert "on average" not in careful and plain.count("on average") == 1
    assert "Rubric" in (root / "book/marking.html").read_text("utf-8")
    assert "all used set 3" in (root / "book/summary.html").read_text("utf-8")


def test_without_the_right_key_there_is_no_score_and_none_is_lost(root, tmp_path):
    shutil.copytree(root / "in/plain", tmp_path / "in/plain")
    write_key(tmp_path / "other.key", Key())
    right, other = ("--key", root / "k.key"), ("--key", tmp_path / "other.key")
    earned = grades(root / "book")["plain"]["score"]
    assert "no key file" in grade(tmp_path, "--key", tmp_path / "none.key", code=1)
    for key, message, score in [
        ((), "Add --key FILE", ""),
        (other, "was made with the key", ""),
        (right, "", earned),
        ((), "Add --key FILE", earned),
        (other, "was made with the key", earned),
    ]:
        assert message in grade(tmp_path, *key)
        assert grades(tmp_path / "book")["plain"]["score"] == score


def test_the_last_attempt_with_work_counts_though_it_is_worse(root, tmp_path):
    earned = grades(root / "book")
    for upload, (work, counted) in enumerate(
        [("partly", "partly"), ("constant", "constant"), ("blank", "constant")], start=501
    ):
        save(notebook_of(root, work), tmp_path / work / f"studenta_11_{upload}_{NAME}.ipynb")
        grade(tmp_path, "--key", root / "k.key", download=work)
        assert grades(tmp_path / "book")["studenta_11"]["score"] == earned[counted]["score"]
    assert float(earned["constant"]["score"]) < float(earned["partly"]["score"])


def test_a_cell_that_runs_out_of_time_does_not_leave_an_earlier_answer_to_be_marked(root, tmp_path):
    endless = filled_in(root / "out", 2, f"{CONSTANT[0]}\nwhile True: pass")
    save(endless, tmp_path / f"in/slow/{NAME}.ipynb")
    assert "try --timeout" in grade(tmp_path, "--key", root / "k.key", "--timeout", 2)
    assert grades(tmp_path / "book")["slow"]["score"] == ""


def test_a_hand_in_cannot_read_the_key_or_the_list(root, tmp_path):
    paths = [str(root / "k.key"), str(root / "k.who-gets-which.csv")]
    look = (
        f"for path in {paths}:\n"
        "    try: open(path)\n"
        "    except OSError: continue\n"
        "    raise RuntimeError('it can be read')\n"
    ) + knn()
    save(filled_in(root / "out", 2, look), tmp_path / f"in/plain/{NAME}.ipynb")
    grade(tmp_path, "--key", root / "k.key")
    assert grades(tmp_path / "book")["plain"]["score"] == grades(root / "book")["plain"]["score"]


def test_the_marks_reach_canvas_with_the_reports_mark_and_the_picture(root, tmp_path):
    save(notebook_of(root, "careful"), tmp_path / f"in/studenta_11_501_{NAME}.ipynb")
    grade(tmp_path, "--key", root / "unlisted.key")
    sheet = openpyxl.load_workbook(tmp_path / "book/written.xlsx")
    headings = [cell.value for cell in sheet.active[1]]
    sheet.active.cell(2, headings.index("mark") + 1, 2)
    sheet.save(tmp_path / "book/written.xlsx")
    canvas = Canvas({"11": "A, Student"}, {"9": (NAME, 20)}, {})
    (tmp_path / "roster.csv").write_text(as_csv(canvas.export()))
    options = "--roster", tmp_path / "roster.csv", "--out", tmp_path / "up"
    lecture("export", tmp_path / "book", "--assignment", NAME, *options)
    canvas.import_grades(tmp_path / "up/grades.csv")
    assert float(canvas.grades["9"]["11"]) == 18
    (feedback,) = files_of(tmp_path / "up/feedback.zip").values()
    assert b"image/png" in feedback


@pytest.mark.parametrize(
    ("student", "signs"),
    [("blank", "○○○○"), ("sorter", "✓✓○○"), ("muddled", "✓✗○○"), ("partly", "✓○○○")],
)
def test_the_notebooks_own_checks(student, signs, root, monkeypatch, capsys):
    monkeypatch.chdir(root / "out")
    names = {}
    for cell in notebook_of(root, student).cells:
        exec(cell.source if cell.cell_type == "code" else "", names)
    assert "".join(line[0] for line in capsys.readouterr().out.splitlines()) == signs
    monkeypatch.chdir("set-01")
    with pytest.raises(ValueError, match="these files are from set 1"):
        homework.load(2)


@pytest.mark.parametrize(
    ("last_cell", "signs"),
    [("1", "✓✓✓✓"), (knn(), "✓✓✓✓⚠"), ("estimates['C'] *= 2", "✓✓✓✓⚠")],
    ids=["unchanged", "replaced", "changed in place"],
)
def test_run_all_warns_of_an_answer_that_changes_after_its_check(last_cell, signs, root):
    notebook = filled_in(root / "out", 3, *CONSTANT, last_cell=last_cell)
    NotebookClient(notebook, resources={"metadata": {"path": root / "out"}}).execute()
    outputs = [x for cell in notebook.cells for x in cell.get("outputs", [])]
    printed = "".join(x.get("text", "") for x in outputs)  # a busy kernel sends a line in pieces
    assert "".join(line[0] for line in printed.splitlines()) == signs
