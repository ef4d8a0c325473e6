"""Store a picture with a palette, in a third of the space, if the eye cannot tell."""

import base64
import io

import numpy as np
from PIL import Image

MOST_COLOURS = 20_000  # A plot has a few thousand, nearly all on the edges of its lines.
EXACT = 32  # The commonest colours, such as the background and the fills, do not change at all.
MOST_ERROR = 12  # of 255, in any channel of any pixel


def with_palette(png: str) -> str:
    """Take and return a PNG in base 64. One that would suffer comes back as it is."""
    try:
        stored = Image.open(io.BytesIO(base64.b64decode(png)), formats=["PNG"])
        if stored.mode not in ("RGB", "RGBA"):
            return png
        image, dpi = stored.convert("RGBA"), stored.info.get("dpi")
    except (OSError, ValueError):
        return png
    if not (counted := image.getcolors(MOST_COLOURS)):
        return png
    colours = np.array([colour for _, colour in sorted(counted, reverse=True)], np.uint8)
    palette, nearest, error = _palette(colours[:, :3].T.astype(np.int16))
    if error > MOST_ERROR or colours[:, 3].min() < 255:
        return png
    # Pillow's own `quantize` looks colours up coarsely, and so turns white to grey.
    lookup = np.zeros(2**24, np.uint8)
    lookup[colours.view("<u4")[:, 0] & 0xFFFFFF] = nearest
    small = Image.fromarray(lookup[np.asarray(image).view("<u4")[..., 0] & 0xFFFFFF])
    small.putpalette(colours[palette, :3].tobytes())
    small.save(file := io.BytesIO(), "png", dpi=dpi)
    return min(png, base64.b64encode(file.getvalue()).decode(), key=len)


def _palette(channels: np.ndarray) -> tuple[list[int], np.ndarray, int]:
    """Choose the commonest colours, and then always the one that is worst served.

    Return their places, each colour's nearest among them, and the largest error.
    """
    errors = np.full(channels.shape[1], 256)
    nearest, chosen = np.zeros(len(errors), np.uint8), list[int]()
    while len(chosen) < 256 and errors.any():
        place = len(chosen) if len(chosen) < EXACT else int(errors.argmax())
        distances = np.abs(channels - channels[:, [place]]).max(axis=0)
        nearest[distances < errors] = len(chosen)
        errors = np.minimum(errors, distances)
        chosen.append(place)
    return chosen, nearest, int(errors.max())
