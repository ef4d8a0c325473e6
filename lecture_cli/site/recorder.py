"""The site's half inside a notebook's kernel: explorers give recordings in place of widgets."""

import base64
import gzip
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from IPython.display import display
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from lecture_utils.explorers import Explorer, Presenter, output, present_with
from lecture_utils.explorers.frames import Frames
from lecture_utils.explorers.narrow import narrow_width
from lecture_utils.explorers.ticks import steady_ticks
from lecture_utils.explorers.tiles import tiles
from lecture_utils.quizzes.notebook import Practice, show_quizzes_with
from lecture_utils.quizzes.variants import ON_THE_SITE

from .outputs import EXPLORER, QUIZ, SLIDE, TILES

LARGE = 300_000  # bytes of recording that are too many to fetch for a reader who may scroll past

# A slide of 1280 by 720 has room to enlarge a figure of this size until its labels are 18 px.
ON_A_SLIDE = 900, 380


def install(slides: bool) -> None:
    present_with(_Recorder(slides))
    show_quizzes_with(_record_quiz)


@dataclass
class _Recorder(Presenter):
    slides: bool  # whether the notebook has any

    def explorer(self, explorer: Explorer) -> None:
        smaller = explorer.within(*ON_A_SLIDE) if self.slides else explorer
        spec, still = explorer.spec(), explorer.still()
        wide, narrow, on_a_slide = _recordings(explorer, smaller)
        recordings = wide | ({"narrow": narrow} if narrow else {})
        display({EXPLORER: {"spec": spec, "png": still.blank or still.png, **recordings}}, raw=True)
        if on_a_slide:
            _show_for_slides(smaller, on_a_slide)

    def figure(self, fig: Figure, alt: str) -> None:
        _show_with_tiles(fig, alt)
        if not self.slides:
            return
        # As strokes, which stay sharp on a projector, and which slides.js can darken.
        smaller = Explorer(fig, alt, lambda: "", {}).within(*ON_A_SLIDE)
        _show_for_slides(smaller, dict.fromkeys(["near", "whole"], _packed(smaller.record_all())))


def _show_for_slides(explorer: Explorer, recordings: dict[str, str]) -> None:
    display({SLIDE: {"spec": explorer.spec() | {"narrow": False}, **recordings}}, raw=True)


def _record_quiz(practice: Practice) -> None:
    numbers = range(len(practice.questions))
    cards = [[practice.card(number, turn) for turn in range(ON_THE_SITE)] for number in numbers]
    display({QUIZ: {"cards": cards}}, raw=True)


def _recordings(explorer: Explorer, smaller: Explorer) -> list[dict[str, Any]]:
    """Return the wide layout's, a phone's and a slide's. One that is not needed is empty."""
    spec = explorer.spec()
    layouts = [(explorer, False, True), (explorer, True, spec["narrow"])]
    layouts.append((smaller, False, smaller is not explorer))
    # These first, so that their batch holds no piece of any other frame.
    first_moves = list(_one_control_moved(spec))
    explorer.prepare(first_moves, smaller)
    near = [
        one.record(first_moves, narrow=narrow) if needed else {} for one, narrow, needed in layouts
    ]
    explorer.prepare(None, smaller)
    return [
        _near_and_whole(spec, batch, one.record_all(narrow)) if needed else {}
        for batch, (one, narrow, needed) in zip(near, layouts)
    ]


def _near_and_whole(spec: dict, near: dict, batch: dict) -> dict[str, str]:
    for key, frame in batch["frames"].items():
        if "error" in frame:
            chosen = zip(spec["controls"], key.split(","))
            settings = ", ".join(f"{c['label']} = {c['texts'][int(index)]}" for c, index in chosen)
            raise ValueError(f"The explorer cannot be drawn for {settings}: {frame['error']}")
    whole = _packed(batch)
    return {"near": _packed(near) if len(whole) > LARGE else whole, "whole": whole}


def _one_control_moved(spec: dict) -> Iterator[list[int]]:
    yield (start := spec["start"])
    for number, control in enumerate(spec["controls"]):
        for index in range(len(control["texts"])):
            yield [*start[:number], index, *start[number + 1 :]]


def _packed(batch: dict) -> str:
    text = json.dumps(batch, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), 8, mtime=0)).decode()


def _show_with_tiles(fig: Figure, alt: str) -> None:
    """Say where a still picture's panels are, so that a phone can stack them."""
    frames = Frames(fig, lambda: "")
    with frames.showing({}):
        boxes = _measured(fig)
        narrow, found = narrow_width(fig, boxes), _tiles(fig, boxes)
        output.show_figure(fig, alt)
    if narrow:
        with frames.showing({}, narrow):
            found = _tiles(fig, _measured(fig)) | {"png": output.sharp_png(fig)}
    display({TILES: found}, raw=True)


def _measured(fig: Figure) -> list[Bbox]:
    with steady_ticks(fig):
        fig.draw_without_rendering()  # a legend places its entries only when it is drawn
        return tiles(fig)


def _tiles(fig: Figure, boxes: list[Bbox]) -> dict[str, object]:
    places = [[box.x0, fig.bbox.height - box.y1, box.width, box.height] for box in boxes]
    return {"size": [*fig.bbox.size], "boxes": places}
