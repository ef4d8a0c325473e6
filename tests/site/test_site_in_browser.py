"""The site under Chromium: from a disk and a sub-path, on a phone, and on paper."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tools.static_host import hosted

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
expect.set_options(timeout=30_000)


def visit(page, address):
    page.goto(address)
    page.evaluate("async () => { await window.MathJax?.startup.promise }")
    return page


def shows(explorer, text):
    picture = explorer.get_by_role("img")
    expect(picture.and_(explorer.get_by_label(text))).to_have_count(1)


@pytest.mark.parametrize("place", ["disk", "host"])
def test_everything_works_and_asks_nothing_of_any_other_host(place, site, chromium):
    with hosted(site) as address:
        root = address if place == "host" else f"{site.as_uri()}/"
        page, asked, faults = chromium.new_page(), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))

        for name in "index.html", "exercises/01-knn.html":
            explorer = visit(page, root + name).locator(".lu-explorer").first
            slider = explorer.get_by_role("slider").first
            if name == "index.html":
                expect(explorer).to_be_in_viewport(ratio=1)
            slider.press("End")
            shows(explorer, f"= {slider.get_attribute('aria-valuetext')}")

        asked_before = len(asked)
        visit(page, f"{root}01-knn.html")
        expect(page.locator("mjx-container")).to_have_count(3)
        expect(page.locator("mjx-merror")).to_have_count(0)
        far = page.locator(".recorded").last
        recording = root + far.get_attribute("data-whole")
        assert recording not in asked[asked_before:]
        far.get_by_role("slider").press("Home")  # the form's K
        shows(far, "K = 1.")
        assert recording in asked
        expect(page.locator(".form")).to_contain_text("20 rows")
        expect(page.locator(".form a")).to_have_attribute("href", "notebooks/01-knn.ipynb")

        page.get_by_role("textbox", name="Search").fill("aardvark")
        page.keyboard.press("Enter")
        expect(page.locator("#search-results a")).to_have_text("1. A sampler")
    assert not faults
    assert all(url.startswith((root, "data:")) for url in asked)


def test_a_link_carries_the_settings(site, chromium):
    page = visit(chromium.new_page(), (site / "01-knn.html").as_uri())
    explorer = page.locator(".recorded").first
    explorer.get_by_role("slider").fill("7")
    explorer.get_by_role("combobox").select_option("c=d")
    page.wait_for_url("**#explorer-1&at=7&look=c%3Dd")
    assert explorer.get_by_role("link").evaluate("link => link.href") == page.url
    other = visit(chromium.new_page(), page.url)
    shows(other.locator(".recorded").first, "It is at 7, as c=d.")
    expect(other.locator(".recorded").first).to_be_in_viewport()
    other.goto(page.url.replace("at=7", "at=99"))  # no such value, so that one starts as usual
    shows(other.locator(".recorded").first, "It is at 2, as c=d.")


def test_a_large_recording_waits_for_a_reader_who_stops(site, chromium):
    page, asked = chromium.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    explorer = visit(page, (site / "01-knn.html").as_uri()).locator("#explorer-1")
    near, whole = (
        f"{site.as_uri()}/{explorer.get_attribute(x)}" for x in ("data-near", "data-whole")
    )
    page.wait_for_load_state("networkidle")
    assert near in asked and whole not in asked
    explorer.get_by_role("slider").fill("7")
    shows(explorer, "It is at 7, as a & b.")
    assert whole in asked


def test_a_recording_that_fails_to_load_says_so_and_is_tried_again(site, chromium, tmp_path):
    copy = shutil.copytree(site, tmp_path / "site")
    (copy / "recordings").rename(tmp_path / "away")
    explorer = visit(chromium.new_page(), (copy / "01-knn.html").as_uri()).locator("#explorer-1")
    explorer.get_by_role("slider").fill("7")
    expect(explorer.get_by_role("status")).to_contain_text("did not load")
    (tmp_path / "away").rename(copy / "recordings")
    explorer.get_by_role("slider").fill("8")
    shows(explorer, "It is at 8")


def test_on_a_phone_nothing_is_too_wide_and_a_touch_moves_the_picture(site, chromium):
    page = visit(chromium.new_page(**PHONE), (site / "01-knn.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    explorer = page.locator("#explorer-1")
    explorer.scroll_into_view_if_needed()
    # Laid out again for the phone, and so taller than the wide figure shrunk to fit.
    page.wait_for_function("document.querySelector('#explorer-1 canvas').clientHeight > 0.73 * 380")
    explorer.locator(".lu-drag-region").tap()
    shows(explorer, "It is at 5")
    # Two panels, one under the other, and then the legend's entry, all from within the picture.
    tiles = page.get_by_role("img", name='Two "panels".').locator("span").all()
    first, second, _ = [tile.bounding_box() for tile in tiles]
    assert second["y"] >= first["y"] + first["height"] and first["width"] > 300
    for tile in tiles:
        window, whole = tile.bounding_box(), tile.locator("img").bounding_box()
        assert whole["y"] - 5 < window["y"] < whole["y"] + whole["height"] - window["height"] + 5


def test_answers_code_and_sketches_are_folded_until_the_page_is_printed(site, chromium):
    page = visit(chromium.new_page(), (site / "01-knn.html").as_uri())
    answer, code = page.get_by_text("Exactly four."), page.get_by_text("axvline")
    expect(answer).to_be_hidden()
    expect(page.get_by_role("button", name="Reveal")).to_be_visible()
    page.evaluate(
        """addEventListener("beforeprint", () => {
          window.printed = document.querySelector("article").innerText;
          window.sketch = document.querySelector("#explorer-2 [role=img]").ariaLabel;
        })"""
    )
    page.pdf()
    printed = page.evaluate("printed")
    assert "Exactly four." in printed and "axvline" not in printed
    assert "A falling line." in page.evaluate("sketch")
    shows(page.locator("#explorer-2"), "Empty axes.")
    expect(page.get_by_role("button", name="Reveal")).to_be_visible()
    expect(answer).to_be_hidden()
    page.locator("summary", has_text="Code: Draws a <line> & more").click()
    expect(code).to_be_visible()


@pytest.mark.parametrize("screen", [PHONE, {"color_scheme": "dark"}], ids=["phone", "dark"])
def test_axe_finds_nothing_serious(screen, site, chromium):
    if not AXE.exists():
        pytest.skip("no axe-core: run make node_modules")
    page = chromium.new_page(**screen)
    for name in "index", "00-start-here", "01-knn":
        visit(page, (site / f"{name}.html").as_uri())
        page.locator("details").evaluate_all("all => all.forEach(one => one.open = true)")
        page.add_script_tag(path=AXE)
        page.evaluate("Promise.all(document.getAnimations().map(x => x.finished))")
        found = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        serious = [x for x in found["violations"] if x["impact"] in ("serious", "critical")]
        assert [(name, x["id"], x["nodes"][0]["html"]) for x in serious] == []
