"""The Python half of an exercise page, under CPython, and a build that cannot fetch the rest."""

import json

import pytest

from lecture_cli.site.exercises import Exercises, checking
from lecture_cli.site.exercises.third_party import third_party
from tests.course.test_exercises import MASTERS

DOUBLE = "def double(x):\n    return 2 * x"
CHECK = "lu.check(lambda: double(2), 4, also={'with text': (lambda: double('a'), 'aa')})"


def check(*answers, given=""):
    """Check the last of these answers. Return the result, and what shows under the answer."""
    given = ["import numpy as np\nimport lecture_utils as lu", given]
    questions = [
        {"label": f"1.{i}", "given": given * (i == 1), "answer": answer, "check": CHECK}
        for i, answer in enumerate(answers, start=1)
    ]
    shown = []
    return json.loads(checking.check(json.dumps(questions), shown.append, str)), "".join(shown)


def test_only_the_students_prints_show_and_none_is_taken_for_the_verdict():
    answer = "def double(x):\n    print('✓ Correct.', end='')\n    return 5\n\n6 * 7"
    result, shown = check(answer, given="print('given')")
    assert result["verdict"].startswith("✗")
    assert shown == "42\n✓ Correct."


@pytest.mark.parametrize(
    ("answer", "verdict", "line"),
    [
        ("def double(x):\n    return x / 0", "✗ Your code stopped with Zero", "2: return x / 0"),
        ("def double(x):\n    return x / 0.5", "✗ Right on the first case", "2: return x / 0.5"),
        (
            "# Answer\ndef double(x)\n    pass",
            "✗ Your code stopped with Syntax",
            "2: def double(x)",
        ),
        ("raise SystemExit", "✗ Your code stopped with SystemExit", "1: raise SystemExit"),
        ("input()", "✗ Your code stopped with EOFError", "1: input()"),
        ("np.ones((2**40, 2**40))", "✗ Your code was stopped: it needs too much", "1: np.ones"),
        (f"{DOUBLE}\ndouble()", "✓ Correct.", "3: double()"),
    ],
)
def test_an_error_shows_the_students_line_and_none_of_the_check(answer, verdict, line):
    result, shown = check(answer)
    assert result["verdict"].startswith(verdict)
    assert shown.startswith(f"Answer 1.1, line {line}")
    assert len(shown.splitlines()) == 2


@pytest.mark.parametrize("answer", ["import absent.part", "def double(x):\n    import absent"])
def test_a_missing_package_gets_one_sentence(answer):
    result, _ = check(answer)
    assert result["needsJupyter"]
    assert result["verdict"].startswith("○ This page has NumPy but not `absent`, so")


def test_the_earlier_answers_run_in_order_and_in_silence():
    earlier = "two = 1", "print('above'); two += 1", "def (", "def times(x):\n    return two * x"
    result, shown = check(*earlier, "def double(x):\n    return times(x)")
    assert (result["verdict"], shown) == ("✓ Correct.", "")


def test_an_earlier_answer_that_rebinds_a_name_breaks_a_later_one():
    answer = "def double(x):\n    return x * len([0, 0])"
    assert check("", answer)[0]["verdict"] == "✓ Correct."
    assert check("len = 5", answer)[0]["verdict"].startswith("✗ Your code stopped with TypeError")


def test_a_star_import_serves_later_answers():
    answer = "def double(x):\n    return int(sqrt(4)) * x"
    assert check("from numpy import *", answer)[0]["verdict"] == "✓ Correct."


def test_an_earlier_error_is_shown_beside_a_wrong_answer_but_is_not_its_verdict():
    result, shown = check("import absent", "def double(x):\n    return 5")
    assert result["verdict"].startswith("✗") and not result["needsJupyter"]
    assert shown.startswith("Answer 1.1, line 1: import absent")


def test_an_answer_cannot_change_a_given_name_for_the_check():
    assert check(f"{DOUBLE}\nlu = None")[0]["verdict"] == "✓ Correct."


def test_deleted_code_earns_no_tick():
    assert check(DOUBLE)[0]["verdict"] == "✓ Correct."
    assert "not answered yet" in check("")[0]["verdict"]


def test_an_answer_cannot_search_with_fingerprints():
    assert "Work this one out" in check("lu.checks.fingerprint(1)")[0]["verdict"]


def test_a_flood_of_prints_is_cut_short():
    result, shown = check(f"for i in range(20_000): print(i)\n{DOUBLE}")
    assert result["verdict"] == "✓ Correct."
    assert len(shown) < checking.MOST_PRINTED + 50
    assert shown.endswith("The rest is not shown.\n")


def test_without_npm_the_build_fails_unless_it_needs_no_editors(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ValueError, match="--no-editors"):
        third_party(tmp_path)
    exercises = Exercises({}, {})
    cells = MASTERS["01-knn"].student_copy.cells
    assert exercises.with_editors("exercises/01-knn.ipynb", cells) == cells
    assert not exercises.assets
    assert not [*tmp_path.iterdir()]  # so the next build tries again
