"""The practice set is a set like any other, and its check marks as the grader does."""

import json
import re
import subprocess
import sys

import nbformat
import numpy as np
import pytest

from lecture_cli.challenge import scoring
from lecture_cli.challenge.sets import TEST, make_set
from lecture_cli.masters.challenge_files import PRACTICE
from lecture_cli.site.exercises import checking, questions_in
from lecture_utils.datasets import COURSE_FILES

DATA = make_set("practice", 8)
CELLS = nbformat.read(COURSE_FILES / "notebooks" / "exercises" / PRACTICE, as_version=4).cells
(QUESTION,) = questions_in(CELLS)
SOLUTION = re.search("```python\n(.*?)```", CELLS[-1].source, re.S)[1]


def verdict(answer):
    """What the website says."""
    return json.loads(checking.check(json.dumps([QUESTION | {"answer": answer}]), print))["verdict"]


def test_the_files_are_the_generators():
    for name, content in DATA.files().items():
        assert (COURSE_FILES / "data" / f"practice_{name}").read_text() == content.decode()


@pytest.mark.parametrize(("offset", "estimate"), [(0, 60), (9, 90), (13, 400), (30, 0), (16, 300)])
def test_the_check_agrees_with_the_grader(offset, estimate):
    predictions = DATA.truth[TEST] + offset * np.resize([1, -1], 1000)
    mse = scoring.true_mse(DATA, predictions)
    baseline, reference = scoring.baseline(DATA), scoring.reference(DATA)
    skill = scoring.marks(scoring.skill(mse, baseline, reference), 8)
    honesty = scoring.marks(scoring.honesty(estimate, mse), 4)
    said = verdict(f"predictions, estimate = {predictions.tolist()}, {estimate}")
    assert f"Skill {skill:g} of 8, honesty {honesty:g} of 4" in said
    assert all(f"is {x:.1f}" in said for x in (mse, baseline, reference, scoring.floor(DATA)))


def test_what_the_notebook_says_of_its_trap_is_true():
    assert DATA.trap == "subjects" and verdict(SOLUTION).startswith("✓")
    fooled = verdict(SOLUTION.replace("subject %", "np.arange(1600) %"))
    assert re.match(r"✗ .* honesty 0 of 4. You estimated 26\.\d, and your true MSE is 10\d", fooled)


def test_an_unfinished_answer_gives_nothing_away():
    assert verdict(QUESTION["blank"]).startswith("○")
    assert verdict("predictions, estimate = y_train[:1000], ...").startswith("○")
    assert "must be 1,000 numbers" in verdict("predictions, estimate = y_train, 1")
    assert "NaN" in verdict("predictions, estimate = y_train[:1000], np.nan")


def test_numpy_alone_is_enough():
    barred = (
        "import sys; sys.modules |= dict.fromkeys(['pandas', 'scipy', 'sklearn', 'matplotlib'])"
    )
    code = "\n".join([barred, *QUESTION["given"], SOLUTION, QUESTION["check"]])
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True)
    assert done.stdout.decode().startswith("✓"), done.stderr
