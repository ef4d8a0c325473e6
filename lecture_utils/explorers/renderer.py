"""A matplotlib renderer that writes down what it is asked to draw, for player/painter.js.

Every distinct shape, style and image is one *piece* of text, stored once and known by its number.
A *stroke* is `[shape, style, x, y, x, y, ...]`: that shape at each of those places. Lengths are
whole eighths of a pixel, from the top left corner.
"""

import base64
import io
import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import pairwise, product
from typing import Any, Literal

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, BboxBase, Transform
from numpy.typing import ArrayLike, NDArray
from PIL import Image

UNIT = 8
FAR = 1e7  # a browser draws nothing of a shape that reaches much farther out
MAX_MESH_CELLS = 500  # a finer mesh is smaller and quicker as an image
SVG_COMMANDS = {1: "m", 2: "l", 3: "q", 4: "c"}  # by a `Path`'s code
POINTS_PER_COMMAND = np.array([{3: 2, 4: 3}.get(code, 1) for code in range(Path.CLOSEPOLY + 1)])
as_json = json.JSONEncoder(separators=(",", ":")).encode


class Unrecordable(Exception):
    """The figure asks for an effect that only matplotlib's own renderer has."""


class Pieces:
    def __init__(self) -> None:
        self.texts: list[str] = []
        self._numbers: dict[str, int] = {}

    def number(self, piece: object) -> int:
        text = piece if isinstance(piece, str) else as_json(piece)
        if text not in self._numbers:
            self._numbers[text] = len(self.texts)
            self.texts.append(text)
        return self._numbers[text]


class Recorder(RendererBase):
    """Appends to `strokes`. Collections reach `draw_path` through the base class."""

    def __init__(self, fig: Figure, pieces: Pieces) -> None:
        super().__init__()
        self.width, self.height = fig.canvas.get_width_height()
        self.dpi, self.pieces = fig.dpi, pieces
        self.strokes: list[list[int]] = []
        self._markers: dict[tuple[bytes, bytes], str] = {}

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        if gc.get_sketch_params():
            raise Unrecordable
        hatch = gc.get_hatch_path()
        is_line = rgbFace is None and hatch is None
        path = path.cleaned(
            transform,
            remove_nans=True,
            clip=(0, 0, self.width, self.height) if is_line else None,
            simplify=is_line and path.should_simplify,
            curves=True,
        )
        shape = _svg(path, self.height)
        self._add(shape, self._style(gc, rgbFace), [[0, 0]])
        if hatch is not None:
            ink = _css(gc.get_hatch_color())
            width = self._length(gc.get_hatch_linewidth())
            style = {"fill": ink, "stroke": ink, "width": width}
            style["clips"] = [*self._clips(gc), self.pieces.number(shape)]
            tile = round(self.dpi)
            corners = product(range(0, self.width, tile), range(self.height - tile, -tile, -tile))
            pattern = _svg(hatch.cleaned(Affine2D().scale(tile), curves=True))
            self._add(pattern, style, self._places(np.array(list(corners))))

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        places = self._places(trans.transform(path.vertices))
        marker = marker_path.cleaned(marker_trans, curves=True)
        key = np.asarray(marker.vertices).tobytes(), np.asarray(marker.codes).tobytes()
        if key not in self._markers:
            self._markers[key] = _svg(marker)
        self._add(self._markers[key], self._style(gc, rgbFace), places)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: bool | Literal["TeX"] = False,
        mtext: object = None,
    ) -> None:
        # As outlines, so that a label needs no font and looks the same in every browser.
        shape = _outline(s, prop.copy(), angle, ismath, self.dpi)
        style = {"fill": _css(gc.get_rgb()), "clips": self._clips(gc)}
        self._add(shape, style, self._places(np.array([[x, y]])))

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: ArrayLike, transform: object = None
    ) -> None:
        self._add_image(np.asarray(im)[::-1], x, y, self.get_image_magnification(), self._clips(gc))

    def draw_quad_mesh(self, gc: GraphicsContextBase, transform: Transform, *mesh: Any) -> None:  # type: ignore[override]
        columns, rows = mesh[:2]
        if columns * rows <= MAX_MESH_CELLS:
            super().draw_quad_mesh(gc, transform, *mesh)
        else:
            self.draw_as_image(lambda agg: agg.draw_quad_mesh(gc, transform, *mesh))

    def draw_gouraud_triangles(self, gc: GraphicsContextBase, *triangles: Any) -> None:  # type: ignore[override]
        self.draw_as_image(lambda agg: agg.draw_gouraud_triangles(gc, *triangles))

    def start_filter(self) -> None:
        raise Unrecordable

    def option_image_nocomposite(self) -> bool:
        return True

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.width, self.height

    def get_image_magnification(self) -> float:
        return 2

    def points_to_pixels(self, points: Any) -> Any:
        return points * self.dpi / 72

    def box(self, bbox: BboxBase) -> list[int]:
        """Return left, top, width and height."""
        (x0, y0), (x1, y1) = bbox.get_points().tolist()
        edges = min(x0, x1), self.height - max(y0, y1), abs(x1 - x0), abs(y1 - y0)
        return [round(UNIT * edge) for edge in edges]

    def draw_as_image(self, draw: Callable[[Any], object]) -> None:
        agg = RendererAgg(self.width, self.height, self.dpi)
        draw(agg)
        self._add_image(np.asarray(agg.buffer_rgba()), 0, 0, 1, [])

    def _add_image(self, rgba: NDArray, x: float, y: float, zoom: float, clips: list[int]) -> None:
        png = io.BytesIO()
        Image.fromarray(rgba).save(png, "png")
        height, width = np.array(rgba.shape[:2]) / zoom
        source = f"data:image/png;base64,{base64.b64encode(png.getbuffer()).decode()}"
        style = {"size": [UNIT * width, UNIT * height], "clips": clips}
        self._add(source, style, self._places(np.array([[x, y + height]])))

    def _add(self, shape: str, style: Mapping[str, object], places: list[list[int]]) -> None:
        if shape and places:
            numbers = [self.pieces.number(shape), self.pieces.number(style)]
            self.strokes.append(numbers + [length for place in places for length in place])

    def _places(self, points: NDArray) -> list[list[int]]:
        points = (points * [1, -1] + [0, self.height]) * UNIT
        return points[(np.abs(points) < FAR).all(axis=1)].round().astype(int).tolist()

    def _length(self, points: float) -> float:
        return round(float(UNIT * self.points_to_pixels(points)), 2)

    def _style(self, gc: GraphicsContextBase, face: Any) -> dict[str, object]:
        style: dict[str, object] = {"clips": self._clips(gc)}
        if face is not None:
            own_alpha = len(face) == 4 and not gc.get_forced_alpha()
            style["fill"] = _css(face if own_alpha else (*face[:3], gc.get_alpha()))
        if gc.get_linewidth() > 0 and gc.get_rgb()[3] > 0:
            offset, dashes = gc.get_dashes()
            style |= {
                "stroke": _css(gc.get_rgb()),
                "width": self._length(gc.get_linewidth()),
                "cap": gc.get_capstyle().replace("projecting", "square"),
                "join": gc.get_joinstyle(),
            }
            if dashes is not None:
                style["dashes"] = [self._length(dash) for dash in np.asarray(dashes)]
                style["offset"] = self._length(offset)
        elif not gc.get_antialiased() and str(style.get("fill")).endswith("ff"):
            # A canvas always smooths edges, which would leave seams between a mesh's cells.
            style |= {"stroke": style["fill"], "width": UNIT}
        return style

    def _clips(self, gc: GraphicsContextBase) -> list[int]:
        shapes = []
        if (rectangle := gc.get_clip_rectangle()) is not None:
            left, top, width, height = self.box(rectangle)
            shapes.append(f"m{left} {top}h{width}v{height}h{-width}z")
        path: Any
        path, transform = gc.get_clip_path()
        if path is not None:
            shapes.append(_svg(path.cleaned(transform, remove_nans=True, curves=True), self.height))
        return [self.pieces.number(shape) for shape in shapes]


