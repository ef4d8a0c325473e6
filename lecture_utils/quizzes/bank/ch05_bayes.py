"""Chapter 5: the Bayes classifier."""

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
from lecture_utils.quizzes.format import DASHED, GREY
from lecture_utils.quizzes.patterns import listed, ruled, summed, which_of_two


@question("5.1", "The Bayes error from a table", minutes=3)
def bayes_error(rng: Rng) -> Variant:
    weights = rng.permutation(pick(rng, [[0.2, 0.3, 0.5], [0.1, 0.3, 0.6], [0.1, 0.4, 0.5]]))
    p = (1 + rng.multinomial(7, rng.dirichlet([1, 1, 1], 3))) / 10
    ranked = np.sort(p)
    require(all(ranked[:, 2] > ranked[:, 1]) and len(set(p.argmax(axis=1))) > 1)
    wrong = 1 - ranked[:, 2]
    rows = {f"$p_{name}(x)$": column for name, column in zip("ABC", p.T)}
    return number(
        f"""A feature takes three values. The table gives how often each occurs, and the true
        probabilities of the classes A, B and C there.
        {table({"$x$": [1, 2, 3], "$P(X = x)$": weights, **rows})} What is the Bayes error?""",
        weights @ wrong,
        f"""At each $x$ the Bayes classifier picks the most probable class, and is wrong with
        probability {listed(wrong)}. Weight these by $P(X = x)$: ${summed(weights * wrong)}$.""",
        slips=[
            (wrong.mean(), "Weight each $x$ by how often it occurs."),
            (weights @ ranked[:, 0], "The rule is wrong when either of the other classes occurs."),
            (1 - (weights @ p).max(), "The rule may pick a different class at each $x$."),
        ],
    )


@question("5.2", "Bayes' theorem, from two densities", minutes=3)
def posterior(rng: Rng) -> Variant:
    densities = (1 + rng.multinomial(6, [[0.55, 0.3, 0.1, 0.05], [0.05, 0.1, 0.3, 0.55]])) / 10
    require(all(densities[0] != densities[1]) and densities.max() <= 0.6)
    prior, cell = pick(rng, [0.1, 0.2, 0.25, 0.3, 0.7, 0.75, 0.8]), rng.integers(4)
    q0, q1 = densities[:, cell]
    panel = ruled("$x$", "density", range(5), np.arange(7) / 10, ylim=(0, 0.65))
    for label, line in enumerate([GREY, DASHED]):
        steps = np.repeat(range(5), 2)[1:-1], np.repeat(densities[label], 2)
        panel.curve(*steps, f"class {label}", line)
    one, zero = prior * q1, (1 - prior) * q0
    return number(
        f"""The figure shows the density of $x$ within each of two classes. The prior probability of
        class 1 is {prior}. What is the probability of class 1, given that $x = {cell + 0.5}$?""",
        one / (one + zero),
        rf"""Multiply each density by its prior. Class 1 has ${prior} \times {q1:g} = {one:g}$, and
        class 0 has ${1 - prior:g} \times {q0:g} = {zero:g}$. Divide the first by their sum.""",
        slips=[
            (q1 / (q0 + q1), "That would be right for equal priors."),
            (one, "Divide by the sum over both classes, so that the probabilities add up to 1."),
        ],
        figure=[panel],
        alt="Two densities, each constant between whole numbers from 0 to 4, on a grid.",
    )


@question("5.3", "Where a poor estimate costs mistakes", minutes=2)
def side_of_half(rng: Rng) -> Variant:
    # How far the truth is from ½, and how far the estimate is on the same side.
    cases = {
        "The estimate is on the other side of ½ from the truth.": (0.12, -0.1),
        "The estimate is far too near ½, but on the right side of it.": (0.44, 0.1),
        "The estimate is far too sure, but on the right side of ½.": (0.1, 0.43),
        "Mistakes are common there, but the Bayes classifier makes them too.": (0.08, 0.16),
    }
    reasons = rng.permutation(list(cases)).tolist()
    gaps = np.array([cases[why] for why in reasons]) + rng.uniform(-0.02, 0.02, (4, 2))
    heights = 0.5 + gaps * rng.choice([-1, 1], (4, 1))
    x = np.linspace(0.5, 4.5, 161)
    eased = np.floor(x) + (1 - np.cos(np.pi * (x % 1))) / 2
    panel = Panel("$x$", "probability of class 1", ylim=(0, 1), yticks=np.arange(5) / 4, xticks=[])
    panel.grid(True, axis="y")
    panel.curve(x, np.interp(eased, [1, 2, 3, 4], heights[:, 0]), "truth", DASHED)
    panel.curve(x, np.interp(eased, [1, 2, 3, 4], heights[:, 1]), "estimate")
    for place, name in enumerate("PQRS", start=1):
        panel.mark(place, name)
    right = f"At {'PQRS'[gaps[:, 1].argmin()]}"
    return choice(
        """A plug-in classifier for two classes uses the estimate in the figure. At which marked
        place is its chance of a mistake higher than that of the Bayes classifier?""",
        right,
        {f"At {name}": why for name, why in zip("PQRS", reasons)},
        f"""Only the side of ½ matters. {right} the two curves are on opposite sides, so the plug-in
        picks the less probable class. At the other three it agrees with the Bayes classifier.""",
        in_order=True,
        figure=[panel],
        alt="The true and the estimated probability of class 1, with places marked P, Q, R and S.",
    )


