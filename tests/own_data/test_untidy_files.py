"""Untidy files: each reads right, or the message gives a line that makes it read right."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils.own_data.total_rows import total_rows
from tests.own_data.test_tables import read, workbook

PLOTS = "plot,depth,count\nP,2.5,14\nQ,1.5,31\nR,4.0,22\nS,6.0,53\n"


def follow(content, *choices, name="table.csv"):
    """Read a file by typing, at each refusal, the line whose last argument is the next choice."""
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    file.name, line = name, "lu.read_table(file)"
    for choice in choices:
        with pytest.raises(ValueError) as refusal:
            eval(line, {"lu": lu, "file": file})
        offers = re.findall(r"lu\.read_table\(.*?\)(?=\.(?: |$))", str(refusal.value))
        line = next(new for new in offers if new.count(choice) > line.count(choice))
    return eval(line, {"lu": lu, "file": file})


@pytest.mark.parametrize(
    "foot",
    [
        "Sum,14,120",
        "Gesamt,14,120",
        "Total (n=4),14.0,120",
        "Mean,3.5,30",
        "Moyenne,3.5,30",
        ",14,120",
        "All,3.5,120",
        "All,,120",
        "Total,14,120\nSource: a notebook,,",
    ],
)
def test_a_summary_row_is_known_by_its_arithmetic(foot):
    with pytest.raises(ValueError, match="Line 6 holds (totals|means)"):
        read(PLOTS + foot)
    pd.testing.assert_frame_equal(follow(PLOTS + foot, "skip="), read(PLOTS))
    assert len(follow(PLOTS + foot, "keep=")) > 4


@pytest.mark.parametrize(
    "content, line",
    [
        ("year,plot,count\n2001,P,14\n2002,Q,31\n2004,R,22\n,Summe,67\n", 5),
        ("year,count\n2001,14\n2002,31\n2004,22\nTotal,67\n", 5),
        ("depth,count\n2.5,14\n1.5,31\n4.0,22\n6.0,53\n14,120\n", 6),
        (PLOTS.replace("\n", "\nWorld,14,120\n", 1), 2),
        (PLOTS + "North,14,120\n" + "T,1,2\nU,3,9\n" * 5, 6),
        ("region,thousands\nP,312\nQ,145\nR,208\nTotal,666\n", 5),
        ("plot,depth\nP,1\nQ,1\nR,2\nAverage,1.33\n", 5),
    ],
)
def test_summaries_in_other_places(content, line):
    with pytest.raises(ValueError, match=f"Line {line} holds"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "firm,sales\nShell,380\nBP,240\nEni,130\nTotal,260\n",
        "name,x,y\nA,1,10\nB,2,20\nC,3,30\n",
        "x,y\n1,2\n3,6\n5,10\n3,6\n",
        "rating,x\ngood,3\naverage,1\npoor,2\naverage,2\n",
        "team,skill,p,q,r\nA,71.4,.6,.3,.1\nB,66.2,.3,.5,.2\nC,60.7,.1,.2,.7\nD,48.6,0,0,1\nE,77.1,1,0,0\n",
        "name,x,y\nA,0,5\nB,0,5\nC,0,5\nD,0,5\n",
    ],
)
def test_rows_that_add_up_by_accident_are_data(content):
    assert len(read(content)) == content.count("\n") - 1


def test_random_tables_are_hardly_ever_taken_to_hold_a_summary():
    rng = np.random.default_rng(0)
    alarms = 0
    for _ in range(600):
        shape = rng.integers(4, 40), rng.integers(1, 5)
        numbers = rng.exponential(rng.choice([1, 10, 100]), shape).round(rng.integers(2))
        alarms += bool(total_rows(numbers, [[f"name {n}" for n in range(len(numbers))]]))
    assert alarms <= 3


@pytest.mark.parametrize(
    "cells, values",
    [
        (["$40.00 ", '"$2,100.00 "', "($900.00)", "$(5.50)", " $-   "], [40, 2100, -900, -5.5, 0]),
        (["12", "(7)", "(3.5)", "(1)"], [12, -7, -3.5, -1]),
        (["12.25", "7.50-"], [12.25, -7.5]),
        (["5%", "(2%)"], [0.05, -0.02]),
        (["(1)", "(2)"], ["(1)", "(2)"]),
    ],
)
def test_accountants_negatives(cells, values):
    assert list(read("a,b\n" + "".join(f"x,{cell}\n" for cell in cells)).b) == values


@pytest.mark.parametrize("with_unit", [1, 6, 9])
def test_numbers_of_which_some_have_a_unit_are_not_text(with_unit):
    ages = [43, 21, 65, 30, 52, 27, 38, 74, 19, 46, 58, 33]
    content = "k,age\n" + "".join(
        f"x,{a}{' yrs' if i < with_unit else ''}\n" for i, a in enumerate(ages)
    )
    assert list(follow(content, "units=").age) == ages


@pytest.mark.parametrize("sep", [";", "\t", "|", "  "])
def test_a_point_before_three_digits_is_a_question_unless_commas_separate(sep):
    content = "town,people\nU,2.480\nV,31.007\nW,640\n"
    assert list(read(content).people) == [2.48, 31.007, 640]
    assert list(follow(content.replace(",", sep), "decimal=','").people) == [2480, 31007, 640]


@pytest.mark.parametrize("gap", ["NA", "", "-"])
def test_a_remark_beside_the_first_row_does_not_make_it_the_names(gap, capsys):
    table = read(f"plot,soil,ph,\nP,clay,{gap},again\nQ,sand,6.5,\nR,clay,7,\nS,sand,5,\n")
    assert list(table) == ["plot", "soil", "ph"] and list(table["plot"]) == list("PQRS")
    lu.cross_validate(table, "ph", "soil", folds=3)
    assert "Left out the remarks in column 4: 'again'" in capsys.readouterr().out


@pytest.mark.parametrize("first", ["oak", "ash"])
def test_words_with_no_names_above_them(first):
    content = f"{first},wet,tall\nelm,dry,low\noak,dry,tall\nelm,wet,low\n"
    assert follow(content, "header=False").shape == (4, 3)
    assert follow(content, "header=1").shape == (3, 3)


def test_a_name_may_recur_in_its_column_if_another_stands_over_numbers():
    assert read("smoker,age\nsmoker,40\nnever,31\n").shape == (2, 2)


def test_r_writes_no_name_above_its_row_names():
    table = read('"depth" "water"\n"Oak" 2.5 "salt"\n"Yew" 4 "fresh"\n')
    expected = {"row name": ["Oak", "Yew"], "depth": [2.5, 4], "water": ["salt", "fresh"]}
    assert table.to_dict("list") == expected


@pytest.mark.parametrize(
    "top", ["# a b\n", "# Made by a program, today\n#\n# a b\n", "# Made by a program\na b\n"]
)
def test_comments_above_a_table_may_end_in_its_names(top):
    assert read(top + "1  7.5\n2  3.5\n").to_dict("list") == {"a": [1, 2], "b": [7.5, 3.5]}


def test_a_column_may_be_called_hash():
    assert list(read("#,name\n1,Oak\n2,Yew\n")) == ["#", "name"]


def test_files_joined_end_to_end():
    assert list(read(PLOTS + PLOTS)["count"]) == [14, 31, 22, 53] * 2


@pytest.mark.parametrize(
    "content",
    [
        'plot,n\nP,1\n",2\n",3\nQ,4\n',
        'n,plot\n1,P\n2,"\n3,"\n4,Q\n',
        'plot,n\nP,1\n",2\nQ,3\n",4\n',
        'plot,n\nP,1\n"Q,2\n"R,3\nS,4\n',
        'plot,n\nP,1\n"""",2\nQ,4\n',
    ],
)
def test_ditto_marks_merge_no_rows(content):
    with pytest.raises(ValueError, match="Line 3 .*ditto"):
        read(content)


