"""Chapter 10's closed forms, on the chapter's own functions and on seeds that it does not use."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import lecture_utils as lu
from tests.course.definitions import definitions

several_seeds = pytest.mark.parametrize("seed", [1000, 2000, 3000])


@pytest.fixture(scope="module")
def chapter():
    return definitions("10-double-descent", ["cosine", "x", "y"])


@pytest.mark.parametrize("p", [1, 4, 8, 24, 30, 40])
@pytest.mark.parametrize("noise_sd", [0, 0.7])
def test_belkin_hsu_and_xus_risk_on_both_sides_of_the_peak(chapter, p, noise_sd):
    # With n = 16, a formula whose denominator is out by one is many standard errors away.
    rng, beta = np.random.default_rng(p), np.linspace(0.5, -0.2, 40)
    risks = [chapter.simulated_risk(beta, noise_sd, 16, p, rng) for _ in range(1500)]
    gap = np.mean(risks) - chapter.exact_risk(beta, noise_sd, 16, p)
    assert abs(gap) < 4 * np.std(risks) / np.sqrt(1500)


def test_the_exact_risk_is_infinite_at_three_widths(chapter):
    risks = [chapter.exact_risk(np.ones(20), 1, 10, p) for p in range(8, 13)]
    assert risks == pytest.approx([13 * 9, np.inf, np.inf, np.inf, 2 + 9 * 11])


@several_seeds
def test_the_threshold_is_where_the_width_reaches_n(chapter, seed):
    train = {width: chapter.one_run(width, seed)[0] for width in (20, 39, 40, 41, 400)}
    assert train[20] > train[39] > 1e-9
    assert max(train[40], train[41], train[400]) < 1e-12


@several_seeds
def test_test_mse_descends_twice(chapter, seed):
    two, eight, peak, sixty, wide = (
        np.median([chapter.one_run(width, seed + run)[1] for run in range(30)])
        for width in (2, 8, 40, 60, 400)
    )
    assert two > eight and peak > 100 * eight and peak > sixty > wide
    assert eight < wide < 2 * 0.3**2


@several_seeds
def test_a_few_runs_make_the_mean_at_the_peak(chapter, seed):
    runs = np.sort([chapter.one_run(40, seed + run)[1] for run in range(200)])
    assert runs[-5:].sum() > 0.9 * runs.sum()
    assert runs.mean() > 1000 * np.median(runs)


def test_a_narrow_network_has_the_same_one_over_delta_squared_tail(chapter):
    def mse(delta):  # two hinges, the first of which starts just before the last point but one
        kinks = np.array([chapter.x[-2] - delta, chapter.x[-2:].mean()])
        fit = chapter.min_norm_fit(
            lambda at: np.column_stack([np.ones(len(at)), np.maximum(0, at[:, None] - kinks)]),
            chapter.x,
            chapter.y,
        )
        return chapter.cosine.expected_loss(chapter.grid, fit(chapter.grid)).mean()

    assert mse(1e-6) / mse(1e-5) == pytest.approx(100, rel=0.02)
    assert chapter.one_run(8, 5619)[1] == pytest.approx(209_662, rel=1e-4)


@several_seeds
def test_only_at_the_threshold_is_the_typical_run_bad(chapter, seed):
    seeds = range(seed, seed + 60)
    bad = {w: np.mean([chapter.one_run(w, s)[1] > 1 for s in seeds]) for w in (8, 40, 120)}
    assert bad[8] < 0.05 and bad[40] > 0.85 and bad[120] == 0
    weakest = {w: np.median([chapter.weakest(w, s) for s in seeds]) for w in (30, 40, 60)}
    assert 20 * weakest[40] < min(weakest[30], weakest[60])


@several_seeds
def test_the_product_of_the_slope_factors_sets_the_height_of_the_peak(chapter, seed):
    products, variances = [], []
    for network in range(seed, seed + 60):
        design = chapter.random_features(chapter.x, 40, network)(chapter.x)[:, 1:] * np.sqrt(40)
        nearest = np.where(design > 0, design, np.inf).argmin(axis=0)
        facing = np.where(design[-1] > 0, 1, -1)
        kinks = np.sort(chapter.x[nearest] - facing * design[nearest, np.arange(39)])
        u = (kinks - chapter.x[:-1]) / np.diff(chapter.x)
        growth = np.cumsum(np.r_[0, np.log(u / (1 - u))])
        # One slope is free. It holds the chain where it grows most, so look on either side.
        sides = growth[growth.argmax() :], growth[growth.argmax() :: -1]
        products.append(max(np.max(side - np.minimum.accumulate(side)) for side in sides))
        variances.append(chapter.min_norm_parts(40, network)[1])
    assert np.corrcoef(products, np.log(variances))[0, 1] > 0.6


def test_the_exact_parts_match_a_simulation(chapter):
    widths = [3, 20, 40, 120]
    setup = {"x_train": chapter.x, "repeats": 100, "seed": 1000}
    table = lu.bias_variance(chapter.cosine, chapter.one_network, widths, chapter.grid, **setup)
    exact = np.array([chapter.min_norm_parts(width, seed=1) for width in widths])
    errors = table[["bias_squared_se", "variance_se"]].to_numpy()
    assert (np.abs(table[["bias_squared", "variance"]].to_numpy() - exact) < 4 * errors).all()


@pytest.mark.parametrize("width", [8, 40, 400])
@pytest.mark.parametrize("penalty", [1e-8, 0.1])
def test_ridge_is_scikit_learns(chapter, width, penalty):
    features = chapter.random_features(chapter.x, width, seed=1000)
    design, at_grid = features(chapter.x), features(chapter.grid)
    theirs = Ridge(penalty, fit_intercept=False, solver="svd").fit(design, chapter.y)
    ours = at_grid @ chapter.ridge_matrix(design, penalty) @ chapter.y
    assert ours == pytest.approx(theirs.predict(at_grid), abs=1e-3)


@several_seeds
def test_more_data_hurts_without_a_penalty_and_helps_with_a_good_one(chapter, seed):
    runs = [
        [chapter.ridge_mse(40, seed + run, [0, 0.01], np.linspace(0, 5, n)) for n in (20, 40, 80)]
        for run in range(15)
    ]
    plain, penalised = np.median(runs, axis=0).T
    assert plain[1] > 10 * plain[0] and plain[2] < plain[0]
    assert (np.diff(penalised) < 0).all()


@several_seeds
def test_spikes_interpolate_near_the_noise_while_one_neighbour_doubles_it(chapter, seed):
    x, y = chapter.cosine.sample(200, seed)
    assert chapter.weighted_knn(x[:, 0], y, x[:, 0], 0.4) == pytest.approx(y)
    runs = [chapter.neighbor_run(2000, seed + run, [0.4]) for run in range(10)]
    assert np.mean([run[0.4] for run in runs]) == pytest.approx(0.3**2, rel=0.1)
    assert np.mean([run["K = 1"] for run in runs]) == pytest.approx(2 * 0.3**2, rel=0.05)


@several_seeds
def test_overfitting_is_benign_above_a_power_of_one_half_but_not_above_one(chapter, seed):
    small, large = (
        np.mean([list(chapter.neighbor_run(n, seed + r, [0.7, 2]).values()) for r in range(8)], 0)
        for n in (400, 40_000)
    )
    excess = large - 0.3**2
    assert excess[0] < 0.005 and excess[0] < 0.5 * (small[0] - 0.3**2)
    assert 0.035 < excess[1] < excess[2]


def test_a_huge_power_is_one_neighbour(chapter):
    fit = chapter.weighted_knn(chapter.x, chapter.y, chapter.x + 0.03, 200)
    assert fit == pytest.approx(chapter.y)


@several_seeds
def test_many_weak_features_make_least_squares_benign(chapter, seed):
    rng = np.random.default_rng(seed)
    for count in (200, 3000):
        mse = np.mean([chapter.with_weak_features(count, rng) for _ in range(10)])
        # The weak features add the variance of section 10.7's formula, and the strong one 1/n.
        assert mse == pytest.approx(0.09 * (1.01 + 100 / (count - 101)), rel=20 / count + 0.01)


def test_standardised_useless_features_drown_the_signal(chapter):
    rng = np.random.default_rng(1000)
    mse = np.mean([chapter.with_weak_features(3000, rng, total_variance=3000) for _ in range(5)])
    # Section 10.7's formula, with b = 1 and r = 0.09.
    assert mse == pytest.approx(1 - 100 / 3001 + 0.09 * (1 + 100 / 2900), abs=0.02)


def test_more_data_hurts_at_a_tiny_penalty_too_but_not_at_a_tuned_one():
    chapter = definitions("10-double-descent", ["cosine", "x"])
    few, more = (
        np.median([chapter.ridge_mse(40, s, [1e-7, 0.01], xs) for s in range(1000, 1030)], axis=0)
        for xs in (np.linspace(0, 5, 20), np.linspace(0, 5, 40))
    )
    assert more[0] > 1.15 * few[0] and more[1] < few[1]


@pytest.mark.parametrize(("power", "stated"), [(0.7, 0.04), (1, 0.14)])
def test_the_stated_variance_of_weighted_neighbours(chapter, power, stated):
    rng = np.random.default_rng(1000)
    points, noise, queries = rng.random(40_000), rng.normal(size=40_000), rng.random(20_000)
    variance = np.mean(chapter.weighted_knn(points, noise, queries, power) ** 2)
    assert variance == pytest.approx(stated, rel=0.15)
