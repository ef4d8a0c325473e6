"""Chapter 3: bias and variance."""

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
from lecture_utils.quizzes.patterns import (
    knn_curves,
    listed,
    nearest,
    ruled,
    summed,
    two_tosses,
    which_of_two,
)


@question("3.1", "Bias and variance from four predictions", minutes=2)
def four_predictions(rng: Rng) -> Variant:
    centre, spread = rng.integers(6, 15), rng.integers(-4, 5, 4)
    require(spread.sum() == 0 and len(set(spread)) == 4)
    bias, noise = pick(rng, [-4, -3, -2, 2, 3, 4]), rng.integers(1, 6)
    variance = np.mean(spread**2)
    return number(
        f"""Depending on the training set, a method's prediction at $x_0$ is one of
        {listed(centre + spread)}. These four are equally likely, and there are no others. The truth
        is $f(x_0) = {centre - bias}$, and the noise has variance {noise}.
        What share of the test MSE at $x_0$ is the method's **variance**, as a number from 0 to
        1?""",
        variance / (bias**2 + variance + noise),
        f"""The average prediction is {centre}, so the squared bias is {bias**2}. The variance is
        the spread about that average, $({summed(spread**2)})/4 = {variance:g}$. With the noise, the
        test MSE is {bias**2 + variance + noise:g}. Divide the variance by that.""",
        slips=[
            (variance / (bias**2 + variance), "The test MSE includes the noise too."),
            (
                (variance + bias**2) / (bias**2 + variance + noise),
                "Variance is the spread about the average prediction, and not about the truth.",
            ),
        ],
    )


@question("3.2", "See bias and variance in refits", minutes=2)
def clouds(rng: Rng) -> Variant:
    truth = rng.integers(10, 20)
    cases = [(b, v) for b in ("lower", "higher") for v in ("lower", "higher")]
    cases = [cases[i] for i in rng.permutation(4)]
    offset, sd = {"lower": 0.5, "higher": 5.5}, {"lower": 0.35, "higher": 2.2}
    names = ["ours", "A", "B", "C", "D"]
    panel = Panel("prediction at $x_0$", "method", yticks=range(5), yticklabels=names)
    panel.axvline(truth, label="truth", **LINES[DASHED])
    for row, (bias, spread) in enumerate([(2.8, 1.0), *((offset[b], sd[v]) for b, v in cases)]):
        noise = np.linspace(-1.6, 1.6, 15) + rng.normal(0, 0.12, 15)
        x = truth + pick(rng, [-1, 1]) * bias + spread * (noise - noise.mean())
        panel.dots(x, row + rng.uniform(-0.2, 0.2, 15), f"_{names[row]}", markersize=2.5)
    panel.invert_yaxis()
    wanted = rng.integers(4)
    seen = {
        f"Method {name}": f"""Compared with ours, the centre of {name} is
        {"nearer to" if b == "lower" else "farther from"} the truth ({b} squared bias), and its dots
        are {"less" if v == "lower" else "more"} spread out ({v} variance)."""
        for name, (b, v) in zip("ABCD", cases)
    }
    right = list(seen)[wanted]
    return choice(
        f"""Five methods were each refitted on 15 training sets. Each dot is one prediction at
        $x_0$. Which method has a **{cases[wanted][0]}** squared bias than ours, and also
        a **{cases[wanted][1]}** variance?""",
        right,
        seen,
        seen[right],
        in_order=True,
        figure=[panel],
        alt="Five rows of dots, for our method and methods A to D, and a line at the truth.",
    )


