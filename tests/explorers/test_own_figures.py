"""The player shows what matplotlib would draw on a fresh figure, whatever the function does."""

import base64
import functools
import io

import numpy as np
import pytest

import lecture_utils as lu
from lecture_utils.explorers import Explorer
from lecture_utils.explorers.frames import Frames
from lecture_utils.explorers.output import finish
from tests.conftest import launch_chromium
from tests.explorers import playing
from tests.explorers.own_figures import FIGURES, X

QUICK = {"new line", "title", "label with K", "turning_view", "named_bars", "colour_limits"}
VALUES = [1, 3, 2]


@pytest.fixture(scope="module")
def page():
    with launch_chromium() as browser:
        yield playing.load_player(browser.new_page())


def drawn_afresh(set_up, k):
    fig, ax = lu.figure(("x", "y"), height=4.1)  # 409.99... pixels
    set_up(ax)(k)
    finish(fig)
    fig.canvas.print_png(png := io.BytesIO())
    return base64.b64encode(png.getvalue())


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if n in QUICK else pytest.mark.slow) for n in FIGURES]
)
def test_each_setting_looks_as_it_does_on_a_fresh_figure(page, name):
    fig, ax = lu.figure(("x", "y"), height=4.1)
    draw = FIGURES[name](ax)
    explorer = Explorer(fig, name, lambda k: [draw(k), "."][1], {"k": lu.slider("K", VALUES)})
    pictures = [[[i], drawn_afresh(FIGURES[name], k), "."] for i, k in enumerate(VALUES)]
    playing.assert_matches_matplotlib(page, explorer.spec(), explorer.record_all(), pictures)
    first, second = (playing.pixels(png) for _, png, _ in pictures[:2])
    assert (first != second).any()
    assert playing.astray(playing.pixels(explorer.frame(k=1)[0]), first) <= playing.MOST_ASTRAY


def test_a_random_function_gives_the_still_and_the_player_the_same_first_frame(page):
    fig, ax = lu.figure(("x", "y"))
    rng = np.random.default_rng(0)

    def draw(k):
        ax.plot(X, y := rng.random(len(X)))
        return f"The mean is {y.mean()}."

    explorer = Explorer(fig, "Noise.", draw, {"k": lu.slider("K", [1, 2])})
    still = explorer.still()
    playing.assert_matches_matplotlib(
        page, explorer.spec(), None, [[[0], still.png, still.sentence]]
    )


@pytest.mark.parametrize(("dragged", "largest"), [(False, 3.15), (True, 2.1)])
def test_limits_stay_while_everything_fits_and_on_an_axis_that_is_dragged(dragged, largest):
    fig, ax = lu.figure(("x", "y"))
    frames, tops = Frames(fig, lambda k: ax.plot([0, k]) and "", [ax.yaxis] * dragged), []
    for k in [2, 1, 3, 2]:
        with frames.showing({"k": k}):
            tops.append(ax.get_ylim()[1])
    assert tops == pytest.approx([2.1, 2.1, largest, 2.1])


def test_a_cached_helper_that_draws_does_so_at_every_setting():
    cell = """
fig, ax = lu.figure(("x", "y"))
computed = []
@cache
def height(n): return computed.append(n) or n
@cache
def place(n): ax.set_ylim(0, height(n))
@lu.explorer(fig, "", k=lu.slider("K", range(3)))
def draw(k): return place(7) or f"{ax.get_ylim()[1]:g}"
"""
    exec(cell, notebook := {"lu": lu, "cache": functools.cache})
    assert {frame["text"] for frame in notebook["draw"].record_all()["frames"].values()} == {"7"}
    assert notebook["computed"] == [7]


def test_what_a_later_cell_does_to_the_figure_stays():
    fig, ax = lu.figure(("x", "y"))
    frames = Frames(fig, lambda: ax.plot(X, X, label="moving") and "")
    frames.render()
    ax.plot(X, -X, label="later")
    ax.set(xlim=(0, 5), title="Later")
    for _ in range(2):
        with frames.showing({}):
            assert (len(ax.lines), ax.get_xlim(), ax.get_title()) == (2, (0, 5), "Later")
            assert [text.get_text() for text in fig.legends[0].texts] == ["later", "moving"]


def test_what_stays_put_is_drawn_once():
    fig, ax = lu.figure(("x", "y"))
    (fixed,), (moved,) = ax.plot(X, X, label="fixed"), ax.plot(X, X)
    ax.set(xlim=(0, 1), ylim=(0, 1))

    def draw(k):
        moved.set_ydata(X**k)
        ax.plot(X, X / k, label="added")
        ax.set(title=f"K = {k}", xlabel="the same", ylim=(0, 2))
        return ""

    ticks = []
    ax.xaxis.set_major_formatter(lambda x, _: ticks.append(x) or "tick")
    explorer = Explorer(fig, "", draw, {"k": lu.slider("K", range(1, 6))})
    at_first = len(ticks)
    assert len({str(frame["parts"]) for frame in explorer.record_all()["frames"].values()}) == 5
    assert len(ticks) == at_first > 0
    assert list(ax.lines) == [fixed, moved]
