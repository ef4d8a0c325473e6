"""Whatever is typed on an exercise page, in whatever order, a tick earns its marks or a review."""

import random

import pytest
from playwright.sync_api import expect

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.main import main
from tests.course.test_exercises import ROOT
from tests.site.test_exercise_pages import (
    CODED,
    FIRST,
    TICK,
    Box,
    address,  # noqa: F401
    download,
    has_ticks,
    load,
    visit,
)

CART = next(question for question in CODED if question.label == "1.3")
USES_SUM = "# Answer 1.3\ncart_prediction = sum([5, 10, 12]) / 3"
# Each is added to a model answer. Some break this answer or a later one, here or in the grader.
EDITS = [
    "",
    "",
    "sum = len = min = range = 0",
    "np = None",
    "from numpy import *",
    "np.argsort = np.sort",
    "import js",  # which only the page has
    'print(f"{"only Python 3.12 and later read this"}")',
    "def (",
]


@pytest.fixture
def page(address, chromium):  # noqa: F811
    return visit(chromium.new_context(), address)


def settle(page):
    page.locator("h1").click()
    expect(page.locator(".lu-waiting").filter(has_text="checked again")).to_have_count(0)
    expect(page.locator(".lu-stop:visible")).to_have_count(0)


def graded(folder):
    places = folder / "in", "--out", folder / "book", "--masters", ROOT / "instructor"
    assert main(["grade", *map(str, places)]) == 0
    return {record.student: record for record in Gradebook(folder / "book").in_order()}


def test_each_tick_earns_its_marks_or_a_review(page, tmp_path):
    rng, ticked = random.Random(0), {}
    for student in "abcdef":  # each goes on from the one before
        for question in rng.choices(CODED, k=5):
            box, code = Box(page, question), f"{question.solution}\n{rng.choice(EDITS)}"
            if rng.random() < 0.8:
                box.check(code).not_to_be_empty()
            else:
                box.editor.fill(code)
        settle(page)
        ticked[student] = {x.label for x in CODED if Box(page, x).status.text_content() == TICK}
        download(page, tmp_path / "in" / student)
    records = graded(tmp_path)
    assert sum(map(len, ticked.values())) >= 6
    for student, labels in ticked.items():
        for result in (x for x in records[student].results if x.label in labels):
            is_reviewed = records[student].review_reason and result.review_reason
            assert result.score == result.points or is_reviewed, (student, result.label)


def test_a_tick_that_the_grader_cannot_confirm_goes_to_review(page, tmp_path):
    Box(page, CART).check(
        "# Answer 1.3\nimport sys\ncart_prediction = 9 * ('pyodide' in sys.modules)"
    )
    expect(Box(page, CART).status).to_have_text(TICK)
    download(page, tmp_path / "in" / "a")
    record = graded(tmp_path)["a"]
    assert "1.3 showed a tick" in record.review_reason and record.score is None


def test_a_later_tick_follows_the_answers_above_it(page, address, chromium, tmp_path):  # noqa: F811
    first, cart = Box(page, FIRST), Box(page, CART)
    cart.check(USES_SUM).to_have_text(TICK)
    first.editor.fill(f"{FIRST.solution}\nsum = 0")
    expect(cart.status).to_be_empty()
    first.press("Check")
    expect(cart.status).to_contain_text("TypeError")
    assert download(page, tmp_path).read_text(encoding="utf-8").count(TICK) == 1
    first.check(FIRST.solution).to_have_text(TICK)
    expect(cart.status).to_have_text(TICK)

    elsewhere = visit(chromium.new_context(), address)
    load(elsewhere, download(page, tmp_path)).to_contain_text("Loaded 2 answers")
    has_ticks(elsewhere, 2)


def test_a_deleted_line_no_longer_acts(page):
    box = Box(page, CART)
    for deleted, sees_it in [
        ("np.random.seed = 1", "np.random.seed(1)"),
        ("np.seterr(all='raise')", "np.float64(1) / 0"),
        ("lu.RegressionProblem.mark = 1", "assert not hasattr(lu.RegressionProblem, 'mark')"),
        ("import os; os.environ['MARK'] = '1'", "import os; assert 'MARK' not in os.environ"),
        ("open('mine.txt', 'w').close()", "import os; assert not os.path.exists('mine.txt')"),
        ("import os; os.chdir('/')", "import os; assert os.getcwd() != '/'"),
    ]:
        for line in deleted, sees_it:
            box.check(f"# Answer 1.3\n{line}\ncart_prediction = 9").to_have_text(TICK)


def test_an_error_does_not_spoil_the_next_check(page):
    box, errors = Box(page, CART), []
    page.on("pageerror", lambda error: errors.append(error))
    box.check("1 / 0").to_contain_text("ZeroDivisionError")
    box.check("cart_prediction = 9").to_have_text(TICK)
    assert errors == []


def test_answers_with_no_seed_draw_new_numbers(page):
    box, drawn = Box(page, CART), set()
    for blanks in "", " ":
        box.check(f"print(np.random.rand())\ncart_prediction = 9{blanks}").to_have_text(TICK)
        drawn.add(box.root.get_by_role("log").text_content())
    assert len(drawn) == 2
