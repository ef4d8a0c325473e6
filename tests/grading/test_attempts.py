"""Nothing lowers or drops a mark unless the instructor asks. The terminal says what was kept."""

import itertools
import json
import random
import shutil
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pytest

from lecture_cli.grading import grade as grading
from lecture_cli.grading.gradebook import Gradebook, opened
from lecture_cli.grading.records import Record
from lecture_cli.grading.running import Limits, NeedsReview
from lecture_cli.masters import load_masters
from tests.grading.quick import ONE, TWO, notebook
from tests.grading.test_grade import MASTERS, PROSE, snapshot

FILE = f"{ONE}.ipynb"
GOOD, BLANK, WORSE = notebook(), notebook(work=False), notebook(right=False, prose="Other words.")
A = "--student", "a", "--assignment", ONE


@pytest.fixture
def marked(term):
    term.grade("first", {f"a/{FILE}": GOOD})
    term.mark({"a": 3}, comment="Well put.")
    term.grade("first")
    assert term.column() == {"a": "6"}
    return term


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        (FILE, BLANK, "it is blank"),
        (FILE, GOOD[:-300], "cut off"),
        (FILE, "", "cut off"),
        (FILE, GOOD.replace("x + x", "os._exit(0)"), "Python crashed"),
        (FILE, '{"cells": []}', "none of the questions"),
        (FILE, WORSE, "its total is lower, at most 5"),
        (FILE, notebook(prose=""), "its total is lower, at 3"),
    ],
    ids=["blank", "cut off", "empty", "crash", "chapter", "lower", "no prose"],
)
def test_a_worse_attempt_is_kept_but_displaces_nothing(marked, name, content, reason):
    said = marked.grade("second", {f"a/{name}": content})
    assert marked.column() == {"a": "6"}
    assert "kept attempt 1 (3 of 3)" in said and reason in said
    assert reason in marked.column("note")["a"]
    assert (marked.book / "hand-ins/a" / FILE).read_text() == GOOD
    kept = [path.read_text() for path in sorted(marked.book.glob("attempts/a/*/*.ipynb"))]
    assert kept == [GOOD, content] if content else [GOOD]


@pytest.mark.parametrize(
    ("first", "second", "student"),
    [
        ("a_1001_55001_{}", "a_1001_56001_{}", "a_1001"),
        ("A_301_assignsubmission_file/{}", "A_402_assignsubmission_file/{}", "A"),
        ("W1_a_attempt_2026-09-05-10-00-00_{}", "W2_a_attempt_2026-09-12-10-00-00_{}", "a"),
    ],
)
@pytest.mark.parametrize("mistake", [BLANK, notebook(prose="Improved.")], ids=["blank", "redone"])
def test_last_weeks_notebook_uploaded_this_week(term, first, second, student, mistake):
    term.grade("1.zip", {first.format(FILE): GOOD})
    term.mark({student: 3})
    other = second.replace("a_", "b_").replace("A_", "B_").replace("01_", "02_")
    said = term.grade(
        "2.zip", {second.format(FILE): mistake, other.format("x.ipynb"): notebook(week=2)}
    )
    assert f"'{student}' handed in {ONE}, and not {TWO}" in said
    for _ in "now", "after grading week 1 again":
        assert term.column() == {student: "6"}
        term.grade("1.zip")


@pytest.mark.parametrize(("mark", "counts"), [(3, "New words."), (1, PROSE)])
def test_a_changed_answer_has_no_total_until_it_has_a_mark_of_its_own(marked, mark, counts):
    for _ in range(2):
        assert "to mark: 1" in marked.grade("second", {f"a/{FILE}": notebook(prose="New words.")})
        assert marked.column() == marked.column("written_score") == {"a": ""}
    old, new = marked.sheet()
    assert (old["mark"], new["answer"], new["mark"], new["comment"]) == (
        3,
        "New words.",
        None,
        None,
    )
    assert f"you gave 3 to: {PROSE}" in new["recheck"]
    assert "Well put." not in (marked.book / f"feedback/a/{ONE}.html").read_text("utf-8")
    marked.mark({"a": mark})
    marked.grade("first")
    assert marked.column() == {"a": "6"}
    assert json.dumps(counts)[1:-1] in (marked.book / "hand-ins/a" / FILE).read_text()


@pytest.mark.parametrize(("mark", "total"), [(3, "5"), (0.5, "3")])
def test_an_attempt_that_loses_on_code_but_adds_an_answer_reaches_the_marker(term, mark, total):
    term.grade("first", {f"a/{FILE}": notebook(prose="")})
    assert term.column() == {"a": "3"}
    term.grade("second", {f"a/{FILE}": WORSE})
    assert term.column() == {"a": ""}
    assert "Other words." in (term.book / "marking.html").read_text("utf-8")
    term.mark_answers({"Other words.": mark})
    term.grade("first")
    assert term.column() == {"a": total}


