"""Chapter 4: classification error."""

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
from lecture_utils.quizzes.patterns import in_which_order, nearest, summed, two_tosses, which_of_two


def two_classes(x: np.ndarray, y: np.ndarray, size: float, prefix: str = "") -> Panel:
    panel = Panel("$x_1$", "$x_2$", aspect="equal", xticks=[], yticks=[])
    panel.dots(
        x[y == 0, 0], x[y == 0, 1], f"{prefix}class 0", markerfacecolor="white", markersize=size
    )
    panel.dots(x[y == 1, 0], x[y == 1, 1], f"{prefix}class 1", marker="^", markersize=size)
    return panel


def majorities(x: np.ndarray, y: np.ndarray, queries: np.ndarray, ks: list[int]) -> np.ndarray:
    """KNN's class for each odd K: the first to get K // 2 + 1 votes. Quick for a large K."""
    x, queries = x.astype(np.float32), queries.astype(np.float32)
    reach = [
        np.sort((queries[:, :1] - own[:, 0]) ** 2 + (queries[:, 1:] - own[:, 1]) ** 2)
        for own in (x[y == label] for label in (0, 1))
    ]
    return np.array([reach[1][:, k // 2] < reach[0][:, k // 2] for k in ks], dtype=int)


@question("4.1", "A share of the vote, from a picture", minutes=1)
def vote(rng: Rng) -> Variant:
    k, angles = rng.integers(4, 7), rng.permutation(14) * 2 * np.pi / 14 + rng.uniform(0, 6.3)
    radii = np.concatenate([rng.uniform(1, 2.3, k), rng.uniform(3.1, 4.6, 14 - k)])
    query = rng.uniform(-1, 1, 2)
    x, y = query + radii[:, None] * np.c_[np.cos(angles), np.sin(angles)], rng.integers(2, size=14)
    label = rng.integers(2)
    votes = np.sum(y[nearest(radii, int(k), gap=0.8)] == label)
    require(0 < votes < k)
    panel = two_classes(x, y, size=6)
    panel.dots(query[:1], query[1:], "query point", marker="x", markersize=8, markeredgewidth=2)
    return number(
        rf"""The KNN classifier uses $K = {k}$ and Euclidean distance. Both axes have the same
        scale. What is its estimate $\hat p_{label}$ at the query point?""",
        votes / k,
        rf"""$\hat p_{label}$ is class {label}'s share of the vote. That class has {votes} of the
        {k} points nearest to the cross.""",
        slips=[
            (1 - votes / k, "That is the other class's share."),
            (np.mean(y == label), f"That is the share of all the points. Only {k} of them vote."),
        ],
        figure=[panel],
        alt="Fourteen training points of two classes, scattered around a query point.",
    )


@question("4.2", "Put three boundaries in order of K", minutes=1)
def boundaries(rng: Rng) -> Variant:
    x = rng.uniform(-1, 1, (70, 2))
    turn = rng.uniform(0, 6.3)
    along, across = x @ [np.cos(turn), np.sin(turn)], x @ [-np.sin(turn), np.cos(turn)]
    y = ((across > 0.75 * np.sin(4 * along)) ^ (rng.random(70) < 0.12)).astype(int)
    require(33 <= y.sum() <= 37)
    ks, side = [1, 5, 59], np.linspace(-1.05, 1.05, 70)
    mistakes = np.sum(majorities(x, y, x, ks) != y, axis=1)
    require(mistakes[1] >= 6 and mistakes[2] >= mistakes[1] + 5)
    grid = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    regions = majorities(x, y, grid, ks).reshape(3, 70, 70)
    length = abs(np.diff(regions, axis=1)).sum((1, 2)) + abs(np.diff(regions, axis=2)).sum((1, 2))
    require(length[0] > 1.5 * length[1] and length[1] > 1.8 * length[2])
    signs = [
        "puts every point in its own class's region, so it has the smallest $K$",
        "keeps the main bends but outvotes single points, so it has the middle $K$",
        "has the straightest boundary, so it has the largest $K$",
    ]
    panels = {}
    for region, sign in zip(regions, signs):
        panel = two_classes(x, y, size=3, prefix="_")
        panel.contourf(side, side, region, levels=[0.5, 1.5], colors=["0.8"])
        panel.contour(side, side, region, levels=[0.5], colors="black", linewidths=0.7)
        panels[panel] = sign
    start, end = rng.permutation(["smallest", "largest"])
    return in_which_order(
        rng,
        f"""The KNN classifier was fitted to the same 70 points with three values of $K$. It
        predicts a triangle in the grey region. Put the panels in order, from the **{start}** $K$
        to the {end}.""",
        panels if start == "smallest" else dict(reversed(panels.items())),
        """The values are $K = 1, 5, 59$. At $K = 1$ each stray point makes an island. A larger $K$
        removes first the islands, and then the bends.""",
        "Training points of two classes, with one KNN decision boundary.",
    )


@question("4.3", "The error rate from a confusion matrix", minutes=1)
def confusion(rng: Rng) -> Variant:
    total, mistakes = pick(rng, [100, 200]), rng.integers(1, 9, (3, 3)) * (1 - np.eye(3, dtype=int))
    right = rng.multinomial(total - mistakes.sum(), [1 / 3] * 3)
    counts, wrong = mistakes + np.diag(right), mistakes.sum()
    rows = {f"actually {name}": row for name, row in zip("ABC", counts)}
    return number(
        f"""Here is a classifier's confusion matrix on {total} held-out cases.
        {table({"predicted": "ABC", **rows})} What is its error rate, as a number from 0 to 1?""",
        wrong / total,
        f"""The correct predictions are on the diagonal, and add up to {right.sum()}. The other
        {wrong} of the {total} cases are mistakes.""",
        places=3,
        slips=[
            (1 - wrong / total, "That is the share of correct predictions."),
            (wrong / right.sum(), "Divide by all the cases, and not only by the correct ones."),
        ],
    )


@question("4.4", "Test error from the true probabilities", minutes=3)
def error_of_a_rule(rng: Rng) -> Variant:
    weights = rng.permutation(pick(rng, [[0.2, 0.3, 0.5], [0.1, 0.3, 0.6], [0.1, 0.4, 0.5]]))
    p = rng.choice([0.1, 0.2, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9], 3, replace=False)
    said = rng.permutation([0, 1, int(rng.integers(2))])
    wrong = np.where(said == 1, 1 - p, p)
    rows = {"$x$": [1, 2, 3], "$P(X = x)$": weights, "true $p_1(x)$": p, "predicted class": said}
    return number(
        f"""A feature takes three values, and the classes are 0 and 1. The last row shows what a
        fitted classifier predicts. {table(rows)} What is this classifier's test error?""",
        weights @ wrong,
        f"""A prediction of 1 is wrong with probability $1 - p_1$, and a prediction of 0 with
        probability $p_1$. Weight each by $P(X = x)$, and add: ${summed(weights * wrong)}$.""",
        slips=[
            (wrong.mean(), "Weight each $x$ by how often it occurs."),
            (weights @ (wrong > 0.5), "Even the more likely class is sometimes wrong."),
            (
                weights @ np.minimum(p, 1 - p),
                "That is the lowest possible error. This classifier does worse.",
            ),
        ],
    )


@question("4.5", "Move the threshold", minutes=2)
def threshold(rng: Rng) -> Variant:
    shares, ill = np.sort(rng.integers(0, 11, 9)) / 10, rng.random(9) < np.linspace(0.15, 0.85, 9)
    old, new = rng.choice([0.25, 0.35, 0.55, 0.65, 0.75], 2, replace=False)
    moved = (shares > old) != (shares > new)
    cancers, benign = np.sum(moved & ill), np.sum(moved & ~ill)
    require(0 < cancers != benign > 0 and moved.sum() <= 5)

    def outcome(missed: int, alarms: int, lower: bool) -> str:
        down, up = ("fall", "rise") if lower else ("rise", "fall")
        return f"Missed cancers {down} by {missed}, and false alarms {up} by {alarms}"

    lower = new < old
    direction = f"A {'lower' if lower else 'higher'} threshold calls "
    direction += f"{'more' if lower else 'fewer'} tumours malignant."
    kinds = "A missed cancer is an M that is called benign. A false alarm is a B called malignant."
    return choice(
        f"""We call a tumour malignant when the malignant share of its neighbours is above a
        threshold. Here are nine held-out tumours: M is malignant, and B is benign.
        {table({"share": shares, "actual": np.where(ill, "M", "B")})}
        What happens when we move the threshold from {old} to {new}?""",
        outcome(cancers, benign, lower),
        {
            outcome(benign, cancers, lower): kinds,
            outcome(cancers, benign, not lower): direction,
            outcome(benign, cancers, not lower): f"{direction} {kinds}",
        },
        f"""{direction} Only the tumours with a share between the two thresholds change:
        {cancers} malignant and {benign} benign.""",
    )


@question("4.6", "What does this test error average over?", minutes=2)
def averaged_over(rng: Rng) -> Variant:
    # With two classes, a fit is wrong at x with one of only two chances, which add up to 1.
    lowest = rng.integers(1, 5, 4) / 10
    chances = np.where(rng.random((4, 4)) < 0.22, 1 - lowest, lowest)
    fit, place = rng.integers(4, size=2)
    rows = {f"training set {name}": row for name, row in zip("ABCD", chances)}
    cases = {
        "What is the chance that your fit is wrong at your next test point?": (
            chances[fit],
            f"one fit over all values of $x$, the mean of row {'ABCD'[fit]}",
        ),
        """A friend draws a training set in the same way. What is the chance that their fit is
        wrong at your last test point?""": (
            chances[:, place],
            f"the method at one value of $x$, the mean of column {place + 1}",
        ),
    }
    asked = pick(rng, cases)
    cells, meaning = cases.pop(asked)
    ((other_cells, other),) = cases.values()
    return number(
        f"""A classifier is fitted to one of four equally likely training sets. Each test point is
        drawn independently, from four equally likely values of $x$. The table gives the chance that
        each fit is wrong at each $x$. {table({"$x$": range(1, 5), **rows})}
        You drew training set {"ABCD"[fit]}, and your last test point was at $x = {place + 1}$.
        {asked}""",
        cells.mean(),
        f"""Average over what is still to be drawn, and keep the rest fixed. That gives the test
        error of {meaning}: $({summed(cells)})/4$.""",
        places=3,
        slips=[
            (other_cells.mean(), f"That is the test error of {other}."),
            (chances[fit, place], "That keeps both the fit and $x$ fixed, but one is drawn again."),
            (chances.mean(), "That averages over both the fit and $x$, but one is fixed."),
        ],
    )


@question("4.7", "When more features hurt, and when they help", minutes=3)
def more_features(rng: Rng) -> Variant:
    holds, asked = two_tosses(rng), pick(rng, ["rise", "fall"])
    plans, reasons = [], []
    for name, wanted in zip("AB", holds):
        # A plan that fails is of the wrong kind, or of the right kind on too small a scale.
        tiny = not wanted and pick(rng, [True, False])
        useful = (asked == "fall") == (wanted or tiny)
        count = pick(rng, [1, 1, 2, 10, 20, 30])
        scale = pick(rng, [0.01, 0.02] if tiny else [2, 3] if count > 2 else [10, 20])
        plans.append([count, scale * useful, scale / 10 if useful and count <= 2 else scale])
        if tiny:
            effect = "are on so small a scale that the neighbours, and the error, hardly change"
        elif not useful:
            effect = "decide the distance, and are pure noise, so the error rises"
        elif count > 2:
            effect = "decide the distance, and their noises average out, so the error falls"
        else:
            effect = "decide the distance, and have little noise, so the error falls"
        reasons.append(f"The features of plan {name} {effect}.")
    require(plans[0] != plans[1])
    rows = dict(zip(["new features for each factor", "$a$", "$b$"], zip(*plans)))
    return which_of_two(
        rf"""Two hidden factors decide the class. We have one feature for each: the factor plus
        noise. KNN with $K = 5$, on 100 points, does clearly better than guessing. Each plan adds
        new features of the form $a \times \text{{factor}} + b \times \text{{noise}}$, with no
        standardising. Each feature has its own independent noise. Every factor and noise has SD 1.
        {table({"plan": "AB", **rows})} With which plan does the test error clearly **{asked}**?""",
        ["with A", "with B"],
        holds,
        reasons,
    )
