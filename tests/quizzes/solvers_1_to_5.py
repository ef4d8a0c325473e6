"""Chapters 1 to 5, answered from what is shown, and by another route than the bank's."""

import functools
import re
from itertools import combinations, product

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import norm

from .reading import solves, weights


@solves("1.1")
def _(s):
    x, y = s.rows
    return (weights(x, s("x^* = #"), s("K = #")) @ y).item()


@solves("1.2")
def _(s):
    (x, y), grid = s.series("_data"), s.series("_fit")[0][::8]
    ranks = abs(grid[:, None] - x).argsort(axis=1)
    fits = y[ranks].cumsum(axis=1) / np.arange(1, len(x) + 1)
    shown = [s.series("_fit", i)[1][::8, None] for i in range(3)]
    return s.in_order([abs(fits - each).sum(axis=0).argmin() for each in shown])


@solves("1.3")
def _(s):
    _, x1, x2, y = s.rows
    metric = "cityblock" if "city block" in s else "chebyshev"
    (distances,) = cdist([s("= (#, #)")], np.c_[x1, x2], metric)
    return y[distances == distances.min()].item()


@solves("1.4")
def _(s):
    names, mean, sd, _, divisor = s.rows
    x = np.random.default_rng(0).normal(mean, sd, (400, 3)) / divisor
    squares = (np.diff(x, axis=0) ** 2).sum(axis=0)
    shares = squares / squares.sum()
    return "All equally" if shares.min() > 0.25 else f"Mainly {names[shares > 0.9].item()}"


@solves("1.5")
def _(s):
    (x, truth), marks = s.series("_truth"), s.marks()
    places = list(marks.values())
    error = weights(x, places, s("K = #")) @ truth - np.interp(places, x, truth)
    error *= 1 if "**above**" in s else -1
    return "At " + np.array(list(marks))[error > error.max() / 4].item()


@solves("1.6")
def _(s):
    x, y = s.rows
    gaps = abs(x - s("x^* = #"))
    sets = [list(rows) for rows in combinations(range(7), 3)]
    possible = [y[rows].mean() for rows in sets if gaps[rows].max() <= np.delete(gaps, rows).min()]
    return max(possible) if "**highest**" in s else min(possible)


@solves("1.7")
def _(s):
    *_, sd, a, b = s.rows
    return cdist([a], [b], "seuclidean", V=sd**2).item()


@solves("2.1")
def _(s):
    return np.mean([(y - guess) ** 2 for used, y, guess in zip(*s.rows) if used == "no"])


@solves("2.2")
def _(s):
    def possible(i):
        noise, train, test = (s.series(name, i)[1] for name in ("_noise", "_training", "_test"))
        return all(test >= noise) and test[train.argmin()] > 1.99 * noise[0]

    (found,) = filter(possible, range(3))
    return f"Panel {found + 1}"


@solves("2.3")
def _(s):
    _, before, after = s.rows
    return (after.sum() - before.sum()) / s("$y_i$ by #")


@solves("2.4")
def _(s):
    outcomes = s("f(x_0) = #") + np.array([-1, 1]) * s("deviation #")
    return np.mean((outcomes - s("predicts #")) ** 2)


@solves("2.5")
def _(s):
    def overfits(i):
        (x, train), (_, test) = s.series("_training", i), s.series("_test", i)
        here = abs(x - s.calls("axvline", i)[0][0][0]).argmin()
        assert test[here] > 1.3 * test.min()
        return train[here] < train[test.argmin()]

    return s.of_two(*(overfits(i) == ("**overfit**" in s) for i in (0, 1)))


@solves("2.6")
def _(s):
    x, degree = np.linspace(0, 1, 101), 2 if "b_2" in s else 1
    truth = s.truth(x)

    def above_the_floor(n):
        if "n/" in s:
            k = n / s("n/#")
        else:
            k = n**0.5 if "n^{1/2}" in s else n ** (2 / 3) if "n^{2/3}" in s else s("K = #")
        window = np.clip(x - k / n / 2, 0, 1 - k / n)[:, None] + x * k / n
        fits = np.polyval(np.polyfit(x, truth, degree), x), s.truth(window).mean(axis=1)
        return np.mean((fits - truth) ** 2, axis=1) + [(degree + 1) / n, 1 / k]

    return s.of_two(*(above_the_floor(1e16) < above_the_floor(1e12) / 10))


