"""The feedback's picture: the truth, the student's fit and errors, and the trap."""

import base64
import io
import threading
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from lecture_cli.challenge import scoring
from lecture_cli.challenge.sets import FEATURES, TEST, TRAIN, Set
from lecture_utils._internal.arguments import Array
from lecture_utils.plots import BLUE, GREY, INK, ORANGE, PURPLE, RED, STYLE, figure

DRAWING = threading.Lock()  # hand-ins are marked in threads, and matplotlib's fonts are shared
DOTS: dict[str, Any] = {"linestyle": "none", "marker": "o", "ms": 3, "mew": 0, "alpha": 0.5}
TEST_ROWS: dict[str, Any] = {"ymax": 0.84, "color": BLUE, "alpha": 0.15}  # below the legend
LEFT_OVER = "y minus the features' effect"


def picture(data: Set, predictions: Array, estimate: float | None, reference: float) -> str:
    """Return a PNG, in base64."""
    with DRAWING:
        fig, (truth, fit, errors, trap) = figure(
            ("first mixture of the features", "second mixture", "The truth, at the test rows"),
            ("true mean of y", "your prediction", "Your fit, at the test rows"),
            ("MSE", "", "Your estimate and your true MSE"),
            ("", ""),
            columns=2,
            height=7.4,
        )
        dots = truth.scatter(*data.hidden[TEST].T, c=data.truth[TEST], s=12, cmap="viridis")
        fig.colorbar(dots, label="true mean of y")
        fit.plot(data.truth[TEST], predictions, color=ORANGE, **DOTS)
        ends = data.truth[TEST].min(), data.truth[TEST].max()
        fit.plot(ends, ends, **STYLE["truth"] | {"label": "a perfect fit"})
        fit.legend(loc="upper left")
        _draw_errors(errors, data, scoring.true_mse(data, predictions), estimate, reference)
        drawers = {"subjects": _draw_subjects, "shift": _draw_shift, "useless": _draw_columns}
        drawers.get(data.trap, _draw_days)(trap, data)
        png = io.BytesIO()
        fig.savefig(png, format="png")
    return base64.b64encode(png.getvalue()).decode()


def _draw_errors(ax: Axes, data: Set, mse: float, estimate: float | None, reference: float) -> None:
    bars = [
        ("baseline", scoring.baseline(data), GREY),
        ("your estimate", estimate, PURPLE),
        ("your true MSE", mse, RED),
        ("reference", reference, GREY),
        ("floor", scoring.floor(data), GREY),
    ]
    for name, value, color in bars:
        label = "none" if value is None else f"{value:.1f}" if value < 1e6 else f"{value:.2g}"
        ax.bar_label(ax.barh(name, value or 0, 0.6, color=color), [label], padding=3)
    honest = mse / scoring.HONEST, mse * scoring.HONEST
    ax.fill_betweenx([0.55, 2.45], *honest, color=RED, alpha=0.2, lw=0, label="honest range")
    ax.margins(x=0.22)
    ax.set_ylim(5.3, -0.6)
    ax.legend(loc="lower right")


def _left_over(data: Set) -> Array:
    return (data.y - data.truth + data.trend)[TRAIN]


def _draw_days(ax: Axes, data: Set) -> None:
    ax.plot(data.day[TRAIN], _left_over(data), color=GREY, label="training rows", **DOTS)
    ax.plot(data.day, data.trend, "--", color=INK, label="true trend")
    ax.axvspan(data.day[TEST].min(), data.day.max(), **TEST_ROWS, label="test days")
    title = "The trap: drift in time" if data.trap == "drift" else "No trap: only plain noise"
    ax.set(xlabel="day", ylabel=LEFT_OVER, title=title)
    _legend_above(ax)


def _draw_subjects(ax: Axes, data: Set) -> None:
    for place, subject in enumerate(np.unique(data.subject)[:20], start=1):
        own = _left_over(data)[data.subject[TRAIN] == subject]
        ax.plot([place] * len(own), own, "o-", color=BLUE, markersize=4, linewidth=1)
    ax.axhline(0, **STYLE["truth"])
    ax.set(xlabel="20 subjects, with four rows each", ylabel=LEFT_OVER, xticks=[])
    ax.set_title("The trap: repeated subjects")


def _draw_shift(ax: Axes, data: Set) -> None:
    ax.plot(data.hidden[TRAIN, 0], _left_over(data), color=GREY, label="training rows", **DOTS)
    middle = np.quantile(data.hidden[TEST, 0], [0.05, 0.95])
    ax.axvspan(*middle, **TEST_ROWS, label="90% of test rows")
    ax.set(xlabel="first mixture of the features", ylabel=LEFT_OVER)
    ax.set_title("The trap: a shifted population")
    _legend_above(ax)


def _draw_columns(ax: Axes, data: Set) -> None:
    """Show that rows which are near in all the columns are far apart in those that matter."""
    x, (a, b) = data.x[TRAIN], data.useful
    ax.plot(x[:, a], x[:, b], ".", color=GREY, markersize=3, alpha=0.3)
    gaps = (x - 50) ** 2  # from the centre
    for columns, color, marker, words in [
        (slice(None), RED, "s", "all 8 features"),
        (data.useful, BLUE, "o", "the 2 useful ones"),
    ]:
        near = x[np.argsort(gaps[:, columns].sum(axis=1))[:15]]
        ax.plot(near[:, a], near[:, b], marker, color=color, markersize=4, label=words)
    ax.set(xlabel=FEATURES[a], ylabel=FEATURES[b], xlim=(30, 70), ylim=(30, 80))
    ax.set_title(f"The trap: only {FEATURES[a]} and {FEATURES[b]} matter")
    title = "The 15 rows nearest the centre, by"
    ax.legend(title=title, loc="upper center", ncols=2, frameon=True, framealpha=1, fontsize=9)


def _legend_above(ax: Axes) -> None:
    low, high = ax.get_ylim()
    ax.set_ylim(low, high + 0.2 * (high - low))
    ax.legend(loc="upper left", ncols=2, fontsize=9, markerscale=2, columnspacing=1)
