"""Runs inside a chapter's kernel: remembers each explorer, then works its controls."""

import itertools
import json
from pathlib import Path

from lecture_utils.explorers import Explorer

shown = []
show = Explorer.show


def watch():
    def remember(explorer):
        show(explorer)
        start = {name: control.value for name, control in explorer.controls.items()}
        shown.append((explorer, start, explorer.frame(**start)))

    Explorer.show = remember


def stop_watching():
    Explorer.show = show


def values_of(control):
    if hasattr(control, "options"):
        return [value for _, value in control.options]
    return list(range(control.min, control.max + 1, control.step))


def ends(control):
    values = values_of(control)
    return values if type(control).__name__ == "Dropdown" else [values[0], values[-1]]


def indices_of(explorer, settings):
    return [values_of(explorer.controls[name]).index(value) for name, value in settings.items()]


def settings_to_try(explorer, start):
    """Return the start, and then each control at each of its ends."""
    moves = [(name, end) for name, control in explorer.controls.items() for end in ends(control)]
    return [start] + [start | {name: end} for name, end in moves if end != start[name]]


def sweep():
    assert any(explorer.controls for explorer, *_ in shown), "the chapter has no explorer"
    for explorer, start, first in shown:
        for ax in explorer.fig.axes:
            assert ax.get_xlabel() or ax.get_ylabel(), f"{explorer.alt} has unlabelled axes"
        explorer.frame.cache_clear()
        changed_by = set()
        for settings in settings_to_try(explorer, start)[1:]:
            if explorer.frame(**settings)[0] != first[0]:
                changed_by |= {name for name in start if settings[name] != start[name]}
            with explorer._figure.showing(settings):
                drawn, page = explorer.fig.get_tightbbox(), explorer.fig.bbox_inches.padded(0.01)
            assert page.contains(*drawn.min) and page.contains(*drawn.max), f"clipped: {settings}"
        assert changed_by == set(start), f"only {changed_by} change the picture: {explorer.alt}"
        # Controls at opposite extremes are where K outgrows n, and the like.
        extremes = [(0, len(values_of(control)) - 1) for control in explorer.controls.values()]
        for corner, frame in explorer.record(itertools.product(*extremes))["frames"].items():
            assert "error" not in frame, f"{explorer.alt} fails at {corner}: {frame['error']}"
        # Later cells have reused names and other settings have been drawn. Neither may show.
        assert explorer.frame(**start) == first, f"the first frame has changed: {explorer.alt}"


def export(path):
    """Write each explorer's recording, beside matplotlib's own pictures of the same settings."""
    exported = []
    for explorer, start, _ in shown:
        settings = settings_to_try(explorer, start)
        indices = [indices_of(explorer, setting) for setting in settings]
        exported.append(
            {
                "spec": explorer.spec(),
                "batch": explorer.record(indices),
                "pictures": [[i, *explorer.frame(**s)] for i, s in zip(indices, settings)],
            }
        )
    Path(path).write_text(json.dumps(exported))
