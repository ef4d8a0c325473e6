"""Chapter 2: mean squared error."""

import numpy as np

from lecture_utils.quizzes import (
    Panel,
    Rng,
    Variant,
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
    summed,
    two_tosses,
    which_of_two,
    which_panel,
)


@question("2.1", "Estimate test MSE from a table", minutes=2)
def held_out(rng: Rng) -> Variant:
    used = rng.permutation([True] * 3 + [False] * 4)
    y = rng.integers(5, 16, 7)
    misses = np.where(used, rng.integers(-1, 2, 7), rng.integers(-4, 5, 7))
    rows = {"used to fit": np.where(used, "yes", "no"), "outcome": y, "prediction": y + misses}
    new = misses[~used]
    return number(
        f"""A method was fitted to three of these seven cases, and then predicted all seven.
        {table(rows)} Use the table to estimate the fit's test MSE.""",
        np.mean(new**2),
        f"""Only the four held-out cases can stand for new data. Their misses are ${listed(new)}$,
        so the estimate is $({summed(new**2)})/4$.""",
        slips=[
            (np.mean(misses**2), "That includes the training cases, which the fit has seen."),
            (np.mean(misses[used] ** 2), "That is the training MSE."),
            (np.mean(abs(new)), "Square each miss before you average."),
        ],
    )


@question("2.2", "Where the test MSE lies", minutes=2)
def shape_of_test_mse(rng: Rng) -> Variant:
    ks, noise = np.array([1, 3, 5, 7, 9, 13, 17, 21, 27, 35]), rng.integers(1, 6)
    wave = np.sin(np.linspace(0, rng.uniform(6, 10), 100) + rng.uniform(0, 6.3))
    # Test MSE falls for a level truth, is a U for a wave, and rises for a very rough truth.
    truths = np.array([0 * wave, wave * rng.uniform(2, 4), rng.normal(0, 1.35, 100)]) * noise**0.5
    problems = [knn_curves(truth, float(noise), ks) for truth in truths]
    require(all(2.4 * noise < each["test MSE"][-1] < 3.2 * noise for each in problems[1:]))
    sound, dips, starts_low = (problems[i] for i in rng.permutation(3))
    inverse = pick(rng, [True, False])

    def beside_training(curves: dict[str, np.ndarray], change: np.ndarray) -> Panel:
        x, ticks = (1 / ks, [0.03, 0.1, 0.3, 1]) if inverse else (ks, [1, 3, 10, 30])
        panel = Panel("$1/K$" if inverse else "$K$", "MSE", xscale="log", ylim=(0, 3.4 * noise))
        panel.settings |= {"xticks": ticks, "xticklabels": [f"{tick:g}" for tick in ticks]}
        panel.settings["yticks"] = noise * np.arange(4)
        panel.curve(x, np.full(len(x), noise), "_noise", DOTTED)
        panel.curve(x, curves["training MSE"], "_training", DASHED)
        panel.curve(x, curves["test MSE"] + change, "_test")
        return panel

    dip = (0.55 * noise - dips["test MSE"]) * np.exp(-(np.log(ks / 5) ** 2) / 0.7)
    return which_panel(
        rng,
        """The panels are for three different truths. Each shows KNN's training MSE (dashed) and the
        variance of the noise (dotted). In which panel could the solid curve be KNN's expected
        test MSE?""",
        beside_training(sound, np.zeros(len(ks))),
        {
            beside_training(dips, dip): "It goes below the noise floor, and no test MSE can.",
            beside_training(starts_low, -0.8 * noise / ks): """It is near the floor at $K = 1$. But
            that fit copies one neighbour's noise, so its test MSE is at least twice the floor.""",
        },
        """Test MSE is never below the noise floor. At $K = 1$, where training MSE is 0, it holds
        the neighbour's noise and the new outcome's noise, so it is at least twice the floor.
        It need not be a U: that depends on the truth.""",
        "A dashed curve, a solid curve and a level dotted line, against KNN's setting.",
    )


@question("2.3", "Measure the degrees of freedom", minutes=2)
def degrees_of_freedom(rng: Rng) -> Variant:
    weights, rise = rng.integers(3, 9, 5) / 10, pick(rng, [2, 5, 10])
    before = rng.integers(2, 12, 5)
    rows = {"point $i$": range(1, 6), "before": before, "after": before + rise * weights}
    return number(
        f"""A method's fitted values are weighted sums of five training outcomes. We raise the
        outcome $y_i$ by {rise}, leave the other outcomes as they were, and fit again. The table
        gives the fitted value at $x_i$, before and after. We do this for each point in turn.
        {table(rows)} What are the method's effective degrees of freedom?""",
        weights.sum(),
        f"""$S_{{ii}}$ is how far the fit at $x_i$ moves when $y_i$ moves by 1, so divide each
        change by {rise}. The degrees of freedom are the sum, ${summed(weights)}$.""",
        places=1,
        slips=[
            (rise * weights.sum(), f"The outcomes were raised by {rise}, so divide by {rise}."),
            (weights.mean(), "That is the mean of the weights. The df is their sum."),
        ],
    )


@question("2.4", "Test MSE at one point", minutes=1)
def noise_floor(rng: Rng) -> Variant:
    truth, miss = rng.integers(4, 12), pick(rng, [-3, -2, -1.5, -0.5, 0.5, 1.5, 2, 3])
    sd = pick(rng, [0.5, 1.5, 2, 3])
    return number(
        f"""At a test point the truth is $f(x_0) = {truth}$, and your fit predicts {truth + miss:g}.
        The noise has mean 0 and standard deviation {sd}. What is this fit's test MSE at $x_0$?""",
        miss**2 + sd**2,
        f"""For a fixed fit, test MSE is the squared distance from the truth plus the variance of
        the noise: ${abs(miss)}^2 + {sd}^2$.""",
        slips=[
            (miss**2, "The new outcome has noise too, and its variance must be added."),
            (miss**2 + sd, "Add the variance of the noise, which is the square of its SD."),
            ((abs(miss) + sd) ** 2, "Square first and then add: the cross term has mean 0."),
        ],
    )


