"""What a student's check prints, and what a hidden test accepts."""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.checks import fingerprint, no_searching, require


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
        (lambda: [1, 2.001], "✗ Only the second result is wrong. Try again."),
        (lambda: [3, 4], "✗ Try again."),
        (lambda: [1, np.nan], "✗ Your result holds NaN. Look for 0 / 0, or the mean of no values."),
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


THIRDS = [[1 / 3, 0], [20 / 3, 2]]
PARTS = {"a": fingerprint(0.25, 3), "b": fingerprint(0.375, 3)}


@pytest.mark.parametrize(
    ("given", "target", "printed"),
    [
        (np.round(THIRDS, 2), {"expect": THIRDS}, "right to 2 decimal places"),
        ([[0.34, 0], [6.67, 2]], {"expect": THIRDS}, "Guessed."),
        ([[1 / 3, np.nan], [20 / 3, 2]], {"expect": THIRDS}, "NaN where it should have 0"),
        ([THIRDS], {"expect": THIRDS}, "wrapped in an extra list or array"),
        ([[1.5], 2], {"expect": [1.5, 2]}, "wrapped in an extra list or array"),
        (0.5, {"expect": 0.48}, "Guessed."),
        ([9], {"fingerprint": fingerprint(9, 3)}, "The check expects a single value"),
        ([0.25, 0.38], {"fingerprint": fingerprint([0.25, 0.375], 3)}, "right to 2 decimal"),
        ([0.25, 0.39], {"fingerprint": fingerprint([0.25, 0.375], 3)}, "Guessed."),
        ([0.25, 0.38], {"fingerprint": PARTS}, "right to 2 decimal places"),
        (["0.25", 0.375], {"fingerprint": PARTS}, "That is text"),
        ([0.5, 0.375], {"fingerprint": PARTS}, "Only `a` is wrong. Guessed."),
        ([0.5, 0.38], {"fingerprint": PARTS}, "✗ Guessed."),
        ([0.25], {"fingerprint": PARTS}, "✗ Guessed."),
        ([0.25, 0.375], {"fingerprint": PARTS}, "✓ Correct."),
    ],
)
def test_right_values_in_the_wrong_form_are_not_taken_for_a_mistake(given, target, printed, capsys):
    lu.check(lambda: given, **target, mistakes={"Guessed.": lambda _: True}, decimals=3)
    assert printed in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "printed"),
    [
        (lambda: 4 / 3, "✓ Correct."),
        (lambda: 1, "✗ Right on the first case, but not with thirds."),
        (lambda: None, "✗ Right on the first case, but not with thirds."),
        (lambda: 1 / 0, "✗ Right on the first case, but not with thirds. Your code stopped with Z"),
        (lambda: 1.33, "✗ On a further case: That is right to 2 decimal places"),
        (lambda: absent, "○ This check needs `absent`."),  # noqa: F821
    ],
)
def test_a_tick_needs_the_further_cases_too(answer, printed, capsys):
    lu.check(lambda: 1, 1, also={"with halves": (lambda: 0.5, 0.5), "with thirds": (answer, 4 / 3)})
    assert capsys.readouterr().out.startswith(printed)


def test_a_hint_whose_given_code_has_not_run_says_so(capsys):
    lu.check(lambda: 1, 2, mistakes={"Too low.": lambda k: k < absent})  # noqa: F821
    printed = capsys.readouterr().out
    assert printed == "○ This check needs `absent`. Run the cells above it, and try again.\n"


def test_what_a_fingerprint_accepts_on_a_rounding_boundary_is_required_too():
    assert fingerprint(0.585, 2) == fingerprint(0.58, 2)
    require(0.585, expect=0.58, decimals=2)


@pytest.mark.parametrize("function", [sorted, np.exp, pd.Series])
def test_a_ban_that_cannot_be_watched_costs_no_marks(function):
    with pytest.warns(UserWarning, match="cannot watch"):
        require(abs, -1, expect=1, without=[function])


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


def test_a_banned_module_stands_for_all_of_its_functions():
    arguments = [0, 1], [5, 7], [0], 1
    for name in "knn_regress", "knn_classify":
        with pytest.raises(AssertionError, match=f"without calling `{name}`"):
            require(getattr(lu, name), *arguments, expect=[5], without=[lu.knn])
    require(lambda: len(lu.example("cosine").sample_x(3)), expect=3, without=[lu.knn])


def test_a_fingerprint_is_refused_only_while_an_answer_runs(capsys):
    code = fingerprint(7)
    with no_searching(), pytest.raises(AssertionError, match="may not try values"):
        fingerprint(7)
    lu.check(lambda: next(x for x in range(9) if fingerprint(x) == code), fingerprint=code)
    lu.check(lambda: 7, fingerprint=code)
    refusal, tick = capsys.readouterr().out.splitlines()
    assert refusal.startswith("✗ Work this one out") and tick == "✓ Correct."


def test_a_value_does_not_pass_for_a_function():
    require(8, expect=8)
    with pytest.raises(TypeError):
        require(8, 4, expect=8)


def test_a_check_needs_something_to_compare_with():
    with pytest.raises(ValueError, match="either `expect` or `fingerprint`"):
        lu.check(lambda: 1)
