"""Finding a student's work in a notebook that has been edited, stripped or rebuilt."""

import copy
import json
import threading

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.utils import compute_checksum

from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.recognition import recognize
from lecture_cli.grading.running import Limits, run
from lecture_cli.masters import load_masters
from tests.grading.test_grade import DOUBLE, MASTERS, PROSE, cell, pasted, solved

ALL = load_masters(MASTERS) | load_masters(MASTERS.parents[2] / "instructor")
SMALL = ALL["09-small"]


def work_in(notebook):
    return find_work(read_cells(json.dumps(notebook).encode()), SMALL)


def insert_below(notebook, grade_id, new):
    notebook.cells.insert(notebook.cells.index(cell(notebook, grade_id)) + 1, new)


@pytest.mark.parametrize("name", ALL)
def test_every_exercise_is_recognized_from_its_text_alone(name):
    cells = [{"cell_type": c.cell_type, "source": c.source} for c in ALL[name].student_copy.cells]
    assert recognize(read_cells(json.dumps({"cells": cells}).encode()), ALL) == name


def test_answers_are_found_with_neither_marker_nor_metadata():
    notebook = pasted()
    for each in notebook.cells:
        if "Answer 9." in each.source:
            each.source = each.source.partition("\n")[2]
    work = work_in(notebook)
    assert (work.code["9.1"], work.answers["9.1"], work.answers["9.3"]) == ([DOUBLE], DOUBLE, PROSE)
    assert work.repairs == ["answer found without its metadata: 9.1, 9.2, 9.3"]


def test_only_the_answer_cells_were_pasted():
    notebook = pasted()
    notebook.cells = [each for each in notebook.cells if "Answer 9." in each.source][::-1]
    assert work_in(notebook).answers == work_in(solved()).answers


def test_a_written_answer_in_a_new_cell_or_in_the_question_itself():
    below, inside = solved(prose="YOUR ANSWER HERE"), solved(prose="YOUR ANSWER HERE")
    below.cells.append(new_markdown_cell(PROSE))
    cell(inside, "question-9-3").source += f"\n\n{PROSE}"
    assert work_in(below).answers["9.3"] == work_in(inside).answers["9.3"] == PROSE


@pytest.mark.parametrize("place", ["question-9-1", "answer-9-1", "check-9-1"])
def test_a_coded_answer_in_a_new_cell_beside_the_untouched_one(place):
    notebook = solved()
    cell(notebook, "answer-9-1").source = SMALL.questions[0].answer.source
    insert_below(notebook, place, new_code_cell(DOUBLE))
    work = work_in(notebook)
    assert (work.code["9.1"], work.answers["9.1"]) == ([DOUBLE], DOUBLE)


def as_released_earlier(notebook, grade_id, source):
    old = cell(notebook, grade_id)
    old.source = source
    old.metadata.nbgrader.checksum = compute_checksum(old)


@pytest.mark.parametrize("prose", [PROSE, ""])
def test_cells_reworded_since_the_release_are_neither_answers_nor_repairs(prose):
    notebook = solved(prose=prose)
    as_released_earlier(notebook, "question-9-3", "## Question 9.3: Why?\n\nThe old wording.")
    as_released_earlier(notebook, "check-9-1", "lu.check(lambda: double(5), 10)")
    notebook.cells.append(copy.deepcopy(cell(notebook, "setup-9")))
    notebook.cells[-1].metadata.nbgrader.grade_id = "given-9-3"
    as_released_earlier(notebook, "given-9-3", "# Old given code\nx = 1")
    work = work_in(notebook)
    assert (work.answers["9.3"], work.repairs) == (prose, [])


def text(source):
    return new_markdown_cell(source)


def tagged(source):
    """What splitting or duplicating the answer cell makes: a cell with its metadata."""
    return cell(solved(), "answer-9-3") | {"source": source}


@pytest.mark.parametrize(
    ("prose", "below", "answer"),
    [
        ("YOUR ANSWER HERE", [new_code_cell("# One,\n#two.")], "One,\ntwo."),
        ("One.", [new_code_cell("# Answer 9.3\n# Two.")], "One.\n\nTwo."),
        ("", [new_code_cell("It isn't the mean.")], "It isn't the mean."),
        ("", [new_code_cell("x = 1  # One.")], "````\nx = 1  # One.\n````"),
        ("", [new_code_cell('"""One."""')], '````\n"""One."""\n````'),
        ("(a) A", [text("(b) B"), new_code_cell("# (c) C")], "(a) A\n\n(b) B\n\n(c) C"),
        ("(a) A", [tagged("(b) B"), tagged("(c) C")], "(a) A\n\n(b) B\n\n(c) C"),
        ("A", [tagged("**Answer 9.3** B"), text("**Answer 9.3 (c)** C")], "A\n\nB\n\n**(c)** C"),
        ("A", [text("### Answer 9.3b\nB"), text("## Question 9.3 (c)\nC")], "A\n\nb\nB\n\nC"),
        ("A draft", [tagged("**Answer 9.3**\n\nA draft, finished.")], "A draft, finished."),
        ("YOUR ANSWER HERE", [new_code_cell(""), text("")], ""),
    ],
)
def test_all_of_a_written_answer_reaches_the_marker(prose, below, answer):
    notebook = solved(prose=prose)
    notebook.cells += below
    assert work_in(notebook).answers["9.3"] == answer


def test_one_part_typed_into_the_question_and_one_into_the_answer():
    notebook = solved(prose="(b) B")
    cell(notebook, "question-9-3").source += "\n\n(a) A"
    assert work_in(notebook).answers["9.3"] == "(a) A\n\n(b) B"


