"""One odd hand-in goes to review or is shown plainly, and the rest of the class is graded."""

import json

import pytest
from bs4 import BeautifulSoup

from tests.grading.quick import ONE, notebook
from tests.grading.test_grade import solved


def nested(depth):
    text = notebook(prose="")
    return text.replace(
        '"nbgrader": {', '"x": ' + '{"a": ' * depth + "1" + "}" * depth + ', "nbgrader": {'
    )


def with_cells(count):
    made = solved(prose="")
    made.cells += [made.cells[0]] * count
    return json.dumps(made)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: nested(90), ""),
        (lambda: nested(600), "nested more than 100 levels"),
        (lambda: nested(20_000), "nested more than 100 levels"),
        (lambda: with_cells(2000), "more than 2,000 cells"),
        (lambda: notebook(prose="word " * 250_000), "more than 1,000,000 characters"),
    ],
    ids=["deep", "deeper", "past Python's stack", "cells", "text"],
)
def test_a_notebook_past_a_limit_needs_review(term, make, reason):
    term.grade("in", {f"odd/{ONE}.ipynb": make(), f"usual/{ONE}.ipynb": notebook(prose="")})
    assert term.column() == {"odd": "" if reason else "3", "usual": "3"}
    assert reason in term.column("note")["odd"]


@pytest.mark.slow
def test_an_answer_that_cannot_be_typeset_is_shown_as_typed(term):
    formulas = ["{" * 5000 + "x" + "}" * 5000, "{" * 1990, r"\def\a{\a\a}\a", "(" * 60, "x^2"]
    answers = [f"${x}$" for x in formulas] + [
        "$a [ \\( " * 20_000 + "end",
        "x" + "\n" * 200_000 + "y",
    ]
    term.grade("in", {f"s{i}/{ONE}.ipynb": notebook(prose=x) for i, x in enumerate(answers)})
    assert set(term.column("score").values()) == {"3"}
    page = BeautifulSoup((term.book / "marking.html").read_bytes(), "html.parser")
    shown = [x.text.strip().strip("$") for x in page.select(".answer")]
    assert shown == [*formulas[:-1], "x2", *(x.strip("$") for x in answers[5:])]
    assert "marking.html has all of it" in term.sheet()[5]["answer"]
