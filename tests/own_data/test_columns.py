"""How `cross_validate` takes a DataFrame's columns, and what it says about them."""

import functools
import io
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, TimeSeriesSplit, cross_val_score
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import lecture_utils as lu


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    age = rng.integers(20, 70, 60)
    return pd.DataFrame({"age": age, "b": rng.normal(size=60), "y": age + rng.normal(size=60)})


def first_advice(refusal, table):
    line = re.search(r"lu\.cross_validate\(.*?\)(?=\.(?: |$))", str(refusal.value))[0]
    return eval(line, {"lu": lu, "table": table, "TimeSeriesSplit": TimeSeriesSplit})


def errors(table, target="y", **options):
    return lu.cross_validate(table, target, levels=3, folds=3, **options)


@pytest.mark.parametrize("dtype", [object, "string"])
@pytest.mark.parametrize("name", ["age", "y"])
def test_a_question_mark_among_numbers_is_a_missing_value(table, name, dtype, capsys):
    typed = table.astype({name: dtype})
    typed.loc[7, name] = "?"
    pd.testing.assert_frame_equal(errors(typed), errors(table.drop(7)))
    assert f"Read the text in {name!r} as numbers, with '?' as missing" in capsys.readouterr().out
    assert typed.loc[7, name] == "?"


@pytest.mark.parametrize("features", [None, ["age", "b"]])
def test_some_numbers_with_a_unit_are_refused_with_the_line_that_mends_them(table, features):
    typed = table.assign(age=[f"{a} yrs" if i % 6 == 0 else str(a) for i, a in table.age.items()])
    with pytest.raises(ValueError, match="'age' is mostly numbers") as refusal:
        errors(typed, features=features)
    exec(re.search(r"use (.*?\))\. If", str(refusal.value))[1], {"pd": pd, "table": typed})
    pd.testing.assert_frame_equal(errors(typed), errors(table))


def test_numbers_that_are_taken_as_categories_get_a_note(table, capsys):
    as_text = lu.read_table(io.StringIO(table.assign(age=table.age % 12).to_csv()), text="age")
    for typed in [
        table.assign(age=(table.age % 12).astype("category")),
        table.assign(age=["0", "1", "2", "3+"] * 15),
        as_text,
    ]:
        errors(typed)
        assert "although most values are numbers: 'age'" in capsys.readouterr().out


def test_numbers_in_several_units_are_left_out(table, capsys):
    errors(table.assign(age=[f"{a} {'kg' if a % 2 else 'lb'}" for a in table.age]))
    assert "Left out 'age', which mixes numbers with words" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["idnum", "record_no", "row.names", "Subject Number"])
def test_an_identifier_is_known_by_its_name(table, name, capsys):
    errors(table.assign(**{name: [*range(30)] * 2}))
    assert f"Left out {name!r}" in capsys.readouterr().out


@pytest.mark.parametrize("step", [1981 + np.arange(60), np.arange(60), np.arange(60) % 24])
def test_a_column_that_counts_upwards_is_a_feature(table, step, capsys):
    table = table.assign(step=step, y=step / 10 + table.b / 3)[["step", "y"]]
    result = errors(table)
    assert result.test_mse[3] < result.baseline[3] / 2
    assert capsys.readouterr().out.splitlines()[1:] == ["Numbers: 'step'."]


def test_a_count_is_a_feature_of_a_target_that_rises_with_every_step(table, capsys):
    errors(table.assign(age=range(60), y=50 + 2 * np.arange(60) + table.b / 5))
    assert "Numbers: 'age', 'b'." in capsys.readouterr().out


