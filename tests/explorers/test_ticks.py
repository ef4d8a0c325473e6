"""Remembering the ticks saves work, and changes no pixel."""

from contextlib import nullcontext

import numpy as np
import pytest

import lecture_utils as lu
from lecture_utils.explorers.ticks import steady_ticks
from tests.explorers.own_figures import FIGURES


def pixels(set_up, context):
    fig, ax = lu.figure(("x", "y", "Title"))
    set_up(ax)(2)
    with context(fig):
        fig.canvas.draw()
    return np.array(fig.canvas.buffer_rgba())


@pytest.mark.parametrize("name", ["twin", "second_axis", "given_colorbar", "dates", "subfigures"])
def test_the_picture_is_matplotlibs_own(name):
    assert np.array_equal(pixels(FIGURES[name], steady_ticks), pixels(FIGURES[name], nullcontext))


def test_ticks_are_written_again_only_when_a_panel_changes():
    fig, ax = lu.figure(("x", "y"))
    fig.set_layout_engine("none")
    written = []
    ax.xaxis.set_major_formatter(lambda x, _: written.append(x) or f"{x:g}")
    with steady_ticks(fig):
        fig.canvas.draw()
        fig.canvas.draw()
        assert written.count(1) == 1
        ax.set_xlim(0, 100)
        fig.canvas.draw()
        assert written.count(100) == 1
    assert "_update_ticks" not in vars(ax.xaxis)
