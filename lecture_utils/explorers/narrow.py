"""Lay a figure out again for a phone, if shrinking it would make a label too small to read."""

from collections.abc import Iterable

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from .tiles import tiles

# In the figure's pixels. A phone that is 390 px wide has 350 px for a picture, so that a label of
# this size, on a tile of this width, comes to 10 px. player/picture.js has the same ratio.
LABEL, TILE = 13.7, 476


def narrow_width(fig: Figure, boxes: list[Bbox] | None = None) -> int | None:
    """Return the width at which a drawn figure's tiles would suit a phone, or None if they do.

    `boxes` are those tiles, if they have been measured already.
    """
    boxes = boxes or tiles(fig)
    widest = max((box.width for box in boxes), default=0)
    if widest <= TILE and not has_small_labels(fig):
        return None
    if widest <= TILE:
        return int(fig.bbox.width)
    # Panels side by side share the width. A colorbar or a legend's entry is too thin to count.
    panels = [box for box in boxes if min(box.size) > TILE / 4]
    if any(one.x1 < other.x0 + TILE / 10 for one in panels for other in panels):
        return int(0.9 * fig.bbox.width * TILE / widest)
    return TILE


def has_small_labels(fig: Figure) -> bool:
    return any(_pixels(text) < LABEL for text in _labels(fig))


def enlarge_labels(artists: Iterable[Artist]) -> None:
    for artist in artists:
        for text in _labels(artist):
            if _pixels(text) < LABEL:
                text.set_fontsize(float(text.get_fontsize()) * (LABEL + 0.01) / _pixels(text))
        if isinstance(artist, Text):
            artist.set_wrap(True)


def _labels(artist: Artist) -> list[Text]:
    return [text for text in artist.findobj(Text) if text.get_visible() and text.get_text()]


def _pixels(text: Text) -> float:
    return float(text.get_fontsize()) * text.figure.dpi / 72
