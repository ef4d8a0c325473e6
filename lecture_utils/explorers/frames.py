"""Putting one setting on a fresh figure, and taking it off again."""

import base64
import io
from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure, FigureBase
from matplotlib.legend import Legend
from matplotlib.spines import Spine
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from .narrow import enlarge_labels
from .output import finish
from .snapshot import Snapshot, by_value

MAX_SCENES = 200
# What a legend copies from the artist that an entry stands for.
LOOKS = [
    *("color", "facecolor", "edgecolor", "alpha", "hatch", "linestyle", "linewidth", "sizes"),
    *("marker", "markersize", "markerfacecolor", "markeredgecolor", "markeredgewidth", "fillstyle"),
]


@dataclass(eq=False)
class Scene:
    """The layout and legend of all the settings that differ only in the artists that move."""

    boxes: dict[Bbox, np.ndarray]
    texts: dict[Text, tuple[float, float]]
    legends: list[Legend]
    recorded: dict[object, Any] = field(default_factory=dict)  # for `Recording` to fill

    def arrange(self, fig: Figure) -> None:
        for box, points in self.boxes.items():
            box.set_points(points.copy())
        for text, position in self.texts.items():
            text.set_position(position)
        fig.legends += self.legends


class Frames:
    """Calls `draw` on `fig` as it was at first, and afterwards undoes whatever that did."""

    def __init__(
        self, fig: Figure, draw: Callable[..., str], dragged: Collection[Axis] = ()
    ) -> None:
        self.fig, self.draw, self._dragged = fig, draw, dragged
        self.scene = Scene({}, {}, [])  # of the setting that is being shown
        self.moving: set[Artist] = set()  # what that setting has added or changed
        self._limits: dict[Axis, np.ndarray] = {}
        self._start_afresh()

    def render(self, **settings: object) -> tuple[str, str]:
        """Return matplotlib's own picture as a PNG in base 64, and the function's sentence."""
        with self.showing(settings) as sentence:
            return self.png(), sentence

    def png(self) -> str:
        png = io.BytesIO()
        FigureCanvasAgg(self.fig).print_png(png)
        return base64.b64encode(png.getbuffer()).decode()

    @contextmanager
    def showing(
        self, settings: dict[str, object], narrow: int | None = None, height: int | None = None
    ) -> Iterator[str]:
        """Hold the figure at these settings, and yield the function's sentence.

        `narrow` is a width in pixels, at which to lay the figure out again with no small label,
        as for a phone. A slide has a `height` too.
        """
        self._take_up()
        try:
            if narrow:
                self.fig.set_figwidth((narrow + 0.01) / self.fig.dpi, forward=False)
            if height:
                self.fig.set_figheight((height + 0.01) / self.fig.dpi, forward=False)
            sentence = self.draw(**settings)
            if not isinstance(sentence, str):
                raise ValueError(
                    f"The explorer's function returned {sentence!r}. "
                    "It must return a sentence that gives the current numbers."
                )
            self._hold_limits()
            self._lay_out(bool(narrow))
            yield sentence
        finally:
            for ax in set(self.fig.axes) - self._fresh.artists:
                self.fig.delaxes(ax)  # matplotlib lists shared axes outside the figure
            self._fresh.restore()
            self._first.arrange(self.fig)  # so that between settings it can be measured

    def _take_up(self) -> None:
        """Undo the first frame's layout, but keep whatever another cell has done to the figure."""
        self.fig.legends[:] = [x for x in self.fig.legends if x not in self._first.legends]
        moved = False
        for box, fresh in self._fresh.boxes.items():
            if box.get_points().tobytes() == self._first.boxes.get(box, fresh).tobytes():
                box.set_points(fresh.copy())
            else:
                moved = True
        if moved or not self._fresh.is_current():
            self._start_afresh()

    def _start_afresh(self) -> None:
        for ax in self.fig.axes:
            ax.get_xlim()  # matplotlib puts its autoscaling off until asked
        self._fresh = Snapshot(self.fig)
        self._scenes: dict[Hashable, Scene] = {}
        self._first = Scene({}, {}, [])

    def _hold_limits(self) -> None:
        """Keep the first frame's limits while everything fits in them, so that nothing jumps.

        An axis that is dragged along always keeps them, or it would move under the pointer.
        """
        for ax in self.fig.axes:
            ax.get_xlim()
            if ax.name != "rectilinear" or ax.images or ax not in self._fresh.artists:
                continue
            for name, axis in [("x", ax.xaxis), ("y", ax.yaxis)]:
                if not getattr(ax, f"get_autoscale{name}_on")() or axis.have_units():
                    continue
                first = self._limits.setdefault(axis, np.array(axis.get_view_interval()))
                sharing = getattr(ax, f"get_shared_{name}_axes")().get_siblings(ax)
                data = np.ravel([getattr(other.dataLim, f"interval{name}") for other in sharing])
                data = data[np.isfinite(data)]
                if axis in self._dragged or ((first.min() <= data) & (data <= first.max())).all():
                    limits = sorted(first, reverse=bool(axis.get_inverted()))
                    getattr(ax, f"set_{name}lim")(limits, auto=None)

    def _lay_out(self, narrow: bool) -> None:
        fig = self.fig
        self.moving = set(leaves(fig)) - self._fresh.artists
        if narrow:
            enlarge_labels(leaf for leaf in leaves(fig) if not isinstance(leaf, Axis))
        key = None
        with suppress(TypeError):  # a change that cannot be compared is a scene of its own
            key = self._scene_key()
        if key in self._scenes:
            self.scene = self._scenes[key]
            self.scene.arrange(fig)
            finish(fig)
        else:
            self.scene = self._new_scene(narrow)
            if not (self._first.boxes or narrow):
                self._first = Scene(self.scene.boxes, {}, self.scene.legends)
            if key is not None and len(self._scenes) < MAX_SCENES:
                self._scenes[key] = self.scene
        fig.set_layout_engine("none")

    def _scene_key(self) -> Hashable:
        """Return all that the function has changed, but for artists that can join `moving`."""
        fresh, key = self._fresh, []
        # An artist that only its panel knows of can change without effect on any other.
        children = (a for ax in self.fig.axes for a in ax.get_children())
        alone = {a for a in children if not isinstance(a, Axes | Axis | Spine)}
        alone = {a for a in alone if fresh.holders[id(a)] == 1}
        for owner, place, value in fresh.changes():
            if isinstance(owner, Artist) and owner in alone:
                self.moving.add(owner)
            else:
                key.append((place, by_value(value)))
        for ax in self.fig.axes:
            self.moving.update(filter(None, [ax.get_legend()]))  # it may give way to the others
            key.append((ax, _room_taken(ax, self.moving)))
            for number, (handle, label) in enumerate(zip(*ax.get_legend_handles_labels())):
                key.append((ax, (number, label, _look(handle))))
        return frozenset(key)

    def _new_scene(self, narrow: bool) -> Scene:
        fig, fresh = self.fig, self._fresh
        own_legends = len(fig.legends)
        finish(fig)
        if narrow:
            enlarge_labels([fig])
        fig.draw_without_rendering()
        # The layout places titles, but no text that is among a panel's data.
        texts = {a for a in leaves(fig) if isinstance(a, Text) and a in fresh.artists}
        texts.difference_update(*(ax.texts for ax in fig.axes))
        boxes = {box: box.get_points().copy() for box in fresh.boxes}
        return Scene(boxes, {t: t.get_position() for t in texts}, fig.legends[own_legends:])


def leaves(parent: Artist) -> Iterator[Artist]:
    """Yield the artists that a figure or a panel draws one by one: lines, axes, legends, ..."""
    if not isinstance(parent, Axes | FigureBase):
        yield parent
        return
    for child in parent.get_children():
        yield from leaves(child)


def _room_taken(ax: Axes, moving: set[Artist]) -> Hashable:
    """Return what the layout would see of these artists: how far they reach out of the panel."""
    titles = [a for a in ax.get_children() if isinstance(a, Text) and a in moving]
    titles = [text for text in titles if text not in ax.texts]
    heights = tuple((t.get_position(), round(t.get_window_extent().height)) for t in titles)
    loose = moving.intersection(ax.get_default_bbox_extra_artists())
    boxes = [box for box in (a.get_tightbbox() for a in loose) if box and box.width and box.height]
    return heights, tuple(np.round(Bbox.union([ax.bbox, *boxes]).extents))


def _look(handle: Any) -> Hashable:
    parts = [handle] if isinstance(handle, Artist) else handle.get_children()[:1]
    getters = (getattr(part, f"get_{name}", None) for part in parts for name in LOOKS)
    return by_value([get() for get in getters if get])
