"""From opening an exercise to its first verdict: on the website, and in a running JupyterLab.

`python -m benchmarks.exercise_page [NAME ...]` takes exercises such as 02-regression-mse.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from lecture_cli.masters import Master, load_master
from lecture_cli.site.build import build_site
from lecture_cli.start.course_folder import course_files
from tools import lab
from tools.static_host import hosted

ROUNDS = 3
MASTERS = Path(__file__).parents[1] / "instructor"
# By the page's own clock, from the press until the verdict is painted.
CHECK = """root => new Promise((resolve) => {
  const status = root.querySelector("[role=status]"), pressed = performance.now();
  root.querySelector(".lu-check").click();
  const shown = () => resolve([(performance.now() - pressed) / 1000, status.textContent]);
  new MutationObserver(() => requestAnimationFrame(shown)).observe(status, {childList: true});
})"""


def on_the_site(browser: Browser, address: str, master: Master) -> list[float]:
    """Return the seconds to the first tick, with nothing in the cache, and then for each other."""
    page = browser.new_page()
    seconds: list[float] = []
    started = time.perf_counter()
    page.goto(f"{address}exercises/{master.name}.html", wait_until="commit")
    for question in (question for question in master.questions if question.check is not None):
        root = page.locator(f'[data-question="{question.label}"]')
        root.get_by_role("textbox").fill(question.solution)
        taken, verdict = root.evaluate(CHECK)
        assert verdict.startswith("✓"), verdict
        seconds.append(taken if seconds else time.perf_counter() - started)
    page.close()
    return seconds


def in_jupyterlab(browser: Browser, url: str, name: str) -> tuple[float, float]:
    """Return the seconds to open the notebook and run it: in a new tab, and in an open one."""
    page = browser.new_page()
    opened = time.perf_counter()
    page.goto(url.replace("/tree/", ""))
    page.wait_for_selector(".jp-Launcher", timeout=120_000)
    page.evaluate("jupyterapp.restored.then(() => null)")
    started = time.perf_counter()
    page.evaluate("path => void jupyterapp.commands.execute('docmanager:open', {path})", name)
    page.wait_for_function(f"{lab.KERNEL}?.status === 'idle'", timeout=120_000)
    lab.command(page, "notebook:run-all-cells")
    ended = time.perf_counter()
    lab.close(page)
    return ended - opened, ended - started


def measure(names: list[str], work: Path) -> None:
    chosen = [Path("exercises", f"{name}.ipynb") for name in names]
    course = {k: v for k, v in course_files().items() if k in chosen or k.suffix != ".ipynb"}
    build_site(work / "site", course=course)
    with (
        hosted(work / "site") as address,
        lab.serve(course[path] for path in chosen) as lab_address,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=lab.CHROMIUM) as browser,
    ):
        for path in chosen:
            master, ours, theirs = load_master(MASTERS / path.name), [], []
            for _ in range(ROUNDS):
                ours.append(on_the_site(browser, address, master))
                theirs.append(in_jupyterlab(browser, lab_address(""), path.name))
            first, *later = map(statistics.median, zip(*ours))
            print(f"{master.name}: the first verdict takes {first:.1f} s.")
            for tab, seconds in zip(("a new", "an open"), map(statistics.median, zip(*theirs))):
                print(f"  {first / seconds:.2f} of JupyterLab's {seconds:.1f} s in {tab} tab")
            for which, seconds in ("median", statistics.median(later)), ("slowest", max(later)):
                print(
                    f"  The {which} later one: {seconds:.2f} s, {seconds / first:.3f} of the first"
                )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        measure(sys.argv[1:] or ["02-regression-mse"], Path(folder))
