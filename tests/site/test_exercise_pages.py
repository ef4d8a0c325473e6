"""An exercise page as a student uses it: from the link to a tick, to a file that earns marks."""

import csv
import json
import re
import shutil
import zipfile

import nbformat
import pytest
from playwright.sync_api import expect

from lecture_cli.main import main
from tests.course.test_exercises import MASTERS, ROOT
from tests.explorers.test_browser import firefox  # noqa: F401
from tests.site.test_site_in_browser import AXE, PHONE
from tools.static_host import hosted

PAGE = "exercises/01-knn.html"
QUESTIONS = MASTERS["01-knn"].questions
CODED = [question for question in QUESTIONS if question.check is not None]
FIRST, SECOND, *_ = CODED
WRITTEN = next(question for question in QUESTIONS if question.check is None)
PROSE = f'**Answer {WRITTEN.label}**\n\nÉcrit: $a < b$ </script> "so" \\n 😀'
TICK = "✓ Correct."
expect.set_options(timeout=60_000)


class Box:
    """One question, found only by what the page promises."""

    def __init__(self, page, question):
        self.root = page.locator(f'.lu-question[data-question="{question.label}"]')
        self.editor, self.status = self.root.get_by_role("textbox"), self.root.get_by_role("status")

    def press(self, name):
        self.root.get_by_role("button", name=name).click()

    def check(self, code):
        self.editor.fill(code)
        self.press("Check")
        return expect(self.status)


@pytest.fixture
def address(site):
    with hosted(site) as address:
        yield address


def visit(context, address, python=True):
    page = context.new_page()
    if not python:  # which takes seconds to start
        page.route("**/worker.js", lambda route: route.abort())
    page.goto(address + PAGE)
    return page


def download(page, folder, name="Download my answers", role="button"):
    with page.expect_download() as event:
        page.get_by_role(role, name=name).click()
    event.value.save_as(path := folder / event.value.suggested_filename)
    return path


def load(page, path):
    with page.expect_file_chooser() as event:
        page.get_by_role("button", name="Load answers").click()
    event.value.set_files(path)
    return expect(page.locator(".lu-loaded"))


def sources(notebook):
    return [cell["source"] for cell in json.loads(notebook)["cells"]]


def has_ticks(page, count):
    expect(page.locator(".lu-ticks").first).to_contain_text(f"{count} of {len(CODED)}")


def test_from_the_link_to_ticks_to_a_file_with_full_marks(address, chromium, tmp_path):
    context, asked, faults = chromium.new_context(), [], []
    context.on("request", lambda request: asked.append(request.url))
    context.on("weberror", lambda error: faults.append(error.error))
    context.new_page().goto(f"{address}00-start-here.html")
    assert not [url for url in asked if "/python/" in url]
    page = visit(context, address)
    for question in CODED:
        Box(page, question).check(question.solution).to_have_text(TICK)
    Box(page, WRITTEN).editor.fill(PROSE)
    has_ticks(page, len(CODED))
    path = download(page, tmp_path / "in" / "ada")
    assert [url for url in asked if not url.startswith((address, "blob:", "data:"))] == faults == []

    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    assert path.name == "01-knn.ipynb" and PROSE in [cell.source for cell in notebook.cells]
    places = tmp_path / "in", "--out", tmp_path / "book", "--masters", ROOT / "instructor"
    assert main(["grade", *map(str, places)]) == 0
    with (tmp_path / "book" / "grades.csv").open(encoding="utf-8-sig") as file:
        (row,) = csv.DictReader(file)
    assert float(row["score"]) == sum(question.points for question in CODED)

    elsewhere = visit(chromium.new_context(), address, python=False)
    load(elsewhere, path).to_contain_text(f"Loaded {len(CODED) + 1} answers")
    assert download(elsewhere, tmp_path).read_bytes() == path.read_bytes()


