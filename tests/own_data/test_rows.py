"""Copied rows, and the order of the rows, do not change a cross-validated error in silence."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from sklearn import model_selection as ms

import lecture_utils as lu

KS = [1, 2, 6, 15]
SHUFFLED = ms.KFold(3, shuffle=True, random_state=0)


@pytest.fixture
def table():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 90))
    return pd.DataFrame({"a": a, "b": b.round(), "y": a + noise})


def errors(table, **options):
    return lu.cross_validate(table, "y", **{"levels": KS, "folds": 3} | options)


@pytest.mark.parametrize("folds", [3, SHUFFLED, ms.KFold(2)], ids=["3", "shuffled", "halves"])
@pytest.mark.parametrize("ids", [{}, {"id": range(180)}, {"id": [*range(90)] * 2}])
@pytest.mark.parametrize("classes", [False, True])
def test_a_table_pasted_twice_gives_the_errors_of_one(table, folds, ids, classes, capsys):
    table = table.assign(y=table.y > 0) if classes else table
    twice = errors(pd.concat([table, table]).assign(**ids), folds=folds)
    assert capsys.readouterr().out.splitlines()[0].startswith("90 of the 180 rows repeat")
    assert_frame_equal(twice, errors(table, folds=folds))


@pytest.mark.parametrize("folds", [5, 110, list(SHUFFLED.split(range(110)))], ids=["5", "n", "own"])
def test_a_copy_is_held_out_with_its_original(table, folds):
    pasted = pd.concat([table, table[:20]], ignore_index=True)
    _, predicted = errors(pasted, folds=folds, return_predictions=True)
    assert set(predicted.index) == set(pasted.index)
    assert (predicted[1] != pasted.y[predicted.index]).all()
    assert np.array_equal(predicted.loc[:19], predicted.loc[90:])


def test_copies_under_new_subject_numbers_are_copies_too(table):
    twice = pd.concat([table, table]).assign(subject_id=np.arange(180) // 3)
    assert_frame_equal(errors(twice, groups="subject_id"), errors(twice[:90], groups="subject_id"))


def test_equal_rows_can_be_declared_separate_cases(table, capsys):
    leaky = errors(pd.concat([table, table]), folds=10, copies=False)
    assert "copies" not in capsys.readouterr().out
    assert leaky.test_mse[1] < errors(table, folds=10).test_mse[1] / 4


@pytest.mark.parametrize("items, noise", [(2, 9), (3, 1), (5, 0.4), (8, 0.3), (12, 0.3)])
def test_ratings_that_agree_are_not_taken_for_copies(items, noise, capsys):
    rng = np.random.default_rng(0)
    mood = rng.normal(size=(600, 1)) + noise * rng.normal(size=(600, items))
    survey = pd.DataFrame(np.digitize(mood, [-1, -0.3, 0.3, 1])).rename(columns={0: "y"})
    assert survey.duplicated().sum() > 50
    assert_frame_equal(errors(survey), errors(survey, copies=False))
    assert "taken for copies" not in capsys.readouterr().out


def test_a_coarse_measurement_in_two_units_makes_no_copies():
    inches = np.random.default_rng(0).normal(78, 3.5, 400).round()
    table = pd.DataFrame({"inches": inches, "feet": inches / 12, "y": 2.54 * inches})
    assert_frame_equal(errors(table, groups=False), errors(table, groups=False, copies=False))


def test_rows_of_a_rare_class_that_were_drawn_again_are_copies(table):
    drawn = [table[:5].sample(150, replace=True, random_state=0), table[5:30], table[5:]]
    assert_frame_equal(errors(pd.concat(drawn)), errors(pd.concat(drawn), copies=True))


def test_ratings_that_were_pasted_twice_are_copies():
    rng = np.random.default_rng(0)
    mood = rng.normal(size=(600, 1)) + 0.4 * rng.normal(size=(600, 5))
    survey = pd.DataFrame(np.digitize(mood, [-1, -0.3, 0.3, 1])).rename(columns={0: "y"})
    twice = pd.concat([survey, survey])
    assert_frame_equal(errors(twice), errors(twice, copies=True))


def test_a_few_equal_rows_can_be_declared_copies(table):
    pasted = pd.concat([table, table[:2]])
    _, predicted = errors(pasted, folds=92, copies=True, return_predictions=True)
    assert predicted[1].iloc[0] != table.y[0]


@pytest.fixture
def by_class():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=400)
    y = np.where(rng.random(400) < 0.1 + 0.8 * x, "b", "a")
    return pd.DataFrame({"x": x, "y": y}).sort_values("y")


@pytest.mark.parametrize("scoring", [None, "roc_auc"])
def test_knn_in_a_partial_is_still_knn(by_class, scoring):
    method = partial(lu.knn_classify, metric="euclidean")
    wrapped = errors(by_class, method=method, folds=SHUFFLED, scoring=scoring)
    assert_frame_equal(wrapped, errors(by_class, folds=SHUFFLED, scoring=scoring))
    assert wrapped.test_error[15] < 0.15


def test_a_partials_metric_reaches_the_probabilities(table):
    table["y"], method = table.y > 0, partial(lu.knn_classify, metric="chebyshev")
    scored, plain = errors(table, method=method, scoring="roc_auc"), errors(table, method=method)
    assert scored.test_error.equals(plain.test_error)
    assert not plain.test_error.equals(errors(table).test_error)


@pytest.mark.parametrize("folds", [3, SHUFFLED])
def test_a_sorted_table_gives_no_class_the_ties_of_an_unknown_method(by_class, folds):
    def method(*arguments):
        return lu.knn_classify(*arguments)

    assert errors(by_class, method=method, folds=folds).test_error[15] < 0.15


def test_unshuffled_folds_that_never_train_on_a_class_get_a_note(table, capsys):
    table["y"] = np.repeat(["a", "b", "c"], 30)
    assert (errors(table, folds=ms.KFold(3)).test_error == 1).all()
    assert "no training row of the class 'a', 'b', 'c'" in capsys.readouterr().out


DAYS = pd.date_range("2024-01-01", periods=90)
FORWARD = ms.TimeSeriesSplit(3)


@pytest.mark.parametrize(
    "days",
    [DAYS, DAYS.date, DAYS.to_period(), range(45_000, 45_090)]
    + [DAYS.strftime(form) for form in ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"]],
)
@pytest.mark.parametrize("seed", [0, 1])
def test_a_time_series_split_follows_the_dates(table, days, seed, capsys):
    table["date"] = days
    expected = errors(table, folds=FORWARD)
    assert "sorted" not in capsys.readouterr().out
    assert_frame_equal(errors(table.sample(frac=1, random_state=seed), folds=FORWARD), expected)
    assert "not sorted by the dates in 'date'" in capsys.readouterr().out


def test_dates_in_the_index_and_rows_with_no_date(table, capsys):
    assert_frame_equal(
        errors(table.set_axis(DAYS)[::-1], folds=FORWARD), errors(table, folds=FORWARD)
    )
    gaps = table.assign(day=DAYS.where(table.index > 4))
    assert_frame_equal(errors(gaps[::-1], folds=FORWARD), errors(table[5:], folds=FORWARD))
    assert "leaving out 5 with no date" in capsys.readouterr().out


def test_dates_that_leave_the_order_open_are_refused(table):
    two = table.assign(visit=DAYS, born=DAYS[np.random.default_rng(0).permutation(90)])
    assert_frame_equal(errors(two, folds=FORWARD), errors(table, folds=FORWARD))
    either_way = table.assign(day=[f"{1 + n % 10}/{1 + n // 10}/2024" for n in range(90)])
    for unsorted in (two[::-1], either_way[::-1]):
        with pytest.raises(ValueError, match="order of date.*sort_values"):
            errors(unsorted, folds=FORWARD)


def test_own_forward_splits_that_go_against_the_dates_get_a_note(table, capsys):
    walks = table.assign(y=table.a.cumsum(), b=table.a.cumsum() + table.b.cumsum(), day=DAYS)
    errors(walks[::-1], folds=list(FORWARD.split(table)))
    assert "nearby dates in 'day' on both sides" in capsys.readouterr().out
    errors(walks, folds=list(FORWARD.split(table)))
    assert "both sides" not in capsys.readouterr().out
