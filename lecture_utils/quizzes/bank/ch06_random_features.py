"""Chapter 6: KNN's variance when the features are random."""

import numpy as np

from lecture_utils.knn import knn_regress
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
from lecture_utils.quizzes.patterns import listed, summed, which_of_two, which_panel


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
    d, k, size = pick(rng, [1, 2, 4]), 10 * rng.integers(3, 9), pick(rng, [4, 9, 16])
    term = 12 * size * rng.integers(1, 4)
    factors = {1: size, 2: 1, 4: size**-0.5}
    reasons = {
        factors[1]: "It grows in proportion to $K$ only in one dimension.",
        factors[2]: "The wider ball and the averaging cancel only in two dimensions.",
        factors[4]: r"It falls like $1/\sqrt{K}$ only in four dimensions.",
        1 / size: "Averaging does divide by $K$, but the neighbours also come from farther away.",
    }
    return choice(
        f"""The truth is linear, with $d = {d}$ random feature{"s" * (d > 1)} and a huge training
        set. At an inner point, KNN's design term is {term} (in some small unit) when $K = {k}$.
        About how large is it when $K = {k * size}$?""",
        f"{term * factors[d]:g}",
        {f"{term * factor:g}": why for factor, why in reasons.items()},
        f"""Averaging divides the term by $K$, while a neighbour's squared offset grows like
        $K^{{2/d}}$. So the term is multiplied by ${size}^{{2/{d} - 1}}$.""",
    )


@question("6.4", "Recognise the design from its refits", minutes=2)
def which_design(rng: Rng) -> Variant:
    fixed, noisy = pick(rng, [(True, True), (False, True), (False, False)])
    slope, grid = pick(rng, [-1, 1]), np.linspace(0, 1, 500)
    panel = Panel("$x$", "prediction")

    def design() -> np.ndarray:
        return (np.arange(6) + rng.uniform(0.2, 0.8, 6)) / 6

    def jumps_differ(designs: list[np.ndarray]) -> bool:
        return np.median(np.ptp([(x[1:] + x[:-1]) / 2 for x in designs], axis=0)) > 0.055

    # Loops in place of require, so that the cases stay equally likely.
    designs = [design()] * 3
    while not (fixed or jumps_differ(designs)):
        designs = [design() for _ in range(3)]
    for i, (x, line) in enumerate(zip(designs, [SOLID, DASHED, GREY])):
        y = slope * x
        while noisy and np.min(slope * np.diff(y)) > -0.2:
            y = slope * x + rng.normal(0, 0.25, 6)
        panel.curve(grid, knn_regress(x, y, grid, 1), f"refit {i + 1}", line)
    about_design = (
        "The refits all jump at the same places, so they have the same $x$'s."
        if fixed
        else "The refits jump at different places, so each has its own $x$'s."
    )
    about_noise = (
        "Some steps go against the slope of the truth, which takes noise."
        if noisy
        else "Every step follows the slope of the truth. The refits differ only by their $x$'s."
    )

    def name(is_fixed: bool, is_noisy: bool) -> str:
        return (
            f"A {'fixed' if is_fixed else 'random'} design, with {'' if is_noisy else 'no '}noise"
        )

    return choice(
        f"""The truth is $f(x) = {"-" * (slope < 0)}x$. The figure shows three refits of KNN with
        $K = 1$, each to six points. The SD of the noise is either 0 or 0.25.
        Which simulation most likely made them?""",
        name(fixed, noisy),
        {
            name(a, b): about_noise if a == fixed else about_design
            for a in (True, False)
            for b in (True, False)
        },
        f"{about_design} {about_noise}",
        in_order=True,
        figure=[panel],
        alt="Three staircases of six steps each, from x = 0 to 1.",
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
    biased, varies = rng.integers(2, size=2) == 1
    x0, slope, gap = int(rng.integers(30, 70)), rng.integers(2, 6), rng.integers(1, 4)
    if varies and pick(rng, [True, False]):
        x0 = pick(rng, [0, 100]) if biased else x0
        design = "Every refit draws 200 new $x$'s, uniform from 0 to 100, and there is no noise."
        reasons = [
            "At an end of the range the neighbours always lie on one side, which gives a bias."
            if biased
            else "Random neighbours fall on either side equally often, so there is no bias.",
            "The neighbours' mean changes from one refit to the next, which is variance.",
        ]
    else:
        places = np.array([x0 - gap, x0 + gap]) + biased * pick(rng, [-1, 1]) * 0.5
        design = f"""Every refit has the same $x$'s, and the two nearest to $x_0$ are
        {listed(places, " and ")}. {"The outcomes are noisy" if varies else "There is no noise"}."""
        reasons = [
            f"""The neighbours' mean is always {places.mean():g}, so the average prediction is
            {"not " * int(biased)}the truth at $x_0$.""",
            r"The noise gives a variance of $\sigma^2/2$."
            if varies
            else "With the same $x$'s and no noise, every refit is the same: there is no variance.",
        ]
    return which_of_two(
        f"""The truth is $f(x) = {slope}x$, and we use KNN with $K = 2$ at $x_0 = {x0}$. {design}
        Which is clearly above zero at $x_0$: the squared bias, or the variance?""",
        ["the squared bias", "the variance"],
        [biased, varies],
        reasons,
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
