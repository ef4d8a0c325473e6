"""Cut a figure into panels and legend entries, which a narrow screen shows one below another."""

from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

MARGIN = 4  # pixels


def tiles(fig: Figure) -> list[Bbox]:
    boxes = [ax.get_tightbbox() for ax in fig.axes] + [t.get_window_extent() for t in fig.texts]
    panels: list[Bbox] = []
    for box in filter(None, boxes):
        together = [panel for panel in panels if panel.fully_overlaps(box)]  # such as twin axes
        panels = [panel for panel in panels if panel not in together]
        panels.append(Bbox.union([box, *together]))
    middles = [(panel.y0 + panel.y1) / 2 for panel in panels]
    # In reading order. A panel's row is the number of panels whose middle lies above it.
    panels.sort(key=lambda panel: (sum(middle > panel.y1 for middle in middles), panel.x0))
    return [panel.padded(MARGIN) for panel in panels] + _legend_entries(fig)


def _legend_entries(fig: Figure) -> list[Bbox]:
    entries = []
    for legend in fig.legends:
        for text in legend.get_texts():
            box, em = text.get_window_extent(), float(text.get_fontsize()) * fig.dpi / 72
            left = box.x0 - em * (legend.handlelength + legend.handletextpad)
            entries.append(Bbox.from_extents(left, box.y0, box.x1 + MARGIN, box.y1).padded(3))
    return entries