def _css(rgba: Any) -> str:
    return "#" + bytes(round(255 * float(channel)) for channel in rgba).hex()


@lru_cache(maxsize=2000)
def _outline(
    text: str, font: FontProperties, angle: float, ismath: bool | Literal["TeX"], dpi: float
) -> str:
    vertices, codes = text_to_path.get_text_path(font, text, ismath=ismath)
    if len(vertices) == 0:
        return ""
    scale = font.get_size_in_points() * dpi / 72 / text_to_path.FONT_SCALE
    return _svg(Path(vertices, codes).transformed(Affine2D().scale(scale).rotate_deg(angle)))


def _svg(path: Path, top: float = 0) -> str:
    """Write a path in SVG's notation. Each point is relative to the last, which is shorter."""
    codes = np.asarray(path.codes)
    if not len(codes):
        return ""
    points = (np.asarray(path.vertices) * [UNIT, -UNIT] + [0, UNIT * top]).clip(-FAR, FAR)
    points = np.where(np.isnan(points), 0, points).round().astype(int)
    places, moves, closes = np.arange(len(codes)), codes == Path.MOVETO, codes == Path.CLOSEPOLY
    # Closing a shape takes the pen back to its start. A curve's points are all relative to the pen.
    pens = np.zeros((len(codes) + 1, 2), int)
    pens[1:] = points[np.where(closes, np.maximum.accumulate(places * moves), places)]
    new_run = moves | np.concatenate([[True], codes[1:] != codes[:-1]])
    in_run = places - np.maximum.accumulate(places * new_run)
    steps = points - pens[places - in_run % POINTS_PER_COMMAND[codes]]
    edges = pairwise([*places[new_run].tolist(), len(codes)])
    form = "".join(_form(code, end - at) for code, (at, end) in zip(codes[new_run].tolist(), edges))
    return form % tuple(steps[~closes & (codes != Path.STOP)].ravel().tolist())


def _form(code: int, points: int) -> str:
    if code in SVG_COMMANDS:
        return SVG_COMMANDS[code] + "%d %d" + " %d %d" * (points - 1)
    return "z" if code == Path.CLOSEPOLY else ""
