"""The kernel's half of an explorer: its controls, its frames and its answers to the player."""

import html
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest

import lecture_utils as lu
from lecture_utils import explorers
from lecture_utils.explorers import output


def line_explorer(control, sentence=lambda k: f"Slope {k}."):
    fig, ax = lu.figure(("x", "y"))
    ax.set(xlim=(0, 1), ylim=(0, 9))

    @lu.explorer(fig, "A line.", k=control)
    def draw(k):
        ax.plot([0, 1], [0, k])
        return sentence(k)

    return draw


def player_of(explorer):
    (player,) = explorer.widget.children
    return player


def test_picture_alt_text_and_numbers_follow_the_slider():
    explorer = line_explorer(lu.slider("K", range(1, 9), 2))
    first = explorer.still().answer_html()
    explorer.controls["k"].value = 5
    assert 'alt="A line. Shown for K = 5. Slope 5."' in explorer.still().answer_html()
    assert explorer.frame(k=5)[0] not in first
    explorer.frame.cache_clear()
    explorer.controls["k"].value = 2
    assert explorer.still().answer_html() == first  # the other frame left nothing behind


@pytest.mark.parametrize("values", [range(1, 9, 2), [1, 3, 5, 7]])
def test_the_player_and_the_controls_follow_each_other(values):
    explorer = line_explorer(lu.slider("K", values, 3))
    player = player_of(explorer)
    assert player.indices == [1]
    explorer.controls["k"].value = 7
    assert player.indices == [3]
    player.indices = [2]
    assert explorer.controls["k"].value == 5


def test_two_explorers_from_one_control_share_nothing():
    control = lu.slider("K", range(1, 9))
    one, other = line_explorer(control), line_explorer(control)
    before = other.still().answer_html()
    one.controls["k"].value = 7
    assert (other.controls["k"].value, other.still().answer_html()) == (1, before)


def test_a_later_cell_cannot_change_an_explorer():
    notebook = {"lu": lu}
    cell = """
fig, ax = lu.figure(("x", "y"))
scale = 2
def scaled(k): return scale * k
@lu.explorer(fig, "A number.", k=lu.slider("K", range(1, 9)))
def draw(k): return f"It is {scaled(k)}."
scale = 100
"""
    exec(cell, notebook)
    assert notebook["draw"].record([[2]])["frames"]["2"]["text"] == "It is 6."


def test_running_the_cell_draws_only_the_first_setting():
    drawn = []
    line_explorer(lu.slider("K", range(9), 4), lambda k: drawn.append(k) or "Done.")
    assert drawn == [4]


def test_what_does_not_move_is_recorded_once():
    explorer = line_explorer(lu.slider("K", range(1, 10), 4))
    batch = explorer.record_all()
    assert [frame["text"] for frame in batch["frames"].values()] == [
        f"Slope {k}." for k in range(1, 10)
    ]
    assert len(batch["pieces"]) == 8 * 2  # each other setting adds its line's shape and its part


def test_the_player_gets_what_is_ready_in_time_and_only_the_pieces_that_it_lacks(monkeypatch):
    explorer = line_explorer(lu.slider("K", range(9)))
    player, replies = player_of(explorer), []
    monkeypatch.setattr(player, "send", replies.append)
    have = len(json.loads(player.spec)["first"]["pieces"])
    for patience, frames in [(0, ["3"]), (60, ["3", "4", "2"])]:
        monkeypatch.setattr(explorers, "PATIENCE", patience)
        player._handle_custom_msg({"view": 7, "settings": [[3], [4], [2]], "have": have}, [])
        batch = json.loads(replies[-1]["batch"])
        assert (replies[-1]["view"], batch["from"], list(batch["frames"])) == (7, have, frames)
        have += len(batch["pieces"])
    assert len(batch["pieces"]) == 2 * 2


def test_a_failure_is_reported_and_the_explorer_recovers():
    explorer = line_explorer(lu.slider("K", range(3), 1), lambda k: f"{1 / k}")
    assert explorer.record([[0]])["frames"]["0"] == {"error": "ZeroDivisionError: division by zero"}
    explorer.controls["k"].value = 0
    assert explorer.frame(k=2) == line_explorer(lu.slider("K", [2]), lambda k: "0.5").frame(k=2)


def test_a_still_has_real_alt_text_which_stays_text(monkeypatch):
    shown, text = [], '<b onclick="x">&'
    monkeypatch.setattr(output, "display", lambda bundle, **_: shown.append(bundle))
    lu.show(lu.figure(("x", "y"))[0], text)
    (bundle,) = shown
    assert f'<img alt="{html.escape(text)}"' in bundle["text/html"]
    assert text not in bundle["text/html"] and bundle["text/plain"] == text


