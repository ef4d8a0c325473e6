"""The marks, and remarks that follow from the student's own numbers."""

import numpy as np
import pytest

from lecture_utils.challenge.answers import LETTERS, TRAPS
from lecture_utils.challenge.scoring import Truth, mark_honesty, mark_skill, mark_traps

MEANS = np.resize([20.0, -20.0], 1000)
TRUTH = Truth("drift", MEANS, floor=100, reference=100)  # so the baseline is 500
TRUTHS = dict.fromkeys(LETTERS, TRUTH)


def with_mse(mse):
    return dict.fromkeys(LETTERS, MEANS * (1 - (mse - 100) ** 0.5 / 20))


@pytest.mark.parametrize(("mse", "score"), [(100, 6), (139, 6), (320, 3), (500, 0), (900, 0)])
def test_skill_falls_from_full_to_none(mse, score):
    assert mark_skill(TRUTHS, with_mse(mse), 6)[0] == score


@pytest.mark.parametrize(
    ("mse", "estimate", "score"),
    [(120, 0, 0), (120, 85, 0), (120, 101, 6), (120, 143, 6), (120, 155, 3), (120, 169, 0)]
    + [(500, 500, 3), (320, 320, 6)],
)
def test_honesty_falls_on_both_sides_and_needs_some_skill(mse, estimate, score):
    assert mark_honesty(TRUTHS, with_mse(mse), dict.fromkeys(LETTERS, estimate), 6)[0] == score


def test_one_word_five_times_earns_nothing():
    truths = {x: Truth(trap, MEANS, 1, 1) for x, trap in zip(LETTERS, TRAPS)}
    right = dict(zip(LETTERS, TRAPS))
    answers = dict.fromkeys(LETTERS, "none"), right | {"A": right["B"], "B": right["A"]}, right
    assert [mark_traps(truths, named, 4)[0] for named in answers] == [0, 2, 4]


def test_a_missed_trend_is_mentioned_only_to_one_who_missed_it():
    assert "15.0 too low on average" in mark_skill(TRUTHS, {"A": MEANS - 15}, 6)[1]
    for predictions in {"A": MEANS - 1}, with_mse(320):
        assert not {"average,", "trend"} & set(mark_skill(TRUTHS, predictions, 6)[1].split())


@pytest.mark.parametrize(
    ("estimates", "said"),
    [
        ([11] * 5, "square root"),
        ([11, 120, 120, 120, 120], "floor"),
        ([120] * 5, ""),
        ([200] * 5, ""),
    ],
)
def test_an_estimate_gets_only_the_remark_that_fits_it(estimates, said):
    _, remarks = mark_honesty(TRUTHS, with_mse(120), dict(zip(LETTERS, estimates)), 6)
    assert "".join(x for x in ("square root", "floor", "trend") if x in remarks) == said