@pytest.mark.parametrize("seed", range(6))
def test_the_best_total_counts_whenever_the_marking_is_done(term, seed):
    rng, marks, best = random.Random(seed), {"Poor.": 0.5, "Fair.": 2, "Good.": 3}, 0
    for i in rng.sample(range(4), 4):
        right, prose = rng.random() < 0.5, rng.choice(["", *marks])
        term.grade(f"{i}.zip", {f"a_1001_5500{i}_{FILE}": notebook(right=right, prose=prose)})
        best = max(best, 2 + right + marks.get(prose, 0))
        assert term.column()["a_1001"] in ("", f"{best:g}")
        if rng.random() < 0.4:
            term.mark_answers(marks)
    term.mark_answers(marks)
    term.grade("0.zip")
    assert term.column() == {"a_1001": f"{best:g}"}


def test_an_answer_that_can_no_longer_count_needs_no_mark(term):
    term.grade("in", {f"a/{FILE}": WORSE, "a/z.ipynb": GOOD})
    term.mark_answers({PROSE: 3})
    assert "to mark: 0" in term.grade("in")
    assert term.column() == {"a": "6"}
    assert [row["answer"] for row in term.sheet() if "needs no mark" in str(row)] == [
        "Other words."
    ]


def test_a_master_can_have_the_last_attempt_with_work_count(term):
    masters = {ONE: replace(load_masters(term.masters)[ONE], last_attempt_counts=True)}
    uploads = [(GOOD, "3"), (WORSE, "2"), (BLANK, "2"), (GOOD[:-99], ""), (GOOD + "\n", "3")]
    for i, (content, score) in enumerate(uploads):
        term.download(f"{i}.zip", {f"a_1001_5500{i}_{FILE}": content})
        grading.grade(term.root / f"{i}.zip", term.book, masters, Limits(60, 2048), 1)
        term.attempts("--assignment", ONE, "--confirm")  # a command that reads no master
        assert term.column("score") == {"a_1001": score}


@pytest.mark.parametrize("cure", ["choose", "mend"])
def test_a_later_attempt_that_crashed_holds_back_a_total_that_it_could_beat(term, cure):
    term.grade("first", {f"a/{FILE}": notebook(right=False, prose="")})
    term.grade("unreadable", {f"a/{FILE}": GOOD[:-300]})
    assert term.column() == {"a": "2"}
    crashed = notebook(prose="").replace("x + x", "os._exit(0)")
    assert "may count" in term.grade("second", {f"a/{FILE}": crashed})
    assert (term.column(), term.column("status")) == ({"a": ""}, {"a": "needs review"})
    assert "no score to confirm" in term.attempts(*A, "--confirm", code=1)
    if cure == "choose":
        term.attempts(*A, "--use", "1")
    else:
        term.grade("mended", {f"a/{FILE}": crashed.replace("os._exit(0)", "x")})
    assert term.column() == {"a": "2"}


def test_a_pdf_can_be_marked_by_adjusting_each_question(term):
    term.grade("1.zip", {"a_1001_55009_answers.pdf": "%PDF", f"b_1002_55010_{FILE}": GOOD})
    for label, points in ("9.1", 0), ("9.2", 2), ("9.3", 1):
        who = "--student", "a_1001", "--assignment", ONE
        term.adjust(*who, "--question", label, "--points", points, "--why", "From the PDF.")
    assert term.column()["a_1001"] == "3"


def test_a_pdf_displaces_nothing(term):
    term.grade("1.zip", {f"a_1001_55001_{FILE}": GOOD})
    term.grade("2.zip", {"a_1001_55009_answers.pdf": "%PDF", f"b_1002_55010_{FILE}": GOOD})
    assert term.column("score") == {"a_1001": "3", "b_1002": "3"}


def test_the_instructor_chooses_and_each_attempt_keeps_its_mark(marked):
    marked.grade("second", {f"a/{FILE}": WORSE})
    assert "attempt 1 (3 of 3), 09-small.ipynb, COUNTS\n  attempt 2 (2 of 3)" in marked.attempts()
    assert "to mark: 1" in marked.attempts(*A, "--use", "2")
    assert marked.column() == {"a": ""}
    marked.mark({"a": 1})
    assert "the instructor chose" in marked.grade("first")
    assert marked.column() == {"a": "3"}
    assert (marked.book / "hand-ins/a" / FILE).read_text() == WORSE
    marked.attempts(*A, "--use", "1")
    assert marked.column() == {"a": "6"}
    assert "Well put." in (marked.book / f"feedback/a/{ONE}.html").read_text("utf-8")


