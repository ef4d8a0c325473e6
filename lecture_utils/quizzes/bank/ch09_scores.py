"""Chapter 9: beyond the error rate."""

import numpy as np

from lecture_utils.quizzes import Rng, Variant, choice, number, pick, question, require
from lecture_utils.quizzes.format import DOTTED
from lecture_utils.quizzes.patterns import ruled, summed, two_tosses, which_of_two


@question("9.1", "The threshold from the costs", minutes=2)
def costs(rng: Rng) -> Variant:
    alarm, miss = 10 * rng.integers(1, 7), 10 * rng.integers(7, 25)
    prevalence = pick(rng, [1, 2, 4, 5])
    return number(
        f"""A false alarm costs {alarm}, a missed illness costs {miss}, and a right answer costs
        nothing. Of the people tested, {prevalence}% are ill. A model gives each person's true
        probability of illness. Above which probability should we raise the alarm, to make the
        expected cost lowest?""",
        alarm / (alarm + miss),
        f"""An alarm costs ${alarm}(1 - p_1)$ on average, and no alarm costs ${miss}p_1$. They are
        equal at $p_1 = {alarm}/({alarm} + {miss})$. The prevalence is already part of $p_1$.""",
        slips=[
            (miss / (alarm + miss), "A costly miss must lower the threshold, and not raise it."),
            (alarm / miss, "Those are the odds at the threshold. Turn them into a probability."),
            (0.5, "One half is best only when the two mistakes cost the same."),
        ],
    )


@question("9.2", "Precision from a ROC curve", minutes=3)
def precision(rng: Rng) -> Variant:
    false = np.sort(rng.choice(range(1, 6), 3, replace=False)) / 10
    found = np.sort(rng.choice(range(4, 10), 3, replace=False)) / 10
    x, y = np.array([0, *false, 1]), np.array([0, *found, 1])
    require(all(np.diff(np.diff(y) / np.diff(x)) < 1e-9))
    cut, ill = rng.integers(3), pick(rng, [50, 100, 200])
    real, wrong = ill * found[cut], (1000 - ill) * false[cut]
    tenths = np.arange(11) / 10
    panel = ruled("false positive rate", "sensitivity", tenths, tenths, xlim=(0, 1), ylim=(0, 1.02))
    panel.curve(x, y, "_curve")
    for name, a, b in zip("PQR", false, found):
        panel.dots([a], [b], f"_{name}", markersize=6)
        panel.annotate(name, (a, b), xytext=(-9, 4), textcoords="offset points", weight="bold")
    return number(
        f"""The figure shows a test's ROC curve. We use the cut marked {"PQR"[cut]} on 1,000 people,
        of whom {ill} are ill. What precision should we expect, as a number from 0 to 1?""",
        real / (real + wrong),
        f"""The test finds {found[cut]:g} of the {ill} ill, which is {real:g} real alarms. It flags
        {false[cut]:g} of the {1000 - ill} healthy, which is {wrong:g} false ones. Precision is the
        share of alarms that are real, ${real:g}/{real + wrong:g}$.""",
        slips=[
            (found[cut], "That is the sensitivity, a share of the ill and not of the alarms."),
            (found[cut] / (found[cut] + false[cut]), "That would be right if half were ill."),
        ],
        figure=[panel],
        alt="A ROC curve on a grid of tenths, with three cuts marked P, Q and R.",
    )


@question("9.3", "AUC by counting pairs", minutes=2)
def auc(rng: Rng) -> Variant:
    scores = rng.choice(range(1, 20), 9, replace=False) / 20
    ill, healthy = np.sort(scores[:4]), np.sort(scores[4:])
    beaten = (ill[:, None] > healthy).sum(axis=1)
    require(11 <= beaten.sum() <= 18)
    panel = ruled("score", "", np.arange(11) / 10, [0, 1], yticklabels=["healthy", "ill"])
    panel.settings |= {"xlim": (0, 1), "ylim": (-1, 2), "box_aspect": 0.3}
    panel.dots(ill, np.ones(4), "_ill", marker="^", markersize=7)
    panel.dots(healthy, np.zeros(5), "_healthy", markerfacecolor="white", markersize=7)
    return number(
        """The figure shows a classifier's scores for four ill and five healthy people. A higher
        score is meant to suggest illness. What is its AUC on these nine people?""",
        beaten.sum() / 20,
        f"""The AUC is the share of the 20 pairs of an ill and a healthy person in which the ill one
        scores higher. Count the healthy below each ill person: $({summed(beaten)})/20$.""",
        slips=[
            (
                (np.sum(ill > 0.5) + np.sum(healthy <= 0.5)) / 9,
                "That is the share classified correctly at ½. The AUC uses no threshold.",
            )
        ],
        figure=[panel],
        alt="The scores of four ill and five healthy people, as two rows of marks from 0 to 1.",
    )


