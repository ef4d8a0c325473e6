"""Explorers with a real kernel: in JupyterLab and Notebook 7 under Chromium, and under Firefox."""

import os
import shutil
import socket

import nbformat
import pytest
from playwright.sync_api import expect

from tests.conftest import launch_chromium
from tests.explorers import playing
from tools import lab

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LONG = 60_000  # milliseconds, for whatever waits on a kernel

# Frames beyond K = 20 wait for a file. Each is sent by itself, so that none waits for another.
HOLD = """import pathlib, time, lecture_utils.explorers
lecture_utils.explorers.PATIENCE = 0
def held(k):
    while k > 20 and not pathlib.Path({path!r}).exists():
        time.sleep(0.05)"""
# A slider, a sketch, a still and a progress bar.
CELLS = [
    """import lecture_utils as lu
held = globals().get("held", abs)
fig, ax = lu.figure(("K", "y"), height=2.5)
ax.set(xlim=(0, 30), ylim=(0, 30))
@lu.explorer(fig, "A point.", k=lu.slider("K", range(1, 31), 4, drag=ax.xaxis))
def point(k):
    held(k)
    ax.plot(k, k, "o", markersize=20)
    return f"Twice is {2 * k}."
""",
    "print('K is', point.controls['k'].value); point.controls['k'].value = 4",
    """fig, ax = lu.figure(("x", "y"), height=2)
ax.plot(list(lu.progress_bar([0, 1])))
lu.sketch(ax, "Sketch the line.")
lu.show(fig, "A rising line.")""",
]


def write_notebook(path, sources):
    notebook = nbformat.read(lab.CHAPTERS[0], as_version=4)
    notebook.cells = [nbformat.v4.new_code_cell(source) for source in sources]
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("copies")
    shutil.copy(lab.CHAPTERS[1].parent / "exercises" / "01-knn.ipynb", folder / "exercise.ipynb")
    for name in ["small", "held", "script", "model", "lost", "busy", "saved", "seven", "firefox"]:
        write_notebook(folder / f"{name}.ipynb", CELLS)
    with lab.serve([*lab.CHAPTERS, *folder.iterdir()]) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture
def open_notebook(address, browser):
    pages = []

    def opener(name, run=True, prepare=id, **app):
        pages.append(page := lab.open_page(browser, address(name, **app), prepare))
        page.set_viewport_size({"width": 1366, "height": 1600})
        if run:
            lab.run_all(page)
        return page

    yield opener
    for page in pages:
        lab.close(page)


def pictures(scope):
    return scope.locator(".jp-OutputArea :is(img, canvas):visible")


def expect_k(page, k):
    label = f"A point. Shown for K = {k}. Twice is {2 * k}."
    expect(page.locator(lab.PICTURE).first).to_have_attribute("aria-label", label)


def run_cell(page, number):
    page.evaluate("n => { jupyterapp.shell.currentWidget.content.activeCellIndex = n }", number)
    lab.command(page, "notebook:run-cell")


def in_kernel(page, code):
    page.evaluate(f"code => {{ {lab.KERNEL}.requestExecute({{code}}) }}", code)


