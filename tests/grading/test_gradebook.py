"""The stored gradebook, and the sheet of written marks as people really save it."""

import datetime
import json
from dataclasses import replace

import openpyxl
import pytest

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.written_marks import Sheet

RESULT = Result("9.3", "Why?", 3, written=True, answer="- thé first\n- the second\x1b\uffff")
RECORD = Record("007", "09-small", results=[RESULT])
LATE = replace(RECORD, student="late")


@pytest.fixture
def sheet(tmp_path):
    Sheet(tmp_path, [RECORD]).save()
    return tmp_path / "written.xlsx"


def edit(sheet, **cells):
    workbook = openpyxl.load_workbook(sheet)
    for place, value in cells.items():
        workbook.active[place] = value
    workbook.save(sheet)


@pytest.mark.parametrize("typed", [1.5, "1.5", " 1,5 "])
def test_what_the_instructor_added_is_kept(sheet, typed):
    edit(sheet, D2="my notes", E2=typed, K1="marker", K2="me", E5=None, L9="=AVERAGE(E2:E8)")
    Sheet(sheet.parent, [LATE, RECORD]).save()
    again = Sheet(sheet.parent, [LATE, RECORD])
    assert (again.mark(RECORD, RESULT), again.mark(LATE, RESULT)) == (1.5, None)
    assert not again.text(RECORD, RESULT, "recheck")
    kept = [again.page[place].value for place in ("D2", "K2", "L9")]
    assert kept == ["my notes", "me", "=AVERAGE(E2:E8)"]


def test_a_sheet_with_nothing_new_is_not_written(sheet):
    edit(sheet, E2=2)
    before = sheet.stat().st_mtime_ns, sheet.stat().st_ino
    Sheet(sheet.parent, [RECORD]).save()
    assert (sheet.stat().st_mtime_ns, sheet.stat().st_ino) == before


def test_a_mark_in_a_row_that_matches_nobody_is_pointed_out(sheet):
    edit(sheet, A2=7, E2=2)
    again = Sheet(sheet.parent, [RECORD])
    assert (again.mark(RECORD, RESULT), again.uncounted) == (None, [2])


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"E2": 4}, "from 0 to 3"),
        ({"E2": -1}, "from 0 to 3"),
        ({"E2": "nan"}, "from 0 to 3"),
        ({"E2": "=1+1"}, "Type a number"),
        ({"E2": datetime.date(2026, 2, 3)}, "2026-02-03"),  # what Excel makes of 2/3
        ({"E1": "grade"}, "column named 'mark'"),
        ({"A3": "007", "B3": "09-small", "C3": "Q9.3", "J3": RESULT.version}, "Rows 2 and 3"),
    ],
)
def test_a_faulty_sheet_is_refused_with_the_cause(sheet, cells, cause):
    edit(sheet, **cells)
    with pytest.raises(ValueError, match=cause):
        Sheet(sheet.parent, [RECORD])


def test_another_kind_of_file_under_the_sheets_name(sheet):
    sheet.write_text("student,mark")
    with pytest.raises(ValueError, match="plain Excel workbook"):
        Sheet(sheet.parent, [RECORD])


def test_format_1_opens(tmp_path):
    """This is what e7cfce1 wrote. It must open for ever, so never edit it."""
    (tmp_path / "gradebook.json").write_text('{"format": 1}')
    coded = {"label": "9.1", "title": "Double", "points": 1.0, "written": False, "score": 1.0}
    written = {"label": "9.3", "title": "Why?", "points": 3.0, "written": True, "answer": "So."}
    stored = {"student": "a", "assignment": "09-small", "results": [coded, written], "later": 0}
    (tmp_path / "records" / "a").mkdir(parents=True)
    (tmp_path / "records" / "a" / "09-small.json").write_text(json.dumps(stored))
    workbook = openpyxl.Workbook()
    header = "student assignment question answer mark out_of comment recheck rubric version"
    workbook.active.append(header.split())
    workbook.active.append(["a", "09-small", "Q9.3", "So.", 2, 3, "", "", "", "v12984637"])
    workbook.save(tmp_path / "written.xlsx")
    record = Gradebook(tmp_path).records["a", "09-small"]
    sheet = Sheet(tmp_path, [record])
    assert (record.score, record.status) == (1, "graded")
    assert sheet.mark(record, record.results[1]) == 2
    assert not sheet.text(record, record.results[1], "recheck")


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
    (tmp_path / "records" / "007" / "09-small.json").write_text("{")
    with pytest.raises(ValueError, match="09-small.json is damaged"):
        Gradebook(tmp_path)
