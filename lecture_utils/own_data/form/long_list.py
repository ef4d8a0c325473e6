"""A list to pick features from, which stays quick with thousands of them."""

from collections.abc import Hashable, Sequence

import ipywidgets as widgets
from traitlets import Bunch, TraitError, observe, validate


class LongList(widgets.SelectMultiple):
    """A `SelectMultiple` that looks its options up, where ipywidgets searches for each in turn.

    That search costs n² steps on every click. Each method replaces the one of the same name.
    """

    @validate("value")
    def _validate_value(self, proposal: Bunch) -> tuple[Hashable, ...]:
        return tuple(self._options_values[i] for i in _places(proposal.value, self._options_values))

    @validate("label")
    def _validate_label(self, proposal: Bunch) -> tuple[Hashable, ...]:
        return tuple(self._options_labels[i] for i in _places(proposal.value, self._options_labels))

    @observe("value")
    def _propagate_value(self, change: Bunch) -> None:
        self.index = _places(change.new, self._options_values)

    @observe("label")
    def _propagate_label(self, change: Bunch) -> None:
        if change.new != tuple(self._options_labels[i] for i in self.index):
            self.index = _places(change.new, self._options_labels)


def _places(chosen: Sequence[Hashable], options: Sequence[Hashable]) -> tuple[int, ...]:
    places = {option: place for place, option in enumerate(options)}
    if not places.keys() >= set(chosen):
        raise TraitError("Invalid selection: not among the options")
    return tuple(places[option] for option in chosen)
