"""Tell that two artists would be drawn alike, without drawing them."""

import hashlib
import marshal
from collections.abc import Container
from enum import Enum
from functools import cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties
from matplotlib.markers import MarkerStyle
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, TransformNode

# Drawing one of these modules' artists depends on nothing but its own attributes and the scene.
PLAIN = {f"matplotlib.{name}" for name in ("lines", "patches", "text", "collections")}
ATOMS = {type(None), bool, int, float, str}
# Attributes that never show. One that is missing here costs time, but never makes a picture wrong.
UNSEEN = {
    *("stale_callback", "_remove_method", "_callbacks", "callbacks", "_stale", "_renderer"),
    *("_sticky_edges", "_transformed_path", "_parents", "_invalid", "_inverted"),
    "_marker_function",  # which has set the path and the transform already
}
DERIVED = UNSEEN | {"_mtx", "_points", "_affine"}  # what a transform works out from its parts
UNMAPPED = UNSEEN | {"_colorizer", "_norm", "cmap"}  # of a collection with no colour scale


def mark(artist: Artist, known: Container[int]) -> bytes | None:
    """Return a digest of all that the artist holds, or None if it is not as plain as that.

    `known` has the ids of the figure's own panels and transforms, which belong to the scene.
    """

    def attributes(part: object, unseen: set[str]) -> dict[str, object]:
        return {
            name: value if type(value) in ATOMS else plain(value)
            for name, value in vars(part).items()
            if name not in unseen
        }

    def plain(value: Any) -> object:
        kind: type = type(value)
        if id(value) in known:
            return id(value)
        if kind is tuple or kind is list:
            return [item if type(item) in ATOMS else plain(item) for item in value]
        if unseen := _unseen(kind):
            return id(kind), attributes(value, unseen)
        if kind is np.ma.MaskedArray:
            return plain(value.data), plain(value.mask)
        if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
            return value.dtype.str, value.shape, value.tobytes()
        if isinstance(value, Enum):
            return id(value)
        if kind is range:
            return repr(value)
        if hasattr(kind, "to_numpy"):  # such as a pandas column, which matplotlib reads so too
            return plain(value.to_numpy())
        raise TypeError(f"cannot compare {kind}")

    if type(artist).__module__ not in PLAIN:
        return None
    try:
        state = attributes(artist, UNMAPPED if getattr(artist, "_A", None) is None else UNSEEN)
    except TypeError:
        return None
    # Version 2 writes equal values alike, whether or not they are one object.
    return hashlib.sha256(marshal.dumps((id(type(artist)), state), 2)).digest()


@cache
def _unseen(kind: type) -> set[str] | None:
    """Return the attributes to pass over, if an artist's part of this class can be compared."""
    if kind in (Path, MarkerStyle, FontProperties, Bbox, Affine2D):
        return UNSEEN
    ours = kind.__module__ == TransformNode.__module__
    return DERIVED if ours and not issubclass(kind, Bbox | Affine2D) else None
