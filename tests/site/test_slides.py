"""The small course's slides and handout, opened from a disk."""

import pytest
from matplotlib.text import Text
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

import lecture_utils as lu
from lecture_cli.site.figures import Figures
from lecture_cli.site.recorder import ON_A_SLIDE
from lecture_cli.site.slides import make_decks
from lecture_cli.start.speaker_notes import student_copy
from lecture_utils.explorers import Explorer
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


@pytest.mark.parametrize("role", ["slider", "textbox", "combobox", "button"])
def test_a_remote_turns_the_page_whatever_has_the_focus(role, page):
    for key, reached in ("PageDown", 2), ("PageUp", 0):
        page.evaluate("Reveal.slide(1)")
        slide = page.locator(".slides > section").nth(1)
        slide.get_by_role(role).first.press(key)
        assert number(page) == reached
        assert slide.locator("input[type=range]").input_value() == "2"
        assert slide.locator("select").input_value() == "a & b"


def test_a_remote_turns_the_page_after_play_and_after_reveal(page):
    page.evaluate("Reveal.slide(1)")
    page.get_by_role("button", name="Play").click()
    page.keyboard.press("PageDown")
    assert number(page) == 2
    assert page.locator(".lu-slider button").text_content() == "Play"
    page.get_by_role("button", name="Reveal").click()
    page.keyboard.press("PageDown")
    assert number(page) == 3


def test_the_speakers_window_has_a_pacing_timer_and_obeys_a_remote(page):
    page.evaluate("Reveal.slide(1)")
    with page.expect_popup() as popup:
        page.keyboard.press("s")
    speaker = popup.value
    expect(speaker.locator(".pacing")).to_be_visible()
    current, upcoming = (
        speaker.frame_locator(f"#{x}-slide iframe") for x in ("current", "upcoming")
    )
    for key, reached, target in [
        ("PageUp", 0, current.get_by_role("slider")),
        ("PageDown", 1, upcoming.get_by_role("slider")),
        ("PageDown", 2, speaker.locator("select")),
    ]:
        expect(target).to_be_visible()
        target.press(key)
        page.wait_for_function(f"Reveal.getIndices().h === {reached}")
        expect(current.locator(".slide-number-a")).to_have_text(str(reached + 1))
    expect(speaker.locator("select")).to_have_value("default")


def test_a_tall_figure_with_small_labels_is_laid_out_again_for_a_slide():
    fig, ax = lu.figure(("x", "y"), height=6)
    sizes = []

    class Label(Text):
        def draw(self, renderer):
            sizes.append(self.get_fontsize() * fig.dpi / 72)

    def draw(k):
        ax.add_artist(Label(0.5, 0.5, f"K = {k}", fontsize=6))
        return ""

    explorer = Explorer(fig, "A label.", draw, {"k": lu.slider("K", range(3))})
    before = explorer.record_all()["frames"]
    sizes.clear()
    smaller = explorer.within(*ON_A_SLIDE)
    batch = smaller.record_all()
    layout = [*smaller.spec()["first"]["pieces"], *batch["pieces"]][batch["frames"]["2"]["layout"]]
    assert '"size":[7200,3040]' in layout and smaller.spec()["size"] == [7200, 3040]
    assert min(sizes) >= 13.7
    assert explorer.record_all()["frames"] == before and fig.get_figheight() == 6


def test_a_pale_thin_line_is_darkened_and_a_white_one_is_not(page):
    def restyled(stroke):
        piece = f'{{"clips":[],"stroke":"{stroke}","width":4}}'
        return page.evaluate("piece => JSON.parse(forProjector(piece))", piece)

    assert restyled("#d3d3d3ff") == {"clips": [], "stroke": "#9e9e9eff", "width": 9}
    assert restyled("#0000001a")["stroke"] == "#00000061"
    assert restyled("#ffffffff") == {"clips": [], "stroke": "#ffffffff", "width": 4}


def test_what_is_for_the_lecture_only_is_not_in_the_chapters_deck():
    cells = [
        ("# 1. Title", "slide", []),
        (r"### Both\tag{4}", "slide", ["lecture"]),
        ("A reminder.", "-", ["lecture-only"]),
        ("### The end", "slide", ["lecture-only"]),
        ("Goodbye.", "-", []),
    ]
    cells = [
        new_markdown_cell(text, metadata={"slideshow": {"slide_type": kind}, "tags": tags})
        for text, kind, tags in cells
    ]
    decks = make_decks({"01.ipynb": new_notebook(cells=cells)}, Figures())
    texts = {name: [x.steps[0].striptags() for x in deck.slides] for name, deck in decks.items()}
    assert texts == {
        "01": ["1. Title", "Both"],
        "lecture": ["Both A reminder.", "The end Goodbye."],
    }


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
        ["Measuring performance in statistical learning", "Stripes add up"]
    )


def test_a_handout_has_questions_and_empty_axes_and_its_results_apart(site, chromium):
    page = visit(chromium.new_page(), (site / "handouts/01-knn.html").as_uri())
    expect(page.locator("li")).to_contain_text(["Sketch it.", "Which is first?"])
    expect(page.get_by_role("img")).to_have_attribute("alt", "Empty axes. Sketch it.")
    assert "white one" not in page.content() and "Stripes add up" not in page.content()
    page.get_by_role("link", name="the sheet of results").click()
    expect(page.locator(".results")).to_contain_text("Stripes add up")
