import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import lecture_utils as lu
from lecture_utils._internal import fast_search
from lecture_utils.knn import _plain_classify, _plain_regress, plain_search


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
@pytest.mark.parametrize("d", [1, 2, 20])
def test_agrees_with_scikit_learn_without_ties(metric, d):
    rng = np.random.default_rng(d)
    x, query = rng.normal(size=(2, 150, d))
    y, codes = rng.normal(size=150), rng.integers(3, size=150)
    names = np.array(["a", "b", "c"])
    labels = names[codes]  # scikit-learn gets the codes: 1.5 fails on text with some metrics
    for k in (1, 4, 150):
        regressor = KNeighborsRegressor(k, metric=metric).fit(x, y)
        classifier = KNeighborsClassifier(k, metric=metric).fit(x, codes)
        assert np.allclose(lu.knn_regress(x, y, query, k, metric), regressor.predict(query))
        shares = lu.knn_probabilities(x, labels, query, k, metric)
        assert np.allclose(shares, classifier.predict_proba(query))
        winners = names[classifier.predict(query)]
        assert (lu.knn_classify(x, labels, query, k, metric) == winners).all()


@given(st.data(), st.integers(1, 30), st.integers(1, 4), st.sampled_from([0, 1.7e9, -1e14]))
def test_ties_go_to_the_earlier_row_at_any_offset(data, n, d, offset):
    x = data.draw(arrays(int, (n, d), elements=st.integers(-2, 2)))
    query = data.draw(arrays(int, (5, d), elements=st.integers(-3, 3)))
    k = data.draw(st.integers(1, n))
    expected = [sorted(range(n), key=lambda i: ((x[i] - q) ** 2).sum())[:k] for q in query]
    assert lu.nearest_neighbors(x + offset, query + offset, k).tolist() == expected


AWKWARD = {
    "continuous": lambda rng, shape: rng.normal(size=shape),
    "tied": lambda rng, shape: rng.integers(0, 4, shape).astype(float),
    "rounded": lambda rng, shape: rng.normal(size=shape).round(1),
    "offset": lambda rng, shape: 1.7e9 + rng.random(shape),
    "far clusters": lambda rng, shape: rng.random(shape) + 1e8 * rng.integers(0, 2, (shape[0], 1)),
    "identical": lambda rng, shape: np.ones(shape),
    "tiny": lambda rng, shape: rng.random(shape) * 1e-100,
    "underflowing": lambda rng, shape: rng.random(shape) * 1e-161,
    "last digits": lambda rng, shape: 1 + rng.integers(0, 2000, shape) * np.finfo(float).eps,
    "outliers": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "huge": lambda rng, shape: rng.random(shape) * 1e100,
}


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize(
    ("path", "n", "d", "k"),
    [
        ("_search_along_line", 200, 1, 50),
        ("_search_along_line", 400, 1, 300),
        ("_search_along_line", 30, 1, 30),
        ("_search_by_sorting", 256, 2, 50),
        ("_search_by_sorting", 300, 20, 5),
        ("_search_by_sorting", 64, 3, 64),
        ("_search_with_tree", 3000, 2, 7),
        ("_search_with_tree", 6000, 1, 7),
        ("_search_with_sklearn", 6000, 12, 7),
    ],
)
def test_every_fast_path_equals_the_plain_search(monkeypatch, kind, path, n, d, k):
    calls, original = [], getattr(fast_search, path)
    monkeypatch.setattr(fast_search, path, lambda *args: calls.append(1) or original(*args))
    monkeypatch.setattr(fast_search, "HEAP_MIN_PAIRS", 1e6)
    rng = np.random.default_rng(0)
    x, query = AWKWARD[kind](rng, (n, d)), AWKWARD[kind](rng, (300, d))
    assert (lu.nearest_neighbors(x, query, k) == plain_search(x, query, k)).all()
    assert calls


@pytest.mark.parametrize("kind", AWKWARD)
@pytest.mark.parametrize("n", [4, 300])
def test_the_methods_equal_their_plain_definitions(kind, n):
    rng = np.random.default_rng(0)
    x, query = AWKWARD[kind](rng, (n, 3)), AWKWARD[kind](rng, (40, 3))
    y, labels, ks = rng.normal(size=n), rng.choice(["a", "b", "c"], n), [1, 2, 4]
    means = [_plain_regress(x, y, query, k) for k in ks]
    assert np.allclose(lu.knn_regress(x, y, query, ks), means)
    winners = [_plain_classify(x, labels, query, k) for k in ks]
    assert np.array_equal(lu.knn_classify(x, labels, query, ks), winners)


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "chebyshev"])
def test_numpys_distances_rank_as_scipys_do(metric):
    x, query = np.random.default_rng(0).integers(0, 3, (2, 700, 20))  # in several blocks, with ties
    wanted = np.argsort(cdist(query, x, metric), kind="stable")[:, :9]
    assert np.array_equal(plain_search(x, query, 9, metric), wanted)


