"""A palette makes a plot smaller, and leaves alone any picture that it would harm."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

import lecture_utils as lu
from lecture_cli.site.pictures import MOST_ERROR, with_palette
from lecture_utils.explorers.output import sharp_png
from tests.explorers.playing import pixels

NOISE = np.random.default_rng(0).integers(256, size=(60, 60, 3), dtype=np.uint8)


def as_png(array):
    Image.fromarray(array).save(file := io.BytesIO(), "png", compress_level=0)
    return base64.b64encode(file.getvalue()).decode()


def test_a_plot_takes_half_the_space_and_its_flat_colours_stay_exact():
    fig, ax = lu.figure(("x", "y"))
    ax.plot(np.sin(np.add.outer(np.linspace(0, 6, 50), [0, 1])))
    ax.axhspan(-1, 0, alpha=0.1)
    png = sharp_png(fig)
    small = with_palette(png)
    before, after = pixels(png), pixels(small)
    assert len(small) < len(png) / 2
    assert 0 < np.abs(before - after).max() <= MOST_ERROR
    assert (before == after).all(axis=2).mean() > 0.95


@pytest.mark.parametrize(
    "png", [as_png(NOISE), as_png(np.full((60, 60, 4), 9, np.uint8)), "AAAA"], ids=len
)
def test_a_rich_a_transparent_or_a_damaged_picture_stays_as_it_is(png):
    assert with_palette(png) == png
