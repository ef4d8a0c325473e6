"""Chapter 10: double descent."""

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
from lecture_utils.quizzes.patterns import in_which_order, listed, summed


@question("10.1", "The peak and the sample size", minutes=2)
def peak(rng: Rng) -> Variant:
    ticks = pick(rng, [2, 3, 4, 5]) * 2 ** np.arange(8)
    n = ticks[rng.integers(3, 5)]
    width = n + 10 * rng.integers(2, 9) + rng.integers(1, 10)
    widths = np.union1d(np.geomspace(ticks[0], ticks[-1], 200), [n])
    ratio = widths / n
    nearness = np.minimum(ratio, 1) / (abs(1 - ratio) + 0.01)
    error = 0.1 * (1 + nearness + rng.uniform(0.3, 0.9) * (ratio > 1)) + (ticks[0] / widths) ** 2
    panel = Panel("width $p$", "median test MSE", xscale="log", yscale="log", xticks=ticks)
    panel.settings["xticklabels"] = [*map(str, ticks)]
    panel.grid(True, axis="x")
    panel.curve(widths, error, "_error")
    return number(
        f"""The figure shows minimum-norm least squares on random features, for your training set.
        You decide to use width {width}, and then collect more points. How many **more** training
        points would give that model its worst test MSE?""",
        width - n,
        f"""The peak is at the interpolation threshold, $p = n$, so you now have {n} points. The
        model of width {width} reaches its threshold at {width} points. More data can hurt.""",
        places=0,
        slips=[
            (width, f"That is the total. The peak shows that you already have {n} points."),
            (0, "More data need not help: it moves the peak towards your width."),
        ],
        figure=[panel],
        alt="Test MSE against the width: it falls, rises to a sharp peak, and falls again.",
    )


@question("10.2", "The shortest solution", minutes=3)
def minimum_norm(rng: Rng) -> Variant:
    h, new = rng.integers(1, 4, 3), rng.integers(0, 5, 3)
    scale = pick(rng, [2, 3, 4])
    y = scale * (h @ h)
    return number(
        rf"""The model is $\beta_1 h_1 + \beta_2 h_2 + \beta_3 h_3$. There is only one training
        point, and its outcome is {y}.
        {table({"feature": ["$h_1$", "$h_2$", "$h_3$"], "training point": h, "new point": new})}
        What does minimum-norm least squares predict at the new point?""",
        scale * (h @ new),
        rf"""The shortest $\beta$ that fits is a multiple of the training point's features,
        $c\,({listed(h)})$. It fits when ${h @ h}c = {y}$, so $\beta = ({listed(scale * h)})$.
        The prediction is ${summed(scale * h * new)}$.""",
        places=0,
        slips=[
            (
                y / h.sum() * new.sum(),
                "Equal coefficients fit the point, but are not the shortest.",
            ),
            (y, "That copies the training outcome, as 1-NN would."),
        ],
    )


@question("10.3", "Variance from the weights", minutes=2)
def weights(rng: Rng) -> Variant:
    w = rng.integers(-6, 7, 4) / 2
    require(w.sum() == 1 and all(w != 0) and w.min() < 0)
    sd = pick(rng, [0.5, 2, 3])
    return number(
        rf"""A network's prediction at $x_0$ is $\sum_i w_i Y_i$, with these fixed weights.
        {table({"$i$": range(1, 5), "$w_i$": w})} The training outcomes have independent noise with
        standard deviation {sd}. What is the variance of the prediction?""",
        sd**2 * (w @ w),
        rf"""The variance is $\sigma^2 \sum_i w_i^2 = {sd**2} \times ({summed(w**2)})$. The weights
        add up to 1, but large weights of opposite signs amplify the noise.""",
        slips=[
            (sd**2, "Square each weight before you add. Independent noises do not cancel."),
            (sd**2 / 4, "That would be right for four equal weights."),
            (sd * (w @ w), "Multiply by the variance of the noise, the square of its SD."),
        ],
    )


@question("10.4", "The exact test MSE of a wide model", minutes=4)
def exact(rng: Rng) -> Variant:
    n, times = pick(rng, [10, 20, 30, 40]), pick(rng, [2, 4, 5])
    p, left_out, noise = n * times, 10 * rng.integers(1, 6), rng.integers(1, 4)
    b, r = p / 10, left_out / 10 + noise

    def risk(rest: float) -> float:
        return b * (1 - n / p) + rest * (1 + n / (p - n - 1))

    return number(
        rf"""The truth is linear in {p + left_out} independent standard normal features. Each has
        $\beta_j^2 = 0.1$, and the noise has variance {noise}. We fit minimum-norm least squares to
        $n = {n}$ points, using only $p = {p}$ of the features. The expected test MSE is

        $$b\left(1 - \frac{{n}}{{p}}\right) + r\left(1 + \frac{{n}}{{p - n - 1}}\right),$$

        where $b$ is the signal in the features used, and $r$ is all that acts as noise for this
        fit. What is its value here?""",
        risk(r),
        rf"""The signal used is $b = {p} \times 0.1 = {b:g}$. The {left_out} features that are left
        out act like more noise, so $r = {left_out / 10:g} + {noise} = {r:g}$.""",
        places=1,
        slips=[
            (
                risk(float(noise)),
                "The features that are left out act like noise too, and belong in $r$.",
            ),
            (risk(r - noise), "The noise itself also belongs in $r$."),
        ],
    )