def wait_until_the_kernel_has(page, k):
    """The kernel hears of a move only when the control has come to rest."""
    ask = f"""code => {lab.KERNEL}.requestExecute({{code, silent: true, stop_on_error: false}})
      .done.then(reply => reply.content.status)"""
    for _ in range(LONG // 100):
        if page.evaluate(ask, f"assert point.controls['k'].value == {k}") == "ok":
            return
        page.wait_for_timeout(100)
    pytest.fail(f"The kernel never heard of K = {k}.")


@pytest.mark.parametrize(
    ("name", "notebook_7"), [("small", False), pytest.param("seven", True, marks=pytest.mark.slow)]
)
def test_keys_pointer_and_python_all_move_an_explorer(open_notebook, name, notebook_7):
    page = open_notebook(f"{name}.ipynb", notebook_7=notebook_7)
    expect(page.locator(lab.PICTURE)).to_have_count(2)
    expect(pictures(page)).to_have_count(2)  # the stills are hidden behind the players
    page.get_by_role("slider", name="K").press("ArrowRight")
    expect_k(page, 5)
    page.get_by_role("textbox", name="Type a value").select_text()
    page.keyboard.type("11.8\n")  # in Jupyter's command mode, 1 and Enter are shortcuts
    expect_k(page, 12)
    region = page.locator(".lu-drag-region").first
    region.click(position={"x": region.bounding_box()["width"] / 2, "y": 20})
    expect_k(page, 15)
    page.keyboard.press("ArrowLeft")
    expect_k(page, 14)

    wait_until_the_kernel_has(page, 14)
    run_cell(page, 1)
    expect(page.locator(".jp-OutputArea").nth(1)).to_have_text("K is 14")
    expect_k(page, 4)
    page.get_by_role("button", name="Reveal").press("Enter")
    expect(page.locator(lab.PICTURE).last).to_have_attribute("aria-label", "A rising line.")
    assert page.locator(".jp-CodeCell").count() == len(CELLS)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


@pytest.mark.slow
def test_while_the_kernel_is_held_up_sent_frames_work_and_others_are_marked(
    open_notebook, tmp_path
):
    page = open_notebook("held.ipynb", run=False)
    in_kernel(page, HOLD.format(path=str(tmp_path / "go")))
    lab.run_all(page)
    k, status = page.get_by_role("slider", name="K"), page.locator(".lu-notice").first
    k.fill("9")
    expect_k(page, 9)
    k.press("End")
    expect(status).to_contain_text("Still showing K = ")
    expect(status).to_have_css("opacity", "1")
    k.fill("4")
    expect_k(page, 4)
    expect(status).to_be_empty()
    k.press("End")
    (tmp_path / "go").touch()
    expect_k(page, 30)
    expect(status).to_be_empty()


LATE_SCRIPT = """const make = URL.createObjectURL;
URL.createObjectURL = blob => make(blob.type !== 'text/javascript' ? blob :
  new Blob(['await new Promise(go => setTimeout(go, 3000));', blob], {type: blob.type}));"""
# Messages of the kinds in `window.withheld` wait for `deliver()`, or are lost without it.
WITHHOLD = """const {set} = Object.getOwnPropertyDescriptor(WebSocket.prototype, 'onmessage');
Object.assign(window, {withheld: [], waiting: []});
window.deliver = () => { withheld = []; waiting.splice(0).forEach(go => go()); };
Object.defineProperty(WebSocket.prototype, 'onmessage', {set(hear) {
  set.call(this, hear && (event => {
    const text = typeof event.data === 'string' ? event.data : new TextDecoder().decode(event.data);
    const kind = text.match(/"msg_type": ?"(\\w+)"/)?.[1];
    if (withheld.includes(kind)) waiting.push(() => hear(event));
    else hear(event);
  }));
}});"""


def expect_alive(page):
    """One player for each still, new frames from the kernel, and values that go both ways."""
    expect(page.locator(lab.PICTURE)).to_have_count(2)
    expect(pictures(page)).to_have_count(2)
    page.get_by_role("slider", name="K").press("End")
    expect_k(page, 30)
    wait_until_the_kernel_has(page, 30)
    in_kernel(page, "point.controls['k'].value = 9")
    expect_k(page, 9)
    assert "widget" not in page.locator(".jp-Notebook").inner_text()


@pytest.mark.slow
def test_an_explorer_comes_alive_when_its_script_is_late(open_notebook):
    expect_alive(open_notebook("script.ipynb", prepare=lambda p: p.add_init_script(LATE_SCRIPT)))


@pytest.mark.slow
def test_an_explorer_comes_alive_when_its_model_is_late(open_notebook):
    page = open_notebook("model.ipynb", False, lambda page: page.add_init_script(WITHHOLD))
    page.evaluate("withheld = ['comm_open']")
    lab.run_all(page)
    expect(page.get_by_text("model not found")).to_have_count(2)
    page.evaluate("deliver()")
    expect_alive(page)


@pytest.mark.slow
def test_frames_that_were_lost_are_asked_for_again(open_notebook):
    page = open_notebook("lost.ipynb", False, lambda page: page.add_init_script(WITHHOLD))
    lab.run_all(page)
    expect_k(page, 4)
    page.evaluate("withheld = ['comm_msg']")
    run_cell(page, 0)  # a new explorer, to which no frame gets through
    page.wait_for_function("waiting.length")
    page.get_by_role("slider", name="K").press("End")
    expect(page.locator(".lu-notice").first).to_contain_text("choose Run ▸ Run All Cells")
    page.evaluate("withheld = []")
    expect_k(page, 30)


@pytest.mark.slow
def test_a_page_reloaded_while_the_kernel_is_busy_comes_alive_after_it(open_notebook, tmp_path):
    page = open_notebook("busy.ipynb")
    expect(page.locator(lab.PICTURE)).to_have_count(2)
    lab.command(page, "docmanager:save")
    in_kernel(page, HOLD.format(path=str(tmp_path / "go")) + "\nheld(30)")
    page.reload()
    expect(page.locator(".lu-still").first).to_be_visible()
    page.wait_for_timeout(7000)  # longer than ipywidgets waits for the kernel, and then a model
    (tmp_path / "go").touch()
    expect_alive(page)


OWN_PLOTS = """import matplotlib.pyplot as plt
own = plt.figure()
plt.loglog([1, 1000])
print("Plotting")
while not pathlib.Path({path!r}).exists():
    own.canvas.draw()
print("Whole:", plt.get_fignums() == [own.number])
plt.close()"""


@pytest.mark.slow
def test_with_subshells_no_frame_is_drawn_beside_a_running_cell(browser, tmp_path):
    cells = [
        "import pathlib, threading\nthreads = set()\n"
        "def held(k): threads.add(threading.current_thread().name)\n"
        + CELLS[0].replace("range(1, 31)", "[*range(1, 30), *range(100, 600), 30]"),
        OWN_PLOTS.format(path=str(tmp_path / "go")),
        "print(threads, len(get_ipython().kernel.shell_channel_thread.manager.list_subshell()))",
    ]
    write_notebook(tmp_path / "own.ipynb", cells)
    with lab.serve([tmp_path / "own.ipynb"], subshells=True) as address:
        page = lab.open_page(browser, address("own.ipynb"))
        lab.wait_for_kernel(page)
        run_cell(page, 0)
        expect_k(page, 4)
        page.evaluate("""() => {
          jupyterapp.shell.currentWidget.content.activeCellIndex = 1;
          jupyterapp.commands.execute('notebook:run-cell');
        }""")
        own = page.locator(".jp-OutputArea").nth(1)
        expect(own).to_contain_text("Plotting")
        page.get_by_role("slider", name="K").press("End")  # too far to have been sent ahead
        page.wait_for_timeout(2000)  # for the request to reach the subshell
        (tmp_path / "go").touch()
        expect(own).to_contain_text("Whole: True")
        expect_k(page, 30)
        run_cell(page, 2)
        expect(page.locator(".jp-OutputArea").nth(2)).to_have_text("{'MainThread'} 1")
        lab.close(page)


@pytest.mark.slow
def test_a_saved_notebook_reloads_alive_and_reopens_with_pictures_and_no_error(open_notebook):
    page = open_notebook("saved.ipynb")
    page.get_by_role("slider", name="K").fill("7")
    expect_k(page, 7)
    wait_until_the_kernel_has(page, 7)
    lab.command(page, "docmanager:save")
    page.reload()
    expect_k(page, 7)
    expect(pictures(page)).to_have_count(2)

    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
    page.reload()
    expect(page.get_by_text("model not found")).to_have_count(2)
    assert "widget" not in page.locator(".jp-Notebook").inner_text().lower()
    assert [picture.get_attribute("alt") for picture in pictures(page).all()] == [
        "A point. Shown for K = 4. Twice is 8.",
        "Empty axes. Sketch the line.",
    ]


@pytest.mark.slow
def test_a_chapter_shows_its_figure_with_alt_text_and_then_its_live_slider(open_notebook):
    page = open_notebook("00-start-here.ipynb", run=False)
    stored = pictures(page).last
    expect(stored).to_have_js_property("complete", True)
    assert stored.evaluate("image => image.naturalWidth") > 0
    alt = stored.get_attribute("alt")
    assert "Shown for K = " in alt
    lab.run_all(page)
    expect(page.locator(lab.PICTURE).first).to_have_attribute("aria-label", alt)


@pytest.mark.slow
def test_run_all_in_the_first_chapter_ends_on_its_slider(address, browser):
    page = lab.open_page(browser, address("00-start-here.ipynb"))  # at a laptop's height
    try:
        lab.run_all(page)
        expect(page.get_by_role("slider").first).to_be_in_viewport()
    finally:
        lab.close(page)


@pytest.mark.slow
def test_an_exercises_check_is_folded_but_shows_its_verdict(open_notebook):
    page = open_notebook("exercise.ipynb")
    check = page.locator(".jp-CodeCell", has_text="not answered yet").first
    check.evaluate("cell => cell.scrollIntoView()")
    expect(check).to_contain_text("not answered yet", use_inner_text=True, ignore_case=True)
    assert "mistakes=" not in check.inner_text()
    check.locator(".jp-Placeholder-content").click()
    expect(check).to_contain_text("mistakes=", use_inner_text=True)


@pytest.fixture
def firefox(tmp_path):
    """Playwright drives only its own build of Firefox, so Mozilla's Marionette drives this one."""
    if not FIREFOX and not os.environ.get("CI"):
        pytest.skip("Firefox is not installed")
    from marionette_driver.marionette import Marionette

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    driver = Marionette(
        port=port, bin=FIREFOX, headless=True, workspace=str(tmp_path), gecko_log=str(tmp_path)
    )
    try:
        driver.start_session()
        driver.set_window_rect(width=1366, height=1600)
        yield driver
    finally:
        driver.cleanup()


@pytest.mark.slow
def test_firefox_draws_the_same_picture_and_takes_keys_and_drags(address, firefox):
    from marionette_driver import By, Keys, Wait

    def evaluate(script):
        return firefox.execute_script(f"return {script}", sandbox=None)

    def wait_for(script):
        return Wait(firefox, timeout=120, interval=0.3).until(
            lambda _: evaluate(script), message=script
        )

    def shows(k):
        wait_for(f"document.querySelector('{lab.PICTURE}')?.ariaLabel?.includes('K = {k}.')")

    firefox.navigate(address("firefox.ipynb"))
    wait_for(f"{lab.KERNEL}?.status === 'idle'")
    evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
    shows(4)
    wait_for("!document.querySelector('.lu-still').offsetParent")
    ours, still = (
        playing.pixels(evaluate(f"document.querySelector{source}").split(",")[1])
        for source in ["('.lu-picture canvas').toDataURL()", "('.lu-still img').src"]
    )
    assert playing.astray(ours, still) <= playing.MOST_ASTRAY

    firefox.find_element(By.CSS_SELECTOR, ".lu-explorer [type=range]").send_keys(Keys.ARROW_RIGHT)
    shows(5)
    region = firefox.find_element(By.CSS_SELECTOR, ".lu-drag-region")
    mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
    mouse.pointer_move(0, 0, origin=region).pointer_down()
    mouse.pointer_move(round(region.rect["width"] / 6), 0, origin=region).pointer_up().perform()
    shows(20)
    evaluate("void window.jupyterapp.shell.currentWidget.sessionContext.shutdown()")
