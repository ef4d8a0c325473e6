"""Who handed in what, and which of their files counts."""

import io
import json
import os
import zipfile

import pytest

from lecture_cli.grading import downloads
from lecture_cli.grading.downloads import read_download
from lecture_cli.grading.find_hand_ins import find_hand_ins
from lecture_cli.masters import load_masters
from tests.grading.test_grade import BLANK, MASTERS, solved

GOOD = json.dumps(solved())
STRAYS = ["__MACOSX/a/._x.ipynb", ".DS_Store", "a/.ipynb_checkpoints/x-checkpoint.ipynb"]


def zipped(files, date=(2026, 9, 5, 12, 0, 0)):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, date), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def download(tmp_path, files, as_zip=False):
    if as_zip:
        (tmp_path / "in.zip").write_bytes(zipped(files))
        return tmp_path / "in.zip"
    for age, (name, content) in enumerate(files.items()):
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(path, (1e9 + age, 1e9 + age))
    return tmp_path / "in"


def listing(source):
    return {
        who.name: [x.name for x in files] for who, files in read_download(source).students.items()
    }


def counted(source):
    (files,) = read_download(source).students.values()
    (hand_ins,) = find_hand_ins(files, load_masters(MASTERS)).values()
    hand_in = max(hand_ins[::-1], key=lambda x: (not (x.blank or x.review_reason), not x.blank))
    return hand_in


@pytest.mark.parametrize("as_zip", [False, True])
@pytest.mark.parametrize(
    ("path", "student", "name"),
    [
        ("student-01/x.ipynb", "student-01", "x.ipynb"),
        ("student-01/exercises/x.ipynb", "student-01", "exercises/x.ipynb"),
        ("Zoe\u0308/x.ipynb", "Zoë", "x.ipynb"),
        ("student_12_345_09-small-1.ipynb", "student_12", "09-small-1.ipynb"),
        ("student_LATE_12_345_my_2_3_x.ipynb", "student_12", "my_2_3_x.ipynb"),
        ("Zoë B_77_assignsubmission_file_/x.ipynb", "Zoë B", "x.ipynb"),
        ("Zoë B_77_assignsubmission_file/x.ipynb", "Zoë B", "x.ipynb"),
        ("Zoë B_77_assignsubmission_file_x.ipynb", "Zoë B", "x.ipynb"),
        ("student-01.ipynb", "student-01", "student-01.ipynb"),
    ],
)
def test_layouts(tmp_path, as_zip, path, student, name):
    files = dict.fromkeys([path, *STRAYS[:2], f"{os.path.dirname(path) or '.'}/._y.ipynb"], GOOD)
    assert listing(download(tmp_path, files, as_zip)) == {student: [name]}


def test_a_zipped_folder_of_students_is_unwrapped(tmp_path):
    files = dict.fromkeys(["week/a/x.ipynb", "week/b/y.ipynb", f"week/{STRAYS[2]}"], GOOD)
    assert listing(download(tmp_path, files, True)) == {"a": ["x.ipynb"], "b": ["y.ipynb"]}


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_download_inside_one_more_folder(tmp_path, as_zip):
    files = dict.fromkeys(["all/a_1_5_x.ipynb", "all/b_2_6_y.ipynb", "all/c_3_text.html"], GOOD)
    found = listing(download(tmp_path, files, as_zip))
    assert found == {"a_1": ["x.ipynb"], "b_2": ["y.ipynb"], "c_3": ["c_3_text.html"]}


@pytest.mark.parametrize("as_zip", [False, True])
def test_a_lone_students_folder_keeps_its_name(tmp_path, as_zip):
    assert list(listing(download(tmp_path, {"late/a_1_5_x.ipynb": GOOD}, as_zip))) == ["late"]


def test_a_students_own_zip_is_opened(tmp_path):
    files = {"a/work.zip": zipped({"course/09-small.ipynb": GOOD})}
    assert counted(download(tmp_path, files)).content == GOOD.encode()


@pytest.mark.parametrize("path", ["../x.ipynb", "a/../../x.ipynb", "/x.ipynb", "C:/x", "..\\x"])
def test_an_archive_with_a_path_that_leaves_it_is_refused(tmp_path, path):
    files = {"a/x.ipynb": GOOD, path: GOOD}
    with pytest.raises(ValueError, match="leaves its folder"):
        read_download(download(tmp_path, files, True))
    # One student's bad zip is only that student's trouble.
    assert (
        "leaves its folder" in counted(download(tmp_path, {"a/x.zip": zipped(files)})).review_reason
    )


def test_size_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_ARCHIVE_MB", 1)
    monkeypatch.setattr(downloads, "MAX_NOTEBOOK_MB", 1)
    files = {"a/x.ipynb": GOOD + " " * 2**20}
    with pytest.raises(ValueError, match="more than 1 MB"):
        read_download(download(tmp_path, files, True))
    assert "larger than 1 MB" in counted(download(tmp_path, files)).review_reason


def test_a_download_that_was_cut_off(tmp_path):
    (tmp_path / "in.zip").write_bytes(zipped({"a/x.ipynb": GOOD})[:-30])
    with pytest.raises(ValueError, match="cut off"):
        read_download(tmp_path / "in.zip")


@pytest.mark.parametrize(
    ("files", "as_zip", "name"),
    [
        ({"a/z.ipynb": GOOD, "a/b.ipynb": GOOD}, False, "b.ipynb"),
        ({"a/x.ipynb": GOOD, "a/y.ipynb": json.dumps(BLANK)}, False, "x.ipynb"),
        ({"a/x.ipynb": GOOD, "a/y.ipynb": GOOD[:-99]}, False, "x.ipynb"),
        ({"a_1_20_x.ipynb": GOOD, "a_1_9_x-1.ipynb": GOOD}, False, "x.ipynb"),
        ({"a/x.ipynb": GOOD, "a/x (1).ipynb": GOOD}, True, "x (1).ipynb"),
    ],
)
def test_of_two_hand_ins_the_newest_sound_one_is_chosen(tmp_path, files, as_zip, name):
    assert counted(download(tmp_path, files, as_zip)).file.name == name


def test_a_chapter_beside_the_exercises_is_passed_over(tmp_path):
    files = {"a/exercises/09-small.ipynb": GOOD, "a/09-small.ipynb": '{"cells": []}'}
    hand_in = counted(download(tmp_path, files))
    assert (hand_in.file.name, hand_in.repairs) == ("exercises/09-small.ipynb", [])
