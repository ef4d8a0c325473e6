"""Forms of question, and small calculations, that several chapters share."""

from collections.abc import Sequence
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .format import Panel, Rng, Variant, choice, pick, require


def listed(values: ArrayLike, between: str = ", ") -> str:
    return between.join(f"{value:g}" for value in np.asarray(values))


def summed(values: ArrayLike) -> str:
    return listed(values, " + ").replace("+ -", "- ")


def numbered(rng: Rng, panels: Sequence[Panel]) -> tuple[list[Panel], list[int]]:
    """Shuffle the panels and give them titles. Also return the number that each was given."""
    numbers = (rng.permutation(len(panels)) + 1).tolist()
    for panel, place in zip(panels, numbers):
        panel.settings["title"] = f"Panel {place}"
    return sorted(panels, key=lambda panel: panel.settings["title"]), numbers


def which_panel(
    rng: Rng, text: str, right: Panel, wrong: dict[Panel, str], explanation: str, alt: str
) -> Variant:
    figure, numbers = numbered(rng, [right, *wrong])
    choices = {f"Panel {i}": why for i, why in sorted(zip(numbers, ["", *wrong.values()]))}
    answer = f"Panel {numbers[0]}"
    return choice(text, answer, choices, explanation, in_order=True, figure=figure, alt=alt)


def in_which_order(
    rng: Rng, text: str, panels: dict[Panel, str], explanation: str, alt: str
) -> Variant:
    """Ask for the order of three panels. Each comes with what shows its place in that order."""
    figure, numbers = numbered(rng, list(panels))
    signs = dict(zip(numbers, panels.values()))
    # The choices are two orders and their reverses, so that the right one does not stand out.
    other = list(pick(rng, [p for p in permutations(numbers) if p[1] != numbers[1]]))
    choices = {}
    for order in (numbers[::-1], other, other[::-1]):
        misplaced = next(i for i, j in zip(order, numbers) if i != j)
        choices[f"Panels {listed(order)}"] = f"Panel {misplaced} {signs[misplaced]}."
    return choice(text, f"Panels {listed(numbers)}", choices, explanation, figure=figure, alt=alt)


def which_of_two(
    text: str,
    names: Sequence[str],
    holds: Sequence[bool],
    reasons: Sequence[str],
    figure: Sequence[Panel] = (),
    alt: str = "",
) -> Variant:
    """Ask which of two things has a property. Each reason says why one has it, or has not."""
    labels = {
        (True, False): f"Only {names[0]}",
        (False, True): f"Only {names[1]}",
        (True, True): "Both of them",
        (False, False): "Neither of them",
    }
    choices = {
        label: " ".join(why for said, true, why in zip(case, holds, reasons) if said != true)
        for case, label in labels.items()
    }
    right = labels[bool(holds[0]), bool(holds[1])]
    return choice(text, right, choices, " ".join(reasons), in_order=True, figure=figure, alt=alt)


def two_tosses(rng: Rng) -> list[bool]:
    """The answer to a `which_of_two`. Drawing it before the data keeps all four equally likely."""
    return (rng.integers(2, size=2) == 1).tolist()


def nearest(distances: ArrayLike, k: int, gap: float) -> NDArray:
    """Return the rows of the k smallest distances. The next must be farther by at least `gap`."""
    ranked = np.sort(np.asarray(distances))
    require(ranked[k] - ranked[k - 1] >= gap)
    return np.lexsort([np.asarray(distances)])[:k]


def knn_curves(truth: NDArray, noise: float, ks: ArrayLike) -> dict[str, NDArray]:
    """KNN's exact errors at evenly spaced training x's, for odd K, with this noise variance."""
    ks, n = np.asarray(ks), len(truth)
    sums = np.concatenate([[0], np.cumsum(truth)])
    first = np.clip(np.arange(n) - ks[:, None] // 2, 0, n - ks[:, None])
    average = (sums[first + ks[:, None]] - sums[first]) / ks[:, None]
    bias, variance = np.mean((average - truth) ** 2, axis=1), noise / ks
    return {
        "squared bias": bias,
        "variance": variance,
        "training MSE": bias + noise - variance,
        "test MSE": bias + noise + variance,
    }


def ruled(xlabel: str, ylabel: str, xticks: ArrayLike, yticks: ArrayLike, **more: object) -> Panel:
    """A panel with a grid, from which exact values can be read."""
    panel = Panel(xlabel, ylabel, xticks=xticks, yticks=yticks, **more)
    panel.grid(True)
    return panel
