"""The website: how long it takes to build, what a page loads, and how soon a slider answers.

`python -m benchmarks.site DIR` measures a site that is built already.
"""

import gzip
import statistics
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.floors import floor_seconds
from lecture_cli.site.build import build_site
from lecture_cli.start.course_folder import course_files
from tools.lab import CHROMIUM, WATCH
from tools.static_host import hosted

PRESSES = 6  # of each slider
FRAME = 1000 / 60  # milliseconds. Not the page's own rate, which falls when the page is slow.


def time_builds(folder: Path, work: Path) -> None:
    def build(course: dict[Path, Path]) -> float:
        started = time.perf_counter()
        build_site(folder, "https://example.org/course/", course=course, cache=work / "cache")
        return time.perf_counter() - started

    course, name = course_files(), Path("01-knn.ipynb")
    chapter = nbformat.read(course[name], 4)
    chapter.cells.append(nbformat.v4.new_code_cell("print('A new cell.')"))
    nbformat.write(chapter, work / name)
    floor = floor_seconds()
    full, same, edited = build(course), build(course), build(course | {name: work / name})
    print(f"Full build: {full:.0f} s, or {full / floor:.0f} floors of {floor:.2f} s")
    for what, seconds in ("nothing", same), (f"the code of {name}", edited):
        print(f"With {what} changed: {seconds:.0f} s, {seconds / full:.0%} of a full build")


def measure_page(browser: Browser, folder: Path, address: str, name: str) -> list[float]:
    """Print what the page loads, and return each slider step's time in screen frames."""
    page, asked = browser.new_page(), set()
    page.on("request", lambda request: asked.add(request.url))

    def loaded() -> float:
        paths = {folder.parent / unquote(urlsplit(url).path[1:]) for url in asked}
        return sum(len(gzip.compress(path.read_bytes(), 6)) for path in paths) / 1e6

    page.goto(address + name, wait_until="networkidle")
    first = loaded()
    steps = [milliseconds / FRAME for milliseconds in press_sliders(page)]
    pace = f"; a step takes {statistics.median(steps):.1f} screen frames" if steps else ""
    print(f"{name}: {first:.2f} MB at first, {loaded():.2f} MB with every recording{pace}")
    page.close()
    return steps


def press_sliders(page: Page) -> list[float]:
    times = []
    for explorer in page.query_selector_all(".recorded:has(input, select)"):
        explorer.scroll_into_view_if_needed()
        explorer.eval_on_selector("input, select", "control => control.focus()")
        page.wait_for_function("box => 'loaded' in box.dataset", arg=explorer)
        explorer.evaluate("box => box.querySelector('.lu-reveal')?.click()")
        for slider in explorer.query_selector_all("input[type=range]"):
            slider.press("Home")
            for _ in range(min(PRESSES, slider.evaluate("s => (s.max - s.min) / s.step"))):
                page.wait_for_timeout(100)
                explorer.evaluate(WATCH)
                page.keyboard.press("ArrowRight")
                times.append(explorer.evaluate("box => box.elapsed"))
    return times


def measure(folder: Path) -> None:
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"The whole site: {size / 1e6:.1f} MB. Below, each file is counted as gzip sends it.")
    names = ["index.html", *sorted(path.name for path in folder.glob("[0-9]*.html"))]
    with (
        hosted(folder) as address,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM) as browser,
    ):
        steps = [x for name in names for x in measure_page(browser, folder, address, name)]
    median, slow = statistics.median(steps), statistics.quantiles(steps, n=20)[-1]
    print(f"{len(steps)} steps, in 60 Hz frames: median {median:.1f}, 95th percentile {slow:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        site = Path(sys.argv[1]).resolve() if sys.argv[1:] else Path(work, "host", "course")
        if not sys.argv[1:]:
            time_builds(site, Path(work))
        measure(site)