@question("5.4", "One neighbour, with unlimited data", minutes=3)
def one_neighbour(rng: Rng) -> Variant:
    share = pick(rng, [0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    p = rng.permutation([pick(rng, [0.1, 0.2, 0.3, 0.4]), pick(rng, [0.6, 0.7, 0.8, 0.9])])
    weights = np.array([share, 1 - share])
    bayes, differ = weights @ np.minimum(p, 1 - p), 2 * p * (1 - p)
    return number(
        f"""There are two classes, and $x$ is uniform from 0 to 1. Class 1 has probability {p[0]}
        where $x < {share}$, and {p[1]} elsewhere. What does the test error of KNN with $K = 1$
        approach, as the training set grows without limit?""",
        weights @ differ,
        f"""The neighbour's label and the new label are two tosses of the same coin. They differ
        with probability $2p(1 - p)$, which is {differ[0]:g} in the first part and {differ[1]:g} in
        the second. Weight these by {share} and {1 - share:g}.""",
        slips=[
            (bayes, "That is the Bayes error. One neighbour's label stays noisy, however near."),
            (2 * bayes, "Twice the Bayes error is only an upper limit."),
        ],
    )


@question("5.5", "Does variance harm or help?", minutes=2)
def harm_or_help(rng: Rng) -> Variant:
    p = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], 2, replace=False)
    ones = rng.choice([10, 20, 30, 35, 65, 70, 80, 90], 2, replace=False)
    best, usual = (p > 0.5).astype(int), (ones > 50).astype(int)
    effect = pick(rng, ["harm", "help"])
    rows = {
        "place": "PQ",
        "true probability of class 1": p,
        "% of refits that predict class 1": ones,
    }
    return which_of_two(
        f"""There are two classes, 0 and 1. A method is refitted on very many training sets.
        {table(rows)} In the decomposition of 0-1 loss, where does variance **{effect}**?""",
        ["at P", "at Q"],
        list((best == usual) == (effect == "harm")),
        [
            f"""At {name} the Bayes rule predicts {b}, and the usual prediction is {u}. A refit that
            differs from the usual one picks the {"less" if b == u else "more"} probable class, so
            variance {"harms" if b == u else "helps"}."""
            for name, b, u in zip("PQ", best, usual)
        ],
    )


@question("5.6", "What sets the Bayes error?", minutes=2)
def overlap(rng: Rng) -> Variant:
    ratios = rng.choice([0.5, 1, 1.5, 2, 2.5, 3, 4], 4, replace=False)
    sds = rng.choice([2, 4, 6, 8, 10, 20], 4, replace=False)
    gaps, sizes = ratios * sds, rng.choice([50, 200, 500, 1000, 5000], 4, replace=False)
    sign, word = pick(rng, [(1, "lowest"), (-1, "highest")])
    best = np.argmax(sign * ratios)
    lures = {
        "The distance alone does not decide.": np.argmax(sign * gaps),
        "The SD alone does not decide.": np.argmin(sign * sds),
    }
    require(best not in lures.values())
    lures["The Bayes error does not depend on the training set."] = np.argmax(sign * sizes)
    rows = {
        "problem": "ABCD",
        "distance between the centres": gaps,
        "SD of each class": sds,
        "training points": sizes,
    }
    return choice(
        f"""Each of four problems has one feature, and two equally likely normal classes.
        {table(rows)} Which problem has the **{word}** Bayes error?""",
        f"Problem {'ABCD'[best]}",
        {
            f"Problem {name}": " ".join(why for why, at in lures.items() if at == i)
            + f" Its centres are {ratios[i]:g} SD apart, and those of {'ABCD'[best]} are "
            f"{ratios[best]:g} SD apart."
            for i, name in enumerate("ABCD")
        },
        f"""The overlap depends on the distance divided by the SD: {listed(ratios)}. A larger ratio
        gives a lower Bayes error. The training set plays no part.""",
        in_order=True,
    )


@question("5.7", "The cost of another threshold", minutes=3)
def other_threshold(rng: Rng) -> Variant:
    p = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], 5, replace=False)
    threshold = pick(rng, [0.15, 0.25, 0.75, 0.85])
    changed = (p > threshold) != (p > 0.5)
    require(changed.sum() == 2)
    widths = 1 + rng.multinomial(5, [0.2] * 5)
    edges, shares = np.cumsum([0, *widths]), widths / 10
    extra = (shares * abs(2 * p - 1))[changed]
    panel = ruled("$x$", "true $p_1(x)$", range(11), np.arange(11) / 10, ylim=(0, 1))
    panel.curve(np.repeat(edges, 2)[1:-1], np.repeat(p, 2), "_truth", linewidth=2)
    return number(
        f"""There are two classes, and $x$ is uniform from 0 to 10. A rule predicts class 1 wherever
        the true $p_1(x)$ in the figure is above {threshold}, and class 0 elsewhere.
        By how much is its test error higher than the Bayes error?""",
        extra.sum(),
        f"""The rule differs from the Bayes rule only on the steps where $p_1$ is
        {listed(p[changed], " and ")}. There its chance of a mistake is higher by $|2p_1 - 1|$. They
        hold {listed(shares[changed], " and ")} of the points, so the total is
        ${summed(extra)}$.""",
        slips=[
            (
                shares[changed].sum(),
                "That is how often the rules differ. Either can be wrong there.",
            ),
            (shares @ np.where(p > threshold, 1 - p, p), "Now subtract the Bayes error."),
        ],
        figure=[panel],
        alt="The probability of class 1, as five level steps, on a grid.",
    )
