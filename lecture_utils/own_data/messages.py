"""What the student is told: findings, refusals with the line that mends them, and short lists."""

from collections.abc import Iterable, Mapping
from typing import Any

Arguments = Mapping[str, Any]
LONGEST_NAME, LONGEST_ANSWER = 60, 600  # characters


class Finding(str):
    """A note that changes how the result reads. Its remedy is code or, `in_form`, a control."""

    in_form: str

    def __new__(cls, fact: str, in_code: str = "", in_form: str = "") -> "Finding":
        finding = super().__new__(cls, f"{fact} {in_code}".strip())
        finding.in_form = f"{fact} {in_form or in_code}".strip()
        return finding


class OpenQuestion(ValueError):
    """A refusal that arguments can settle.

    `answers` maps a condition, such as "If it is a code", to the arguments that it calls for.
    """

    def __init__(self, problem: str, answers: Mapping[str, Arguments] | None = None) -> None:
        super().__init__(problem)
        self.problem, self.answers = problem, answers or {}
        self.call, self.given = "", dict[str, Any]()

    def in_call(self, start: str, given: Arguments) -> "OpenQuestion":
        """Add the whole lines to type. Each has this `start`, and the arguments `given` so far."""
        self.call, self.given = start, {k: v for k, v in given.items() if v is not None}
        offers = [f"{when}, use {start}, {line})." for when, line in self.offers()]
        self.args = (" ".join([self.problem, *offers]),)
        return self.with_traceback(None)

    def offers(self) -> list[tuple[str, str]]:
        """Return each condition not yet tried, with all the arguments to type for it."""
        offers = []
        for condition, arguments in self.answers.items():
            merged = {**self.given, **arguments}
            for name, earlier in self.given.items():
                if isinstance(earlier, list) and name != "features":
                    merged[name] = list(dict.fromkeys(earlier + merged[name]))
            if merged != self.given and len(repr(arguments)) <= LONGEST_ANSWER:
                offers.append((condition, ", ".join(f"{k}={v!r}" for k, v in merged.items())))
        return offers


class Code(str):
    """An argument that is offered as it is written, with no quotation marks."""

    __repr__ = str.__str__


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
