"""The adequacy decomposition, and the claims of chapter 7."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import lecture_utils as lu

seeds = pytest.mark.parametrize("seed", range(3))
COSINE = lu.example("cosine")
POLYNOMIAL = lu.from_sklearn(
    make_pipeline(PolynomialFeatures(), LinearRegression()), "polynomialfeatures__degree"
)
TREE = lu.from_sklearn(DecisionTreeRegressor(), "max_depth")


@seeds
def test_a_constant_has_the_known_errors(seed):
    problem = lu.RegressionProblem(lambda x: 3 * x[:, 0], noise_sd=0.5)
    row = lu.adequacy_stability(problem, POLYNOMIAL, 0, n_train=10, repeats=200, seed=seed).loc[0]
    assert (row.bayes_risk, row.approximation_error) == pytest.approx((0.25, 9 / 12))
    assert abs(row.statistical_error - (0.25 + 9 / 12) / 10) < 4 * row.statistical_error_se


def test_a_fixed_penalty_fades_on_the_distribution():
    line, ridge = lu.RegressionProblem(lambda x: x[:, 0]), lu.from_sklearn(Ridge(), "alpha")
    table = lu.adequacy_stability(line, ridge, [10], n_train=20, repeats=3)
    assert table.approximation_error[10] < 1e-6


@seeds
@pytest.mark.parametrize(
    ("problem", "method"),
    [
        (COSINE, POLYNOMIAL),
        (lu.example("mixture"), lu.from_sklearn(DecisionTreeClassifier(), "max_depth")),
    ],
)
def test_the_risk_converges_to_that_on_the_distribution(problem, method, seed):
    small, large = (
        lu.adequacy_stability(problem, method, [2], n_train=n, repeats=r, seed=seed).loc[2]
        for n, r in [(20, 30), (20_000, 4)]
    )
    assert small.asymptotic_risk == large.asymptotic_risk > large.bayes_risk + 0.02
    assert abs(large.statistical_error) < 0.2 * small.statistical_error


@pytest.mark.parametrize("method", [POLYNOMIAL, TREE])
def test_approximation_error_falls_in_a_nested_family(method):
    table = lu.adequacy_stability(COSINE, method, range(1, 7), n_train=50, repeats=3)
    assert (np.diff(table.approximation_error) < 0).all()


@pytest.mark.parametrize(
    "method", [lu.knn_regress, lu.from_sklearn(KNeighborsRegressor(), "n_neighbors")]
)
def test_a_method_without_weights_is_refused(method):
    with pytest.raises(ValueError, match="cannot learn from a distribution"):
        lu.adequacy_stability(COSINE, method, [1], n_train=20)


@seeds
def test_knn_limits_at_fixed_k_and_at_a_fixed_share(seed):
    table = lu.bias_variance(COSINE, lu.knn_regress, [1, 4, 300, 600], None, 25, seed, n_train=2000)
    fixed = table.loc[[1, 4]]
    assert (np.abs(fixed.test_mse - 0.09 * (1 + 1 / fixed.index)) < 4 * fixed.test_mse_se).all()
    assert table.test_mse[300] < table.test_mse[600] - 0.02


@seeds
def test_bias_rises_with_complexity_on_a_sine_wave(seed):
    wave = lu.RegressionProblem(lambda x: np.sin(16 * np.pi * x[:, 0]))
    inner = np.linspace(0.3, 0.7, 200)
    table = lu.bias_variance(wave, lu.knn_regress, [62, 36], inner, 300, seed, n_train=200)
    assert table.bias_squared.tolist() == pytest.approx([0.39, 0.66], abs=0.02)


@seeds
@pytest.mark.parametrize(
    ("f", "ensembles_win"),
    [
        (lambda x: np.cos(np.pi * x).sum(axis=1) / 2, True),
        (lambda x: np.sign(x[:, 0] - 0.5), False),
    ],
)
def test_ensembles_beat_their_members_but_not_always_a_tree(f, ensembles_win, seed):
    def run(method, levels):
        problem = lu.RegressionProblem(f, 0.3, 5)
        return lu.bias_variance(problem, method, levels, None, 10, seed, n_train=200).test_mse

    def boosting(x, y, query, levels):
        nine, ten, fifty = lu.boosting_scores(x, y, query, [9, 10, 50], learning_rate=0.2)
        return [(ten - nine) / 0.2, fifty]

    (tree,) = run(lu.from_sklearn(DecisionTreeRegressor(min_samples_leaf=5), "ccp_alpha"), [0.005])
    forest = lu.from_sklearn(RandomForestRegressor(max_features=1), "n_estimators")
    for member, ensemble in [run(forest, [1, 40]), run(boosting, ["tenth", "all"])]:
        assert member > max(ensemble, tree)
        assert (ensemble < tree) == ensembles_win


def boosted_errors(degrees, depth, seed=None):
    """On the distribution or, with a seed, on a sample. test_boosting.py holds it to sklearn's."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))

    def probabilities(x):
        inside = (x @ [cos, sin] / 0.9) ** 2 + (x @ [-sin, cos] / 0.5) ** 2 < 1
        return np.where(inside[:, None], [0.1, 0.9], [0.9, 0.1])

    problem = lu.ClassificationProblem(probabilities, n_features=2, low=-1)
    x, y, weights = (
        lu.weighted_grid(problem) if seed is None else (*problem.sample(500, seed), None)
    )
    grid, options = problem.grid(2500)[0], {"loss": "log", "sample_weight": weights}
    scores = lu.boosting_scores(x, y, grid, range(1, 1001), depth, 0.5, **options)
    return problem.expected_loss(grid, np.int8(scores > 0)).mean(axis=1)


@pytest.mark.parametrize(("degrees", "depth", "limit"), [(45, 2, 0.1), (45, 1, 0.2), (0, 1, 0.12)])
def test_boosting_converges_on_the_ellipse(degrees, depth, limit):
    assert boosted_errors(degrees, depth)[500:] == pytest.approx(limit, abs=0.006)


@seeds
def test_boosting_overtrains_on_a_sample(seed):
    errors = boosted_errors(45, 2, seed)
    # The best number of trees depends on the sample, so compare with the best of the first 100.
    assert errors[500:].min() > errors[:100].min()
