"""Remember all the state of a figure, to see what a function changes and to undo it.

The figure's objects are put back in place, and not copied, since the function knows them by name.
"""

import gc
from collections import Counter
from collections.abc import Collection, Hashable, Iterator
from enum import Enum
from functools import cache
from itertools import chain, compress
from operator import ne
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase, RendererBase
from matplotlib.figure import Figure, FigureBase
from matplotlib.transforms import Affine2D, Affine2DBase, Bbox, TransformNode

# What matplotlib notes whenever an artist is added, and which changes no other artist's look.
# A name that is missing here costs time, but never makes a picture wrong.
BOOKKEEPING = {
    *("_children", "containers", "legend_", "_current_image", "_mouseover_set", "_stale"),
    *("dataLim", "xy_dataLim", "zz_dataLim", "ignore_existing_data_limits", "_stale_viewlims"),
    *("_get_lines", "_get_patches_for_fill", "callbacks", "_parents"),
}
SCALARS = str, bytes, int, float, np.generic


class Difference(NamedTuple):
    """What is not as it was: each with its saved content, and the object that it belongs to."""

    containers: list[tuple[Any, Any, object]]
    arrays: list[tuple[np.ndarray, bytes, object]]


class Snapshot:
    def __init__(self, fig: Figure) -> None:
        self.artists: set[Artist] = set()
        self.holders: Counter[int] = Counter()  # by id, how many places refer to each object
        self.framework: set[int] = set()  # the ids of the figure, its panels and its transforms
        # Each has the object that it belongs to, or None if it is bookkeeping.
        self._containers: list[tuple[Any, Any, object]] = []
        self._arrays: list[tuple[np.ndarray, bytes, object]] = []
        self._shapes: dict[int, tuple[Bbox | Affine2D, bytes]] = {}
        todo: list[tuple[Any, object]] = [(fig, fig)]
        self._kept = []  # so that no id is used again
        while todo:
            value, owner = todo.pop()
            self._kept.append(value)
            self.holders[id(value)] += 1
            if self.holders[id(value)] == 1:
                todo += self._watch(value, owner)
        shapes = (shape for shape, _ in self._shapes.values())
        self.boxes = {box: box.get_points().copy() for box in shapes if isinstance(box, Bbox)}
        # A figure holds some 20,000 values. Laid end to end, they can be compared all at once.
        self._live = [_values(now) for now, _, _ in self._containers]
        self._lengths = list(map(len, (_values(saved) for _, saved, _ in self._containers)))
        self._container_at = np.repeat(range(len(self._live)), self._lengths)
        self._ids = _ids([_values(saved) for _, saved, _ in self._containers])

    def _watch(self, value: Any, owner: object) -> list[tuple[object, object]]:
        if isinstance(value, np.ndarray):
            if value.flags.writeable and not value.dtype.hasobject:
                array = np.asarray(value)
                self._arrays.append((array, array.tobytes(), owner))
            return []
        if isinstance(value, list | set):
            self._containers.append((value, list(value), owner))
        if isinstance(value, list | set | tuple):
            return [(item, owner) for item in value if _is_part(item.__class__)]
        if isinstance(value, Artist):
            self.artists.add(owner := value)
        elif not isinstance(value, dict) and owner is not None:
            if isinstance(value, Bbox | Affine2D):
                self._shapes[id(value)] = value, _numbers(value)
            owner = value
        if isinstance(owner, FigureBase | Axes | TransformNode):
            self.framework.add(id(owner))
        items = value if isinstance(value, dict) else vars(value)
        self._containers.append((items, dict(items), owner))
        return [
            (item, None if name in BOOKKEEPING else owner)
            for name, item in items.items()
            if _is_part(item.__class__)
        ]

    def difference(self) -> Difference:
        collecting = gc.isenabled()
        gc.disable()  # or a dead transform might leave a dictionary while it is being read
        try:
            live = self._live.copy()
            resized = list(compress(range(len(live)), map(ne, map(len, live), self._lengths)))
            for number in resized:
                live[number] = _values(self._containers[number][1])
            refilled = self._container_at[_ids(live) != self._ids].tolist()
        finally:
            if collecting:
                gc.enable()
        return Difference(
            [self._containers[number] for number in {*resized, *refilled}],
            [entry for entry in self._arrays if entry[0].tobytes() != entry[1]],
        )

    def changes(self, difference: Difference) -> Iterator[tuple[object, Hashable, object]]:
        """Yield each change that may show: the object, a name for the place, and the new value."""
        for place, (shape, before) in self._shapes.items():
            if (numbers := _numbers(shape)) != before:
                yield None, place, numbers
        for now, before, owner in difference.containers:
            if owner is None:
                continue
            if not isinstance(now, dict):
                yield owner, id(now), now
                continue
            # The rest of a transform is worked out from the shapes, when it is needed.
            names = {"_child"} if isinstance(owner, TransformNode) else now.keys() | before.keys()
            for name in names:
                if now.get(name) is not before.get(name) and name not in BOOKKEEPING:
                    yield owner, (id(now), name), now.get(name)
        for array, _, owner in difference.arrays:
            if not isinstance(owner, TransformNode | None):
                yield None, id(array), array  # which several artists may share

    def is_current(self) -> bool:
        """Say whether nothing has changed, but for transforms and the flag for redrawing."""
        containers, arrays = self.difference()
        return all(isinstance(owner, TransformNode | None) for _, _, owner in arrays) and all(
            isinstance(now, dict)
            and (
                "_parents" in now
                or all(now[name] is before.get(name) for name in now.keys() - {"_stale"})
            )
            for now, before, _ in containers
        )

    def restore(self, difference: Difference) -> None:
        for now, before, _ in difference.containers:
            now.clear()
            (now.extend if isinstance(now, list) else now.update)(before)
        for array, content, _ in difference.arrays:
            array[...] = np.frombuffer(content, array.dtype).reshape(array.shape)


def _values(container: Collection) -> Collection:
    return container.values() if isinstance(container, dict) else container


def _ids(containers: list[Collection]) -> np.ndarray:
    """Return the id of every value. An array of objects holds just those, as its bytes."""
    return np.frombuffer(np.fromiter(chain.from_iterable(containers), object).tobytes(), np.uintp)


def _numbers(shape: Bbox | Affine2D) -> bytes:
    return (shape.get_points() if isinstance(shape, Bbox) else shape.get_matrix()).tobytes()


def by_value(value: object) -> Hashable:
    """Return a key that is equal for equal values. Raise TypeError if that cannot be told."""
    if value is None or isinstance(value, SCALARS):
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
    if issubclass(kind, dict | list | set | tuple | np.ndarray):
        return True
    if issubclass(kind, FigureCanvasBase | RendererBase | Enum) or not kind.__dictoffset__:
        return False
    return any(base.__module__.startswith(("matplotlib", "mpl_toolkits")) for base in kind.__mro__)
