"""Chapter 6: KNN's variance when the features are random."""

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
from lecture_utils.quizzes.format import DASHED, GREY, SOLID
from lecture_utils.quizzes.patterns import listed, summed, two_tosses, which_of_two, which_panel


@question("6.1", "The design term by hand", minutes=3)
def design_term(rng: Rng) -> Variant:
    x0, means = rng.integers(10, 30), rng.integers(-3, 4, 4)
    require(means.sum() == 0 and len(set(means)) >= 3)
    half = rng.integers(1, 4, 4)
    left, right = x0 + means - half, x0 + means + half
    noise, term = pick(rng, [1, 3, 4, 5, 6]), np.mean(means**2)
    rows = {"design": "ABCD", "one neighbour": left, "the other neighbour": right}
    return number(
        f"""The truth is $f(x) = x$, and the noise has variance {noise}. We use KNN with $K = 2$ at
        $x_0 = {x0}$. The training $x$'s are random: there are just four possible designs, all
        equally likely. The table gives the $x$'s of the neighbours. {table(rows)}
        What is the variance of the prediction?""",
        term + noise / 2,
        rf"""The neighbours' mean $\bar X$ is one of {listed(x0 + means)}. Its variance is the
        design term, $({summed(means**2)})/4 = {term:g}$. Add $\sigma^2/K = {noise / 2:g}$.""",
        slips=[
            (noise / 2, "That is the variance in a fixed design. Add the design term."),
            (term, "That is the design term alone. The neighbours' noise adds to it."),
            (term + noise, "The prediction averages two noises, which halves their variance."),
        ],
    )


@question("6.2", "A steeper truth, and more noise", minutes=2)
def steeper(rng: Rng) -> Variant:
    k, slope = pick(rng, [4, 5, 8, 10]), pick(rng, [2, 3, 4])
    term, from_noise = rng.integers(1, 7, 2) / 100
    return number(
        f"""In a random design with $f(x) = x$, KNN with $K = {k}$ has a variance of
        {term + from_noise:g} at an inner point. The noise has variance {k * from_noise:g}. What is
        KNN's variance there if the truth becomes $f(x) = {slope}x$, and all else stays the
        same?""",
        slope**2 * term + from_noise,
        rf"""The noise gives $\sigma^2/K = {from_noise:g}$, so the design term is {term:g}. The
        slope multiplies only the design term, by its square:
        ${slope**2} \times {term:g} + {from_noise:g}$.""",
        slips=[
            (term + from_noise, "In a random design the variance does depend on the truth."),
            (slope**2 * (term + from_noise), "The part that comes from the noise does not change."),
            (slope * term + from_noise, "A variance is multiplied by the square of the slope."),
        ],
    )


@question("6.3", "The design term in d dimensions", minutes=2)
def dimensions(rng: Rng) -> Variant:
    d, size = pick(rng, [(1, 4), (1, 9), (2, 4), (2, 9), (3, 8), (3, 27), (4, 4), (4, 9), (4, 16)])
    k, term = 10 * rng.integers(3, 9), 12 * rng.integers(2, 13)
    factor = size ** (2 / d - 1)
    slips = [
        (1 / size, "Averaging does divide by $K$, but the neighbours also come from farther away."),
        (size ** (2 / d), "The neighbours do come from farther away, but more are averaged."),
        (size, "It grows in proportion to $K$ only in one dimension."),
    ]
    return number(
        f"""The truth is linear, with $d = {d}$ random feature{"s" * (d > 1)} and a huge training
        set. At an inner point, KNN's design term is {term} (in some small unit) when $K = {k}$.
        What is it when $K = {k * size}$, with the same number of training points?
        Use the approximation for large $K$.""",
        term * factor,
        f"""Averaging divides the term by $K$, while a neighbour's squared offset grows like
        $K^{{2/d}}$. So the term is multiplied by ${size}^{{2/{d} - 1}}$.""",
        places=0,
        slips=[(term * wrong, why) for wrong, why in slips if wrong != factor],
    )


@question("6.4", "Recognise the design from its refits", minutes=2)
def which_design(rng: Rng) -> Variant:
    holds, about_design, slope = two_tosses(rng), pick(rng, [True, False]), pick(rng, [-1, 1])
    panels, reasons = [], []
    for i, wanted in enumerate(holds):
        # Without either source of chance, the three refits would be one line.
        other = not wanted or pick(rng, [True, False])
        random, noisy = (wanted, other) if about_design else (other, wanted)
        panel = Panel("$x$", "prediction", title=f"Panel {i + 1}")
        # Loops in place of require, so that the cases stay equally likely.
        while True:
            x = (np.arange(6) + rng.uniform(0.1, 0.9, (3 if random else 1, 6))) / 6
            jumps = (x[:, 1:] + x[:, :-1]) / 2
            if not random or np.ptp(jumps, axis=0).mean() > 0.06:
                break
        for refit, line in enumerate([SOLID, DASHED, GREY]):
            y = truth = slope * x[refit * random]
            while noisy and np.min(slope * np.diff(y)) > -0.2:
                y = truth + rng.normal(0, 0.25, 6)
            steps = np.repeat([0, *jumps[refit * random], 1], 2)[1:-1], np.repeat(y, 2)
            panel.curve(*steps, f"_refit {refit + 1}", line)
        panels.append(panel)
        if about_design and random:
            seen = "the refits jump at different places, so each has its own $x$'s"
        elif about_design:
            seen = "the refits all jump at the same places, so they have the same $x$'s"
        elif noisy:
            seen = "some steps go against the slope of the truth, which takes noise"
        else:
            seen = "every step follows the truth, and the refits differ only by their $x$'s"
        reasons.append(f"In panel {i + 1}, {seen}.")
    asked = "is the **design random**" if about_design else "are the **outcomes noisy**"
    return which_of_two(
        f"""The truth is $f(x) = {"-" * (slope < 0)}x$. Each panel shows three refits of KNN with
        $K = 1$, each to six points. In each panel the design is either fixed or random, and the SD
        of the noise is either 0 or 0.25. In which panel {asked}?""",
        ["in panel 1", "in panel 2"],
        holds,
        reasons,
        panels,
        "Three staircases of six steps each, from x = 0 to 1.",
    )


