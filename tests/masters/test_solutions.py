"""`lecture solutions`."""

import re
from pathlib import Path

import nbformat
import pytest

from lecture_cli.course import read_course
from lecture_cli.masters.assignments import course_masters
from lecture_cli.masters.solutions import solutions


def test_it_has_the_model_answers_and_runs_to_ticks(clone, lecture, capsys):
    lecture("solutions", "week-10", "--out", "../posted.ipynb")
    notebook, names = nbformat.read("../posted.ipynb", 4), {}
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert all(x in text for x in ("Return twice `x`", "the secret way", "A secret model answer"))
    assert not re.search("8642|rubric|BEGIN|YOUR|Height", text)
    for cell in notebook.cells:
        exec(cell.source * (cell.cell_type == "code"), names)
    assert capsys.readouterr().out == "✓ Correct.\n"


def test_none_of_ours_has_a_hidden_test_or_a_rubric():
    for master in course_masters(read_course()).values():
        text = nbformat.writes(solutions(master))
        assert not re.search(r"checks\.require|Rubric|To ask aloud|BEGIN |YOUR CODE", text)


def test_it_replaces_only_what_it_wrote(clone, lecture):
    out = Path("../posted.ipynb")
    for name in "week-1", "week-10":
        lecture("solutions", name, "--out", out)
    for text in out.read_text().replace("twice", "two times"), "my own":
        out.write_text(text)
        assert "left as it is" in lecture("solutions", "week-1", "--out", out, code=1)
        assert out.read_text() == text


@pytest.mark.parametrize("out", ["notebooks/posted.ipynb", "instructor/posted.ipynb", "a.html"])
def test_a_bad_place_is_refused(out, clone, lecture):
    lecture("solutions", "week-1", "--out", out, code=1)
    assert not Path(out).exists()


def test_moved_among_the_chapters_it_is_not_handed_out(clone, lecture):
    lecture("solutions", "week-1", "--out", "posted.ipynb")
    Path("posted.ipynb").replace("notebooks/01-one.ipynb")
    assert "holds solutions" in lecture("release", "../bundle", code=1)
