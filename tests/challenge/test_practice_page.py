"""The practice set on the website, where Python runs in the browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from lecture_cli.masters.challenge_files import PRACTICE
from lecture_cli.site.build import build_site
from lecture_cli.start.course_folder import course_files
from lecture_cli.start.jupyterlab import FIRST_CHAPTER
from tests.challenge.test_practice import BLANK, FIRST_TRY, NAME_ALL, verdict
from tools.static_host import hosted


@pytest.mark.slow
def test_the_page_gives_the_same_marks(chromium, tmp_path):
    pages = Path(FIRST_CHAPTER), Path("exercises", PRACTICE)
    course = {k: v for k, v in course_files().items() if k in pages or k.suffix != ".ipynb"}
    build_site(tmp_path / "site", course=course, cache=tmp_path / "cache")
    with hosted(tmp_path / "site") as address:
        page = chromium.new_page()
        page.goto(f"{address}{pages[1].with_suffix('.html').as_posix()}")
        box = page.locator('.lu-question[data-question="12.0"]')
        # One table, so that a busy machine stays within the page's limit on time.
        for answer in BLANK, f"tables = {{'E': tables['E']}}\n{FIRST_TRY}{NAME_ALL}":
            box.get_by_role("textbox").fill(answer)
            box.get_by_role("button", name="Check").click()
            expect(box.get_by_role("status")).to_have_text(verdict(answer), timeout=120_000)
        page.close()
