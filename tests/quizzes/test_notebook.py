"""`lu.quiz`, in the chapters and in real JupyterLab."""

import io

import matplotlib as mpl
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from PIL import Image
from playwright.sync_api import expect

import lecture_utils as lu
from lecture_utils.quizzes.notebook import Practice
from lecture_utils.quizzes.pictures import pictures
from tools import lab
from tools.refresh_notebooks import METADATA

from .answering import practice, take_the_quiz


@pytest.mark.parametrize("chapter", [0, 12, "3", True, None, 2.5])
def test_a_chapter_without_a_quiz_is_refused(chapter):
    with pytest.raises(ValueError, match="has no quiz. Give one of 1, 2, 3"):
        lu.quiz(chapter)


def test_variants_differ_and_can_be_asked_for_in_any_order():
    forwards, backwards = Practice(2), Practice(2)
    cards = [forwards.card(0, turn) for turn in range(8)]
    assert len({card["text"] for card in cards}) == 8
    assert [backwards.card(0, turn) for turn in reversed(range(8))] == cards[::-1]


def test_a_picture_is_grey_whatever_the_notebooks_theme():
    variant = practice("3.7")[0]
    with mpl.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        (themed,) = pictures(variant)
    assert [themed] == pictures(variant)
    colours = Image.open(io.BytesIO(themed.png)).convert("RGB").getcolors()
    assert len(colours) > 4 and all(len(set(colour)) == 1 for _, colour in colours)


@pytest.mark.slow
def test_in_jupyterlab(tmp_path, chromium):
    cells = [new_code_cell("import lecture_utils as lu\n\nlu.quiz(3)")]
    nbformat.write(new_notebook(cells=cells, metadata=METADATA), tmp_path / "quiz.ipynb")
    with lab.serve([tmp_path / "quiz.ipynb"]) as address:
        page = lab.open_page(chromium, address("quiz.ipynb"), lambda x: x.set_default_timeout(12e4))
        lab.run_all(page)
        take_the_quiz(page)
        expect(page.get_by_text("Run this cell to answer")).to_be_hidden()
        expect(page.locator(".jp-CodeCell")).to_have_count(1)  # no key became a command
        lab.close(page)
