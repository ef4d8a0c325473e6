"""A question needs no metadata and no fingerprint."""

import copy

import nbformat
import pytest

from lecture_cli.masters import load_master
from lecture_cli.masters.fingerprints import with_fingerprints
from lecture_cli.masters.roles import is_figure
from lecture_utils.checks import fingerprint
from tests.course.clone import OWN, notebook_of
from tests.grading.test_grade import MASTERS


def loaded(notebook, tmp_path):
    nbformat.write(notebook, tmp_path / "own.ipynb")
    return load_master(tmp_path / "own.ipynb")


def test_the_text_gives_the_parts_and_the_points(tmp_path):
    figure = "fig, ax = lu.figure(('x', 'y'))"
    master = loaded(notebook_of([*OWN[:7], figure, *OWN[7:], ""]), tmp_path)
    assert [(q.title, q.points) for q in master.questions] == [
        ("Double", 3),
        ("Height", 1),
        ("Why", 2),
    ]
    assert [cell.source for cell in master.student_copy.cells if is_figure(cell)] == [figure]
    shown = "\n".join(cell.source for cell in master.student_copy.cells)
    assert "Double (3 points)\n" in shown
    assert not [word for word in ("secret", "8642", "73.25") if word in shown]


def test_copied_cells_need_no_new_ids_and_the_heading_sets_their_points(tmp_path):
    notebook = nbformat.read(MASTERS / "09-small.ipynb", 4)
    start = next(i for i, cell in enumerate(notebook.cells) if "Question 9.1" in cell.source)
    for cell in copy.deepcopy(notebook.cells[start : start + 3]):
        cell.id += "-copy"
        cell.source = cell.source.replace("9.1", "9.4").replace("Double", "Again (0.5 points)")
        notebook.cells.append(cell)
    first, *_, last = loaded(notebook, tmp_path).questions
    assert (first.answer.metadata.nbgrader.grade_id, first.points) == ("answer-9-1", 1)
    assert (last.answer.metadata.nbgrader.grade_id, last.points) == ("answer-9-4", 0.5)


@pytest.mark.parametrize(
    ("arguments", "hidden"),
    [
        ("lambda: k, 7", f'lambda: k, fingerprint="{fingerprint(7)}"'),
        ("lambda: k, (given + 1)", f'lambda: k, fingerprint="{fingerprint(7)}"'),
        (
            "lambda: k, expect='é', hint='a'",
            f"lambda: k, fingerprint=\"{fingerprint('é')}\", hint='a'",
        ),
        ("lambda: k, k, decimals=1", f'lambda: k, fingerprint="{fingerprint(0.3, 1)}", decimals=1'),
        (
            "lambda: [a, b], (1, 2)",
            f'lambda: [a, b], fingerprint={{"a": "{fingerprint(1)}", "b": "{fingerprint(2)}"}}',
        ),
        ("lambda: f(1), 7", None),
        ("lambda: k, lambda x: x > 0", None),
        ("lambda: k, fingerprint='abc'", None),
    ],
)
def test_a_value_that_is_the_answer_becomes_its_fingerprint(arguments, hidden):
    check = with_fingerprints(f"lu.check({arguments})", ["given = 6", "k = 1 / 3"])
    assert check == f"lu.check({hidden or arguments})"


def test_a_value_that_cannot_be_worked_out_names_its_question(clone):
    clone.edit("height, 73.25", "height, tall")
    with pytest.raises(ValueError, match="question 20.2, `tall` cannot .*NameError"):
        load_master(clone.root / "instructor" / "20-trees.ipynb")
