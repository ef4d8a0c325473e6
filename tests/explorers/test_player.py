"""The player in Chromium, with no Jupyter and no kernel."""

import numpy as np
import pytest
from matplotlib.text import Text
from playwright.sync_api import expect

import lecture_utils as lu
from lecture_utils.explorers import Explorer
from tests.conftest import launch_chromium
from tests.explorers import playing


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def play(browser):
    """Mount an explorer on a new page, which must end without a JavaScript error."""
    pages, errors = [], []

    def mount(explorer, every_frame=True, **screen):
        page = browser.new_page(**screen)
        page.on("pageerror", lambda error: errors.append(error))
        pages.append(playing.load_player(page))
        playing.mount(page, explorer.spec(), explorer.record_all() if every_frame else None)
        return page

    yield mount
    for page in pages:
        page.close()
    assert errors == []


def two_panels(sketch=False):
    """A point in the plane, beside a cursor at 1/K on a logarithmic axis."""
    fig, (plane, curve) = lu.figure(("x1", "x2"), ("1/K", "error"))
    plane.set(xlim=(0, 4), ylim=(0, 1))
    curve.set(xscale="log", xlim=(0.1, 1.1), ylim=(0, 1))
    curve.plot([0.1, 1], [0.9, 0.2], **lu.STYLE["test_error"])
    curve.axhline(0.1, **lu.STYLE["noise"])
    if sketch:
        lu.sketch(curve, "Sketch the error.", keep=["noise"])

    def draw(k, x1, x2):
        plane.plot(x1, x2, **lu.STYLE["query"])
        curve.axvline(1 / k, **lu.STYLE["cursor"])
        return f"<b>Sum</b> {k + x1 + x2:g}."

    controls = {
        "k": lu.slider("K", range(1, 10, 2), 3, drag=curve.xaxis, at=lambda k: 1 / k),
        "x1": lu.slider("x₁", range(1, 4), drag=plane.xaxis),
        "x2": lu.slider("x₂", [0.2, 0.52, 0.76], 0.76, drag=plane.yaxis),
    }
    return Explorer(fig, "Two panels.", draw, controls)


@pytest.fixture(scope="module")
def explorer():
    return two_panels()


def picture(page):
    return page.get_by_role("img")


def expect_shown(page, k, x1, x2):
    label = f"Two panels. Shown for K = {k}, x₁ = {x1}, x₂ = {x2}. <b>Sum</b> {k + x1 + x2:g}."
    expect(picture(page)).to_have_attribute("aria-label", label)


def on_screen(page, explorer, panel, point):
    """Where matplotlib puts a point of the data, on a picture that is shown whole."""
    box, (width, height) = picture(page).bounding_box(), explorer.size
    x, y = explorer.fig.axes[panel].transData.transform(point)
    return box["x"] + x / width * box["width"], box["y"] + (1 - y / height) * box["height"]


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=6)
    page.mouse.up()


def test_sliders_have_their_name_and_true_value(play, explorer):
    page = play(explorer)
    k, x2 = (page.get_by_role("slider", name=name, exact=True) for name in ["K", "x₂"])
    k.press("ArrowRight")
    x2.press("ArrowLeft")
    expect_shown(page, 5, 1, 0.52)
    assert (k.input_value(), x2.get_attribute("aria-valuetext")) == ("5", "0.52")
    k.press("End")
    k.press("ArrowUp")
    expect_shown(page, 9, 1, 0.52)
    assert page.locator(".lu-caption").inner_text() == "<b>Sum</b> 10.52."


@pytest.mark.parametrize(
    ("typed", "value"), [("0.5", 0.52), ("0,25", 0.2), ("-1e3", 0.2), ("many", 0.76), ("", 0.76)]
)
def test_a_typed_value_moves_the_slider_to_the_nearest(play, explorer, typed, value):
    page = play(explorer)
    box = page.get_by_role("textbox", name="x₂")
    box.fill(typed)
    box.press("Enter")
    expect_shown(page, 3, 1, value)
    assert box.input_value() == str(value)


@pytest.mark.parametrize("width", [1280, 800])
def test_the_mouse_drags_a_point_and_a_cursor(play, explorer, width):
    page = play(explorer, viewport={"width": width, "height": 700})
    drag(page, *(on_screen(page, explorer, 0, point) for point in [(1, 0.76), (2.9, 0.25)]))
    expect_shown(page, 3, 3, 0.2)
    drag(page, *(on_screen(page, explorer, 1, (1 / k, 0.5)) for k in [3, 7]))
    page.mouse.move(*on_screen(page, explorer, 1, (1, 0.5)))  # with the button up
    expect_shown(page, 7, 3, 0.2)


