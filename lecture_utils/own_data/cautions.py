"""What a reader should know before trusting a cross-validation's result."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .column_checks import may_name_subjects
from .columns import Prepared
from .row_checks import dates_out_of_order, is_sorted
from .wording import Caution, named, shown

Split = tuple[Array, Array]  # positions among the complete rows: training, then held out
Scoring = str | Callable[..., float]  # a scorer's name, or what `make_scorer` returns
ONE_SIDED = {"precision", "recall", "f1", "jaccard", "average_precision"}


def cautions(
    data: Prepared,
    splits: list[Split],
    errors: pd.DataFrame,
    held_out: Array,
    scoring: Scoring | None,
    in_form: bool = False,
) -> Iterator[str]:
    """Yield a sentence for each. A remedy is an argument or, `in_form`, a control."""
    for note in [
        *_equal_rows(data, splits),
        *_repeated_subjects(data, splits),
        *_on_scores(data, splits, errors, held_out, scoring),
    ]:
        yield Caution(note.in_form) if in_form and isinstance(note, Caution) else note


def on_order(
    data: Prepared, splits: list[Split], by_date: bool, spread_ties: bool
) -> Iterator[str]:
    """Say what the order of the rows does to splits that were not shuffled here."""
    forward = by_date or all(train.max() < test.min() for train, test in splits)
    if forward and (dates := dates_out_of_order(data.columns, data.concerns)):
        problem = f"The rows are not sorted by the dates in {named(dates)}, so"
        if by_date:
            undated = len(data.y) - len(next(iter(dates.values()))[0])
            rest = f", leaving out {undated:,} with no date" if undated else ""
            yield Caution(
                f"{problem} TimeSeriesSplit took them in order of date{rest}.",
                "If those are not the rows' times, drop them from the table.",
            )
        else:
            yield Caution(
                f"{problem} a fold may train on the future.",
                "To forecast, sort the table by date first.",
            )
    if not spread_ties and any(is_sorted(data.y[train]) for train, _ in splits[:3]):
        yield Caution(
            "The table is sorted by its target, and the method gets the rows in that order. One "
            "that gives ties to the earlier row, as KNN does, then favours the first values.",
            "Give folds as a number, or shuffle the table with table.sample(frac=1).",
        )


def _on_scores(
    data: Prepared,
    splits: list[Split],
    errors: pd.DataFrame,
    held_out: Array,
    scoring: Scoring | None,
) -> Iterator[str]:
    if len(splits) == 1:
        yield "One split gives no standard error."
    elif errors.attrs.get("pooled"):
        yield "Some folds are too small to score alone, so the held-out predictions are pooled."
    if data.task == "regression":
        return
    classes = np.unique(data.y)
    if scoring in ONE_SIDED:
        yield f"For {scoring}, the positive class is {shown(positive_class(classes))}."
    if absent := set(classes) - set(data.y[np.hstack([test for _, test in splits])]):
        yield Caution(f"No held-out row has the class {named(sorted(absent))}, so it is untested.")
    if unseen := {label for a, b in splits for label in set(data.y[b]) - set(data.y[a])}:
        yield Caution(
            f"A fold has no training row of the class {named(sorted(unseen))}, so the method "
            "cannot predict it there."
        )
    yield from _one_class(errors, held_out, scoring)


def positive_class(classes: Array) -> object:
    """Of two classes, scikit-learn takes 1 as positive. Failing that, we take the later one."""
    return 1 if 1 in classes.tolist() else classes[-1]


def _one_class(errors: pd.DataFrame, held_out: Array, scoring: Scoring | None) -> Iterator[str]:
    """Look at the best level and, since it may be best by a hair, at those that do as well."""
    best = errors.test_error.argmin() if scoring is None else errors.test_score.argmax()
    for level in [best, *np.flatnonzero(errors.within_one_se)]:
        if (held_out[level] == held_out[level, 0]).all():
            name = shown(errors.index[level])
            who = (
                "The best level, {},"
                if level == best
                else "Level {} is about as good as the best, yet"
            )
            note = f"{who.format(name)} only ever predicts one class, {shown(held_out[level, 0])}."
            if scoring in (None, "accuracy"):
                note += " To give every class an equal say,"
                ways = "pass scoring='balanced_accuracy'.", "choose balanced_accuracy under Score."
                yield Caution(note, *ways)
            else:
                yield Caution(note)
            return


def _straddles(keys: Array, splits: list[Split]) -> bool:
    """Say whether some held-out row shares its key with a training row."""
    return any(np.isin(keys[test], keys[train]).any() for train, test in splits)


def _equal_rows(data: Prepared, splits: list[Split]) -> Iterator[str]:
    if data.copies is None and _straddles(data.originals, splits):
        repeats = len(data.y) - len(np.unique(data.originals))
        yield Caution(
            f"{repeats:,} of the {len(data.y):,} rows repeat an earlier row. A held-out row with a "
            "copy among the training rows is too easy, so small K looks better than it is. "
            "If they are copies,",
            "pass copies=True.",
            'choose "are copies" under Equal rows.',
        )


def _repeated_subjects(data: Prepared, splits: list[Split]) -> Iterator[str]:
    if data.groups is not None:
        return
    for name, column in data.columns.items():
        if not may_name_subjects(column, data.concerns[name]):
            continue
        keys = pd.factorize(column)[0]
        distinct = keys.max() + 1
        if _straddles(np.where(keys < 0, -1 - np.arange(len(keys)), keys), splits):
            yield Caution(
                f"{shown(name)} repeats ({distinct:,} values in {len(keys):,} rows), and the same "
                "one is both trained on and held out. If it names a subject, that leaks and makes "
                "the error too low:",
                f"pass groups={name!r}.",
                "choose it under Groups.",
            )
            return
