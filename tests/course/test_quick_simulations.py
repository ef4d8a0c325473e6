"""The short cuts that chapters 6, 7 and 10 take, each held to the plain way."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestRegressor

import lecture_utils as lu
from tests.course.definitions import definitions


@pytest.fixture(scope="module")
def six():
    return definitions("06-random-feature-variance")


@pytest.fixture(scope="module")
def seven():
    return definitions("07-adequacy-and-stability", ["problems", "square", "counts"])


@pytest.mark.parametrize("d", [1, 3])
def test_one_search_gives_knns_variance_at_every_k(six, d):
    ks, sets = [1, 4, 9], np.random.default_rng(3).random((1000, 12, d))
    fits = [lu.knn_regress(x, x[:, 0], [[0.5] * d], ks)[:, 0] for x in sets]
    table = six.knn_variance(six.truth_at_neighbors(12, d, max(ks)), ks)
    assert table.variance.to_numpy() == pytest.approx(np.var(fits, axis=0, ddof=1))


def test_the_first_features_are_a_best_subset_with_no_choice(six):
    x, query = np.random.default_rng(0).random((2, 30, 4))
    y = np.sin(5 * x).sum(axis=1)
    expected = [lu.best_subset(x[:, :size], y, query[:, :size], size) for size in (1, 4)]
    assert np.allclose(six.first_features(x, y, query, [1, 4]), expected)


def test_the_forest_differs_from_scikit_learns_only_as_two_of_those_do(seven):
    problem = seven.problems["One step"]
    (x, y), query = problem.sample(100, 101), problem.sample_x(300, 102)
    one, other = (
        RandomForestRegressor(200, max_features=1, random_state=seed).fit(x, y).predict(query)
        for seed in (0, 1)
    )
    (ours,) = seven.forest(x, y, query, [200])
    assert np.mean((ours - one) ** 2) < 2 * np.mean((other - one) ** 2)
    # Only bootstrap samples keep a forest of exact trees from fitting every point.
    assert np.mean(np.isclose(seven.forest(x, y, x, [1])[0], y)) == pytest.approx(0.63, abs=0.12)


def test_boosting_on_the_distribution_is_scikit_learns(seven):
    problem = seven.ellipse(45)
    x, y, weights = lu.weighted_grid(problem, 50 * 50)
    weights *= np.random.default_rng(0).uniform(0.99, 1.01, len(weights))  # so that no splits tie
    model = GradientBoostingClassifier(n_estimators=30, learning_rate=0.5, max_depth=2)
    theirs = model.fit(x, y, weights).predict(seven.square)
    predicted, errors = seven.stages(problem, 2, x, y, weights)
    assert (predicted[30] == theirs).all()
    assert errors[30] == pytest.approx(problem.expected_loss(seven.square, theirs).mean())


@pytest.mark.parametrize("width", [2, 8, 36, 40, 45, 400])
def test_one_decomposition_gives_ridges_test_mse_at_every_penalty(width):
    ten, penalties = definitions("10-double-descent", ["cosine", "x"]), [0, 1e-7, 0.1]
    for seed in range(1000, 1005):
        features = ten.random_features(ten.x, width, seed)
        weights = (features(ten.grid) @ ten.ridge_matrix(features(ten.x), p) for p in penalties)
        plain = [ten.exact_parts(each, ten.x).sum() + 0.09 for each in weights]
        assert ten.ridge_mse(width, seed, penalties) == pytest.approx(plain, rel=1e-5)
