"""Finding one's way on the site: search, glossary, links, a reload, and the keyboard."""

import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from lecture_cli.site import prose
from tests.site.test_site_in_browser import PHONE, shows, visit


def test_search_leads_to_the_section_and_typesets_its_summary(site, chromium):
    page = visit(chromium.new_page(), f"{(site / 'search.html').as_uri()}?q=zebra+calibration")
    expect(page.locator("#search-results a")).to_have_text("1.1 Calibrating a zebra")
    visit(page, f"{(site / 'search.html').as_uri()}?q=has+stripes")
    summary = page.locator("#search-results li p")
    expect(summary.locator("mjx-container")).to_have_count(1)
    assert "\\" not in summary.inner_text() and summary.inner_text().endswith("stripes.")
    page.locator("#search-results a").click()
    expect(page.get_by_role("heading", name="Calibrating a zebra")).to_be_in_viewport()


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("stripecount", "Defines"),
        ("over fitting", "Spells"),
        ("tradeoff", "Spells"),
        ("leaveoneout", "Spells"),
        ("LOOCV", "Spells"),
        ("colorized+centers", "Spells"),
        ("sc", "Defines"),
        ("Stripe-counts", "Defines"),
    ],
)
def test_search_takes_any_spelling_and_puts_the_definition_first(query, first, site, chromium):
    sections = [
        ("Stripe count again", ["The stripe count (SC) is high."] * 9, []),
        ("Defines", ["We number them."], ["Stripe count (SC)"]),
        ("Spells", ["A trade-off: overfitting, leave-one-out, a colourised centre."], []),
    ]
    index = [
        {"page": "", "link": "a.html#b", "title": title, "sentences": sentences, "terms": terms}
        for title, sentences, terms in sections
    ]
    page = chromium.new_page()
    page.add_init_script(f"Object.defineProperty(window, 'SECTIONS', {{value: {index}}})")
    visit(page, f"{(site / 'search.html').as_uri()}?q={query}")
    expect(page.locator("#search-results a").first).to_have_text(first)


def test_a_term_belongs_to_the_section_in_which_it_is_bold():
    terms = {"glossary": {"Knob (K)": "", "Dial": ""}}
    cell = new_markdown_cell("A **knob** turns.\n\n## 1.2 Next\n\nA **dial** too.", metadata=terms)
    notebook = new_notebook(cells=[new_markdown_cell("## 1.1 First"), cell])
    assert [x["section"] for x in prose.glossary({"a.ipynb": notebook})] == [
        "1.2 Next",
        "1.1 First",
    ]
    text = prose.with_anchors(cell)
    assert text.index("term-knob-k") < text.index("## 1.2") < text.index("term-dial")


def test_a_query_stays_text(site, chromium):
    page = visit(chromium.new_page(), f"{(site / 'search.html').as_uri()}?q=<img src=zzz>(")
    expect(page.get_by_role("status")).to_have_text("Sections with all of these words: 0.")
    expect(page.locator("article img")).to_have_count(0)


def test_the_glossary_and_an_old_heading_lead_to_the_place(site, chromium):
    page = visit(chromium.new_page(), (site / "glossary.html").as_uri())
    page.get_by_role("link", name="Stripe count").click()
    expect(page.get_by_role("heading", name="Calibrating a zebra")).to_be_in_viewport()
    page = visit(chromium.new_page(), f"{(site / '01-knn.html').as_uri()}#on-zebras")
    expect(page.get_by_role("heading", name="Calibrating a zebra")).to_be_in_viewport()


def test_a_link_to_a_revealed_sketch_opens_revealed(site, chromium):
    page = visit(chromium.new_page(), (site / "01-knn.html").as_uri())
    link = page.locator("#explorer-2").get_by_role("link")
    before = link.evaluate("link => link.href")
    page.get_by_role("button", name="Reveal").click()
    after = link.evaluate("link => link.href")
    shows(visit(chromium.new_page(), before).locator("#explorer-2"), "Empty axes.")
    shows(visit(chromium.new_page(), after).locator("#explorer-2"), "A falling line.")


def test_a_reload_keeps_every_explorer(site, chromium):
    page = visit(chromium.new_page(), (site / "01-knn.html").as_uri())
    page.locator("#explorer-1").get_by_role("slider").fill("7")
    page.get_by_role("button", name="Reveal").click()
    page.locator("#explorer-3").get_by_role("slider").press("Home")
    page.wait_for_url("**#explorer-3&*")
    page.reload()
    for number, text in enumerate(["It is at 7", "A falling line.", "K = 1."], start=1):
        shows(page.locator(f"#explorer-{number}"), text)


@pytest.mark.parametrize("width", [390, 1280, 1600])
def test_tab_stops_only_on_the_screen(width, site, chromium):
    page = chromium.new_page(viewport={"width": width, "height": 800}, reduced_motion="reduce")
    visit(page, (site / "01-knn.html").as_uri())
    outside, stops = [], 0
    for stops in range(200):  # noqa: B007
        page.keyboard.press("Tab")
        stop = page.evaluate(
            """() => {
              const at = document.activeElement, {left, right} = at.getBoundingClientRect();
              return at !== document.body && [at.outerHTML, right < 0 || left >= innerWidth];
            }"""
        )
        if not stop:
            break
        outside += [stop[0]] if stop[1] else []
    assert stops > 10 and outside == []


def test_what_is_cut_off_on_a_phone_says_so(site, chromium):
    page = visit(chromium.new_page(**PHONE), (site / "01-knn.html").as_uri())
    expect(page.locator("div.math + .scroll-cue").first).to_be_visible()
    page.set_viewport_size({"width": 4000, "height": 800})
    expect(page.locator("pre + .scroll-cue")).to_have_count(0)


def test_a_browser_that_cannot_unpack_a_recording_says_what_is_needed(site, chromium):
    page = chromium.new_page()
    page.add_init_script("delete window.DecompressionStream")
    explorer = visit(page, (site / "01-knn.html").as_uri()).locator("#explorer-1")
    explorer.get_by_role("slider").fill("7")
    expect(explorer.get_by_role("status")).to_contain_text("Safari or iOS 16.4")
