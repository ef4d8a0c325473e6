"""Chapter 1: K-nearest neighbours."""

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
from lecture_utils.quizzes.format import DASHED
from lecture_utils.quizzes.patterns import in_which_order, listed, nearest, summed


@question("1.1", "A KNN prediction from a table", minutes=2)
def prediction(rng: Rng) -> Variant:
    x, y = rng.choice(20, 7, replace=False), rng.choice(range(1, 20), 7, replace=False)
    query = rng.integers(4, 16)
    require(query not in x)
    rows = nearest(abs(x - query), 3, gap=1)
    by_outcome = y[np.argsort(abs(y - query))[:3]]
    return number(
        f"""Here is a training set. {table({"$x$": x, "$y$": y})}
        What does KNN regression with $K = 3$ predict at $x^* = {query}$?""",
        y[rows].mean(),
        f"""The three $x$'s nearest to {query} are {listed(x[rows])}. The prediction is the mean of
        their outcomes, $({summed(y[rows])})/3$.""",
        places=1,
        slips=[
            (x[rows].mean(), "That is the mean of the neighbours' $x$'s. Average their outcomes."),
            (by_outcome.mean(), "Neighbours are chosen by their $x$'s, and not by their outcomes."),
            (y[rows[0]], "That is the nearest point's outcome alone. Average all three."),
        ],
    )


@question("1.2", "Put three fits in order of K", minutes=1)
def order_of_k(rng: Rng) -> Variant:
    x = (np.arange(24) + rng.uniform(0.2, 0.8, 24)) * 5 / 24
    y = np.cos(rng.uniform(1.1, 1.6) * x + rng.uniform(0, 6.3)) + rng.normal(0, 0.35, 24)
    ks, grid = [1, int(rng.integers(4, 6)), int(rng.integers(15, 19))], np.linspace(0, 5, 400)
    fits = knn_regress(x, y, grid, ks)
    travel = abs(np.diff(fits)).sum(axis=1)
    require(all(travel[:-1] > 2 * travel[1:]) and np.ptp(fits[1]) > 2 * np.ptp(fits[2]))
    signs = [
        "passes through every point, so it has the smallest $K$",
        "follows the main shape but not the single points, so it has the middle $K$",
        "flattens even the main shape, so it has the largest $K$",
    ]
    panels = {}
    for fit, sign in zip(fits, signs):
        panel = Panel("$x$", "$y$", yticks=[])
        panel.dots(x, y, "_data", color="0.5", markersize=3.5)
        panel.curve(grid, fit, "_fit", linewidth=1.2)
        panels[panel] = sign
    start, end = rng.permutation(["smallest", "largest"])
    return in_which_order(
        rng,
        f"""KNN regression was fitted to the same 24 points with three values of $K$.
        Put the panels in order, from the **{start}** $K$ to the {end}.""",
        panels if start == "smallest" else dict(reversed(panels.items())),
        f"""The values are $K = {listed(ks)}$. A larger $K$ averages more outcomes, so its steps
        are smaller and it follows the points less closely.""",
        "The training points, with one KNN fit drawn as a staircase.",
    )


@question("1.3", "The distance chooses the neighbour", minutes=2)
def distances(rng: Rng) -> Variant:
    query, offsets = rng.integers(7, 10, 2), rng.integers(-7, 8, (4, 2))
    name, order = pick(rng, [("city block", 1.0), ("Chebyshev", np.inf)])
    sizes, straight = np.linalg.norm(offsets, order, axis=1), np.hypot(*offsets.T)
    require(sizes.argmin() != straight.argmin())
    row, usual = nearest(sizes, 1, gap=1)[0], nearest(straight, 1, gap=0.01)[0]
    x, y = query + offsets, 10 * rng.choice(range(1, 10), 4, replace=False)
    rule = "sum" if name == "city block" else "larger"
    return number(
        f"""A training set has four points, each with two features.
        {table({"point": "ABCD", "$x_1$": x[:, 0], "$x_2$": x[:, 1], "$y$": y})}
        What does KNN with $K = 1$ and the **{name}** distance predict
        at $(x_1, x_2) = ({listed(query)})$?""",
        y[row],
        f"""The {name} distance is the {rule} of the two absolute differences. The distances are
        {listed(sizes)}, so the neighbour is {"ABCD"[row]}, and we predict its outcome.""",
        places=0,
        slips=[(y[usual], "That point is the nearest by Euclidean distance, but not by this one.")],
    )


@question("1.4", "Which feature decides the neighbours?", minutes=2)
def units(rng: Rng) -> Variant:
    names, winner = ["$x_1$", "$x_2$", "$x_3$"], rng.integers(4)
    after = np.full(3, pick(rng, [1, 2, 20]))
    if winner < 3:
        after = np.where(np.arange(3) == winner, pick(rng, [20, 30]), rng.integers(1, 3, 3))
    divisor = rng.permutation([0.1, 10, 1000]) * rng.integers(1, 3, 3)
    mean = rng.permutation([10, 1000, 10_000]) * rng.integers(2, 9, 3)
    correlation = rng.choice(range(1, 7), 3, replace=False) / 10
    sd = after * divisor
    rows = {"feature": names, "mean": mean, "SD": sd, "correlation with $y$": correlation}
    spreads = f"After the division the SDs are {listed(after)}."
    lures = {
        "It had the largest SD only before the division.": sd.argmax(),
        "Its mean is large, but a mean cancels in every difference.": mean.argmax(),
        "It predicts best, but the distance never looks at $y$.": correlation.argmax(),
    }
    choices = {
        f"Mainly {name}": " ".join([*(why for why, at in lures.items() if at == i), spreads])
        for i, name in enumerate(names)
    }
    choices["All equally"] = f"That needs equal SDs. {spreads}"
    return choice(
        f"""A training set has three features. We divide each by the number in the last row, and
        then use KNN with Euclidean distance. {table(rows | {"divided by": divisor})}
        Which feature decides who the neighbours are?""",
        list(choices)[winner],
        choices,
        f"""The distance adds up squared differences, whatever their units. So a feature's SD
        decides how much it counts. {spreads}""",
        in_order=True,
    )


