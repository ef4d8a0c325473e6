"""The player shows what matplotlib would draw on a fresh figure, whatever the function does."""

import base64
import functools
import io
import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.transforms import Affine2D, Bbox

import lecture_utils as lu
from lecture_utils.explorers import Explorer
from lecture_utils.explorers.frames import Frames
from lecture_utils.explorers.marks import mark
from lecture_utils.explorers.output import finish
from lecture_utils.explorers.snapshot import Snapshot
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


def strokes(batch):
    """Each frame with its pieces written out, since two recordings number theirs differently."""
    pieces = batch["pieces"]

    def written(part):
        for shape, style, *places in json.loads(pieces[part]):
            look = json.loads(pieces[style])
            yield pieces[shape], look | {"clips": [pieces[x] for x in look["clips"]]}, places

    return {
        key: [frame["text"], pieces[frame["layout"]]]
        + [[*written(part)] for part in frame["parts"] + frame.get("blank", [])]
        for key, frame in batch["frames"].items()
    }


def cursor_and_curve(ax):
    def draw(k, power):
        ax.plot(X, X**power, "o-", label="curve")
        ax.fill_between(X, X**power, alpha=0.3)
        ax.axvline(k / 4, zorder=k)

    ax.plot(X, 1 - X, label="kept")
    lu.sketch(ax, "Sketch it.", keep=["kept"])
    return draw


SHARED = {
    "cursor and curve": cursor_and_curve,
    "title": lambda ax: lambda k, power: ax.set_title("A title that a phone wraps. " * k * power),
    "text outside": lambda ax: lambda k, power: ax.text(0.6 + k / 10, power / 4, "right", size=7),
    "limits": lambda ax: lambda k, power: [ax.plot(X, X**k), ax.set_ylim(0, 100**power)],
    "pixels": lambda ax: lambda k, power: ax.plot([0, k * ax.bbox.width / 2000], [0, power / 2]),
}


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[] if "cursor" in n else pytest.mark.slow) for n in SHARED]
)
def test_shortcuts_give_the_frames_that_drawing_every_artist_in_every_layout_does(
    name, monkeypatch
):
    def record(together):
        fig, ax = lu.figure(("x", "y"), height=4.1)
        ax.set(xlim=(0, 1), ylim=(0, 1))
        draw, calls = SHARED[name](ax), []
        controls = {"k": lu.slider("K", [1, 2, 3]), "power": lu.slider("power", [1, 2])}
        explorer = Explorer(fig, "", lambda **s: calls.append(draw(**s)) or str(s), controls)
        smaller = explorer.within(900, 380)
        if together:
            explorer.prepare(None, smaller)
        layouts = [(explorer, False), (explorer, True), (smaller, False)]
        batches = [one.record(product(range(3), range(2)), 0, narrow) for one, narrow in layouts]
        return list(map(strokes, batches)), len(calls)

    quick, few = record(together=True)
    monkeypatch.setattr("lecture_utils.explorers.frames.mark", lambda artist, known: None)
    slow, many = record(together=False)
    assert quick == slow
    if name == "cursor and curve":
        assert few <= many / 2


@pytest.mark.parametrize(
    "look",
    [
        *({"color": "r"}, {"alpha": 0.5}, {"lw": 3}, {"ls": ":"}, {"marker": "s"}, {"ms": 9}),
        *({"fillstyle": "left"}, {"drawstyle": "steps"}, {"solid_capstyle": "butt"}),
        *({"markevery": 1.0}, {"clip_on": False}, {"visible": False}, {"ydata": X + 1e-9}),
        *({"xdata": range(len(X))}, {"data": (X, pd.Series(-X))}),
        {"transform": Affine2D().scale(100)},
        {"clip_box": Bbox([[0, 0], [50, 50]])},
    ],
    ids=lambda look: next(iter(look)),
)
def test_a_mark_is_the_same_only_for_artists_that_look_the_same(look):
    fig, ax = lu.figure(("x", "y"))
    known = Snapshot(fig).framework
    one, same, other = (ax.plot(X, X, "ko-", markevery=1, label="a")[0] for _ in range(3))
    other.set(**look)
    marks = [mark(line, known) for line in (one, same, other)]
    assert None not in marks and marks[0] == marks[1] != marks[2]
