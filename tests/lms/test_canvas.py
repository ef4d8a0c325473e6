"""From a Canvas download, through `lecture export`, into an imitation of Canvas."""

import base64
import io
import json
import re
import zipfile

import nbformat
import pytest
from markdown_it import MarkdownIt
from PIL import Image

from tests.grading.quick import ONE, notebook
from tests.grading.test_downloads import zipped
from tests.grading.test_grade import snapshot
from tests.grading.test_released import (
    RELEASED,
    SECOND,
    THIRD,
    released_gradebook,
    released_questions,
    scores,
)
from tests.lms.importers import Canvas, as_csv, files_of, rows_of
from tests.test_files import untracked

FILE, GOOD = f"{ONE}.ipynb", notebook()
STUDENTS = {f"100{i}": f"{letter}, Student" for i, letter in enumerate("ABCDE", start=1)}


def export(term, roster, *options, assignment=ONE, code=0):
    content = as_csv(roster.export()) if isinstance(roster, Canvas) else roster
    (term.root / "roster.csv").write_bytes(content.encode() if type(content) is str else content)
    places = "--roster", term.root / "roster.csv", "--out", term.root / "up"
    return term.command(
        "export", term.book, "--assignment", assignment, *places, *options, code=code
    )


def listed(said, title):
    return re.search(rf"^{title}[^:]*: \d+\n((?:  .*\n)*)", said, re.M)[1].strip()


def imported(term, canvas, *options):
    said = export(term, canvas, *options)
    canvas.import_grades(term.root / "up/grades.csv")
    return said


@pytest.fixture
def canvas():
    assignments = {"71": ("Quiz", 10), "72": (f"Exercises {ONE}", 6)}
    grades = {"71": {"1001": "7.00"}, "72": {"1003": "4.00", "1004": "5.00", "1005": "1.00"}}
    return Canvas(dict(STUDENTS), assignments, grades)


@pytest.fixture
def week(term):
    """A and B are marked, C is not, D's file is cut off, E has none, and Z has left the course."""
    files = {f"astudent_1001_55001_{FILE}": GOOD, f"cstudent_1003_55003_{FILE}": GOOD}
    files[f"bstudent_LATE_1002_55002_{ONE}-1.ipynb"] = notebook(right=False)
    files |= {f"dstudent_1004_55004_{FILE}": GOOD[:-99], f"z_1099_55099_{FILE}": GOOD}
    term.grade("1.zip", files)
    term.mark({"astudent_1001": 3, "bstudent_1002": 2.5, "z_1099": 1}, comment="See <b>$a<b$</b>.")
    return term


def test_grades_arrive_and_nobody_elses_changes(week, canvas):
    said = imported(week, canvas)
    expected = {"1001": "6", "1002": "4.5", "1003": "4.00", "1004": "5.00", "1005": "1.00"}
    assert canvas.grades == {"71": {"1001": "7.00"}, "72": expected}
    assert canvas.assignments == {"71": ("Quiz", 10), "72": (f"Exercises {ONE}", 6)}
    assert listed(said, "Handed in nothing") == "'E, Student' (1005)"
    assert listed(said, "Not on the roster") == "'z_1099'"
    assert re.findall(r"'(\w+)'", listed(said, "No total")) == ["cstudent_1003", "dstudent_1004"]
    assert week.column()["bstudent_1002"] == "4.5", "the gradebook agrees with what was sent"


def test_feedback_arrives_as_a_notebook(week, canvas):
    export(week, canvas)
    submissions = {"1001": {"55001": FILE}, "1002": {"55002": f"{ONE}-1.ipynb"}}
    comments = canvas.reupload(week.root / "up/feedback.zip", submissions)
    assert list(comments) == ["1001", "1002"]
    feedback = nbformat.reads(comments["1002"][1].decode(), as_version=4)
    nbformat.validate(feedback)
    assert {cell.cell_type for cell in feedback.cells} == {"markdown"}
    text = "\n".join(cell.source for cell in feedback.cells)
    for part in "4.5 out of 6", "Double (0 / 1)", "not `twice` x", "Because thé mean", "$a< b$":
        assert part in text
    assert [x for x in ("<b>", "70123", "Rubric", "outlier", "x * 2") if x in text] == []


