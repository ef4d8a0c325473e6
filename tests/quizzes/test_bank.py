"""Every question, on 200 seeds, against an answer that is worked out from what it shows."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from lecture_cli.quiz.items import items_of
from lecture_cli.quiz.own_questions import TRIES, VERSIONS, faults_among
from lecture_utils.quizzes import choice, pick, question
from lecture_utils.quizzes.markup import to_html
from lecture_utils.quizzes.variants import bank, draw, exam_variants, substance

from . import solvers_1_to_5, solvers_6_to_11  # noqa: F401  (they fill SOLVERS)
from .guessing import giveaways, right_choice
from .reading import SOLVERS, Shown

QUESTIONS = {each.id: each for each in bank()}
every_question = pytest.mark.parametrize("id", SOLVERS)


def variants(question):
    return [draw(question, np.random.default_rng(seed)) for seed in range(TRIES)]


@pytest.mark.parametrize("chapter", range(1, 12))
def test_a_chapter_has_seven_questions_of_all_kinds(chapter):
    ids = [f"{chapter}.{i}" for i in range(1, 8)]
    assert set(ids) <= SOLVERS.keys()
    drawn = [draw(QUESTIONS[id], np.random.default_rng(0)) for id in ids]
    assert sum(bool(each.figure) for each in drawn) >= 2
    assert sum(bool(each.choices) for each in drawn) >= 2
    assert sum(each.value is not None for each in drawn) >= 2


@every_question
def test_a_question(id):
    """One test, so that the variants are drawn once."""
    drawn = variants(QUESTIONS[id])
    assert len(drawn) >= 200 and len(set(map(substance, drawn))) >= 50
    assert faults_among(QUESTIONS[id], drawn) == []
    assert giveaways(QUESTIONS[id], drawn) == []
    for variant in drawn:
        agrees_with_its_solver(id, variant)
    for variant in drawn[:20]:
        reasons = [c.why_wrong or "" for c in variant.choices] + [x for _, x in variant.slips]
        parts = [variant.text, variant.explanation, *reasons, *(c.text for c in variant.choices)]
        page = to_html("\n\n".join(dict.fromkeys(parts)))
        assert not any(sign in page for sign in ("$", "**", "| ", "np.", "00000000", "{", "\\"))
        assert not variant.choices or right_choice(variant) not in variant.alt
    if id == "2.2":
        can_fall_rise_or_be_a_u(drawn)


def agrees_with_its_solver(id, variant):
    found = SOLVERS[id](Shown(variant))
    if variant.choices:
        assert found == right_choice(variant), variant.text
    else:
        assert abs(found - float(variant.value)) <= float(variant.tolerance) / 2 + 1e-4, (
            variant.text
        )


def can_fall_rise_or_be_a_u(drawn):
    curves = [Shown(x).series("_test", "abc".index(x.answer))[1] for x in drawn]
    shapes = Counter("rises" if y[1] > y[0] else "U" if y[-1] > y[0] else "falls" for y in curves)
    assert len(shapes) == 3 and max(shapes.values()) < 100


@pytest.mark.parametrize(
    ("guess", "text", "rights", "listed"),
    [
        ("place", "?", ["aa"], ["aa", "bb", "cc", "dd"]),
        ("a choice that is never right", "?", ["aa", "bb", "cc"], ["aa", "bb", "cc", "dd"]),
        ("the wording that is most often right", "?", ["aa", "aa", "bb"], ["aa", "bb"]),
        ("the wording seen in practice", "{}?", ["aa", "bb", "cc"], ["aa", "bb", "cc"]),
        ("longest", "?", ["aaa", "aaa", "b"], ["aaa", "b"]),
        ("shortest", "?", ["aaa", "b", "b"], ["aaa", "b"]),
        ("rank by size", "?", ["2", "3"], ["1", "2", "3", "4"]),
    ],
)
def test_a_giveaway_is_found(guess, text, rights, listed):
    @question("1.9", "Guessable", 1)
    def guessable(rng):
        right = pick(rng, rights)
        asked = f"{rng.integers(999)} {text.format(right)}"
        return choice(asked, right, dict.fromkeys(listed, "No."), "So.", in_order=True)

    assert guess in giveaways(guessable, variants(guessable))


@pytest.mark.parametrize("id", ["1.1", "2.7", "4.6", "5.5", "8.5", "10.7", "11.5"])
def test_the_next_version_has_another_right_answer(id):
    drawn = exam_variants(QUESTIONS[id], 1, 20)
    answers = [right_choice(x) if x.choices else x.value for x in drawn]
    assert all(a != b for a, b in pairwise(answers))


def test_a_number_copied_from_the_next_version_is_outside_the_tolerance():
    drawn = exam_variants(QUESTIONS["11.4"], 1, 40)
    assert all(abs(a.value - b.value) > a.tolerance + b.tolerance for a, b in pairwise(drawn))


@pytest.mark.slow
@every_question
def test_a_question_can_be_shown_and_fills_the_most_versions(id):
    assert len(items_of(QUESTIONS[id], 0, VERSIONS)) == VERSIONS
    assert len(set(map(substance, exam_variants(QUESTIONS[id], 1, 40)))) == 40