@question("9.4", "Read a calibration curve", minutes=2)
def calibration(rng: Rng) -> Variant:
    strength = rng.uniform(2, 2.8)
    cases = {
        "They are too near to 0 and 1": (1 / strength, 0, "flatter than the diagonal"),
        "They are too near to one half": (strength, 0, "steeper than the diagonal in the middle"),
        "They are all too high": (1, -strength / 2, "below the diagonal everywhere"),
        "They are all too low": (1, strength / 2, "above the diagonal everywhere"),
    }
    right = pick(rng, cases)
    slope, shift, shape = cases[right]
    said = np.linspace(0.1, 0.9, 9) + rng.uniform(-0.02, 0.02, 9)
    seen = 1 / (1 + np.exp(-slope * np.log(said / (1 - said)) - shift))
    fifths = np.arange(6) / 5
    panel = ruled("predicted probability", "share that are class 1", fifths, fifths, aspect="equal")
    panel.curve([0, 1], [0, 1], "_diagonal", DOTTED)
    panel.curve(said, seen, "_curve", marker="o", markersize=4)
    return choice(
        """This calibration curve comes from a large held-out set.
        What is wrong with the classifier's predicted probabilities?""",
        right,
        {name: f"Then the curve would be {case[2]}." for name, case in cases.items()},
        f"""The curve is {shape}. A prediction of {said[1]:.2f} comes true {seen[1]:.0%} of the
        time, and a prediction of {said[7]:.2f} comes true {seen[7]:.0%} of the time.""",
        figure=[panel],
        alt="A calibration curve of nine points, and the diagonal.",
    )


@question("9.5", "Which scores change?", minutes=2)
def what_changes(rng: Rng) -> Variant:
    old, new = rng.choice([0.2, 0.3, 0.4, 0.6], 2, replace=False)
    before, after = rng.choice([2, 5, 10, 30, 50], 2, replace=False)
    within = "looks within one class, so the sizes of the classes do not matter"
    same_people = "depends on who gets an alarm, and the same people get one"
    cases = {
        f"""The share of people who are ill changes from {before}% to {after}%.
        Within each class, the predicted probabilities are distributed as before.""": {
            "precision": (True, "mixes the classes, so it depends on the prevalence"),
            "share of people with an alarm": (True, "grows with the prevalence"),
            "sensitivity": (False, within),
            "specificity": (False, within),
            "AUC": (False, "compares one ill with one healthy person, however many there are"),
        },
        f"We move the threshold to {new}.": {
            "sensitivity": (True, "counts the ill who are above the threshold"),
            "specificity": (True, "counts the healthy who are below the threshold"),
            "share of people with an alarm": (True, "counts all who are above the threshold"),
            "AUC": (False, "already covers every threshold"),
            "Brier score": (False, "uses the probabilities, and no threshold"),
        },
        f"We replace each probability by 1 if it is above {old}, and by 0 otherwise.": {
            "AUC": (True, "uses the order of the scores, and most of that order is lost"),
            "Brier score": (True, "uses the values of the probabilities"),
            "sensitivity": (False, same_people),
            "specificity": (False, same_people),
            "precision": (False, same_people),
            "share of people with an alarm": (False, same_people),
        },
        f"We halve every predicted probability, and move the threshold to {old / 2:g}.": {
            "Brier score": (True, "uses the values of the probabilities"),
            "log loss": (True, "uses the values of the probabilities"),
            "AUC": (False, "uses only the order of the scores, which is the same"),
            "precision": (False, same_people),
            "share of people with an alarm": (False, same_people),
        },
    }
    change = pick(rng, cases)
    holds, scores = two_tosses(rng), cases[change]
    first = pick(rng, [name for name in scores if scores[name][0] == holds[0]])
    second = pick(rng, [name for name in scores if scores[name][0] == holds[1] and name != first])
    return which_of_two(
        f"""A useful but imperfect classifier predicts probabilities of illness, spread from 0 to 1.
        It gives an alarm when the probability is above {old}. {change}
        Which should we expect to change: the {first}, or the {second}?""",
        [f"the {first}", f"the {second}"],
        holds,
        [
            f"The {name} {'changes' if changes else 'does not change'}: it {scores[name][1]}."
            for name, changes in zip((first, second), holds)
        ],
    )


@question("9.6", "The expected Brier score", minutes=2)
def brier(rng: Rng) -> Variant:
    p, said = rng.choice(range(1, 10), 2, replace=False) / 10
    require(said != 0.5)  # it scores 0.25 whatever the truth is
    return number(
        f"""At $x_0$ the true probability of class 1 is {p}. A forecaster always says {said} there.
        What is the forecaster's expected Brier score at $x_0$?""",
        (said - p) ** 2 + p * (1 - p),
        rf"""The Brier score is the test MSE of a probability. The squared bias is
        ${abs(said - p):g}^2$, there is no variance, and the noise is ${p} \times {1 - p:g}$.""",
        slips=[
            ((said - p) ** 2, "The score compares with the label, 0 or 1, so add the noise."),
            (p * (1 - p), "That is the score of the true probability, which is the lowest."),
        ],
    )


@question("9.7", "The standard error of a rate", minutes=3)
def standard_error(rng: Rng) -> Variant:
    small, large = pick(rng, [50, 100, 150, 200]), pick(rng, [300, 400, 500, 600])
    ill, healthy = rng.permutation([small, large])
    rate, total = pick(rng, [0.6, 0.7, 0.8, 0.9]), small + large
    name, own, other, group = pick(
        rng, [("sensitivity", ill, healthy, "ill"), ("specificity", healthy, ill, "healthy")]
    )
    spread = rate * (1 - rate)
    return number(
        f"""A test set holds {ill} ill and {healthy} healthy people. On it, a fixed classifier has a
        measured {name} of {rate}. What is the standard error of that measurement?""",
        (spread / own) ** 0.5,
        rf"""The {name} is a mean over the {own} {group} people, so its standard error is
        $\sqrt{{{rate} \times {1 - rate:g} / {own}}}$.""",
        places=3,
        slips=[
            ((spread / other) ** 0.5, f"That uses the wrong class. The {name} is of the {group}."),
            ((spread / total) ** 0.5, f"That uses all {total} people, but only the {group} count."),
            (spread**0.5, "That is the SD for one person. A mean of many varies less."),
        ],
    )