@solves("2.7")
def _(s):
    claims = re.findall(r"expected (\w+) MSE is ([\d.]+)\.”", s.text)
    return s.of_two(*(kind != "test" or float(x) ** 0.5 >= s("deviation #") for kind, x in claims))


@solves("3.1")
def _(s):
    predictions = np.array(s("one of #, #, #, #"))
    outcomes = s("f(x_0) = #") + np.array([-1, 1]) * s("has variance #") ** 0.5
    return predictions.var() / np.mean((predictions[:, None] - outcomes) ** 2)


@solves("3.2")
def _(s):
    truth = s.calls("axvline")[0][0][0]

    def parts(name):
        dots = s.series(f"_{name}")[0]
        return np.array([(dots.mean() - truth) ** 2, dots.var()])

    signs = [1 if word == "higher" else -1 for word in re.findall(r"\*\*(\w+)", s.text)]
    (found,) = [x for x in "ABCD" if all(np.log(parts(x) / parts("ours")) * signs > 1)]
    return f"Method {found}"


@solves("3.3")
def _(s):
    (x, truth), (query, target) = s.rows, s("$f(#) = #")
    noises = np.array([*product([-1, 1], repeat=7)]) * s("variance #") ** 0.5
    predictions = (truth + noises[:, :6]) @ weights(x, query, s("K = #"))[0]
    return np.mean((predictions - target - noises[:, 6]) ** 2)


@solves("3.4")
def _(s):
    curves = [s.series(f"curve {i}")[1] for i in range(1, 5)]
    from_zero = [i for i in range(4) if curves[i].min() < 1e-9]
    bias, training = sorted(from_zero, key=lambda i: curves[i].sum())
    return f"Curve {1 + (bias if '**squared bias**' in s else training)}"


@solves("3.5")
def _(s):
    def parts(k, n, sd, a, c):
        x = np.linspace(-1, 1, int(n))
        w = weights(x, 0, k)[0]
        return np.array([(w @ (a + c * x**2) - a) ** 2, sd**2 * w @ w])

    ratios = np.log(parts(*s.rows[2]) / parts(*s.rows[1]))
    return s.of_two(*(ratios * (1 if "**higher**" in s else -1) > 1e-6))


@solves("3.6")
def _(s):
    truth, both = s("f(x_0) = #"), np.array([-1, 1])
    predictions = s("it by #") * (truth + both * s("and has variance #") ** 0.5)
    return np.mean((predictions[:, None] - truth - both * s("noise has variance #") ** 0.5) ** 2)


@solves("3.7")
def _(s):
    pairs = zip(s.series("squared bias")[1], s.series("variance")[1])
    return min(map(sum, pairs)) + s("has variance #")


@solves("4.1")
def _(s):
    query, k = np.transpose(s.series("query point")), s("K = #")
    gaps = [cdist(query, np.transpose(s.series(f"class {c}")))[0] for c in (0, 1)]
    ranked = np.sort(np.concatenate(gaps))
    assert ranked[k] > 1.3 * ranked[k - 1]
    return np.sum(gaps[s("p_#")] < ranked[k]) / k


@solves("4.2")
def _(s):
    points = [np.transpose(s.series(f"_class {c}")) for c in (0, 1)]
    labels = np.repeat([0, 1], [*map(len, points)])
    side = s.calls("contourf")[0][0][0][::5]
    ranks = cdist([(a, b) for b in side for a in side], np.concatenate(points)).argsort(axis=1)
    votes = labels[ranks].cumsum(axis=1) / np.arange(1, 71) > 0.5
    shown = [s.calls("contourf", i)[0][0][2][::5, ::5].reshape(-1, 1) for i in range(3)]
    return s.in_order([np.sum(votes != each, axis=0).argmin() for each in shown])


