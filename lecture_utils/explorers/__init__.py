"""Explorers: a figure with controls, recorded in the kernel and replayed in the browser."""

import copy
import json
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any

import ipywidgets as widgets
from matplotlib.figure import Figure

from .controls import Control, choice, slider
from .frames import Frames
from .narrow import has_small_labels, narrow_width
from .output import png_of, show_figure, show_widget
from .recording import Recording, record_together
from .renderer import UNIT
from .sketches import SKETCHES, answers_hidden, prompt_of, sketch
from .stills import Still
from .ticks import steady_ticks
from .tiles import tiles
from .variables import with_own_variables
from .widget import PlayerWidget, player_script, player_style

__all__ = [
    "SKETCHES",
    "Explorer",
    "Presenter",
    "choice",
    "explorer",
    "player_script",
    "player_style",
    "present_with",
    "show",
    "sketch",
    "slider",
]

PATIENCE = 0.04  # seconds of recording before the player gets what is ready
SLOW = 3  # seconds. After a frame as slow as this, the player asks only for what it must show.
CSS = f"<style>{player_style()}</style>"


def explorer(fig: Figure, alt: str, **controls: Control) -> Callable[..., "Explorer"]:
    """Decorate a drawing function, to show `fig` under one control for each of its arguments.

    The function adds to the axes whatever depends on the controls, and returns a sentence with
    the current numbers. That sentence is shown under the picture, and follows `alt` in its alt
    text. Each setting starts from the figure as it is now.

    fig: the figure, with all that does not move already drawn
    alt: a description, for a reader who cannot see it
    controls: a `lu.slider` or `lu.choice` for each argument, by its name

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("x", "y"))
    >>> @lu.explorer(fig, "A line.", slope=lu.slider("slope", range(5), 2))
    ... def line(slope):
    ...     ax.plot([0, 1], [0, slope])
    ...     return f"It ends at {slope}."
    {...'A line. Shown for slope = 2. It ends at 2.'...
    """

    def decorate(draw: Callable[..., str]) -> Explorer:
        result = Explorer(fig, alt, draw, controls)
        result.show()
        return result

    return decorate


def show(fig: Figure, alt: str) -> None:
    """Show a finished figure.

    fig: the figure, as from `lu.figure`
    alt: a description, for a reader who cannot see it

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("x", "y"))
    >>> _ = ax.plot([0, 1], [0, 2])
    >>> lu.show(fig, "A line that rises from 0 to 2.")
    {...'A line that rises from 0 to 2.'}
    """
    if any(ax in SKETCHES for ax in fig.axes):
        Explorer(fig, alt, lambda: "", {}).show()
    else:
        _presenter.figure(fig, alt)


