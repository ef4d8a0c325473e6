"""One look for every figure: each quantity keeps its colour and its line or marker throughout."""

import functools
import math
from collections.abc import Iterable, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.rcsetup import cycler
from matplotlib.typing import LineStyleType
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from ._internal.arguments import Array, match_rows
from ._internal.grids import lattice

BLUE, ORANGE, GREEN, RED, PURPLE, BROWN, _, GREY, _, SKY = sns.color_palette("colorblind").as_hex()
INK = "#262626"
FLOOR = "#595959"  # the palette's grey is too pale for a dotted line on a projector
WIDTH = 9  # inches at 100 dots each: a notebook's width on a laptop


def _line(
    label: str, color: str, linestyle: LineStyleType = "-", linewidth: float = 2
) -> dict[str, Any]:
    return {"label": label, "color": color, "linestyle": linestyle, "linewidth": linewidth}


def _dots(label: str, color: str, marker: str, size: float, **more: object) -> dict[str, Any]:
    return _line(label, color, "none") | {"marker": marker, "markersize": size, **more}


# Keyword arguments for `ax.plot`, as in `ax.plot(x, y, **lu.STYLE["data"])`.
STYLE: dict[str, dict[str, Any]] = {
    "data": _dots("training data", "#666666", "o", 4.5),
    "neighbors": _dots("neighbours", BLUE, "o", 12, markerfacecolor="none", markeredgewidth=1.8),
    "query": _dots("query point", INK, "X", 11, markeredgecolor="white", zorder=5),
    "truth": _line("truth", INK, "--", 1.6),
    "fit": _line("fit", ORANGE, "-", 2.2),
    "refits": _line("refits", ORANGE, "-", 1.1) | {"alpha": 0.6},
    "average": _line("average refit", BLUE, "-", 2.2),
    "cursor": _line("_cursor", INK, "-", 1),
    "bias_squared": _line("squared bias", BLUE, "--"),
    "variance": _line("variance", GREEN, "-."),
    "noise": _line("noise", FLOOR, ":"),
    "train_mse": _line("training MSE", PURPLE, (0, (6, 1.5))),
    "test_mse": _line("test MSE", RED, "-", 2.4),
    "train_error": _line("training error", PURPLE, (0, (6, 1.5))),
    "test_error": _line("test error", RED, "-", 2.4),
    "bayes_error": _line("Bayes error", FLOOR, ":"),
    "bias": _line("bias", BLUE, "--"),
    "variance_harm": _line("variance that harms", GREEN, "-."),
    "variance_help": _line("variance that helps", GREEN, "-", 1.2) | {"marker": "v", "ms": 4},
    "risk": _line("risk", RED, "-", 2.4),
    "bayes_risk": _line("Bayes risk", FLOOR, ":"),
    "approximation_error": _line("approximation error", SKY, (0, (3, 1))),
    "statistical_error": _line("statistical error", BROWN, (0, (4, 1, 1, 1, 1, 1))),
}
CLASS_COLORS = [BLUE, ORANGE, GREEN, PURPLE, BROWN, SKY, GREY]
CLASS_MARKERS = "o^sDvP"


@functools.cache
def _use_theme() -> None:
    """Apply the course's theme, but not to any setting that the user has already changed."""
    theme = {
        **sns.axes_style("ticks"),
        **sns.plotting_context("notebook", font_scale=0.9),
        "axes.prop_cycle": cycler(color=sns.color_palette("colorblind")),
        "font.family": "DejaVu Sans",  # ships with matplotlib, so layouts are the same everywhere
        "text.hinting": "no_hinting",  # so that text is as wide in a picture as in the browser
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.frameon": False,
    }
    unchanged = [name for name in theme if mpl.rcParams[name] == mpl.rcParamsDefault[name]]
    mpl.rcParams.update({name: theme[name] for name in unchanged})


def figure(*panels: Sequence[str], columns: int | None = None, height: float = 3.8) -> Any:
    """Return a figure and its axes. One panel gives one Axes, and several give a list.

    panels: each is `(x label, y label)`, then an optional title
    columns, height: the panels in a row (by default, all), and the figure's height in inches

    >>> import lecture_utils as lu
    >>> fig, (left, right) = lu.figure(("x", "y", "The fit"), ("K", "MSE"))
    >>> right.get_xlabel()
    'K'
    """
    if not panels or any(isinstance(panel, str) or len(panel) not in (2, 3) for panel in panels):
        raise ValueError(f"Label the axes of all panels, as in figure(('x', 'y')), not {panels!r}.")
    _use_theme()
    width = WIDTH if len(panels) > 1 else WIDTH - 1.5
    # Not a pyplot figure, so it is never shown by accident and never has to be closed.
    layout = ConstrainedLayoutEngine(h_pad=0.08, w_pad=0.08)
    fig = Figure((width, height), dpi=100, layout=layout, facecolor="white")
    FigureCanvasAgg(fig)
    columns = columns or len(panels)
    axes = [
        fig.add_subplot(math.ceil(len(panels) / columns), columns, place)
        for place in range(1, len(panels) + 1)
    ]
    for ax, panel in zip(axes, panels):
        ax.set(**dict(zip(["xlabel", "ylabel", "title"], panel)))
    return fig, axes[0] if len(axes) == 1 else axes


