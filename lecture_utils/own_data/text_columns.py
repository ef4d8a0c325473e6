"""Numbers that a DataFrame holds as text, as pandas leaves a column with one "?" in it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import pandas as pd

from .cells import in_doubt, number_cells, units_of, values_and_strays
from .numerals import MEASURE, MISSING, Cell, decimal_marks
from .wording import shown

FEW = 10  # so few different values may well be categories that are numbered


class Refusal(ValueError):
    """A column of numbers has stray words. The arguments of `read_table` can mend that too."""


@dataclass
class TextAsNumbers:
    """A column of text as `read_table` would take it: `values`, unless there is a `stray`."""

    values: pd.Series
    stray: Cell | None
    blanks: set[str]  # the words, such as "?", that became missing values
    few: bool
    units: Sequence[str] = ()  # taken off the numbers

    def is_meant(self, task: str | None) -> bool:
        """Say whether it is to be numbers, unlike "1", "2", "3+". `task` is for a target."""
        if task == "regression" or (self.stray is None and self.blanks):
            return True
        return task is None and not self.few

    def refusal(self, name: Hashable) -> Refusal:
        column, stray = f"table[{name!r}]", str(self.stray)
        if unit := MEASURE.fullmatch(stray):
            how = f"If all its numbers are in {shown(unit[2].strip())}"
            text = f"{column}.astype(str).str.removesuffix({unit[2]!r})"
        elif "," in stray:
            how, text = "If commas group thousands", f"{column}.astype(str).str.replace(',', '')"
        else:
            how, text = "To leave such cells blank", column
        problem = f"The column {shown(name)} is mostly numbers, but has {shown(stray)}."
        return Refusal(
            f"{problem} Correct it, or leave the column out. {how}, use {column} = "
            f"pd.to_numeric({text}, errors='coerce'). "
            f"If it holds categories, use {column} = {column}.astype('category')"
        )


def numbers_in_text(table: pd.DataFrame) -> dict[Hashable, TextAsNumbers]:
    """Read each column of text that is mostly numbers, unless it was declared to be categories."""
    declared = table.attrs.get("text", ())
    found = {}
    for place, (name, dtype) in enumerate(table.dtypes.items()):
        if dtype.kind in "OU" and dtype != "category" and name not in declared:
            column = table.iloc[:, place]
            cells = ["" if gap else _cell(value) for value, gap in zip(column, column.isna())]
            if numbers := number_cells(cells, MISSING):
                marks = decimal_marks(numbers)
                values, strays = values_and_strays(numbers, marks[:1] or ".")
                strays = strays or ([] if marks else in_doubt(numbers, points_too=False))
                found[name] = TextAsNumbers(
                    pd.Series(values, column.index, name=name),
                    cells[strays[0]] if strays else None,
                    {str(cell) for cell, number in zip(cells, numbers) if number == "" != cell},
                    few=len(set(numbers) - {""}) <= FEW,
                    units=units_of([cell for cell, number in zip(cells, numbers) if number != ""]),
                )
    return found


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    return str(value).replace("\u00a0", " ").strip()


def with_numbers(table: pd.DataFrame, found: dict[Hashable, TextAsNumbers]) -> pd.DataFrame:
    """Return the table with those of the columns `found` that have no stray made into numbers."""
    clean = {name: text.values for name, text in found.items() if text.stray is None}
    if not clean:
        return table
    columns = {i: clean.get(name, column).array for i, (name, column) in enumerate(table.items())}
    return pd.DataFrame(columns, table.index).set_axis(table.columns, axis=1)
