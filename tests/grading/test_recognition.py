"""The grader knows an assignment under any file name, though a question is in several."""

import copy
import json

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lecture_cli.course import read_course
from lecture_cli.grading.cells import read_cells
from lecture_cli.grading.recognition import Unclear, recognize, recognize_damaged
from lecture_cli.masters.assignments import course_masters
from tests.grading.test_grade import hand_in, table

NAMES = "week-1", "week-10", "20-trees"


@pytest.fixture
def masters(clone):
    return course_masters(read_course())


def cells_of(notebook):
    return read_cells(json.dumps(notebook).encode())


def rebuilt(*labels):
    return cells_of(new_notebook(cells=[new_code_cell(f"# Answer {x}\n1") for x in labels]))


def solved(master):
    notebook = copy.deepcopy(master.student_copy)
    answers = {question.answer.id: question.solution for question in master.questions}
    for cell in notebook.cells:
        if cell.id in answers:
            cell.source = answers[cell.id] if cell.cell_type == "code" else f"{cell.source} So."
    return notebook


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("lost", ["nothing", "title", "metadata", "metadata and ids"])
def test_its_cells_overrule_its_files_name(name, lost, masters):
    notebook = solved(masters[name])
    notebook.cells = notebook.cells[lost == "title" :]
    for cell in notebook.cells:
        cell.metadata = {} if "metadata" in lost else cell.metadata
        cell.id = "x" if "ids" in lost else cell.id
    for other in NAMES:
        assert recognize(cells_of(notebook), masters, f"{other}.ipynb") == name


@pytest.mark.parametrize("name", NAMES)
def test_a_pasted_answer_does_not_make_it_another(name, masters):
    notebook = solved(masters[name])
    notebook.cells += [masters[x].questions[0].answer for x in NAMES]
    assert recognize(cells_of(notebook), masters) == name


@pytest.mark.parametrize("name", ["week-10", "20-trees"])
def test_it_is_not_graded_as_the_only_one_asked_for(name, masters):
    assert recognize(cells_of(solved(masters[name])), {"week-1": masters["week-1"]}) is None


def test_it_outlasts_a_change_of_every_question(masters, clone):
    clone.edit('"20.2" = 1.5, "20.1" = 2', '"20.3" = 1', "course.toml")
    assert recognize(cells_of(solved(masters["week-1"])), course_masters(read_course())) == "week-1"


def test_a_rebuilt_notebook_goes_by_its_name_or_its_questions_and_is_never_guessed(masters):
    assert recognize(rebuilt("20.1", "20.2"), masters) == "week-1"
    assert recognize(rebuilt("20.1", "20.2", "20.3"), masters) == "20-trees"
    assert recognize(rebuilt("20.1"), masters, "my Week-10 (1).ipynb") == "week-10"
    with pytest.raises(Unclear, match="week-1 or week-10"):
        recognize(rebuilt("20.1"), masters, "Untitled.ipynb")


@pytest.mark.parametrize("name", NAMES)
def test_a_file_that_is_cut_off_keeps_its_assignment(name, masters):
    assert (
        recognize_damaged(json.dumps(solved(masters[name])).encode()[:-200], masters, "a") == name
    )


@pytest.mark.slow
def test_each_is_marked_out_of_its_own_total_with_the_courses_table(masters, lecture, tmp_path):
    hand_in(tmp_path / "in", "ada", solved(masters["week-1"]), "Untitled.ipynb")
    hand_in(tmp_path / "in", "ada", solved(masters["week-10"]), "week-1.ipynb")
    lecture("grade", tmp_path / "in", "--out", tmp_path / "book")
    rows = table(tmp_path / "book" / "grades.csv")
    marks = {row["assignment"]: (row["score"], row["max_score"]) for row in rows}
    assert marks == {"week-1": ("3.5", "3.5"), "week-10": ("1", "1")}
