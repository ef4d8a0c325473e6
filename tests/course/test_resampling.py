"""Chapter 11's claims, on the chapter's own functions and on seeds that it does not use."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.interpolate import make_smoothing_spline
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, PredefinedSplit, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

import lecture_utils as lu
from tests.course.definitions import definitions

SEEDS = [101, 102, 103]
several_seeds = pytest.mark.parametrize("seed", SEEDS)


@pytest.fixture(scope="module")
def chapter():
    return definitions("11-resampling", ["cosine", "grid"])


def draw(rng, n=60):
    x, y = lu.example("cosine").sample(n, rng)
    return x[:, 0], y


def within_chance(draws, expected):
    return abs(np.mean(draws) - expected) < 4 * stats.sem(draws)


@pytest.fixture(scope="module", params=SEEDS)
def study(request, chapter):
    """Tables, with their conditional errors and ten-fold estimates: one column for each K."""
    rng = np.random.default_rng(request.param)
    tables = [draw(rng) for _ in range(800)]
    by_fold = np.array([chapter.fold_errors(*table, 10) for table in tables])
    parts = {
        "conditional": [chapter.conditional_error(*table) for table in tables],
        "cv": by_fold.mean(axis=1),
        "se": chapter.standard_error(by_fold),
    }
    frames = {name: pd.DataFrame(part, columns=chapter.ks) for name, part in parts.items()}
    return SimpleNamespace(tables=tables, **frames)


@pytest.mark.parametrize("n_folds", [2, 7, 60])
def test_the_quick_folds_are_scikit_learns(chapter, n_folds):
    x, y = draw(101)
    folds, score = PredefinedSplit(np.arange(60) % n_folds), "neg_mean_squared_error"
    theirs = cross_val_score(KNeighborsRegressor(30), x[:, None], y, cv=folds, scoring=score)
    assert chapter.fold_errors(x, y, n_folds)[:, 29] == pytest.approx(-theirs)


def test_more_neighbours_than_training_rows_are_refused(chapter):
    with pytest.raises(ValueError, match="Lower `ks`"):
        chapter.fold_errors(*draw(101, n=59), 2)


def test_ten_folds_average_the_error_with_54_rows_and_not_with_60(chapter, study):
    fewer = [chapter.conditional_error(x[:54], y[:54])[29] for x, y in study.tables]
    assert within_chance(study.cv[30] - fewer, 0)
    assert study.cv[30].mean() / study.conditional[30].mean() == pytest.approx(1.16, abs=0.04)


def test_the_estimate_says_little_about_this_fit_except_at_k_1(study):
    correlation = study.cv.corrwith(study.conditional)
    assert correlation.loc[5:15].abs().max() < 0.25 and correlation[30] < 0.45
    assert correlation.idxmax() == 1 and correlation[1] == pytest.approx(0.5, abs=0.12)
    assert study.cv[8].std() > 1.8 * study.conditional[8].std()


@several_seeds
def test_for_a_line_the_estimate_is_independent_of_the_fits_error(chapter, seed):
    rng = np.random.default_rng(seed)
    cv, conditional = chapter.line_errors(draw(rng)[0], rng)
    assert abs(stats.spearmanr(cv, conditional).statistic) < 4 / np.sqrt(len(cv))
    assert conditional.mean() == pytest.approx(0.09 * (1 + 2 / 60), rel=0.02)


def test_cross_validation_still_chooses_well(study):
    chosen = np.mean([study.conditional.at[row] for row in study.cv.idxmin(axis=1).items()])
    assert chosen < 1.08 * study.conditional.min(axis=1).mean()


def test_more_folds_lower_the_bias_and_the_sd_of_knns_estimate(chapter, study):
    two, sixty = (np.array([chapter.fold_errors(*t, j) for t in study.tables]) for j in (2, 60))
    estimates = [two[:, 0, 14], two[..., 14].mean(1), study.cv[15], sixty[..., 14].mean(1)]
    means, sds = np.mean(estimates, axis=1), np.std(estimates, axis=1)
    assert (np.diff(sds) < 0).all() and sds[2] < 1.15 * sds[3]
    assert within_chance(estimates[0] - estimates[1], 0) and means[1] > means[2] > means[3]
    assert means[3] == pytest.approx(study.conditional[15].mean(), rel=0.05)
    assert two[..., 0].mean() == pytest.approx(study.conditional[1].mean(), rel=0.08)


@several_seeds
def test_leave_one_out_is_the_noisiest_for_a_majority_vote(chapter, seed):
    flips = np.random.default_rng(seed).integers(2, size=(2000, 60))
    theirs = cross_val_score(DummyClassifier(), flips[0, :, None], flips[0], cv=KFold(10))
    assert chapter.majority_error(flips, 10)[0] == pytest.approx(1 - theirs.mean())
    two, ten, sixty = (chapter.majority_error(flips, j) for j in (2, 10, 60))
    assert sixty.std() > 1.5 * max(two.std(), ten.std())
    assert set(sixty[flips.sum(axis=1) == 30]) == {1}


def ridge(x_train, y_train, x_query, penalty):
    design = np.vander(x_train, 4)
    beta = np.linalg.solve(design.T @ design + penalty * np.eye(4), design.T @ y_train)
    return np.vander(x_query, 4) @ beta


def spline_at_a_penalty(x_train, y_train, x_query, penalty):
    curve = make_smoothing_spline(x_train, y_train, lam=penalty)
    inside = x_query.clip(x_train[0], x_train[-1])  # SciPy's is not linear beyond the data
    return curve(inside) + curve(inside, nu=1) * (x_query - inside)


@several_seeds
def test_the_shortcut_is_exact_for_penalised_least_squares(chapter, seed):
    x, y = draw(seed, n=20)
    x, y = np.sort(x), y[x.argsort()]
    for method, level in [(chapter.polynomial, 3), (ridge, 2.0), (spline_at_a_penalty, 0.1)]:
        quick = chapter.shortcut(chapter.smoother_matrix(method, x, level), y)
        assert quick == pytest.approx(chapter.by_refitting(method, x, y, level), rel=1e-5)


@several_seeds
def test_for_knn_the_shortcut_is_leave_one_out_with_one_neighbour_fewer(chapter, seed):
    x, y = draw(seed)
    quick = chapter.shortcut(chapter.smoother_matrix(lu.knn_regress, x, 5), y)
    assert quick == pytest.approx(chapter.by_refitting(lu.knn_regress, x, y, 4))
    assert quick != pytest.approx(chapter.by_refitting(lu.knn_regress, x, y, 5))


def test_two_standard_errors_cover_too_seldom_and_miss_low(study):
    gaps = (study.cv - study.conditional) / study.se
    assert np.mean(gaps[5].abs() <= 2) == pytest.approx(0.87, abs=0.04)
    assert (gaps.abs() <= 2).mean().max() < 0.95
    assert np.mean(gaps[5] < -2) > 2 * np.mean(gaps[5] > 2)
    assert study.se[5][gaps[5] < -2].mean() < 0.8 * study.se[5].mean()
    of_expected = ((study.cv - study.conditional.mean()).abs() <= 2 * study.se).mean()
    assert of_expected.idxmin() == 1 and of_expected[20] > 0.92


@pytest.mark.parametrize(("method", "level"), [(lu.knn_regress, 5), (lu.smoothing_spline, 12)])
def test_the_optimism_is_exact_and_cp_removes_it(chapter, method, level):
    rng = np.random.default_rng(101)
    x = draw(rng)[0]
    smoother = chapter.smoother_matrix(method, x, level)
    for truth in (np.cos(x), 5 * np.sign(x - 2)):
        train, new = chapter.exact_errors(smoother, truth)
        assert new - train == pytest.approx(2 * 0.09 * 12 / 60)
    train, new = chapter.exact_errors(smoother, np.cos(x))
    outcomes = rng.normal(np.cos(x), 0.3, (2, 500, 60))
    fits = np.array([method(x, y, x, level) for y in outcomes[0]])
    assert within_chance(np.mean((fits - outcomes[0]) ** 2, axis=1), train)
    assert within_chance(np.mean((fits - outcomes[1]) ** 2, axis=1), new)
    assert within_chance([chapter.cp(smoother, y) for y in outcomes[0]], new)


@several_seeds
def test_the_bootstrap_finds_the_size_of_a_fits_sd(chapter, seed):
    rng = np.random.default_rng(seed)
    tables = [draw(rng) for _ in range(300)]

    def sd_of(samples):
        return np.std([chapter.polynomial(*s, chapter.grid, 3) for s in samples], axis=0).mean()

    found = [sd_of((x[r], y[r]) for r in rng.integers(60, size=(50, 60))) for x, y in tables[:15]]
    assert np.mean(found) == pytest.approx(sd_of(tables), rel=0.2)


@several_seeds
def test_one_neighbour_defeats_the_632_estimate_on_coin_flips(chapter, seed):
    rng = np.random.default_rng(seed)
    tables = [(rng.random(60), rng.integers(2, size=60)) for _ in range(30)]
    found = pd.DataFrame(chapter.all_estimates(lu.knn_classify, *t, rng).loc[1] for t in tables)
    assert within_chance(found["naive bootstrap"], (1 - 1 / 60) ** 60 / 2)
    assert within_chance(found["out of bag"], 0.5)
    assert within_chance(found[".632"], 0.316)
    assert found[".632+"].mean() > 0.43


def test_on_the_cosine_both_632_estimates_fail_at_k_1_and_work_later(chapter, study):
    rng = np.random.default_rng(0)
    runs = pd.concat(chapter.all_estimates(lu.knn_regress, *t, rng) for t in study.tables[:50])
    ratios = runs.groupby(level=0).mean().div(study.conditional.mean(), axis=0)
    assert ratios.loc[1, [".632", ".632+"]].max() < 0.8
    assert ratios.loc[5:, ".632"].to_numpy() == pytest.approx(1, abs=0.15)
    assert (ratios["naive bootstrap"] < ratios["out of bag"]).all()


def test_the_out_of_bag_error_is_not_that_of_three_folds():
    chapter, rng = definitions("11-resampling", ["ks"]), np.random.default_rng(101)
    tables = [draw(rng) for _ in range(100)]
    out = np.mean([chapter.bootstrap_errors(lu.knn_regress, *x, rng)[1][-1] for x in tables])
    three_folds = np.mean([chapter.fold_errors(*x, 3)[:, -1] for x in tables])
    assert [out, three_folds] == pytest.approx([0.27, 0.43], abs=0.03)


def test_without_noise_the_632_estimate_of_one_neighbour_is_too_high():
    chapter, rng = definitions("11-resampling", ["ks"]), np.random.default_rng(101)
    estimates, errors, grid = [], [], np.linspace(0, 5, 500)
    for x in 5 * rng.random((100, 60)):
        estimates.append(chapter.all_estimates(lu.knn_regress, x, np.cos(x), rng)[".632"][1])
        errors.append(np.mean((lu.knn_regress(x, np.cos(x), grid, 1) - np.cos(grid)) ** 2))
    assert np.mean(estimates) > 1.4 * np.mean(errors)
