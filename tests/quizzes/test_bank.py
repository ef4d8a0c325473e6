"""Every question, on 200 seeds, against an answer that is worked out from what it shows."""

import functools
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest

from lecture_cli.quiz.own_questions import faults_of
from lecture_utils.quizzes.markup import to_html
from lecture_utils.quizzes.variants import bank, draw, exam_variants, substance

from . import solvers_1_to_5, solvers_6_to_11  # noqa: F401  (they fill SOLVERS)
from .reading import SOLVERS, Shown

QUESTIONS = {each.id: each for each in bank()}
every_question = pytest.mark.parametrize("id", SOLVERS)


@functools.cache
def variants(id):
    return [draw(QUESTIONS[id], np.random.default_rng(seed)) for seed in range(200)]


def right_choice(variant):
    (text,) = [each.text for each in variant.choices if each.why_wrong is None]
    return text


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
    """One test, so that no worker draws the variants twice."""
    agrees_with_its_solver(id)
    cannot_be_answered_by_rote(id)
    for variant in variants(id)[:20]:
        reasons = [c.why_wrong or "" for c in variant.choices] + [x for _, x in variant.slips]
        parts = [variant.text, variant.explanation, *reasons, *Shown(variant).choices]
        page = to_html("\n\n".join(parts))
        assert not any(sign in page for sign in ("$", "**", "| ", "np.", "00000000", "{", "\\"))
        assert not variant.choices or right_choice(variant) not in variant.alt


def agrees_with_its_solver(id):
    for variant in variants(id):
        found = SOLVERS[id](Shown(variant))
        if variant.choices:
            assert found == right_choice(variant), variant.text
        else:
            rounding = float(variant.tolerance) / 2
            assert found == pytest.approx(float(variant.value), abs=rounding + 1e-4), variant.text


def cannot_be_answered_by_rote(id):
    drawn = variants(id)
    assert len(set(map(substance, drawn))) >= 50
    # With two possible answers, chance alone gives 100, give or take 14.
    guesses = [Counter(each.answer for each in drawn)]
    if drawn[0].choices:
        guesses.append(Counter(map(right_choice, drawn)))
        for sign in (1, -1):
            sizes = [sorted((sign * len(c.text), c.text) for c in x.choices) for x in drawn]
            told = sum(
                a[0] < b[0] and a[1] == right_choice(x) for (a, b, *_), x in zip(sizes, drawn)
            )
            guesses.append(Counter(length=told))
    assert max(max(each.values()) for each in guesses) <= 120


@pytest.mark.parametrize("id", ["1.1", "2.7", "4.6", "5.5", "8.5", "10.7", "11.5"])
def test_the_next_version_has_another_right_answer(id):
    drawn = exam_variants(QUESTIONS[id], 1, 20)
    answers = [right_choice(x) if x.choices else x.value for x in drawn]
    if id == "10.7":  # another variance of the noise does not make another answer
        answers = [x.explanation for x in drawn]
    assert all(a != b for a, b in pairwise(answers))


@pytest.mark.parametrize("id", ["2.6", "4.6", "4.7", "10.7"])
def test_a_scenario_has_many_cases_whatever_its_numbers(id):
    assert len({re.sub(r"[\d.]+", "", each.text) for each in variants(id)}) >= 6


def test_the_possible_test_mse_can_fall_rise_or_be_a_u():
    curves = [Shown(x).series("_test", "abc".index(x.answer))[1] for x in variants("2.2")]
    shapes = Counter("rises" if y[1] > y[0] else "U" if y[-1] > y[0] else "falls" for y in curves)
    assert len(shapes) == 3 and max(shapes.values()) < 100


@pytest.mark.slow
@every_question
def test_a_question_passes_lecture_check_and_fills_the_most_versions(id):
    assert faults_of(QUESTIONS[id]) == []
    assert len(set(map(substance, exam_variants(QUESTIONS[id], 1, 40)))) == 40
