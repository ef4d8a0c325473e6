"""Record an explorer's frames for the player, drawing again only what has changed.

A *part* is the strokes of one artist. A *frame* lists its parts in drawing order, so what stays
put, or comes back at another setting, is recorded and sent once. player/types.js has the format.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis

from .controls import Control
from .frames import Frames, leaves
from .renderer import FAR, UNIT, Pieces, Recorder, Unrecordable
from .sketches import SKETCHES, answers, answers_hidden, legends, prompt_of, replaced
from .ticks import steady_ticks
from .tiles import tiles

Drawn = list[tuple[Artist | None, int]]  # each artist and its part, in order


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
        return record_together([self], settings)[0]

    def recalled(self, sentence: str) -> dict[str, object] | None:
        """Put the frame of this call together, if every part of it has been drawn before."""
        stock, scene = self.frames.stock, self.frames.known_scene(self.narrow, self.height)
        known = scene.recorded if scene else {}
        if stock.outline not in known or not all(mark in known for mark in stock.moving.values()):
            return None
        return self._from_parts(sentence, known)

    def _from_parts(self, sentence: str, known: dict[object, Any]) -> dict[str, object]:
        stock = self.frames.stock
        moving = [known[mark] for mark in stock.moving.values()]
        parts, blank = (
            [moving[~part] if part < 0 else part for part in plan] for plan in known[stock.outline]
        )
        return self._frame(sentence, parts, blank, known["layout"])

    def shown(self, sentence: str) -> dict[str, object]:
        """Record the setting that the figure is showing."""
        self.recorder.width, self.recorder.height = self.fig.canvas.get_width_height()
        self.recorder.strokes = []
        known = self.frames.scene.recorded
        try:
            if self.frames.stock.outline in known:  # and so all but some of the moving parts
                for artist, mark in self.frames.stock.moving.items():
                    if mark not in known:
                        artist.draw(self.recorder)
                        known[mark] = self._end_part()
                return self._from_parts(sentence, known)
            parts, blank = self._replay()
        except Unrecordable:
            self.recorder.strokes = []
            parts = [self._photograph()]
            with answers_hidden(self.fig):
                blank = [self._photograph()]
        if "layout" not in known:
            known["layout"] = self.pieces.number(self._layout())
        return self._frame(sentence, parts, blank, known["layout"])

    def _frame(
        self, sentence: str, parts: list[int], blank: list[int], layout: int
    ) -> dict[str, object]:
        sketch = {"blank": self._not_empty(blank)} if prompt_of(self.fig) else {}
        return {"text": sentence, "parts": self._not_empty(parts), "layout": layout} | sketch

    def _replay(self) -> tuple[list[int], list[int]]:
        """Let matplotlib draw the figure, but skip each artist whose part this scene has already.

        Return the parts, and those of a sketch before its reveal.
        """
        known, stock = self.frames.scene.recorded, self.frames.stock
        drawn: Drawn = []

        def draw(artist: Artist, _renderer: object) -> None:
            if self.recorder.strokes:  # a panel has drawn something itself, as a 3-D one does
                drawn.append((None, self._end_part()))
            # One that stays put is known by itself, and one that moves by its mark, if it has one.
            name = stock.moving.get(artist, artist)
            kept = {} if name is None else known
            if name not in kept:
                type(artist).draw(artist, self.recorder)
                kept[name] = self._end_part()
            drawn.append((artist, kept[name]))

        drawing = {artist: partial(draw, artist) for artist in leaves(self.fig)}
        # The scene has placed the titles. To do so again would make and measure every tick.
        placed = dict.fromkeys(self.fig.axes, lambda renderer: None)
        with replaced("draw", drawing), replaced("_update_title_position", placed):
            self.fig.draw(self.recorder)
        drawn.append((None, self._end_part()))
        blank = self._without_answers(drawn) if prompt_of(self.fig) else []
        if stock.outline is not None:
            # In these plans for `_from_parts`, ~n stands for the part of the nth artist that moves.
            slots: dict[object, int] = {a: ~number for number, a in enumerate(stock.moving)}
            known[stock.outline] = [[slots.get(a, part) for a, part in x] for x in (drawn, blank)]
        return [part for _, part in drawn], [part for _, part in blank]

    def _without_answers(self, drawn: Drawn) -> Drawn:
        hidden = {leaf for answer in answers(self.fig) for leaf in leaves(answer)}
        gapped: dict[Artist | None, int] = {}
        for legend in legends(self.fig):
            kept = {} if legend in self.frames.stock.moving else self.frames.scene.recorded
            if (legend, "blank") not in kept:
                with answers_hidden(self.fig):
                    legend.draw(self.recorder)
                kept[legend, "blank"] = self._end_part()
            gapped[legend] = kept[legend, "blank"]
        return [(a, gapped.get(a, part)) for a, part in drawn if a not in hidden]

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


def record_together(
    recordings: Sequence[Recording], settings: dict[str, object]
) -> list[dict[str, object]]:
    """Return one figure's frame in each layout, the widest first, from few calls of its function.

    A call serves the later layouts too, once the function has done the same at two sizes.
    """
    frames, last = recordings[0].frames, None
    found: list[dict[str, object]] = []
    while len(found) < len(recordings):
        first, *others = recordings[len(found) :]
        with frames.calling(settings, first.narrow, first.height) as sentence:
            done = sentence, frames.stock.outline, [*frames.stock.moving.values()]
            if last and frames.ignores_size is not False:
                frames.ignores_size = done == last
            last = done if frames.stock.outline is not None else None
            for recording in [first, *others] if last and frames.ignores_size else [first]:
                if frame := recording.recalled(sentence):
                    found.append(frame)
                elif frames.lay_out(recording.narrow, recording.height, recording is not first):
                    with nullcontext() if frames.scene.recorded else steady_ticks(frames.fig):
                        found.append(recording.shown(sentence))
                else:
                    break
    return found
