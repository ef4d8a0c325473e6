"""The pages for the marker and the students: typeset, safe, self-contained and fit for a phone."""

import base64
import io
import json
import os
import shutil

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from PIL import Image
from playwright.sync_api import sync_playwright

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.reports import write_reports
from lecture_cli.grading.typesetting import typeset
from lecture_cli.grading.written_marks import Sheet
from tests.grading.test_grade import cell, grade, grades, hand_in, solved

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
MATH = r"""The bias is $\mathbb{E}[\hat f(x_0)] - f(x_0)$, so
$$\text{MSE} = \text{bias}^2 + \frac{\sigma^2}{K} + a + b + c + d + e + f + g + h + i + j + k$$
and **that** is all."""
MARKUP = (
    """<script>document.title = 'ran'</script> <img src="nowhere.png" onerror="alert(1)">
[a link](https://example.invalid/a) <https://example.invalid/b> ![](https://example.invalid/c.png)
$\\text{<b>bold</b>}$ """
    + "long" * 60
)


def png(color, size=(60, 40)):
    content = io.BytesIO()
    Image.new("RGB", size, color).save(content, "PNG")
    return base64.b64encode(content.getvalue()).decode()


def with_pictures(*colors):
    notebook = solved(prose="")
    for color in colors:
        notebook.cells.append(new_markdown_cell("![image.png](attachment:image.png)"))
        notebook.cells[-1].attachments = {"image.png": {"image/png": png(color, (3000, 2000))}}
    return notebook


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    root = tmp_path_factory.mktemp("pages")
    damaged = solved(prose="See ![it](attachment:a.png)")
    cell(damaged, "answer-9-3").attachments = {"a.png": {"image/png": "AAAA"}}
    tag = solved(prose='<img src="attachment:my%20plot.png" width="300">')
    cell(tag, "answer-9-3").attachments = {"my plot.png": {"image/png": png("black")}}
    for student, notebook in {
        "math": solved(prose=MATH),
        "markup": solved(prose=MARKUP),
        "two-pictures": with_pictures("red", "blue"),
        "other-pictures": with_pictures("blue", "white"),
        "colab": solved(prose=f"![image.png](data:image/png;base64,{png('lime')})"),
        "tag": tag,
        "damaged": damaged,
        "twin-1": solved(prose="An outlier moves\nthe mean."),
        "twin-2": solved(prose="An outlier  moves the mean."),
        "near-twin": solved(prose="An outlier moves a mean."),
        "blank-1": solved(prose=""),
        "blank-2": solved("def double(x): return x * x", prose=""),
    }.items():
        hand_in(root / "in", student, notebook)
    assert grade(root / "in", root / "out") == 0
    return root / "out"


