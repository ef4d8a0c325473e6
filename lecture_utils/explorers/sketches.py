"""Sketch, then reveal: panels that start empty, so that the student draws a guess first."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.offsetbox import HPacker, OffsetBox, TextArea


@dataclass(frozen=True)
class Sketch:
    prompt: str
    keep: frozenset[str]


SKETCHES: WeakKeyDictionary[Axes, Sketch] = WeakKeyDictionary()


def sketch(ax: Axes | Iterable[Axes], prompt: str, keep: Iterable[str] = ()) -> None:
    """Ask for a guess on this panel, or these, before `lu.show` or `@lu.explorer` shows them.

    The panel starts with only its axes and whatever has a label in `keep`. The student draws on
    it, and "Reveal" adds the rest, with its entries in the legend. A stored notebook shows the
    empty axes, and has the answer folded below them.

    ax: a panel, or a list of them
    prompt: what to draw, as a sentence
    keep: the labels of what shows from the start

    >>> import lecture_utils as lu
    >>> fig, ax = lu.figure(("K", "test MSE"))
    >>> lu.sketch(ax, "Sketch test MSE against K.", keep=["noise"])
    """
    panels = list(ax) if isinstance(ax, Iterable) else [ax]
    if not panels or not all(isinstance(panel, Axes) for panel in panels):
        raise ValueError(
            f"ax = {ax!r} will not do. Give a panel from lu.figure, or a list of them."
        )
    for panel in panels:
        SKETCHES[panel] = Sketch(prompt, frozenset([keep] if isinstance(keep, str) else keep))


def prompt_of(fig: Figure) -> str:
    return " ".join(dict.fromkeys(SKETCHES[ax].prompt for ax in fig.axes if ax in SKETCHES))


def answers(fig: Figure) -> set[Artist]:
    """Return what waits for the reveal on the panels."""
    hidden: set[Artist] = set()
    for ax in filter(SKETCHES.__contains__, fig.axes):
        keep = SKETCHES[ax].keep
        drawn = [*ax.lines, *ax.collections, *ax.patches, *ax.texts, *ax.images, *ax.child_axes]
        hidden.update(artist for artist in drawn if artist.get_label() not in keep)
        for group in ax.containers:  # such as bars, which have one label between them
            if group.get_label() in keep:
                hidden.difference_update(group.get_children())
    return hidden


def legends(fig: Figure) -> list[Legend]:
    return [*fig.legends, *filter(None, (ax.get_legend() for ax in fig.axes))]


@contextmanager
def answers_hidden(fig: Figure) -> Iterator[None]:
    """Hide the answers, and any entry in a legend that stands for nothing else."""
    hidden = answers(fig)
    secret: set[str] = set()
    public: set[str] = set()
    for ax in fig.axes:
        for label in ax.get_legend_handles_labels()[1]:
            (secret if ax in SKETCHES and label not in SKETCHES[ax].keep else public).add(label)
    for legend in legends(fig):
        # An entry is a box that holds the sample and the label.
        for box in legend.findobj(HPacker):
            label = box.get_children()[-1]
            if isinstance(label, TextArea) and label.get_text() in secret - public:
                hidden.update(box.findobj(lambda part: not isinstance(part, OffsetBox)))
    # An invisible label would take no room, and the other entries would move.
    with replaced("draw", dict.fromkeys(hidden, lambda renderer: None)):
        yield


@contextmanager
def replaced(method: str, stand_ins: Mapping[Any, Callable]) -> Iterator[None]:
    """For a while, give each of these objects a stand-in for one of its methods."""
    for owner, stand_in in stand_ins.items():
        setattr(owner, method, stand_in)
    try:
        yield
    finally:
        for owner in stand_ins:
            delattr(owner, method)
