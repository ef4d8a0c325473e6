"""Section 7.7's support vector machine, on the chapter's own functions."""

import numpy as np
import pytest

import lecture_utils as lu
from tests.course.definitions import definitions


@pytest.fixture(scope="module")
def chapter():
    return definitions("07-adequacy-and-stability")


def test_a_weight_counts_as_that_many_copies_of_the_row(chapter):
    x, y = chapter.ellipse(45).sample(200, 101)
    copies = np.random.default_rng(101).integers(1, 5, 200)
    repeated = chapter.svm(x.repeat(copies, axis=0), y.repeat(copies), np.ones(copies.sum()))
    assert chapter.svm(x, y, copies) == pytest.approx(repeated, abs=0.02)


def test_fits_to_growing_samples_approach_the_fit_to_the_distribution(chapter):
    problem = chapter.ellipse(45)
    ideal = chapter.svm(*lu.weighted_grid(problem, 2500))
    gaps = []
    for n in 100, 10_000:
        fits = [chapter.svm(*problem.sample(n, seed), np.ones(n)) for seed in range(100, 110)]
        gaps.append(np.linalg.norm(fits - ideal, axis=1).mean())
    assert gaps[1] < gaps[0] / 5  # about a tenth, at the rate 1/√n
