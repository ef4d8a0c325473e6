"""Record an explorer's frames for the player, drawing again only what has changed.

A *part* is the strokes of one artist. A *frame* lists its parts in drawing order, so what stays
put, or comes back at another setting, is recorded and sent once. player/types.js has the format.
"""

from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis

from .controls import Control
from .frames import Frames, leaves
from .renderer import FAR, UNIT, Pieces, Recorder, Unrecordable
from .sketches import SKETCHES, answers, answers_hidden, legends, prompt_of, replaced
from .tiles import tiles


class Recording:
    def __init__(
        self,
        frames: Frames,
        controls: list[Control],
        narrow: int | None = None,
        height: int | None = None,
    ) -> None:
        self.frames, self.fig, self.controls = frames, frames.fig, controls
        self.narrow, self.height = narrow, height
        self.pieces = Pieces()
        self.recorder = Recorder(self.fig, self.pieces)

    def frame(self, settings: dict[str, object]) -> dict[str, object]:
        with self.frames.showing(settings, self.narrow, self.height) as sentence:
            return self.shown(sentence)

    def shown(self, sentence: str) -> dict[str, object]:
        """Record the setting that the figure is showing."""
        self.recorder = Recorder(self.fig, self.pieces)
        known = self.frames.scene.recorded
        try:
            parts, blank = self._replay()
        except Unrecordable:
            self.recorder.strokes = []
            parts = [self._photograph()]
            with answers_hidden(self.fig):
                blank = [self._photograph()]
        if "layout" not in known:
            known["layout"] = self.pieces.number(self._layout())
        sketch = {"blank": self._not_empty(blank)} if prompt_of(self.fig) else {}
        return {
            "text": sentence,
            "parts": self._not_empty(parts),
            "layout": known["layout"],
        } | sketch

    def _replay(self) -> tuple[list[int], list[int]]:
        """Let matplotlib draw the figure, but skip each artist whose part this scene has already.

        Return the parts, and those of a sketch before its reveal.
        """
        known, moving = self.frames.scene.recorded, self.frames.moving
        drawn: list[tuple[Artist | None, int]] = []

        def draw(artist: Artist, _renderer: object) -> None:
            if self.recorder.strokes:  # a panel has drawn something itself, as a 3-D one does
                drawn.append((None, self._end_part()))
            kept = {} if artist in moving else known
            if artist not in kept:
                type(artist).draw(artist, self.recorder)
                kept[artist] = self._end_part()
            drawn.append((artist, kept[artist]))

        drawing = {artist: partial(draw, artist) for artist in leaves(self.fig)}
        # The scene has placed the titles. To do so again would make and measure every tick.
        placed = dict.fromkeys(self.fig.axes, lambda renderer: None)
        with replaced("draw", drawing), replaced("_update_title_position", placed):
            self.fig.draw(self.recorder)
        drawn.append((None, self._end_part()))
        parts = [part for _, part in drawn]
        if not prompt_of(self.fig):
            return parts, []

        hidden = {leaf for answer in answers(self.fig) for leaf in leaves(answer)}
        gapped: dict[Artist | None, int] = {}
        for legend in legends(self.fig):
            kept = {} if legend in moving else known
            if (legend, "blank") not in kept:
                with answers_hidden(self.fig):
                    legend.draw(self.recorder)
                kept[legend, "blank"] = self._end_part()
            gapped[legend] = kept[legend, "blank"]
        return parts, [gapped.get(a, part) for a, part in drawn if a not in hidden]

    def _photograph(self) -> int:
        self.recorder.draw_as_image(self.fig.draw)
        return self._end_part()

    def _end_part(self) -> int:
        strokes, self.recorder.strokes = self.recorder.strokes, []
        return self.pieces.number(strokes)

    def _not_empty(self, parts: list[int]) -> list[int]:
        return [part for part in parts if self.pieces.texts[part] != "[]"]

    def _layout(self) -> dict[str, object]:
        return {
            "size": [UNIT * self.recorder.width, UNIT * self.recorder.height],
            "tiles": [self.recorder.box(tile) for tile in tiles(self.fig)],
            "drag_regions": [*filter(None, map(self._drag_region, self.fig.axes))],
        }

    def _drag_region(self, ax: Axes) -> dict[str, object] | None:
        """Describe a panel that answers to the pointer."""
        drags = [
            {"control": number, "along": int(axis is ax.yaxis), "at": self._along(axis, control)}
            for number, control in enumerate(self.controls)
            for axis in control.axes
            if axis.axes is ax
        ]
        if not drags and ax not in SKETCHES:
            return None
        limits = str(np.array([ax.get_xlim(), ax.get_ylim()]).tolist())
        box = self.recorder.box(ax.bbox)
        return {"box": box, "limits": limits, "drags": drags, "sketch": ax in SKETCHES}

    def _along(self, axis: Axis, control: Control) -> list[int]:
        """Return where on the picture each of the control's values lies."""
        points = np.column_stack([control.places, control.places])
        if isinstance(axis, XAxis):
            pixels = axis.axes.get_xaxis_transform().transform(points)[:, 0]
        else:
            pixels = self.recorder.height - axis.axes.get_yaxis_transform().transform(points)[:, 1]
        return np.nan_to_num(UNIT * pixels).clip(-FAR, FAR).round().astype(int).tolist()
