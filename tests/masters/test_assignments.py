"""An assignment holds its questions, with its points and the given code that they need."""

import contextlib
import io
from dataclasses import replace

import nbformat
import pytest

from lecture_cli.course import Assignment, read_course
from lecture_cli.masters import load_master
from lecture_cli.masters.assignments import course_masters
from lecture_cli.masters.names import needed, renamed
from tests.course.clone import OWN, notebook_of


def composed(**assignments):
    made = {x: Assignment(x, dict.fromkeys(labels, 1)) for x, labels in assignments.items()}
    return course_masters(replace(read_course(), assignments=made))


def text_of(notebook):
    return "\n".join(cell.source for cell in notebook.cells)


def solve(master):
    """Run the model answers, and only then the tests, as after Run All."""
    names = {}
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        for question in master.questions:
            for source in *question.given, question.solution * bool(question.check):
                exec(source, names)
        for question in (q for q in master.questions if q.check):
            exec(f"{question.check.source}\n{question.hidden}", dict(names))
    assert printed.getvalue().count("✓") == sum(bool(q.check) for q in master.questions)


def test_it_has_its_own_order_points_and_given_code(clone):
    masters = course_masters(read_course())
    assert [(q.label, q.points) for q in masters["week-1"].questions] == [
        ("20.2", 1.5),
        ("20.1", 2),
    ]
    one, ten = (text_of(masters[name].student_copy) for name in ("week-1", "week-10"))
    assert "out of 3.5" in one and "20.2: Height (1.5 points)" in one and "load_dataset" in one
    assert "20.1: Double (1 point)\n" in ten and "load_dataset" not in ten
    assert "rubric, which is for 2" in masters["week-10"].questions[1].solution
    assert "secret" not in one + ten and "rubric" not in ten
    solve(masters["week-1"])


def test_written_to_a_file_it_is_the_same_master(clone, tmp_path):
    master = course_masters(read_course())["week-1"]
    nbformat.write(master.notebook, tmp_path / "week-1.ipynb")
    assert load_master(tmp_path / "week-1.ipynb") == master


def test_an_edit_keeps_the_ids_of_the_other_cells(clone):
    before = course_masters(read_course())["week-1"]
    clone.edit('"20.2" = 1.5', '"20.3" = 1', "course.toml")
    after = course_masters(read_course())["week-1"]
    assert after.questions[1].answer == before.questions[1].answer
    assert after.digest != before.digest


def test_two_questions_may_each_give_the_same_name_in_any_order(clone):
    sources = [*OWN[:3], "trees = 2", OWN[3], OWN[4].replace("(2)", "(trees)"), *OWN[5:]]
    nbformat.write(notebook_of(sources), clone.root / "instructor" / "20-trees.ipynb")
    first, second = course_masters(read_course())["week-1"].questions
    assert (first.given[1:], second.given) == ([OWN[6]], ["trees = 2"])


def test_given_code_of_two_masters_does_not_clash():
    master = composed(mixed=["2.4", "5.4", "1.5", "4.3", "3.2"])["mixed"]
    assert "def normal_pdf" in master.questions[1].given[0]  # from question 5.2
    assert "grid_2 = " in master.questions[0].given[1]
    solve(master)


@pytest.mark.slow
def test_each_question_stands_alone_and_all_stand_together():
    labels = [q.label for master in composed().values() for q in master.questions]
    alone = {f"q{label.replace('.', '-')}": [label] for label in labels}
    for master in composed(**alone, together=labels[::-1]).values():
        if master.is_assignment:
            solve(master)


@pytest.mark.parametrize(
    ("source", "after"),
    [
        ("é = 'g'; g = ax.g(g=g)", "é = 'g'; h = ax.g(g=h)"),
        ("def f(g=g):\n    return g", "def f(g=h):\n    return g"),
        ("\n\ndef g(x):\n    return f'{g(x)}'", "\n\ndef h(x):\n    return f'{h(x)}'"),
        ("[g for g in g]", "[g for g in h]"),
    ],
)
def test_only_the_global_name_is_changed(source, after):
    assert renamed(source, {"g": "h"}) == after


def test_a_cell_needs_only_what_it_has_not_set():
    assert needed("a = 1\nb = b + a\nc += 1\nd[0] = a") == {"b", "c", "d"}
