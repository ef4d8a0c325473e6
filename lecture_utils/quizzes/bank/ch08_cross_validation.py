"""Chapter 8: your own data."""

import numpy as np

from lecture_utils.quizzes import (
    Panel,
    Rng,
    Variant,
    choice,
    number,
    pick,
    question,
    table,
)
from lecture_utils.quizzes.format import GREY
from lecture_utils.quizzes.patterns import listed, nearest, ruled, summed

# What is measured, where, and what is predicted.
STUDIES = [
    ("patient", "hospital", "infection"),
    ("cow", "farm", "illness"),
    ("pump", "power station", "failure"),
    ("plant", "garden", "disease"),
]


@question("8.1", "Leave-one-out by hand", minutes=3)
def leave_one_out(rng: Rng) -> Variant:
    x, y = np.sort(rng.choice(range(1, 16), 4, replace=False)), rng.integers(1, 10, 4)
    predicted = y[[nearest(abs(x - each), 2, gap=1)[1] for each in x]]
    squares = (y - predicted) ** 2
    return number(
        f"""A table has four cases. {table({"$x$": x, "$y$": y})}
        What is the leave-one-out cross-validated MSE of KNN with $K = 1$?""",
        squares.mean(),
        f"""Each case is predicted by the nearest of the other three. The predictions are
        {listed(predicted)}, so the MSE is $({summed(squares)})/4$.""",
        slips=[
            (0, "That is the training MSE. A held-out case cannot be its own neighbour."),
            (abs(y - predicted).mean(), "Square each miss before you average."),
        ],
    )


@question("8.2", "The one-standard-error rule", minutes=2)
def one_standard_error(rng: Rng) -> Variant:
    ks = np.sort(rng.choice([1, 2, 3, 5, 7, 10, 15, 20, 25, 30, 40, 50, 70], 8, replace=False))
    best, low, se = rng.integers(2, 4), 2 * rng.integers(5, 20), 4
    chosen = best + rng.integers(1, 4)
    before = [2, *(6 + 3 * np.arange(best - 1) + rng.integers(0, 2, best - 1))][::-1]
    after = [*[1, 1, 2][best - chosen :], *(6 + 3 * np.arange(7 - chosen))]
    errors = low + np.array([*before, 0, *after])
    ticks = range(low - se, errors.max() + se + 2, 2)
    panel = ruled("$K$", "cross-validated MSE", range(8), ticks, xticklabels=[*map(str, ks)])
    panel.errorbar(range(8), errors, se, label="_errors", color="black", marker="o", capsize=3)
    return number(
        """The figure shows KNN's cross-validated MSE at eight values of $K$. Each bar reaches one
        standard error above and below. Which $K$ does the one-standard-error rule choose?""",
        ks[chosen],
        f"""The lowest error is {low}, at $K = {ks[best]}$, and its bar reaches up to {low + se}.
        The rule takes the smoothest fit whose error is under that height: the largest such $K$.""",
        places=0,
        slips=[
            (ks[best], "That has the lowest error. The rule prefers a smoother fit that is close."),
            (ks[best - 1], "For KNN the smoother fit has the larger $K$."),
            (ks[chosen + 1], "Its bar overlaps the best one's, but its own error is too high."),
        ],
        figure=[panel],
        alt="A U-shaped curve of eight errors, each with an error bar, on a grid.",
    )


