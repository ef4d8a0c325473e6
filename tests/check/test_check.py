"""`lecture check` names the question and the cause, and `release` refuses what fails it."""

import re
import threading
from pathlib import Path

import pytest

from lecture_cli.check.questions import faults_of
from lecture_cli.check.trials import run_trials, trial_of
from lecture_cli.course import read_course
from lecture_cli.masters.assignments import course_masters

pytestmark = pytest.mark.slow


def test_only_what_has_changed_is_tried_again(clone, lecture):
    printed = lecture("check")  # chapter 3 would fail, but is not taught
    assert "Checking 5 of 5" in printed and "The check passed" in printed
    assert "week-10 lacks question 20.2, to which question 20.3 refers" in printed
    assert "Checking 0 of 5" in lecture("check")
    assert "Checking 0 of 2" in lecture("release", "../bundle")
    clone.edit("print(1)", "print(one)", "notebooks/01-one.ipynb")
    for _ in range(2):  # a failure is never remembered as a pass
        printed = lecture("check", code=1)
        assert "Checking 1 of 5" in printed
        assert (
            "01-one.ipynb stopped in the cell that starts 'print(one)', with NameError" in printed
        )


def test_a_changed_table_that_spoils_an_answer_stops_the_release(clone, lecture):
    lecture("release", "../first")
    clone.edit("76", "77", "data/trees.csv")
    assert "week-1, question 20.2: the model answer gets no tick" in lecture(
        "release", "../second", code=1
    )
    assert not Path("../second").exists()


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("expect=8642", "expect=1", "20.1: .* fails the hidden tests: .*Expected 1, but got 8642"),
        ("lu.checks.require(double, 4321, expect=8642)", "assert True", "20.1: a blank .* full"),
        ("lu.check(lambda: double(2), 4)", "lu.check(lambda: 4, 4)", "20.1: a blank .* a tick"),
        ("trees['height']", "trees['tall']", "20.2: the model answer stops with ValueError"),
        ("np.add(x, x)", "__import__('scipy') and 2 * x", "20.1: .* NumPy alone.*scipy"),
        ("lambda: double(2)", "lambda: double(numpy.array(2))", "20.1: `numpy` is not defined"),
        (", frame=False", "", "20.2: .* NumPy alone.*pandas"),
        ('"trees\\"', '"bushes\\"', "20.2.*no data set named 'bushes'"),
    ],
)
def test_a_fault_is_named(old, new, fault, clone):
    clone.edit("(3 points)", "(optional)")
    clone.edit(old, new)
    course = read_course()
    (found,) = faults_of(course_masters(course)["20-trees"], course, threading.Event())
    assert re.search(f"^20-trees.* question {fault}", found), found


def test_our_own_masters_pass():
    course = read_course()
    assert run_trials([trial_of(x, course) for x in course_masters(course).values()], course) == []