def test_a_narrow_screen_stacks_the_panels_in_reading_order():
    fig, axes = lu.figure(
        *[("x", "y", "two\nlines" if i == 4 else "") for i in range(6)], columns=3
    )
    axes[1].set_xlabel("three\nmore\nlines")
    spec = explorers.Explorer(fig, "Six panels.", lambda: "", {}).spec()
    for ax, (left, top, width, height) in zip(axes, spec["tiles"], strict=True):
        x, y = ax.transAxes.transform([0.5, 0.5]) * spec["unit"]
        assert left < x < left + width and top < spec["size"][1] - y < top + height


@pytest.mark.parametrize(
    "values", [np.geomspace(0.01, 1000, 16), [0, 1e-20, 1e-12, 0.3, 0.1 + 0.2, 1 + 1e-9, 1]]
)
def test_the_function_gets_exactly_the_values_given_and_each_has_its_own_label(values):
    table = pd.Series(range(len(values)), index=values)
    explorer = line_explorer(lu.slider("λ", values), lambda k: str(table.loc[k]))
    frames = explorer.record_all()["frames"]
    assert [frame["text"] for frame in frames.values()] == list(frames)
    assert len(set(explorer.spec()["controls"][0]["texts"])) == len(values)
    for position, value in enumerate(values):
        explorer.controls["k"].value = value
        assert player_of(explorer).indices == [position]


def test_a_value_can_be_named_without_its_rounding_error():
    control = lu.slider("x", np.linspace(-0.3, 0.6, 10), 0.2)
    assert control.start == 5 and control.values[5] != 0.2
    assert control.texts[2:5] == ["-0.1", "0", "0.1"]
    widget = control()
    widget.value = 0.1
    assert widget.index == 4


@pytest.mark.parametrize("values", [range(10**9), range(10**30), itertools.count()])
def test_too_many_values_are_refused(values):
    with pytest.raises(ValueError, match="more than 100,000 values. Take larger steps"):
        lu.slider("n", values)


@pytest.fixture
def shown(monkeypatch):
    bundles = []
    monkeypatch.setattr(output, "display", lambda bundle, **_: bundles.append(bundle))
    return bundles


def test_a_stored_explorer_gives_its_settings_its_caption_and_how_to_run_it(shown):
    line_explorer(lu.slider("K<", range(9), 4), lambda k: f"<i>Slope {k}.")
    words = re.sub("<[^>]*>", "", shown[0]["text/html"])
    for part in ["K&lt; = 4", "&lt;i&gt;Slope 4.", "Run ▸ Run All Cells"]:
        assert part in words


def test_a_stored_sketch_is_the_same_whatever_the_answer_which_is_folded_below(shown):
    for answer, label in [(0.2, "best: K = 2"), (0.7, "best: K = 7")]:
        fig, ax = lu.figure(("K", "MSE"))
        ax.axhline(0.1, label="noise")
        ax.plot([0, 1], [answer, 1], label=label)
        ax.set(xlim=(0, 1), ylim=(0, 1))
        lu.sketch(ax, "Sketch it.", keep=["noise"])
        lu.explorer(fig, "It rises.", k=lu.slider("K", [1]))(lambda k: "The secret.")
    one, other = shown[::2]
    assert one["image/png"] == other["image/png"]
    in_view, folded = one["text/html"].split("<details>")
    assert one["image/png"] in in_view and "Sketch it." in in_view
    assert "secret" not in in_view and "It rises" not in in_view
    assert "The secret." in folded and "<img" in folded and one["image/png"] not in folded


def test_mistakes_in_an_explorer_are_named():
    _, other = lu.figure(("x", "y"))
    for mistake, message in [
        (lambda: lu.slider("K", range(3), 9), "cannot start at 9"),
        (lambda: lu.slider("K", range(3), drag=other), "drag=ax.xaxis"),
        (lambda: lu.slider("K", ["a"], drag=other.xaxis), "at=lambda"),
        (lambda: lu.sketch("test MSE", "Sketch it."), "Give a panel"),
        (lambda: line_explorer(lu.slider("K", [1], drag=other.xaxis)), "another figure's axis"),
        (lambda: line_explorer(range(3)), "Use lu.slider"),
        (lambda: line_explorer(lu.slider("K", [1]), lambda k: None), "must return a sentence"),
    ]:
        with pytest.raises(ValueError, match=message):
            mistake()