@pytest.mark.parametrize("first", [[2001, 2002, 2003], [1, 10, 100], [2001, 2001, 2002]])
def test_an_unnamed_first_column_is_kept_unless_it_numbers_the_rows(first):
    table = read(",a\n" + "".join(f"{value},7\n" for value in first))
    assert list(table["row name"]) == first


@pytest.mark.parametrize("options", [{}, {"sep": " "}])
@pytest.mark.parametrize(
    "content",
    [
        'load\tspan rise\tname\n12.0   7   310.\t"old mill"\n 9.5   ?   280.\t"new, long"\n',
        ' load  span  rise  name  \n 12.0  7  310.0  "old mill"  \n  9.5  NA  280.0  "new, long"\n',
        '"load" "span" "rise" "name"\n"1" 12 7 310.0 "old mill"\n"2" 9.5 NA 280.0 "new, long"\n',
    ],
)
def test_space_aligned_tables(content, options):
    expected = {"load": [12, 9.5], "span": [7, None], "rise": [310.0, 280.0]}
    expected = pd.DataFrame(expected | {"name": ["old mill", "new, long"]})
    pd.testing.assert_frame_equal(read(content, **options), expected)


@pytest.mark.parametrize(
    "content, shape",
    [
        ("mass\n39\n41\n", (2, 1)),
        ('name\n"Lee, Ann"\n"Chan, Bo"\n', (2, 1)),
        ("name, colour\nx, red\ny, blue\n", (2, 2)),
        ("Title\n\nname,colour\nx,red\ny,blue\n", (2, 2)),
        ("Title\nname,colour,size\nx,red,big\ny,blue,small\n", (2, 3)),
        ("Title\na, b\n1, 2\n3, 4\n", (2, 2)),
        ("mass\n39 g\n41 g\n", (2, 1)),
        ("name\nAnn Lee\nBo Chan\n", (2, 1)),
        ("day\n1 May 2020\n2 May 2020\n", (2, 1)),
        ("Title\nname sex age\nAnn F 31\nBo M 4\n", (2, 3)),
        ("id,tags,n\nx,1|2,5\ny,3|4,6\n", (2, 3)),
        ("n,note\n1,2 eggs; ham\n2,3 figs; jam\n", (2, 2)),
        ("day\tn\n1990,  July\t4\n1991,  May\t5\n", (2, 2)),
        ("Survey, 2020\n\nage,n\n31,4\n45,5\n", (2, 2)),
        ('"na" "k"\n"1" 3.5 4\n"2" 1.5 7\n', (2, 2)),
        ("room no,size\nRoom 12,3\nRoom 14,4\n", (2, 2)),
        ("gene|id,a\nG|7,1.5\nH|9,2.5\n", (2, 2)),
    ],
)
def test_marks_inside_cells_are_no_separators(content, shape):
    assert read(content).shape == shape


