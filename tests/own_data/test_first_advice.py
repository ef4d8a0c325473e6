"""Every refusal that offers a line to type: the first line offered gives the right table."""

import ast
import io
import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.own_data import reading
from lecture_utils.own_data.messages import OpenQuestion
from tests.own_data.test_tables import read, workbook

PLOTS = "plot,depth,count\nP,2.5,14\nQ,1.5,31\nR,4.0,22\nSé,6.0,53\n"
READER = ["reading", "delimited", "workbooks", "layout", "cells"]
HEADINGS = 'Day,Q1,Q2\nWhich day?,Your age?,"Your mood,\nfrom 1"\n{id:day},{id:QID1},{id:QID2}\n'
YEARS = "land,2018,2019\nP,2.5,3.1\nQ,1.5,1.2\n"
WORDS = ["declined", "later", "tbc", "y", "not known", "see form", "scale broken"] * 2
SURVEY = "".join(
    f"{70 + n * n},{['No', 'Yes'][n % 2]},{['City', 'Farm'][n % 3 > 0]}\n" for n in range(20)
)
TICKS = "".join(
    f"{70 + n * n},{'Cat' * (n % 2)},{'Dog' * (n % 3 > 0)},{['City', 'Farm'][n % 4 > 0]}\n"
    for n in range(20)
)
NUMBERS = [str(100 + n * n % 37) for n in range(60)]


def pressures(values):
    return "age,bp\n" + "".join(f"{20 + n % 9},{value}\n" for n, value in enumerate(values))


