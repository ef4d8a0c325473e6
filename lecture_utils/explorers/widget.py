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


def widget_script(script: str, render: str) -> str:
    """Return the module of a `PatientWidget`, whose `script` defines the function `render`."""
    return f"{_read('late_start.js')}\n{script}\nexport default widgetOf({render});"


class PatientWidget(anywidget.AnyWidget):
    """A widget that survives a late start. It hides the output of class lu-for-NAME."""

    name = traitlets.Unicode().tag(sync=True)  # the model's id, which anywidget keeps from scripts

    def __init__(self, *args: object, **kwargs: object) -> None:
        name = uuid.uuid4().hex
        super().__init__(*args, model_id=name, name=name, **kwargs)
        between_cells(self)


class PlayerWidget(PatientWidget):
    _esm = widget_script(f"{player_script()}\n{_read('widget.js')}", "render")
    _css = player_style()
    spec = traitlets.Unicode().tag(sync=True)  # as JSON, which Jupyter passes on untouched
    indices = traitlets.List(traitlets.Int()).tag(sync=True)  # each control's position
