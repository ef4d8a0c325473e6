"""Putting pictures, widgets and progress bars into a notebook's output."""

import base64
import html
import io
import threading
import time
import zlib
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from IPython import get_ipython
from IPython.display import DisplayHandle, display
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from PIL import Image

from .finishing import finish
from .ticks import steady_ticks

if TYPE_CHECKING:
    from ipywidgets import Widget

Item = TypeVar("Item")
SHARPNESS = 1.5
WIDGET = "application/vnd.jupyter.widget-view+json"
# A saved widget outlives its kernel, and reopens as a bare line of error text. Where there is a
# still picture to take its place, that line is hidden.
HIDE_DEAD_WIDGETS = (
    "<style>:has(> * > * > .lu-still) > * > .jupyter-widgets:not(:has(*)){display:none}</style>"
)


def show_figure(fig: Figure, alt: str) -> None:
    finish(fig)
    png, width = sharp_png(fig), round(fig.bbox.width)
    show_still(png, width, alt, picture_html(png, width, alt), alt, still_class(png))


def sharp_png(fig: Figure) -> str:
    usual = fig.dpi
    try:
        fig.dpi = SHARPNESS * usual
        with steady_ticks(fig):
            return png_of(fig)
    finally:
        fig.dpi = usual


def png_of(fig: Figure) -> str:
    """Return a PNG in base 64. `savefig` would go through the figure twice, and pack it slowly."""
    own = fig.canvas  # which may have measured every label already
    canvas = own if type(own) is FigureCanvasAgg else FigureCanvasAgg(fig)
    try:
        canvas.draw()
    finally:
        fig.set_canvas(own)
    picture, png = Image.fromarray(np.asarray(canvas.buffer_rgba())), io.BytesIO()
    if fig.get_frameon() and to_rgba(fig.get_facecolor())[3] == 1:
        picture = picture.convert("RGB")
    picture.save(png, "png", compress_level=3, dpi=(fig.dpi, fig.dpi))
    return base64.b64encode(png.getvalue()).decode()


def show_still(png_base64: str, width: int, alt: str, page: str, text: str, name: str) -> None:
    """Show a picture as a PNG, as the HTML `page` in a box of class `name`, and as `text`."""
    # JupyterLab gives alt text only to a picture in HTML. Other viewers take the plain PNG, and
    # nbval compares the plain text, and so checks any numbers in it.
    page = f'<div class="lu-still {name}">{page}{HIDE_DEAD_WIDGETS}</div>'
    bundle = {"image/png": png_base64, "text/html": page, "text/plain": text}
    display(bundle, metadata={"image/png": {"alt": alt, "width": width}}, raw=True)


def picture_html(png_base64: str, width: int, alt: str) -> str:
    source = f"data:image/png;base64,{png_base64}"
    look = "max-width:100%;height:auto"
    return f'<img alt="{html.escape(alt)}" width="{width}" style="{look}" src="{source}">'


def still_class(png_base64: str) -> str:
    """Return the CSS class by which a style rule can hide this still picture."""
    return f"lu-still-{zlib.crc32(png_base64.encode()):x}"


def show_widget(widget: "Widget") -> None:
    """Show a widget with no text form, so that the output can be stripped without a trace."""
    view = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
    display({WIDGET: view}, raw=True)


def between_cells(widget: "Widget") -> None:
    """Handle this widget's messages on the kernel's main thread, and so never beside a cell.

    With subshells, JupyterLab has them handled on another thread. matplotlib cannot draw two things
    at once, and each message also makes IPython show and close a running cell's pyplot figures.
    """
    loop = getattr(getattr(get_ipython(), "kernel", None), "io_loop", None)
    if loop is None:
        return
    handle = widget.comm.handle_msg

    def pass_on(message: object) -> None:
        if threading.current_thread() is threading.main_thread():
            handle(message)
        else:
            loop.add_callback(handle, message)

    widget.comm.handle_msg = pass_on


def print_folded(text: object, summary: str = "The numbers") -> None:
    """Print something folded away, such as numbers that would give a sketch away.

    text: what to print
    summary: the line that opens the fold

    >>> import lecture_utils as lu
    >>> lu.print_folded("The best K is 7.")
    {...'The best K is 7.'}
    """
    folded = f"<summary>{html.escape(summary)}</summary><pre>{html.escape(str(text))}</pre>"
    display({"text/html": f"<details>{folded}</details>", "text/plain": str(text)}, raw=True)


def progress_bar(items: Iterable[Item], total: int | None = None) -> Iterator[Item]:
    """Yield `items` under a bar that goes away at the end. Experiments take it as `progress=`.

    items: what to go through
    total: how many there are. Without it, they are first put in a list

    >>> import lecture_utils as lu
    >>> squares = [k**2 for k in lu.progress_bar(range(4))]
    {...
    >>> squares
    [0, 1, 4, 9]
    """
    if total is None:
        items = list(items)
        total = len(items)

    def bar(done: int) -> dict[str, str]:
        return {"text/html": f'<label>Working <progress max="{total}" value="{done}"></label>'}

    # Not a widget, which would be saved with the notebook and reopen as an error.
    output, shown_at = DisplayHandle(), time.monotonic()
    output.display({}, raw=True)  # nbval compares only this, and so finds nothing to compare
    output.update(bar(0), raw=True)
    try:
        for done, item in enumerate(items, start=1):
            yield item
            if time.monotonic() - shown_at > 0.1:
                output.update(bar(done), raw=True)
                shown_at = time.monotonic()
    finally:
        output.update({"text/html": ""}, raw=True)