def test_code_that_runs_away_is_stopped_and_the_page_lives_on(address, chromium):
    page = chromium.new_page()
    page.clock.install()
    page.goto(address + PAGE)
    box, other = Box(page, FIRST), Box(page, SECOND)
    loop = "print('<b>begun')\nwhile True:\n    pass"
    box.check(loop)
    expect(box.root.get_by_role("log")).to_have_text("<b>begun")
    other.check(SECOND.solution)  # which waits its turn
    page.clock.fast_forward(20_000)
    expect(box.status).to_contain_text("stopped after 20 seconds")
    expect(other.status).to_have_text(TICK)

    box.press("Check")
    expect(box.root.get_by_role("log")).to_have_text("<b>begun")
    box.press("Stop")
    expect(box.status).to_contain_text("You stopped")
    box.check("import scipy").to_contain_text("not `scipy`")
    expect(box.root.get_by_role("link", name="JupyterLab")).to_be_visible()
    for huge in "np.ones((10**5, 10**5))", "np.ones(2 * 10**8)":
        box.check(huge).to_contain_text("too much memory")
    box.check("import os\nos._exit(1)").to_contain_text("crash")
    box.check(FIRST.solution).to_have_text(TICK)
    box.editor.press("Space")
    expect(box.status).to_be_empty()
    has_ticks(page, 0)  # the one below rests on this answer too
    box.press("Check")
    has_ticks(page, 2)


def test_answers_survive_a_reload_a_second_tab_and_a_new_check(site, chromium, tmp_path):
    for name in "one", "two":
        shutil.copytree(site, tmp_path / "host" / name)
    with hosted(tmp_path / "host" / "one") as address:
        context = chromium.new_context()
        page, tab = visit(context, address), visit(context, address, python=False)
        Box(page, FIRST).check(FIRST.solution).to_have_text(TICK)
        Box(tab, WRITTEN).editor.fill(PROSE)
        expect(Box(page, WRITTEN).editor).to_contain_text("Écrit")
        has_ticks(tab, 1)
        saved = download(page, tmp_path).read_bytes()
        page.close()
        tab.reload()
        expect(Box(tab, FIRST).status).to_have_text(TICK)

        file = tmp_path / "host" / "one" / PAGE
        file.write_bytes(file.read_bytes().replace(b'"version":"', b'"version":"new'))
        tab.reload()
        has_ticks(tab, 0)
        assert sources(download(tab, tmp_path).read_bytes()) == sources(saved)

        other_course = visit(context, address.replace("/one/", "/two/"), python=False)
        expect(Box(other_course, WRITTEN).editor).to_contain_text("YOUR ANSWER HERE")


def test_answers_stored_in_format_1_open(address, chromium):
    page = visit(chromium.new_context(), address, python=False)
    key = f"lecture-answers/1:/le%20cours/exercises/01-knn.ipynb:{FIRST.label}"
    page.evaluate('key => localStorage.setItem(key, \'{"source": "kept = 1"}\')', key)
    page.reload()
    box = Box(page, FIRST)
    expect(box.editor).to_have_text("kept = 1")
    box.press("Start again")
    expect(box.editor).to_contain_text("YOUR CODE HERE")
    box.press("Bring my answer back")
    expect(box.editor).to_have_text("kept = 1")
    box.check("1").to_contain_text("Python did not load")


def test_a_browser_that_keeps_nothing_says_so(address, chromium, tmp_path):
    context = chromium.new_context()
    context.add_init_script("Object.defineProperty(Storage.prototype, 'setItem', {value: null})")
    page = visit(context, address, python=False)
    expect(page.get_by_text("cannot be saved")).to_be_visible()
    expect(page.get_by_text("saved as you type")).to_be_hidden()
    Box(page, FIRST).editor.fill("precious = 1")
    expect(Box(page, FIRST).root.get_by_role("alert")).to_be_visible()
    assert "precious" in download(page, tmp_path).read_text(encoding="utf-8")


