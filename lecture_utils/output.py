"""Putting pictures, widgets and progress bars into a notebook's output."""

import base64
import io
from collections.abc import Iterable, Iterator
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from matplotlib.figure import Figure

from .plots import finish

SHARPNESS = 1.5  # still pictures can afford more pixels than an explorer's


def show(fig: Figure, alt: str) -> None:
    """Show a finished figure. `alt` describes it for a reader who cannot see it."""
    finish(fig)
    png = io.BytesIO()
    fig.savefig(png, format="png", dpi=SHARPNESS * fig.dpi)
    show_picture(base64.b64encode(png.getvalue()).decode(), round(fig.bbox.width), alt)


def show_picture(png_base64: str, width: int, alt: str) -> None:
    # nbval ignores the picture but compares its text, and so checks any numbers in `alt`.
    metadata = {"image/png": {"alt": alt, "width": width}}
    display({"image/png": png_base64, "text/plain": alt}, metadata=metadata, raw=True)


def show_widget(widget: widgets.Widget) -> None:
    """Show a widget with no text form, so that the output can be stripped without a trace."""
    bundle = widget._repr_mimebundle_()
    del bundle["text/plain"]
    display(bundle, raw=True)


def progress_bar(items: Iterable[Any], total: int | None = None) -> Iterator[Any]:
    """Yield `items` under a bar that goes away at the end. Experiments take it as `progress=`."""
    if total is None:
        items = list(items)
        total = len(items)
    bar = widgets.IntProgress(max=total, description="Working")
    show_widget(bar)
    try:
        for item in items:
            yield item
            bar.value += 1
    finally:
        bar.layout.display = "none"