def test_timestamps_keep_their_neighbors():
    x, query = 1.7e9 + np.array([0, 1, 2]), 1.7e9 + np.array([0.1, 1.1, 1.9])
    assert lu.knn_regress(x, [0, 10, 20], query, 1).tolist() == [0, 10, 20]


def test_both_tie_rules():
    assert lu.knn_regress([2, 4], [10, 30], [3], 1).tolist() == [10]
    assert lu.knn_classify([2, 4], ["b", "a"], [2], 2).tolist() == ["a"]


def test_small_integers_do_not_overflow():
    x, y = np.array([0, 200, 255], np.uint8), np.array([250, 251, 254], np.uint8)
    assert lu.knn_regress(x, y, np.array([254], np.uint8), 2).tolist() == [252.5]


def test_a_sequence_of_k_adds_a_leading_axis():
    x, y = lu.example("mixture").sample(30)
    for method in (lu.knn_regress, lu.knn_classify, lu.knn_probabilities):
        one_by_one = [method(x, y, x[:4], k) for k in (7, 1, 7)]
        assert np.array_equal(method(x, y, x[:4], [7, 1, 7]), one_by_one)


def test_tables_and_columns_are_accepted():
    table = pd.DataFrame({"a": [0, 1, 5], "b": [9, 0, 0]}, index=[7, 8, 9])
    column = np.array([[1.0], [2.0], [3.0]])
    assert lu.knn_regress(table, column, table[["b", "a"]], 1).tolist() == [1, 2, 3]
    assert lu.knn_regress(table.a, table.b, [0.2], 1).tolist() == [9]


def test_a_function_can_measure_strings():
    def length_gap(a, b):
        return abs(len(a) - len(b))

    assert lu.knn_regress(["a", "abcd"], [1, 4], ["xyz"], 1, length_gap).tolist() == [4]


@pytest.mark.parametrize(
    "labels",
    [["b", "a", "b"], [True, False, True], pd.Categorical(["b", "a", "b"], ["z", "b", "a"])],
)
def test_labels_come_back_as_given(labels):
    assert lu.knn_classify([0, 1, 2], labels, [0, 1, 2], 1).tolist() == list(labels)
    assert lu.knn_probabilities([0, 1, 2], labels, [1], 1).tolist() == [[1, 0]]


def test_a_single_class():
    assert lu.knn_classify([0, 1], ["a", "a"], [5], 2).tolist() == ["a"]
    assert lu.knn_probabilities([0, 1], ["a", "a"], [5], 2).tolist() == [[1]]


@pytest.mark.parametrize(
    "labels", [["a", None, "b"], ["a", np.nan, "b"], [0, np.nan, 1], pd.Categorical([1, None, 2])]
)
def test_a_missing_label_is_refused_with_its_row(labels):
    with pytest.raises(ValueError, match="missing label in row 1"):
        lu.knn_classify([0, 1, 2], labels, [0], 1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"k": 0}, "k must be .* from 1 to 3 .* but is 0"),
        ({"k": 2.5}, "whole number .* but is 2.5"),
        ({"k": [1, 4]}, "number of training points.* but is 4"),
        ({"k": [1, True]}, "k must .* is True"),
        ({"k": "2"}, "k must .* is '2'"),
        ({"k": []}, "k is empty"),
        ({"x_train": [0, np.nan, 2]}, "x_train has NaN in row 1"),
        ({"y_train": [0, 1, np.inf]}, "y_train has inf in row 2"),
        ({"x_query": [-np.inf]}, "x_query has -inf in row 0"),
        ({"y_train": [0, 1]}, "3 rows but y_train has 2"),
        ({"y_train": np.ones((3, 2))}, r"y_train has shape \(3, 2\)"),
        ({"x_query": [[0, 1]]}, "2 feature.* should have 1"),
        ({"x_train": [], "y_train": []}, "x_train is empty"),
        ({"x_train": [0, "one", 2]}, "'one' in row 1"),
        ({"x_train": [[0], [1, 2], [3]]}, "rows of different lengths"),
        ({"metric": "furthest"}, "metric = 'furthest'"),
        ({"metric": "cosine"}, "gives no distance"),
    ],
)
def test_bad_input_is_named(change, message):
    good = {"x_train": [0, 1, 2], "y_train": [0, 1, 2], "x_query": [1], "k": 1}
    with pytest.raises(ValueError, match=message):
        lu.knn_regress(**good | change)


def test_a_repeated_search_is_not_spoilt_by_editing_its_result_or_its_points():
    x = np.array([2.0, 4, 9])
    lu.nearest_neighbors(x, [8], 2)[:] = 0
    assert lu.nearest_neighbors(x, [8], 2).tolist() == [[2, 1]]
    x[0] = 8
    assert lu.nearest_neighbors(x, [8], 2).tolist() == [[0, 2]]
