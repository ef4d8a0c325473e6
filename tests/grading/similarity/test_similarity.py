"""Copying is pointed out to the instructor, and changes no mark."""

import copy
import json

import nbformat
import numpy as np
import pytest
from bs4 import BeautifulSoup

import lecture_utils as lu
from lecture_cli.grading import grade as grading
from lecture_cli.grading.running import Outcome
from lecture_cli.grading.similarity import alike, leaked_solutions
from lecture_cli.masters import DELIMITER, load_masters
from tests.grading.quick import ONE, notebook
from tests.grading.quick import term as term
from tests.grading.similarity.classes import (
    CODED,
    STUDENTS,
    copies_found,
    disguised,
    listed,
    records,
)
from tests.grading.test_grade import MASTERS
from tests.grading.test_released import COURSE


@pytest.fixture(scope="module")
def masters():
    return load_masters(COURSE)


def test_the_independent_answers_are_right(masters):
    questions = {q.label: q for q in masters["01-knn"].questions}
    for student in STUDENTS:
        names = {"np": np, "lu": lu}
        for label in CODED:
            exec(student[label], names)
            exec(questions[label].hidden, dict(names))


def test_independent_answers_raise_no_alarm():
    assert listed(STUDENTS) == set()


def test_disguised_copies_are_listed():
    assert copies_found(CODED) == copies_found(["1.7"]) == len(STUDENTS)


@pytest.mark.parametrize("size", [2, 20])
def test_identical_code_is_listed_in_a_class_of_any_size(size):
    students = [{x: student[x] for x in CODED} for student in STUDENTS[: size - 1]]
    assert listed([*students, students[0]]) == {(0, size - 1)}


def test_a_ring_is_listed_but_not_what_most_of_the_class_wrote():
    code = {x: STUDENTS[4][x] for x in CODED}
    assert listed([*STUDENTS, code, code]) == {(4, 20), (4, 21), (20, 21)}
    assert listed([*STUDENTS[:4], *[code] * 20]) == set()


def test_blanks_and_broken_code_are_no_copies(masters):
    blank = {q.label: q.answer.source for q in masters["01-knn"].questions if q.check}
    assert listed([blank, blank]) == listed([*STUDENTS, blank, blank, {"1.1": "def (:\0"}]) == set()


def test_a_pair_is_shown_side_by_side_as_text():
    copied = {x: disguised(x, STUDENTS[4][x]) + "\n# <script>" for x in CODED}
    page = BeautifulSoup(alike(records([*STUDENTS, copied])), "html.parser")
    assert "s004 and s020" in page.summary.text and not page.script
    assert [x.text for x in page.select(".pair")[0]("pre")] == [STUDENTS[4]["1.1"], copied["1.1"]]
    assert alike(records(STUDENTS)) == ""


def test_two_students_on_one_set_are_listed_and_lose_nothing(term, monkeypatch):
    def run(work, *_):
        return {"9.1": Outcome(1, unique=f"set {len(work.answers['9.3'])}"), "9.2": Outcome(2)}

    monkeypatch.setattr(grading, "run", run)
    files = {f"{x}/{ONE}.ipynb": notebook(prose=x) for x in ("a", "b", "cc")}
    assert "unusually alike" in term.grade("in", files)
    assert "a; b all used set 1" in (term.book / "summary.html").read_text("utf-8")
    assert set(term.column("score").values()) == {"3"}


def test_each_of_the_leaked_solutions_is_named_with_or_without_its_markers(masters):
    for name, master in masters.items():
        whole = nbformat.read(COURSE / f"{name}.ipynb", as_version=4)
        found = leaked_solutions(json.dumps(whole).encode(), master)
        assert found.endswith("solution markers, hidden tests, rubric"), name
        for cell in whole.cells:
            cell.source = DELIMITER.sub("", cell.source)
        assert leaked_solutions(json.dumps(whole).encode(), master).endswith(
            ": hidden tests, rubric"
        )
        solved = copy.deepcopy(master.student_copy)
        solved.cells += [{"source": q.solution} for q in master.questions if q.check]
        assert leaked_solutions(json.dumps(solved).encode(), master) == "", name


def test_the_master_needs_review_and_keeps_its_marks_if_confirmed(term):
    said = term.grade("in", {f"a/{ONE}.ipynb": (MASTERS / f"{ONE}.ipynb").read_bytes()})
    assert "only the instructor's master has: solution markers" in said
    assert (term.column("status"), term.column("score")) == ({"a": "needs review"}, {"a": ""})
    term.attempts("--assignment", ONE, "--student", "a", "--confirm")
    assert term.column("score") == {"a": "3"}
