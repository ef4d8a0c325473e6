"""Chapter 11: resampling."""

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
from lecture_utils.quizzes.format import DASHED, LINES
from lecture_utils.quizzes.patterns import listed, nearest, ruled, summed, two_tosses, which_of_two


@question("11.1", "What cross-validation gives on average", minutes=2)
def fewer_rows(rng: Rng) -> Variant:
    step = pick(rng, [10, 20, 30, 50])
    sizes = step * np.arange(1, 7)
    drops = np.sort(rng.integers(1, 4, 5))
    errors = (rng.integers(1, 4) + np.cumsum([0, *drops]))[::-1]
    folds, units = pick(rng, [(3, 3), (3, 6), (4, 4), (5, 5), (6, 6)])
    n, used = step * units, units - units // folds
    panel = ruled("training rows", "expected test error", sizes, range(errors[0] + 1))
    panel.curve(sizes, errors, "_errors", marker="o", markersize=4)
    return number(
        f"""The figure shows a method's expected test error for each size of training set. We run
        {folds}-fold cross-validation on a table of {n} rows. What does it report, on average over
        all such tables?""",
        errors[used - 1],
        f"""Each fold holds out {n // folds} rows, so each fit has {step * used}. On average,
        cross-validation gives the expected test error for that smaller size.""",
        places=0,
        slips=[
            (
                errors[units - 1],
                f"That is the error with all {n} rows, but no fold's fit has them.",
            ),
            (
                errors[units // folds - 1],
                "One fold is held out, and all the others are for fitting.",
            ),
        ],
        figure=[panel],
        alt="A falling curve of error at six sizes of training set, on a grid of whole numbers.",
    )


@question("11.2", "Leave-one-out from one fit", minutes=3)
def shortcut(rng: Rng) -> Variant:
    leverage, held_out = pick(rng, [0.2, 0.25, 0.4, 0.6, 0.75, 0.8]), rng.integers(2, 9)
    held_out *= pick(rng, [-1, 1])
    y, residual = rng.integers(10, 30), held_out * (1 - leverage)
    return number(
        f"""A least-squares fit to all the rows has the fitted value {y - residual:g} at row $i$,
        whose outcome is {y}. That row's leverage is $S_{{ii}} = {leverage}$. What would the fit
        predict at $x_i$, if row $i$ were left out?""",
        y - held_out,
        f"""The residual is ${residual:g}$. Leaving the row out enlarges it to
        ${residual:g}/(1 - {leverage}) = {held_out}$. Subtract that from the outcome, {y}.""",
        places=1,
        slips=[
            (y - residual / leverage, "Divide the residual by 1 minus the leverage."),
            (y - residual * (1 - leverage), "Without its own row, the fit moves away from it."),
            (held_out, "That is the leave-one-out residual. The question asks for the prediction."),
        ],
    )


@question("11.3", "Count the coverage", minutes=2)
def coverage(rng: Rng) -> Variant:
    expected, own = rng.integers(15, 30), rng.uniform(-2.5, 2.5, 10)
    centres, halves = np.empty((2, 10))
    for i in range(10):
        while True:  # until neither truth is near an end of the bar
            centres[i], halves[i] = rng.normal(0, 2.6), rng.uniform(2, 4)
            if all(abs(abs(centres[i] - np.array([0, own[i]])) - halves[i]) > 0.7):
                break
    held = {
        "conditional test error": abs(centres - own) < halves,
        "expected test error": abs(centres) < halves,
    }
    wanted, other = rng.permutation(list(held))
    require(5 <= held[wanted].sum() <= 9)
    tables = np.arange(1, 11)
    panel = Panel("table", "MSE", xticks=tables)
    ends = expected + centres - halves, expected + centres + halves
    panel.vlines(tables, *ends, label="interval", color="0.65", linewidth=5)
    panel.dots(tables, expected + own, r"$\mathrm{Err}_T$", marker="x", markersize=6, mew=1.5)
    panel.axhline(expected, label=r"$\mathrm{Err}$", **LINES[DASHED])
    meaning = (
        "belongs to one table's fit: it is that table's cross"
        if wanted.startswith("conditional")
        else "is the average over all training sets: it is the dashed line"
    )
    return number(
        f"""Each bar is the cross-validated error ± 2 standard errors, from one of ten simulated
        tables. On these ten tables, what is the intervals' coverage of the **{wanted}**, as a
        number from 0 to 1?""",
        held[wanted].mean(),
        f"""The {wanted} {meaning}. The bars that miss it are for these tables:
        {listed(tables[~held[wanted]])}. Coverage is the share that do not miss.""",
        slips=[
            (held[other].mean(), f"That is the coverage of the {other}."),
            (0.95, "That is the coverage that we hope for. Count what happened."),
        ],
        figure=[panel],
        alt="Ten upright bars, each with a cross for its table, and one level dashed line.",
    )


@question("11.4", "The .632 estimate for one neighbour", minutes=2)
def point_632(rng: Rng) -> Variant:
    n, out_of_bag = 20 * rng.integers(3, 11), rng.integers(20, 49) / 100
    naive = round(0.368 * out_of_bag, 2)
    return number(
        f"""We classify with KNN at $K = 1$, on a table of {n} rows whose $x$'s are all different.
        The naive bootstrap gives an error rate of {naive}, and the out-of-bag error is
        {out_of_bag}. What is the .632 estimate?""",
        0.632 * out_of_bag,
        rf"""Each row is its own nearest neighbour, so the training error is 0. The estimate is
        $0.368 \times 0 + 0.632 \times {out_of_bag}$. For this method that is too low when noise
        causes most of the error. With little noise it can be too high.""",
        slips=[
            (0.368 * naive + 0.632 * out_of_bag, "Mix in the training error, not the naive one."),
            (0.368 * out_of_bag, "The out-of-bag error gets the larger weight, 0.632."),
        ],
    )


@question("11.5", "Which error does each score estimate?", minutes=3)
def which_error(rng: Rng) -> Variant:
    n, ours = 20 * rng.integers(3, 11), rng.integers(4)
    same, new, halves = rng.integers([[10], [14], [18]], [[15], [23], [31]], (3, 4))
    # Each error, with the line of the table that estimates it.
    errors = {
        "in-sample error": ("MSE on many new outcomes at the training $x$'s", same),
        f"test error with {n} rows": ("MSE on many new rows", new),
        f"test error with {n // 2} rows": ("two-fold cross-validated MSE", halves),
    }
    rows = {"table": "ABCD", **dict(errors[name] for name in rng.permutation(list(errors)))}
    wanted = pick(rng, errors)
    line, scores = errors.pop(wanted)
    return number(
        f"""We simulate four tables of {n} rows, fit one method to each, and score it in three ways.
        {table(rows)} Table {"ABCD"[ours]} is ours. Make the best estimate of this difference:
        our fit's conditional test error, minus the method's **expected {wanted}**.
        It may be negative.""",
        new[ours] - scores.mean(),
        f"""The conditional test error is our own fit's MSE on new rows, {new[ours]}. For the
        expected {wanted}, average the {line} over the tables: $({summed(scores)})/4$.""",
        slips=[
            *(
                (new[ours] - other.mean(), f"That subtracts the expected {name}.")
                for name, (_, other) in errors.items()
            ),
            (new[ours] - scores[ours], "An expected error is an average over all the tables."),
            (halves[ours] - scores.mean(), "Cross-validation scores other fits, and not ours."),
        ],
    )


@question("11.6", "Choose the flexibility with Cp", minutes=3)
def mallows(rng: Rng) -> Variant:
    # A cost of 10 would make the noise's variance equal n, and forgetting both would do no harm.
    n, cost = pick(rng, [50, 60, 80, 100]), pick(rng, [5, 15])
    df, noise = np.arange(5, 30, 5), cost * n / 10
    drops = np.sort(rng.choice(range(2, 21), 4, replace=False))
    train = (round(noise * (1 - df[-1] / n)) + np.cumsum([0, *drops]))[::-1]
    cp = train + 2 * noise * df / n
    best = nearest(cp, 1, gap=2)[0]
    panel = Panel("degrees of freedom", "training MSE", xticks=df)
    panel.curve(df, train, "_training", marker="o", markersize=4)
    panel.margins(0.12)
    for point in zip(df, train):
        panel.annotate(str(point[1]), point, (3, 4), textcoords="offset points")
    return choice(
        f"""The figure shows the training MSE of five linear smoothers, on {n} rows. The noise has
        variance {noise:g}. Which of the five has the lowest $C_p$?""",
        f"df = {df[best]}",
        {
            f"df = {each}": f"Its $C_p$ is {value:g}. "
            + (
                "More flexibility still lowers the training MSE by more than it adds optimism."
                if each < df[best]
                else "Its training MSE is lower, but by less than the optimism that it adds."
            )
            for each, value in zip(df, cp)
        },
        rf"""Add the optimism, $2\sigma^2\,\text{{df}}/n = {cost / 5:g} \times \text{{df}}$, to each
        training MSE. That gives {listed(cp)}.""",
        in_order=True,
        figure=[panel],
        alt="A falling curve of training MSE through five points, each with its value.",
    )


@question("11.7", "Too high or too low, on average?", minutes=2)
def direction(rng: Rng) -> Variant:
    n, holds, side = 60 * rng.integers(2, 9), two_tosses(rng), pick(rng, ["low", "high"])
    target = n * pick(rng, [70, 85, 100]) // 100
    estimates = {
        "the training error": ("low", "tests only on rows that the fit has seen"),
        "the naive bootstrap": ("low", "tests on rows of which the fit has seen about 63%"),
    }
    if target > 0.8 * n:
        estimates["the out-of-bag error"] = ("high", "fits only about 63% of the different rows")
    for folds in (2, 3, 4, 5, 10):
        used = n - n // folds
        estimates[f"{folds}-fold cross-validation"] = (
            "high" if used < target else "low",
            f"fits {used} rows, which is {'fewer' if used < target else 'more'} than {target}",
        )
    names: list[str] = []
    for wanted in holds:
        fitting = [name for name, (way, _) in estimates.items() if (way == side) == wanted]
        names.append(pick(rng, [name for name in fitting if name not in names]))
    return which_of_two(
        f"""A flexible method fits its noisy training rows almost exactly, and its test error falls
        slowly as it gets more rows. We want its expected test error with **{target}** training
        rows. We estimate that from a table of {n} rows.
        Which is too **{side}** on average: {names[0]}, or {names[1]}?""",
        names,
        holds,
        [
            f"{name.capitalize()} {estimates[name][1]}, so it is too {estimates[name][0]}."
            for name in names
        ],
    )
