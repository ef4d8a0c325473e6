"""The last touches to a figure, just before it is shown."""

import math

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter


def finish(fig: Figure) -> None:
    """Write logarithmic ticks as plain numbers, and put one legend below all the panels."""
    entries: dict[str, Artist] = {}
    for ax in fig.axes:
        for axis, limits in [(ax.xaxis, ax.get_xlim()), (ax.yaxis, ax.get_ylim())]:
            if axis.get_scale() == "log" and isinstance(axis.get_major_locator(), LogLocator):
                steps = (1, 2, 5) if ax.bbox.width > 250 else (1, 3)
                narrow = max(limits) / min(limits) < 300
                axis.set_major_locator(LogLocator(subs=steps if narrow else (1,)))
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
                axis.set_minor_formatter(NullFormatter())
        if ax.get_legend() is None:
            for handle, label in zip(*ax.get_legend_handles_labels()):
                entries.setdefault(label, handle)
    if not entries or fig.legends:
        return
    for rows in range(1, len(entries) + 1):
        legend = fig.legend(
            list(entries.values()),
            list(entries),
            loc="outside lower center",
            ncols=math.ceil(len(entries) / rows),
            handlelength=2.6,
            columnspacing=1.4,
        )
        if legend.get_window_extent().width < 0.98 * fig.bbox.width or rows == len(entries):
            return
        legend.remove()
