"""Chapters 6 to 11, answered from what is shown, and by another route than the bank's."""

import functools
import re
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.stats import binom

import lecture_utils as lu

from .reading import solves, weights


@solves("6.1")
def _(s):
    sd = s("has variance #") ** 0.5
    noises = [*product([-sd, sd], repeat=2)]
    return np.var([(a + b + sum(e)) / 2 for a, b in zip(*s.rows[1:]) for e in noises])


@solves("6.2")
def _(s):
    before, square = s("a variance of #"), s("f(x) = #x") ** 2
    return square * before - (square - 1) * s("has variance #") / s("K = #")


@solves("6.3")
def _(s):
    ks = s("unit) when $K = #"), s("is it when $K = #")
    before, after = (lu.neighbor_mean_variance(2000 * k, 10**9, s("d = #")) for k in ks)
    return float(f"{s('term is #') * after / before:.0f}")


@solves("6.4")
def _(s):
    def holds(panel):
        x, y = np.stack([s.series(f"_refit {i}", panel) for i in (1, 2, 3)], axis=1)
        if "**design" in s:
            return np.ptp(x, axis=0).max() > 0.05
        # Without noise, each step of 1-NN meets the truth at its own training point.
        at = y[:, ::2] * (-1 if "= -x" in s else 1)
        return not np.all((x[:, ::2] <= at) & (at <= x[:, 1::2]))

    return s.of_two(holds(0), holds(1))


@solves("6.5")
def _(s):
    x, places = np.linspace(0, 1, s("has # new")), np.array([0, 0.5, 1])
    bias = weights(x, places, s("K = #")) @ s.truth(x) - s.truth(places)
    shown = [s.series("_bias", i)[1][::50] for i in range(4)]
    (found,) = [i for i in range(4) if np.allclose(shown[i], bias, atol=0.02)]
    return f"Panel {found + 1}"


@solves("6.6")
def _(s):
    x0 = s("x_0 = #")
    fits = np.array([lu.knn_regress(x, s.truth(x), [x0], 2)[0] for x in np.transpose(s.rows[1:])])
    return s.of_two(not np.isclose(fits.mean(), s.truth(x0)), fits.std() > 1e-9)


@solves("6.7")
def _(s):
    changes = re.findall(r"(multiply|divide) .*? by (\d)", s.text)
    a, b = (int(x) ** (1 if how == "multiply" else -1) for how, x in changes)
    n, k = s("n = #"), np.arange(1, 1000)
    sd = s("near $K = #") / n / 12**0.5
    return str(k[np.argmin(k / (12 * (a * n) ** 2) + (b * sd) ** 2 / k)])


@solves("7.1")
def _(s):
    sizes, risks = s.rows
    assert risks[-1] == risks[-2]
    parts = np.diff([s("variance #"), risks.min(), risks[sizes == s("n = #")].item()])
    return parts[int("**statistical" in s)]


@solves("7.2")
def _(s):
    a, b = (s.series(f"method {name}")[1] for name in "AB")
    assert s.series("method A")[0][0] == s("n = #")
    larger = ["A" if x > y else "B" for x, y in [(a[-1], b[-1]), (np.ptp(a), np.ptp(b))]]
    return "Approximation: {}. Statistical: {}".format(*larger)


@solves("7.3")
def _(s):
    covariance = np.where(np.eye(s("averages #")), 1, s("correlation #")) * s("variance #")
    return covariance.mean()


