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
    d, ks = s("d = #"), (s("unit) when $K = #"), s("is it when $K = #"))
    before, after = (lu.neighbor_mean_variance(k, 10**6, d) for k in ks)
    return s.nearest_choice(s("term is #") * after / before)


@solves("6.4")
def _(s):
    steps = np.diff([s.series(f"refit {i}")[1] for i in (1, 2, 3)]) * (-1 if "= -x" in s else 1)
    design = "fixed" if np.all((steps != 0) == (steps[0] != 0)) else "random"
    return f"A {design} design, with {'' if steps.min() < 0 else 'no '}noise"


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
    if "new $x$" in s:
        designs = np.random.default_rng(0).uniform(0, 100, (200, 200))
        fits = np.take_along_axis(designs, abs(designs - x0).argpartition(2)[:, :2], 1).mean(axis=1)
    else:
        fits = np.mean(s("are # and #")) + np.array([-1, 1]) * ("are noisy" in s)
    return s.of_two(abs(fits.mean() - x0) > 0.2, fits.std() > 0.1)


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
    (grid, truth), x = s.series("_truth"), np.linspace(0, 1, s("has # $x$"))
    inner = slice(100, 300, 4)
    fit = weights(x, grid[inner], s("K = #")) @ np.interp(x, grid, truth)
    gain = fit @ truth[inner] / (truth[inner] @ truth[inner])
    return s.choice_with("same places" if gain > 0.1 else "exchanged" if gain < -0.1 else "flat")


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
    x = np.linspace(0, 1, 20)
    a, b = ((weights(x, 0.5, s(k)) ** 2).sum() for k in ("KNN with $K = #", "B uses $K = #"))
    return "The same, and above 0" if a == b else f"Larger for {'A' if a > b else 'B'}"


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
    """Carry out the plan. What changes with the held-out outcomes has seen them."""
    feature, split, screen, tuning = s.text.split(" - ")[1:]
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(20), s("has # visits"))
    rows = np.arange(len(subjects))
    dealt = rows if re.match(r"(The|Each) (visit|row)", split) else subjects
    folds = rng.permutation(dealt.max() + 1)[dealt] % 10
    held, x = folds == 0, rng.normal(size=(len(rows), 30))

    def used_by(step):
        return rows[~held] if "other nine" in step else rows[held] if "that fold" in step else rows

    def carry_out(y):
        # Care in each period answers the outcome of the period before it.
        outcomes = {"before": np.zeros(len(y)), "after": y}
        care = outcomes[re.search(r"(\w+) the visit", feature)[1]][held]
        match = y[used_by(screen)] @ x[used_by(screen)]
        errors = []
        for row in used_by(tuning):
            train = rows[(folds != folds[row]) & ~held]
            votes = y[train[np.argsort(abs(x[train, 0] - x[row, 0]))[:30]]].cumsum()
            errors.append(np.sign(votes) != y[row])
        return {"leaks": care, "of features": match, "of $K$": np.mean(errors, axis=0)}

    y = rng.choice([-1, 1], len(rows))
    first, second = carry_out(y), carry_out(np.where(held, -y, y))
    faults = [name for name in first if not np.array_equal(first[name], second[name])]
    (found,) = faults + ["Subjects"] * bool(np.isin(subjects[held], subjects[~held]).any())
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
    site, unit = re.search(r"covers \d+ (.*?) in one region, with \d+ (\w+)", s.text).groups()
    sites, units, months = np.indices((4, 4, 6)).reshape(3, -1)
    rows = np.c_[sites, 4 * sites + units, months]
    task = re.search(r"\*\*(.*)\*\*", s.text)[1]
    known = ["another region" not in task, f"these {unit}" in task, "next year" not in task]

    def known_in(cut):
        new = [units == 0] * (unit in cut and "all" not in cut) + [sites == 0] * (site in cut)
        new += [months == 5] * ("latest" in cut) + [np.arange(96) % 7 == 0] * ("random" in cut)
        scored, train = np.all(new, axis=0), ~np.any(new, axis=0)
        return [np.isin(column[scored], column[train]).all() for column in rows.T]

    (found,) = [cut for cut in s.choices if known_in(cut) == known]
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
            "AUC": ill @ (said[:, None] > said) @ healthy,
            "Brier score": one @ (1 - said) ** 2 + zero @ said**2,
            "log loss": -one @ np.log(said) - zero @ np.log(1 - said),
        }

    cut = s("alarm above #")
    if "population" in s:
        old, new = (scores(p, cut, x / 100) for x in s("#% are ill to one in which #"))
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
    return f"{binom.std(m, s(name + ' of #')) / m:.3f}"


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
    noise, k = s("variance #"), 1 if "single" in s else 5000 if "sqrt" in s else s("K = #")
    power = s("distance}^{#") if "distance" in s else 0
    away = np.arange(1.0, k + 1) ** -power
    own = np.eye(1, k)[0]
    at_a_point = own if power or "own outcome" in s else away / away.sum()
    train = noise * round(np.sum((own - at_a_point) ** 2), 2)
    test = noise * round(1 + away @ away / away.sum() ** 2, 2)
    return f"Training MSE {train:g}, and test MSE {test:g}"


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
    n, step = s("table of # rows"), re.search(r" - (.*)\. Which", s.text)[1]
    step = step.replace(f"{n + 1} rows", "5 rows").replace(f"{n} rows", "4 rows")
    errors = {
        "conditional": _nearest_mse(OUR_X, OUR_Y, *_tables(1, seed=1)),
        f"with {n} rows": _expected_mse(4),
        "in-sample": 2 * SD**2,
    }
    found = _average_of(re.sub(r"/\d+", "", step))
    (name,) = [name for name, error in errors.items() if np.isclose(found, error, rtol=0.06)] or [
        "fewer rows" for rows in (2, 3) if np.isclose(found, _expected_mse(rows), rtol=0.06)
    ]
    return s.choice_with(name)


