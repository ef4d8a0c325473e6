"""An assignment of course.toml in the gradebook: its fractions, its penalty, and later edits."""

import json

import pytest

from lecture_cli.course import read_course
from lecture_cli.masters.assignments import course_masters
from tests.grading.quick import notebook
from tests.grading.test_grade import PROSE
from tests.lms.importers import Canvas, files_of
from tests.lms.test_canvas import export

NAME, LATE = "week-3", "a_LATE_1001_55001_x.ipynb"
QUESTIONS = {"9.3": 1.5, "9.1": 0.1, "9.2": 0.2}


def declare(term, questions=QUESTIONS, penalty="late_penalty = 0.5"):
    listed = ", ".join(f'"{label}" = {points}' for label, points in questions.items())
    text = f"[assignments.{NAME}]\nquestions = {{ {listed} }}\n{penalty}\n"
    (term.root / "course.toml").write_text(text)


def answered(keep_metadata=True):
    master = course_masters(read_course())[NAME]
    sources = {x["source"][:14]: x["source"] for x in json.loads(notebook())["cells"]}
    made = json.loads(json.dumps(master.student_copy))
    for cell in made["cells"]:
        if cell["metadata"]["nbgrader"]["solution"]:
            cell["source"] = next(y for x, y in sources.items() if x[:12] == cell["source"][:12])
        if not keep_metadata:
            cell["metadata"] = {}
    return json.dumps(made)


def exported(term, *options, worth=1.8):
    canvas = Canvas({"1001": "A"}, {"72": (NAME, worth)}, {})
    term.said = export(term, canvas, *options, assignment=NAME)
    canvas.import_grades(term.root / "up/grades.csv")
    return canvas.grades["72"]["1001"]


@pytest.fixture
def week(term, monkeypatch, request):
    term.masters = term.masters.rename(term.root / "instructor")
    monkeypatch.chdir(term.root)
    declare(term)
    term.grade("1.zip", {LATE: answered(getattr(request, "param", True))})
    term.mark({"a_1001": "1,25"}, NAME, "Nearly.")
    return term


def test_fractions_add_up_in_the_sheet_the_pages_and_the_export(week):
    assert exported(week, "--late-penalty", "0") == "1.55" and "scaled" not in week.said
    columns = [week.column(x, NAME)["a_1001"] for x in ("score", "total", "max_total")]
    assert columns == ["0.3", "1.55", "1.8"] and week.sheet()[0]["out_of"] == 1.5
    page = (week.book / f"feedback/a_1001/{NAME}.html").read_text("utf-8")
    assert "1.55 out of 1.8" in page and "1.25 / 1.5" in page
    (feedback,) = files_of(week.root / "up/feedback.zip").values()
    assert b"Total: 1.55 out of 1.8.**" in feedback


def test_the_files_penalty_holds_until_a_flag_overrules_it(week, monkeypatch, tmp_path_factory):
    assert exported(week, worth=18) == "7.75" and "50%, from course.toml" in week.said
    declare(week, penalty="")
    assert exported(week, worth=18) == "15.5" and "Late penalty" not in week.said
    declare(week, penalty="late_penalty = 0.2")
    assert exported(week, worth=18) == "12.4"
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert exported(week, worth=18) == "12.4"
    monkeypatch.chdir(week.root)
    for options in ("--late-penalty", "0"), ():
        assert exported(week, *options, worth=18) == "15.5"
        assert "overrules course.toml's late_penalty = 0.2" in week.said


@pytest.mark.parametrize(
    "questions",
    [
        {"9.3": 1.5, "9.2": 0.2},
        {"9.1": 0.1, "9.2": 0.2},
        QUESTIONS | {"9.3": 1},
        QUESTIONS | {"9.3": 3},
        QUESTIONS | {"9.2": 0.1},
        QUESTIONS | {"10.3": 5},
        dict(reversed(QUESTIONS.items())),
        {"10.1": 1},
    ],
    ids=[
        "code out",
        "written out",
        "below its mark",
        "raised",
        "fewer points",
        "added",
        "order",
        "all new",
    ],
)
def test_an_edit_lowers_no_grade_unasked_and_can_be_taken_back(week, questions):
    declare(week, questions, "")
    week.grade("1.zip")
    assert (week.column("total", NAME), exported(week, worth=18)) == ({"a_1001": "1.55"}, "15.5")
    declare(week)
    week.grade("1.zip")
    assert week.column("total", NAME) == {"a_1001": "1.55"}


@pytest.mark.parametrize("week", [True, False], ids=["whole", "no metadata"], indirect=True)
def test_the_other_marks_outlast_a_question_that_is_taken_out(week):
    week.adjust(
        "--student=a_1001", "--assignment", NAME, "--question=9.2", "--points=0.15", "--why=So."
    )
    for questions, total in [
        ({"9.3": 1.5, "9.2": 0.2}, "1.4"),
        ({"9.1": 1}, "1"),
        (QUESTIONS, "1.5"),
    ]:
        declare(week, questions)
        week.grade("1.zip", {}, "--accept-lower")
        assert week.column("total", NAME) == {"a_1001": total}
    assert [(x["answer"], x["comment"]) for x in week.sheet()] == [(PROSE, "Nearly.")]


@pytest.mark.parametrize("label", ["9.3", "9.2"], ids=["written", "adjusted"])
def test_a_mark_is_not_read_out_of_more_points_until_that_is_accepted(week, label):
    week.adjust(
        "--student=a_1001", "--assignment", NAME, "--question=9.2", "--points=0.15", "--why=So."
    )
    declare(week, QUESTIONS | {label: 4}, "")
    assert f"for question {label} would be out of 4" in week.grade("1.zip")
    assert exported(week, worth=18) == "15"
    week.grade("1.zip", {}, "--accept-lower")
    assert week.column("total", NAME) == {"a_1001": "1.5"}
    assert week.column("max_total", NAME) == {"a_1001": f"{5.8 - QUESTIONS[label]:g}"}