@pytest.mark.parametrize(
    ("name", "user", "shown_as"),
    [
        ("team_1_1001_55001_x.ipynb", "1001", "x.ipynb"),
        ("12345_1001_55001_2_3_x.ipynb", "1001", "2_3_x.ipynb"),
        ("a_1001_55001_my_linkage.ipynb", "1001", "my_linkage.ipynb"),
        ("a_1001_55001_work.zip", "1001", "work.zip"),
        ("LATE_anon_aB3x9_55001_x.ipynb", "aB3x9", "x.ipynb"),
    ],
)
def test_feedback_reaches_any_upload_in_the_form_of_its_name(term, canvas, name, user, shown_as):
    unwritten = notebook(prose="")
    term.grade("1.zip", {name: zipped({FILE: unwritten}) if name.endswith("zip") else unwritten})
    said = export(term, canvas)
    comments = canvas.reupload(term.root / "up/feedback.zip", {user: {"55001": shown_as}})
    content = comments[user][1]
    if shown_as.endswith(".zip"):
        content = zipfile.ZipFile(io.BytesIO(content)).read(f"{ONE}-feedback.ipynb")
    assert "3 out of 6" in json.loads(content)["cells"][0]["source"][2]
    assert ("anonymous" in said) == ("anon" in name)


def test_feedback_answers_the_latest_upload_but_not_another_assignments(week, canvas):
    week.grade("again.zip", {f"astudent_1001_55101_{FILE}": notebook(work=False)})
    files = {f"astudent_1001_56001_{FILE}": GOOD, "b_1002_56002_x.ipynb": notebook(week=2)}
    week.grade("2.zip", files)
    export(week, canvas)
    submissions = {"1001": {"55101": FILE}, "1002": {"55002": FILE}}
    assert b"6 out of 6" in canvas.reupload(week.root / "up/feedback.zip", submissions)["1001"][1]


def test_a_blank_of_last_week_uploaded_this_week_earns_no_zero(week, canvas):
    del canvas.grades["72"]["1005"]
    files = {f"estudent_1005_56005_{FILE}": notebook(work=False)}
    week.grade("2.zip", files | {"b_1002_56002_x.ipynb": notebook(week=2)})
    assert "it was handed in for 10-small" in listed(imported(week, canvas), "Left as they are")
    assert "1005" not in canvas.grades["72"]
    said = export(week, canvas, "--column", "Quiz", assignment="10-small")
    assert f"(1005): uploaded {ONE} instead" in listed(said, "Handed in nothing")


def test_a_pasted_picture_comes_back_in_the_feedback(term, canvas):
    picture, handed_in = io.BytesIO(), json.loads(notebook(prose="![sketch](attachment:a.png)"))
    Image.new("RGB", (9, 7), "red").save(picture, "PNG")
    encoded = base64.b64encode(picture.getvalue()).decode()
    handed_in["cells"][-1]["attachments"] = {"a.png": {"image/png": encoded}}
    term.grade("1.zip", {f"a_1001_55001_{FILE}": json.dumps(handed_in)})
    term.mark({"a_1001": 3})
    export(term, canvas)
    (content,) = files_of(term.root / "up/feedback.zip").values()
    cell = nbformat.reads(content.decode(), as_version=4).cells[-1]
    ((name, attached),) = cell.attachments.items()
    assert cell.source == f"![sketch](attachment:{name})"
    assert Image.open(io.BytesIO(base64.b64decode(attached["image/webp"]))).size == (9, 7)


def test_the_late_penalty_is_a_share_of_the_total_and_is_taken_once(week, canvas):
    for _ in range(2):
        imported(week, canvas, "--late-penalty", "0.1")
        assert (canvas.grades["72"]["1001"], canvas.grades["72"]["1002"]) == ("6", "4.05")
    assert (week.column()["bstudent_1002"], week.column("late")["bstudent_1002"]) == ("4.5", "yes")
    on_time, late = files_of(week.root / "up/feedback.zip").values()
    assert b"4.05 out of 6" in late and b"costs 10%" in late and b"costs" not in on_time