# 11.5 and 11.7 are run in miniature: one neighbour, a few rows, and the truth f(x) = x.
SD, REPEATS = 0.04, 20_000
OUR_X = np.array([[0.1, 0.2, 0.3, 0.35]])
OUR_Y = OUR_X + np.array([1, -1, 1, -1]) * SD


@functools.cache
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


def _held_out_mse(x, y, folds):
    """Score the first fold. All the folds have the same average."""
    held = np.arange(x.shape[1]) < max(1, x.shape[1] // folds)
    return _nearest_mse(x[:, ~held], y[:, ~held], x[:, held], y[:, held])


@functools.cache
def _average_of(step):
    if "our $x$" in step:
        y, second = np.random.default_rng(0).normal(OUR_X, SD, (2, REPEATS, 4))
        if "add" in step:
            return _nearest_mse(OUR_X, y, OUR_X, y) + 2 * SD**2
        return _nearest_mse(OUR_X, y, OUR_X, second)
    x, y = _tables(1 if "one new row" in step else int(re.search(r"(\d) rows", step)[1]))
    if "our fit" in step:
        return _nearest_mse(OUR_X, OUR_Y, x, y)
    if "one more" in step:
        return _nearest_mse(x, y, *_tables(1))
    folds = re.search(r"(\d)-fold", step)
    return _held_out_mse(x, y, int(folds[1]) if folds else 2 if "half" in step else x.shape[1])


@solves("11.6")
def _(s):
    df, train = np.transpose([(at[0], float(text)) for (text, at, _), _ in s.calls("annotate")])
    assert np.array_equal([df, train], s.series("_training"))
    total = s("on # rows") * train / s("variance #") + 2 * df  # Mallows's own scale
    return f"df = {df[np.isclose(total, total.min())].item():g}"


@solves("11.7")
def _(s):
    side, *names = re.search(r"\*\*(\w+)\*\* on average: (.*), or (.*)\?", s.text).groups()
    sign = 1 if side == "high" else -1
    return s.of_two(*(sign * (_estimates()[name] / _expected_mse(6) - 1) > 0.1 for name in names))


@functools.cache
def _estimates():
    x, y = _tables(6)
    rows = np.random.default_rng(0).integers(6, size=x.shape)
    bag = np.take_along_axis(x, rows, axis=1), np.take_along_axis(y, rows, axis=1)
    out = (rows != 0).all(axis=1)  # the first row stands for any
    return {
        "the training error": _nearest_mse(x, y, x, y),
        "the naive bootstrap": _nearest_mse(*bag, x, y),
        "the out-of-bag error": _nearest_mse(bag[0][out], bag[1][out], x[out, :1], y[out, :1]),
        "two-fold cross-validation": _held_out_mse(x, y, 2),
    }
