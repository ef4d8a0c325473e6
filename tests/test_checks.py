"""What a student's check prints, and what a hidden test accepts."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.checks import fingerprint, require


def fails(error):
    raise error


def typo():
    return nmupy  # noqa: F821


@pytest.mark.parametrize(
    ("answer", "printed"),
    [
        (lambda: [1, 2], "✓ Correct."),
        (lambda: (np.float32(1), 2.00001), "✓ Correct."),
        (lambda: pd.Series([1, 2], index=[7, 8]), "✓ Correct."),
        (lambda: [2, 1], "✗ Swapped."),
        (lambda: [-1, 2], "✗ Negative."),
        (lambda: [1, 2.001], "✗ Try again."),
        (lambda: [1, np.nan], "✗ Try again."),
        (lambda: 3, "✗ The check expects a list of 2, but got a single number."),
        (lambda: np.ones((2, 1)), "✗ The check expects a list of 2, but got 2 rows of 1."),
        (lambda: ..., "○ This question is not answered yet."),
        (lambda: [1, ...], "○ This question is not answered yet."),
        (lambda: None, "○ This question is not answered yet, or your function lacks a `return`."),
        (lambda: absent, "○ This question is not answered yet: run the cell that sets `absent`."),  # noqa: F821
        (lambda: fails(NotImplementedError()), "○ This question is not answered yet."),
        (lambda: typo(), "✗ Your code stopped with NameError: name 'nmupy' is not defined"),
        (lambda: fails(ValueError("one\ntwo")), "✗ Your code stopped with ValueError: one"),
        (lambda: sys.exit(), "✗ Your code stopped with SystemExit"),
    ],
)
def test_one_line_is_printed_and_the_hidden_test_agrees(answer, printed, capsys):
    mistakes = {"Swapped.": [2, 1], "Negative.": lambda result: result[0] < 0}
    lu.check(answer, [1, 2], mistakes=mistakes, hint="Try again.")
    assert capsys.readouterr().out == printed + "\n"
    if printed.startswith("✓"):
        require(answer, expect=[1, 2])
    else:
        with pytest.raises((Exception, SystemExit)):
            require(answer, expect=[1, 2])


@pytest.mark.parametrize(
    ("given", "mark"), [((0.351, " B"), "✓"), ([0.35, "b"], "✓"), ([0.36, "b"], "✗"), (0.35, "✗")]
)
def test_a_fingerprint_stands_in_for_the_answer(given, mark, capsys):
    lu.check(lambda: given, fingerprint=fingerprint([0.35, "b"], 2), decimals=2)
    assert capsys.readouterr().out.startswith(mark)


def test_a_number_in_quotation_marks_is_pointed_out(capsys):
    lu.check(lambda: "0.35", fingerprint=fingerprint(0.35))
    assert capsys.readouterr().out == "✗ That is text. Give the number without quotation marks.\n"


def test_a_banned_function_is_noticed_under_any_name():
    from lecture_utils.knn import knn_regress as alias

    def in_a_thread(*arguments):
        with ThreadPoolExecutor() as pool:
            return pool.submit(alias, *arguments).result()

    arguments = [0, 1], [5, 7], [0], 1
    for borrowed in alias, partial(alias), in_a_thread:
        require(borrowed, *arguments, expect=[5])
        with pytest.raises(AssertionError, match="without calling `knn_regress`"):
            require(borrowed, *arguments, expect=[5], without=[lu.knn_regress])
    assert sys.getprofile() is None


def test_a_value_does_not_pass_for_a_function():
    require(8, expect=8)
    with pytest.raises(TypeError):
        require(8, 4, expect=8)


def test_a_check_needs_something_to_compare_with():
    with pytest.raises(ValueError, match="either `expect` or `fingerprint`"):
        lu.check(lambda: 1)