def test_the_last_attempt_can_count_for_a_whole_class(term):
    term.grade("first", {f"{x}/{FILE}": GOOD for x in "abc"})
    term.grade("second", {f"a/{FILE}": WORSE, f"b/{FILE}": BLANK})
    for _ in range(2):
        term.attempts("--assignment", ONE, "--use", "latest")
        term.grade("first")
        assert term.column("score") == {"a": "2", "b": "3", "c": "3"}


def test_a_choice_that_cannot_be_made_is_refused(marked):
    before = snapshot(marked.book)
    for options, reason in [
        ((*A, "--use", "7"), "Use 1 or latest"),
        (("--use", "1"), "Give --assignment"),
        (("--student", "z"), "no such hand-in"),
        (("--assignment", "1"), f"It has {ONE}"),
        (("--student", "a", "--withdraw"), "Give --assignment"),
    ]:
        assert reason in marked.attempts(*options, code=1)
    assert "not a gradebook" in marked.command("attempts", marked.root, code=1)
    assert snapshot(marked.book) == before


def test_a_better_attempt_counts_and_the_first_stays_on_file(term):
    term.grade("first", {f"a/{FILE}": WORSE})
    term.mark({"a": 0})
    assert "attempt 2 (3 of 3) now counts" in term.grade("second", {f"a/{FILE}": GOOD})
    assert (term.book / f"attempts/a/{ONE}/1.ipynb").read_text() == WORSE


def test_downloads_may_be_graded_in_any_order(term):
    term.grade("2.zip", {f"a_1001_55009_{FILE}": notebook(prose="Second.")})
    term.mark({"a_1001": 3})
    assert "it is older" in term.grade("1.zip", {f"a_1001_55001_{FILE}": notebook(prose="First.")})
    assert "Second." in (term.book / "hand-ins/a_1001" / FILE).read_text()


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_no_order_of_grading_lowers_a_score(term, order):
    uploads, best = [(WORSE, 2), (GOOD, 3), (BLANK, 0)], 0
    for i in order:
        term.grade(f"{i}.zip", {f"a_1001_5500{i}_{FILE}": uploads[i][0]})
        best = max(best, uploads[i][1])
        assert term.column("score") == {"a_1001": str(best)}


@pytest.mark.parametrize("order", [(1, 2), (2, 1)], ids=str)
def test_moodles_downloads_may_be_graded_in_any_order(term, order):
    for day in order:
        files = {f"A_301_assignsubmission_file/{FILE}": notebook(prose=f"Draft {day}.")}
        term.download(f"{day}.zip", files, date=(2026, 9, day, 12, 0, 0))
        term.grade(f"{day}.zip")
    assert "Draft 2." in (term.book / "hand-ins/A" / FILE).read_text()


def test_a_corrected_master_reaches_the_hand_ins_of_other_downloads(marked):
    marked.grade("late", {f"b/{FILE}": GOOD})
    marked.edit_master('"points": 2', '"points": 10')
    marked.grade("first")
    assert marked.column("score") == {"a": "11", "b": "11"}


def test_a_file_that_may_hold_work_is_not_hidden_by_a_blank(term):
    term.grade("in", {f"a/{FILE}": BLANK, "a/z.ipynb": GOOD[:-300]})
    assert term.column("status") == {"a": "needs review"}


@pytest.mark.parametrize("again", [GOOD, GOOD + "\n"], ids=["same file", "same answers"])
def test_work_that_came_on_time_is_not_made_late(term, again):
    term.grade("1.zip", {f"a_1001_55001_{FILE}": GOOD, f"b_LATE_1002_55002_{FILE}": GOOD[:-99]})
    term.grade("2.zip", {f"a_LATE_1001_55009_{FILE}": again})
    term.grade("mended", {f"b_1002/{FILE}": GOOD, f"c/{FILE}": GOOD})
    assert term.column("late") == {"a_1001": "no", "b_1002": "yes", "c": ""}
    term.grade("extended.zip", {f"d_LATE_1004_55004_{FILE}": GOOD})
    term.grade("extended.zip", {f"d_1004_55004_{FILE}": GOOD})
    assert term.column("late")["d_1004"] == "no"