def plot_curves(
    ax: Axes, table: pd.DataFrame, x: ArrayLike | None = None, columns: Iterable[str] | None = None
) -> None:
    """Draw an experiment's columns against its levels, with bands of two standard errors.

    ax, table: where to draw, and what the experiment returned
    x: values to draw against, in place of the levels
    columns: the ones to draw. By default, all that have an entry in `STYLE`

    >>> import lecture_utils as lu
    >>> table = lu.bias_variance(lu.example("cosine"), lu.knn_regress, [1, 5], n_train=20)
    >>> fig, ax = lu.figure(("K", "MSE"))
    >>> lu.plot_curves(ax, table, columns=["variance", "test_mse"])
    >>> [line.get_label() for line in ax.lines]
    ['variance', 'test MSE']
    """
    x = np.asarray(table.index if x is None else match_rows(x, "x", table))
    for name in [name for name in table if name in STYLE] if columns is None else columns:
        values = table[name].to_numpy()
        (line,) = ax.plot(x, values, **STYLE.get(name, {"label": name}))
        if f"{name}_se" in table:
            band = 2 * table[f"{name}_se"].to_numpy()
            color = line.get_color()
            ax.fill_between(x, values - band, values + band, color=color, alpha=0.2, linewidth=0)


def plot_classes(ax: Axes, x: ArrayLike, y: ArrayLike, size: float = 5) -> None:
    """Draw two-dimensional points, with a colour and a marker for each of the sorted classes.

    ax, x, y, size: where to draw, the points, their labels, and the markers' size

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("x1", "x2"))
    >>> lu.plot_classes(ax, [[0, 0], [1, 1]], ["owl", "hen"])
    >>> [line.get_label() for line in ax.lines]
    ['hen', 'owl']
    """
    x, y = np.asarray(x), np.asarray(match_rows(y, "y", x))
    for code, label in enumerate(np.unique(y)):
        marker = CLASS_MARKERS[code % len(CLASS_MARKERS)]
        style = _dots(_class_name(label), _class_color(code), marker, size, markeredgewidth=0)
        ax.plot(*x[y == label].T, **style)


def pixel_grid(ax: Axes, side: int = 150) -> Array:
    """Return side × side points that cover the axes, for `plot_regions` and `plot_boundary`.

    ax, side: the axes, with their limits set, and the number of points along each

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("x1", "x2"))
    >>> lu.pixel_grid(ax, side=2).tolist()
    [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
    """
    return lattice(np.linspace(*ax.get_xlim(), side), np.linspace(*ax.get_ylim(), side))


def plot_regions(
    ax: Axes, grid: Array, predicted: ArrayLike, classes: Iterable[object] | None = None
) -> None:
    """Tint each point of a `pixel_grid` with the colour of its predicted class.

    ax, grid, predicted: where to draw, its `pixel_grid`, and the class at each of those points
    classes: all of them, sorted, in case some is never predicted. A class takes its colour from
        its place here, unless `plot_classes` has drawn its points

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("x1", "x2"))
    >>> grid = lu.pixel_grid(ax)
    >>> lu.plot_regions(ax, grid, lu.knn_classify([[0, 0], [1, 1]], ["owl", "hen"], grid, 1))
    >>> len(ax.patches)
    2
    """
    predicted = np.asarray(predicted)
    if classes is None:
        classes = (0, 1) if ((predicted == 0) | (predicted == 1)).all() else np.unique(predicted)
    drawn = {line.get_label(): line.get_color() for line in ax.lines}
    for code, label in enumerate(classes):
        color = drawn.get(_class_name(label), _class_color(code))
        # What ax.contourf draws, in a fifth of the time.
        regions = contour_generator(*_on_grid(grid, predicted == label), fill_type="OuterCode")
        outline = Path.make_compound_path(*map(Path, *regions.filled(0.5, 1.5)))
        ax.add_artist(PathPatch(outline, color=color, alpha=0.16, linewidth=0))


def plot_boundary(
    ax: Axes, grid: Array, predicted: ArrayLike, label: str, dashed: bool = False
) -> None:
    """Outline where the predicted class changes over a `pixel_grid`.

    ax, grid, predicted: as in `plot_regions`
    label, dashed: the line's name in the legend, and whether to dash it, which marks the truth

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("x1", "x2"))
    >>> grid = lu.pixel_grid(ax)
    >>> lu.plot_boundary(ax, grid, grid[:, 0] > 0.5, "Bayes boundary", dashed=True)
    >>> print(f"{ax.lines[0].get_xdata()[0]:.2f}")
    0.50
    """
    predicted = np.asarray(predicted)
    pieces: list[Any] = [np.empty((0, 2))]
    for name in np.unique(predicted)[1:]:
        x1, x2, inside = _on_grid(grid, predicted == name)
        if dashed:  # a true boundary is smooth, and the pixels' staircase would break up its dashes
            inside = gaussian_filter(inside, sigma=1.2)
        # A border with a later class is left to that class, so that none is drawn twice.
        inside = np.ma.array(inside, mask=_on_grid(grid, predicted > name)[2])
        for piece in contour_generator(x1, x2, inside).lines(0.5):
            pieces += [piece, np.full((1, 2), np.nan)]
    style = _line(label, INK, "--", 1.6) if dashed else _line(label, INK, "-", 1)
    ax.plot(*np.vstack(pieces).T, **style)


def _on_grid(grid: Array, values: Array) -> tuple[Array, Array, Array]:
    side = math.isqrt(len(grid))
    return grid[::side, 0], grid[:side, 1], values.reshape(side, side).T.astype(float)


def _class_name(label: object) -> str:
    return label if isinstance(label, str) else f"class {label}"


def _class_color(code: int) -> str:
    return CLASS_COLORS[code % len(CLASS_COLORS)]
