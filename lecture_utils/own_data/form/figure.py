"""The picture of a cross-validation: its error curves, and the held-out predictions at one K."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ..._internal.arguments import Array
from ...explorers import Explorer, slider
from ...plots import INK, STYLE, figure, plot_curves
from ..cross_validation import Result

MAX_POINTS = 1500  # more would only slow the slider and blot the picture
MAX_CLASSES, MAX_CLASSES_WITH_COUNTS = 20, 8


def table_explorer(result: Result, scoring: str | None = None) -> Explorer:
    """Return a K slider over the result for K = 1, 2, 3 and so on."""
    data, errors, held_out, target = result.data, result.errors, result.held_out, result.data.target
    regression = data.task == "regression"
    error, measure = ("mse", "MSE") if regression else ("error", "error rate")
    name, measure = ("score", scoring) if scoring else (error, measure)
    train, test, se = errors[f"train_{name}"], errors[f"test_{name}"], errors[f"test_{name}_se"]
    best = int(test.idxmax() if scoring else test.idxmin())
    cautious = int(errors.index[errors.within_one_se].max())
    baseline, label = (
        errors["baseline_score" if scoring else "baseline"].iloc[0],
        _literal(target, 24),
    )
    fig, (left, right) = figure(
        ("K", measure, "Score against K (higher is better)" if scoring else "Error against K"),
        (f"predicted {label}", f"actual {label}", "Held-out predictions"),
        height=4.2,
    )
    # A score is drawn in the colours of the error that it replaces.
    curves = errors.filter(regex=f"^(train|test)_{name}")
    plot_curves(left, curves.rename(columns=lambda column: column.replace(name, error)))
    if scoring:
        left.lines[0].set_label("training score")
    left.lines[1].set_label(f"cross-validated {'score' if scoring else measure} ± 2 SE")
    guess = "always the mean" if regression else "always the commonest class"
    guess = "ignoring the features" if scoring else guess
    left.axhline(baseline, **STYLE["cursor"] | {"label": f"baseline: {guess}"})
    left.plot(best, test[best], "o", color=INK, label=f"best: K = {best}")
    rule = f"one-SE rule: K = {cautious}"
    left.plot(cautious, test[cautious], "s", color=INK, ms=10, mfc="none", label=rule)
    if not scoring:
        left.set_ylim(bottom=-0.02 * left.get_ylim()[1])
    left.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    draw_predictions = (_scatter if regression else _confusion)(
        right, data.y[result.rows], held_out
    )

    def draw(k: int) -> str:
        left.axvline(k, **STYLE["cursor"])
        draw_predictions(k - 1)
        return (
            f"Cross-validated {measure} {_short(test[k])} (SE {_short(se[k])}), "
            f"training {_short(train[k])}, baseline {_short(baseline)}. "
            f"The best K is {best}, and the one-standard-error rule picks {cautious}."
        )

    kind = "predicted against actual values" if regression else "the confusion matrix"
    alt = f"Training and cross-validated {measure} against K for {target}, beside {kind}."
    k = slider("K", range(1, len(errors) + 1), best, drag=left.xaxis)
    return Explorer(fig, alt, draw, {"k": k})


def _scatter(ax: Axes, y: Array, held_out: Array) -> Callable[[int], None]:
    rows = np.random.default_rng(0).permutation(len(y))[:MAX_POINTS]
    if len(rows) < len(y):
        ax.set_title(f"{len(rows):,} of the held-out predictions")
    ends = [y.min(), y.max()]
    (diagonal,) = ax.plot(ends, ends, **STYLE["truth"])
    diagonal.set(label="perfect prediction", linewidth=1)
    color = STYLE["fit"]["color"]

    def draw(level: int) -> None:
        ax.plot(held_out[level, rows], y[rows], "o", color=color, ms=4, mew=0, alpha=0.7)

    return draw


def _confusion(ax: Axes, y: Array, held_out: Array) -> Callable[[int], None]:
    classes = pd.Index(np.union1d(y, pd.unique(held_out.ravel())))
    n, actual = len(classes), classes.get_indexer(y)
    pairs = (n * actual + classes.get_indexer(predicted) for predicted in held_out)
    counts = np.array([np.bincount(pair, minlength=n * n).reshape(n, n) for pair in pairs])
    names = [_literal(name, 14) for name in classes]
    crowded = n * max(map(len, names)) > 32
    size = "medium" if n <= MAX_CLASSES_WITH_COUNTS else "x-small"
    ax.set_xticks(range(n), names, rotation=90 * crowded, size=size)
    ax.set_yticks(range(n), names, size=size)
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5))
    edges = np.arange(n + 1) - 0.5

    def draw(level: int) -> None:
        # Shaded by share of the actual class, so that a rare class is as legible as a common one.
        shares = counts[level] / counts[level].sum(axis=1, keepdims=True)
        ax.pcolormesh(edges, edges, shares, cmap="Blues", vmin=0, vmax=1)
        if n <= MAX_CLASSES_WITH_COUNTS:
            for row, column in np.argwhere(counts[level]):
                color = "white" if shares[row, column] > 0.6 else INK
                count = str(counts[level, row, column])
                ax.text(column, row, count, color=color, ha="center", va="center")

    return draw


def _literal(name: object, width: int) -> str:
    """Shorten a name from the table, and stop matplotlib from reading its $ signs as maths."""
    text = " ".join(str(name).split())
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[1 - width // 2 :]}"  # names often differ at the end
    return text.replace("$", r"\$")


def _short(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
