"""The player as a Jupyter widget. player/widget.js is the other end."""

import uuid
from pathlib import Path

import anywidget
import traitlets

from .output import between_cells

PLAYER = Path(__file__).with_name("player")
# Classic scripts in one scope, so that joining them is all the building that they need.
SCRIPTS = "elements", "painter", "picture", "drag_regions", "controls", "ahead", "player"


def player_script() -> str:
    """Return a classic script that defines `Player`, which needs neither Jupyter nor a kernel."""
    return "\n".join(_read(f"{name}.js") for name in SCRIPTS)


def player_style() -> str:
    return _read("player.css")


def _read(name: str) -> str:
    return (PLAYER / name).read_text(encoding="utf-8")


class PlayerWidget(anywidget.AnyWidget):
    _esm = f"{player_script()}\n{_read('widget.js')}\nexport default {{ initialize, render }};"
    _css = player_style()
    spec = traitlets.Unicode().tag(sync=True)  # as JSON, which Jupyter passes on untouched
    name = traitlets.Unicode().tag(sync=True)  # the model's id, which anywidget keeps from scripts
    indices = traitlets.List(traitlets.Int()).tag(sync=True)  # each control's position

    def __init__(self, *args: object, **kwargs: object) -> None:
        name = uuid.uuid4().hex
        super().__init__(*args, model_id=name, name=name, **kwargs)
        between_cells(self)
