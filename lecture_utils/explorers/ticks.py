"""Work out each axis's ticks once for each place of the panels, while a figure is being drawn.

matplotlib chooses, writes and measures them again and again: some thirty times for one explorer.
"""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from matplotlib.figure import Figure

from .sketches import replaced

# A name that matplotlib no longer has costs time, but never makes a picture wrong.
REPEATED = "_update_ticks", "_get_ticklabel_bboxes", "_update_label_position"


@contextmanager
def steady_ticks(fig: Figure) -> Iterator[None]:
    """Draw or measure `fig` quickly. Meanwhile only its panels' places and limits may change."""
    panels = fig.axes

    def places() -> list[bytes]:
        return [box.get_points().tobytes() for ax in panels for box in (ax.bbox, ax.viewLim)]

    def remembering(method: Callable) -> Callable:
        asked, answer = None, None

        def call(*args: Any, **named: Any) -> Any:
            nonlocal asked, answer
            if (question := (places(), args, named)) != asked:
                asked, answer = question, method(*args, **named)
            return answer

        return call

    axes = [axis for ax in panels if ax.name == "rectilinear" for axis in (ax.xaxis, ax.yaxis)]
    with ExitStack() as stack:
        for name in REPEATED:
            own = (axis for axis in axes if hasattr(axis, name) and name not in vars(axis))
            stack.enter_context(replaced(name, {a: remembering(getattr(a, name)) for a in own}))
        yield