ROW_NUMBERS = [range(start, start + 60) for start in (1, 2001, 200_001, 3_000_000_001)]
ROW_NUMBERS += [np.arange(60) ** 2 + 5000, np.arange(60) // 3]
TARGETS = {"numbers": lambda y: y, "ties": lambda y: y.rank() // 5, "classes": lambda y: y > 45}


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
@pytest.mark.parametrize("numbers", ROW_NUMBERS)
def test_a_row_number_in_a_table_sorted_by_its_target_stays_out(table, numbers, target, capsys):
    table = table.assign(y=target(table.y)).sort_values("y")
    groups = None if len(set(numbers)) == 60 else False  # a number that repeats may name groups
    pd.testing.assert_frame_equal(errors(table.assign(k=numbers), groups=groups), errors(table))
    assert "Left out 'k', which counts the rows" in capsys.readouterr().out


@pytest.mark.parametrize("first", [1501, 842_302_001])
def test_a_row_number_that_might_be_a_time_stays_out_of_a_table_sorted_by_class(table, first):
    table["y"] = np.arange(60) > 25
    pd.testing.assert_frame_equal(errors(table.assign(k=first + np.arange(60))), errors(table))


@pytest.mark.parametrize("first", [1950, 2025])
def test_a_year_is_a_feature_of_a_class_that_changes_once(table, first, capsys):
    errors(table.assign(year=first + np.arange(60), y=np.arange(60) > 25))
    assert "Left out" not in capsys.readouterr().out


def test_a_constant_title_does_not_make_a_row_a_total(table, capsys):
    errors(table.assign(n=range(1, 61), series="Total private"))
    assert "sums up" not in capsys.readouterr().out


def test_totals_and_means_in_a_data_frame_are_left_out(table, capsys):
    summed = pd.concat([table, table.agg(["sum", "mean"])])
    pd.testing.assert_frame_equal(errors(summed), errors(table))
    assert "Left out row 'sum', 'mean'" in capsys.readouterr().out


@pytest.mark.parametrize("classes", [False, True])
def test_a_blank_follow_up_question_does_not_change_the_question(table, classes, capsys):
    asked = table.assign(more=table.b.where((table.y > 45) | (table.index % 10 == 0)) ** 2)
    asked["y"] = table["y"] = table.y > 45 if classes else table.y
    pd.testing.assert_frame_equal(errors(asked), errors(table))
    assert "Left out 'more', which is missing more often" in capsys.readouterr().out
    with pytest.raises(ValueError, match="'more' is missing more often") as refusal:
        errors(asked, features=["age", "b", "more"])
    pd.testing.assert_frame_equal(first_advice(refusal, asked), errors(table))


def test_a_unit_taken_off_text_is_named(table, capsys):
    errors(table.assign(age=[f"{a}k" for a in table.age]))
    assert "as numbers, taking off 'k'" in capsys.readouterr().out


@pytest.mark.parametrize("zero", [16.0**-65, 0.1 * 3 - 0.3])
def test_an_outcome_whose_zeros_are_not_quite_zero_is_classes(table, zero):
    ill = table.y > 45
    expected = errors(table.assign(y=1.0 * ill), scoring="recall")
    got = errors(table.assign(y=np.where(ill, 1, zero)), scoring="recall")
    pd.testing.assert_frame_equal(got, expected)
    assert errors(table.assign(y=table.y * 1e-20)).test_mse[3] > 0


def test_sparse_columns_that_leave_no_complete_row_are_left_out_or_blamed(table, capsys):
    sparse = table.assign(early=table.b[:20] ** 2, late=table.b[45:] ** 3)
    pd.testing.assert_frame_equal(errors(sparse), errors(table))
    assert "'early', 'late', each of which is missing in too many" in capsys.readouterr().out
    with pytest.raises(ValueError, match="^Too few rows are complete .0.*'late': 45"):
        errors(sparse, features=["age", "early", "late"])
    errors(sparse, features=["age", "early"])
    assert "Dropped 40 of 60 rows" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["age", "y"])
@pytest.mark.parametrize("codes", [[-200, -200], [-9, -9], [-999, 999], [-99999], [999.9]])
def test_a_code_for_missing_is_refused_with_the_line_that_mends_it(table, name, codes):
    rows = [4, 40][: len(codes)]
    table = table.astype(float)
    table.loc[rows, name] = codes
    with pytest.raises(ValueError, match=f"{name!r} has {codes[0]}") as refusal:
        errors(table)
    pd.testing.assert_frame_equal(first_advice(refusal, table), errors(table.drop(rows)))
    assert len(errors(table, missing=[], return_predictions=True)[1]) == 60


@pytest.mark.parametrize("code, rows, top", [(-1, [4], 0.2), (999, [4, 9, 40, 50], 600)])
def test_a_code_that_swamps_the_target_is_refused_though_it_is_near(table, code, rows, top):
    table["y"] = top * np.linspace(0.1, 1, 60) ** 3
    table.loc[rows, "y"] = code
    with pytest.raises(ValueError, match=f"'y' has {code}"):
        errors(table)


@pytest.mark.parametrize("rows, power", [(36, 1), (400, 4)])
def test_gaps_that_change_the_question_in_a_small_or_a_skewed_table(rows, power, capsys):
    a, b, noise = np.random.default_rng(0).normal(size=(3, rows))
    table = pd.DataFrame({"a": a, "y": np.exp(power * (a + noise))})
    errors(table.assign(more=np.where(table.y < 1, np.nan, b)))
    assert "Left out 'more', which is missing more often" in capsys.readouterr().out


def test_a_large_count_that_recurs_is_no_code(table):
    table.loc[[4, 40], "y"] = 646
    assert len(errors(table, return_predictions=True)[1]) == len(table)


@pytest.mark.parametrize("codes", [[-32768], [-1000], [-9999.99], [99999.9], [8888] * 2, [-1] * 2])
def test_a_less_usual_code_in_the_target_is_refused_too(table, codes):
    rows = [4, 40][: len(codes)]
    table.loc[rows, "y"] = codes
    with pytest.raises(ValueError, match=f"'y' has {codes[0]}") as refusal:
        errors(table)
    pd.testing.assert_frame_equal(first_advice(refusal, table), errors(table.drop(rows)))


@pytest.mark.parametrize(
    "values", [[-1, 1], [-1, 0, 1], [1, 2, 5, 100], [80, 91, 99], [-40, -9, 30]]
)
def test_ordinary_extremes_are_no_codes(table, values, capsys):
    errors(table.assign(level=np.resize(values, 60)))
    assert "60 rows" in capsys.readouterr().out


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize("task", [None, "regression"])
def test_a_target_with_many_stray_words_ends_in_the_line_that_mends_it(table, dtype, task):
    words = ["refused", "pending", "tbd", "x", "unknown", "see notes", "not weighed"] * 2
    typed = table.assign(y=pd.Series([*words, *map(str, table.y[14:])], dtype=dtype))
    with pytest.raises(ValueError) as refusal:
        errors(typed, task=task)
    if "choose regression" in str(refusal.value):
        with pytest.raises(ValueError) as refusal:
            errors(typed, task="regression")
    exec(re.search(r"use (table.*?'coerce'\))", str(refusal.value))[1], {"pd": pd, "table": typed})
    pd.testing.assert_frame_equal(errors(typed), errors(table[14:]))


def test_the_method_settles_the_task(table, capsys):
    table["y"] = np.arange(60) % 11 + 1
    assert "test_error" in errors(
        table, method=lu.from_sklearn(DecisionTreeClassifier(), "max_depth")
    )
    assert "test_error" in errors(
        table, method=functools.partial(lu.knn_classify, metric="cityblock")
    )
    assert "as asked" not in capsys.readouterr().out
    table["y"] %= 2
    assert "test_mse" in errors(table, method=lu.from_sklearn(DecisionTreeRegressor(), "max_depth"))


def test_a_scikit_learn_classifier_gives_its_own_probabilities(table):
    x, y = table[["b", "age"]] / 50, table.y.round() % 2
    options = {"scoring": "neg_log_loss", "folds": KFold(3), "standardize": False}
    logistic = lu.from_sklearn(LogisticRegression(), "C")
    ours = lu.cross_validate(x.assign(y=y), "y", None, logistic, [1], **options)
    theirs = cross_val_score(LogisticRegression(), x, y, cv=KFold(3), scoring="neg_log_loss")
    assert ours.test_score[1] == pytest.approx(theirs.mean())


@pytest.mark.parametrize(
    "names", [[2, 0, 1], [1, "b", 0], [True, False, "y"], [("a", 1), ("a", 2), ("y", 0)]]
)
def test_columns_go_by_name_and_rows_keep_their_labels(table, names):
    expected, predicted = errors(table, return_predictions=True)
    renamed = table.set_axis(pd.Index(names), axis=1).set_axis([5, 3, 9] * 20).iloc[:, ::-1]
    got, held_out = errors(renamed, names[2], features=names[:2], return_predictions=True)
    pd.testing.assert_frame_equal(got, expected)
    pd.testing.assert_frame_equal(held_out, predicted.set_axis(renamed.index))


def test_nothing_said_of_a_wide_table_is_longer_than_a_screen(capsys):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3000))).add_prefix("gene ")
    wide.iloc[:, 1000:2000], wide.iloc[0, 2000:] = 0, np.nan
    errors(wide, "gene 0")
    printed = capsys.readouterr().out
    assert "more, each of which is constant" in printed and len(printed) < 24 * 80
    with pytest.raises(ValueError, match="columns are 'gene 2999'") as refusal:
        errors(wide, "gene_2999")
    assert len(str(refusal.value)) < 1000
