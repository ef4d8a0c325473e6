"""Naming a table's columns and values in a message, which has to fit on a screen."""

from collections.abc import Iterable

LONGEST_NAME = 60


class Caution(str):
    """A note that casts doubt on the result. Its remedy is code or, `in_form`, a control."""

    in_form: str

    def __new__(cls, problem: str, in_code: str = "", in_form: str = "") -> "Caution":
        caution = super().__new__(cls, f"{problem} {in_code}".strip())
        caution.in_form = f"{problem} {in_form or in_code}".strip()
        return caution


def print_notes(notes: Iterable[str]) -> None:
    """Print the routine notes, and then the cautions, each marked as one."""
    for note in sorted(notes, key=lambda note: isinstance(note, Caution)):
        print(f"Caution: {note}" if isinstance(note, Caution) else note)


def shown(value: object) -> str:
    """Return a name or a value as Python would write it, cut short if it is very long."""
    text = repr(value.item() if hasattr(value, "item") else value)
    return text if len(text) <= LONGEST_NAME else f"{text[: LONGEST_NAME - 12]}…{text[-11:]}"


def listing(items: Iterable[str], room: int = 200) -> str:
    """Join as many items as fit in `room` characters, and count the rest."""
    items = list(items)
    for count, item in enumerate(items):
        room -= len(item) + 2
        if room < 0 < count:
            return f"{', '.join(items[:count])} and {len(items) - count:,} more"
    return ", ".join(items)


def named(values: Iterable[object], room: int = 200) -> str:
    return listing(map(shown, values), room)