@question("6.5", "The shape of boundary bias", minutes=2)
def boundary_bias(rng: Rng) -> Variant:
    size, start = rng.integers(2, 6), rng.integers(1, 9)
    n, share = pick(rng, [200, 300, 400, 500]), pick(rng, [0.2, 0.25, 0.3])
    x = np.linspace(0, 1, 101)
    centre = np.clip(x, share / 2, 1 - share / 2)  # of the window of neighbours
    line, valley = centre - x, (centre - 0.5) ** 2 + share**2 / 12 - (x - 0.5) ** 2
    biases = {
        f"{start} + {size}x": size * line,
        f"{start} - {size}x": -size * line,
        f"{start} + {size}(x - 0.5)^2": size * valley,
        f"{start} - {size}(x - 0.5)^2": -size * valley,
    }
    truth = pick(rng, biases)
    bias = biases.pop(truth)

    def showing(curve: np.ndarray) -> Panel:
        panel = Panel("$x_0$", "bias", xticks=[0, 0.5, 1], yticks=[0])
        panel.settings["ylim"] = (-0.6 * size * share, 0.6 * size * share)
        panel.grid(True, axis="y")
        panel.curve(x, curve, "_bias", linewidth=2)
        return panel

    left, right = ("higher" if end > 0 else "lower" for end in bias[[0, -1]])
    at_left = f"Near 0 the neighbours lie to the right, where the truth is {left}."
    at_right = f"Near 1 the neighbours lie to the left, where the truth is {right}."
    return which_panel(
        rng,
        f"""The truth is $f(x) = {truth}$. Each training set has {n} new $x$'s, uniform from 0 to 1.
        Which panel shows the bias (not squared) of KNN with $K = {n * share:g}$?""",
        showing(bias),
        {showing(b): at_left if b[0] * bias[0] < 0 else at_right for b in biases.values()},
        f"The bias is the average prediction minus the truth. {at_left} {at_right}",
        "A curve of bias against the test point, from 0 to 1.",
    )


@question("6.6", "Is it filed under bias or variance?", minutes=2)
def filing(rng: Rng) -> Variant:
    biased, varies = two_tosses(rng)
    x0, slope = rng.integers(20, 70), rng.integers(2, 6)
    spread = rng.permutation(pick(rng, [[-1, 0, 1], [-2, 0, 2], [-1, -1, 2], [-2, 1, 1]]))
    means = x0 + biased * pick(rng, [-2, -1, 1, 2]) + varies * spread
    half = rng.choice(range(1, 7), 3, replace=False)
    rows = {"design": "ABC", "one neighbour": means - half, "the other neighbour": means + half}
    return which_of_two(
        f"""The truth is $f(x) = {slope}x$, and there is no noise. We use KNN with $K = 2$ at
        $x_0 = {x0}$. There are just three possible designs, all equally likely. The table gives the
        $x$'s of the neighbours. {table(rows)}
        Which is above zero at $x_0$: the squared bias, or the variance?""",
        ["the squared bias", "the variance"],
        [biased, varies],
        [
            f"""The average prediction is {slope * means.mean():g}, and the truth is {slope * x0},
            so there is {"a" if biased else "no"} bias.""",
            f"""The three predictions are {listed(slope * means)}, so there is
            {"variance, even without noise" if varies else "no variance, though the design varies"}.
            """,
        ],
    )


@question("6.7", "Where the variance turns upwards", minutes=3)
def turning_point(rng: Rng) -> Variant:
    turn, n = pick(rng, [24, 36, 48, 60]), pick(rng, [1200, 1800, 2400, 3000])
    a, b = rng.permutation([2.0, 3.0]) ** rng.choice([-1, 1], 2)

    def change(factor: float) -> str:
        return f"multiply {{}} by {factor:g}" if factor > 1 else f"divide {{}} by {1 / factor:g}"

    points = "More points bring the neighbours closer, and so move the turn to a larger $K$."
    noise = "More noise makes averaging worth more, and so moves the turn to a larger $K$."
    return choice(
        rf"""With one random feature and $f(x) = x$, KNN's variance at an inner point is about
        $K/(12n^2) + \sigma^2/K$. With $n = {n}$ points it is lowest near $K = {turn}$. We now
        {change(a).format("$n$")}, and {change(b).format("the SD of the noise")}.
        Near which $K$ is the variance lowest now?""",
        f"{turn * a * b:g}",
        {
            f"{turn * b / a:g}": points,
            f"{turn * a / b:g}": noise,
            f"{turn / a / b:g}": f"{points} {noise}",
        },
        r"""The sum is lowest where its two terms are equal, at $K = \sqrt{12}\,n\sigma$. So the
        turn moves in proportion to both $n$ and $\sigma$.""",
    )
