"""`lecture site`: what is in the folder, and what a second or a failed build does to it."""

import json
import re
import shutil
import subprocess
import sys
import zipfile
from io import BytesIO
from pathlib import Path
from urllib.parse import unquote

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from lecture_cli.course import read_course
from lecture_cli.main import main
from lecture_cli.output_folder import replace_files
from lecture_cli.site.build import build_site
from lecture_cli.site.downloads import BUNDLE, downloads, site_address
from lecture_cli.site.run_notebooks import run_notebooks
from lecture_cli.start.course_folder import course_files
from lecture_cli.start.speaker_notes import student_copy
from lecture_cli.version import source_files
from tests.course.test_exercises import secrets_of
from tests.site.conftest import URL, write_notebook

MASTERS = Path(__file__).parents[2] / "instructor"
COURSE = {name.as_posix(): student_copy(path) for name, path in course_files().items()}


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_each_notebook_has_a_page_and_all_that_a_page_names_is_there(site):
    pages = {path.relative_to(site).as_posix() for path in site.rglob("*.html")}
    assert {"index.html", "00-start-here.html", "01-knn.html", "exercises/01-knn.html"} <= pages
    for page in pages:
        text = (site / page).read_text(encoding="utf-8")
        links = re.findall(r'\b(?:src|href|data-near|data-whole)="(?!https?:|#)([^"#?]+)', text)
        assert links
        for link in links:
            if link in COURSE and link.endswith(".ipynb") and page == "00-start-here.html":
                continue  # its map of the chapters that the small course lacks
            assert ((site / page).parent / unquote(link)).is_file(), (page, link)


def test_a_page_leaves_out_what_is_true_only_in_a_notebook(site):
    text = (site / "01-knn.html").read_text(encoding="utf-8")
    assert "<em>The aardvark" in text
    assert not re.search("Choose Run All|Restart the kernel|<progress|widget-view", text)


def test_nothing_from_the_instructors_folder_is_published(site):
    files = source_files(site, ".") | downloads(
        COURSE, "https://example.org/", "owner/name", read_course()
    )
    for name in [name for name in files if name.endswith((".whl", "course.zip"))]:
        with zipfile.ZipFile(BytesIO(files.pop(name))) as wheel:
            files |= {f"{name}/{inner}": wheel.read(inner) for inner in wheel.namelist()}
    assert not [name for name in files if "instructor" in name]
    text = b"\n".join(files.values()).decode(errors="ignore")
    assert not re.search(r"BEGIN (SOLUTION|HIDDEN|MARK)|lu\.checks\.require|Rubric", text)
    for master in MASTERS.glob("*.ipynb"):
        for line in secrets_of(master.stem):
            assert line not in text
            assert json.dumps(line, ensure_ascii=False)[1:-1] not in text  # as a notebook stores it


def test_a_master_among_the_exercises_is_refused(tmp_path):
    course = {Path("exercises/01-knn.ipynb"): MASTERS / "01-knn.ipynb"}
    with pytest.raises(ValueError, match="holds solutions"):
        build_site(tmp_path / "site", course=course, cache=tmp_path / "cache")
    assert not contents(tmp_path)


def test_without_an_address_the_notebooks_gain_nothing():
    files = downloads(COURSE, None, None, read_course())
    assert {x.removesuffix(".js") for x in files} == {BUNDLE, *(f"notebooks/{x}" for x in COURSE)}
    assert files["notebooks/exercises/01-knn.ipynb"] == COURSE["exercises/01-knn.ipynb"]
    offered, stored = files["notebooks/01-knn.ipynb"], COURSE["01-knn.ipynb"]
    assert offered.count(b'"image/png"') == stored.count(b'"image/png"') > 0
    assert len(offered) < 0.7 * len(stored)  # each picture once
    with zipfile.ZipFile(BytesIO(files[BUNDLE])) as bundle:
        cells = nbformat.reads(bundle.read("01-knn.ipynb").decode(), 4).cells
    assert [x.source for x in cells] == [x.source for x in nbformat.reads(stored.decode(), 4).cells]
    assert not any(cell.get("outputs") for cell in cells)


def test_with_an_address_one_cell_leads_to_the_wheel(site):
    name = "exercises/01-knn.ipynb"
    first, *rest = nbformat.read(site / "notebooks" / name, 4).cells
    assert rest == nbformat.reads(COURSE[name].decode(), 4).cells
    address = "https://example.org/the%20course/"
    assert f"{address}library.txt" in first.source
    (wheel,) = site.glob("*.whl")
    assert unquote((site / "library.txt").read_text()) == f"{URL}/{wheel.name}\n"


