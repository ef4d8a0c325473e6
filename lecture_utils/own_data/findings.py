"""What a reader has to know about the splits and the result."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .dates import out_of_order
from .folds import Folds, Split, follows_time
from .messages import Arguments, Code, Finding, OpenQuestion, named, shown
from .preparing import Prepared
from .related_rows import Relation
from .scores import Scoring

ONE_SIDED = {"precision", "recall", "f1", "jaccard", "average_precision"}


def on_relation(relation: Relation, data: Prepared, shuffled: float, errors: pd.DataFrame) -> str:
    """Say how related rows were held out, with the best error of both kinds of fold."""
    words, form = ("MSE", ".3g") if data.task == "regression" else ("error", ".3f")
    best = errors[f"test_{words.lower()}"].min()
    honest, leaky = (format(each, ",.0f" if each >= 100 else form) for each in (best, shuffled))
    remedy = f"each of the {data.count_groups():,} groups is held out whole"
    if relation.timed:
        remedy = "later dates are held out, and predicted from earlier ones"
    return Finding(
        f"Rows with {relation.what} are related, so {remedy}. The best {words} is then {honest}. "
        f"Shuffled rows would report {leaky}. If the rows are independent,",
        "pass groups=False.",
        'choose "rows are independent" under Groups.',
    )


def open_question(relation: Relation) -> OpenQuestion:
    """Give the arguments for each reading of a relation that measuring cannot settle."""
    problem = f"Rows with {relation.what} are alike, so the error depends on what you will predict."
    ways, free = dict[str, Arguments](), "If it is a real category or quantity"
    if relation.timed:
        problem += " TimeSeriesSplit, from sklearn.model_selection, predicts later rows."
        ways["If that is an order in time"] = {"folds": Code("TimeSeriesSplit(5)")}
        free = "If that order means nothing"
    if (name := relation.name) is not None and not (relation.timed and relation.whole):
        ways[f"If {shown(name)} names a subject, and new ones will come"] = {"groups": name}
    return OpenQuestion(problem, ways | {free: {"groups": False}})


def on_own_splits(
    data: Prepared, splits: list[Split], folds: Folds, relation: Relation | None
) -> Iterator[str]:
    """The user's own splits stand, so these only say what such splits measure."""
    if follows_time(folds) and out_of_order(data.dates):
        undated = len(data.y) - len(next(iter(data.dates.values()))[0])
        rest = f", leaving out {undated:,} with no date" if undated else ""
        unsorted = f"The rows are not sorted by the dates in {named(data.dates)}"
        yield Finding(f"{unsorted}, so TimeSeriesSplit took them in order of date{rest}.")
    elif relation and relation.sure and not follows_time(folds):
        train, test = (relation.keys[rows] for rows in splits[0])
        if train.max() > test.min() if relation.timed else np.isin(test, train).any():
            yield Finding(
                f"Your splits put rows with {relation.what} on both sides, and those are related. "
                "For the error on unrelated rows, give folds as a number."
            )


def on_result(
    data: Prepared,
    splits: list[Split],
    errors: pd.DataFrame,
    held_out: Array,
    scoring: Scoring | None,
) -> Iterator[str]:
    if len(splits) > 1 and errors.attrs.get("pooled"):
        yield "Some folds are too small to score alone, so the held-out predictions are pooled."
    if data.task == "regression":
        return
    classes = np.unique(data.y).tolist()
    if scoring in ONE_SIDED:  # scikit-learn takes 1 as positive. Failing that, we take the last
        yield f"For {scoring}, the positive class is {shown(1 if 1 in classes else classes[-1])}."
    if absent := set(classes) - set(data.y[np.hstack([test for _, test in splits])]):
        yield f"No held-out row has the class {named(sorted(absent))}, so it is untested."
    if unseen := {label for a, b in splits for label in set(data.y[b]) - set(data.y[a])}:
        yield f"A fold has no training row of the class {named(sorted(unseen))}."
    # The best level may be best by a hair, so look at those that do as well.
    best = errors.test_error.argmin() if scoring is None else errors.test_score.argmax()
    for level in [best, *np.flatnonzero(errors.within_one_se)]:
        if (held_out[level] == held_out[level, 0]).all():
            how = "the best" if level == best else "about as good as the best"
            note = f"Level {shown(errors.index[level])} is {how}, yet only ever predicts "
            advice = " The score 'balanced_accuracy' gives every class an equal say."
            yield f"{note}{shown(held_out[level, 0])}.{advice * (scoring in (None, 'accuracy'))}"
            return