def test_arrow_keys_on_the_picture_move_the_point_that_way(play, explorer):
    page = play(explorer)
    for key in ["ArrowRight", "ArrowDown"]:
        picture(page).press(key)
    expect_shown(page, 3, 2, 0.52)


def test_a_phone_stacks_the_panels_and_a_finger_drags(play, explorer):
    page = play(explorer, viewport={"width": 390, "height": 900}, has_touch=True, is_mobile=True)
    plane, curve = (region.bounding_box() for region in page.locator(".lu-drag-region").all())
    assert curve["y"] > plane["y"] + plane["height"] and plane["width"] > 280
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    touch = page.context.new_cdp_session(page)
    for kind, shares in [("touchStart", [0.3]), ("touchMove", [0.5]), ("touchMove", [0.75])]:
        points = [
            {"x": plane["x"] + s * plane["width"], "y": plane["y"] + s * plane["height"]}
            for s in shares
        ]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect_shown(page, 3, 3, 0.2)


def smallest_label(page, explorer):
    """In CSS pixels, from the narrow figure's font sizes and the width of its panel on the page."""
    with explorer._figure.showing({"k": 1}, explorer._recordings[1].narrow):
        texts = [t for t in explorer.fig.findobj(Text) if t.get_visible() and t.get_text()]
        size, panel = (
            min(t.get_fontsize() for t in texts) * 100 / 72,
            explorer.fig.axes[0].bbox.width,
        )
    return size * page.locator(".lu-drag-region").first.bounding_box()["width"] / panel


@pytest.mark.parametrize("panels", [1, 2])
def test_no_label_is_under_ten_pixels_on_a_phone_nor_in_its_full_screen(play, panels):
    fig, _ = lu.figure(*[("x", "y", "A title")] * panels)
    ax = fig.axes[0]
    ax.set(xlim=(0, 3), ylim=(0, 1))
    k = lu.slider("K", [1, 2], drag=ax.xaxis)
    explorer = Explorer(fig, "", lambda k: ax.text(k, 0.5, "tiny", size=6) and "", {"k": k})
    page = play(explorer, viewport={"width": 354, "height": 800})  # a 390 px page, less its margins
    page.wait_for_function("player.narrow && needs.length")
    page.evaluate("batch => player.add(batch)", explorer.record_all(narrow=True))
    scrolls = (
        "(stage => stage.scrollWidth > stage.clientWidth)(document.querySelector('.lu-stage'))"
    )
    assert smallest_label(page, explorer) >= 10 and not page.evaluate(scrolls)
    page.get_by_role("button", name="Full screen").click()
    expect(page.get_by_role("button", name="Exit full screen")).to_be_visible()
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert smallest_label(page, explorer) >= 10


def test_with_less_room_than_a_phone_the_picture_scrolls_and_the_page_does_not(play, explorer):
    page = play(explorer, viewport={"width": 260, "height": 800})
    expect(page.locator(".lu-stage")).to_have_css("overflow-x", "auto")
    assert page.evaluate("document.documentElement.scrollWidth") == 260
    assert picture(page).bounding_box()["width"] > 300


def test_play_shows_each_value_in_turn_and_stops(play, explorer):
    page = play(explorer)
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.get_by_role("button", name="Play K").dispatch_event("click")
    expect(page.get_by_role("button", name="Pause K")).to_be_visible()
    seen = set()
    for _ in range(8):
        seen.add(page.evaluate("player.indices[0]"))
        page.clock.run_for(500)
    assert {2, 3, 4} <= seen
    expect_shown(page, 9, 1, 0.76)
    expect(page.get_by_role("button", name="Play K")).to_be_visible()


def test_the_picture_is_sharp_on_a_dense_screen_and_large_in_full_screen(play, explorer):
    page = play(explorer, viewport={"width": 1920, "height": 1080}, device_scale_factor=2)
    widths = "(c => [c.clientWidth, c.width])(document.querySelector('canvas'))"
    assert page.evaluate(widths) == [900, 1800]
    page.get_by_role("button", name="Full screen").click()
    page.wait_for_function(f"{widths}[0] > 1700")
    shown, drawn = page.evaluate(widths)
    assert drawn == 2 * shown
    assert page.evaluate("parseFloat(getComputedStyle(player.root).fontSize)") > 28
    drag(page, *(on_screen(page, explorer, 1, (1 / k, 0.5)) for k in [3, 7]))
    expect_shown(page, 7, 1, 0.76)
    page.get_by_role("button", name="Exit full screen").click()
    page.wait_for_function(f"{widths}[0] === 900")