@pytest.mark.parametrize(
    ("old", "new", "cost", "accepted"),
    [
        ("expect=23375", "expect=0", "it scores 1, not 3", "4"),
        ('"points": 2', '"points": 1', "it scores 2, not 3", "5"),
        (" 9.3", " 9.4", "no written answer to 9.3", None),
    ],
)
def test_grading_again_lowers_nothing_until_accepted(marked, old, new, cost, accepted):
    marked.edit_master(old, new)
    for _ in range(2):
        said = marked.grade("first")
        assert marked.column() == {"a": "6"}
        assert cost in said and "--accept-lower" in said
    assert f"Accepted the lower result for 'a', {ONE}" in marked.grade(
        "first", {}, "--accept-lower"
    )
    assert marked.column() != {"a": "6"} and accepted in (None, marked.column()["a"])
    assert "--accept-lower" not in marked.grade("first")


def test_a_written_question_that_is_now_worth_less_than_its_mark(marked):
    marked.edit_master('"points": 3', '"points": 2')
    assert "worth 2, below its mark of 3" in marked.grade("first")
    assert marked.column() == {"a": "6"}
    marked.mark({"a": 2})
    marked.grade("first")
    assert (marked.column(), marked.column("max_total")) == ({"a": "5"}, {"a": "5"})


def test_a_run_that_breaks_down_never_blanks_a_score(marked, monkeypatch):
    def run(*_):
        raise NeedsReview("it used more than 1 MB of memory")

    monkeypatch.setattr(grading, "run", run)
    assert "more than 1 MB" in marked.grade("first", {}, "--memory", "1", "--accept-lower")
    assert marked.column() == {"a": "6"}


def test_a_missing_sheet_stops_the_run(marked):
    (marked.book / "written.xlsx").rename(marked.root / "written.xlsx")
    before = snapshot(marked.book)
    assert "Put it back" in marked.grade("late", {f"b/{FILE}": GOOD}, code=1)
    assert snapshot(marked.book) == before
    marked.grade("late", {}, "--new-sheet")
    assert marked.column() == {"a": "6", "b": ""}
    assert "Well put." in (marked.book / f"feedback/a/{ONE}.html").read_text("utf-8")


@pytest.mark.parametrize("accident", ["cell cleared", "row deleted", "older copy"])
def test_a_mark_that_goes_from_the_sheet_is_put_back(term, accident):
    sheet = term.book / "written.xlsx"
    term.grade("first", {f"a/{FILE}": GOOD})
    shutil.copy(sheet, term.root)
    term.mark({"a": 2.5})
    term.grade("first")
    if accident == "cell cleared":
        term.mark({"a": None})
    elif accident == "older copy":
        shutil.copy(term.root / "written.xlsx", sheet)
    else:
        workbook = openpyxl.load_workbook(sheet)
        workbook.active.delete_rows(2)
        workbook.save(sheet)
    assert "were put back" in term.grade("first")
    assert term.column() == {"a": "5.5"}
    assert openpyxl.load_workbook(sheet).active["E2"].value == 2.5


def test_a_mark_can_be_lowered_or_taken_off_on_purpose(marked):
    marked.mark({"a": 0})
    assert "from 3 to 0" in marked.grade("first")
    assert marked.column() == {"a": "3"}
    for typed in "?", None:
        marked.mark({"a": typed})
        marked.grade("first")
        assert marked.column() == {"a": ""}


@pytest.mark.parametrize("by_command", [False, True])
def test_a_withdrawn_hand_in_leaves_no_feedback_and_no_rival(marked, by_command):
    if by_command:
        marked.attempts(*A, "--withdraw")
    else:
        (marked.book / f"records/a/{ONE}.json").unlink()
    assert "does not count" in marked.grade("other", {f"b/{FILE}": GOOD})
    assert [path.parent.name for path in marked.book.glob("feedback/*/*")] == ["b"]
    for _ in range(2):
        marked.grade("second", {f"a/{FILE}": WORSE})
        assert marked.column("score") == {"a": "2", "b": "3"}
    assert (marked.book / f"attempts/a/{ONE}/1.ipynb").read_text() == GOOD


@pytest.mark.slow
def test_a_second_run_waits_its_turn_and_keeps_the_rows_of_the_first(term):
    term.download("in", {f"b/{FILE}": GOOD[:-99]})
    command = [sys.executable, "-c", "from lecture_cli.main import main; exit(main())", "grade"]
    command += [term.root / "in", "--out", term.book, "--masters", MASTERS]
    with opened(term.book) as book:
        second = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        assert "Another run" in second.stdout.readline()
        book.save(Record("a", ONE, review_reason="cut off"), b"")
    second.communicate()
    assert second.returncode == 0
    assert list(term.column()) == [x.student for x in Gradebook(term.book).in_order()] == ["a", "b"]
