"""A key of version 1 gives the files and the marks that were recorded from its release."""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

from lecture_cli.challenge import version1
from lecture_cli.challenge.handing_out import load_challenge
from lecture_cli.challenge.key import Key, write_key
from lecture_cli.challenge.marking import with_challenge
from lecture_cli.files import digest
from lecture_cli.masters.challenge_files import NAME
from tests.challenge.helpers import (
    MASTERS,
    files_in,
    filled_in,
    grade,
    grades,
    hand_out,
    lecture,
    page,
    rows_of,
    save,
)

RELEASED = Path(__file__).parent / "released"
RECORDED = json.loads((RELEASED / "version-1.json").read_bytes())
SOLUTION = {q.label: q.solution for q in load_challenge(MASTERS, 1).questions}


@pytest.fixture
def root(tmp_path):
    key = {"format": "lecture-challenge-key", "version": 1, "secret": RECORDED["secret"]}
    (tmp_path / "k.key").write_text(json.dumps(key))
    hand_out(tmp_path, 8)
    return tmp_path


def hand_in(root, student):
    work = RECORDED["hand-ins"][student]
    answers = work["predictions"], work["estimate"]
    if work["predictions"] == "SOLUTION":
        answers = SOLUTION["12.2"], SOLUTION["12.3"]
    notebook = filled_in(root / "out", work["set"], *answers, last_cell=work["last cell"])
    save(notebook, root / "in" / student / f"{NAME}.ipynb")


def test_the_files_are_the_same(root):
    made = {name.as_posix(): digest(x) for name, x in files_in(root / "out").items()}
    del made[".challenge.json"]
    assert made == RECORDED["files"] == json.loads((root / "out/.challenge.json").read_bytes())


@pytest.mark.slow
def test_the_marks_are_the_same(root):
    for student in RECORDED["hand-ins"]:
        hand_in(root, student)
    means = version1.make_table(RECORDED["secret"], 3).truth.means
    friend = filled_in(root / "out", 1, f"predictions = {means.tolist()}", "estimate = 111")
    save(friend, root / f"in/friend/{NAME}.ipynb")
    assert "names set 1, but its predictions fit set 3" in grade(root, "--key", root / "k.key")
    rows = grades(root / "book")
    for student, work in RECORDED["hand-ins"].items():
        record = json.loads((root / f"book/records/{student}/{NAME}.json").read_bytes())
        assert rows[student]["status"] == work["status"], student
        assert [x["score"] for x in record["results"][1:3]] == work["scores"], student
    assert "Your set had drift" in page(root / "book", "careful")


def test_an_old_gradebook_opens_whole(root):
    zipfile.ZipFile(RELEASED / "gradebook.zip").extractall(root / "book")
    shutil.copytree(root / "book/hand-ins", root / "in")
    for key in (), ("--key", root / "k.key"):
        grade(root, *key)
        row = grades(root / "book")["plain"]
        assert (row["score"], row["max_score"], row["max_total"]) == ("12", "12", "15")
        assert "The report of plain." in (root / "book/marking.html").read_text("utf-8")


def test_the_master_that_it_was_set_with_is_used_wherever_it_is(root):
    old = (MASTERS / f"challenge/version-1/{NAME}.ipynb").read_text("utf-8")
    (root / "masters/challenge").mkdir(parents=True)
    edited = old.replace('"points": 8', '"points": 16')
    (root / f"masters/challenge/{NAME}.ipynb").write_text(edited, "utf-8")
    for folder, points in (MASTERS, 8), (root / "masters", 16):
        master = with_challenge({}, folder, root / "k.key")[0][NAME]
        assert master.questions[1].points == points and not master.last_attempt_counts
    options = "--sets", 1, "--key", root / "new.key", "--masters", root / "masters"
    assert "Move it to" in lecture("challenge", root / "new", *options, code=1)
    assert not (root / "new.key").exists()


def test_an_old_list_keeps_its_assignments_and_leaves_the_published_folder(root):
    swapped = RECORDED["list"].replace("\n1,", "\n5,")
    (root / "out/who-gets-which.csv").write_bytes(swapped.encode())
    (root / "roster.csv").write_text('Student,ID\n"Elm, Max",2003\n"Birch, Kim",2001\n')
    hand_out(root, 8, "--roster", root / "roster.csv")
    listed = {row["id"]: row["set"] for row in rows_of(root / "k.who-gets-which.csv")}
    assert listed == {"2001": "5", "2002": "2", "2003": "1"}
    assert not (root / "out/who-gets-which.csv").exists()


@pytest.mark.parametrize("sets", [1, 8, 9])
@pytest.mark.parametrize("secret", [RECORDED["secret"], "1" * 64])
def test_a_newer_key_deletes_no_table(root, sets, secret):
    write_key(root / "new.key", Key(secret))
    before = files_in(root)
    assert "made with another key" in hand_out(root, sets, key="new.key", code=1)
    assert files_in(root) == before
