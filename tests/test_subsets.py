import numpy as np
import pytest

import lecture_utils as lu
from lecture_utils.subsets import _plain_best_subset


def by_enumeration(x, y, query, size):
    subset = _plain_best_subset(x, y, size)
    train, test = (np.column_stack([np.ones(len(a)), a[:, subset]]) for a in (x, query))
    slopes = np.linalg.lstsq(train, y)[0]
    return np.sum((train @ slopes - y) ** 2), test @ slopes


@pytest.mark.parametrize("well_apart", [0, 1], ids=["elimination", "rotation"])
@pytest.mark.parametrize("seed", range(5))
def test_agrees_with_enumeration(seed, well_apart, monkeypatch):
    monkeypatch.setattr(lu.subsets, "WELL_APART", well_apart)
    rng = np.random.default_rng(seed)
    x, query = rng.normal(size=(2, 25, 7)) @ rng.normal(size=(7, 7))  # correlated, to fool greed
    y = x @ rng.normal(size=7) + rng.normal(size=25)
    expected = [by_enumeration(x, y, query, size)[1] for size in range(8)]
    assert np.allclose(lu.best_subset(x, y, query, range(8)), expected)


@pytest.mark.parametrize("n", [5, 30])
def test_collinear_and_constant_columns_add_nothing(n):
    a, b, c, y = np.random.default_rng(0).normal(size=(4, n))
    x = np.column_stack([np.full(n, 0.1), a, 2 * a, b, a - b, c])
    residual_sums = np.sum((lu.best_subset(x, y, x, range(7)) - y) ** 2, axis=1)
    assert np.allclose(residual_sums, [by_enumeration(x, y, x, size)[0] for size in range(7)])


@pytest.mark.parametrize("n", [4, 8, 40])
@pytest.mark.parametrize("kind", ["noise", "exact", "constant", "copies", "only together"])
def test_no_best_subset_is_ruled_out(kind, n, monkeypatch):
    monkeypatch.setattr(lu.subsets, "FEW_FEATURES", 0)
    rng = np.random.default_rng(n)
    x, y = rng.normal(size=(n, 8)), rng.normal(size=n)
    if kind == "copies":
        x[:, 4:] = x[:, :4]
    elif kind == "only together":  # each of the two looks useless, and so is tried late
        x[:, 1] = x[:, 0] + y / 100
    elif kind != "noise":
        y = x[:, 2] - x[:, 7] if kind == "exact" else np.ones(n)
    residual_sums = np.sum((lu.best_subset(x, y, x, range(9)) - y) ** 2, axis=1)
    assert np.allclose(residual_sums, [by_enumeration(x, y, x, size)[0] for size in range(9)])


def test_ruling_subsets_out_agrees_with_trying_them_all_on_many_features(monkeypatch):
    x, query = np.random.default_rng(0).random((2, 80, 18))
    y = x[:, :10].sum(axis=1) > 5
    quick = lu.best_subset(x, y, query, range(19))
    monkeypatch.setattr(lu.subsets, "FEW_FEATURES", 18)
    assert np.allclose(quick, lu.best_subset(x, y, query, range(19)))


def test_limits_are_named():
    with pytest.raises(ValueError, match="limit is 22 features"):
        lu.best_subset(np.eye(23), np.ones(23), np.eye(23), 1)
    with pytest.raises(ValueError, match="size .* from 0 to 3 .* is 4"):
        lu.best_subset(np.eye(3), np.ones(3), np.eye(3), 4)


def test_powers_of_a_year_are_not_collinear():
    year = np.arange(1990, 2025)
    x, t = year[:, None] ** np.arange(1, 5), (year - 2007) / 17
    y = 50 * t**4 - 20 * t**3 + t
    assert np.abs(lu.best_subset(x, y, x, 4) - y).max() < 1e-4
    # A fifth column that is of some use must not displace one of the four.
    x = np.column_stack([y + np.sin(year), x])
    assert np.abs(lu.best_subset(x, y, x, 4) - y).max() < 1e-4


def test_rounding_in_large_collinear_columns_is_not_fitted():
    a, b, y = np.random.default_rng(0).normal(size=(3, 30))
    x = np.column_stack([a, b, a + b])
    assert np.allclose(lu.best_subset(x + 1e6, y, x + 1e6, 3), lu.best_subset(x, y, x, 2))
