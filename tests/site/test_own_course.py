"""The site of a course that has a course.toml."""

import re
import zipfile
from io import BytesIO
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from lecture_cli.site.build import build_site
from lecture_cli.version import source_files
from tests.course.clone import Clone
from tools.static_host import hosted

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    clone = Clone(folder / "clone")
    clone.edit("Return twice", "Give back twice")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(clone.root)
        build_site(folder / "site", "https://example.org/", cache=folder / "cache")
    return folder / "site"


def test_it_has_the_title_and_the_chapters_in_order_and_no_dead_link(own_site):
    index = (own_site / "index.html").read_text(encoding="utf-8")
    assert "<h1>STAT &lt;210&gt; &amp; more" in index and "The Department" in index
    assert index.index('href="02-two.html"') < index.index('href="01-one.html"')
    for page in own_site.rglob("*.html"):
        text = page.read_text(encoding="utf-8")
        assert "<210>" not in text and "xref myst" not in text, page
        for link in re.findall(r'\b(?:src|href)="(?!https?:|#)([^"#?]+)', text):
            assert (page.parent / unquote(link)).is_file(), (page, link)


def test_it_follows_the_master_and_holds_no_solution_and_no_other_chapter(own_site):
    assert "Give back twice" in (own_site / "exercises/week-1.html").read_text(encoding="utf-8")
    files = [*source_files(own_site, ".").items()]
    for name, content in files:
        if name.endswith((".whl", "course.zip")):
            with zipfile.ZipFile(BytesIO(content)) as archive:
                files += [(f"{name}/{x}", archive.read(x)) for x in archive.namelist()]
        secrets = rb"the secret way|A secret (model|rubric)|expect=8642|height, 73\.25|aardvark"
        assert not re.search(secrets, content) and not re.search("20-trees|03-three", name), name


def test_the_browser_reads_the_table_and_keeps_each_assignments_answers_apart(own_site, chromium):
    page = chromium.new_page()
    with hosted(own_site) as address:
        page.goto(f"{address}exercises/week-1.html")
        height, double = (page.locator(f'[data-question="{x}"]') for x in ("20.2", "20.1"))
        double.get_by_role("textbox").fill("# Answer 20.1\nmine = 1")
        height.get_by_role("textbox").fill("# Answer 20.2\nheight = trees['height'].mean()")
        height.get_by_role("button", name="Check").click()
        expect(height.get_by_role("status")).to_contain_text("✓")
        page.goto(f"{address}exercises/week-10.html")
        expect(double.get_by_role("textbox")).to_contain_text("YOUR CODE HERE")
        page.goto(f"{address}exercises/week-1.html")
        expect(double.get_by_role("textbox")).to_contain_text("mine = 1")