@solves("4.3")
def _(s):
    counts = np.array(s.rows[1:])
    assert counts.sum() == s("on # held")
    return 1 - counts.trace() / counts.sum()


@solves("4.4")
def _(s):
    _, *columns = s.rows
    return sum(w * (p if y else 1 - p) for w, p, said in zip(*columns) for y in (0, 1) if y != said)


@solves("4.5")
def _(s):
    shares, actual = s.rows
    old, new = (
        np.array([np.sum((shares <= t) & (actual == "M")), np.sum((shares > t) & (actual == "B"))])
        for t in s("from # to #")
    )
    missed, alarms = (f"{'rise' if x > 0 else 'fall'} by {abs(x)}" for x in new - old)
    return f"Missed cancers {missed}, and false alarms {alarms}"


@solves("4.6")
def _(s):
    xs, *fits = s.rows
    cells = [(name, x, p) for name, row in zip("ABCD", fits) for x, p in zip(xs, row)]
    if "friend" in s:
        return np.mean([p for _, x, p in cells if x == s("was at $x = #")])
    return np.mean([p for name, _, p in cells if f"drew training set {name}" in s])


@solves("4.7")
def _(s):
    n, sign = s("on # points"), 1 if "**rise**" in s else -1
    changes = [
        sign * (_error_with(n, *plan) - _error_with(n, 0, 0, 0)) for plan in zip(*s.rows[1:])
    ]
    assert not any(0.02 < change < 0.07 for change in changes)
    return s.of_two(*(change > 0.05 for change in changes))


@functools.cache
def _error_with(n, count, a, b):
    rng = np.random.default_rng(0)
    factors = rng.normal(size=(n + 1000, 2))
    y, old = factors.sum(axis=1) > 0, rng.normal(factors)
    x = np.c_[old, rng.normal(a * np.tile(factors, int(count)), b)]
    rows = cdist(x[n:], x[:n]).argpartition(5)[:, :5]
    return np.mean((y[rows].mean(axis=1) > 0.5) != y[n:])


@solves("5.1")
def _(s):
    _, chances, *p = s.rows
    np.testing.assert_allclose(np.sum(p, axis=0), 1)
    rules = product(range(3), repeat=3)
    return min(1 - sum(chances[x] * p[rule[x]][x] for x in range(3)) for rule in rules)


@solves("5.2")
def _(s):
    curves, prior = [s.series(f"class {c}") for c in (0, 1)], s("class 1 is #")
    np.testing.assert_allclose([np.trapezoid(y, x) for x, y in curves], 1)
    q0, q1 = (np.interp(s("x = #"), *curve) for curve in curves)
    odds = prior / (1 - prior) * q1 / q0
    return odds / (1 + odds)


@solves("5.3")
def _(s):
    def extra(x):
        p, estimate = (np.interp(x, *s.series(name)) for name in ("truth", "estimate"))
        assert min(abs(p - 0.5), abs(estimate - 0.5)) > 0.05
        return (1 - p if estimate > 0.5 else p) - min(p, 1 - p)

    (found,) = [name for name, x in s.marks().items() if extra(x) > 0]
    return f"At {found}"


@solves("5.4")
def _(s):
    left, edge, right = s("probability # where $x < #$, and #")
    return 1 - sum(w * (p**2 + (1 - p) ** 2) for w, p in [(edge, left), (1 - edge, right)])


@solves("5.5")
def _(s):
    p, ones = s.rows[1], s.rows[2] / 100
    usual, average = np.where(ones > 0.5, 1 - p, p), ones * (1 - p) + (1 - ones) * p
    return s.of_two(*(average > usual if "**harm**" in s else average < usual))


@solves("5.6")
def _(s):
    names, gaps, sds, _ = s.rows
    errors = norm.sf(gaps / 2, scale=sds)
    return f"Problem {names[errors == (min if '**lowest**' in s else max)(errors)].item()}"


@solves("5.7")
def _(s):
    p = np.interp(np.arange(10) + 0.5, *s.series("_truth"))
    ours, best = (np.where(p > t, 1 - p, p).mean() for t in (s("above #"), 0.5))
    return ours - best
