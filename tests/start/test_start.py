"""`lecture start` fills a student's folder, spares their work, and opens the right kernel."""

import json
import os
import re
import subprocess
import sys

import pytest

from lecture_cli.main import main
from lecture_cli.start.course_folder import DEFAULT_FOLDER, choose_folder, course_files
from lecture_cli.start.jupyterlab import FIRST_CHAPTER
from lecture_cli.start.speaker_notes import student_copy
from lecture_utils.datasets import COURSE_FILES, DATASETS
from tests.lab_server import lecture_start


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "mes cours" / "été 統計"


def start(folder):
    return main(["start", str(folder), "--no-launch"])


def test_copies_chapters_exercises_and_data(folder, capsys):
    assert start(folder) == 0 and "Copied the course" in capsys.readouterr().out
    copies = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
    assert copies == set(course_files())
    expected = {FIRST_CHAPTER, "08-your-own-data.ipynb", "exercises/01-knn.ipynb", "data/README.md"}
    expected |= {f"data/{name}.csv" for name in DATASETS}
    assert expected <= {path.as_posix() for path in copies}
    for name in expected:
        source = COURSE_FILES / ("" if name.startswith("data/") else "notebooks") / name
        assert (folder / name).read_bytes() == student_copy(source)


def test_again_restores_what_is_missing_and_keeps_what_is_changed(folder, capsys):
    start(folder)
    lost, changed, own = folder / "data/penguins.csv", folder / FIRST_CHAPTER, folder / "notes.txt"
    original = lost.read_bytes()
    lost.unlink()
    changed.write_text("my work")
    own.write_text("my notes")
    capsys.readouterr()
    assert start(folder) == 0
    assert lost.read_bytes() == original
    assert (changed.read_text(), own.read_text()) == ("my work", "my notes")
    restored, kept, _ = capsys.readouterr().out.splitlines()
    assert restored == "Restored data/penguins.csv"
    assert kept.startswith(f"Kept your {FIRST_CHAPTER}")


def test_a_file_in_place_of_the_folder_is_an_error_and_survives(tmp_path, capsys):
    file = tmp_path / "course"
    file.write_text("my work")
    assert start(file) == 1 and "course" in capsys.readouterr().err
    assert file.read_text() == "my work"


@pytest.mark.parametrize("inside", [".", "exercises"])
@pytest.mark.parametrize("named", [[], ["."], ["course"]])
def test_inside_a_course_it_makes_no_second_one(inside, named, tmp_path, monkeypatch, capsys):
    course, opened = tmp_path / "course", []
    start(course)
    (course / FIRST_CHAPTER).unlink()
    monkeypatch.chdir(course / inside)
    monkeypatch.setattr("lecture_cli.commands.start.launch", lambda x, _: opened.append(x))
    main(["start", *named])
    assert [folder.resolve() for folder in opened] == [course]
    assert list(tmp_path.rglob(FIRST_CHAPTER)) == [course / FIRST_CHAPTER]


def test_a_second_copy_can_be_asked_for_and_is_pointed_out(folder, monkeypatch, capsys):
    start(folder)
    monkeypatch.chdir(folder)
    start("course")
    assert (folder / "course" / FIRST_CHAPTER).exists()
    main(["start", "--no-launch"])
    assert "a second copy, course/" in capsys.readouterr().out


def test_a_stray_chapter_does_not_make_a_course_folder(tmp_path, monkeypatch):
    (tmp_path / FIRST_CHAPTER).write_text("a download")
    monkeypatch.chdir(tmp_path)
    main(["start", "--no-launch"])
    assert {path.name for path in tmp_path.iterdir()} == {FIRST_CHAPTER, "course"}


def test_the_repositorys_own_notebooks_are_no_students_course(monkeypatch):
    monkeypatch.chdir(COURSE_FILES / "notebooks")
    assert choose_folder(None) == DEFAULT_FOLDER


def test_output_in_a_windows_code_page_survives_any_name(tmp_path):
    command = [sys.executable, "-c", "from lecture_cli.main import main; exit(main())"]
    output = subprocess.check_output(
        [*command, "start", tmp_path / "Nguyễn é", "--no-launch"],
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "Nguy\\u1ec5n é" in output.decode("cp1252")


def test_opens_the_first_chapter_with_the_kernel_that_has_the_library(folder, tmp_path):
    folder.mkdir(parents=True)
    (folder / "random.py").write_text("raise SystemExit('A student wrote this.')")
    command = [sys.executable, "-c", "from lecture_cli.main import main; main()"]
    with lecture_start(command, folder, tmp_path / "home") as server:
        assert server.request("").url.endswith(f"/lab/tree/{FIRST_CHAPTER}")
        page = server.request("lab").read().decode()
        assert "@jupyter/nbgrader" in re.search(r'"disabledExtensions": \[(.*?)\]', page)[1]
        listing = json.load(server.request("api/contents"))["content"]
        assert FIRST_CHAPTER in [entry["name"] for entry in listing]
        assert server.evaluate("__import__('sys').prefix") == repr(sys.prefix)
        assert server.evaluate("len(__import__('lecture_utils').load_dataset('penguins'))") == "344"
        # An upload to chapter 8 travels the same way, and Jupyter's own limit is 10 MB.
        assert server.evaluate(f"len('{'x' * 11_000_000}')") == "11000000"


@pytest.mark.slow
def test_the_tabs_of_a_chapter_and_its_exercises_differ(chromium, tmp_path):
    command = [sys.executable, "-c", "from lecture_cli.main import main; main()"]
    with lecture_start(command, tmp_path / "course", tmp_path / "home") as server:
        page = chromium.new_page()
        for name, start in ("01-knn.ipynb", "none"), ("exercises/01-knn.ipynb", '"Exercises "'):
            page.goto(f"http://{server.address}/lab/tree/{name}?token={server.token}")
            tab = page.locator(f'.lm-TabBar-tab[title*="Path: {name}"] .lm-TabBar-tabLabel').first
            assert tab.evaluate("tab => getComputedStyle(tab, '::before').content") == start