def test_loading_a_file_loses_nothing(address, chromium, tmp_path):
    page = visit(chromium.new_context(), address, python=False)
    first, second = Box(page, FIRST), Box(page, SECOND)
    first.editor.fill("mine = 1")
    second.editor.fill("mine = 2")
    (tmp_path / "cut.ipynb").write_text('{"cells": [')
    load(page, tmp_path / "cut.ipynb").to_contain_text("not a notebook")
    load(page, ROOT / "notebooks/exercises/02-regression-mse.ipynb").to_contain_text("not this")

    notebook = json.loads(nbformat.writes(MASTERS["01-knn"].student_copy))
    for source in f"# Answer {FIRST.label}\r\ntheirs = 1", "scratch = 1":
        notebook["cells"].append({"cell_type": "code", "source": source})
    (tmp_path / "lab.ipynb").write_text(json.dumps(notebook), encoding="utf-8-sig")
    load(page, tmp_path / "lab.ipynb").to_contain_text(re.compile("Loaded 1 answer .* 1 added"))
    expect(first.editor).to_contain_text("theirs = 1")
    expect(second.editor).to_have_text("mine = 2")
    page.get_by_role("button", name="earlier answers").click()
    expect(first.editor).to_have_text("mine = 1")


def test_from_a_disk_the_page_says_so_and_everything_downloads(site, chromium, tmp_path):
    page = visit(chromium.new_context(), f"{site.as_uri()}/")
    expect(page.locator(".lu-python")).to_contain_text("opened from a disk")
    Box(page, FIRST).check("typed = 1").to_contain_text("opened from a disk")
    assert "typed = 1" in download(page, tmp_path).read_text(encoding="utf-8")

    page.goto((site / "00-start-here.html").as_uri())
    path = download(page, tmp_path, "Download notebook", "link")
    assert path.name == "00-start-here.ipynb" and nbformat.read(path, 4).cells

    page.get_by_role("link", name="How to run it").click()
    with zipfile.ZipFile(download(page, tmp_path, "Download the course", "link")) as bundle:
        (wheel,) = [name for name in bundle.namelist() if name.endswith(".whl")]
        assert {"README.md", "00-start-here.ipynb", "exercises/01-knn.ipynb"} < {*bundle.namelist()}
    expect(page.locator("article")).to_contain_text(f"pip install {wheel}")


@pytest.mark.parametrize("screen", [PHONE, {"color_scheme": "dark"}], ids=["phone", "dark"])
def test_it_works_by_keyboard_and_fits_the_screen(screen, address, chromium):
    page = visit(chromium.new_context(**screen), address)
    box, keys = Box(page, FIRST), page.keyboard
    blank = box.editor.text_content()
    box.editor.focus()
    keys.press("Tab")  # passes through
    expect(box.root.get_by_role("button", name="Check")).to_be_focused()
    assert box.editor.text_content() == blank
    for key in "Shift+Tab", "ControlOrMeta+a":
        keys.press(key)
    keys.type(f"if True:\nprint('{'x' * 50}' * 9)\n1 / 0", delay=5)
    for key in "Tab", "Shift+Tab", "Shift+Enter", "Escape", "Tab":
        keys.press(key)
    expect(box.root.get_by_role("button", name="Check")).to_be_focused()
    expect(box.root.get_by_role("log")).to_contain_text("line 3: 1 / 0")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

    page.add_script_tag(path=AXE)
    found = page.evaluate("axe.run('article', {preload: false, resultTypes: ['violations']})")
    serious = [x for x in found["violations"] if x["impact"] in ("serious", "critical")]
    assert [(x["id"], x["nodes"][0]["html"]) for x in serious] == []


def test_firefox_gives_a_tick(address, firefox):  # noqa: F811
    from marionette_driver import By, Wait

    def find(selector):
        return firefox.find_element(By.CSS_SELECTOR, f'[data-question="{FIRST.label}"] {selector}')

    firefox.navigate(address + PAGE)
    paste = """const [editor, text] = arguments;
        editor.focus();
        getSelection().selectAllChildren(editor);
        document.execCommand("insertText", false, text);"""
    firefox.execute_script(paste, [find("[role=textbox]"), FIRST.solution])
    find(".lu-check").click()
    assert Wait(firefox, timeout=120).until(lambda _: find("[role=status]").text) == TICK