@question("2.5", "Underfitting or overfitting?", minutes=1)
def diagnosis(rng: Rng) -> Variant:
    ks, holds = np.arange(1, 62, 2), two_tosses(rng)
    asked = pick(rng, ["overfit", "underfit"])
    panels, reasons = [], []
    for i, inverse in enumerate(rng.permutation([True, False])):
        noise, over = rng.integers(1, 6), holds[i] == (asked == "overfit")
        wave = np.sin(np.linspace(0, rng.uniform(6, 10), 150) + rng.uniform(0, 6.3))
        curves = knn_curves(wave * rng.uniform(1.5, 3) * noise**0.5, float(noise), ks)
        test = curves["test MSE"]
        require(1.8 * noise < test[-1] < 3 * noise)
        poor = np.flatnonzero(test > 1.4 * test.min())
        k = pick(rng, ks[poor[(poor < test.argmin()) == over]])
        x, ticks = (150 / ks, [3, 10, 30, 100]) if inverse else (ks, [1, 3, 10, 30, 60])
        panel = Panel("degrees of freedom" if inverse else "$K$", "MSE", xscale="log")
        panel.settings |= {"xticks": ticks, "xticklabels": [f"{tick:g}" for tick in ticks]}
        panel.settings |= {"ylim": (0, 3 * noise), "title": f"Panel {i + 1}"}
        panel.curve(x, curves["training MSE"], "_training", DASHED)
        panel.curve(x, test, "_test")
        panel.axvline(150 / k if inverse else k, label="_now", **LINES[DOTTED])
        panels.append(panel)
        reasons.append(
            f"In panel {i + 1}, training MSE is far below test MSE, and a less flexible fit would "
            "do better: it overfits."
            if over
            else f"In panel {i + 1}, both scores are high, and a more flexible fit would do "
            "better: it underfits."
        )
    return which_of_two(
        f"""Each panel shows KNN's training MSE (dashed) and test MSE (solid), on its own problem.
        We use the setting at the dotted line. In which panel does KNN **{asked}**?""",
        ["in panel 1", "in panel 2"],
        holds,
        reasons,
        panels,
        "Training MSE and test MSE against KNN's setting, with one setting marked.",
    )


@question("2.6", "A formula or KNN, with ever more data", minutes=2)
def parametric(rng: Rng) -> Variant:
    a, b = rng.integers(2, 10, 2)
    right_form, consistent = two_tosses(rng)
    degree, model = pick(rng, [(1, "$b_0 + b_1 x$"), (2, "$b_0 + b_1 x + b_2 x^2$")])
    truths = [
        (1, f"{a} + {b}x"),
        (1, f"{a} - x/{b}"),
        (2, f"{a} + {b}x^2"),
        (2, f"{a}x - {b}x^2"),
        (3, f"{a}x^3"),
        (4, f"{a}x + {b}x^4"),
    ]
    truth = pick(rng, [text for power, text in truths if (power <= degree) == right_form])
    shrinks = "$K$ grows while $K/n$ shrinks to 0, so KNN approaches the floor."
    growing = {r"K \approx n^{1/2}": shrinks, r"K \approx n^{2/3}": shrinks}
    stuck = {
        f"K = {rng.integers(2, 30)}": "With $K$ fixed, some noise always stays in KNN's average.",
        rf"K \approx n/{rng.integers(2, 6)}": """$K/n$ does not shrink, so some neighbours stay far
        away. KNN keeps missing the truth, above all at the ends.""",
    }
    rule, about_knn = pick(rng, (growing if consistent else stuck).items())
    return which_of_two(
        f"""The truth is $f(x) = {truth}$, with $x$ uniform from 0 to 1, and the outcomes are noisy.
        We fit the formula {model} by least squares, and KNN with ${rule}$. The number of training
        points $n$ grows without limit. Whose test MSE approaches the noise floor?""",
        ["the formula's", "KNN's"],
        [right_form, consistent],
        [
            "Some coefficients make the formula equal to the truth, so it approaches the floor."
            if right_form
            else "The truth has a power of $x$ that the formula lacks. More data cannot add it.",
            about_knn,
        ],
    )


@question("2.7", "Which scores are possible?", minutes=2)
def possible(rng: Rng) -> Variant:
    sd, holds = pick(rng, [0.4, 0.5, 0.6, 3, 4, 5]), two_tosses(rng)
    floor, claims, reasons = sd**2, [], []
    for i, share in enumerate(rng.choice([0.5, 0.6, 0.7, 0.8], 2, replace=False)):
        score = pick(rng, ["training", "test"]) if holds[i] else "test"
        value = floor * (2 - share if holds[i] and score == "test" else share)
        claims.append(f"Claim {i + 1}: “My method's expected {score} MSE is {value:g}.”")
        reasons.append(
            f"Claim {i + 1} is about training MSE, which can go below the floor of {floor:g}."
            if score == "training"
            else f"Claim {i + 1} puts test MSE {'above' if holds[i] else 'below'} the floor, "
            f"${sd}^2 = {floor:g}$, which is {'possible' if holds[i] else 'impossible'}."
        )
    require(any("test" in claim for claim in claims))
    return which_of_two(
        f"""In a regression problem the noise has standard deviation {sd}. Two people each use
        a method of their own.

        - {claims[0]}
        - {claims[1]}

        Which of the claims could be true?""",
        ["claim 1", "claim 2"],
        holds,
        reasons,
    )
