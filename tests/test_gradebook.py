"""The stored gradebook, and the sheet of written marks as people really save it."""

import json

import pytest

from lecture_cli.gradebook import Gradebook, Record, Result
from lecture_cli.marking import Sheet

RESULT = Result("9.3", "Why?", 3, written=True, answer="- thé first\n- the second; and, third")
RECORD = Record("student-01", "09-small", results=[RESULT])


@pytest.fixture
def sheet(tmp_path):
    Sheet(tmp_path, [RECORD]).save()
    return tmp_path / "written.csv"


def edit(sheet, old, new, encoding="utf-8"):
    text = sheet.read_text(encoding="utf-8-sig")
    assert old in text
    sheet.write_text(text.replace(old, new), encoding=encoding)


def test_added_columns_and_rows_for_removed_questions_are_kept(sheet):
    edit(sheet, '",,3,,', '",1.5,3,- vague,')
    header, rest = sheet.read_text(encoding="utf-8").split("\n", 1)
    sheet.write_text(f"{header},marker\n{rest.rstrip()},me\n\n,,,\n", encoding="utf-8")
    Sheet(sheet.parent, []).save()
    again = Sheet(sheet.parent, [RECORD])
    row = again.row(RECORD, RESULT)
    assert again.mark(RECORD, RESULT) == 1.5
    assert (row["comment"], row["marker"], row["recheck"]) == ("- vague", "me", "")


@pytest.mark.parametrize(
    ("old", "new", "encoding", "cause"),
    [
        ('",,3', '",4,3', "utf-8", "from 0 to 3"),
        ('",,3', '",-1,3', "utf-8", "from 0 to 3"),
        ('",,3', '",nan,3', "utf-8", "from 0 to 3"),
        ('",,3', '",02. Mai,3', "utf-8", "'02. Mai'"),
        ('",,3', '",2,5,3', "utf-8", "holds a comma"),
        ('",,3', '",2,3', "cp1252", "CSV UTF-8"),
        ('",,3', ",2,3", "utf-8", "not valid CSV"),
        (",mark,", ",grade,", "utf-8", "column named 'mark'"),
        (",,k", ",,x", "utf-8", "key"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(sheet, old, new, encoding, cause):
    edit(sheet, old, new, encoding)
    with pytest.raises(ValueError, match=cause):
        Sheet(sheet.parent, [RECORD])


def test_format_1_opens(tmp_path):
    """This is what the first release wrote. It must open for ever, so never edit it."""
    (tmp_path / "gradebook.json").write_text('{"format": 1}')
    coded = {"label": "9.1", "title": "Double", "points": 1.0, "written": False, "score": 1.0}
    written = {"label": "9.3", "title": "Why?", "points": 3.0, "written": True, "answer": "So."}
    stored = {"student": "a", "assignment": "09-small", "results": [coded, written], "later": 0}
    (tmp_path / "records" / "a").mkdir(parents=True)
    (tmp_path / "records" / "a" / "09-small.json").write_text(json.dumps(stored))
    (tmp_path / "written.csv").write_text("mark,key\n2,kf6d4007916b9-129846\n")
    record = Gradebook(tmp_path).records["a", "09-small"]
    sheet = Sheet(tmp_path, [record])
    assert (record.score, record.status) == (1, "graded")
    assert sheet.mark(record, record.results[1]) == 2
    assert not sheet.row(record, record.results[1]).get("recheck")


def test_each_student_gets_a_safe_folder_of_their_own(tmp_path):
    book, names = Gradebook(tmp_path), ["ab", "AB", "a:b", "a*b", "nul", "a.", "é" * 200]
    for name in names:
        book.save(Record(name, "09-small"), b"{}")
    folders = {path.name.casefold() for path in (tmp_path / "records").iterdir()}
    assert len(folders) == len(names)
    assert not folders & set(names[2:])
    assert Gradebook(tmp_path).folders == book.folders


def test_a_damaged_record_is_named(tmp_path):
    Gradebook(tmp_path).save(RECORD, b"")
    (tmp_path / "records" / "student-01" / "09-small.json").write_text("{")
    with pytest.raises(ValueError, match="09-small.json is damaged"):
        Gradebook(tmp_path)