def test_the_late_penalty_is_remembered_for_its_assignment_until_given_again(week, canvas):
    week.grade("2.zip", {"bstudent_LATE_1002_56002_x.ipynb": notebook(prose="", week=2)})
    imported(week, canvas, "--late-penalty", "0.2")
    week.grade("1.zip")
    assert "Late penalty: 20%" in imported(week, canvas)
    assert canvas.grades["72"]["1002"] == "3.6"
    assert "takes 20% off" in week.column("note")["bstudent_1002"]
    export(week, canvas, "--column", "Quiz", assignment="10-small")
    assert rows_of(week.root / "up/grades.csv")[2][3] == "5"
    for options in ("--late-penalty", "0"), ():
        imported(week, canvas, *options)
        assert canvas.grades["72"]["1002"] == "4.5"


@pytest.mark.parametrize("name", ["grades.csv", "feedback.zip"])
@pytest.mark.parametrize("exported_before", [False, True])
def test_a_file_that_is_not_ours_is_not_replaced(week, canvas, name, exported_before):
    if exported_before:
        export(week, canvas)
    week.download("up", {name: "mine"})
    before = snapshot(week.root / "up"), snapshot(week.book)
    assert f"{name} was not written by" in export(week, canvas, "--late-penalty", "1", code=1)
    assert (snapshot(week.root / "up"), snapshot(week.book)) == before


@pytest.mark.parametrize("others", [{}, {"notes.txt": "mine"}])
def test_git_sees_neither_the_gradebook_nor_the_export(week, canvas, others):
    (week.book / ".gitignore").unlink()  # as an older release left it
    week.download("up", others)
    export(week, canvas)
    seen = [x for x in untracked(week.root) if x.startswith(("book/", "up/"))]
    assert seen == [f"up/{name}" for name in others]


def test_a_students_product_and_link_stay_text_in_the_notebook(term, canvas):
    prose = "4*5 and 6*7, $a*b$, ![x][y]\n\n[y]: https://example.invalid/y.png"
    term.grade("1.zip", {f"a_1001_55001_{FILE}": notebook(prose=prose)})
    term.mark({"a_1001": 3})
    export(term, canvas)
    (content,) = files_of(term.root / "up/feedback.zip").values()
    page = MarkdownIt().render(nbformat.reads(content.decode(), as_version=4).cells[-1].source)
    assert "4*5 and 6*7, $a*b$" in page and "<img" not in page


@pytest.mark.parametrize("penalty", ["10", "-0.1", "10%", "nan"])
def test_a_penalty_that_is_no_fraction(term, canvas, capsys, penalty):
    with pytest.raises(SystemExit):
        export(term, canvas, f"--late-penalty={penalty}")
    assert "from 0 to 1" in capsys.readouterr().err


def test_totals_are_scaled_to_the_points_in_canvas(week, canvas):
    canvas.assignments["72"] = ONE, 100
    assert "scaled to Canvas's 100" in imported(week, canvas)
    assert (canvas.grades["72"]["1002"], canvas.assignments["72"][1]) == ("75", 100)
    _, feedback = files_of(week.root / "up/feedback.zip").values()
    assert b"Total: 75 out of 100. The questions below add up to 4.5 out of 6" in feedback


def test_an_excusal_and_a_grade_over_a_blank_stay_and_a_lower_one_is_named(week, canvas):
    week.grade("blank.zip", {f"estudent_1005_55005_{FILE}": notebook(work=False)})
    canvas.grades["72"] |= {"1001": "EX", "1002": "5.00"}
    said = imported(week, canvas)
    assert [canvas.grades["72"][x] for x in ("1001", "1002", "1005")] == ["EX", "4.5", "1.00"]
    assert re.findall(r"\((\d+)\)", listed(said, "Left as they are")) == ["1001", "1005"]
    assert listed(said, "Lower") == "'B, Student' (1002): 4.5, not 5"