# The file that is refused, and a clean one that means the same.
CASES = {
    "two sheets": (workbook(x=[["a", "b"], [1, 7]], y=[["c", "d"], [3, 4]]), "a,b\n1,7"),
    "open quote": (PLOTS.replace("Q", '"Q'), PLOTS.replace("Q", '"""Q"')),
    "two stray quotes": (
        PLOTS.replace("Q", '"Q').replace("R", 'R"x'),
        PLOTS.replace("Q", '"""Q"').replace("R", 'R"x'),
    ),
    "ditto": (PLOTS.replace("Q", "〃"), PLOTS.replace("Q", "")),
    "no names": ("1,7\n5,2\n9,4\n", "column 1,column 2\n1,7\n5,2\n9,4"),
    "no names, but a title": ("Run\n1,7,3\n5,2,8\n", "column 1,column 2,column 3\n1,7,3\n5,2,8"),
    "words with no names": (
        "oak,wet\nelm,dry\noak,wet\n",
        "column 1,column 2\noak,wet\nelm,dry\noak,wet",
    ),
    "a title with a comma": (
        "Oaks, by plot\n\nage,girth\n7,1.5\n9,2.5\n",
        "age,girth\n7,1.5\n9,2.5",
    ),
    "R's one column": ('"mass"\n"1" 3.5\n"2" 4\n"3" 1\n', "mass\n3.5\n4\n1"),
    "R's one column, with named rows": (
        '"mass"\n"Oak" 3.5\n"Yew" 4\n',
        "row name,mass\nOak,3.5\nYew,4",
    ),
    "a line of headings over the dates alone": (
        "Price,Close,High\nTicker,AB,AB\nDate,,\n2024-01-02,3.5,4\n2024-01-03,5,6.5\n2024-01-04,1,9",
        "Price,Close,High\n2024-01-02,3.5,4\n2024-01-03,5,6.5\n2024-01-04,1,9",
    ),
    "years as names": (YEARS, YEARS),
    "years above a gap and a row of nothing": (
        YEARS.replace("\nP", "\n\nO,NA,NA\nP"),
        YEARS.replace("\nP", "\nO,NA,NA\nP"),
    ),
    "units under a name of two lines": (
        'plot,"soil\ndepth",n\n,m,trees\nP,2.5,14\nQ,1.5,31\n',
        "plot,soil depth,n\nP,2.5,14\nQ,1.5,31\n",
    ),
    "years under a title": ("\ufeffSource\n\n" + YEARS.replace("\n", ",\n"), YEARS),
    "one column of decimal commas": ("mass\n1,5\n2,25\n7,5\n", "mass\n1.5\n2.25\n7.5"),
    "a footnote": (PLOTS + "Source: a notebook\n", PLOTS),
    "a line that is too long": (PLOTS + "T,1,2,3\n", PLOTS),
    "a number with no name": (PLOTS.replace("\n", ",\n") + "T,1,2,3\n", PLOTS),
    "short lines": ("a,b,note\n1,7\n5,2,ok\n9,4\n8,3\n", "a,b,note\n1,7,\n5,2,ok\n9,4,\n8,3,"),
    "a few short lines": ("a,b\n1\n5,x\n9\n8,y\n4,x\n", "a,b\n1,\n5,x\n9,\n8,y\n4,x"),
    "three lines of headings": (HEADINGS + "Mon,43,2\n" * 30, "Day,Q1,Q2\n" + "Mon,43,2\n" * 30),
    "three lines of headings over dates": (
        "Q1,Q2\nWhen?,How old?\n{id:QID1},{id:QID2}\n" + "2024-03-01,43\n" * 30,
        "Q1,Q2\n" + "2024-03-01,43\n" * 30,
    ),
    "a footnote below a first row of its own kind": (
        "kind,n\nelm,5\n" + "oak,7\n" * 30 + "Source: a notebook\n",
        "kind,n\nelm,5\n" + "oak,7\n" * 30,
    ),
    "three lines of headings, one row": (HEADINGS + "Mon,43,2\n", "Day,Q1,Q2\nMon,43,2"),
    "three lines of headings, one column of numbers": (
        "who,age\nYour name,Your age\nQID1,QID2\nP,43\nQ,21\nR,35\n",
        "who,age\nP,43\nQ,21\nR,35\n",
    ),
    "a second line of headings over words": (
        "id,cycles,home\n,Response,Response\n" + SURVEY,
        "id,cycles,home\n" + SURVEY,
    ),
    "one column under a comma": ("mass, kg\n1,5\n2,25\n", '"mass, kg"\n1.5\n2.25'),
    "one column of surnames first": ("name\nLee, Ann\nChan, Bo\n", 'name\n"Lee, Ann"\n"Chan, Bo"'),
    "one column of tight commas": ("name\nLee,Ann\nChan,Bo\n", 'name\n"Lee,Ann"\n"Chan,Bo"'),
    "one column with one plain cell": ("name\nLee,Ann\nCher\n", 'name\n"Lee,Ann"\nCher'),
    "a second line of headings over tick boxes": (
        "id,pets,more,home\n,Cat,Dog,Response\n" + TICKS,
        "id,pets,more,home\n" + TICKS,
    ),
    "one column with some commas": ("town\nOslo\nBath, UK\nRome\n", 'town\nOslo\n"Bath, UK"\nRome'),
    "commas in the title and in the cells": (
        "Class, May\nname, first;n\nLee, Ann;2\nChan, Bo;1\n",
        '"name, first",n\n"Lee, Ann",2\n"Chan, Bo",1',
    ),
    "one column of two words": ("full name\nAnn Lee\nBo Chan\n",) * 2,
    "one column of addresses": ("street address\n12 High St\n4 Low Rd\n",) * 2,
    "words with single spaces": ("a b c\nx y z\np q r\n", "a,b,c\nx,y,z\np,q,r"),
    "doubled tabs and no names": (
        "1.5\t7\t3\n5\t\t2\t8\n9\t4\t\t6\n2\t1\t1\n",
        "column 1,column 2,column 3\n1.5,7,3\n5,2,8\n9,4,6\n2,1,1",
    ),
    "subtotals": (
        "a,b\nP,14\nQ,31\nSubtotal,45\nR,22\nS,53\nSubtotal,75\nTotal,120\n",
        "a,b\nP,14\nQ,31\nR,22\nS,53",
    ),
    "a line of units": (PLOTS.replace("\nP", "\n,m,trees\nP"), PLOTS),
    "a stray word": (PLOTS.replace("2.5", "lost"), PLOTS.replace("2.5", "")),
    "many stray words": (pressures(WORDS + NUMBERS), pressures([""] * 14 + NUMBERS)),
    "some units": (PLOTS.replace("2.5", "2.5 m"), PLOTS),
    "nearly all units": (pressures([f"{n} mm" for n in NUMBERS] + [9]), pressures([*NUMBERS, 9])),
    "thousands": ('a,b\nx,"1,234"\ny,5\n', "a,b\nx,1234\ny,5"),
    "three decimals": ("a;b\nx;1.234\ny;5\n", "a,b\nx,1.234\ny,5"),
    "totals": (PLOTS + "Total,14,120\nSource: a notebook,,\n", PLOTS),
}


def opened(content):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name = "table.xlsx" if file.getvalue().startswith(b"PK") else "table.csv"
    return file