def soup(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def answers(out, student):
    """The student's answer on the marker's page and in their feedback."""
    (article,) = [x for x in soup(out / "marking.html")("article") if x.span.text == student]
    feedback = soup(out / "feedback" / student / "09-small.html")
    return [page.select_one(".answer") for page in (article, feedback)]


def test_mathematics_is_typeset_beside_the_rubric(out):
    for answer in answers(out, "math"):
        assert (len(answer("math")), len(answer("mfrac")), answer.strong.text) == (2, 1, "that")
        assert "\\" not in answer.text
    assert "three points for a reason" in soup(out / "marking.html").section.aside.text


@pytest.mark.parametrize(
    ("typed", "formulas", "words"),
    [
        (r"\(x^2\) and $ y $", 2, "and"),
        ("\\[\nx^2\n\\]", 1, "x2"),
        ("\\begin{align}\na &= b \\\\\nc &= d\n\\end{align}", 1, "c"),
        ("It costs $5 or $10.", 0, "$5 or $10"),
        ("$5% + x$", 1, "x"),
        (r"$\log q < \operatorname{Var}(x) \text{ or \textbf{so}}$", 1, "Var"),
        (r"$\nosuchcommand{<x>}$", 0, r"\nosuchcommand{<x>}"),
        ("$a_1 * b_1$ and $a_2 * b_2$", 2, "and"),
        ("[a]: because", 0, "[a]: because"),
        ("<!-- an aside -->", 0, "<!-- an aside -->"),
    ],
)
def test_typesetting_loses_no_words(typed, formulas, words):
    page = BeautifulSoup(typeset(typed), "html.parser")
    assert len(page("math")) == formulas
    assert words in page.text


@pytest.mark.parametrize(
    "typed",
    [
        "4*5 is less than 6*7",
        "x**2 + y**2 and (a+b)*(c+d)*e, or 2*.5*.5",
        "4 *5 and K* is best",
        "__init__ and _x or y_",
        "&lt; and &amp;",
        "> 0.5 means yes",
        "# of errors\n===",
        "| a |\n|---|\n| b | lost |",
        "```my answer\n```",
        "- " * 200 + "deep",
    ],
    ids=lambda typed: typed[:20],
)
def test_text_that_looks_like_markup_is_shown_as_typed(typed):
    shown = BeautifulSoup(typeset(typed), "html.parser").text
    assert shown.split() == typed.split()


def test_stress_and_lists_still_show():
    page = BeautifulSoup(
        typeset("**Bold:** and *this*.\n\n7. seven\n3. three\n\n- 3"), "html.parser"
    )
    assert (page.strong.text, page.em.text) == ("Bold:", "this")
    assert [x["style"].split("'")[1] for x in page("li")] == ["7. ", "3. ", "- "]


@pytest.mark.parametrize("command", ["operatorname", "mathrm", "text", "mathop", "textbf", "eqref"])
@pytest.mark.parametrize("tag", ["<b>x</b>", r"\lt b\gt x\lt/b\gt", r"\lt", r"\lt!--x"])
def test_markup_inside_mathematics_never_becomes_a_tag(command, tag):
    shown = BeautifulSoup(typeset(f"$\\{command}{{{tag}}}$ after"), "html.parser").text
    assert shown.count("<") + shown.count(r"\lt") == tag.count("<") + tag.count(r"\lt")
    assert shown.split()[-1] == "after"


def test_html_links_and_remote_pictures_stay_text(out):
    for answer in answers(out, "markup"):
        assert not answer(["script", "img", "a", "b"])
        for typed in "<script>", "onerror", "invalid/a", "invalid/b", "invalid/c.png":
            assert typed in answer.text


@pytest.mark.parametrize(
    ("student", "colors"),
    [
        ("two-pictures", [(255, 0, 0), (0, 0, 255)]),
        ("colab", [(0, 255, 0)]),
        ("tag", [(0, 0, 0)]),
        ("damaged", []),
    ],
)
def test_each_pasted_picture_is_shown(out, student, colors):
    for_marker, for_student = answers(out, student)
    files = [(out / img["src"]).read_bytes() for img in for_marker("img")]
    assert files == [base64.b64decode(x["src"].partition(",")[2]) for x in for_student("img")]
    seen = [Image.open(io.BytesIO(x)).convert("RGB").getpixel((9, 9)) for x in files]
    assert seen == [pytest.approx(color, abs=6) for color in colors]
    assert colors or "only the notebook can show" in for_marker.text
    assert (out / "feedback" / student / "09-small.html").stat().st_size < 30_000
    assert grades(out)[student]["written_score"] == ""


def test_a_record_of_e7cfce1_shows_its_picture_until_it_is_withdrawn(tmp_path):
    book = Gradebook(tmp_path)
    result = Result("9.3", "", 3, True, answer="![image.png](attachment:image.png)")
    record = Record("a", "09-small", results=[result])
    book.save(record, json.dumps(with_pictures("red")).encode())
    write_reports(book, Sheet(tmp_path, [record]))
    assert (tmp_path / soup(tmp_path / "marking.html").img["src"]).exists()
    book.remove(record)
    write_reports(book, Sheet(tmp_path, []))
    assert not list(tmp_path.glob("pictures/*"))


def test_identical_answers_are_pointed_out_to_the_instructor_alone(out):
    text = soup(out / "summary.html").text
    assert [student for student in grades(out) if student in text] == ["twin-1", "twin-2"]
    assert grades(out)["twin-1"] | {"student": "math"} == grades(out)["math"]
    assert "twin-2" not in soup(out / "feedback" / "twin-1" / "09-small.html").text


def test_the_marker_sees_the_question_and_the_earlier_answer_with_its_mark(term):
    term.grade("1", {"a/x.ipynb": json.dumps(solved())})
    term.mark({"a": 3})
    term.grade("2", {"a/x.ipynb": json.dumps(solved(prose="Other words."))})
    page = soup(term.book / "marking.html")
    assert page.select_one(".question").text.strip() == "When is the median better than the mean?"
    old, new = (" ".join(x.text.split()) for x in page("article"))
    assert "attempt 1: 3 / 3 Because" in old and "attempt 2: not marked / 3" in new


def test_chapter_10_comes_before_9_and_question_2_before_10(tmp_path):
    book = Gradebook(tmp_path)
    for week in 9, 10:
        results = [Result(f"{week}.{i}", "", 2, True, answer="Yes.") for i in (2, 10)]
        book.save(Record("a", f"{week:02}-name", results=results), b"")
    write_reports(book, Sheet(tmp_path, book.in_order()))
    links = soup(tmp_path / "marking.html").nav("a")
    assert [link.text for link in links] == ["10.2", "10.10", "9.2", "9.10"]


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
@pytest.mark.slow
def test_in_a_browser_the_pages_fit_a_phone_and_fetch_nothing(out):
    pages = [out / "marking.html", out / "summary.html"]
    pages += [out / "feedback" / x / "09-small.html" for x in ("math", "markup", "two-pictures")]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, requests = browser.new_page(viewport={"width": 390, "height": 800}, offline=True), []
        page.on("request", lambda request: requests.append(request.url))
        for path in pages:
            requests.clear()
            page.goto(path.as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
            assert page.evaluate("[...document.images].every(x => x.naturalWidth)"), path
            assert page.title() != "ran"
            allowed = path if "feedback" in path.parts else out
            assert all(url.startswith((allowed.as_uri(), "data:")) for url in requests)
        page.set_viewport_size({"width": 1280, "height": 720})
        page.goto(pages[0].as_uri())
        last = page.locator("article").last
        last.scroll_into_view_if_needed()
        answer, rubric = last.bounding_box(), page.locator(".rubric").bounding_box()
        assert rubric["x"] > answer["x"] + answer["width"]
        assert 0 <= rubric["y"] < 100
        browser.close()