@question("1.5", "Where averaging pulls the prediction", minutes=2)
def valleys_and_edges(rng: Rng) -> Variant:
    x = np.linspace(0, 10, 101)
    quarter = rng.integers(18, 25)  # of a period, in rows
    rows = rng.integers(12, 89 - 3 * quarter) + quarter * np.arange(4)
    turns = (np.arange(101) - rows[0]) / quarter + rng.integers(4)
    truth = np.cos(np.pi / 2 * turns) + pick(rng, [-1, 1]) * rng.uniform(0.2, 0.35) * (x - 5)
    sign, side, shape = pick(rng, [(1, "above", "upwards"), (-1, "below", "downwards")])
    pull = sign * np.array([truth[i - 10 : i + 11].mean() - truth[i] for i in rows])
    best = pull.argmax()
    panel = Panel("$x$", "$f(x)$", xticks=range(11))
    panel.curve(x, truth, "_truth", DASHED)
    for row, name in zip(rows, "PQRS"):
        panel.mark(x[row], name)
    straight = "The truth is nearly straight there, so higher and lower neighbours cancel."
    opposite = "The truth bends the other way there, and so pulls the prediction the other way."
    return choice(
        f"""The curve is the truth. The training set has 101 evenly spaced points on it, from
        $x = 0$ to 10, with no noise. We use KNN with $K = 21$.
        At which of the marked places is the prediction farthest **{side}** the truth?""",
        f"At {'PQRS'[best]}",
        {f"At {name}": opposite if p < -0.04 else straight for name, p in zip("PQRS", pull)},
        f"""The neighbours reach a distance of 1 on each side. At {"PQRS"[best]} the truth bends
        {shape}, so on average they lie {side} its value there. A slope alone pulls neither way.""",
        in_order=True,
        figure=[panel],
        alt="A wavy curve from x = 0 to 10, with four places marked P, Q, R and S.",
    )


@question("1.6", "Ties and the order of the rows", minutes=2)
def ties(rng: Rng) -> Variant:
    query, reach = rng.integers(20, 60), int(rng.integers(2, 4))
    offsets = rng.permutation([pick(rng, [-1, 1]), -reach, -reach, reach, reach, reach + 2, -5])
    y = rng.choice(range(1, 30), 7, replace=False)
    sign, word = pick(rng, [(1, "highest"), (-1, "lowest")])
    sure, tied = y[abs(offsets) == 1], y[abs(offsets) == reach]
    chosen = [*sure, *sorted(tied, key=lambda value: -sign * value)[:2]]
    return number(
        f"""KNN with $K = 3$ predicts at $x^* = {query}$. Equal distances go to the earlier training
        row, which here means the one farther to the left in the table.
        {table({"$x$": query + offsets, "$y$": y})}
        You may put the seven points in any order. What is the **{word}** prediction you can
        get?""",
        np.mean(chosen),
        f"""The point at distance 1 is always a neighbour. Four points tie at distance {reach} for
        the other two places, and the order decides. So the {word} is $({summed(chosen)})/3$.""",
        places=1,
        slips=[
            (np.mean([*sure, *tied[:2]]), "That is the prediction for the order shown."),
            (sign * np.sort(sign * y)[-3:].mean(), "The order matters only among tied points."),
        ],
    )


@question("1.7", "A distance after standardising", minutes=2)
def standardised(rng: Rng) -> Variant:
    sd = np.array([100 * rng.integers(2, 7), rng.integers(2, 5)])
    mean = np.array([500 * rng.integers(7, 11), rng.integers(38, 48)])
    a, b = rng.integers(-2, 3, (2, 2))
    require(all(a != b))
    rows = {
        "feature": ["mass (g)", "bill length (mm)"],
        "training mean": mean,
        "training SD": sd,
        "penguin A": mean + a * sd,
        "penguin B": mean + b * sd,
    }
    gaps = abs(a - b)
    return number(
        f"""We standardise two features before we use KNN. {table(rows)}
        What is the Euclidean distance between the two penguins after standardising?""",
        np.hypot(*gaps),
        rf"""Subtract the mean and divide by the SD: A becomes $({listed(a)})$, and B becomes
        $({listed(b)})$. Their distance is $\sqrt{{{gaps[0]}^2 + {gaps[1]}^2}}$.""",
        places=1,
        slips=[
            (np.hypot(*gaps * sd), "That is the distance in the raw units."),
            (gaps.sum(), "That is the city block distance."),
        ],
    )