def test_folders_are_matched_by_id_or_name_and_never_by_guess(term, canvas):
    canvas.students |= {"7": "F, Student", "8": "E, Student"}
    names = ["login1001", "student-b", "cstudent_1003", "1004", "001004", "Student E", "team_7"]
    term.grade("in", {f"{name}/{FILE}": notebook(prose="") for name in names})
    said = imported(term, canvas)
    assert canvas.grades["72"] == dict.fromkeys(["1001", "1002", "1003"], "3") | {
        "1004": "5.00",
        "1005": "1.00",
    }
    assert "Withdraw all but one" in listed(said, "Left as they are")
    assert re.findall(r"^ *'([\w ]+)'", listed(said, "Not on"), re.M) == ["Student E", "team_7"]
    assert "no notebook or zip was uploaded" in listed(said, "Not in feedback.zip")


def test_the_column_is_never_guessed(week, canvas):
    canvas.assignments["72"] = "Homework 1", 6
    assert "'Quiz (71)', 'Homework 1 (72)'" in export(week, canvas, code=1)
    assert "no column for 'Homework'" in export(week, canvas, "--column", "Homework", code=1)
    assert "does not import" in export(week, canvas, "--column", "Current Score", code=1)
    for title in "homework 1", "Homework 1 (72)":
        export(week, canvas, "--column", title)
        assert rows_of(week.root / "up/grades.csv")[0][3:] == ["Homework 1 (72)"]
    canvas.assignments["71"] = "Homework 1", 6
    assert "more than one column" in export(week, canvas, "--column", "Homework 1", code=1)
    canvas.assignments.clear()
    imported(week, canvas)
    assert (canvas.assignments, canvas.grades["new"]["1001"]) == ({"new": (ONE, 6)}, "6")


def decimal_commas(rows):
    return [[re.sub(r"(?<=\d)\.(?=\d)", ",", cell) for cell in row] for row in rows]


def split_names(rows):
    names = [["LastName", "FirstName"]] + [[*row[0].split(", "), ""][:2] for row in rows[1:]]
    return [name + row[1:] for name, row in zip(names, rows)]


SAVED = {
    "with a byte-order mark": lambda rows: "\ufeff" + as_csv(rows),
    "all quoted": lambda rows: as_csv(rows, quoting=1, lineterminator="\n"),
    "by an old Mac": lambda rows: as_csv(rows, lineterminator="\r"),
    "in Germany": lambda rows: as_csv(decimal_commas(rows), delimiter=";"),
    "with tabs": lambda rows: as_csv(rows, delimiter="\t"),
    "with a hint": lambda rows: "sep=;\r\n" + as_csv(rows, delimiter=";"),
    "with empty cells": lambda rows: as_csv([row + ["", ""] for row in [*rows, [""] * 8]]),
    "with a title": lambda rows: as_csv([["Statistics, autumn"], [], *rows], delimiter=";"),
    "by Excel on Windows": lambda rows: as_csv(rows).encode("cp1252"),
    "as Unicode text": lambda rows: as_csv(rows, delimiter="\t").encode("utf-16"),
    "sorted": lambda rows: as_csv(rows[:1] + rows[3:] + rows[1:3]),
    "with split names": lambda rows: as_csv(split_names(rows)),
}


def test_a_roster_as_people_save_it_reads_like_a_clean_one(week, canvas):
    canvas.students["1001"], canvas.assignments["72"] = "=Zoë; B, Student", (ONE, 12.5)
    clean = export(week, canvas), snapshot(week.root / "up")
    assert rows_of(week.root / "up/grades.csv")[2] == ["'=Zoë; B, Student", "1001", "Stats", "12.5"]
    for how, save in SAVED.items():
        assert (export(week, save(canvas.export())), snapshot(week.root / "up")) == clean, how