def test_with_a_repository_there_are_buttons_and_binders_files(site):
    page = (site / "exercises/01-knn.html").read_text(encoding="utf-8")
    notebook = "notebooks/exercises/01-knn.ipynb"
    assert f"colab.research.google.com/github/owner/name/blob/HEAD/{notebook}" in page
    assert f"mybinder.org/v2/gh/owner/name/HEAD?labpath={notebook}" in page
    assert (site / (site / "requirements.txt").read_text().strip()).suffix == ".whl"
    assert (site / "runtime.txt").read_text() == "python-3.11\n"
    assert site_address(None, "owner/name").endswith("/owner/name/HEAD/")


def test_an_address_holds_nothing_that_a_shell_would_act_on():
    assert site_address("http://h/a b;$(c){d}/", None) == "http://h/a%20b%3B%24%28c%29%7Bd%7D/"


@pytest.mark.parametrize(
    "option", ["--url=example.org", "--url=https://example.org/?page=1", "--repo=name", "--repo="]
)
def test_a_bad_option_is_named(option, tmp_path, capsys):
    assert main(["site", str(tmp_path), option]) == 1
    assert option.partition("=")[0] in capsys.readouterr().err


def test_a_folder_of_other_files_is_left_alone(tmp_path, capsys):
    (tmp_path / "index.html").write_text("my home page")
    assert main(["site", str(tmp_path)]) == 1
    assert "holds other files" in capsys.readouterr().err
    assert contents(tmp_path) == {tmp_path / "index.html": b"my home page"}


def test_a_second_build_replaces_only_its_own_files(site, small_course, cache, tmp_path, capsys):
    folder = shutil.copytree(site, tmp_path / "site")
    (folder / "CNAME").write_text("example.org")
    build_site(folder, course=small_course, cache=cache)
    assert "Recording 0 of 3" in capsys.readouterr().out
    assert (folder / "CNAME").read_text() == "example.org"
    assert not [*folder.glob("*.whl"), *folder.glob("requirements.txt")]
    assert "Open in Colab" not in (folder / "01-knn.html").read_text(encoding="utf-8")


def test_a_file_edited_in_the_site_is_not_overwritten(tmp_path):
    manifest = tmp_path / ".site.json"
    replace_files(manifest, {"a": b"1", "b": b"1"})
    (tmp_path / "b").write_text("my answers")
    before = contents(tmp_path)
    for files in {"a": b"2", "b": b"2"}, {"a": b"2"}:
        with pytest.raises(ValueError, match="changed since"):
            replace_files(manifest, files)
        assert contents(tmp_path) == before


def test_only_changed_code_is_run_again(site, small_course, cache, tmp_path, capsys):
    cache = shutil.copytree(cache, tmp_path / "cache")
    files = {name.as_posix(): path.read_bytes() for name, path in small_course.items()}
    files["01-knn.ipynb"] = files["01-knn.ipynb"].replace(b"aardvark", b"zebra")
    assert "zebra" in run_notebooks(files, cache)["01-knn.ipynb"].cells[0].source
    assert "Recording 0 of 3" in capsys.readouterr().out
    files["01-knn.ipynb"] = write_notebook(tmp_path / "a", [new_code_cell("6 * 7")]).read_bytes()
    (cell,) = run_notebooks(files, cache)["01-knn.ipynb"].cells
    assert cell.outputs[0].data["text/plain"] == "42"
    assert "[1/1] 01-knn.ipynb" in capsys.readouterr().out


def test_a_setting_that_cannot_be_drawn_stops_the_build_and_spares_the_site(site, tmp_path):
    code = """import lecture_utils as lu
fig, ax = lu.figure(("x", "y"))
lu.explorer(fig, "A fault.", k=lu.slider("K", range(3), 1))(lambda k: str(1 / k))"""
    cells = [new_markdown_cell("# Broken"), new_code_cell(code)]
    course = {Path("01-knn.ipynb"): write_notebook(tmp_path / "broken.ipynb", cells)}
    before = contents(site)
    with pytest.raises(ValueError, match="01-knn.ipynb stopped .* K = 0: ZeroDivisionError"):
        build_site(site, course=course, cache=tmp_path)
    assert contents(site) == before


def test_no_library_logs_between_the_lines_of_progress():
    code = "import logging, lecture_cli.site.build; logging.getLogger('any').info('noise')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "noise" not in done.stderr