@pytest.mark.parametrize("stray", [text("An outlier."), new_code_cell("# An outlier.")])
def test_text_under_another_question_keeps_a_blank_answer_from_a_final_zero(stray):
    blank, answered = solved(prose="YOUR ANSWER HERE"), solved()
    for notebook in blank, answered:
        notebook.cells.insert(0, text("Student A"))
        insert_below(notebook, "check-9-2", stray)
    assert work_in(blank).answers["9.3"] == "An outlier."
    assert "text from elsewhere" in work_in(blank).repairs[0]
    assert work_in(answered).answers["9.3"] == PROSE


def test_comments_in_a_next_code_cell_that_belongs_to_another_question():
    notebook = solved(f"# An outlier.\n{DOUBLE}", prose="")
    notebook.cells = notebook.cells[-2:] + notebook.cells[1:-2]
    assert work_in(notebook).answers["9.3"] == "An outlier."


def test_a_notebook_from_the_website_saved_by_colab_grades_like_any_other():
    notebook = solved()
    set_up = "try:\n    import lecture_utils\nexcept ImportError:\n    %pip install absent"
    notebook.cells[:0] = [text("<a href='x'>Open in Colab</a>"), new_code_cell(set_up)]
    for number, each in enumerate(notebook.cells):
        del each["id"]
        each.metadata = {"id": f"Xy{number}", "colab": {}}
    work, usual = work_in(notebook), work_in(solved())
    assert (work.answers, work.repairs) == (usual.answers, [])
    limits = Limits(60, 2048), threading.Event()
    assert run(work, SMALL, *limits) == run(usual, SMALL, *limits)


def test_a_label_with_two_digits_is_not_taken_for_another(tmp_path):
    source = (MASTERS / "09-small.ipynb").read_text(encoding="utf-8")
    for name, labels in ("01", ["1.1", "1.2", "1.3"]), ("10", ["10.1", "10.2", "10.10"]):
        renumbered = source.replace("-9-", f"-{name}-")
        for old, new in zip(["9.1", "9.2", "9.3"], labels):
            renumbered = renumbered.replace(f" {old}", f" {new}")
        (tmp_path / f"{name}.ipynb").write_text(renumbered, encoding="utf-8")
    masters = load_masters(tmp_path)
    cells = read_cells((tmp_path / "10.ipynb").read_bytes())
    assert recognize(cells, masters) == "10"
    work = find_work(cells, masters["10"])
    assert "outlier" in work.answers["10.10"]
    outcomes = run(work, masters["10"], Limits(60, 2048), threading.Event())
    assert {label: x.score for label, x in outcomes.items()} == {"10.1": 1, "10.2": 2}


def test_a_deleted_answer_is_reported():
    notebook = solved()
    notebook.cells.remove(cell(notebook, "answer-9-2"))
    assert work_in(notebook).repairs == ["no answer cell found: 9.2"]
    notebook.cells.remove(cell(notebook, "check-9-2"))  # as if the question were added later
    assert work_in(notebook).repairs == ["no answer cell found: 9.2"]


@pytest.mark.parametrize(
    "note",
    [new_markdown_cell("## Answer 9.1\nI add x to x."), new_code_cell("# Answer 9.1\ndouble(3)")],
)
@pytest.mark.parametrize("place", ["question-9-1", "answer-9-1", "check-9-1"])
def test_a_note_headed_like_the_answer_does_not_replace_it(note, place):
    notebook = solved()
    insert_below(notebook, place, note)
    work = work_in(notebook)
    assert work.answers["9.1"] == f"# Answer 9.1\n{DOUBLE}"
    assert work.answers["9.1"] in work.code["9.1"]
    assert not work.repairs


def test_a_last_copy_that_sets_several_names_at_once_counts():
    notebook, last = solved(), "# Answer 9.1\nhalf, double = 1, 2"
    notebook.cells.append(new_code_cell(last))
    assert work_in(notebook).code["9.1"] == [last]


def test_added_cells_help_and_scratch_work_does_no_harm():
    notebook = solved("def double(x): return operator.add(x, x)")
    insert_below(notebook, "setup-9", new_code_cell("import operator"))
    insert_below(notebook, "check-9-1", new_code_cell("double = None\nimport statistics"))
    insert_below(notebook, "check-9-2", new_code_cell("import os; os._exit(0)"))
    cell(notebook, "answer-9-2").source = "mean = statistics.mean"
    outcomes = run(work_in(notebook), SMALL, Limits(60, 2048), threading.Event())
    assert [outcome.score for outcome in outcomes.values()] == [1, 2]


def test_helpers_below_an_answer_serve_it_and_replace_nothing():
    notebook = solved("def double(x): return plus(x, same(x))")
    insert_below(notebook, "setup-9", new_code_cell("def same(x): return x"))
    last = """%time 1
import not_installed
from operator import add
def plus(a, b): return add(a, b)
def same(x): return 0
def sum(xs): return 0
def mean(xs): return 0"""
    notebook.cells.append(new_code_cell(last))
    outcomes = run(work_in(notebook), SMALL, Limits(60, 2048), threading.Event())
    assert [outcome.score for outcome in outcomes.values()] == [1, 2]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_by_a_windows_editor(encoding):
    text = json.dumps(solved(), ensure_ascii=False)
    saved = text.replace("\\n", "\\r\\n").encode(encoding)
    assert read_cells(saved) == read_cells(text.encode())


@pytest.mark.parametrize(
    "content", [b"", b"%PDF\xe2", b"<html>", b"[]", b'{"cells": 1}', b'{"cells": [1]}']
)
def test_what_is_not_a_notebook_says_so(content):
    with pytest.raises(ValueError, match="not a notebook( despite its name)?$"):
        read_cells(content)