def test_a_picture_that_does_not_match_its_controls_is_marked(play, explorer):
    page = play(explorer, every_frame=False)
    page.get_by_role("slider", name="K", exact=True).press("End")
    expect(page.get_by_role("status")).to_contain_text("Still showing K = 3, x₁ = 1")
    expect(page.get_by_role("status")).to_have_css("opacity", "1")
    expect(page.locator("canvas")).to_have_css("opacity", "0.35")
    expect_shown(page, 3, 1, 0.76)
    assert page.evaluate("needs.at(-1).slice(0, 2)") == [[4, 0, 2], [3, 0, 2]]
    page.evaluate("batch => player.add(batch)", explorer.record([[4, 0, 2]]))
    expect_shown(page, 9, 1, 0.76)
    expect(page.locator("canvas")).to_have_css("opacity", "1")
    assert page.get_by_role("status").text_content() == ""


def test_a_setting_that_fails_leaves_no_old_picture(play):
    fig, _ = lu.figure(("x", "y"))
    page = play(Explorer(fig, "A ratio.", lambda k: f"{1 / k}", {"k": lu.slider("K", [1, 0])}))
    page.get_by_role("slider").press("End")
    expect(page.get_by_role("alert")).to_contain_text("ZeroDivisionError")
    assert playing.canvas(page).min() == 255


def test_a_sketch_hides_the_answer_until_it_is_revealed(play):
    explorer = two_panels(sketch=True)
    page = play(explorer, every_frame=False)

    def ink(point):
        x, y = explorer.fig.axes[1].transData.transform(point).round().astype(int)
        return playing.canvas(page)[-y - 3 : -y + 3, x - 5 : x + 5].min() < 200

    truth, noise, guess = (0.1**0.25, 0.375), (0.5, 0.1), (0.5, 0.8)
    assert [ink(truth), ink(noise), ink(guess)] == [False, True, False]
    assert "Sum" not in picture(page).get_attribute("aria-label") + page.inner_text("body")
    drag(page, *(on_screen(page, explorer, 1, (x, 0.8)) for x in [0.2, 0.9]))
    assert [ink(truth), ink(guess)] == [False, True]
    page.get_by_role("button", name="Reveal").click()
    expect_shown(page, 3, 1, 0.76)  # drawing did not move the cursor
    assert [ink(truth), ink(guess)] == [True, True]
    page.evaluate("player.conceal()")
    assert [ink(truth), ink(guess), page.evaluate("player.revealed")] == [False, True, False]
    page.get_by_role("button", name="Reveal").click()
    page.get_by_role("button", name="Clear").click()
    whole = playing.pixels(explorer.frame(k=3, x1=1, x2=0.76)[0])
    assert playing.astray(playing.canvas(page), whole) <= playing.MOST_ASTRAY


def test_a_frame_waits_for_an_image_that_came_with_the_first(play):
    fig, ax = lu.figure(("x", "y"))
    ax.imshow(np.arange(900).reshape(30, 30))
    explorer = Explorer(fig, "A field.", lambda k: "", {"k": lu.slider("K", [1, 2])})
    page = play(explorer)
    assert playing.astray(playing.canvas(page), playing.pixels(explorer.frame(k=1)[0])) == 0


def test_the_comparison_notices_a_misplaced_cursor_and_a_missing_tint():
    fig, ax = lu.figure(("x", "y"))
    ax.set(xlim=(0, 1), ylim=(0, 1))

    def draw(x, alpha):
        ax.axvline(x, **lu.STYLE["cursor"])
        ax.axhspan(0, 0.02, color="grey", alpha=alpha, linewidth=0)
        return ""

    frame = Explorer(fig, "", draw, {"x": lu.slider("x", [0]), "alpha": lu.slider("a", [0])}).frame
    right, *wrong = (
        playing.pixels(frame(x=x, alpha=alpha)[0])
        for x, alpha in [(0.5, 0.12), (0.505, 0.12), (0.5, 0)]
    )
    assert all(playing.astray(right, other) > playing.MOST_ASTRAY for other in wrong)