def test_a_roster_that_cannot_be_used_is_refused_with_the_cause(week, canvas):
    text = as_csv(canvas.export())
    for content, cause in [
        (text.replace("Student,ID", "Pupil,ID"), "Its headings are 'Pupil', 'ID', 'SIS User ID'"),
        (re.sub(r" \(7\d\)", "", text), "the heading 'Quiz' has no number"),
        (text.replace("Section", "ID"), "more than one column 'ID'"),
        ((week.book / "written.xlsx").read_bytes(), "a workbook"),
        (text[: text.index("E, St") + 3], "cut off"),
        (text.replace(",1002,", ",1.2E+14,"), "spreadsheet may have changed it"),
        (text.replace(",6.00,", ",06-Jan,"), "'06-Jan', are no number"),
        (text.replace(",100", ",200"), "No hand-in of 09-small is from anyone"),
        ((week.book / "grades.csv").read_bytes(), "neither Canvas's"),
        ("", "is empty"),
    ]:
        assert cause in export(week, content, code=1)
    assert f"It has {ONE}" in export(week, canvas, assignment="9", code=1)
    assert "own grades.csv" in export(week, canvas, "--out", week.book, code=1)
    (week.book / "written.xlsx").unlink()
    assert "Put it back" in export(week, canvas, code=1)
    assert not (week.root / "up").exists()


@pytest.mark.slow
def test_a_gradebook_of_e7cfce1(term, monkeypatch):
    before = scores(released_gradebook(term.root))
    canvas = Canvas(dict(STUDENTS), {"72": ("01-knn", 12)}, {"72": {"1003": "4.00"}})
    said = export(term, canvas, "--late-penalty", "0.5", assignment="01-knn")
    canvas.import_grades(term.root / "up/grades.csv")
    assert canvas.grades["72"] == {"1001": "12", "1002": "9.5", "1003": "4.00"}
    assert scores(term.book) == before
    for title, cause in ("Not in feedback.zip", "download again"), ("Exported", "no penalty"):
        assert re.findall(rf"'(\w+)'.*{cause}", listed(said, title)) == [
            "studenta_1001",
            "studentb_1002",
        ]

    monkeypatch.undo()  # the real exercises need a real kernel
    masters = released_questions(term.root / "course", "01")
    term.command("grade", RELEASED / "canvas.zip", "--out", term.book, "--masters", masters)
    export(term, canvas, "--late-penalty", "0.5", assignment="01-knn")
    canvas.import_grades(term.root / "up/grades.csv")
    assert canvas.grades["72"] == {"1001": "12", "1002": "4.75", "1003": "4.00"}
    submissions = {"1001": {"55001": "01-knn.ipynb"}, "1002": {"55002": "01-knn-1.ipynb"}}
    comments = canvas.reupload(term.root / "up/feedback.zip", submissions)
    assert b"Say on what." in comments["1002"][1]
    assert scores(term.book) == before


def test_a_groups_other_members_get_its_grade_once_they_are_named(term, canvas):
    term.grade("1.zip", {f"team_1_1002_55002_{FILE}": notebook(prose="")})
    assert "its other members are listed as handing in nothing" in imported(term, canvas)
    assert "1001" not in canvas.grades["72"]
    imported(term, canvas, "--match", "team_1_1002=1002,login1001")
    assert [canvas.grades["72"][x] for x in ("1001", "1002", "1003")] == ["3", "3", "4.00"]


def test_a_blank_notebooks_0_is_pointed_out_and_replaces_no_kind_of_grade(term, canvas):
    term.grade("1.zip", {f"x{i}_100{i}_5500{i}_{FILE}": notebook(work=False) for i in (1, 2)})
    canvas.grades["72"] = {"1002": "85%"}
    said = imported(term, canvas)
    assert canvas.grades["72"] == {"1001": "0", "1002": "85%"}
    assert listed(said, "Exported, but").startswith("'x1_1001': the notebook is blank")


def test_a_number_in_a_folders_name_is_nobodys_id_unless_the_name_agrees(term, canvas):
    canvas.students["2026"] = "Other, Student"
    term.grade("in", {f"{x}/{FILE}": notebook(prose="") for x in ("studenta_2026", "hw_1002")})
    said = export(term, as_csv(canvas.export()).replace("login1001", "studenta_2026"))
    assert [row[1] for row in rows_of(term.root / "up/grades.csv")[2:]] == ["1001"]
    assert listed(said, "Not on the roster") == "'hw_1002'" and "--match STUDENT=ID" in said