@question("8.3", "Find the trap in a study", minutes=3)
def trap(rng: Rng) -> Variant:
    unit, _, event = pick(rng, STUDIES)
    leak, repeated, *peeks = faults = np.arange(4) == rng.integers(4)
    order, row = rng.permutation(8), np.arange(1, 9)
    subjects = rng.permutation(list("ABCDE"))[[0, 0, 1, 2, 2, 3, 3, 4]][order]
    scored = np.isin(order, [0, 1, 3] if repeated else [0, 1, 2])
    late = np.isin(order, [0, 7]) & leak
    visit = rng.choice(range(10, 60), 8, replace=False)
    counted = visit + np.where(late, 1, -1) * rng.integers(2, 8, 8)
    used, choosing = [], []
    for peek, what in zip(peeks, ["the features", "$K$"]):
        seen = [pick(rng, row[scored])] if peek else []
        used.append(sorted([*seen, *rng.choice(row[~scored], 4 - len(seen), replace=False)]))
        choosing.append(
            f"Row {seen[0]} helped to choose {what}, and is then scored."
            if peek
            else f"No scored row helped to choose {what}."
        )
    findings = {
        "A feature leaks the outcome": f"""In rows {listed(row[late], " and ")} the cost includes
        days after the visit. That care depends on the outcome, and is not known when we predict."""
        if leak
        else "Each cost ends before its visit, so it is known at the moment of predicting.",
        f"A scored {unit} is not new to the fit": f"""{unit.capitalize()}
        {subjects[order == 3][0]} has one scored row and one fitted row."""
        if repeated
        else f"No {unit} has both a scored row and a fitted row.",
        "The choice of features saw a scored row": choosing[0],
        "The choice of $K$ saw a scored row": choosing[1],
    }
    rows = {
        "row": row,
        unit: subjects,
        "day of the visit": visit,
        "last day included in the cost": counted,
        "used to": np.where(scored, "score", "fit"),
    }
    right = list(findings)[faults.argmax()]
    return choice(
        f"""We want KNN to detect {event} in a new {unit}, on the day of a visit. Here is a very
        small study, with one row for each visit. One feature is the cost of the {unit}'s care.
        {table(rows)} The features are chosen by how well they match the outcomes of rows
        {listed(used[0])}. $K$ is chosen by its error on rows {listed(used[1])}.
        The error that this study reports tends to be too low. Why?""",
        right,
        findings,
        findings[right],
    )


@question("8.4", "Compare with the baseline", minutes=2)
def baseline(rng: Rng) -> Variant:
    total = pick(rng, [200, 400, 500])
    shares = rng.permutation([(big := 5 * int(rng.integers(11, 18))), 10, 90 - big])
    error = (100 - big - rng.integers(3, 12)) / 100
    base = 1 - big / 100
    return number(
        f"""A table has {total} rows, in three classes.
        {table({"class": "ABC", "rows": shares * total // 100})}
        KNN's cross-validated error rate is {error:g}. By how much is that lower than the error rate
        of the baseline, the best rule that uses no features? Give the difference.""",
        base - error,
        f"""The baseline ignores the features and always predicts the most common class,
        {"ABC"[shares.argmax()]}. Its error rate is {base:g}. Subtract {error:g}.""",
        slips=[
            (2 / 3 - error, "The baseline does not guess at random: it picks the commonest class."),
            (big / 100 - error, f"The baseline is right, and not wrong, on {big}% of the rows."),
        ],
    )


@question("8.5", "Read a learning curve", minutes=2)
def learning_curve(rng: Rng) -> Variant:
    falling, gap = rng.integers(2, size=2) == 1
    rows, floor = 100 * rng.integers(2, 9), rng.integers(2, 6)
    n = np.linspace(0.1, 1, 40)

    def curve(is_falling: bool) -> np.ndarray:
        return 2.6 * (1 - n) + 0.5 * (1 - n) ** 4 if is_falling else 2.5 * np.exp(-12 * (n - 0.1))

    best = floor + curve(falling) * rng.uniform(0.8, 1.1)
    ours = best + gap * rng.uniform(1.3, 1.8) + 0.8 * (1 - n) ** 3
    panel = Panel("training rows", "cross-validated MSE", ylim=(0, floor + 6))
    panel.grid(True, axis="y")
    panel.curve(rows * n, ours, "your $K$")
    panel.curve(rows * n, best, "the best $K$ at each size", GREY)
    about_rows = (
        "Your curve is still falling at its right-hand end, so more rows will help."
        if falling
        else "Your curve is flat at its right-hand end, so more rows will not help at this $K$."
    )
    about_k = (
        "The best $K$ is well below yours there, so changing $K$ will help."
        if gap
        else "The two curves meet there, so no other $K$ does better."
    )
    labels = {
        (True, False): "Only more rows",
        (False, True): "Only another $K$",
        (True, True): "Either of them",
        (False, False): "Neither of them",
    }
    return choice(
        f"""You have {rows} training rows, and these learning curves for KNN. Which would you expect
        to lower your error clearly: more rows at your $K$, or another $K$ with the rows you
        have?""",
        labels[falling, gap],
        {label: about_k if more == falling else about_rows for (more, _), label in labels.items()},
        f"{about_rows} {about_k}",
        in_order=True,
        figure=[panel],
        alt="Two learning curves against the number of rows: for your K, and for the best K.",
    )


