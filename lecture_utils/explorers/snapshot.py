"""Remember all the state of a figure, to see what a function changes and to undo it.

The figure's objects are put back in place, and not copied, since the function knows them by name.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from enum import Enum
from functools import cache
from operator import is_
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Affine2DBase, Bbox, TransformNode

# What matplotlib notes whenever an artist is added, and which changes no other artist's look.
# A name that is missing here costs time, but never makes a picture wrong.
BOOKKEEPING = {
    *("_children", "containers", "legend_", "_current_image", "_mouseover_set", "_stale"),
    *("dataLim", "xy_dataLim", "zz_dataLim", "ignore_existing_data_limits", "_stale_viewlims"),
    *("_get_lines", "_get_patches_for_fill", "callbacks", "_parents"),
}


class Snapshot:
    def __init__(self, fig: Figure) -> None:
        self.artists: set[Artist] = set()
        self.holders: Counter[int] = Counter()  # by id, how many places refer to each object
        # Each has the object that it belongs to, or None if it is bookkeeping.
        self._dicts: list[tuple[dict, dict, object]] = []
        self._lists: list[tuple[list | set, list, object]] = []
        self._arrays: list[tuple[np.ndarray, bytes, object]] = []
        self._shapes: list[Bbox | Affine2D] = []
        todo: list[tuple[Any, object]] = [(fig, fig)]
        self._kept = []  # so that no id is used again
        while todo:
            value, owner = todo.pop()
            if isinstance(value, dict | list | set | tuple | np.ndarray) or _is_part(
                value.__class__
            ):
                self._kept.append(value)
                self.holders[id(value)] += 1
                if self.holders[id(value)] == 1:
                    todo += self._watch(value, owner)
        self.boxes = {box: box.get_points().copy() for box in self._shapes if isinstance(box, Bbox)}

    def _watch(self, value: Any, owner: object) -> list[tuple[object, object]]:
        if isinstance(value, np.ndarray):
            if value.flags.writeable and not value.dtype.hasobject:
                array = np.asarray(value)
                self._arrays.append((array, array.tobytes(), owner))
            return []
        if isinstance(value, list | set):
            self._lists.append((value, list(value), owner))
        if isinstance(value, list | set | tuple):
            return [(item, owner) for item in value]
        if isinstance(value, Artist):
            self.artists.add(owner := value)
        elif not isinstance(value, dict) and owner is not None:
            if isinstance(value, Bbox | Affine2D):
                self._shapes.append(value)
            owner = value
        items = value if isinstance(value, dict) else vars(value)
        self._dicts.append((items, dict(items), owner))
        return [(item, None if name in BOOKKEEPING else owner) for name, item in items.items()]

    def changes(self) -> Iterator[tuple[object, Hashable, object]]:
        """Yield each change that may show: the object, a name for the place, and the new value."""
        for shape in self._shapes:
            yield None, id(shape), shape.get_points() if isinstance(shape, Bbox) else shape
        for now, before, owner in self._changed_dicts():
            # The rest of a transform is worked out from the shapes, when it is needed.
            names = {"_child"} if isinstance(owner, TransformNode) else now.keys() | before.keys()
            for name in names - BOOKKEEPING if owner is not None else ():
                if now.get(name) is not before.get(name):
                    yield owner, (id(now), name), now.get(name)
        for items, _, owner in self._changed_lists():
            if owner is not None:
                yield owner, id(items), items
        for array in self._edited_arrays():
            yield None, id(array), array  # which several artists may share

    def is_current(self) -> bool:
        """Say whether nothing has changed, but for transforms and the flag for redrawing."""
        return not (self._changed_lists() or self._edited_arrays()) and all(
            now.get(name) is before.get(name)
            for now, before, _ in self._changed_dicts()
            if "_parents" not in now
            for name in now.keys() - {"_stale"}
        )

    def restore(self) -> None:
        for now, before, _ in self._changed_dicts():
            now.clear()
            now.update(before)
        for items, saved, _ in self._changed_lists():
            items.clear()
            (items.extend if isinstance(items, list) else items.update)(saved)
        for array, content, _ in self._arrays:
            if array.tobytes() != content:
                array[...] = np.frombuffer(content, array.dtype).reshape(array.shape)

    def _edited_arrays(self) -> list[np.ndarray]:
        return [
            now
            for now, before, owner in self._arrays
            if not isinstance(owner, TransformNode | None) and now.tobytes() != before
        ]

    def _changed_dicts(self) -> list[tuple[dict, dict, object]]:
        return [
            (now, before, owner)
            for now, before, owner in self._dicts
            if len(now) != len(before) or not all(map(is_, now.values(), before.values()))
        ]

    def _changed_lists(self) -> list[tuple[list | set, list, object]]:
        return [
            (now, before, owner)
            for now, before, owner in self._lists
            if len(now) != len(before) or not all(map(is_, now, before))
        ]


def by_value(value: object) -> Hashable:
    """Return a key that is equal for equal values. Raise TypeError if that cannot be told."""
    if value is None or isinstance(value, str | int | float | np.generic):
        return value
    if isinstance(value, Affine2DBase):
        return by_value(value.get_matrix())
    if type(value) is np.ndarray and value.dtype != object:
        return value.shape, value.tobytes()
    if isinstance(value, list | tuple):
        return tuple(map(by_value, value))
    raise TypeError(f"cannot compare {type(value)}")


@cache
def _is_part(kind: type) -> bool:
    """Say whether objects of this class are a part of a figure that has state of its own."""
    if issubclass(kind, FigureCanvasBase | RendererBase | Enum) or not kind.__dictoffset__:
        return False
    return any(base.__module__.startswith(("matplotlib", "mpl_toolkits")) for base in kind.__mro__)
