"""Put a player on a blank page, with no kernel, and compare its picture with matplotlib's."""

import base64
import io
import json

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from lecture_utils.explorers import player_script, player_style

SHADES = 10  # of 255
MOST_ASTRAY = 0.0003  # of all pixels: about 100, or half of a short cursor line

MOUNT = """([spec, batch]) => {
  window.player?.close();
  window.needs = [];
  window.player = new Player(document.body, JSON.parse(spec), {need: s => needs.push(s)});
  return batch && player.add(JSON.parse(batch));
}"""


def load_player(page):
    page.set_content('<meta name="viewport" content="width=device-width"><body style="margin:0">')
    page.add_style_tag(content=player_style())
    page.add_script_tag(content=f"{player_script()}; window.Player = Player")
    return page


def mount(page, spec, batch=None):
    page.evaluate(MOUNT, [json.dumps(spec), batch and json.dumps(batch)])


def pixels(png_base64):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(png_base64))).convert("RGB"), int)


def canvas(page):
    return pixels(page.evaluate("document.querySelector('canvas').toDataURL()").split(",")[1])


def astray(one, other):
    """Return the share of pixels whose colour the other picture has nowhere near that place.

    Antialiasing, and matplotlib's snapping to pixels, shift ink by up to a pixel and thin it out.
    So the tolerance grows with the contrast nearby, and is slight where both pictures are flat.
    """
    assert one.shape == other.shape
    differ = (np.abs(one - other) > SHADES).any(axis=2)
    a, b = (
        sliding_window_view(np.pad(picture, [(1, 1), (1, 1), (0, 0)], "edge"), (3, 3), (0, 1))[
            differ
        ]
        for picture in (one, other)
    )
    outside = np.zeros(len(a), dtype=bool)
    for own, near in [(a, b), (b, a)]:
        centre, slack = own[..., 1, 1], SHADES + np.ptp(own, axis=(2, 3)) / 2
        low, high = near.min(axis=(2, 3)) - slack, near.max(axis=(2, 3)) + slack
        outside |= ((centre < low) | (centre > high)).any(axis=1)
    return outside.sum() / differ.size


def assert_matches_matplotlib(page, spec, batch, pictures):
    mount(page, spec, batch)
    page.evaluate("player.reveal()")
    for indices, png, sentence in pictures:
        page.evaluate("indices => player.set(indices)", indices)
        assert page.evaluate("document.querySelector('.lu-caption').textContent") == sentence
        share = astray(canvas(page), pixels(png))
        assert share <= MOST_ASTRAY, f"{share:.3%} astray at {indices}: {spec['alt']}"
