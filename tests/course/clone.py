"""An instructor's clone, small enough to run in a test. Its master has no metadata at all."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lecture_cli.main import main

SETTINGS = """\
title = "STAT <210> & more"
author = "The Department"
chapters = ["02-two", "01-one"]

[assignments.week-1]
questions = { "20.2" = 1.5, "20.1" = 2 }
late_penalty = 0.1

[assignments.week-10]
questions = { "20.1" = 1, "20.3" = 0.5 }
"""
OWN = [
    "# Trees",
    "import numpy as np\n\nimport lecture_utils as lu",
    "## Question 20.1: Double (3 points)\n\nReturn twice `x`.",
    '# Answer 20.1\ndef double(x):\n    """Return twice x."""\n'
    "    ### BEGIN SOLUTION\n    return np.add(x, x)  # the secret way\n    ### END SOLUTION",
    "lu.check(lambda: double(2), 4)\n### BEGIN HIDDEN TESTS\n"
    "lu.checks.require(double, 4321, expect=8642)\n### END HIDDEN TESTS",
    "## Question 20.2: Height\n\nWhat is the mean height in `trees`?",
    'trees = lu.load_dataset("trees", frame=False)',
    "# Answer 20.2\nheight = ...  # a number\n"
    "### BEGIN SOLUTION\nheight = trees['height'].mean()\n### END SOLUTION",
    "lu.check(lambda: height, 73.25, decimals=2)\n### BEGIN HIDDEN TESTS\n"
    "lu.checks.require(height, expect=73.25, decimals=2)\n### END HIDDEN TESTS",
    "## Question 20.3: Why (2 points)\n\nExplain question 20.2.",
    "**Answer 20.3**\n\n=== BEGIN SOLUTION ===\nA secret model answer.\n"
    "=== BEGIN MARK SCHEME ===\nA secret rubric.\n=== END MARK SCHEME ===\n=== END SOLUTION ===",
]
CHAPTERS = {
    "01-one": ["# 1. One\n\nIs it first? See [chapter 3](03-three.ipynb#top).", "print(1)"],
    "02-two": [
        "# 2. Two\n\nIs it second? See [chapter 1](01-one.ipynb).",
        'import lecture_utils as lu\n\nlen(lu.load_dataset("trees", frame=False))',
    ],
    "03-three": ["# 3. Three\n\nThe aardvark is not taught.", "1 / 0"],
}


def notebook_of(sources):
    is_text = [x.startswith(("# ", "## ", "**")) and not x.startswith("# Answer") for x in sources]
    makers = [new_markdown_cell if text else new_code_cell for text in is_text]
    return new_notebook(cells=[make(source) for make, source in zip(makers, sources)])


class Clone:
    def __init__(self, root):
        self.root = root
        for folder in "notebooks", "instructor", "data":
            (root / folder).mkdir(parents=True)
        (root / "course.toml").write_text(SETTINGS)
        (root / "data" / "trees.csv").write_text("kind,height\noak,70.5\nash,76\n")
        nbformat.write(notebook_of(OWN), root / "instructor" / "20-trees.ipynb")
        for name, sources in CHAPTERS.items():
            nbformat.write(notebook_of(sources), root / "notebooks" / f"{name}.ipynb")

    def edit(self, old, new, file="instructor/20-trees.ipynb"):
        text = (self.root / file).read_text(encoding="utf-8")
        assert old in text
        (self.root / file).write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """The working folder. Its parent is for what the commands write."""
    made = Clone(tmp_path / "clone")
    monkeypatch.chdir(made.root)
    monkeypatch.setattr("lecture_cli.check.trials.user_cache_path", lambda _: tmp_path / "cache")
    return made


@pytest.fixture
def lecture(capsys):
    """Run a command, which must exit with `code`, and return all that it printed."""

    def lecture(*arguments, code=0):
        status = main([str(argument) for argument in arguments])
        printed = "".join(capsys.readouterr())
        assert status == code, printed
        return printed

    return lecture
