"""What `lecture challenge` writes, and who gets which set."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from lecture_cli.challenge import who_gets_which
from lecture_cli.grading.records import Record
from tests.challenge.helpers import files_in, hand_out, rows_of

CANVAS = "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (17)\n    Points Possible,,,,,10\n"
WEEK_1 = CANVAS + '"Ash, Kim",2001,s1,kash,A,9\n"Oak, Lou",2002,s2,loak,A,8\n'
WEEK_2 = (
    CANVAS + '=Elm,2003,s3,melm,A,\n"Birch, Kim",2001,s1,kbirch,B,9\n"Oak, Lou",2002,s2,loak,A,\n'
)
MOODLE = "Identifier,Full name,Email address,Status,Grade\n"


def test_the_key_is_made_once_and_nothing_handed_out_holds_it(tmp_path):
    assert "Made the key" in hand_out(tmp_path, 1)
    key, first = (tmp_path / "k.key").read_bytes(), files_in(tmp_path / "out")
    assert "Made the key" not in hand_out(tmp_path, 2, out="more")
    assert (tmp_path / "k.key").read_bytes() == key and json.loads(key)["version"] == 2
    more = files_in(tmp_path / "more")
    assert all(more[name] == first[name] for name in first if name.suffix == ".csv")
    assert len(first) == 12 and Path("set-02/E-test.csv") in more
    secret = re.compile(f"{json.loads(key)['secret']}|BEGIN |Rubric|polyfit|optional".encode())
    assert not any(map(secret.search, more.values()))


def test_a_mistake_is_named_and_changes_nothing(tmp_path):
    hand_out(tmp_path, 2)
    names, twice = tmp_path / "names.csv", tmp_path / "twice.csv"
    names.write_text("a\nb\nc\n")
    twice.write_text("name\na\na\n")
    (tmp_path / "mine.who-gets-which.csv").write_text("my,notes\na,b\n")
    (tmp_path / "gym.who-gets-which.csv").write_text("set,weight\n1,10\n2,12\n")
    (tmp_path / "gone.who-gets-which.csv").write_text("set,name\n1,Ash\n")
    (tmp_path / "same.who-gets-which.csv").write_text("set,name,note,note\n1,Ash,a,b\n")
    for name in "gym", "same":
        shutil.copy(tmp_path / "k.key", tmp_path / f"{name}.key")
    later = (tmp_path / "k.key").read_text().replace('"version": 2', '"version": 3')
    (tmp_path / "later.key").write_text(later)
    before = files_in(tmp_path)
    for message, out, key, arguments in [
        ("made with another key", "out", "lost.key", [1]),
        ("more sets than that", "out", "k.key", [1]),
        ("Keep the key elsewhere", "out", "out/k.key", [2]),
        ("is not a key", "new", "names.csv", [2]),
        ("version 3", "new", "later.key", [2]),
        ("--sets must be at least 3", "new", "new.key", [2, "--roster", names]),
        ("lists 'a' twice", "new", "new.key", [9, "--roster", twice]),
        ("is not a list from", "new", "mine.key", [3, "--roster", names]),
        ("is not a list from", "new", "gym.key", [9, "--roster", names]),
        ("more than one column 'note'", "new", "same.key", [9, "--roster", names]),
        ("Put its key back", "new", "gone.key", [9, "--roster", names]),
    ]:
        assert message in hand_out(tmp_path, *arguments, out=out, key=key, code=1)
        assert files_in(tmp_path) == before


def test_the_list_is_beside_the_key_and_outlasts_the_folder_and_git_ignores_both(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    for roster in WEEK_1, WEEK_2:
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        (tmp_path / "roster.csv").write_text(roster)
        hand_out(tmp_path, 3, "--roster", tmp_path / "roster.csv", key="autumn.key")
    rows = [list(row.values())[:3] for row in rows_of(tmp_path / "autumn.who-gets-which.csv")]
    assert rows == [["1", "Birch, Kim", "2001"], ["2", "Oak, Lou", "2002"], ["3", "'=Elm", "2003"]]
    assert not any(re.search(b"Kim|kash", x) for x in files_in(tmp_path / "out").values())
    seen = subprocess.run(
        ["git", "status", "--porcelain"], cwd=tmp_path, capture_output=True
    ).stdout
    assert b"out/" in seen and b"autumn" not in seen


@pytest.fixture
def assign(tmp_path):
    """Read a roster as the command does, and return each name's set."""

    def assign(roster, encoding="utf-8"):
        (tmp_path / "roster.csv").write_text(roster, encoding)
        students = who_gets_which.read_roster(tmp_path / "roster.csv")
        listed = who_gets_which.assign(students, who_gets_which.read_list(tmp_path / "list.csv"))
        who_gets_which.write_list(tmp_path / "list.csv", listed)
        return {str(x)[1:-1]: x.number for x in who_gets_which.read_list(tmp_path / "list.csv")}

    return assign


