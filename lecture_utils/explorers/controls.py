"""Sliders and menus: their values, and the axes along which a slider can be dragged."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axis import Axis

MAX_VALUES = 100_000


@dataclass(frozen=True)
class Control:
    """A recipe, so that explorers can share it. Calling it makes a widget to hold the value."""

    kind: str
    label: str
    values: Sequence[object]
    start: int  # a position among the values
    axes: tuple[Axis, ...] = ()
    places: tuple[float, ...] = ()  # where each value lies on those axes

    def __call__(self) -> widgets.ValueWidget:
        values, common = self.values, {"value": self.values[self.start], "description": self.label}
        if self.kind == "slider" and isinstance(values, range) and values.step > 0:
            return widgets.IntSlider(min=values[0], max=values[-1], step=values.step, **common)
        menu = widgets.SelectionSlider if self.kind == "slider" else widgets.Dropdown
        return menu(options=list(zip(self.texts, values)), equals=partial(_means, values), **common)

    @cached_property
    def texts(self) -> list[str]:
        """The values as shown: short, unless two of them would then look the same."""
        short = [as_text(value) for value in self.values]
        return short if len(set(short)) == len(short) else [str(value) for value in self.values]

    def position(self, widget: widgets.ValueWidget) -> int:
        """Return the position of the value that `widget` holds, or of the nearest one."""
        if isinstance(widget, widgets.IntSlider):
            return round((widget.value - widget.min) / widget.step)
        return int(widget.index)


def slider(
    label: str,
    values: Iterable[object],
    start: object = None,
    *,
    drag: Axis | Iterable[Axis] = (),
    at: Callable[[Any], float] | None = None,
) -> Control:
    """Describe a slider.

    label: its name on the screen
    values: what it steps through. The explorer's function gets exactly these
    start: the value that it starts at, by default the first
    drag: an axis such as `ax.xaxis`, or a list of them. Dragging along it moves the slider too
    at: where a value lies on that axis, if the axis shows a function of it

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("1/K", "error rate"))
    >>> k = lu.slider("K", range(1, 101), 10, drag=ax.xaxis, at=lambda k: 1 / k)
    >>> k().value
    10
    """
    plain, first = _values_and_start(label, values, start)
    axes = tuple(drag) if isinstance(drag, Iterable) else (drag,)
    if not all(isinstance(axis, Axis) for axis in axes):
        raise ValueError(f"drag = {drag!r} will not do. Name an axis, as in drag=ax.xaxis.")
    places = [value if at is None else at(value) for value in plain] if axes else []
    for place in places:
        if not isinstance(place, int | float | np.number):
            raise ValueError(
                f"The slider {label!r} cannot be dragged to {place!r}, which is not a number. "
                "Say where each value lies on the axis, as in at=lambda value: ..."
            )
    return Control("slider", label, plain, first, axes, tuple(np.array(places, float)))


def choice(label: str, values: Iterable[object], start: object = None) -> Control:
    """Describe a menu.

    label: its name on the screen
    values: what it offers
    start: the value that it starts at, by default the first

    >>> import lecture_utils as lu
    >>> lu.choice("metric", ["euclidean", "cityblock"])().value
    'euclidean'
    """
    return Control("choice", label, *_values_and_start(label, values, start))


def as_text(value: object) -> str:
    return f"{_rounded(value):zg}" if isinstance(value, float) else str(value)


def _values_and_start(
    label: str, values: Iterable[object], start: object
) -> tuple[Sequence[object], int]:
    given = list(islice(values, MAX_VALUES + 1))
    if len(given) > MAX_VALUES:
        raise ValueError(
            f"The control {label!r} has more than {MAX_VALUES:,} values. Take larger steps, as in "
            "range(0, 10**9, 10**7)."
        )
    plain = values if isinstance(values, range) else [_plain(value) for value in given]
    matches = (i for i, value in enumerate(plain) if start is None or _means(plain, value, start))
    if (first := next(matches, None)) is None:
        raise ValueError(
            f"The control {label!r} cannot start at {start!r}. Its values are {plain}."
        )
    return plain, first


def _means(values: Sequence[object], option: object, wanted: object) -> bool:
    """0.3 stands for the 0.30000000000000004 that np.linspace gives, if 0.3 is not there too."""
    if option is wanted or option == wanted:
        return True
    return _rounded(option) == _rounded(wanted) and wanted not in values


def _plain(value: object) -> object:
    """Return the Python number or string that equals a NumPy one."""
    return value.item() if isinstance(value, np.generic) and value.dtype.kind in "biufU" else value


def _rounded(value: object) -> object:
    value = _plain(value)
    if not isinstance(value, float):
        return value
    tiny = 1e-14 < abs(value) < 1e-6  # such as a penalty, which ten decimals would spoil
    return float(f"{value:.10g}") if tiny else round(value, 10)