@question("10.5", "Put three networks in order of width", minutes=2)
def three_widths(rng: Rng) -> Variant:
    x, grid = np.linspace(0, 5, 12), np.linspace(0, 5, 331)
    y = np.cos(1.2 * x + rng.uniform(0, 6.3)) + rng.normal(0, 0.35, 12)
    fits = []
    # Each width, with how far its fit must swing from the line that joins the points.
    for width, least, most in [(4, 0, 1.1), (12, 1.5, 3), (200, 0, 0.3)]:
        gaps = np.resize(rng.permutation(11), width - 1)
        kinks = x[gaps] + rng.uniform(0.1, 0.9, width - 1) * x[1]
        facing = rng.choice([-1, 1], width - 1)
        features = np.c_[np.ones(331), np.maximum(0, facing * (grid[:, None] - kinks))]
        fit = features @ np.linalg.lstsq(features[::30], y, rcond=None)[0]
        misses = abs(fit[::30] - y)
        require(least < abs(fit - np.interp(grid, x, y)).max() < most)
        require(np.sum(misses > 0.3) >= 4 if width < 12 else misses.max() < 1e-6)
        fits.append(fit)
    signs = [
        "misses the points, so it has fewer coefficients than points",
        "swings widely to reach every point, so it is at the threshold, the middle width",
        "passes calmly through every point, so it had many exact fits to choose from: the widest",
    ]
    panels = {}
    for fit, sign in zip(fits, signs):
        panel = Panel("$x$", "$y$", yticks=[], ylim=(np.min(fits) - 0.3, np.max(fits) + 0.3))
        panel.dots(x, y, "_data", color="0.5")
        panel.curve(grid, fit, "_fit", linewidth=1.1)
        panels[panel] = sign
    return in_which_order(
        rng,
        """Three networks of random hinges were fitted to the same 12 points, by minimum-norm least
        squares. Their widths are 4, 12 and 200. Put the panels in that order.""",
        panels,
        """Width 4 cannot reach all the points. Width 12 has just one way to reach them, however far
        it swings. Width 200 has many ways, and the shortest coefficients give a calm one.""",
        "Twelve training points, with the fit of one network.",
    )


@question("10.6", "Does the fit pass through every point?", minutes=2)
def interpolation(rng: Rng) -> Variant:
    n, penalty = int(rng.integers(8, 60)), pick(rng, [0.1, 0.5, 1, 2])
    narrow, wide = n - int(rng.integers(1, 6)), n + pick(rng, [1, 2, n, 3 * n])
    # Each answer, with its p, its penalty, and what it takes.
    cases: dict[str, tuple[int, float, str]] = {
        "None exists, so the method misses some points": (
            narrow,
            pick(rng, [0, penalty]),
            "fewer coefficients than points",
        ),
        "Exactly one exists, and the method returns it": (
            n,
            0,
            "as many coefficients as points, and no penalty",
        ),
        "Exactly one exists, but the method misses some points": (
            n,
            penalty,
            "as many coefficients as points, and a penalty",
        ),
        "Many exist, and the method returns one of them": (
            wide,
            0,
            "more coefficients than points, and no penalty",
        ),
        "Many exist, but the method misses some points": (
            wide,
            penalty,
            "more coefficients than points, and a penalty",
        ),
    }
    right = pick(rng, cases)
    p, penalty, reason = cases[right]
    model = pick(
        rng,
        [
            f"A polynomial of degree {p - 1}",
            f"A model with an intercept and {p - 1} other features",
        ],
    )
    method = rf"ridge regression with $\lambda = {penalty}$" if penalty else "least squares"
    return choice(
        f"""{model} is fitted to {n} noisy points, by {"minimum-norm " * (not penalty)}{method}.
        The matrix of features has full rank.
        Is there a set of coefficients with which the model passes through every training point?""",
        right,
        {name: f"That needs {case[2]}." for name, case in cases.items()},
        f"""With the intercept, $p = {p}$: {reason}. Each point gives one equation for the
        coefficients. A penalty accepts some misses in return for smaller coefficients.""",
        in_order=True,
    )


@question("10.7", "What fitting every point costs", minutes=3)
def benign(rng: Rng) -> Variant:
    noise, weight = rng.integers(2, 10), pick(rng, [0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8])
    return number(
        rf"""The truth is a smooth curve in one random feature, and the noise has variance {noise}.
        Exactly at a training $x$, a method returns that point's own outcome. Anywhere else it gives
        weight {weight} to the nearest neighbour's outcome, and weight {1 - weight:g} to the mean of
        the next $n^{{1/2}}$ neighbours' outcomes. What does its test MSE approach, as the number
        of training points $n$ grows without limit?""",
        noise * (1 + weight**2),
        rf"""A test point never lands exactly on a training $x$, so passing through the points costs
        nothing in itself. The bias and the noise in the mean both vanish. The nearest neighbour's
        noise stays, and adds ${weight}^2 \times {noise}$ to the floor of {noise}.""",
        slips=[
            (0, "That is the training MSE. No test MSE is below the noise floor."),
            (2 * noise, "That is 1-NN. Not every fit through all the points pays so much."),
            (noise, "That needs every single weight to shrink to 0, and one here does not."),
            (noise * (1 + weight), "A variance is multiplied by the square of the weight."),
            (noise * weight**2, "The new outcome has its own noise, which must be added."),
        ],
    )
