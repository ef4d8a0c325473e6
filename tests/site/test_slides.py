"""The small course's slides and handout, opened from a disk."""

import pytest
from playwright.sync_api import expect

from lecture_cli.start.speaker_notes import student_copy
from tests.site.conftest import SAMPLER, write_notebook
from tests.site.test_site_in_browser import shows, visit


@pytest.fixture
def page(site, chromium):
    page, asked, faults = chromium.new_page(), [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    visit(page, (site / "slides/01-knn.html").as_uri()).wait_for_selector(".reveal.ready")
    yield page
    assert not faults and all(url.startswith((site.as_uri(), "data:")) for url in asked)


def number(page):
    return page.evaluate("Reveal.getIndices().h")


def test_an_explorer_is_live_and_its_keys_do_not_turn_the_page(page):
    page.keyboard.press("ArrowRight")
    slide = page.locator("section.present")
    for key in "End", "ArrowLeft", "Space":
        slide.get_by_role("slider").press(key)
    shows(slide, "It is at 9")
    slide.locator(".lu-picture").click()
    shows(slide, "It is at 5")
    assert number(page) == 1
    assert slide.locator("canvas").bounding_box()["height"] > 500
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    assert number(page) == 2


def test_a_sketch_is_revealed_by_the_next_click_and_hidden_by_going_back(page):
    page.evaluate("Reveal.slide(2)")
    for key, label in ("ArrowRight", "A falling line."), ("ArrowLeft", "Empty axes."):
        page.keyboard.press(key)
        shows(page.locator("section.present"), label)
        assert number(page) == 2


def test_a_step_and_an_answer_each_wait_for_a_click(page):
    page.evaluate("Reveal.slide(4)")
    for text in "And so they are even.", "The white one.":
        expect(page.locator(".slides").get_by_text(text)).to_be_hidden()
        page.keyboard.press("Space")
        expect(page.locator(".slides").get_by_text(text)).to_be_visible()
        page.keyboard.press("Space")


def test_the_notes_show_to_the_speaker_alone(page, site):
    page.evaluate("Reveal.slide(5)")
    expect(page.get_by_text("Mind the lions.")).to_be_hidden()
    expect(page.locator("section.present")).to_have_attribute("data-timing", "150")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    expect(popup.value.get_by_text("Mind the lions.")).to_be_visible()
    for name in "01-knn.html", "handouts/01-knn.html", "notebooks/01-knn.ipynb":
        assert "lions" not in (site / name).read_text(encoding="utf-8")


def test_students_copies_lack_the_notes_and_nothing_else(tmp_path):
    copy = student_copy(write_notebook(tmp_path / "all.ipynb", SAMPLER))
    assert copy == write_notebook(tmp_path / "less.ipynb", SAMPLER[:-1]).read_bytes()


def test_the_lecture_has_the_tagged_slides(site, chromium):
    page = visit(chromium.new_page(), (site / "slides/lecture.html").as_uri())
    expect(page.locator("section :is(h1, h3)")).to_have_text(
        ["Measuring performance", "Stripes add up"]
    )


def test_a_handout_has_results_questions_and_empty_axes_but_no_answer(site, chromium):
    page = visit(chromium.new_page(), (site / "handouts/01-knn.html").as_uri())
    expect(page.locator(".results")).to_contain_text("Stripes add up")
    expect(page.locator("li")).to_contain_text(["Sketch it.", "Which is first?"])
    expect(page.get_by_role("img")).to_have_attribute("alt", "Empty axes. Sketch it.")
    assert "white one" not in page.content()
