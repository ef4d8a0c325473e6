"""The real course's site: every slide, every handout, and every released address."""

import json
import re
from io import BytesIO
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from lecture_cli.site.build import build_site
from lecture_cli.start.course_folder import course_files
from tests.site.test_site_in_browser import PHONE, visit

pytestmark = pytest.mark.slow
CHAPTERS = [x.stem for x in course_files() if re.fullmatch(r"(0[1-9]|1[01])-.*ipynb", str(x))]
RELEASED = json.loads(Path(__file__).with_name("released_addresses.json").read_text())
NOTES = "Minutes:", "Point:", "Usual wrong guess:", "Can be skipped:"


@pytest.fixture(scope="module")
def whole_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole") / "site"
    build_site(folder)
    return folder


def open_deck(site, name, page):
    visit(page, (site / f"slides/{name}.html").as_uri()).wait_for_selector(".reveal.ready")
    page.evaluate("document.fonts.ready")
    page.add_script_tag(path=Path(__file__).with_name("slide_faults.js"))
    return page


@pytest.mark.parametrize("name", [*CHAPTERS, "lecture"])
def test_every_slide_fits_can_be_read_and_has_its_notes(name, whole_site, chromium):
    page, faults = open_deck(whole_site, name, chromium.new_page()), []
    notes = page.locator("aside.notes").all_text_contents()
    assert len(notes) >= 10
    assert [x for x in notes if not all(field in x for field in NOTES)] == []
    for width, height in (1280, 720), (1024, 768):
        page.set_viewport_size({"width": width, "height": height})
        for number in range(len(notes)):
            faults += [f"{width}: {x}" for x in page.evaluate("n => slideFaults(n)", number)]
    assert faults == []


@pytest.mark.parametrize("name", [*CHAPTERS, "lecture"])
def test_a_deck_opens_on_a_recap_and_ends_on_a_summary(name, whole_site):
    page = BeautifulSoup((whole_site / f"slides/{name}.html").read_bytes(), "html.parser")
    _, first, *_, last = page.select(".slides > section")
    assert first.h3.text.startswith("Recap")
    assert last.h3.text.startswith("Summary")


def test_the_lecture_takes_75_minutes(whole_site):
    page = (whole_site / "slides/lecture.html").read_text(encoding="utf-8")
    assert sum(map(int, re.findall(r'data-timing="(\d+)"', page))) == 75 * 60
    assert set(re.findall(r"<footer>(\d+)\.", page)) == set("12345")


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_handout_has_every_question_and_no_answer_and_its_results_apart(
    name, whole_site, chromium
):
    page = visit(chromium.new_page(), (whole_site / f"{name}.html").as_uri())
    asked = page.locator("strong", has_text="Predict first.").count()
    answers = page.locator("article details:not(.hide) p").all_text_contents()
    visit(page, (whole_site / f"handouts/{name}.html").as_uri())
    assert page.locator(".questions > li").count() >= asked > 0
    assert page.locator(".results").count() == 0
    text = page.locator("main").text_content()
    assert answers and [answer for answer in answers if len(answer) > 40 and answer in text] == []
    for sheet, most in (name, 4), (f"{name}-results", 2):
        visit(page, (whole_site / f"handouts/{sheet}.html").as_uri())
        for paper in "A4", "Letter":
            assert len(PdfReader(BytesIO(page.pdf(format=paper))).pages) <= most, (sheet, paper)
    assert page.locator(".results > div").count() > 0


@pytest.mark.parametrize("name", RELEASED)
def test_released_addresses_still_lead_to_their_place(name, whole_site, chromium):
    page = visit(chromium.new_page(), (whole_site / name).as_uri())
    ids = page.locator("article [id]").evaluate_all("all => all.map(one => one.id)")
    assert set(RELEASED[name]["headings"]) - set(ids) == set()
    for number, controls in enumerate(RELEASED[name]["explorers"], start=1):
        spec = json.loads(page.locator(f"#explorer-{number} > script").text_content())
        assert set(controls) <= {control["name"] for control in spec["controls"]}, number


@pytest.mark.parametrize("name", CHAPTERS)
def test_on_a_phone_nothing_is_cut_off_without_a_cue(name, whole_site, chromium):
    page = visit(chromium.new_page(**PHONE), (whole_site / f"{name}.html").as_uri())
    page.locator("article details").evaluate_all("all => all.forEach(one => one.open = true)")
    page.wait_for_selector(".scroll-cue")
    page.evaluate("dispatchEvent(new Event('resize'))")
    cut_off = page.locator("article :is(pre, p, table, mjx-math)").evaluate_all(
        """all => all.filter((part) => {
          const right = part.getBoundingClientRect().left + Math.max(part.scrollWidth, 0);
          const wide = part.matches("mjx-math") ? part.getBoundingClientRect().right : right;
          return wide > 391 && !part.closest(":has(+ .scroll-cue)");
        }).map((part) => part.outerHTML.slice(0, 200))"""
    )
    assert cut_off == []
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize(
    ("section", "queries"),
    [
        ("1.2", ["KNN", "k-NN", "nearest neighbors", "nearest-neighbour"]),
        ("2.2", ["hyperparameter", "hyper-parameter"]),
        ("3.3", ["tradeoff", "trade off", "bias variance tradeoff"]),
        ("3.6", ["regularisation", "regularization"]),
        ("5.", ["Bayes classifier"]),
        ("7.7", ["SVM", "support vector machines"]),
        ("8.", ["LOOCV", "crossvalidation", "cross validation", "CV"]),
        ("9.4", ["ROC", "AUROC"]),
        ("9.6", ["calibration"]),
        ("11.4", ["generalized cross-validation", "GCV"]),
        ("11.7", ["bootstrap", "OOB"]),
    ],
)
def test_a_search_for_a_usual_term_leads_to_its_section(section, queries, whole_site, chromium):
    page = chromium.new_page()
    for query in queries:
        visit(page, f"{(whole_site / 'search.html').as_uri()}?q={query}")
        assert page.locator("#search-results a").first.inner_text().startswith(section), query
        assert "\\" not in page.locator("#search-results").inner_text()


def test_each_term_of_the_glossary_is_defined_once_where_it_says(whole_site):
    glossary = (whole_site / "glossary.html").read_text(encoding="utf-8")
    links = re.findall(r'<dt><a href="([^"#]+)#([^"]+)"', glossary)
    assert len({anchor for _, anchor in links}) == len(links) > 40
    for name, anchor in links:
        assert f'id="{anchor}"' in (whole_site / name).read_text(encoding="utf-8")
