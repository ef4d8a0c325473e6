"""An instructor's own table: where it is found, and how it is read."""

import sys

import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_cli.contents import course_contents
from lecture_cli.course import read_course

CLEAN = "kind,age,height\nchêne,-3,70.5\nash,12,\n"


def test_it_is_found_from_any_folder_of_the_clone(clone, monkeypatch):
    for folder in ".", "notebooks", "data":
        monkeypatch.chdir(clone.root / folder)
        assert lu.load_dataset("trees").height.tolist() == [70.5, 76]
    assert len(lu.load_dataset("penguins")) == 344
    for name in "../data/trees", "practice_test":  # installed, but this course's class has none
        with pytest.raises(ValueError, match="Use one of .*trees"):
            lu.load_dataset(name)


def test_the_instructors_edit_counts_and_a_students_does_not(clone, tmp_path, monkeypatch):
    (clone.root / "data" / "penguins.csv").write_text("mass\n1\n")
    folder = tmp_path / "elsewhere"
    read_course().copy_tables(folder)
    (folder / "exercises").mkdir()
    monkeypatch.chdir(folder / "exercises")
    assert len(lu.load_dataset("penguins")) == 1
    (folder / "course.toml").unlink()  # and so it is a student's folder
    assert (len(lu.load_dataset("penguins")), len(lu.load_dataset("trees"))) == (344, 2)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", ",,\n").encode(),
        CLEAN.replace(",", ";").replace(".", ",").encode(),
        CLEAN.replace(",", "\t").encode(),
        CLEAN.replace(",", ", ").encode(),
        CLEAN.replace("12,", '"12",NA').encode(),
        f"\n{CLEAN},,\n  \n".encode(),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(content, clone):
    (clone.root / "data" / "own.CSV").write_bytes(content)
    wanted = pd.DataFrame({"kind": ["chêne", "ash"], "age": [-3, 12], "height": [70.5, np.nan]})
    pd.testing.assert_frame_equal(lu.load_dataset("own"), wanted)
    pd.testing.assert_frame_equal(pd.DataFrame(lu.load_dataset("own", frame=False)), wanted)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_table_goes_out_as_utf8_which_a_browser_can_read(encoding, clone, tmp_path, monkeypatch):
    own = clone.root / "data" / "own.csv"
    own.write_bytes(CLEAN.encode(encoding))
    course = read_course()
    assert course_contents(course, {})["data/own.csv"] == CLEAN.encode()
    course.copy_tables(tmp_path / "grader")
    assert own.read_bytes() == CLEAN.encode(encoding)
    monkeypatch.chdir(tmp_path / "grader")
    monkeypatch.setitem(sys.modules, "lecture_utils._internal.decoding", None)
    assert lu.load_dataset("own", frame=False)["kind"].tolist() == ["chêne", "ash"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (bytes(range(256)) * 4, "not text"),
        (CLEAN.replace("70.5", '"1,200"').encode(), "comma in 1,200"),
        (f"{CLEAN}elm,1\n".encode(), "line 4 has 2 values"),
        (f'{CLEAN}"elm,1,2\n'.encode(), "unexpected end"),
        (CLEAN.replace("age", "kind").encode(), "a different name"),
        (b"kind\n", "no rows"),
    ],
)
def test_another_is_refused_with_the_cause_before_it_is_handed_out(content, cause, clone, lecture):
    (clone.root / "data" / "own.csv").write_bytes(content)
    with pytest.raises(ValueError, match=f"own.csv.*{cause}"):
        lu.load_dataset("own")
    assert cause in lecture("release", "../bundle", code=1)
