"""Putting one setting on a fresh figure, and taking it off again."""

from collections.abc import Callable, Collection, Hashable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure, FigureBase
from matplotlib.legend import Legend
from matplotlib.spines import Spine
from matplotlib.text import Text
from matplotlib.transforms import Bbox, TransformNode

from .marks import mark
from .narrow import enlarge_labels
from .output import finish, png_of
from .sketches import answers
from .snapshot import Difference, Snapshot, by_value
from .ticks import steady_ticks

MAX_SCENES = 200
# What a legend copies from the artist that an entry stands for.
LOOKS = [
    *("color", "facecolor", "edgecolor", "alpha", "hatch", "linestyle", "linewidth", "sizes"),
    *("marker", "markersize", "markerfacecolor", "markeredgecolor", "markeredgewidth", "fillstyle"),
]
GETTERS = [f"get_{name}" for name in LOOKS]


@dataclass(eq=False)
class Scene:
    """The layout and legend of all the settings that differ only in the artists that move."""

    boxes: dict[Bbox, np.ndarray]
    texts: dict[Text, tuple[float, float]]
    legends: list[Legend]
    recorded: dict[object, Any] = field(default_factory=dict)  # for `Recording` to fill

    def arrange(self, fig: Figure) -> None:
        for box, points in self.boxes.items():
            if box.get_points().tobytes() != points.tobytes():
                box.set_points(points.copy())
        for text, position in self.texts.items():
            text.set_position(position)
        fig.legends += self.legends


@dataclass
class Stock:
    """What one call of the function has done, before any layout."""

    moving: dict[Artist, bytes | None]  # what it added or changed, each with its `mark`
    loose: set[Artist]  # those of them that no panel clips, and so that may need room
    rest: Hashable  # its other changes and the legend's entries, or None if they cannot be compared
    # All but the marks of the clipped artists. Settings with one outline have one scene, and one
    # order of drawing. None if anything cannot be compared.
    outline: Hashable


