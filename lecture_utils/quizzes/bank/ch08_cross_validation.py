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
    units, visits, kept = 10 * rng.integers(4, 13), rng.integers(3, 9), 5 * rng.integers(2, 7)
    feature = pick(
        rng,
        [
            f"counts the {unit}'s treatments in the month {{}} the visit",
            f"is the cost of the {unit}'s care in the month {{}} the visit",
            f"says whether a specialist was called to the {unit} in the week {{}} the visit",
        ],
    )
    split = pick(
        rng,
        [
            "The {}s are divided at random into ten folds.",
            "Each {} gets a random number from 1 to 10, which is its fold.",
            "The {}s are shuffled, and dealt to ten folds in turn.",
        ],
    )
    screen = pick(
        rng,
        [
            f"the {kept} features that best match the outcome in {{}} are kept",
            f"a feature is dropped unless its correlation with the outcome in {{}} is among the "
            f"{kept} strongest",
        ],
    )
    # For each trap: the sound step and why it is sound, then the unsound step and why it is not.
    steps = {
        "A feature leaks the outcome": (
            f"One feature {feature.format('before')}.",
            "What happened before the visit is known at the moment of predicting.",
            f"One feature {feature.format('after')}.",
            "What happens later follows from the outcome, and is not known when we must predict.",
        ),
        "Subjects are repeated across the folds": (
            split.format(unit),
            f"Each {unit} goes to one fold, so its rows stay together.",
            split.format(pick(rng, ["visit", "row"])),
            f"A held-out visit has other visits of the same {unit} among its training rows.",
        ),
        "The choice of features saw held-out rows": (
            f"For each fold, {screen.format('the other nine folds')}.",
            "The features are chosen again for each fold, from its training rows alone.",
            f"For each fold, {screen.format(pick(rng, ['all ten folds', 'the whole table']))}.",
            "The held-out outcomes helped to choose the features that then predict them.",
        ),
        "The choice of $K$ saw held-out rows": (
            "Each fold is scored with the $K$, from 1 to 30, that does best in a cross-validation "
            "of the other nine folds.",
            "Each fold chooses $K$ from its training rows alone: this is nested cross-validation.",
            "Each fold is scored with the $K$, from 1 to 30, that does best "
            + pick(rng, ["in a cross-validation of all ten folds.", "on the rows of that fold."]),
            "The same rows choose $K$ and score it, so the winner's error is low partly by luck.",
        ),
    }
    right = pick(rng, steps)
    plan = "\n".join(f"- {step[2 if name == right else 0]}" for name, step in steps.items())
    return choice(
        f"""A study has {visits} visits to each of {units} {unit}s, with one row for each visit and
        2,000 features. At a visit, KNN is to detect {event} in a {unit} that is not in the study.

        {plan}

        The mean error of the ten folds is reported. Why is it likely to be too low?""",
        right,
        {name: step[1] for name, step in steps.items()},
        steps[right][3],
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


@question("8.7", "Cut the folds to imitate the task", minutes=2)
def which_folds(rng: Rng) -> Variant:
    unit, site, _ = pick(rng, STUDIES)
    sites, units, months = rng.integers(8, 16), 10 * rng.integers(2, 7), pick(rng, [24, 36, 48])
    known, others = f"these {unit}s", f"other {unit}s at these {site}s"
    far = f"{unit}s in another region"
    past, future = "in the months of the table", "next year"
    later = "and train on the earlier months of the others"
    # Each way of cutting, with whose readings its held-out rows stand for, and when.
    cuts = {
        "Hold out rows at random": (known, past),
        f"Hold out whole {unit}s": (others, past),
        f"Hold out whole {site}s": (far, past),
        f"Score the latest months of all {unit}s, and train on their earlier months": (
            known,
            future,
        ),
        f"Score the latest months of some {unit}s, {later}": (others, future),
        f"Score the latest months of some {site}s, {later}": (far, future),
    }

    def task(who: str, when: str) -> str:
        lost = "a few scattered, lost " if (who, when) == (known, past) else "the "
        return f"{lost}readings of {who}, {when}"

    right = pick(rng, cuts)
    return choice(
        f"""A table covers {sites} {site}s in one region, with {units} {unit}s at each. Every {unit}
        has one row a month, for {months} months. Readings drift over time, and are alike within
        a {unit} and within one {site}. The model will be used to estimate **{task(*cuts[right])}**.
        Which split imitates that task best?""",
        right,
        {name: f"That imitates estimating {task(*cut)}." for name, cut in cuts.items()},
        f"""Whatever will be new in use must be new in the scored rows too, and nothing else. Here
        they must stand for {task(*cuts[right])}.""",
        in_order=True,
    )