@question("3.3", "The exact test MSE of KNN", minutes=3)
def knn_exactly(rng: Rng) -> Variant:
    x = np.sort(rng.choice(range(1, 13), 6, replace=False))
    query, noise = rng.integers(3, 11), pick(rng, [3, 6, 9, 12])
    require(query not in x)
    valley = rng.integers(4, 10)
    truth, target = 2 * abs(x - valley) + 1, 2 * abs(query - valley) + 1
    rows = nearest(abs(x - query), 3, gap=1)
    require(truth[rows].sum() % 3 == 0)
    bias = truth[rows].mean() - target
    return number(
        f"""A fixed design has six training $x$'s. The table gives the truth at each of them.
        {table({"$x$": x, "$f(x)$": truth})} The noise has variance {noise}, and
        $f({query}) = {target}$. What is the expected test MSE of KNN with $K = 3$
        at $x_0 = {query}$?""",
        bias**2 + noise / 3 + noise,
        rf"""The neighbours are at {listed(x[rows])}, where the truth averages
        {truth[rows].mean():g}. So the squared bias is {bias**2:g}. Add the variance,
        $\sigma^2/K = {noise / 3:g}$, and the noise, {noise}.""",
        places=0,
        slips=[
            (bias**2 + noise, r"The neighbours' outcomes are noisy too: add $\sigma^2/K$."),
            (bias**2 + noise / 3, "The new outcome has its own noise, which must be added."),
            (noise / 3 + noise, "The truth at the neighbours does not average to $f(x_0)$."),
        ],
    )


@question("3.4", "Name the curves", minutes=2)
def five_curves(rng: Rng) -> Variant:
    ks, noise = np.arange(1, 42, 2), rng.integers(1, 6)
    wave = np.sin(np.linspace(0, rng.uniform(6, 10), 100) + rng.uniform(0, 6.3))
    curves = knn_curves(wave * rng.uniform(1.5, 3) * noise**0.5, float(noise), ks)
    require(1.2 * noise < curves["squared bias"][-1] < 1.9 * noise)
    inverse = pick(rng, [True, False])
    x, ticks = (1 / ks, [0.03, 0.1, 0.3, 1]) if inverse else (ks, [1, 3, 10, 30])
    panel = Panel("$1/K$" if inverse else "$K$", "", xscale="log")
    panel.settings |= {"xticks": ticks, "xticklabels": [f"{tick:g}" for tick in ticks]}
    names = rng.permutation(list(curves)).tolist()
    for i, name in enumerate(names):
        panel.curve(x, curves[name], f"curve {i + 1}", i)
    panel.axhline(noise, label="noise", **LINES[DOTTED])
    signs = {
        "variance": r"is $\sigma^2/K$, so it equals the noise at $K = 1$ and then falls",
        "test MSE": "is the only curve that always stays above the noise",
        "squared bias": "stays near 0 for small $K$, while the neighbours are still close",
        "training MSE": "is 0 at $K = 1$, and for large $K$ it comes close to the test MSE",
    }
    seen = {f"Curve {i + 1}": f"That is the {n}, which {signs[n]}." for i, n in enumerate(names)}
    wanted = pick(rng, ["squared bias", "training MSE"])
    return choice(
        f"""The four curves are KNN's squared bias, variance, training MSE and test MSE, in a fixed
        design. The dotted line is the variance of the noise. Which curve is the **{wanted}**?""",
        f"Curve {names.index(wanted) + 1}",
        seen,
        f"The {wanted} {signs[wanted]}.",
        in_order=True,
        figure=[panel],
        alt="Four numbered curves against KNN's setting, and a level line for the noise.",
    )


