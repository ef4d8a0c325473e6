"""Cross-validation against scikit-learn, and on the tables that trip it up."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.model_selection import cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import lecture_utils as lu
from lecture_utils.own_data.columns import concern, infer_task
from lecture_utils.own_data.cross_validation import _plain_cross_validate


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 60))
    group = ["only one", *rng.choice(["p", "q", "r"], 59)]
    return pd.DataFrame({"a": a, "b": 1000 * b**3, "group": group, "y": a + rng.normal(size=60)})


@pytest.mark.parametrize("count", [2, 7, 60])
def test_agrees_with_the_plain_definition(table, count):
    folds = np.array_split(np.random.default_rng(3).permutation(60), count)
    x, y = table[["a", "b"]].to_numpy(), table.y.to_numpy()
    ours = lu.cross_validate(table, "y", ["a", "b"], levels=[1, 4, 20], folds=count, seed=3)
    for k in ours.index:
        plain = _plain_cross_validate(x, y, lu.knn_regress, k, folds)
        assert (ours.test_mse[k], ours.test_mse_se[k]) == pytest.approx(plain)


def test_agrees_with_a_scikit_learn_pipeline(table):
    order = np.random.default_rng(3).permutation(60)
    splits = [(np.setdiff1d(order, test), test) for test in np.array_split(order, 5)]
    coder = make_column_transformer(
        (StandardScaler(), ["a", "b"]), (OneHotEncoder(handle_unknown="ignore"), ["group"])
    )
    options = {"cv": splits, "scoring": "neg_mean_squared_error", "return_train_score": True}
    ours = lu.cross_validate(table, "y", levels=[1, 4, 20], folds=5, seed=3)
    for k in ours.index:
        model = make_pipeline(coder, KNeighborsRegressor(k))
        theirs = cross_validate(model, table, table.y, **options)
        assert ours.test_mse[k] == pytest.approx(-theirs["test_score"].mean())
        assert ours.train_mse[k] == pytest.approx(-theirs["train_score"].mean())
        assert ours.test_mse_se[k] == pytest.approx(theirs["test_score"].std(ddof=1) / 5**0.5)
    mean_only = cross_validate(DummyRegressor(), table, table.y, **options)
    assert ours.baseline[1] == pytest.approx(-mean_only["test_score"].mean())


def test_one_standard_error_band_is_measured_from_the_best_level():
    errors = lu.cross_validate(lu.load_dataset("diabetes"), "progression")
    best = errors.loc[errors.test_mse.idxmin()]
    inside, outside = errors[errors.within_one_se], errors[~errors.within_one_se]
    assert inside.test_mse.max() <= best.test_mse + best.test_mse_se < outside.test_mse.min()


def test_leave_one_out_never_predicts_a_points_own_outcome():
    three = pd.DataFrame({"x": [5, 5, 9], "y": [1, 3, 20]})

    for seed in range(6):
        _, predicted = lu.cross_validate(
            three, "y", levels=1, folds=3, seed=seed, return_predictions=True
        )
        assert list(predicted[1]) == [3, 1, 1]


def test_a_table_sorted_by_class_scores_like_a_shuffled_one():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=1000)
    shuffled = pd.DataFrame({"x": x, "y": np.where(rng.random(1000) < 0.1 + 0.8 * x, "b", "a")})
    # Ties settled in the table's order would always answer "a", and be wrong half the time.
    for rows in (shuffled, shuffled.sort_values("y"), shuffled.sort_values(["x", "y"])):
        error = lu.cross_validate(rows, "y", levels=25).test_error[25]
        assert error == pytest.approx(np.mean((shuffled.y == "b") != x))


def test_each_fold_is_one_stratified_call_scaled_by_its_training_rows(table):
    table["y"] = ["rare"] * 5 + ["common"] * 55
    calls, totals = [], []

    def spy(x_train, y_train, x_query, levels):
        calls.append((x_train[:, :2], y_train))
        return lu.knn_classify(x_train, y_train, x_query, levels)

    def progress(items, total):
        totals.append(total)
        return items

    errors = lu.cross_validate(table, "y", None, spy, [1, 3, 5], folds=5, progress=progress)
    assert [sum(y == "rare") for _, y in calls] == [4] * 5 and totals == [5]
    assert all(np.allclose(x.mean(axis=0), 0) and np.allclose(x.std(axis=0), 1) for x, _ in calls)
    assert errors.baseline[1] == pytest.approx(5 / 60)


def test_folds_score_different_samples_of_a_long_tables_training_rows():
    rows = pd.DataFrame({"x": np.random.default_rng(0).random(10_000), "y": np.arange(10_000.0)})
    scored = set()

    def spy(x_train, y_train, x_query, levels):
        scored.update(y_train[np.isin(x_train[:, 0], x_query)])
        return lu.knn_regress(x_train, y_train, x_query, levels)

    assert lu.cross_validate(rows, "y", "x", spy, [1]).train_mse[1] == 0
    assert len(scored) > 9000


def test_any_method_and_predictions_by_the_tables_own_index():
    penguins = lu.load_dataset("penguins")
    tree = lu.from_sklearn(DecisionTreeClassifier(), "max_depth")
    errors, predicted = lu.cross_validate(
        penguins, "species", None, tree, [1, None], return_predictions=True
    )
    assert list(errors.index) == [1, None] and errors.train_error.iloc[1] == 0
    assert predicted.index.equals(penguins.dropna().index)
    assert (predicted.iloc[:, 1] == penguins.dropna().species).mean() > 0.9


def test_says_what_it_drops_and_leaves_out(table, capsys):
    table = table.assign(row=range(60), day=pd.date_range("2024-01-01", periods=60), lab="A")
    table.loc[[3, 4], "a"], table.loc[5, "group"] = np.nan, "P"
    before = table.copy()
    everything = lu.cross_validate(table, "y", levels=3)
    assert capsys.readouterr().out.splitlines() == [
        "Regression (inferred) of 'y' on 3 features, 58 rows.",
        "Numbers: 'a', 'b'.",
        "Categories: 'group' (5).",
        "Left out 'row', which looks like an identifier.",
        "Left out 'day', which holds dates or times.",
        "Left out 'lab', which is constant.",
        "Dropped 2 of 60 rows for missing values ('a': 2).",
        "In 'group', 'P', 'p' count as different categories.",
    ]
    assert everything.equals(lu.cross_validate(table, "y", ["a", "b", "group"], levels=3))
    lu.cross_validate(table, "y", ["b", "row"], levels=3)
    assert "Using 'row' as asked, although it looks like an identifier" in capsys.readouterr().out
    pd.testing.assert_frame_equal(table, before)


@pytest.mark.parametrize(
    "name, values, expected",
    [
        ("PatientID", [7, 7, 90, 90], "identifier"),
        ("name", [f"plot {n}" for n in range(30)], "identifier"),
        ("seen", ["31/01/2024", "1.2.2024", "31 Jan 2024", "Jan 3, 2024", "2024-01-31"], "dates"),
        ("seen", [20240131, 20240201], "dates"),
        ("start date", [45322, 45323], "dates"),
        ("acid", [1, 5, 5, 2], ""),
        ("price", [1000 + 37 * n for n in range(30)], ""),
        ("month", ["May", "June", "May"], ""),
    ],
)
def test_concerns(name, values, expected):
    found = concern(pd.Series(values, name=name))
    assert expected in found and bool(found) == bool(expected)


@pytest.mark.parametrize("twin", ["p.", "P"])
def test_points_out_a_category_typed_in_two_ways(table, twin, capsys):
    table.loc[59, "group"] = twin
    lu.cross_validate(table, "y", levels=1)
    assert f"'p', {twin!r} count as different" in capsys.readouterr().out


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("sizes", [[57, 3], [59, 1], [7, 8]])
def test_a_class_may_have_fewer_rows_than_there_are_folds(table, sizes):
    rows = table[: sum(sizes)].assign(y=np.repeat(["p", "q"], sizes))
    rows["a"] += 20 * (rows.y == "q")
    errors, predicted = lu.cross_validate(rows, "y", "a", levels=1, return_predictions=True)
    assert (predicted[1] != rows.y).sum() == sizes.count(1)
    assert errors.test_error[1] == pytest.approx(sizes.count(1) / len(rows))


def test_task_is_inferred_and_can_be_overridden(table):
    assert infer_task(pd.Series([0.5, 1.5] * 30)) == "regression"
    table["y"] = [1, 2, 3] * 20
    assert "test_error" in lu.cross_validate(table, "y", levels=1)
    assert "test_mse" in lu.cross_validate(table, "y", levels=1, task="regression")
    assert "test_mse" in lu.cross_validate(table, "y", None, lu.knn_regress, 1)


def test_nullable_and_categorical_columns_score_like_plain_ones():
    penguins = lu.load_dataset("penguins")
    typed = penguins.convert_dtypes().astype({"island": "category", "sex": "category"})
    for target in ("sex", "body_mass_g"):
        plain, other = (lu.cross_validate(rows, target, levels=5) for rows in (penguins, typed))
        pd.testing.assert_frame_equal(plain, other)


@pytest.mark.parametrize(
    "change, arguments, message",
    [
        ({}, {"levels": 55}, "K must .* from 1 to 54.* is 55"),
        ({}, {"folds": 61}, "folds must .* from 2 to 60.* is 61"),
        ({}, {"features": ["c"]}, "features names 'c', but the columns are"),
        ({}, {"features": ["y"]}, "is the target"),
        ({}, {"features": []}, "no feature"),
        ({}, {"task": "ranking"}, "task must .* is 'ranking'"),
        ({}, {"method": lu.best_subset}, "levels is missing"),
        ({}, {"task": "classification"}, "60 classes in 60 rows"),
        ({"y": ["a", "b"] * 30}, {"task": "regression"}, "Regression needs numbers"),
        ({"y": [0, 1] * 30}, {"method": lu.best_subset, "levels": 1}, "task='regression'"),
        ({"a": [[1, 2]] * 60}, {}, "'a' holds lists"),
        ({"y": 1}, {}, "two different values"),
        ({"a": [np.inf, 0] * 30}, {}, "inf in row 0.*'a'"),
        ({"a": ["2024-01-01", "2024-01-02"] * 30}, {"features": "a"}, "holds dates"),
    ],
)
def test_bad_input(table, change, arguments, message):
    with pytest.raises(ValueError, match=message):
        lu.cross_validate(table.assign(**change), "y", **arguments)


def test_numerics_import_no_plotting():
    code = "import sys, lecture_utils as lu; lu.cross_validate, lu.read_table; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "sklearn" in loaded and not {"matplotlib", "ipywidgets"} & set(loaded)
