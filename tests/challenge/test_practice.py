"""The practice set is a set like any other, and its check marks as the grader does."""

import contextlib
import io
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from lecture_cli.challenge.handing_out import load_challenge
from lecture_cli.challenge.sets import files, make_set
from lecture_cli.masters.challenge_files import PRACTICE
from lecture_utils.challenge import practice
from lecture_utils.datasets import COURSE_FILES
from tests.challenge.helpers import MASTERS, SOLUTION

NOTEBOOK = nbformat.read(COURSE_FILES / "notebooks" / "exercises" / PRACTICE, as_version=4)
SETUP, BLANK, CHECK, HINTS = (
    cell.source for cell in NOTEBOOK.cells if re.match("setup|answer|check|truth", cell.id)
)
CAREFUL = "\n".join(SOLUTION[label] for label in ("12.2", "12.3", "12.4"))
FIRST_TRY = BLANK.replace("    # YOUR CODE HERE", re.search("```python\n(.*?)```", HINTS, re.S)[1])
NAME_ALL = "\ntraps = dict.fromkeys('ABCDE', 'none')"


def verdict(answer):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec("\n".join([SETUP, answer, CHECK]), {})
    return printed.getvalue()


def test_the_files_truths_and_points_are_those_of_a_real_set():
    tables = make_set("practice", 0)
    for name, content in files(tables).items():
        assert Path(COURSE_FILES, "data", f"practice-{name}").read_text() == content.decode()
    for truth, table in zip(practice.truths().values(), tables.values(), strict=True):
        assert truth.trap == table.trap
        assert truth.means == pytest.approx(table.truth.means, abs=0.006)
        errors = table.truth.floor, table.truth.reference
        assert (truth.floor, truth.reference) == pytest.approx(errors, abs=0.001)
    points = [question.points for question in load_challenge(MASTERS).questions[1:4]]
    assert points == [practice.SKILL, practice.HONESTY, practice.NAMING]


def test_what_the_notebook_says_of_a_first_answer_is_true():
    said = verdict(FIRST_TRY + NAME_ALL)
    skill, honesty = re.match(r"✗ Skill (\S+) of 6. Honesty (\S+) of 6", said).groups()
    assert 5.5 < float(skill) + float(honesty) < 7
    pairs = re.findall(r"estimated (\S+), and your true MSE is (\d+)", said)
    assert sum(float(estimate) < float(mse) / 1.8 for estimate, mse in pairs) == 3
    assert len(re.findall(r"Table ., 0\.?\d? of 1.2. Your true", said)) == 2


def test_an_unfinished_table_gives_nothing_away():
    assert verdict(BLANK).startswith("○") and verdict(FIRST_TRY).startswith("○")
    assert set(re.findall(r"Table (.)", verdict(FIRST_TRY + "\ntraps['B'] = 'drift'"))) == {"B"}
    assert "✗ In `estimates`: Table A" in verdict(BLANK + "\nestimates['A'] = np.nan")
    assert "✗ In `traps`: Table A" in verdict(BLANK + "\ntraps['A'] = 'leak'")


def test_the_model_solution_gets_full_marks_on_numpy_alone():
    barred = "['pandas', 'scipy', 'sklearn', 'matplotlib', 'IPython']"
    code = f"import sys; sys.modules |= dict.fromkeys({barred})\n{SETUP}\n{CAREFUL}\n{CHECK}"
    done = subprocess.run([sys.executable, "-X", "utf8", "-c", code], capture_output=True)
    assert done.stdout.decode().startswith("✓ Skill 6 of 6. Honesty 6 of 6. Naming 4"), done.stderr
