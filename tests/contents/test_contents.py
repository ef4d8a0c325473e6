"""What students get of a course that has a course.toml."""

import json
import posixpath
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from lecture_cli.contents import course_contents
from lecture_cli.course import read_course
from lecture_cli.masters.assignments import course_masters
from lecture_cli.output_folder import files_in
from lecture_utils.datasets import DATASETS

HANDED_OUT = {
    "02-two.ipynb",
    "01-one.ipynb",
    *(f"data/{name}.csv" for name in ("trees", *DATASETS)),
    "exercises/week-1.ipynb",
    "exercises/week-10.ipynb",
}


def test_the_bundle_holds_what_is_listed_and_nothing_else(clone, lecture, monkeypatch):
    monkeypatch.setattr("lecture_cli.bundle.release.run_trials", lambda *_: [])
    assert "data/trees.csv" in lecture("release", "../bundle")
    bundle = Path("../bundle")
    (wheel,) = bundle.glob("*.whl")
    assert files_in(bundle) == {*HANDED_OUT, "README.md", wheel.name, ".release.json"}
    readme = (bundle / "README.md").read_text()
    assert readme.startswith("# STAT \\<210> & more\n\nThe Department\n")
    assert re.findall(r"^- `(.*)\.ipynb`", readme, re.M)[:3] == [
        "02-two",
        "01-one",
        "exercises/week-1",
    ]
    assert "See chapter 3 (not in this course)." in (bundle / "01-one.ipynb").read_text()
    assert "[chapter 1](01-one.ipynb)" in (bundle / "02-two.ipynb").read_text()
    with zipfile.ZipFile(wheel) as packed:
        assert packed.read("lecture_utils/notebooks/first-chapter.txt") == b"02-two.ipynb"
        kept = [x for x in packed.namelist() if x.endswith((".csv", ".ipynb"))]
    assert {re.sub("lecture_utils/(notebooks/)?", "", name) for name in kept} == HANDED_OUT


def test_start_shows_the_instructor_what_the_class_gets(clone, lecture, monkeypatch):
    opened = []
    monkeypatch.setattr("lecture_cli.commands.start.launch", lambda _, x: opened.append(x) or 0)
    lecture("start")
    assert (files_in(Path("course")), opened) == (HANDED_OUT, ["02-two.ipynb"])


def test_some_of_our_chapters_have_their_own_map_and_no_dead_link():
    chapters = "00-start-here", "08-your-own-data", "02-regression-mse", "12-challenge-practice"
    course = replace(read_course(), file=Path(), lists_chapters=True, chapters=chapters, title="T")
    files = course_contents(course, course_masters(course))
    texts = {
        name: "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
        for name, content in files.items()
        if name.endswith(".ipynb")
    }
    assert [*texts] == [
        f"{x}.ipynb" for x in (*chapters[:3], *(f"exercises/{x}" for x in chapters[1:]))
    ]
    for name, text in texts.items():
        for link in re.findall(r"[(\"]([\w./-]+\.ipynb)", text):
            assert posixpath.normpath(posixpath.join(posixpath.dirname(name), link)) in files
    first = texts["00-start-here.ipynb"]
    assert first.startswith("# T\n") and "What you need" in first
    assert re.findall(r"^\| \[(\d+)\..*\| \[\d+\]\(exercises", first, re.M) == ["8", "2"]
