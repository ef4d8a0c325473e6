"""The feedback's picture: for each table, what it hid, the student's fit, and their errors."""

import base64
import io
import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from PIL import Image

from lecture_cli.challenge.tables import TEST, TRAIN, Table
from lecture_utils._internal.arguments import Array
from lecture_utils.challenge.answers import FEATURES
from lecture_utils.challenge.scoring import Truth
from lecture_utils.plots import BLUE, GREY, INK, ORANGE, PURPLE, RED, STYLE, figure

DRAWING = threading.Lock()  # hand-ins are marked in threads, and matplotlib's fonts are shared
DOTS: dict[str, Any] = {"linestyle": "none", "marker": "o", "ms": 2.5, "mew": 0, "alpha": 0.5}


def picture(
    tables: Mapping[str, Table],
    predictions: Mapping[str, Array],
    estimates: Mapping[str, float | None],
) -> str:
    """Return a PNG in base64, with a row for each table that has predictions."""
    drawers = {
        "none": _draw_truth,
        "subjects": _draw_subjects,
        "drift": _draw_days,
        "shift": _draw_shift,
        "useless": _draw_columns,
    }
    row = ("", ""), ("the truth, f", "your prediction", "Your fit"), ("MSE", "", "Your errors")
    with DRAWING:
        fig, axes = figure(*row * len(predictions), columns=3, height=2.7 * len(predictions))
        for i, (letter, predicted) in enumerate(predictions.items()):
            (trap, fit, errors), table = axes[3 * i : 3 * i + 3], tables[letter]
            trap.set_title(f"{letter}: {drawers[table.trap](trap, table)}")
            means = table.truth.means
            fit.plot(means, predicted, color=ORANGE, **DOTS)
            fit.plot(*[(means.min(), means.max())] * 2, **STYLE["truth"])
            _draw_errors(errors, table.truth, predicted, estimates.get(letter))
        fig.canvas.draw()
    # With a palette it is a third of the size, and a gradebook keeps several copies of each.
    png, pixels = io.BytesIO(), np.asarray(fig.canvas.buffer_rgba())[..., :3]
    Image.fromarray(pixels).quantize(method=Image.Quantize.FASTOCTREE).save(png, "png")
    return base64.b64encode(png.getvalue()).decode()


def _draw_errors(ax: Axes, truth: Truth, predictions: Array, estimate: float | None) -> None:
    bars = [
        ("baseline", truth.baseline, GREY),
        ("your estimate", estimate, PURPLE),
        ("your true MSE", truth.mse(predictions), RED),
        ("reference", truth.reference, GREY),
        ("floor", truth.floor, GREY),
    ]
    for name, value, color in bars:
        label = "none" if value is None else f"{value:.1f}" if value < 1e6 else f"{value:.2g}"
        ax.bar_label(ax.barh(name, value or 0, 0.6, color=color), [label], padding=3)
    ax.margins(x=0.5)
    ax.invert_yaxis()


def _left_over(table: Table) -> Array:
    return (table.y - table.means + table.trend)[TRAIN]


def _draw_truth(ax: Axes, table: Table) -> str:
    """Like the rest, it returns its title."""
    first, second = table.hidden[TRAIN].T
    ax.scatter(first, second, c=table.means[TRAIN], s=10, cmap="viridis")
    ax.set(xlabel="a weighted sum of the x's", ylabel="another such sum")
    return "no trap\n(colour is f)"


def _draw_days(ax: Axes, table: Table) -> str:
    ax.plot(table.day[TRAIN], _left_over(table), color=GREY, **DOTS)
    ax.plot(table.day, table.trend, "--", color=INK)
    _shade_test_rows(ax, table.day[TEST])
    ax.set(xlabel="day", ylabel="trend + noise in y")
    return "drift"


def _draw_subjects(ax: Axes, table: Table) -> str:
    for place, subject in enumerate(np.unique(table.subject)[:20], start=1):
        own = _left_over(table)[table.subject[TRAIN] == subject]
        ax.plot([place] * len(own), own, "o-", color=BLUE, markersize=3, linewidth=1)
    ax.axhline(0, **STYLE["truth"])
    ax.set(xlabel="20 subjects, four rows each", ylabel="noise in y", xticks=[])
    return "repeated subjects"


def _draw_shift(ax: Axes, table: Table) -> str:
    j = np.abs(table.x[TEST].mean(axis=0) - table.x[TRAIN].mean(axis=0)).argmax()
    ax.plot(table.x[TRAIN, j], _left_over(table), color=GREY, **DOTS)
    _shade_test_rows(ax, table.x[TEST, j])
    ax.set(xlabel=FEATURES[j], ylabel="noise in y")
    return "shift"


def _draw_columns(ax: Axes, table: Table) -> str:
    a, b = table.useful
    ax.scatter(table.x[TRAIN, a], table.x[TRAIN, b], c=table.means[TRAIN], s=10, cmap="viridis")
    ax.set(xlabel=FEATURES[a], ylabel=FEATURES[b])
    return f"only {FEATURES[a]} and {FEATURES[b]} matter\n(colour is f)"


def _shade_test_rows(ax: Axes, values: Array) -> None:
    low, high = np.quantile(values, [0.02, 0.98])
    ax.axvspan(low, high, color=BLUE, alpha=0.15, linewidth=0)
    ax.margins(y=0.2)
    ax.text(
        (low + high) / 2, 0.97, "test", ha="center", va="top", transform=ax.get_xaxis_transform()
    )
