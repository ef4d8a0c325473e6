"""A file as people save it reads like a clean one, or the message names the cause."""

import datetime
import io
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.datasets import COURSE_FILES, DATASETS
from lecture_utils.own_data import layout, workbooks
from lecture_utils.own_data.limits import MAX_BYTES

CLEAN = "site,length,mass\nÎle,39.1,3750\nCap,,14500\nCap,-0.5,950\n"
EXPECTED = pd.DataFrame(
    {"site": ["Île", "Cap", "Cap"], "length": [39.1, None, -0.5], "mass": [3750, 14500, 950]}
)
SAME = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": CLEAN.replace("39.1", '"39,1"').replace("-0.5", '"-0,5"'),
    "thousands": CLEAN.replace("14500", '"14,500"'),
    "German thousands": CLEAN.replace(",", ";").replace(".", ",").replace("14500", "14.500"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "cp1252": CLEAN.encode("cp1252"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "doubled tabs": CLEAN.replace(",", "\t").replace("Île\t", "Île\t\t"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "decomposed accents": CLEAN.replace("Î", "I\u0302"),
    "spaces": CLEAN.replace(",", " , ").replace("Cap", '"Cap"'),
    "title": "Survey\n\n" + CLEAN,
    "title with a comma": "Survey, week 1\n" + CLEAN,
    "title with a comma and a year": "Survey, 2024\n" + CLEAN,
    "padded title": "Survey,,\n2024,,\n,,\n" + CLEAN,
    "Excel's sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("\n", "\n\n,,\nNA,-,NA\n"),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "R's write.csv": '"",site,length,mass\n"1",Île,39.1,3750\n"2",Cap,NA,14500\n"4",Cap,-0.5,950',
    "R's write.table": "site,length,mass\n1,Île,39.1,3750\n2,Cap,NA,14500\n3,Cap,-0.5,950",
    "units": "site,length,mass\nÎle,39.1 mm,3750g\nCap,,14500 g\nCap,-0.5 mm,950g\n",
    "full-width digits": CLEAN.replace("39.1", "３９．１"),
    "typeset minus": CLEAN.replace("-", "−"),
}
BLANKS = ["NA", "n/a", "NaN", "null", "None", "?", ".", "-", "#N/A"]
SAME |= {word: CLEAN.replace(",,", f",{word},") for word in BLANKS}


def read(content, name="table.csv", **options):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = name
    return lu.read_table(file, **options)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("name", SAME)
def test_reads_like_the_clean_file(name):
    pd.testing.assert_frame_equal(read(SAME[name]), EXPECTED)


@pytest.mark.parametrize("name", DATASETS)
def test_agrees_with_pandas_on_real_data(name):
    path = COURSE_FILES / "data" / f"{name}.csv"
    pd.testing.assert_frame_equal(lu.read_table(path), pd.read_csv(path))


def test_workbook_with_a_title_typed_numbers_and_a_sheet_of_notes():
    rows = [["Survey"], [], ["site", "length", "mass"], ["Île ", 39.1, 3750]]
    rows += [["Cap", "#N/A", "14500"], ["Cap", -0.5, 950]]
    content = workbook(notes=[["Read me"], ["Masses are in grams"]], data=rows)
    pd.testing.assert_frame_equal(read(content, "a.xlsx"), EXPECTED)


def test_workbook_with_two_tables_asks_which():
    day = datetime.datetime(2024, 1, 31)
    content = workbook(old=[["a", "b"], [1, 2]], new=[["a", "b"], [1.234, day], [2, None]])
    with pytest.raises(ValueError, match=r"\['old', 'new'\].*sheet="):
        read(content, "a.xlsx")
    table = read(content, "a.xlsx", sheet="new")
    assert list(table.a) == [1.234, 2] and table.b[0] == "2024-01-31"


@pytest.mark.parametrize(
    "content, message, options, values",
    [
        ('a,b\nx,"1,234"\ny,5\n', "Line 2 has '1,234'.*decimal=", {"decimal": "."}, [1234, 5]),
        ("a;b\nx;5\ny;1,234\n", "Line 3 has '1,234'.*decimal=", {"decimal": ","}, [5, 1.234]),
        ("a;b\nx;1.234\ny;5\n", "Line 2 has '1.234'.*decimal=", {"decimal": ","}, [1234, 5]),
        ("a,b\nx,1\n\ny,lost\nz,3\n", "Line 4 has 'lost'.*missing=", {"missing": "lost"}, [1, 3]),
        ("a,b\nx,1\ny,2\nz,3+\n", r"'3\+'.*text=\['b'\]", {"text": ["b"]}, ["1", "2", "3+"]),
        ("b,2023\nx,1\ny,2\n", "Line 1.*header=1", {"header": 1}, ["x", "y"]),
        ("Survey, May\na,b\n1,2\n3,4\n", "Line 2.*header=2", {"header": 2}, [2, 4]),
        ("b\n1,5\n2,5\n", "sep=", {"sep": ";"}, [1.5, 2.5]),
        ("a,b\n1,e\n".encode("utf-16-le"), "encoding=", {"encoding": "utf-16-le"}, ["e"]),
    ],
)
def test_an_open_question_names_the_argument_that_settles_it(content, message, options, values):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert list(read(content, **options).b.dropna()) == values


@pytest.mark.parametrize(
    "content, message",
    [
        ("", "no table"),
        ("a,b\n", "no table"),
        ("1,2\n3,4\n", "where a column name belongs"),
        ("1,,2\n3,4,5\n6,7,8\n9,0,1\n", "where a column name belongs"),
        ("a,b,c\n1,2,3\n4,5\n7,8,9\n", "Line 3 .* 2 cell.* for 3 name"),
        ("a,b\n1,x\n2,y,z\n3,x\n", "Line 3 .* 3 cell.* for 2 name"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 opens a quotation mark"),
        ("a,b\nx,1\ny,2\nTotal,3\n", "Line 4 holds totals"),
        ("a;b\nx;1.5\ny;2,5\nz;3.5\n", "Line 3 has '2,5'"),
        ("a,b\nx,$1\ny,€2\n", "Line 3 has '€2'"),
        ("a,b\nx,10%\ny,20\n", "Line 3 has '20'"),
        ("a,b\n" + "x,15 mm\n" * 9 + "y,2 cm\n", "Line 11 has '2 cm'"),
        ("a,b\nmm,g\n1,2\n3,4\n", "Line 2 .'mm', 'g'. is unlike"),
    ],
)
def test_a_damaged_table_is_refused_with_the_cause(content, message):
    with pytest.raises(ValueError, match=f"^table.csv: .*{message}"):
        read(content)


def test_values_keep_their_meaning():
    table = read(
        ",zip,pool,price,rate,sold,note\n"
        'Ash,02134,None,"$1,200.50",12.5%,TRUE,=1+1\n'
        'Elm,10001,Small,-$3,50%,false,"two\nlines"\n'
    )
    assert table.to_dict("list") == {
        "row name": ["Ash", "Elm"],
        "zip": ["02134", "10001"],
        "pool": ["None", "Small"],
        "price": [1200.5, -3],
        "rate": [0.125, 0.5],
        "sold": [True, False],
        "note": ["=1+1", "two\nlines"],
    }
    assert list(read("country,n\nNA,1\nZA,2\n", text="country").country) == ["NA", "ZA"]


@pytest.mark.parametrize(
    "labels", [["7B", "8B"], ["1st", "2nd"], ["9 am", "2 pm"], ["1-2 h", "3-4 h"]]
)
def test_labels_that_begin_with_a_digit_stay_labels(labels):
    assert list(read("a,b\n1,{}\n2,{}\n".format(*labels)).b) == labels


def test_title_with_a_comma_above_a_table_of_words():
    table = lu.read_table(io.StringIO("Survey, May\nname,colour,size\nx,red,big\ny,blue,small\n"))
    assert list(table) == ["name", "colour", "size"] and len(table) == 2


def test_a_no_break_space_makes_no_new_category():
    table = read("site;mass\nCap Nord;1\u00a0200,5\nCap\u00a0Nord;950\n")
    assert table.to_dict("list") == {"site": ["Cap Nord"] * 2, "mass": [1200.5, 950]}


def test_files_that_cannot_be_read(tmp_path):
    with pytest.raises(ValueError, match="absent.csv.*full path"):
        lu.read_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="Save it as CSV or xlsx"):
        read(b"\xd0\xcf", "old.xls")
    with pytest.raises(ValueError, match="not an xlsx workbook"):
        read(CLEAN, "renamed.xlsx")


def test_limits(monkeypatch):
    with pytest.raises(ValueError, match="too large.*50 MB"):
        read(b"1" * (MAX_BYTES + 1))
    monkeypatch.setattr(layout, "MAX_CELLS", 11)
    monkeypatch.setattr(workbooks, "MAX_CELLS", 11)
    for content, name in [(CLEAN, "a.csv"), (workbook(data=[["a"], [1]]), "a.xlsx")]:
        with pytest.raises(ValueError, match="too large"):
            read(content, name)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
@pytest.mark.parametrize(
    "content",
    [
        "b'1,2\\n' * 13_000_000",
        "b'a,b,c,d,e\\n' + b'1,2,3,4,5\\n' * 4_900_000",
        "b'1,' * 6_000_000",
    ],
    ids=["bytes", "rows", "columns"],
)
def test_a_file_past_the_limits_is_refused_under_a_cap_on_memory(content):
    code = f"""
import io, resource, psutil
from lecture_utils import read_table
cap = psutil.Process().memory_info().vms + 10**9
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
read_table(io.BytesIO({content}))"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "ValueError: The table: It is too large" in result.stderr
