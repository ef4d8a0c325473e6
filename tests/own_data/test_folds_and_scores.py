"""Splitters, groups and scorers give scikit-learn's numbers, and leaks are pointed out."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn import model_selection as ms
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.metrics import f1_score, make_scorer
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import lecture_utils as lu
from lecture_utils._internal import fast_search

KS, FEATURES = [1, 4, 9], ["a", "b", "kind"]


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    a, b, noise = rng.normal(size=(3, 120))
    columns = {"a": a, "b": 5 * b, "kind": rng.choice(list("pqr"), 120), "y": a + noise}
    columns |= {"two": np.where(a + noise > 0.5, "yes", "no"), "bit": 1 * (a + noise > 0.5)}
    columns |= {"three": np.digitize(a + noise, [-0.5, 0.5]), "site": rng.integers(12, size=120)}
    return pd.DataFrame(columns, index=rng.permutation(120)).assign(one_two=lambda t: t.bit + 1)


def grid_search(table, target, cv, scoring, groups=None, scaler=None):
    one_hot = OneHotEncoder(handle_unknown="ignore")
    coder = make_column_transformer((scaler or StandardScaler(), ["a", "b"]), (one_hot, ["kind"]))
    knn = KNeighborsRegressor() if target == "y" else KNeighborsClassifier()
    model, grid = Pipeline([("code", coder), ("knn", knn)]), {"knn__n_neighbors": KS}
    search = ms.GridSearchCV(model, grid, cv=cv, scoring=scoring, refit=False, error_score="raise")
    return search.fit(table, table[target], groups=groups).cv_results_["mean_test_score"]


def ours(table, target, **options):
    return lu.cross_validate(table, target, FEATURES, levels=KS, **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "folds",
    [
        ms.KFold(3, shuffle=True, random_state=0),
        ms.TimeSeriesSplit(3, gap=2),
        ms.RepeatedKFold(n_splits=2, n_repeats=2, random_state=0),
        ms.ShuffleSplit(1, test_size=0.3, random_state=0),
        ms.PredefinedSplit([-1] * 90 + [0] * 30),
        [(np.arange(70), np.arange(80, 120))],
        ms.GroupKFold(3),
    ],
    ids=lambda folds: type(folds).__name__,
)
def test_a_splitter_gives_the_numbers_of_a_grid_search(table, folds):
    grouped = isinstance(folds, ms.GroupKFold)
    theirs = grid_search(
        table, "y", folds, "neg_mean_squared_error", table.site if grouped else None
    )
    errors = ours(table, "y", folds=folds, groups="site" if grouped else None)
    assert list(errors.test_mse) == pytest.approx(-theirs)
    assert errors.within_one_se[errors.test_mse.idxmin()]


@pytest.mark.parametrize(
    "target, scoring",
    [
        ("y", "r2"),
        ("y", "neg_mean_absolute_error"),
        ("two", "roc_auc"),
        ("two", "balanced_accuracy"),
        ("two", make_scorer(f1_score, pos_label="no")),
        ("bit", "neg_brier_score"),
        ("bit", "average_precision"),
        ("one_two", "recall"),
        ("one_two", "average_precision"),
        ("three", "neg_log_loss"),
        ("three", "roc_auc_ovr"),
        ("three", "f1_macro"),
    ],
)
def test_a_score_is_that_of_a_grid_search(table, target, scoring):
    errors = ours(table, target, folds=ms.KFold(3), scoring=scoring)
    assert list(errors.test_score) == pytest.approx(
        grid_search(table, target, ms.KFold(3), scoring)
    )
    best = errors.loc[errors.test_score.idxmax()]
    assert errors.within_one_se.equals(errors.test_score >= best.test_score - best.test_score_se)
    plain = ours(table, target, folds=ms.KFold(3)).drop(columns="within_one_se")
    pd.testing.assert_frame_equal(errors[plain.columns], plain)


def test_baseline_score_is_that_of_ignoring_the_features(table):
    options = {"cv": ms.KFold(3), "scoring": "neg_log_loss"}
    theirs = ms.cross_val_score(DummyClassifier(), table, table.two, **options).mean()
    errors = ours(table, "two", folds=ms.KFold(3), scoring="neg_log_loss")
    assert errors.baseline_score[1] == pytest.approx(theirs)


@pytest.mark.parametrize("folds", [40, 13, ms.LeaveOneOut()], ids=str)
@pytest.mark.parametrize(
    "target, scoring, metric",
    [
        ("y", "neg_root_mean_squared_error", lambda y, p: -np.sqrt(np.mean((y - p) ** 2))),
        ("y", "explained_variance", metrics.explained_variance_score),
        ("y", "r2", metrics.r2_score),
        ("y", make_scorer(metrics.median_absolute_error), metrics.median_absolute_error),
        ("bit", "balanced_accuracy", metrics.balanced_accuracy_score),
    ],
)
def test_folds_too_small_for_a_score_are_pooled(table, folds, target, scoring, metric, capsys):
    table = table[:40].assign(bit=[0, 1] * 20)
    options = {"levels": [4], "folds": folds, "scoring": scoring, "return_predictions": True}
    errors, predicted = lu.cross_validate(table, target, FEATURES, **options)
    assert errors.test_score[4] == pytest.approx(metric(table[target], predicted[4]))
    assert errors.test_score_se[4] > 0 and "pooled" in capsys.readouterr().out


def test_a_pooled_standard_error_is_the_usual_one_for_a_mean(table):
    by_fold = ours(table[:40], "y", scoring="neg_mean_absolute_error")
    pooled = ours(table[:40], "y", scoring=metrics.get_scorer("neg_mean_absolute_error"))
    assert pooled.attrs["pooled"] and not by_fold.attrs
    pd.testing.assert_frame_equal(pooled, by_fold, check_like=True)


def test_leave_one_out_has_an_auc_and_its_baseline_is_a_half(table):
    x, y = table[["a"]][:40], table.bit[:40]
    shares = ms.cross_val_predict(
        KNeighborsClassifier(9), x, y, cv=ms.LeaveOneOut(), method="predict_proba"
    )
    errors = lu.cross_validate(table[:40], "bit", "a", levels=9, folds=40, scoring="roc_auc")
    assert errors.test_score[9] == pytest.approx(metrics.roc_auc_score(y, shares[:, 1]))
    assert errors.baseline_score[9] == 0.5


@pytest.mark.parametrize("target", ["two", "three", "one_two"])
def test_log_loss_when_a_fold_lacks_a_class(table, target):
    x, y, folds = table[["a"]][:40], table[target][:40], ms.KFold(20)
    shares = ms.cross_val_predict(KNeighborsClassifier(9), x, y, cv=folds, method="predict_proba")
    errors = lu.cross_validate(
        table[:40], target, "a", levels=9, folds=folds, scoring="neg_log_loss"
    )
    assert errors.test_score[9] == pytest.approx(-metrics.log_loss(y, shares))


@pytest.mark.parametrize("sites_with_cases, pooled", [(4, False), (2, True)])
def test_auc_with_groups_and_a_rare_class(table, sites_with_cases, pooled):
    table["rare"] = (table.site < sites_with_cases) & (
        table.a > table.groupby("site").a.transform("median")
    )
    for seed in range(3):
        errors = ours(table, "rare", groups="site", folds=4, scoring="roc_auc", seed=seed)
        assert bool(errors.attrs) == pooled and np.isfinite(errors.test_score).all()
        assert (errors.baseline_score == 0.5).all()


def test_the_later_of_two_words_is_the_positive_class(table, capsys):
    words, bits = (ours(table, target, folds=3, scoring="recall") for target in ("two", "bit"))
    assert words.equals(bits) and "the positive class is 'yes'" in capsys.readouterr().out


def test_features_can_keep_their_scale(table):
    theirs = grid_search(table, "y", ms.KFold(3), "neg_mean_squared_error", scaler="passthrough")
    assert list(ours(table, "y", folds=ms.KFold(3), standardize=False).test_mse) == pytest.approx(
        -theirs
    )


def test_one_search_in_each_fold_serves_every_k_and_the_score(table, monkeypatch):
    calls, search = [], fast_search.fast_search
    monkeypatch.setattr(fast_search, "fast_search", lambda *a: calls.append(a) or search(*a))
    ours(table, "two", folds=3, scoring="roc_auc")
    assert len(calls) == 3


def test_predictions_have_a_row_for_each_time_that_a_row_is_held_out(table):
    folds = [(range(50), [90, 60]), (range(60), [60, 70])]
    _, predicted = ours(table, "y", folds=folds, return_predictions=True)
    assert list(predicted.index) == list(table.index[[60, 60, 70, 90]])
    _, last = ours(table, "y", folds=folds[1:], return_predictions=True)
    pd.testing.assert_frame_equal(predicted.iloc[1:3], last)


def test_a_fixed_split_names_rows_of_the_table_as_given(table):
    table.iloc[[3, 100], 0] = np.nan
    late = pd.Series(np.arange(120) >= 90, table.index)
    expected = ours(table.dropna(), "y", folds=[(range(89), range(89, 118))])
    for folds in [
        ms.PredefinedSplit(late - 1),
        [(range(90), range(90, 120))],
        [(table.index[:90], table.index[90:])],
        [(~late.sort_index(), late.sort_index())],
    ]:
        pd.testing.assert_frame_equal(ours(table, "y", folds=folds), expected)


@pytest.mark.parametrize("target", ["y", "ill"])
def test_groups_stop_the_leak_of_repeated_subjects(target, capsys):
    rng = np.random.default_rng(0)
    people = pd.DataFrame(rng.normal(size=(100, 4)), columns=[*"abc", "y"])
    people = people.assign(ill=people.y > 0, patient_id=range(100))
    visits = people.loc[people.index.repeat(4)]
    visits = visits.assign(a=visits.a + rng.normal(0, 0.001, 400))
    leaky = lu.cross_validate(visits, target, [*"abc"], levels=1, groups=False).iloc[0]
    honest = lu.cross_validate(visits, target, [*"abc"], levels=1, groups="patient_id").iloc[0]
    assert "related" not in capsys.readouterr().out
    # The features say nothing of the target, so nothing honest does much better than the baseline.
    assert leaky.iloc[1] < 0.1 * leaky.baseline and honest.iloc[1] > 0.7 * honest.baseline


def test_the_groups_are_no_feature_and_each_can_be_a_fold(table):
    table = table[[*FEATURES, "y", "site"]]
    theirs = grid_search(table, "y", ms.LeaveOneGroupOut(), "neg_mean_squared_error", table.site)
    errors = lu.cross_validate(table, "y", levels=KS, groups="site", folds=12)
    assert list(errors.test_mse) == pytest.approx(-theirs)


def test_says_when_the_best_level_predicts_one_class(table, capsys):
    table["buys"] = ["yes"] * 10 + ["no"] * 110
    lu.cross_validate(table, "buys", FEATURES, levels=[1, 50])
    assert "Level 50 is the best, yet only ever predicts 'no'" in capsys.readouterr().out
    # One true positive more makes K = 1 the best, but by less than a standard error.
    rare = pd.DataFrame({"x": np.arange(100) ** 1.5, "buys": [1, 1] + [0] * 97 + [1]})
    rare.loc[[0, 1], "x"] -= 50
    rare.loc[50, "buys"] = 1
    lu.cross_validate(rare, "buys", levels=[1, 50], folds=100)
    assert "Level 50 is about as good as the best, yet only ever" in capsys.readouterr().out
    ours(table, "two")
    assert "only ever" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "target, options, message",
    [
        ("y", {"folds": ms.KFold(3), "groups": "site"}, "same 'site' on both sides"),
        ("y", {"folds": ms.GroupKFold(3)}, "needs groups="),
        ("y", {"folds": ms.KFold}, "folds = .* cannot be used"),
        ("y", {"folds": "five"}, "folds must .* is 'five'"),
        ("y", {"folds": [(range(60), range(50, 120))]}, "also holds out"),
        ("y", {"folds": [(range(60), [500])]}, "folds = .* cannot be used"),
        ("y", {"folds": ms.PredefinedSplit([-1, 0])}, "2 rows, not 120"),
        ("y", {"folds": []}, "at least one split"),
        ("y", {"folds": 13, "groups": "site"}, "2 to 12 .the number of groups"),
        ("y", {"groups": "sight"}, "groups names 'sight', but the columns are 'site'"),
        ("y", {"groups": [1, 2]}, "Give a column's name"),
        ("y", {"standardize": "no"}, "True or False"),
        ("y", {"scoring": "accuracy"}, "scorers for regression"),
        ("y", {"scoring": "r2", "folds": [(range(99), [99])]}, "undefined on the held-out rows"),
        ("y", {"copies": "yes"}, "True, False or None"),
        ("two", {"scoring": "roc-auc"}, "such as 'roc_auc'"),
        ("three", {"scoring": "f1"}, "f1_macro"),
        ("two", {"scoring": "roc_auc", "method": lambda *a: lu.knn_classify(*a)}, "probabilities"),
    ],
)
def test_bad_input(table, target, options, message):
    with pytest.raises(ValueError, match=message):
        ours(table, target, **options)
