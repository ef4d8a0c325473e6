"""The release's chapters, exercises and docs (commit e7cfce1) still run on today's library.

released_code.json.gz is frozen. It holds the code cells of that commit's chapters and exercise
masters, and its docs' examples, with no prose or outputs. Read it with `gzip -dc`.
"""

import contextlib
import functools
import gzip
import inspect
import json
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.layout_engine import ConstrainedLayoutEngine
from sklearn import ensemble

import lecture_utils as lu

CODE = json.loads(gzip.decompress(Path(__file__).with_name("released_code.json.gz").read_bytes()))
EXPERIMENTS = ["bias_variance", "error_rates", "zero_one_decomposition", "adequacy_stability"]
FEW = 3  # the fewest repeats that give standard errors

pytestmark = pytest.mark.filterwarnings("ignore:The estimates at level")


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Return a function that runs cells one after another, as a notebook would."""
    monkeypatch.chdir(tmp_path)
    variables = {"__name__": "__main__", "display": print}
    with matplotlib.rc_context():
        yield lambda source: exec(compile(source, "<released cell>", "exec"), variables)


def with_few_repeats(experiment):
    """Make the real call, but with few repeats. `refits` gets its shape back by copying them."""

    @functools.wraps(experiment)
    def call(*args, **named):
        bound = inspect.signature(experiment).bind(*args, **named)
        bound.apply_defaults()
        repeats, bound.arguments["repeats"] = bound.arguments["repeats"], FEW
        result = experiment(*bound.args, **bound.kwargs)
        return result[np.arange(repeats) % FEW] if isinstance(result, np.ndarray) else result

    return call


class ShortBoosting(ensemble.GradientBoostingClassifier):
    """Chapter 7's thousands of trees are scikit-learn's work. One tree stands for them all."""

    def fit(self, *args, **named):
        self.stages, self.n_estimators = self.n_estimators, 1
        return super().fit(*args, **named)

    def staged_predict(self, x):
        return [self.predict(x)] * self.stages


@pytest.mark.parametrize("name", CODE["chapters"])
def test_a_released_chapter_runs(name, run, monkeypatch, capsys):
    for experiment in [*EXPERIMENTS, "refits"]:
        monkeypatch.setattr(lu, experiment, with_few_repeats(getattr(lu, experiment)))
    monkeypatch.setattr(ensemble, "GradientBoostingClassifier", ShortBoosting)
    monkeypatch.setattr(ConstrainedLayoutEngine, "execute", lambda *_: None)  # most of the drawing
    for source in CODE["chapters"][name]:
        run(source)
    assert "image/png" in capsys.readouterr().out


@pytest.mark.parametrize("name", CODE["exercises"])
def test_right_answers_pass_the_checks_that_students_hold(name, run, capsys):
    """These run in full, hidden tests too, since their expected values are frozen with them."""
    for source in CODE["exercises"][name]:
        run(source)
    verdicts = [line for line in capsys.readouterr().out.splitlines() if line[:1] in set("✓✗○")]
    assert len(verdicts) >= sum("lu.check(" in source for source in CODE["exercises"][name]) > 0
    assert set(verdicts) == {"✓ Correct."}


@pytest.mark.parametrize("name", CODE["docs"])
def test_a_released_page_runs(name, run):
    for example in CODE["docs"][name]:
        with pytest.raises(ValueError) if example["raises"] else contextlib.nullcontext():
            run(example["source"])
