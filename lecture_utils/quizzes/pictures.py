"""Draw a variant's panels. Each is a picture of its own, so that a phone can stack them."""

import io
from dataclasses import dataclass

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from .format import Panel, Variant

DPI = 192  # two dots to a CSS pixel
PAGE = 6.6  # inches that a row of panels may fill
THEME = {
    "font.size": 8.5,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "0.78",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
}
GREYS = [17 * level for level in range(16) for _ in "rgb"]


@dataclass(frozen=True)
class Picture:
    png: bytes
    alt: str
    width: int  # in CSS pixels
    height: int


def pictures(variant: Variant) -> list[Picture]:
    count = len(variant.figure)
    size = (4.1, 2.8) if count <= 1 else (PAGE / count, 2.0)
    titles = [panel.settings.get("title") for panel in variant.figure]
    alts = [f"{title}. {variant.alt}" if title else variant.alt for title in titles]
    return [_picture(panel, size, alt) for panel, alt in zip(variant.figure, alts)]


def _picture(panel: Panel, size: tuple[float, float], alt: str) -> Picture:
    # The notebook's own theme must not change a picture that was checked to be readable.
    with matplotlib.style.context(["default", THEME]):
        fig = Figure(size, dpi=DPI, layout="constrained")
        canvas = FigureCanvasAgg(fig)
        ax = fig.add_subplot()
        for method, args, keywords in panel.calls:
            getattr(ax, method)(*args, **keywords)
        for name, value in panel.settings.items():  # in order: a scale resets the ticks
            ax.set(**{name: value})
        if "xticks" in panel.settings:  # a log scale's small ticks are slow to lay out
            ax.set_xticks([], minor=True)
        handles, labels = ax.get_legend_handles_labels()
        if labels:
            # In the room that a line needs, a marker would sit halfway between two labels.
            markers = all(isinstance(h, Line2D) and h.get_linestyle() == "None" for h in handles)
            fig.legend(
                loc="outside upper center",
                ncols=3 if len("".join(labels)) < 38 else 2,
                handlelength=0 if markers else 3,
                columnspacing=3 if markers else 1.2,
            )
        canvas.draw()
    grey = Image.frombytes("RGBA", canvas.get_width_height(), bytes(canvas.buffer_rgba()))
    small = grey.convert("L").point(lambda level: round(level / 17))
    small.putpalette(GREYS)  # sixteen greys make a file a third of the size
    png = io.BytesIO()
    small.save(png, "png", bits=4)
    return Picture(png.getvalue(), alt, small.width // 2, small.height // 2)
