"""The closed forms and quoted figures of chapters 2 to 4, each held against a simulation."""

from pathlib import Path

import nbformat
import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import lecture_utils as lu

CHAPTERS = Path(__file__).parents[2] / "notebooks"


def defined_in(chapter, *names):
    """Run only the cells that define these functions, and return the functions."""
    scope = {"np": np, "lu": lu}
    for cell in nbformat.read(CHAPTERS / chapter, as_version=4).cells:
        if cell.cell_type == "code" and any(f"def {name}(" in cell.source for name in names):
            exec(cell.source, scope)
    return [scope[name] for name in names]


def assert_mean_is(draws, expected):
    standard_error = np.std(draws, axis=0) / np.sqrt(len(draws))
    np.testing.assert_array_less(np.abs(np.mean(draws, axis=0) - expected), 4 * standard_error)


@pytest.mark.parametrize(("n", "d"), [(12, 1), (25, 10), (100, 10)])
def test_least_squares_has_the_test_mse_of_section_2_6(n, d):
    least_squares, draw = defined_in("02-regression-mse.ipynb", "least_squares", "draw")
    rng, scores = np.random.default_rng(0), []
    for _ in range(1500):
        x, y = draw(lambda x: x[:, 0], n + 100, d, rng)
        scores.append(np.mean((least_squares(x[:n], y[:n], x[n:]) - y[n:]) ** 2))
    assert_mean_is(scores, 0.25 * (1 + 1 / n) * (n - 2) / (n - d - 2))


def test_a_splines_optimism_is_that_of_section_3_4():
    x, dfs, noise_sd = np.linspace(0, 10, 50), np.array([2, 6, 15, 30]), 2
    truth = lu.example("curved").bayes_rule(x)
    gaps = []
    for y, y_new in np.random.default_rng(0).normal(truth, noise_sd, (1000, 2, 50)):
        fits = lu.smoothing_spline(x, y, x, dfs)
        gaps.append(np.mean((fits - y_new) ** 2 - (fits - y) ** 2, axis=1))
    assert_mean_is(gaps, 2 * noise_sd**2 * dfs / 50)


@pytest.mark.parametrize("m", [2, 20])
def test_many_genes_give_back_the_distance_in_the_factors(m):
    (make_genes,) = defined_in("04-classification-error.ipynb", "make_genes")
    factors, genes = make_genes(m, 5000, np.random.default_rng(0))
    by_gene = (genes[1:11] - genes[0]).T ** 2
    assert_mean_is(by_gene, np.sum((factors[1:11] - factors[0]) ** 2, axis=1) + 2)


@pytest.mark.parametrize(("n", "with_random_xs"), [(20, 0.045), (400, 0.009)])
def test_more_data_lowers_knns_variance_only_if_the_xs_are_random(n, with_random_xs):
    cosine, grid = lu.example("cosine"), np.linspace(0, 5, 200)
    designs = [({"n_train": n}, with_random_xs), ({"x_train": cosine.sample_x(n, seed=1)}, 0.009)]
    for design, quoted in designs:
        row = lu.bias_variance(cosine, lu.knn_regress, [10], grid, repeats=500, **design).loc[10]
        assert row.variance == pytest.approx(quoted, abs=4 * row.variance_se)


@pytest.mark.parametrize(("truth", "quoted"), [("near_linear", 0.4), ("wiggly", 1.2)])
def test_a_trees_variance_depends_on_the_truth(truth, quoted):
    tree, x = lu.from_sklearn(DecisionTreeRegressor(), "max_depth"), np.linspace(0, 10, 50)
    row = lu.bias_variance(lu.example(truth), tree, [3], x_train=x, repeats=300).loc[3]
    assert round(row.variance, 1) == quoted


@pytest.mark.parametrize(("slope", "best", "at_nine_tenths"), [(0.5, 0.31, 1.15), (5, 0.98, 1.23)])
def test_how_much_shrinkage_helps_depends_on_the_truth(slope, best, at_nine_tenths):
    (shrunken_line,) = defined_in("03-bias-variance.ipynb", "shrunken_line")
    line = lu.RegressionProblem(lambda x: slope * x[:, 0], noise_sd=1, low=-1, high=1)
    x, grid = np.linspace(-1, 1, 10), np.linspace(-0.995, 0.995, 200)
    truth = line.bayes_rule(grid)
    # The fit is linear in y, so a unit outcome at each point gives its exact variance.
    variance = sum(np.mean(shrunken_line(x, unit, grid, 1) ** 2) for unit in np.eye(10))

    def test_mse(c):
        bias = shrunken_line(x, line.bayes_rule(x), grid, c) - truth
        return np.mean(bias**2) + c**2 * variance + 1

    assert min(np.arange(101) / 100, key=test_mse) == best
    assert [round(test_mse(c), 2) for c in (1, 0.9)] == [1.18, at_nine_tenths]