@question("3.5", "What moves the bias, and what the variance?", minutes=2)
def what_moves(rng: Rng) -> Variant:
    levels = np.array([[3, 5, 9], [41, 81, 161], [1, 2, 3], [1, 4, 7], [2, 5, 8]])
    holds, (sign, word) = two_tosses(rng), pick(rng, [(1, "higher"), (-1, "lower")])
    while True:  # until two changes give that answer, and do not pull the bias both ways
        start, steps = rng.integers(3, size=5), rng.permutation([0, 0, 0, *rng.integers(1, 3, 2)])
        before, after = levels[range(5), start], levels[range(5), (start + steps) % 3]
        k, n, _, _, c = np.sign(after - before)
        pulls, (old, new) = {k, -n, c} - {0}, (x[2] ** 2 / x[0] for x in (before, after))
        if len(pulls) < 2 and [sign in pulls, sign * (new - old) > 0] == holds:
            break
    causes = [
        ["", "A larger $K$ reaches farther from $x_0$.", "A smaller $K$ stays nearer to $x_0$."][k],
        ["", "More points bring the neighbours closer.", "Fewer points spread the neighbours."][n],
        ["", "A larger $c$ bends the truth more.", "A smaller $c$ bends the truth less."][c],
        ["The squared bias stays.", "So the squared bias rises.", "So the squared bias falls."][
            sum(pulls)
        ],
    ]
    names = ["$K$", "$n$", "SD of the noise", "$a$", "$c$"]
    return which_of_two(
        f"""The truth is $f(x) = a + cx^2$. KNN is fitted to $n$ fixed $x$'s, evenly spaced from
        $-1$ to 1, with noisy outcomes. We change two things.
        {table({"setting": names, "before": before, "after": after})}
        At $x_0 = 0$, which is now **{word}** than it was before: the squared bias, or the
        variance?""",
        ["the squared bias", "the variance"],
        holds,
        [
            " ".join(["Neither $a$ nor the noise affects the bias.", *filter(None, causes)]),
            rf"""The variance is $\sigma^2/K$: ${before[2] ** 2}/{before[0]}$ before, and
            ${after[2] ** 2}/{after[0]}$ after.""",
        ],
    )


@question("3.6", "Shrink an unbiased prediction", minutes=3)
def shrinkage(rng: Rng) -> Variant:
    truth, variance, noise = rng.integers(2, 6), rng.integers(2, 10), rng.integers(1, 5)
    c = pick(rng, [0.5, 0.6, 0.7, 0.8])
    bias, left = (1 - c) * truth, c**2 * variance
    return number(
        f"""A prediction at $x_0$ is unbiased, and has variance {variance}. The truth is
        $f(x_0) = {truth}$, and the noise has variance {noise}. We shrink the prediction, by
        multiplying it by {c}. What is the test MSE of the shrunk prediction?""",
        bias**2 + left + noise,
        rf"""The average prediction becomes {c * truth:g}, so the squared bias is {bias**2:g}. The
        variance becomes ${c}^2 \times {variance} = {left:g}$. Add these and the noise, {noise}.
        Before shrinking, the test MSE was {variance + noise}.""",
        slips=[
            (bias**2 + c * variance + noise, f"The variance is multiplied by the square of {c}."),
            (left + noise, "Shrinking also moves the average prediction, which adds bias."),
            (bias**2 + left, "The test MSE includes the noise too."),
        ],
    )


@question("3.7", "The lowest test MSE, from its parts", minutes=2)
def trade_off(rng: Rng) -> Variant:
    bias = np.sort(rng.choice(13, 6, replace=False))[::-1]
    variance = np.sort(rng.choice(range(1, 13), 6, replace=False))
    df, total, noise = np.arange(2, 14, 2), bias + variance, rng.integers(2, 8)
    best, crossing = nearest(total, 1, gap=1)[0], nearest(abs(bias - variance), 1, gap=1)[0]
    require(0 < best < 5)
    panel = ruled("degrees of freedom", "", df, range(13))
    panel.curve(df, bias, "squared bias", DASHED, marker="s", markerfacecolor="white")
    panel.curve(df, variance, "variance", marker="o", markersize=4)
    return number(
        f"""The figure shows a method's squared bias and variance at six settings. The noise has
        variance {noise}. What is the lowest test MSE among these six settings?""",
        total[best] + noise,
        f"""Squared bias plus variance is {listed(total)}. The lowest is at {df[best]} degrees of
        freedom, which is not where the curves cross. Add the noise, {noise}.""",
        places=0,
        slips=[
            (total[crossing] + noise, "The sum need not be lowest where the two curves cross."),
            (total[best], "The test MSE includes the noise too."),
        ],
        figure=[panel],
        alt="Squared bias falls and variance rises over six settings, on a grid of whole numbers.",
    )