class Explorer:
    """A figure and its controls. `widget` is the live view, and `controls` hold the values."""

    def __init__(
        self, fig: Figure, alt: str, draw: Callable[..., str], controls: dict[str, Control]
    ) -> None:
        _check_controls(fig, controls)
        self.fig, self.alt, self.size = fig, alt, fig.canvas.get_width_height()
        self._recipes = controls
        self.controls = {name: build() for name, build in controls.items()}
        dragged = [axis for control in controls.values() for axis in control.axes]
        self._figure = Frames(fig, with_own_variables(draw), dragged)
        self.frame = lru_cache(maxsize=16)(self._figure.render)
        wide = Recording(self._figure, list(controls.values()))
        # Only the first frame is recorded now. The player asks for the others once it is seen.
        self._start = self._indices()
        # One call of the function serves the still too, so that they agree even if it is random.
        with self._figure.showing(self._settings(self._start)) as sentence, steady_ticks(fig):
            first = {_key(self._start): wide.shown(sentence)}
            self._first_still = self._photograph(sentence)
            boxes = tiles(fig)
            self._tiles = [wide.recorder.box(tile) for tile in boxes]
            self._small_labels = has_small_labels(fig)
            narrow = Recording(self._figure, wide.controls, narrow_width(fig, boxes))
        self._first: dict[str, Any] = {"from": 0, "pieces": [*wide.pieces.texts], "frames": first}
        # Each of these has the wide figure's, and then the narrow one's.
        self._recordings = wide, narrow
        self._frames: list[dict[str, Any]] = [dict(first), {}]
        self._player = PlayerWidget(spec=json.dumps(self.spec()), indices=self._start)
        self.widget = widgets.VBox([self._player])
        self._player.on_msg(self._answer)
        self._player.observe(self._follow_player, "indices")
        self._following = False
        for control in self.controls.values():
            control.observe(self._follow_controls, "value")

    def show(self) -> None:
        _presenter.explorer(self)

    def still(self) -> Still:
        """Return matplotlib's own picture for the controls as they stand, with its words."""
        if self._indices() == self._start:
            return self._first_still
        with self._figure.showing(self._settings(self._indices())) as sentence:
            return self._photograph(sentence)

    def close(self) -> None:
        """Free the explorer. Its `widget` stays, as a box, but no box may still hold the player."""
        self.widget.children = [child for child in self.widget.children if child != self._player]
        for widget in (self._player, *self.controls.values()):
            widget.close()

    def within(self, width: int, height: int) -> "Explorer":
        """Return this explorer if it is that small and has no small label, or a copy that is.

        The copy is only for `spec` and `record`.
        """
        if self.size[0] <= width and self.size[1] <= height and not self._small_labels:
            return self
        other = copy.copy(self)
        other.size, other._tiles = (width, min(height, self.size[1])), []
        recording = Recording(self._figure, list(self._recipes.values()), *other.size)
        first = {_key(self._start): recording.frame(self._settings(self._start))}
        other._first = {"from": 0, "pieces": [*recording.pieces.texts], "frames": first}
        other._recordings, other._frames = (recording, recording), [dict(first), {}]
        return other

    def spec(self) -> dict[str, Any]:
        """Return all that a player needs to start: the `Spec` of player/types.js."""
        return {
            "alt": self.alt,
            "size": [UNIT * side for side in self.size],
            "unit": UNIT,
            "tiles": self._tiles,
            "narrow": self._recordings[1].narrow is not None,
            "prompt": prompt_of(self.fig),
            "controls": [
                {"name": name, "kind": c.kind, "label": c.label, "texts": c.texts}
                for name, c in self._recipes.items()
            ],
            "start": self._start,
            "first": self._first,
        }

    def record(
        self, settings: Iterable[Sequence[int]], have: int | None = None, narrow: bool = False
    ) -> dict[str, Any]:
        """Return a `Batch` of these settings, each given as the positions of the controls.

        `have` counts the pieces that the player holds, which by default are those of `spec()`.
        With `narrow`, the figure is laid out for a phone, and has pieces of its own.
        """
        with self._figure.held():
            frames = {_key(indices): self._recorded(indices, narrow) for indices in settings}
        if have is None:
            have = 0 if narrow else len(self._first["pieces"])
        pieces = self._recordings[narrow].pieces.texts[have:]
        return {"from": have, "pieces": pieces, "frames": frames, "narrow": narrow}

    def record_all(self, narrow: bool = False) -> dict[str, Any]:
        """Return a `Batch` of every setting, for a player that has no kernel to ask."""
        return self.record(self._every_setting(), narrow=narrow)

    def prepare(self, settings: Iterable[Sequence[int]] | None, smaller: "Explorer") -> None:
        """Record these settings, or all, in every layout at once, which `record` will then find.

        That is quicker than one layout after another. `smaller` is what `within` gave.
        """
        layouts = [(self._recordings[0], self._frames[0])]
        if self._recordings[1].narrow:
            layouts.append((self._recordings[1], self._frames[1]))
        if smaller is not self:
            layouts.append((smaller._recordings[0], smaller._frames[0]))
        with self._figure.held():
            for indices in self._every_setting() if settings is None else settings:
                key = _key(indices)
                missing = {recording: frames for recording, frames in layouts if key not in frames}
                with suppress(Exception):  # `record` meets it again, and reports it
                    found = record_together([*missing], self._settings(indices)) if missing else []
                    for frames, frame in zip(missing.values(), found):
                        frames[key] = frame

    def _every_setting(self) -> Iterable[Sequence[int]]:
        # The first control is the quickest, so it varies fastest and the others' caches last.
        counts = [range(len(control.values)) for control in reversed(self._recipes.values())]
        return (indices[::-1] for indices in product(*counts))

    def _recorded(self, indices: Sequence[int], narrow: bool) -> dict[str, Any]:
        if (key := _key(indices)) not in self._frames[narrow]:
            try:
                self._frames[narrow][key] = self._recordings[narrow].frame(self._settings(indices))
            except Exception as error:
                # ipywidgets would send this to a log that students never open.
                return {"error": _report(error)}
        return self._frames[narrow][key]

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        started = time.perf_counter()

        def while_there_is_time() -> Iterable[Sequence[int]]:
            for indices in request["settings"]:
                yield indices
                if time.perf_counter() - started > PATIENCE:
                    return

        batch = self.record(while_there_is_time(), request["have"], request.get("narrow", False))
        slow = time.perf_counter() - started > SLOW
        self._player.send({"view": request["view"], "batch": json.dumps(batch), "slow": slow})

    def _follow_player(self, _change: object) -> None:
        self._following = True
        try:
            for name, value in self._settings(self._player.indices).items():
                self.controls[name].value = value
        finally:
            self._following = False

    def _follow_controls(self, _change: object) -> None:
        if not self._following:
            self._player.indices = self._indices()

    def _indices(self) -> list[int]:
        return [recipe.position(self.controls[name]) for name, recipe in self._recipes.items()]

    def _settings(self, indices: Sequence[int]) -> dict[str, object]:
        return {name: c.values[i] for (name, c), i in zip(self._recipes.items(), indices)}

    def _photograph(self, sentence: str) -> Still:
        png, blank = png_of(self.fig), None
        if prompt := prompt_of(self.fig):
            with answers_hidden(self.fig):
                blank = png_of(self.fig)
        chosen = zip(self._recipes.values(), self._indices())
        settings = ", ".join(f"{control.label} = {control.texts[i]}" for control, i in chosen)
        return Still(png, blank, self.size[0], self.alt, settings, sentence, prompt)


class Presenter:
    """Puts explorers and figures in a notebook. The site has its own, which records them."""

    def explorer(self, explorer: Explorer) -> None:
        """Show a still picture, which is what a saved notebook keeps, and the player over it."""
        explorer.still().show(explorer._player.name)
        show_widget(explorer.widget)

    def figure(self, fig: Figure, alt: str) -> None:
        show_figure(fig, alt)


_presenter = Presenter()


def present_with(presenter: Presenter) -> None:
    """Have `presenter` show every explorer and figure from now on."""
    global _presenter
    _presenter = presenter


def _check_controls(fig: Figure, controls: dict[str, Control]) -> None:
    for name, control in controls.items():
        if not isinstance(control, Control):
            raise ValueError(f"{name} = {control!r} will not do. Use lu.slider or lu.choice.")
        if any(axis.axes not in fig.axes for axis in control.axes):
            raise ValueError(f"The slider {control.label!r} is tied to another figure's axis.")


def _key(indices: Sequence[int]) -> str:
    return ",".join(map(str, indices))


def _report(error: Exception) -> str:
    return "".join(traceback.format_exception_only(error)).strip()