@question("8.6", "The error in a shifted population", minutes=2)
def shift(rng: Rng) -> Variant:
    old = np.array(pick(rng, [[60, 30, 10], [50, 40, 10], [70, 20, 10], [50, 30, 20]]))
    new = np.array(pick(rng, [[10, 30, 60], [20, 30, 50], [10, 50, 40], [20, 20, 60]]))
    losses = np.sort(rng.choice(range(1, 13), 3, replace=False))
    rows = {
        "age": ["young", "middle", "old"],
        "% of the table": old,
        "% of the new population": new,
        "cross-validated MSE": losses,
    }
    return number(
        f"""A model has one feature, the age group. It was cross-validated on your table, and will
        be used on a new population. Within each age group, the two are alike.
        {table(rows)} What MSE should you expect in the new population?""",
        new @ losses / 100,
        f"""Weighting each row by how much more common its age is in the new population gives each
        group its new share. The estimate is ${summed(new * losses / 100)}$.""",
        places=1,
        slips=[
            (old @ losses / 100, "That is plain cross-validation, which describes the old table."),
            (losses.mean(), "The three groups are not equally common in the new population."),
        ],
    )


@question("8.7", "Which task does this split imitate?", minutes=2)
def which_folds(rng: Rng) -> Variant:
    unit, site, _ = pick(rng, STUDIES)
    units, months = np.indices((9, 10))  # three sites, with three units at each
    # Whose readings the model is for, and when, each with what shows it in a split.
    whose = {
        f"known {unit}s": f"each scored {unit} has fitted rows too",
        f"new {unit}s at known {site}s": f"the scored {unit}s are new, but their {site}s are not",
        f"{unit}s at new {site}s": f"the scored rows come from a {site} with no fitted rows",
    }
    when = {
        "in months that the table covers": "the fitted rows cover the scored months",
        "in months still to come": "every scored row is later than all the fitted rows",
    }
    who, future = rng.integers(3), rng.integers(2)
    one_at_each = (3 * np.arange(3) + rng.integers(3, size=3))[rng.permutation(3)[:2]]
    chosen = [units >= 0, np.isin(units, one_at_each), units // 3 == rng.integers(3)][who]
    late = months >= rng.integers(6, 9)
    scored = chosen & late if future else chosen
    if not (who or future):
        scored = months == rng.permutation(9)[:, None]
    fitted = ~scored & ~(chosen & (who > 0)) & ~(late & (future > 0))
    labels = [f"{site} {i // 3 + 1}, {unit} {name}" for i, name in enumerate("ABCDEFGHI")]
    panel = Panel("month", "", xticks=range(1, 11), yticks=range(9), yticklabels=labels)
    panel.dots(months[fitted] + 1, units[fitted], "fitted", markerfacecolor="white", markersize=5)
    panel.dots(months[scored] + 1, units[scored], "scored", marker="s", markersize=6)
    for edge in (2.5, 5.5):
        panel.axhline(edge, color="0.6", linewidth=0.8)
    panel.settings["ylim"] = (8.6, -0.6)
    shown = list(whose.values())[who], list(when.values())[future]
    choices = {
        f"Estimating for {a}, {b}": f"""That needs a split in which
        {", and ".join(sign for sign in (whose[a], when[b]) if sign not in shown)}."""
        for a in whose
        for b in when
    }
    return choice(
        f"""A table has one reading a month for each of nine {unit}s. Readings drift over time, and
        are alike within one {unit} and within one {site}. The figure shows which rows are fitted
        and which are scored. A row with no mark is not used. A {unit} or {site} is “known” if the
        model was fitted to some of its rows. Which task does this split imitate best?""",
        list(choices)[2 * who + future],
        choices,
        f"""Whatever is new in use must be new in the scored rows too, and nothing else. Here
        {shown[0]}, and {shown[1]}.""",
        in_order=True,
        figure=[panel],
        alt=f"A grid of nine {unit}s by ten months, with each row marked as fitted or scored.",
    )
