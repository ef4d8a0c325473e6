"""Read a variant as a student does: from its text, its table and what its figure would draw."""

import re

import numpy as np

NUMBER = r"(-?\d+(?:\.\d+)?)"
SOLVERS = {}


def solves(id):
    """Mark a function that returns the number, or the text of the right choice."""
    return lambda solver: SOLVERS.setdefault(id, solver)


class Shown:
    def __init__(self, variant):
        self.text = " ".join(variant.text.split())
        self.panels = variant.figure
        self.choices = [each.text for each in variant.choices]
        lines = [x.strip("| ").split(" | ") for x in variant.text.splitlines() if x[:1] == "|"]
        self.row_names = [line[0] for line in lines if line[0] != "---"]
        self.rows = [_as_array(line[1:]) for line in lines if line[0] != "---"]

    def __contains__(self, words):
        return words in self.text

    def __call__(self, pattern):
        """Return the number that stands for # in the pattern, or all of them if there are more."""
        found = re.search(re.escape(pattern).replace(r"\#", NUMBER), self.text).groups()
        values = [float(x) if "." in x else int(x) for x in found]
        return values[0] if len(values) == 1 else values

    def truth(self, x):
        """Evaluate the formula that the text gives for f(x)."""
        formula = re.search(r"f\(x\) = (.*?)\$", self.text)[1].replace("^", "**")
        return eval(re.sub(r"(\d)([x(])", r"\1*\2", formula), {"x": x})

    def calls(self, method, panel=0):
        return [(args, more) for name, args, more in self.panels[panel].calls if name == method]

    def series(self, label, panel=0):
        (found,) = [args for args, more in self.calls("plot", panel) if more["label"] == label]
        return [np.asarray(each, dtype=float) for each in found]

    def marks(self):
        return {more["label"][1:]: args[0] for args, more in self.calls("axvline")}

    def choice_with(self, words):
        (found,) = [each for each in self.choices if words in each]
        return found

    def of_two(self, first, second):
        return self.choices[[(1, 0), (0, 1), (1, 1), (0, 0)].index((first, second))]

    def in_order(self, sizes):
        order = np.argsort(sizes)[:: -1 if "from the **largest" in self else 1] + 1
        return f"Panels {', '.join(map(str, order))}"


def _as_array(cells):
    try:
        return np.array([float(x.replace("−", "-").replace(",", "")) for x in cells])
    except ValueError:
        return np.array(cells)


def weights(x, queries, k):
    """KNN's weight for each training point, with a row for each query."""
    gaps = abs(np.reshape(queries, (-1, 1)) - np.asarray(x))
    return (gaps.argsort(axis=1, kind="stable").argsort(axis=1) < k) / k
