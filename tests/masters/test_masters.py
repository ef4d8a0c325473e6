"""A slip in a master is refused with the reason, before it can leak or cost marks."""

import shutil

import pytest

from lecture_cli.masters import load_master, load_masters
from tests.grading.test_grade import MASTERS

SMALL = MASTERS / "09-small.ipynb"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("### END SOLUTION", "", "no partner"),
        ("### BEGIN HIDDEN TESTS", "", "no partner"),
        ("HIDDEN TESTS", "TESTS", "check with hidden tests"),
        ("# Answer 9.2", "# Answer 9.1", "must start with '# Answer 9.2'"),
        ("## Question 9.2", "Next", "needs a heading"),
        ("MARK SCHEME", "NOTES", "needs a rubric"),
        ('\\"\\"\\"Return twice x.\\"\\"\\"', "", "docstring"),
        ("9.2: Mean", "9.2: Mean (two points)", "question 9.2 has two points"),
        ('"points": 2', '"points": "2"', "has '2' points"),
        ('"points": 2', '"points": -2', "has -2 points"),
        ("# Answer 9.2", "# Answer 9.2\\n)", "at question 9.2, this line is not valid Python"),
        ('"nbformat": 4,', '"nbformat": 9,', "not a usable master"),
        ('"cells": [', '"cells": ', "not a usable master"),
    ],
)
def test_a_faulty_master(tmp_path, old, new, reason):
    text = SMALL.read_text(encoding="utf-8")
    assert old in text
    (tmp_path / SMALL.name).write_text(text.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=reason):
        load_masters(tmp_path)


def test_two_masters_may_not_share_a_number(tmp_path):
    shutil.copy(SMALL, tmp_path)
    shutil.copy(SMALL, tmp_path / "copy.ipynb")
    with pytest.raises(ValueError, match="9.1 is in 09-small and again in copy"):
        load_masters(tmp_path)


def test_a_students_copy_is_not_taken_for_a_master():
    with pytest.raises(ValueError, match="the students' copy"):
        load_master(MASTERS.parents[2] / "notebooks" / "exercises" / "01-knn.ipynb")


def test_headings_show_the_points():
    text = "\n".join(cell.source for cell in load_master(SMALL).student_copy.cells)
    assert "9.1: Double (1 point)\n" in text
    assert "9.2: Mean (2 points)\n" in text
