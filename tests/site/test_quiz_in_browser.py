"""A chapter's quiz on the site."""

from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from playwright.sync_api import expect

from lecture_cli.site.build import build_site
from tests.quizzes.answering import take_the_quiz
from tests.site.conftest import write_notebook
from tests.site.test_site_in_browser import AXE, PHONE


@pytest.mark.slow
def test_it_works_on_a_phone_by_keyboard_and_loads_no_python(tmp_path, chromium):
    cells = [
        new_markdown_cell("# 3. Bias\n\n**Why?**"),
        new_code_cell("import lecture_utils as lu\n\nlu.quiz(3)"),
    ]
    for cell, kind in zip(cells, ["slide", "skip"]):
        cell.metadata = {"slideshow": {"slide_type": kind}}
    course = {Path("03-bias.ipynb"): write_notebook(tmp_path / "03-bias.ipynb", cells)}
    site = tmp_path / "site"
    build_site(site, course=course, cache=tmp_path / "cache", editors=False)
    showing = [x.name for x in site.rglob("*.html") if "recorded-quiz" in x.read_text("utf-8")]
    assert showing == ["03-bias.html"]

    page, asked, faults = chromium.new_page(**PHONE), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.goto((site / "03-bias.html").as_uri())
    cards = page.locator(".recorded-quiz").get_attribute("data-cards")
    assert not any(url.endswith(cards) for url in asked)
    quiz = take_the_quiz(page)
    for number in range(3, 8):
        quiz.get_by_role("button", name=f"Question {number}").tap()
        expect(quiz.locator(".lu-quiz-title")).to_contain_text(f"{number}. ")
        assert quiz.evaluate("x => x.scrollWidth <= x.clientWidth")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not faults and all(url.startswith((site.as_uri(), "data:")) for url in asked)
    assert not any("pyodide" in url for url in asked)
    if AXE.exists():
        page.add_script_tag(path=AXE)
        assert page.evaluate("async () => (await axe.run('.lu-quiz')).violations") == []
