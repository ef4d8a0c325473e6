import numpy as np
import pytest
from scipy.stats import norm

import lecture_utils as lu


@pytest.mark.parametrize(("gap", "prior"), [(2, 0.5), (1, 0.5), (2, 0.8)])
@pytest.mark.parametrize("d", [1, 2])
def test_bayes_error_of_two_gaussians(gap, prior, d):
    centers = [np.zeros((1, d)), np.full((1, d), gap / np.sqrt(d))]
    problem = lu.gaussian_mixture(centers, priors=[1 - prior, prior])
    cut = gap / 2 + np.log((1 - prior) / prior) / gap
    closed_form = (1 - prior) * norm.sf(cut) + prior * norm.cdf(cut - gap)
    assert problem.bayes_error() == pytest.approx(closed_form, abs=1e-4)


@pytest.mark.parametrize("name", ["logistic_cosine", "mixture", "three_classes"])
def test_drawn_labels_agree_with_the_bayes_error(name):
    problem = lu.example(name)
    x, y = problem.sample(100_000)
    wrong = problem.bayes_rule(x) != y
    assert abs(wrong.mean() - problem.bayes_error()) < 4 * wrong.std() / np.sqrt(len(y))


def test_one_neighbor_on_pure_noise_has_a_known_error():
    coin = lu.ClassificationProblem(lambda x: np.tile([0.2, 0.8], (len(x), 1)), ["no", "yes"])
    row = lu.error_rates(coin, lu.knn_classify, [1], n_train=30).loc[1]
    assert (row.train_error, row.bayes_error) == (0, pytest.approx(0.2))
    assert abs(row.test_error - 2 * 0.2 * 0.8) < 4 * row.test_error_se < 0.03


def test_leaving_the_training_error_out_changes_no_other_column():
    setup = lu.example("mixture"), lu.knn_classify, [1, 9]
    whole = lu.error_rates(*setup, n_train=30, repeats=5)
    short = lu.error_rates(*setup, n_train=30, repeats=5, train_error=False)
    assert short.equals(whole.drop(columns=["train_error", "train_error_se"]))


def test_variance_helps_where_the_usual_prediction_is_wrong():
    always_one = lu.ClassificationProblem(lambda x: np.tile([0, 1], (len(x), 1)))
    answers = iter([0, 0, 0, 1])
    method = lu.per_level(lambda x, y, query, level: [next(answers)])
    row = lu.zero_one_decomposition(always_one, method, [1], [0.5], 4, n_train=1).loc[1]
    assert (row.bias, row.variance_harm, row.variance_help, row.test_error) == (1, 0, 0.25, 0.75)


@pytest.mark.parametrize("n_train", [2, 60])  # two points must miss one of the three classes
def test_the_terms_add_up_to_the_measured_error(n_train):
    setup = (lu.example("three_classes"), lu.knn_classify, [1, n_train])
    table = lu.zero_one_decomposition(*setup, repeats=30, n_train=n_train)
    total = table.bayes_error + table.bias + table.variance_harm - table.variance_help
    assert np.allclose(total, lu.error_rates(*setup, repeats=30, n_train=n_train).test_error)
    assert (table.variance_help > 0).all()


def test_counted_votes_equal_the_definition_refit_by_refit():
    problem, setup = lu.example("three_classes"), {"n_train": 15, "repeats": 31}
    x = problem.sample_x(40, seed=1)
    fits = lu.refits(problem, lu.knn_classify, 3, x, **setup)
    usual = problem.expected_loss(x, [np.bincount(votes).argmax() for votes in fits.T])
    loss, best = problem.expected_loss(x, fits), problem.expected_loss(x, problem.bayes_rule(x))
    parts = [best, usual - best, (loss - usual).clip(0), (usual - loss).clip(0), loss]
    row = lu.zero_one_decomposition(problem, lu.knn_classify, [3], x, **setup).loc[3]
    assert np.allclose(row.iloc[:5], [part.mean() for part in parts])


def test_numbers_in_place_of_labels_are_refused():
    with pytest.raises(ValueError, match="not one of the classes"):
        lu.error_rates(lu.example("mixture"), lu.knn_regress, [5], n_train=30)


def test_probabilities_must_add_up():
    with pytest.raises(ValueError, match="add up to 1"):
        lu.ClassificationProblem(lambda x: np.ones((len(x), 2))).sample(3)


ESL_FIGURE_7_3 = {  # 0-1 errors, model-read from the book's figure to about ±0.002
    "knn": {1: 0.307, 3: 0.267, 7: 0.234, 10: 0.228, 20: 0.213, 30: 0.219, 40: 0.236, 50: 0.266},
    "subset": {1: 0.393, 2: 0.356, 5: 0.261, 8: 0.178, 11: 0.115, 14: 0.122, 20: 0.129},
}


@pytest.mark.parametrize(
    ("name", "method", "used", "repeats"),
    [("knn", lu.knn_regress, 1, 100), ("subset", lu.best_subset, 10, 15)],
)
def test_zero_one_errors_of_esl_figure_7_3(name, method, used, repeats):
    problem = lu.RegressionProblem(lambda x: x[:, :used].mean(axis=1) > 0.5, 0, n_features=20)
    x_test, published = problem.sample_x(10_000, seed=1), ESL_FIGURE_7_3[name]
    fits = lu.refits(problem, method, list(published), x_test, n_train=80, repeats=repeats)
    wrong = (fits > 0.5) != problem.bayes_rule(x_test)
    # Our training sets, the book's 100, our test points, and the reading of the figure.
    by_refit, by_point = wrong.mean(axis=2).var(axis=0), wrong.mean(axis=0).var(axis=1)
    se = np.sqrt(by_refit * (1 / repeats + 1 / 100) + by_point / 10_000 + 0.001**2)
    assert (np.abs(wrong.mean(axis=(0, 2)) - list(published.values())) < 3 * se).all()