@pytest.mark.parametrize("sep", ";\t|")
@pytest.mark.parametrize("title", ["", "Survey, May\n"])
@pytest.mark.parametrize("unit", [", cm", ",cm"])
def test_commas_in_the_names_and_in_the_numbers_separate_nothing(sep, title, unit):
    table = read(f"{title}a{unit};b{unit}\n1,5;-2,5\n3,5;4,25\n".replace(";", sep))
    assert table.to_dict("list") == {f"a{unit}": [1.5, 3.5], f"b{unit}": [-2.5, 4.25]}


@pytest.mark.parametrize("sep", ";\t")
@pytest.mark.parametrize("title", ["", "Week 1\n", "Class list\n\nSpring\n"])
def test_a_comma_on_every_line_yields_to_a_rarer_mark(sep, title):
    table = read(f"{title}name, first;n\nLee, Ann;2\nChan, Bo;1\n".replace(";", sep))
    assert table.to_dict("list") == {"name, first": ["Lee, Ann", "Chan, Bo"], "n": [2, 1]}


def test_twenty_thousand_names_with_bars_in_them_and_short_messages():
    names = [f"GENE{n}|{n + 1}" for n in range(20_000)]
    content = "\n".join([",".join(names), ",".join("1" * 20_000), ",".join("2" * 20_000)])
    assert list(read(content)) == names
    with pytest.raises(ValueError, match="columns are 'GENE0.1'.* more") as refusal:
        read(content, text=["absent"])
    assert len(str(refusal.value)) < 1000


def test_each_line_offered_keeps_the_arguments_so_far():
    rows = ["a;b;c", "é;lost;1.250", "y;2;gone", "z;broke;7", "w;4;9", "v;6;8", "u;1;30", "note"]
    table = follow("\n".join(rows).encode("cp1252"), "skip", "broke", "gone", "decimal=','")
    assert list(table.b.dropna()) == [2, 4, 6, 1] and table.c[0] == 1250


def test_the_line_offered_names_the_path(tmp_path):
    (path := tmp_path / "it's {}.csv").write_text("a,b\nx,1\ny,lost\nz,5\n")
    with pytest.raises(ValueError) as refusal:
        lu.read_table(path)
    assert f"lu.read_table({str(path)!r}, missing=['lost'])" in str(refusal.value)


def sheet_with(cell, rows):
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(data=rows))), io.BytesIO()
    book["data"][cell] = "stray"
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("cell", ["XFD3", "XFD30", "E3"])
def test_a_stray_cell_beside_a_sheets_table(cell):
    table = read(sheet_with(cell, [["a", "b"], [1, 7], [5, 2], [9, 4]]), "a.xlsx")
    assert table.to_dict("list") == {"a": [1, 5, 9], "b": [7, 2, 4]}
    assert "Left out" in table.attrs["notes"][0]


def test_a_cell_in_a_sheets_far_corner_is_refused_before_memory_runs_out():
    with pytest.raises(ValueError, match="column XFD and row 1,048,576"):
        read(sheet_with("XFD1048576", [["a", "b"], [1, 7]]), "a.xlsx")
