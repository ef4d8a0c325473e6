"""Turning a table's features into the numbers that a method sees."""

import numpy as np
import pandas as pd

from .._internal.arguments import Array


class FeatureEncoder:
    """Standardises numbers and one-hot codes the rest, learning both from training rows only.

    It gives what scikit-learn's `ColumnTransformer` would, but leaves pandas once and not in
    every fold, which matters with thousands of columns.
    """

    def __init__(self, x: pd.DataFrame, standardize: bool) -> None:
        if not isinstance(standardize, bool | np.bool_):
            raise ValueError(f"standardize must be True or False, but is {standardize!r}.")
        numeric = (x.dtypes == np.float64).to_numpy()
        self.numbers = np.ascontiguousarray(x.iloc[:, numeric].to_numpy(float))
        self.codes = [pd.factorize(words, sort=True)[0] for _, words in x.iloc[:, ~numeric].items()]
        self.standardize = standardize and numeric.any()
        # The position of the feature behind each column, when all rows are coded.
        widths = [1] * numeric.sum() + [codes.max() + 1 for codes in self.codes]
        self.owners = np.argsort(~numeric, kind="stable").repeat(widths)

    def code(self, train: Array, query: Array) -> tuple[Array, Array]:
        """Return the features of the training rows and of the query rows, numbers first."""
        rows = np.hstack([train, query])
        numbers = self.numbers[rows]
        if self.standardize:
            known = numbers[: len(train)]
            sd = np.where(np.ptp(known, axis=0) > 0, known.std(axis=0), 1)
            numbers = (numbers - known.mean(axis=0)) / sd
        one_hot = [codes[rows, None] == np.unique(codes[train]) for codes in self.codes]
        coded = np.hstack([numbers, *one_hot]) if one_hot else numbers
        return coded[: len(train)], coded[len(train) :]
