"""The sentences that say how each column of a table was taken. No list outgrows the screen."""

import unicodedata
from collections import defaultdict
from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from .._internal.arguments import Array
from .column_checks import counts_up, holds_numbers, mostly_numbers
from .text_columns import TextAsNumbers
from .total_rows import summary_row
from .wording import Caution, listing, named, shown


def on_choice(
    table: pd.DataFrame,
    concerns: dict[Hashable, str],
    features: list[Hashable],
    target: Hashable,
) -> Iterator[str]:
    """Account for every column that is left out, or that is used in spite of a concern."""
    used, alike = {target, *features}, defaultdict(list)
    for name, why in concerns.items():
        alike[name in used, why].append(name)
    for (is_used, why), names in alike.items():
        it, which = ("it", "which") if len(names) == 1 else ("each", "each of which")
        if is_used and why:
            yield f"Using {named(names)} as asked, although {it} {why}."
        elif not is_used:
            yield (
                f"Left out {named(names)}, {which} {why}."
                if why
                else f"Not chosen: {named(names)}."
            )
    plain = set(alike[True, ""]) - {target}
    if rising := [name for name, column in table.items() if name in plain and counts_up(column)]:
        yield Caution(
            f"The numbers in {named(rising)} rise down the table, as an identifier's do.",
            "Leave out a column that only numbers the rows or the subjects.",
            "If a column only numbers the rows or the subjects, unselect it under Features.",
        )


def on_kinds(x: pd.DataFrame, y: Array, task: str) -> Iterator[str]:
    """Say which features are numbers, and how many categories each of the others has."""
    if task == "classification":
        classes = zip(*np.unique(y, return_counts=True))
        yield f"Classes: {listing(f'{shown(label)} ({n:,} rows)' for label, n in classes)}."
    numeric = (x.dtypes == np.float64).to_numpy()
    words = x.iloc[:, ~numeric]
    if numeric.any():
        yield f"Numbers: {named(x.columns[numeric], 750)}."
    if not numeric.all():
        counts = words.nunique().items()
        yield f"Categories: {listing((f'{shown(name)} ({n:,})' for name, n in counts), 600)}."
    if numerals := [name for name, column in words.items() if mostly_numbers(column.iloc[:1000])]:
        yield f"Taken as categories, although most values are numbers: {named(numerals)}."


def on_near_twins(x: pd.DataFrame, target: pd.Series) -> list[str]:
    """Name categories that are probably one, typed in two ways."""
    notes = []
    for name, column in [*x.select_dtypes(exclude=float).items(), (target.name, target)]:
        seen: dict[str, str] = {}
        for word in map(str, [] if holds_numbers(column) else column.unique()):
            plain = unicodedata.normalize("NFKC", word).casefold().strip(" .")
            if (other := seen.setdefault(plain, word)) != word:
                twins = f"{shown(other)} and {shown(word)}"
                notes.append(f"In {shown(name)}, {twins} count as different categories.")
                break
    return (
        notes if len(notes) <= 3 else [*notes[:2], f"So it is in {len(notes) - 2:,} more columns."]
    )


def on_text_as_numbers(converted: dict[Hashable, TextAsNumbers]) -> Iterator[str]:
    if converted:
        blanks = sorted(set().union(*(text.blanks for text in converted.values())))
        missing = f", with {named(blanks, 60)} as missing" if blanks else ""
        units = sorted(set().union(*(text.units for text in converted.values())))
        taken = f", taking off {named(units, 60)}" if units else ""
        yield (
            f"Read the text in {named(converted)} as numbers{missing}{taken}. "
            "For categories, use .astype('category'), or read with text=."
        )


def on_gaps(gaps: pd.DataFrame) -> Iterator[str]:
    if dropped := gaps.any(axis=1).sum():
        counts = gaps.sum().sort_values(ascending=False, kind="stable")
        where = listing(f"{shown(name)}: {n:,}" for name, n in counts.items() if n)
        note = f"Dropped {dropped:,} of {len(gaps):,} rows for missing values ({where})."
        if dropped <= len(gaps) / 2:
            yield note
        else:
            yield Caution(
                f"{note} To keep more rows,",
                "leave the emptiest columns out of features.",
                "unselect the emptiest columns under Features.",
            )


def on_copies(repeats: int, rows: int) -> Caution:
    return Caution(
        f"{repeats:,} of the {rows:,} rows repeat an earlier row, and are taken for copies: a row "
        "is held out together with its copies, and trained on once. If they are separate cases,",
        "pass copies=False.",
        'choose "are separate cases" under Equal rows.',
    )


def on_summary_row(table: pd.DataFrame, complete: pd.Series) -> Iterator[str]:
    """Point out totals in a table that `read_table`, which refuses them, did not make."""
    numeric = np.array([dtype.kind in "iuf" for dtype in table.dtypes])
    labels = [table.index.tolist(), *table.iloc[:, ~numeric].to_numpy(object, na_value="").T]
    found = summary_row(table.iloc[:, numeric].to_numpy(float, na_value=np.nan), labels)
    if found and complete.iloc[found[0]]:
        label = shown(table.index[found[0]])
        problem = f"Row {label} seems to hold {found[1]} of other rows. If it does,"
        yield Caution(problem, "drop it.", f'add skip=[{found[0] + 2}] to "Read with".')
