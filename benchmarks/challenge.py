"""How the challenge marks simulated students: python -m benchmarks.challenge [SECRET [SETS]]

Each student sees only the two CSV files. The secret is any text; without one, a new one is drawn.
"""

import io
import sys

import numpy as np
import pandas as pd

import lecture_utils as lu
from lecture_cli.challenge import scoring
from lecture_cli.challenge.key import new_secret
from lecture_cli.challenge.sets import FEATURES, TRAPS, make_set
from lecture_utils._internal.arguments import Array

Answer = tuple[Array, float]  # the predictions, and the estimate of their MSE
KS = np.array([1, 2, 3, 5, 7, 10, 15, 20, 30, 45])
SKILL, HONESTY = 8, 4
FOOLING = ["subjects", "drift", "shift"]  # useless features cost skill, but fool no folds


def tuned_knn(x: Array, y: Array, fold: Array) -> tuple[int, Array]:
    """Return the best K by cross-validation, and each row's held-out residual at that K."""
    residuals = np.empty((len(KS), len(y)))
    for held in (fold == j for j in np.unique(fold)):
        residuals[:, held] = y[held] - lu.knn_regress(x[~held], y[~held], x[held], KS)
    best = (residuals**2).mean(axis=1).argmin()
    return KS[best], residuals[best]


def chosen_columns(train: pd.DataFrame, fold: Array) -> list[str]:
    """All the columns, or the best two by forward selection if they do better."""

    def error(columns: list[str]) -> float:
        return np.mean(tuned_knn(train[columns].to_numpy(), train.y.to_numpy(), fold)[1] ** 2)

    first = min(([name] for name in FEATURES), key=error)
    return min([FEATURES, *(first + [x] for x in FEATURES if x not in first)], key=error)


def careful(train: pd.DataFrame, test: pd.DataFrame) -> Answer:
    """KNN with chapter 8's cures: whole subjects held out, a trend, chosen columns, weights."""
    fold, y = train.subject.to_numpy() % 5, train.y.to_numpy()
    columns = chosen_columns(train, fold)
    x, x_test = train[columns].to_numpy(), test[columns].to_numpy()
    line = np.polyfit(train.day, tuned_knn(x, y, fold)[1], 1)
    y = y - np.polyval(line, train.day)
    k, residuals = tuned_knn(x, y, fold)
    # Each test row borrows the held-out errors of the training rows that are most like it.
    estimate = lu.knn_regress(x, residuals**2, x_test, 20).mean()
    return lu.knn_regress(x, y, x_test, k) + np.polyval(line, test.day), estimate


def shuffled(train: pd.DataFrame, test: pd.DataFrame, columns: list[str] = FEATURES) -> Answer:
    """KNN, tuned and judged on ten shuffled folds."""
    mean, sd = train[columns].mean(), train[columns].std()
    x, x_test = (((table[columns] - mean) / sd).to_numpy() for table in (train, test))
    y = train.y.to_numpy()
    k, residuals = tuned_knn(x, y, np.random.default_rng(0).permutation(len(y)) % 10)
    return lu.knn_regress(x, y, x_test, k), np.mean(residuals**2)


def training_error(train: pd.DataFrame, test: pd.DataFrame) -> Answer:
    """3-NN, judged on its own training rows."""
    x, y = train[FEATURES].to_numpy(), train.y.to_numpy()
    fitted = lu.knn_regress(x, y, x, 3)
    return lu.knn_regress(x, y, test[FEATURES].to_numpy(), 3), np.mean((fitted - y) ** 2)


def simulate(secret: str, count: int) -> pd.DataFrame:
    """Return the marks of each kind of student on each set."""
    rows, answers = [], []
    sets = [make_set(secret, number) for number in range(1, count + 1)]
    for data in sets:
        train, test = (pd.read_csv(io.BytesIO(content)) for content in data.files().values())
        mean = np.full(len(test), train.y.mean())
        answers.append(
            {
                "careful": careful(train, test),
                "shuffled folds": shuffled(train, test),
                "shuffled folds, day as a feature": shuffled(train, test, [*FEATURES, "day"]),
                "training error of 3-NN": training_error(train, test),
                "constant, exact estimate": (mean, scoring.true_mse(data, mean)),
            }
        )
    for i, data in enumerate(sets):
        ends = scoring.baseline(data), scoring.reference(data)
        friend = {"a friend's careful answer": answers[i - 1]["careful"]}
        for student, (predictions, estimate) in (answers[i] | friend).items():
            mse = scoring.true_mse(data, predictions)
            skill = scoring.marks(scoring.skill(mse, *ends), SKILL)
            honesty = scoring.marks(scoring.honesty(estimate, mse), HONESTY)
            rows.append((student, data.trap, skill, honesty))
    return pd.DataFrame(rows, columns=["student", "trap", "skill", "honesty"])


def main() -> None:
    secret = sys.argv[1] if sys.argv[1:] else new_secret()[:12]
    marks = simulate(secret, int(sys.argv[2]) if sys.argv[2:] else 200)
    print(
        f"Secret {secret}. Sets:", marks[marks.student == "careful"].trap.value_counts().to_dict()
    )
    for title, values in {
        "Full marks, % of sets": 100 * (marks.skill + marks.honesty == SKILL + HONESTY),
        "Loses honesty marks, % of sets": 100 * (marks.honesty < HONESTY),
        "Earns any skill marks, % of sets": 100 * (marks.skill > 0),
        f"Mean marks, of {SKILL + HONESTY}": marks.skill + marks.honesty,
    }.items():
        table = values.groupby([marks.student, marks.trap]).mean().unstack().reindex(columns=TRAPS)
        table["fooling"] = values[marks.trap.isin(FOOLING)].groupby(marks.student).mean()
        table["all"] = values.groupby(marks.student).mean()
        print(f"\n{title}\n{table.round(1).to_string()}")


if __name__ == "__main__":
    main()