def test_who_a_row_is_can_be_said_once_and_taken_back(term, canvas):
    files = {f"{x}/{n}.ipynb": notebook(prose="", week=n) for x in ("e", "1001") for n in (1, 2)}
    term.grade("in", files)

    def exported(*options, assignment=ONE):
        export(term, canvas, "--column", "Quiz", *options, assignment=assignment)
        return [row[1] for row in rows_of(term.root / "up/grades.csv")[2:]]

    assert "the ID '77'" in export(term, canvas, "--match", "e=77", code=1)
    assert "not in grades.csv" in export(term, canvas, "--match", "f=1005", code=1)
    assert exported() == ["1001"]
    assert exported("--match", "e=login1005") == exported() == ["1001", "1005"]
    assert exported(assignment="10-small") == ["1001", "1005"]
    assert exported("--match", "e=") == ["1001"]


def test_a_cell_that_canvas_does_not_fill_is_not_called_exported(week, canvas):
    canvas.grades["72"]["1001"] = "N/A"
    said = imported(week, canvas)
    assert "(1001): Canvas takes no grade" in listed(said, "Left as they are")
    assert [row[1] for row in rows_of(week.root / "up/grades.csv")[2:]] == ["1002"]


def test_the_best_attempt_after_the_penalty_counts_unless_the_instructor_chose(term, canvas):
    term.grade("1.zip", {f"a_1001_55001_{FILE}": notebook(right=False, prose="On time.")})
    term.mark({"a_1001": 3})
    term.grade("2.zip", {f"a_LATE_1001_55009_{FILE}": notebook(prose="Late.")})
    term.mark({"a_1001": 2.5})
    for penalty, grade, words in ("0.05", "5.22", b"Late."), ("0.15", "5", b"On time."):
        imported(term, canvas, "--late-penalty", penalty)
        comments = canvas.reupload(term.root / "up/feedback.zip", {"1001": {"55009": FILE}})
        assert canvas.grades["72"]["1001"] == grade and words in comments["1001"][1]
    term.attempts("--assignment", ONE, "--student", "a_1001", "--use", "2")
    imported(term, canvas, "--late-penalty", "0.15")
    assert canvas.grades["72"]["1001"] == "4.67"


def test_a_gradebook_of_bceab94(term, canvas):
    released_gradebook(term.root, THIRD)
    canvas.students["2003"], canvas.assignments["72"] = "Matched, Student", ("01-knn", 12)
    said = export(term, canvas, assignment="01-knn")
    assert [row[1::2] for row in rows_of(term.root / "up/grades.csv")[2:]] == [
        ["1001", "12"],
        ["2003", "10"],
    ]
    assert "studentb_1002" in listed(said, "No total yet")
    # Now their attempts that were on time matter, and one of those was never marked.
    said = export(term, canvas, "--late-penalty", "0.15", assignment="01-knn")
    assert [row[3] for row in rows_of(term.root / "up/grades.csv")[2:]] == ["12", "10.5"]
    assert "studentc_1003" in listed(said, "No total yet")


def test_a_gradebook_of_63d88aa(term, canvas):
    before = scores(released_gradebook(term.root, SECOND))
    canvas.assignments["72"] = "01-knn", 12
    export(term, canvas, "--late-penalty", "0.5", assignment="01-knn")
    canvas.import_grades(term.root / "up/grades.csv")
    assert [canvas.grades["72"][f"100{i}"] for i in (1, 2, 3)] == ["12", "8", "6"]
    assert term.column(assignment="01-knn")["studentb_1002"] == "8", "the attempt on time counts"
    export(term, canvas, "--late-penalty", "0", assignment="01-knn")
    assert scores(term.book) == before

    # That release left a score from an older master in place, if its download was not graded again.
    record = term.book / "records/studentc_1003/01-knn.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"master_digest": "older"}))
    said = export(term, canvas, assignment="01-knn")
    assert "'studentc_1003': the class was graded with different" in listed(said, "Left as they")
    assert [row[1] for row in rows_of(term.root / "up/grades.csv")[2:]] == ["1001", "1002"]
