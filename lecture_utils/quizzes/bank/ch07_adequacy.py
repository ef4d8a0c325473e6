"""Chapter 7: adequacy and stability."""

import numpy as np

from lecture_utils.quizzes import (
    Panel,
    Rng,
    Variant,
    choice,
    number,
    pick,
    question,
    require,
    table,
)
from lecture_utils.quizzes.format import DASHED, DOTTED, LINES
from lecture_utils.quizzes.patterns import summed, which_of_two


@question("7.1", "Split a risk in three", minutes=2)
def split(rng: Rng) -> Variant:
    noise, approximation = rng.integers(2, 9, 2) / 10
    sizes = np.array([20, 50, 100, 10_000, 100_000])
    statistical = np.round(rng.integers(10, 30) / sizes, 2)
    risks, column = noise + approximation + statistical, rng.integers(3)
    parts = {"approximation error": approximation, "statistical error": statistical[column]}
    wanted, other = rng.permutation(list(parts))
    return number(
        f"""The table gives a method's risk (its expected test MSE) with $n$ training points. The
        noise has variance {noise}. {table({"$n$": [f"{n:,}" for n in sizes], "risk": risks})}
        What is the method's **{wanted}** at $n = {sizes[column]}$?""",
        parts[wanted],
        rf"""The risk levels off at $F_\infty = {risks[-1]:g}$, and the Bayes risk is the noise. So
        the approximation error is ${risks[-1]:g} - {noise}$ at every $n$, and the statistical error
        here is ${risks[column]:g} - {risks[-1]:g}$.""",
        slips=[
            (parts[other], f"That is the {other}."),
            (risks[column] - noise, "That is the sum of the approximation and statistical errors."),
            (risks[-1], "That is the risk with unlimited data, which includes the noise."),
        ],
    )


@question("7.2", "Compare two methods' risks against n", minutes=2)
def two_methods(rng: Rng) -> Variant:
    floor, start = rng.integers(1, 4), pick(rng, [10, 20, 50])
    n = np.geomspace(start, 1000 * start, 60)
    approximation = rng.permutation([rng.uniform(0.4, 0.9), rng.uniform(1.7, 2.3)])
    statistical = rng.permutation([rng.uniform(0.7, 1.1), rng.uniform(2.8, 3.5)])
    ticks = start * 10 ** np.arange(4)
    panel = Panel("training points $n$", "risk", xscale="log", xticks=ticks, ylim=(0, floor + 6.2))
    panel.settings["xticklabels"] = [f"{tick:,}" for tick in ticks]
    panel.grid(True, axis="y")
    for i, name in enumerate("AB"):
        panel.curve(n, floor + approximation[i] + statistical[i] * start / n, f"method {name}", i)
    panel.axhline(floor, label="Bayes risk", **LINES[DOTTED])
    limited, unsteady = "AB"[approximation.argmax()], "AB"[statistical.argmax()]
    level = f"Method {limited} levels off higher, so it has the larger approximation error."
    fall = f"Method {unsteady} has farther to fall, so it has the larger statistical error."
    return choice(
        f"""At $n = {start}$, which method has the larger approximation error, and which has the
        larger statistical error?""",
        f"Approximation: {limited}. Statistical: {unsteady}",
        {
            f"Approximation: {a}. Statistical: {s}": fall if a == limited else level
            for a in "AB"
            for s in "AB"
        },
        f"{level} {fall}",
        in_order=True,
        figure=[panel],
        alt="The risks of methods A and B against n, above a level line for the Bayes risk.",
    )


@question("7.3", "The variance of a forest", minutes=2)
def forest_variance(rng: Rng) -> Variant:
    v, trees = rng.integers(2, 10), pick(rng, [4, 5, 10, 20])
    rho = pick(rng, [0.2, 0.3, 0.4, 0.5, 0.6])
    return number(
        f"""A forest averages {trees} trees. At $x_0$ each tree's prediction has variance {v}, and
        any two of them have correlation {rho}. What is the variance of the forest's prediction?""",
        rho * v + (1 - rho) * v / trees,
        rf"""The trees share $\rho v = {rho * v:g}$, which averaging cannot remove. Only the rest,
        {(1 - rho) * v:g}, is divided by {trees}. Add the two.""",
        slips=[
            (v / trees, "That would be right for independent trees."),
            (rho * v, "That is the limit with infinitely many trees."),
        ],
    )


