"""`lecture adjust`: a mark overruled or lateness excused, in every total, export and feedback."""

import json

import pytest

from tests.grading.quick import ONE, notebook
from tests.grading.test_grade import snapshot, solved, table
from tests.lms.importers import Canvas, files_of
from tests.lms.test_canvas import imported, listed

WHO = "--student", "a_1001", "--assignment", ONE
FIRST, SECOND = f"a_LATE_1001_55001_{ONE}.ipynb", f"a_LATE_1001_55009_{ONE}.ipynb"


def give(term, question, points, why="Right <b>idea</b>."):
    return term.adjust(*WHO, "--question", question, "--points", points, "--why", why)


def exported(term, *options, before=""):
    canvas = Canvas({"1001": "A"}, {"72": (ONE, 6)}, {"72": {"1001": before}})
    term.said = imported(term, canvas, *options)
    return canvas.grades["72"]["1001"]


@pytest.fixture
def week(term):
    """A late hand-in with 0, 2 and 2 points."""
    term.grade("1.zip", {FIRST: notebook(right=False)})
    term.mark({"a_1001": 2})
    return term


@pytest.mark.parametrize(
    ("question", "points", "total"), [("9.1", 0.5, "4.5"), ("9.3", 0.25, "2.25")]
)
def test_a_mark_reaches_everything_outlasts_grading_and_can_be_undone(
    week, question, points, total
):
    give(week, question, 0.1, "A slip.")
    assert f"total is now {total} of 6" in give(week, question, points)
    week.edit_master("Double", "Twice")
    week.grade("1.zip", {}, "--accept-lower")
    assert week.column() == {"a_1001": total} and exported(week) == total
    assert {x["question"]: x["score"] for x in table(week.book / "questions.csv")}[
        f"Q{question}"
    ] == str(points)
    page = (week.book / f"feedback/a_1001/{ONE}.html").read_text("utf-8")
    assert f"Total: {total} out of 6" in page and "Right &lt;b&gt;idea" in page
    assert b"idea" in b"".join(files_of(week.root / "up/feedback.zip").values())
    assert f"question {question} gets {points} ('Right <b>idea</b>.')" in week.adjust()
    assert "A slip." not in week.adjust()
    week.adjust(*WHO, "--question", question, "--undo")
    assert week.column() == {"a_1001": "4"} and "No adjustments" in week.adjust("--list")


def test_a_mark_stays_with_its_answer(week):
    give(week, "9.1", 0.5)
    week.grade("2.zip", {SECOND: notebook(right=False, prose="Better.")})
    week.mark({"a_1001": 2.25})
    assert exported(week) == "4.75", "that answer is the same"
    other = json.dumps(solved("def double(x): return 1", "Best."))
    week.grade("3.zip", {SECOND.replace("009", "010"): other})
    week.mark({"a_1001": 3})
    assert exported(week) == "5" and "does not apply" in listed(week.said, "Exported")
    assert "not in the attempt that counts" in week.adjust()


def test_an_excuse_covers_the_work_that_it_was_given_for(week):
    assert exported(week, "--late-penalty", "0.1") == "3.6"
    week.adjust(*WHO, "--excuse-late", "--why", "In hospital.")
    week.grade("1.zip")
    assert exported(week) == "4" and week.column("late") == {"a_1001": "excused"}
    (feedback,) = files_of(week.root / "up/feedback.zip").values()
    assert b"In hospital." in feedback and b"costs" not in feedback
    week.grade("2.zip", {SECOND: notebook()})
    assert exported(week) == "4.5" and "does not apply" in listed(week.said, "Exported")
    week.adjust(*WHO, "--excuse-late", "--why", "Still there.")
    assert exported(week) == "5"
    week.adjust(*WHO, "--undo")
    assert exported(week) == "4.5"


def test_an_adjustment_to_0_replaces_a_grade(week):
    give(week, "9.2", 0)
    give(week, "9.3", 0)
    assert exported(week, before="4.00") == "0"


def test_a_hand_in_that_cannot_be_run_can_be_marked_by_hand(term):
    term.grade("1.zip", {FIRST: notebook().replace("x + x", "os._exit(0)")})
    term.mark({"a_1001": 3})
    assert "no total yet" in give(term, "9.1", 0)
    give(term, "9.2", 2)
    assert "Needs review" not in term.grade("1.zip")
    assert (term.column("status"), exported(term)) == ({"a_1001": "graded"}, "5")


def test_a_mistake_is_refused_and_changes_nothing(week):
    week.grade("1.zip")
    before, why = snapshot(week.book), ("--why", "So.")
    for options, cause in [
        ((*WHO, *why, "--question", "9.9", "--points", "1"), "It has 9.1, 9.2, 9.3"),
        ((*WHO, *why, "--question", "9.1", "--points", "1.5"), "from 0 to 1"),
        ((*WHO, *why, "--question", "9.1", "--points", "-1"), "from 0 to 1"),
        ((*WHO, *why, "--question", "9.1", "--points", "nan"), "from 0 to 1"),
        ((*WHO, *why, "--question", "9.1"), "both --question and --points"),
        ((*WHO, *why, "--excuse-late", "--points", "1"), "both --question and --points"),
        ((*WHO, "--excuse-late", "--why", " "), "Give the reason"),
        ((*why, "--excuse-late"), "Give --student"),
        ((*WHO, *why, "--excuse-late", "--student", "z"), "no such hand-in"),
        ((*WHO, "--undo"), "no such adjustment"),
    ]:
        assert cause in week.adjust(*options, code=1)
    assert snapshot(week.book) == before