@pytest.mark.parametrize("name", CASES)
def test_the_first_advice_gives_the_right_table(name):
    content, clean = CASES[name]
    with pytest.raises(ValueError) as refusal:
        lu.read_table(file := opened(content))
    line = re.search(r"lu\.read_table\(.*?\)(?=\.(?: |$))", str(refusal.value))[0]
    table = eval(line, {"lu": lu, "file": file})
    pd.testing.assert_frame_equal(table, pd.read_csv(io.StringIO(clean)))


def test_every_question_in_the_reader_has_a_case(monkeypatch):
    asked, start = set(), OpenQuestion.__init__

    def note_place(*arguments):
        caller = sys._getframe(1)
        asked.add((Path(caller.f_code.co_filename).name, caller.f_lineno))
        start(*arguments)

    monkeypatch.setattr(OpenQuestion, "__init__", note_place)
    for content, _ in CASES.values():
        with pytest.raises(OpenQuestion):
            lu.read_table(opened(content))
    files = [Path(reading.__file__).with_stem(name) for name in READER]
    assert asked == {
        (path.name, node.lineno)
        for path in files
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "OpenQuestion"
    }


def test_text_that_cannot_be_decoded_is_refused():
    with pytest.raises(ValueError, match="zero bytes.*Name its encoding"):
        read(PLOTS.replace("Q", "Q\0"))
    assert list(read("a,b\n1,あ\n".encode("shift_jis"), encoding="shift_jis").b) == ["あ"]


def test_a_name_that_repeats_or_is_missing_is_made_up_with_a_note(capsys):
    table = read("Age,Notes,,Notes\n35,fine,4,no\n30,good,5,yes\n")
    assert list(table) == ["Age", "Notes", "column 3", "Notes (column 4)"]
    assert list(table.iloc[1]) == [30, "good", 5, "yes"]
    assert "'Notes (column 4)'" in capsys.readouterr().out


def test_stata_is_read_by_its_suffix_and_other_formats_are_named():
    people, file = (
        pd.DataFrame({"age": [31.0, -9, 58], "town": ["Köln", "Oslo", "Oslo"]}),
        io.BytesIO(),
    )
    people.to_stata(file, write_index=False)
    content = file.getvalue()
    pd.testing.assert_frame_equal(read(content, "a.dta", missing=-9), people.replace(-9, np.nan))
    for name, cause in [("a.sav", "sav files"), ("a.xpt", "xpt files"), ("a.csv", "not text")]:
        with pytest.raises(ValueError, match=f"{cause}.*ave it as CSV or xlsx.$"):
            read(content, name)
    with pytest.raises(ValueError, match="cannot be read as a Stata file"):
        read(content[:200], "a.dta")


@pytest.mark.parametrize("code", [-999, -999.0, "-999"])
@pytest.mark.parametrize("typed", ["-999", "-999.0", "-999.00", "-9.99e2", "−999"])
@pytest.mark.parametrize("mark", ".,")
def test_a_missing_number_is_matched_by_its_value(code, typed, mark):
    table = read(f"a;b\nx;2.5\ny;{typed}\nz;7\n".replace(".", mark), missing=[code])
    assert list(table.b.dropna()) == [2.5, 7]


def test_a_missing_number_is_no_truth_value():
    table = read("ill,dose\nTRUE,0.0\nFALSE,2.5\n", missing=[0])
    assert list(table.ill) == [True, False] and list(table.dose.dropna()) == [2.5]


def test_a_unit_that_is_taken_off_is_named(capsys):
    assert list(read("a,pay\nx,5k\ny,7k\nz,31k\n").pay) == [5, 7, 31]
    assert "'k' off 'pay'" in capsys.readouterr().out
    with pytest.raises(ValueError, match="unlike the numbers"):
        read(pressures([f"{n}k" for n in NUMBERS] + [900]))


@pytest.mark.parametrize(
    "steps", [range(4), range(2000), [0, 1, 2, 3] * 9, [1, 1, 2, 4, 8, 16, 40, 99]]
)
def test_a_rising_series_holds_no_totals(steps):
    rows = [f"s{n},{step * 1000},{step * 12.5},{step * 60}" for n, step in enumerate(steps)]
    assert len(read("\n".join(["run,ms,km,s", *rows]))) == len(rows)


def test_ticket_numbers_of_many_kinds_stay_text():
    tickets = [f"{line}/{n} 17{n}" for n in range(2) for line in "ABCDEFG"]
    assert list(read(pressures(tickets + NUMBERS)).bp) == tickets + NUMBERS