@question("7.4", "KNN's average fit to a wave", minutes=3)
def wave(rng: Rng) -> Variant:
    periods, per_period = rng.integers(6, 10), pick(rng, [12, 16, 20, 24, 28, 32, 40])
    # Each shape, with the windows that give it, in periods. None is shorter than a period, or
    # "the smallest K follows the truth best" would be enough.
    shapes: dict[str, list[float]] = {
        "a wave with its peaks at the truth's peaks": [2.5, 4.5],
        "a flat line": [2, 3, 4],
        "a wave with its peaks at the truth's valleys": [1.5, 3.5],
    }
    causes = [
        "On a peak, the whole periods cancel, and an upper half is left",
        "Whole periods cancel, wherever the window is",
        "On a peak, the whole periods cancel, and a lower half is left",
    ]
    asked = pick(rng, shapes)
    right = pick(rng, shapes[asked])
    others = [span for shape, spans in shapes.items() if shape != asked for span in spans]
    seen = {
        span: f"The window is {span:g} times as long as a period. {cause}, giving {shape}."
        for (shape, spans), cause in zip(shapes.items(), causes)
        for span in spans
    }
    x = np.linspace(0, 1, 400)
    panel = Panel("$x$", "$f(x)$")
    panel.curve(x, np.sin(2 * np.pi * periods * x), "_truth", DASHED)
    return choice(
        f"""The figure shows the truth. Each training set has {periods * per_period} evenly spaced
        $x$'s, 1/{periods * per_period} apart. Look at KNN's average fit, away from the ends.
        Which $K$ makes it **{asked}**? Even a very low wave counts as a wave.""",
        f"K = {right * per_period:g}",
        {
            f"K = {span * per_period:g}": seen[span]
            for span in sorted([right, *rng.choice(others, 3, replace=False)])
        },
        f"There are {periods} periods, so each holds {per_period} points. {seen[right]}",
        in_order=True,
        figure=[panel],
        alt=f"A sine wave with {periods} periods between x = 0 and 1.",
    )


@question("7.5", "Train a constant on a distribution", minutes=3)
def on_a_distribution(rng: Rng) -> Variant:
    weights = rng.permutation(pick(rng, [[0.2, 0.3, 0.5], [0.1, 0.3, 0.6], [0.2, 0.2, 0.6]]))
    truth, noise = rng.choice(11, 3, replace=False), rng.integers(1, 5)
    mean = round(weights @ truth)
    require(np.isclose(mean, weights @ truth))
    terms = weights * (truth - mean) ** 2
    return number(
        f"""A feature takes three values, and the noise has variance {noise}.
        {table({"$x$": [1, 2, 3], "$P(X = x)$": weights, "$f(x)$": truth})}
        A method ignores $x$, and predicts the mean of its training outcomes.
        What is its approximation error, under squared error?""",
        terms.sum(),
        f"""On the distribution itself, it predicts the weighted mean of the truth, {mean}. Its risk
        is then the noise plus the weighted squared misses, ${summed(terms)}$. The approximation
        error is the part above the noise.""",
        places=1,
        slips=[
            (terms.sum() + noise, "That is the risk with unlimited data. Subtract the Bayes risk."),
            (truth.var(), "Weight each $x$ by its probability, in the fit and in the risk."),
        ],
    )


@question("7.6", "Where does the forest beat one tree?", minutes=4)
def forest_or_tree(rng: Rng) -> Variant:
    bias, variance = rng.integers(1, 4, 2), rng.integers(3, 9, 2)
    worse_bias, worse_variance = bias + rng.integers(1, 6, 2), rng.choice([10, 15, 20], 2)
    rho = pick(rng, [0.1, 0.2, 0.3, 0.4])
    forest, ordinary = worse_bias + rho * worse_variance, bias + variance
    # The forest has the lower variance and the higher bias, so neither alone settles it.
    require(all(abs(forest - ordinary) >= 1) and all(rho * worse_variance < variance))
    rows = {
        "problem": "AB",
        "ordinary tree: squared bias": bias,
        "ordinary tree: variance": variance,
        "one tree of the forest: squared bias": worse_bias,
        "one tree of the forest: variance": worse_variance,
    }
    return which_of_two(
        f"""A random forest averages a huge number of trees, and any two of them have
        correlation {rho}. We compare it with one ordinary tree, on two problems. {table(rows)}
        On which problem does the whole forest have a lower test MSE than the ordinary tree?""",
        ["on A", "on B"],
        list(forest < ordinary),
        [
            rf"""On {name}, the forest keeps its trees' squared bias and the variance that they
            share: ${worse_bias[i]} + {rho} \times {worse_variance[i]} = {forest[i]:g}$,
            against {ordinary[i]} for the ordinary tree."""
            for i, name in enumerate("AB")
        ],
    )


@question("7.7", "KNN's two errors at a fixed K", minutes=2)
def knn_limit(rng: Rng) -> Variant:
    k, noise, n = pick(rng, [2, 4, 5, 10]), rng.integers(2, 10), 10 * rng.integers(3, 10)
    approximation, statistical = noise / k, rng.integers(1, 16) / 10
    risk = noise + approximation + statistical
    return number(
        f"""The truth is a smooth curve, and the noise has variance {noise}. Our method is KNN with
        $K = {k}$, for every size of training set. With {n} random training
        points its risk (its expected test MSE) is {risk:g}. What is its statistical error?""",
        statistical,
        rf"""With unlimited data the neighbours lie at $x_0$, but there are still only {k} noises to
        average. So the approximation error is $\sigma^2/K = {approximation:g}$. The statistical
        error is the rest: ${risk:g} - {noise} - {approximation:g}$.""",
        slips=[
            (risk - noise, "Unlimited data removes the bias, but not the mean of $K$ noises."),
            (approximation, "That is the approximation error, which unlimited data leaves."),
            (risk - approximation, "Subtract the noise too: it is the Bayes risk."),
        ],
    )
