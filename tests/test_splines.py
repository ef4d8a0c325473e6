import tracemalloc

import numpy as np
import pytest
from scipy.interpolate import CubicSpline, make_smoothing_spline

import lecture_utils as lu
from lecture_utils import splines

X, Y = lu.example("curved").sample(40, seed=0)
X = X[:, 0]


@pytest.fixture(autouse=True, params=["spectral", "banded"])
def each_way(request, monkeypatch):
    monkeypatch.setattr(splines, "BREAK_EVEN", np.inf if request.param == "spectral" else 0)


@pytest.mark.parametrize("penalty", [0.001, 0.3, 100])
def test_agrees_with_scipy_on_repeated_unsorted_x(penalty):
    x = X.round(0)
    knots, place, counts = np.unique(x, return_inverse=True, return_counts=True)

    def scipy_fit(y):
        return make_smoothing_spline(knots, np.bincount(place, y) / counts, counts, penalty)

    df = sum(scipy_fit(unit)(x[i]) for i, unit in enumerate(np.eye(len(x))))
    grid = np.linspace(x.min(), x.max(), 77)
    assert np.allclose(lu.smoothing_spline(x, Y, grid, float(df)), scipy_fit(Y)(grid))


@pytest.mark.parametrize("penalty", [0.001, 0.3, 100])
def test_equals_the_plain_definition(penalty):
    x = np.cumsum(np.random.default_rng(0).uniform(0.1, 0.5, 40))
    smoother = splines._plain_smoother(x, penalty)
    assert np.allclose(lu.smoothing_spline(x, Y, x, np.trace(smoother)), smoother @ Y)
    assert np.allclose(make_smoothing_spline(x, Y, lam=penalty)(x), smoother @ Y)


@pytest.mark.parametrize("df", [2, 3.7, 15, 39])
def test_df_is_the_trace_of_the_smoother(df):
    smoother = [lu.smoothing_spline(X, unit, X, df) for unit in np.eye(len(X))]
    assert np.trace(smoother) == pytest.approx(df)


def test_the_ends_of_the_range_are_a_line_and_an_interpolant():
    x, grid = np.linspace(0, 10, 40), np.linspace(0, 10, 99)
    line, rough = lu.smoothing_spline(x, Y, grid, [2, 40])
    assert np.allclose(line, np.polyval(np.polyfit(x, Y, 1), grid))
    assert np.allclose(rough, CubicSpline(x, Y, bc_type="natural")(grid))


def test_linear_beyond_the_data():
    for edge, step in [(X.min(), -1), (X.max(), 1)]:
        inside, at, far = lu.smoothing_spline(X, Y, edge + step * np.array([-1e-5, 0, 50]), 9)
        assert (far - at) / 50 == pytest.approx((at - inside) / 1e-5, rel=1e-4)


def test_an_offset_changes_nothing():
    x = (X * 64).round()
    shifted = lu.smoothing_spline(x + 1.7e9, Y, x + 1.7e9, 6)
    assert np.allclose(shifted, lu.smoothing_spline(x, Y, x, 6))


@pytest.mark.parametrize(
    ("x", "df", "message"),
    [
        ([0, 1, 1, 2], 1.9, "df .* from 2 to 3 .* is 1.9"),
        ([0, 1, 1, 2], 4, "distinct x values"),
        ([0, 1, 1, 2], np.nan, "df .* is nan"),
        ([1, 1, 1, 1], 2, "two distinct x values"),
        (np.eye(4), 2, "exactly one"),
    ],
)
def test_bad_input_is_named(x, df, message):
    with pytest.raises(ValueError, match=message):
        lu.smoothing_spline(x, [1, 2, 3, 4], x, df)


@pytest.mark.parametrize("df", [2, 2 + 1e-13, 2.001, 6, 40])
def test_close_and_skewed_points_agree_with_the_decomposition(df):
    rng = np.random.default_rng(0)
    x = np.r_[0, rng.random(60) ** 4, 0.5 + 1e-9 * rng.random(60), 1]
    y, grid = rng.normal(size=len(x)), np.linspace(-0.2, 1.2, 99)
    wanted = splines.SpectralSmoother(x).predict(y, grid, (df,))[0]
    assert np.allclose(lu.smoothing_spline(x, y, grid, df), wanted, atol=1e-7)


def test_many_values_of_df_give_what_each_gives_alone():
    rng = np.random.default_rng(0)
    x, dfs = np.r_[rng.random(30) ** 4, 0.5 + 1e-9 * rng.random(10)], np.linspace(2, 30, 29)
    for grid in [np.linspace(-0.2, 1.2, 99), np.linspace(0, 1, 99)] * 2:
        y = rng.normal(size=len(x))
        alone = [lu.smoothing_spline(x, y, grid, df) for df in dfs]
        assert np.allclose(lu.smoothing_spline(x, y, grid, dfs), alone, atol=1e-7)


def test_two_distinct_points_make_a_line():
    assert np.allclose(lu.smoothing_spline([0, 0, 1], [1, 3, 4], [-1, 0.5, 2], 2), [0, 3, 6])


def test_many_points_take_memory_in_proportion():
    x, y = lu.example("cosine").sample(20_000)
    lu.smoothing_spline(x[:2000], y[:2000], [1], 8)  # loads what it needs
    tracemalloc.start()
    fit = lu.smoothing_spline(x, y, [1, 2, 3], 12)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * len(x)
    assert np.allclose(fit, np.cos([1, 2, 3]), atol=0.03)