@pytest.mark.parametrize(
    "roster",
    [
        "Kim Ash\nLou Oak\n",
        "Class list\nname\nKim Ash\nLou Oak\n",
        "Statistics class list\nKim Ash\nLou Oak\n",
        "Kim Ash,2001,Student\nLou Oak,2002,Student\n",
        "Statistics class list\nname,email\nKim Ash,kash@example.org\nLou Oak,loak@example.org\n",
        "Statistics 101\nKim Ash,kash@example.org\nLou Oak,loak@example.org\n",
        "Course name,Statistics\n\nname,ID,Login\nKim Ash,1,ka\nLou Oak,2,lo\n",
        "Forename,Surname,Student number\nKim,Ash,2001\nLou,Oak,2002\n",
        "Vorname;Nachname;Matrikelnummer\nKim;Ash;2001\nLou;Oak;2002\n",
        "name,id\n-,-\nKim Ash,1\nLou Oak,2\nTotal,2\n",
        "name,id\nKim Ash,1\nname,id\nLou Oak,2\n",
        MOODLE + "Participant 5,Kim Ash,k@example.org,,\nParticipant 6,Lou Oak,l@example.org,,\n",
    ],
)
def test_a_title_or_a_row_of_headings_is_no_student(roster, assign):
    assert {name[:7]: number for name, number in assign(roster).items()} == {
        "Kim Ash": 1,
        "Lou Oak": 2,
    }


@pytest.mark.parametrize(
    "title",
    ["Teilnehmer", "Statistics 101", "Tuesday group", "Tutor: Max Elm", "Stats 1\nMay 2026"],
)
def test_a_single_column_whose_top_is_unlike_the_rest_needs_a_heading(title, assign):
    with pytest.raises(ValueError, match="Add a line 'name'"):
        assign(f"{title}\nKim Ash\nLou Oak\n")
    assert assign(f"{title}\nname\nKim Ash\nLou Oak\n") == {"Kim Ash": 1, "Lou Oak": 2}


@pytest.mark.parametrize(
    ("title", "students"),
    [
        ("Tuesday group\n", ["zq101", "zq202"]),
        ("matricule\n", ["2001", "2002"]),
        ("Statistik 1\nAdresse\n", ["k@x.org", "l@x.org"]),
        ("", ["Mary Ann O'Neil-Ash", "Lou Oak", "Max Elm"]),
        ("", ["kash", "loak2", "melm"]),
        ("", ["Kim Ash"]),
        ("Class list\n", ["Kim Ash"]),
    ],
)
def test_a_single_column_needs_no_heading_where_there_is_no_doubt(title, students, assign):
    assert list(assign(title + "\n".join(students))) == students


def test_a_login_with_no_digit_is_not_dropped_as_a_title(assign):
    with pytest.raises(ValueError, match="may be a title or students"):
        assign("kash\nloak2\nmelm3\n")


def test_the_instructors_columns_are_kept_whatever_they_look_like(assign, tmp_path):
    (tmp_path / "list.csv").write_text("set,email,note,room,tutor email\n1,k@x.org,ill,B12,t@x.org")
    before = rows_of(tmp_path / "list.csv")
    assign("email\nk@x.org\n")
    assert rows_of(tmp_path / "list.csv") == before


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_roster_may_be_saved_by_excel(encoding, assign):
    roster = "name,email\r\nZoë Ash,zash@example.org\r\nRené Oak,roak@example.org\r\n"
    assert assign(roster, encoding) == {"Zoë Ash": 1, "René Oak": 2}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("name,id\nAsh,0071\nOak,0072\n", "id,name,tutor\n73,Elm,x\n71,Birch,y\n72,Oak,x\n"),
        ("name,login\nAsh,ka\nOak,lo\n", "name,login\nElm,me\nOak,lo\nBirch,KA\n"),
        ("Ash,k@x.org\nOak,l@x.org\n", "Elm,m@x.org\nBirch,k@x.org\nOak,l@x.org\n"),
        ("Ash,2001\nOak,2002\n", "Elm,2003\nBirch,2001\n"),
        (
            "No.,name,email\n1,Ash,k@x.org\n2,Oak,l@x.org\n",
            "No.,name,email\n1,Elm,m@x.org\n2,Birch,k@x.org\n3,Oak,l@x.org\n",
        ),
        (
            MOODLE + "Participant 5,Ash,k@x.org,,\nParticipant 6,Oak,l@x.org,,\n",
            MOODLE + "Participant 8,Elm,m@x.org,,\nParticipant 9,Birch,k@x.org,,\n",
        ),
    ],
)
def test_a_new_surname_or_a_new_first_row_changes_nobodys_set(first, second, assign):
    assert assign(first) == {"Ash": 1, "Oak": 2}
    assert assign(second) == {"Birch": 1, "Oak": 2, "Elm": 3}


def test_a_namesake_gets_another_set_and_a_note_on_the_list_is_kept(assign, tmp_path):
    (tmp_path / "list.csv").write_text("set,name,id,my note\n4,Ash,1,has longer\n")
    assign("name,id\nAsh,2\n")
    rows = [list(row.values()) for row in rows_of(tmp_path / "list.csv")]
    assert rows == [["4", "Ash", "1", "has longer"], ["1", "Ash", "2", ""]]


@pytest.mark.parametrize(
    ("system", "name", "account"),
    [
        ("canvas", "birchkim_2001", "2001"),
        ("moodle", "Kim Ash", "2002"),
        ("folder", "KASH", ""),
        ("folder", "s1", ""),
        ("folder", "ashkim_2001", ""),
    ],
)
def test_the_grader_finds_a_student_however_the_download_names_them(
    system, name, account, assign, tmp_path
):
    assign(WEEK_1)
    listed = who_gets_which.read_list(tmp_path / "list.csv")
    record = Record(name, "12-challenge", account, system=system, name=name)
    assert who_gets_which.objection(record, 1, listed) == ""
    for number in 2, 3:
        assert "gives this student set 1" in who_gets_which.objection(record, number, listed)
    stranger = Record("someone", "12-challenge", system="folder", name="someone")
    assert [bool(who_gets_which.objection(stranger, x, listed)) for x in (2, 3)] == [True, False]
