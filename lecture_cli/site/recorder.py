"""The site's half inside a notebook's kernel: explorers give recordings in place of widgets."""

import base64
import gzip
import json
from collections.abc import Iterator

from IPython.display import display
from matplotlib.figure import Figure

from lecture_utils.explorers import Explorer, Presenter, output, present_with
from lecture_utils.explorers.frames import Frames
from lecture_utils.explorers.narrow import narrow_width
from lecture_utils.explorers.tiles import tiles
from lecture_utils.quizzes.notebook import Practice, show_quizzes_with
from lecture_utils.quizzes.variants import ON_THE_SITE

from .outputs import EXPLORER, QUIZ, SLIDE, TILES

LARGE = 300_000  # bytes of recording that are too many to fetch for a reader who may scroll past

# A slide of 1280 by 720 has room to enlarge a figure of this size until its labels are 18 px.
ON_A_SLIDE = 900, 380


def install() -> None:
    present_with(_Recorder())
    show_quizzes_with(_record_quiz)


class _Recorder(Presenter):
    def explorer(self, explorer: Explorer) -> None:
        _record(explorer)
        if (smaller := explorer.within(*ON_A_SLIDE)) is not explorer:
            _record_for_slides(smaller)

    def figure(self, fig: Figure, alt: str) -> None:
        _show_with_tiles(fig, alt)
        # As strokes, which stay sharp on a projector, and which slides.js can darken.
        _record_for_slides(Explorer(fig, alt, lambda: "", {}).within(*ON_A_SLIDE))


def _record(explorer: Explorer) -> None:
    spec, still = explorer.spec(), explorer.still()
    recordings = _recordings(explorer, narrow=False)
    if spec["narrow"]:
        recordings["narrow"] = _recordings(explorer, narrow=True)
    pictures = {"png": still.blank or still.png, "answer": still.png}
    display({EXPLORER: {"spec": spec, **pictures, **recordings}}, raw=True)


def _record_for_slides(explorer: Explorer) -> None:
    spec = explorer.spec() | {"narrow": False}
    display({SLIDE: {"spec": spec, **_recordings(explorer, narrow=False)}}, raw=True)


def _record_quiz(practice: Practice) -> None:
    numbers = range(len(practice.questions))
    cards = [[practice.card(number, turn) for turn in range(ON_THE_SITE)] for number in numbers]
    display({QUIZ: {"cards": cards}}, raw=True)


def _recordings(explorer: Explorer, narrow: bool) -> dict[str, object]:
    spec = explorer.spec()
    first_moves = explorer.record(_one_control_moved(spec), narrow=narrow)
    batch = explorer.record_all(narrow)
    for key, frame in batch["frames"].items():
        if "error" in frame:
            chosen = zip(spec["controls"], key.split(","))
            settings = ", ".join(f"{c['label']} = {c['texts'][int(index)]}" for c, index in chosen)
            raise ValueError(f"The explorer cannot be drawn for {settings}: {frame['error']}")
    whole = _packed(batch)
    return {"near": _packed(first_moves) if len(whole) > LARGE else whole, "whole": whole}


def _one_control_moved(spec: dict) -> Iterator[list[int]]:
    yield (start := spec["start"])
    for number, control in enumerate(spec["controls"]):
        for index in range(len(control["texts"])):
            yield [*start[:number], index, *start[number + 1 :]]


def _packed(batch: dict) -> str:
    text = json.dumps(batch, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), mtime=0)).decode()


def _show_with_tiles(fig: Figure, alt: str) -> None:
    """Say where a still picture's panels are, so that a phone can stack them."""
    frames = Frames(fig, lambda: "")
    with frames.showing({}):
        narrow, found = narrow_width(fig), _tiles(fig)
        output.show_figure(fig, alt)
    if narrow:
        with frames.showing({}, narrow):
            found = _tiles(fig) | {"png": output.sharp_png(fig)}
    display({TILES: found}, raw=True)


def _tiles(fig: Figure) -> dict[str, object]:
    boxes = [[box.x0, fig.bbox.height - box.y1, box.width, box.height] for box in tiles(fig)]
    return {"size": [*fig.bbox.size], "boxes": boxes}