@solves("7.4")
def _(s):
    n = s("has # evenly")
    assert s("1/# apart") == n
    truth = np.interp(np.arange(n) / n, *s.series("_truth"))

    def shape(k):
        fit = np.convolve(truth, np.ones(k) / k, "valid")
        middle = truth[k // 2 :][: len(fit)]
        gain = fit @ middle / (middle @ middle)
        return "truth's peaks" if gain > 0.05 else "valleys" if gain < -0.05 else "flat"

    (found,) = [each for each in s.choices if shape(int(each[4:])) in s]
    assert np.ptp(truth[: int(found[4:])]) > 1.9  # the window holds a peak and a valley
    return found


@solves("7.5")
def _(s):
    _, chances, truth = s.rows
    return min(chances @ (truth - c) ** 2 for c in np.arange(0, 10, 0.1))


@solves("7.6")
def _(s):
    _, bias, variance, worse_bias, worse_variance = s.rows
    rho, trees = s("correlation #"), 1000
    mean_covariance = (trees + trees * (trees - 1) * rho) / trees**2 * worse_variance
    return s.of_two(*(worse_bias + mean_covariance < bias + variance))


@solves("7.7")
def _(s):
    # With unlimited data only the noises differ: those of the K neighbours, and the new one.
    signs = 2 * np.indices([2] * (s("K = #") + 1)).reshape(s("K = #") + 1, -1) - 1
    return s("MSE) is #") - s("variance #") * np.mean((signs[1:].mean(axis=0) - signs[0]) ** 2)


@solves("8.1")
def _(s):
    x, y = s.rows
    fits = [lu.knn_regress(np.delete(x, i), np.delete(y, i), [x[i]], 1)[0] for i in range(4)]
    return np.mean((y - fits) ** 2)


@solves("8.2")
def _(s):
    (((_, errors, se), _),) = s.calls("errorbar")
    assert min(abs(errors - errors.min() - se)) >= 2  # a whole line of the grid
    ks = np.array(s.panels[0].settings["xticklabels"], dtype=int)
    return ks[errors <= errors.min() + se].max()


@solves("8.3")
def _(s):
    row, subjects, visit, counted, role = s.rows
    scored = role == "score"
    faults = {
        "leaks": any(counted >= visit),
        "not new": set(subjects[scored]) & set(subjects[~scored]),
        "of features": set(row[scored]) & set(s("outcomes of rows #, #, #, #")),
        "of $K$": set(row[scored]) & set(s("error on rows #, #, #, #")),
    }
    (found,) = filter(faults.get, faults)
    return s.choice_with(found)


@solves("8.4")
def _(s):
    counts = s.rows[1]
    assert counts.sum() == s("has # rows")
    return min(1 - counts / counts.sum()) - s("rate is #")


@solves("8.5")
def _(s):
    ours, best = s.series("your $K$")[1], s.series("the best $K$ at each size")[1]
    fall, gap = ours[-10] - ours[-1], ours[-1] - best[-1]
    assert not 0.05 < fall < 0.4 and not 0.05 < gap < 1
    return s.of_two(fall > 0.1, gap > 0.1)


@solves("8.6")
def _(s):
    _, old, new, losses = s.rows
    rows = old.astype(int)
    return np.average(np.repeat(losses, rows), weights=np.repeat(new / old, rows))


@solves("8.7")
def _(s):
    names = np.array([x.split(", ") for x in s.panels[0].settings["yticklabels"]])
    (months, old), (scored_months, new) = s.series("fitted"), s.series("scored")
    old, new = names[old.astype(int)], names[new.astype(int)]
    site, unit = (np.isin(new[:, i], old[:, i]).mean() for i in (0, 1))
    who = {(1, 1): "for known", (1, 0): "for new", (0, 0): "at new"}[site, unit]
    when = {1: "covers", 0: "to come"}[np.mean(scored_months <= months.max())]
    (found,) = [each for each in s.choices if who in each and when in each]
    return found


@solves("9.1")
def _(s):
    return brentq(lambda p: s("alarm costs #") * (1 - p) - s("illness costs #") * p, 0, 1)


@solves("9.2")
def _(s):
    (false,), (found,) = s.series("_" + re.search(r"marked (\w)", s.text)[1])
    prevalence = s("whom #") / 1000
    return 1 / (1 + (1 - prevalence) / prevalence * false / found)


@solves("9.3")
def _(s):
    ill, healthy = s.series("_ill")[0], s.series("_healthy")[0]
    cuts = np.linspace(1, 0, 201)[:, None]
    return np.trapezoid((ill > cuts).mean(axis=1), (healthy > cuts).mean(axis=1))


@solves("9.4")
def _(s):
    said, seen = s.series("_curve")
    too_high = tuple((said > seen)[[1, -2]])
    faults = {(1, 1): "too high", (0, 0): "too low", (0, 1): "0 and 1", (1, 0): "one half"}
    return s.choice_with(faults[too_high])


@solves("9.5")
def _(s):
    p = np.linspace(0.005, 0.995, 100)

    def scores(said, cut, prevalence=0.3):
        ill, healthy, alarm = p / p.sum(), (1 - p) / p.sum(), said > cut
        one, zero = prevalence * ill, (1 - prevalence) * healthy
        return {
            "sensitivity": ill @ alarm,
            "specificity": healthy @ ~alarm,
            "precision": one @ alarm / ((one + zero) @ alarm),
            "share of people with an alarm": (one + zero) @ alarm,
            "AUC": ill @ np.heaviside(said[:, None] - said, 0.5) @ healthy,
            "Brier score": one @ (1 - said) ** 2 + zero @ said**2,
            "log loss": -one @ np.log(said) - zero @ np.log(1 - said),
        }

    cut = s("probability is above #")
    if "who are ill" in s:
        old, new = (scores(p, cut, x / 100) for x in s("from #% to #"))
    elif "replace" in s:
        old, new = scores(p, cut), scores(np.where(p > cut, 1 - 1e-9, 1e-9), cut)
    else:
        old, new = scores(p, cut), scores(p / 2 if "halve" in s else p, s("threshold to #"))
    names = re.search(r"change: the (.*), or the (.*)\?", s.text).groups()
    return s.of_two(*(not np.isclose(old[name], new[name]) for name in names))


@solves("9.6")
def _(s):
    p, said = s("class 1 is #"), s("says #")
    return p * (1 - said) ** 2 + (1 - p) * said**2


@solves("9.7")
def _(s):
    name = "sensitivity" if "sensitivity" in s else "specificity"
    m = s("# ill and # healthy")[name == "specificity"]
    return binom.std(m, s(name + " of #")) / m


@solves("10.1")
def _(s):
    widths, error = s.series("_error")
    return s("use width #") - widths[error.argmax()]


@solves("10.2")
def _(s):
    _, h, new = s.rows
    return new @ np.linalg.lstsq([h], [s("outcome is #")])[0]


@solves("10.3")
def _(s):
    return np.var(np.array([*product([-1, 1], repeat=4)]) * s("deviation #") @ s.rows[1])


@solves("10.4")
def _(s):
    n, p, squares = s("n = #"), s("p = #"), np.full(s("linear in #"), s("^2 = #"))
    rest = squares[p:].sum() + s("has variance #")
    return squares[:p].sum() * (p - n) / p + rest * (p - 1) / (p - n - 1)


@solves("10.5")
def _(s):
    def bends(i):
        return np.sum(abs(np.diff(s.series("_fit", i)[1], 2)) > 1e-9)

    return s.in_order([*map(bends, range(3))])


@solves("10.6")
def _(s):
    n, count = s("to # noisy"), s("degree #" if "degree" in s else "and # other")
    rng = np.random.default_rng(0)
    features, y = np.c_[np.ones(n), rng.normal(size=(n, count))], rng.normal(size=n)
    p, penalty = features.shape[1], s("lambda = #") if "ridge" in s else 0

    def passes(penalty):
        stacked = np.r_[features, penalty**0.5 * np.eye(p)]
        fit = np.linalg.lstsq(stacked, np.r_[y, np.zeros(p)], rcond=None)[0]
        return np.allclose(features @ fit, y)

    if not passes(0):
        return s.choice_with("None")
    count = "Many exist" if p > np.linalg.matrix_rank(features) else "one exists"
    return s.choice_with(f"{count}, {'and' if passes(penalty) else 'but'}")


@solves("10.7")
def _(s):
    first, rest, many = s("gives weight #"), s("and weight #"), 10**9
    shares, counts = np.array([-1, first, rest / many]), np.array([1, 1, many])  # -1: the new one
    assert np.isclose(shares @ counts, 0)
    return s("variance #") * shares**2 @ counts


@solves("11.1")
def _(s):
    rows = np.arange(s("table of #"))
    sizes, errors = s.series("_errors")
    return errors[sizes == np.sum(rows % s("run #-fold") != 0)].item()


@solves("11.2")
def _(s):
    fitted, y, leverage = s("value #"), s("outcome is #"), s("{ii} = #")
    return brentq(lambda z: fitted + leverage * (z - y) - z, -100, 100)


@solves("11.3")
def _(s):
    (((_, low, high), _),) = s.calls("vlines")
    own, expected = s.series(r"$\mathrm{Err}_T$")[1], s.calls("axhline")[0][0][0]
    truth = own if "**conditional" in s else expected
    assert min(*abs(low - truth), *abs(high - truth)) > 0.7
    return np.mean((low < truth) & (truth < high))


@solves("11.4")
def _(s):
    return (1 - np.exp(-1)) * s("out-of-bag error is #")


@solves("11.5")
def _(s):
    lines = dict(zip(s.row_names, s.rows))
    (new,) = lines["MSE on many new rows"][[f"Table {x} is" in s for x in lines["table"]]]
    if "in-sample" in s:
        words = "training $x$"
    else:
        words = {1: "new rows", 2: "two-fold"}[s("tables of # rows") / s("error with # rows")]
    (scores,) = [row for name, row in lines.items() if words in name]
    return np.mean(new - scores)


@solves("11.6")
def _(s):
    df, train = np.transpose([(at[0], float(text)) for (text, at, _), _ in s.calls("annotate")])
    assert np.array_equal([df, train], s.series("_training"))
    assert s("on # rows") != s("variance #")  # or they would cancel
    total = s("on # rows") * train / s("variance #") + 2 * df  # Mallows's own scale
    return f"df = {df[np.isclose(total, total.min())].item():g}"


@solves("11.7")
def _(s):
    side, *names = re.search(r"\*\*(\w+)\*\* on average: (.*), or (.*)\?", s.text).groups()
    n, target = s("table of # rows"), s("with **#**")

    def excess(name):
        if folds := re.match(r"(\d+)-fold", name):
            return 1 / np.count_nonzero(np.arange(n) % int(folds[1])) - 1 / target
        return _estimates()[name] - _expected_mse(round(ROWS * target / n))

    return s.of_two(*(excess(name) * (1 if side == "high" else -1) > 0 for name in names))


# The bootstrap is run in miniature: one neighbour, a few rows, and the truth f(x) = x.
ROWS, SD, REPEATS = 7, 0.1, 20_000


def _tables(rows, seed=0):
    rng = np.random.default_rng([rows, seed])
    x = rng.random((REPEATS, rows))
    return x, rng.normal(x, SD)


def _nearest_mse(x, y, new_x, new_y):
    rows = abs(new_x[:, :, None] - x[:, None]).argmin(axis=2)
    return np.mean((np.take_along_axis(y, rows, axis=1) - new_y) ** 2)


@functools.cache
def _expected_mse(rows):
    return _nearest_mse(*_tables(rows, seed=2), *_tables(1, seed=3))


@functools.cache
def _estimates():
    x, y = _tables(ROWS)
    rows = np.random.default_rng(0).integers(ROWS, size=x.shape)
    bag = np.take_along_axis(x, rows, axis=1), np.take_along_axis(y, rows, axis=1)
    out = (rows != 0).all(axis=1)  # the first row stands for any
    return {
        "the training error": _nearest_mse(x, y, x, y),
        "the naive bootstrap": _nearest_mse(*bag, x, y),
        "the out-of-bag error": _nearest_mse(bag[0][out], bag[1][out], x[out, :1], y[out, :1]),
    }