class Frames:
    """Calls `draw` on `fig` as it was at first, and afterwards undoes whatever that did."""

    def __init__(
        self, fig: Figure, draw: Callable[..., str], dragged: Collection[Axis] = ()
    ) -> None:
        self.fig, self.draw, self._dragged = fig, draw, dragged
        self.scene = Scene({}, {}, [])  # of the setting that is being shown
        self.stock = Stock({}, set(), None, None)  # likewise
        self.ignores_size: bool | None = None  # whether `draw` does the same at any size, if known
        self._held = False
        self._difference: Difference | None = None  # if nothing has touched the figure since
        self._before_layout: tuple[Scene, list[Legend]] | None = None
        self._ruler = RendererAgg(1, 1, fig.dpi)  # a canvas forgets its measures at each new size
        self._limits: dict[Axis, np.ndarray] = {}
        self._first: Scene
        self._start_afresh()

    def render(self, **settings: object) -> tuple[str, str]:
        """Return matplotlib's own picture as a PNG in base 64, and the function's sentence."""
        with self.showing(settings) as sentence:
            return png_of(self.fig), sentence

    @contextmanager
    def showing(
        self, settings: dict[str, object], narrow: int | None = None, height: int | None = None
    ) -> Iterator[str]:
        """Hold the figure at these settings, and yield the function's sentence.

        `narrow` is a width in pixels, at which to lay the figure out again with no small label,
        as for a phone. A slide has a `height` too.
        """
        with self.calling(settings, narrow, height) as sentence:
            self.lay_out(narrow, height)
            yield sentence

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep the figure for a run of settings, between which no other code may touch it."""
        if self._held:
            yield
            return
        self._take_up()
        self._held = True
        try:
            yield
        finally:
            self._held = False
            self._first.arrange(self.fig)  # so that between settings it can be measured

    @contextmanager
    def calling(
        self, settings: dict[str, object], narrow: int | None = None, height: int | None = None
    ) -> Iterator[str]:
        """As `showing`, but only take `stock`. Call `lay_out` before you draw or measure."""
        with self.held():
            self._difference = self._before_layout = None
            try:
                self._resize(narrow, height)
                size = self.fig.bbox_inches.bounds
                sentence = self.draw(**settings)
                if not isinstance(sentence, str):
                    raise ValueError(
                        f"The explorer's function returned {sentence!r}. "
                        "It must return a sentence that gives the current numbers."
                    )
                self._hold_limits()
                self.stock = self._take_stock(resized=self.fig.bbox_inches.bounds != size)
                yield sentence
            finally:
                for ax in set(self.fig.axes) - self._fresh.artists:
                    self.fig.delaxes(ax)  # matplotlib lists shared axes outside the figure
                    self._difference = None
                self._fresh.restore(self._difference or self._fresh.difference())

    def known_scene(self, narrow: int | None, height: int | None) -> Scene | None:
        """Return the scene of this call at this size, if an earlier call had the same outline."""
        return self._outlines.get((self.stock.outline, narrow, height))

    def lay_out(self, narrow: int | None, height: int | None, borrowed: bool = False) -> bool:
        """Put the figure in its `scene` for this size.

        A call that was made at another size is `borrowed`. No new scene is made from that, and the
        result says whether there was one already.
        """
        fig, stock = self.fig, self.stock
        self._difference = None
        if self._before_layout:
            self._before_layout[0].arrange(fig)
            fig.legends[:] = self._before_layout[1]
        boxes = {box: box.get_points().copy() for box in self._fresh.boxes}
        titles = {text: text.get_position() for text in stock.moving if isinstance(text, Text)}
        self._before_layout = Scene(boxes, titles, []), [*fig.legends]
        if borrowed:
            self._resize(narrow, height)
        if narrow:
            enlarge_labels(leaf for leaf in leaves(fig) if not isinstance(leaf, Axis))
        rooms = tuple(_room_taken(ax, stock.loose, self._ruler) for ax in fig.axes)
        key = stock.rest, rooms, narrow, height, fig.bbox_inches.bounds
        if key in self._scenes:
            self.scene = self._scenes[key]
            self.scene.arrange(fig)
            finish(fig)
        elif borrowed:
            return False
        else:
            self.scene = self._new_scene(bool(narrow))
            if not (self._first.boxes or narrow):
                self._first = Scene(self.scene.boxes, {}, self.scene.legends)
            if stock.rest is not None and len(self._scenes) < MAX_SCENES:
                self._scenes[key] = self.scene
        if stock.outline is not None and key in self._scenes:
            self._outlines[stock.outline, narrow, height] = self.scene
        fig.set_layout_engine("none")
        return True

    def _resize(self, narrow: int | None, height: int | None) -> None:
        if narrow:
            self.fig.set_figwidth((narrow + 0.01) / self.fig.dpi, forward=False)
        if height:
            self.fig.set_figheight((height + 0.01) / self.fig.dpi, forward=False)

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
        self._outlines: dict[Hashable, Scene] = {}
        self._is_loose: dict[bytes | None, bool] = {}  # by an artist's mark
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

    def _take_stock(self, resized: bool) -> Stock:
        fig, fresh = self.fig, self._fresh
        entries = None
        with suppress(TypeError):  # a change that cannot be compared is a scene of its own
            entries = tuple(map(_legend_entries, fig.axes))
        self._difference = fresh.difference()
        changed, rest = self._sort_changes(self._difference)
        rest = None if entries is None or rest is None else (rest, entries)
        changed.update(filter(None, (ax.get_legend() for ax in fig.axes)))  # it may give way
        drawn = list(leaves(fig))
        moving = {
            a: mark(a, fresh.framework) for a in drawn if a in changed or a not in fresh.artists
        }
        loose = set()
        for artist, its_mark in moving.items():
            if its_mark is None or its_mark not in self._is_loose:
                self._is_loose[its_mark], self._difference = not _is_clipped(artist), None
            if self._is_loose[its_mark]:
                loose.add(artist)
        if resized or rest is None or None in moving.values():
            return Stock(moving, loose, rest, None)
        hidden = answers(fig)
        order = tuple(
            (a.get_zorder(), a.get_animated(), a in hidden, a in loose and moving[a])
            if a in moving
            else (a, a in hidden)
            for a in drawn
        )
        return Stock(moving, loose, rest, (rest, order))

    def _sort_changes(self, difference: Difference) -> tuple[set[Artist], Hashable]:
        """Return the changed artists that can move, and the other changes, if they compare."""
        # An artist that only its panel knows of can change without effect on any other.
        children = (a for ax in self.fig.axes for a in ax.get_children())
        alone = {id(a): a for a in children if not isinstance(a, (Axes, Axis, Spine))}
        changed, others = set(), []
        for owner, place, value in self._fresh.changes(difference):
            if id(owner) in alone and self._fresh.holders[id(owner)] == 1:
                changed.add(alone[id(owner)])
            elif place != id(self.fig.bbox_inches):  # each size has its own scenes
                others.append((place, value))
        if any(isinstance(value, (TransformNode, list, tuple)) for _, value in others):
            self._difference = None  # to read a transform fills its caches
        try:
            return changed, frozenset((place, by_value(value)) for place, value in others)
        except TypeError:
            return changed, None

    def _new_scene(self, narrow: bool) -> Scene:
        fig, fresh = self.fig, self._fresh
        own_legends = len(fig.legends)
        finish(fig)
        if narrow:
            enlarge_labels([fig])
        with steady_ticks(fig):
            if engine := fig.get_layout_engine():
                engine.execute(fig)
            for ax in fig.axes:  # measuring a panel sets its aspect, and places its title
                ax.get_tightbbox(bbox_extra_artists=[])
        # The layout places titles, but no text that is among a panel's data.
        texts = {a for a in leaves(fig) if isinstance(a, Text) and a in fresh.artists}
        texts.difference_update(*(ax.texts for ax in fig.axes))
        boxes = {box: box.get_points().copy() for box in fresh.boxes}
        return Scene(boxes, {t: t.get_position() for t in texts}, fig.legends[own_legends:])


def leaves(parent: Artist) -> Iterator[Artist]:
    """Yield the artists that a figure or a panel draws one by one: lines, axes, legends, ..."""
    if not isinstance(parent, (Axes, FigureBase)):
        yield parent
        return
    for child in parent.get_children():
        yield from leaves(child)


def _is_clipped(artist: Artist) -> bool:
    """Say whether a panel's edges keep this artist in. Text is measured whatever clips it."""
    box, ax = artist.get_clip_box(), artist.axes
    if ax is None or box is None or not artist.get_clip_on() or isinstance(artist, (Text, Legend)):
        return False
    return type(artist).get_tightbbox is Artist.get_tightbbox and bool(
        np.abs(box.get_points() - ax.bbox.get_points()).max() < 1e-6
    )


def _room_taken(ax: Axes, loose: set[Artist], ruler: RendererAgg) -> Hashable:
    """Return what the layout would see of these artists: how far they reach out of the panel."""
    if not (own := [artist for artist in ax.get_children() if artist in loose]):
        return (), ()
    titles = [text for text in own if isinstance(text, Text) and text not in ax.texts]
    heights = tuple((t.get_position(), round(t.get_window_extent(ruler).height)) for t in titles)
    boxes = (
        a.get_tightbbox(ruler) for a in loose.intersection(ax.get_default_bbox_extra_artists())
    )
    reach = Bbox.union([ax.bbox, *(box for box in boxes if box and box.width and box.height)])
    inside, outside = (tuple(np.round(box.extents)) for box in (ax.bbox, reach))
    return heights, () if inside == outside else outside


def _legend_entries(ax: Axes) -> Hashable:
    return tuple((label, _look(handle)) for handle, label in zip(*ax.get_legend_handles_labels()))


def _look(handle: Any) -> Hashable:
    parts = [handle] if isinstance(handle, Artist) else handle.get_children()[:1]
    getters = (getattr(part, name, None) for part in parts for name in GETTERS)
    return by_value([get() for get in getters if get])
