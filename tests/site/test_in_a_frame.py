"""An exercise page inside another site's page, as an LMS shows it."""

import json
import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.site.test_exercise_pages import FIRST, PAGE, PROSE, SECOND, WRITTEN, Box, download
from tests.site.webkit import fill, find, until, webkit  # noqa: F401
from tools.static_host import hosted

OFFER, SAVED = "Open this page in its own tab", "saved as you type"
WARNS = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"


@pytest.fixture(scope="module")
def addresses(site, tmp_path_factory):
    """The LMS's and the exercise's. Python, which takes seconds to start, is left out."""
    course, lms = (tmp_path_factory.mktemp("host") / name for name in ("course", "lms"))
    shutil.copytree(site, course, ignore=shutil.ignore_patterns("worker.js"))
    lms.mkdir()
    with hosted(course) as inner, hosted(lms) as outer:
        frame = f'<iframe src="{inner}{PAGE}" width="700" height="650"></iframe>'
        (lms / "index.html").write_text(frame, encoding="utf-8")
        yield outer.replace("127.0.0.1", "localhost"), inner + PAGE  # a port makes no other site


def write(box, text):
    """In a frame, Playwright's `fill` sometimes leaves the old text."""
    box.editor.press("ControlOrMeta+a")
    box.editor.page.keyboard.insert_text(text)


def take_the_offer(page, where):
    with page.context.expect_page() as event:
        where.get_by_role("link", name=OFFER).first.click()
    return event.value


def test_a_frame_warns_and_its_answers_move_to_a_tab(addresses, chromium, tmp_path):
    lms, exercise = addresses
    page = chromium.new_context().new_page()
    page.goto(lms)
    frame = page.frames[1]
    expect(frame.get_by_role("alert")).to_contain_text("may forget your answers")
    assert not frame.evaluate(WARNS)
    box = Box(frame, FIRST)
    write(box, "share = '100% #1'")
    write(Box(frame, WRITTEN), PROSE)
    expect(box.root.get_by_text("may forget this answer")).to_be_visible()
    expect(frame.get_by_text(SAVED)).to_be_hidden()
    assert frame.evaluate(WARNS)

    tab = take_the_offer(page, box.root)
    expect(tab.locator(".lu-loaded")).to_have_text("2 answers came with you.")
    assert tab.url == exercise and not frame.evaluate(WARNS)
    tab.reload()
    expect(tab.get_by_text(SAVED)).to_be_visible()
    expect(tab.get_by_role("link", name=OFFER)).to_have_count(0)
    cells = json.loads(download(tab, tmp_path).read_bytes())["cells"]
    assert {PROSE, "share = '100% #1'"} <= {"".join(cell["source"]) for cell in cells}

    # The student goes on in the tab, and another day comes by way of the frame again.
    write(Box(tab, FIRST), "newer = 1")
    write(Box(frame, SECOND), "added = 1")
    tab = take_the_offer(page, frame)
    expect(Box(tab, SECOND).editor).to_have_text("added = 1")
    tab.reload()
    expect(tab.locator(".lu-loaded")).to_contain_text(f"other answers for {FIRST.label}.")
    expect(Box(tab, FIRST).editor).to_have_text("newer = 1")
    tab.get_by_role("button", name="Use the link’s answers").click()
    expect(Box(tab, FIRST).editor).to_contain_text("share")
    tab.get_by_role("button", name="earlier answers").click()
    expect(Box(tab, FIRST).editor).to_have_text("newer = 1")


def test_a_link_from_elsewhere_or_cut_short_changes_nothing(addresses, chromium):
    page = chromium.new_page()
    link = f"{addresses[1]}#answers={quote(json.dumps([[FIRST.label, 'theirs = 1', '✓']]))}"
    page.goto(link)
    expect(page.get_by_role("button", name="Use the link’s answers")).to_be_visible()
    page.goto(link[:-9])
    expect(page.locator(".lu-loaded")).to_contain_text("damaged")
    expect(Box(page, FIRST).editor).to_contain_text("YOUR CODE HERE")


def test_in_webkit_too(addresses, webkit):  # noqa: F811
    lms, exercise = addresses
    webkit.get(lms)
    webkit.switch_to.frame(0)
    fill(webkit, FIRST, "precious = 1")
    until(webkit, lambda: "may forget" in find(webkit, ".lu-at-risk", FIRST).text)
    panel = find(webkit, ".lu-panel").text
    assert OFFER in panel and SAVED not in panel
    first = webkit.current_window_handle
    link = find(webkit, ".lu-own-tab")
    webkit.execute_script("arguments[0].scrollIntoView({block: 'end', behavior: 'instant'})", link)
    link.click()
    (tab,) = until(webkit, lambda: set(webkit.window_handles) - {first})
    webkit.switch_to.window(tab)
    until(webkit, lambda: webkit.current_url == exercise)
    webkit.refresh()
    assert find(webkit, "[role=textbox]", FIRST).text == "precious = 1"
    assert SAVED in find(webkit, ".lu-panel").text
