"""What a question is written with. Text is Markdown, with mathematics between dollar signs."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

Rng = np.random.Generator
Number = float | np.number | np.ndarray
Item = TypeVar("Item")
LETTERS = "abcdefgh"
PLACES = "a whole number", "one decimal place", "two decimal places", "three decimal places"
# Figures are in black and grey, so that a paper and a screen show the same thing.
LINES: list[dict[str, Any]] = [
    {"color": "black", "linestyle": "-", "linewidth": 1.5},
    {"color": "black", "linestyle": (0, (4, 2)), "linewidth": 1.3},
    {"color": "0.55", "linestyle": "-", "linewidth": 2.8, "zorder": 1.8},
    {"color": "black", "linestyle": (0, (5, 1.5, 1, 1.5)), "linewidth": 1.3},
    {"color": "black", "linestyle": ":", "linewidth": 1.2},
]
SOLID, DASHED, GREY, DASH_DOT, DOTTED = range(5)


class Redraw(Exception):
    """This draw would make an unfair question."""


class Panel:
    """Stands for a matplotlib Axes. It notes each call, and nothing is drawn until it is needed.

    Keywords are those of `Axes.set`, such as `title` and `ylim`.
    """

    def __init__(self, xlabel: str, ylabel: str, **settings: Any) -> None:
        self.settings = {"xlabel": xlabel, "ylabel": ylabel, **settings}
        self.calls: list[tuple[str, tuple, dict[str, Any]]] = []

    def __getattr__(self, method: str) -> Callable[..., None]:
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *args, **keywords: self.calls.append((method, args, keywords))

    def curve(self, x: ArrayLike, y: ArrayLike, label: str, line: int = SOLID, **more: Any) -> None:
        """A label that starts with an underscore stays out of the legend."""
        self.plot(x, y, label=label, **LINES[line] | more)

    def dots(self, x: ArrayLike, y: ArrayLike, label: str, **more: Any) -> None:
        look = {"linestyle": "none", "marker": "o", "markersize": 4, "color": "black"}
        self.plot(x, y, label=label, **look | more)

    def mark(self, x: float, name: str) -> None:
        """Draw an upright line, with its name above the panel."""
        self.axvline(x, label=f"_{name}", **LINES[DOTTED])
        self.annotate(name, (x, 1.02), xycoords=("data", "axes fraction"), ha="center", va="bottom")


@dataclass(frozen=True)
class Choice:
    text: str
    why_wrong: str | None  # None for the right one


@dataclass(frozen=True)
class Variant:
    """One draw of a question. It has either `choices` or a `value`."""

    text: str
    explanation: str
    figure: Sequence[Panel] = ()
    alt: str = ""
    choices: tuple[Choice, ...] = ()
    in_order: bool = False
    value: Decimal | None = None
    tolerance: Decimal = Decimal(0)
    slips: tuple[tuple[Decimal, str], ...] = ()  # likely wrong numbers, each with its cause
    case: str = ""  # which choice is right, whatever the numbers and order of the choices

    @property
    def answer(self) -> str:
        """The number, or the letter of the right choice."""
        if self.value is not None:
            return str(self.value)
        return next(letter for letter, c in zip(LETTERS, self.choices) if c.why_wrong is None)


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    minutes: int
    make: Callable[[Rng], Variant]

    @property
    def chapter(self) -> int:
        return int(self.id.partition(".")[0])


def question(id: str, title: str, minutes: int) -> Callable[[Callable[[Rng], Variant]], Question]:
    """Declare a question. `id` is its chapter and its place there, as in "3.8"."""
    if not isinstance(id, str) or not re.fullmatch(r"[1-9][0-9]*\.[1-9][0-9]*", id):
        raise ValueError(f'A question\'s id is its chapter and a number, as in "3.8", not {id!r}.')
    if not isinstance(minutes, int) or minutes < 1:
        raise ValueError(f"minutes must be a whole number from 1 up, not {minutes!r}.")
    return lambda make: Question(id, title, minutes, make)


def require(condition: object) -> None:
    """Draw again unless this holds: use it against answers that are close, tied or unreadable."""
    if not condition:
        raise Redraw


def number(
    text: str,
    value: Number,
    explanation: str,
    *,
    places: int = 2,
    slips: Iterable[tuple[Number, str]] = (),
    figure: Sequence[Panel] = (),
    alt: str = "",
) -> Variant:
    """A numerical question. If the answer must be rounded, its last place may be off by one.

    slips: pairs of a likely wrong number and its cause. If one is near `value`, we draw again
    """
    if places not in range(len(PLACES)):
        raise ValueError(f"places must be 0, 1, 2 or 3, not {places!r}.")
    if not math.isfinite(float(value)):
        raise ValueError(f"The answer must be a finite number, not {value}.")
    unit = Decimal(10) ** -places

    def rounded(x: Number) -> Decimal:
        return Decimal(f"{float(x):.9f}").quantize(unit, ROUND_HALF_UP) + 0  # + 0 turns -0 into 0

    exact = math.isclose(float(value), rounded(value), abs_tol=1e-9)
    tolerance = Decimal(0) if exact else unit
    wrong = {rounded(slip): _tidy(why) for slip, why in slips}
    require(all(abs(slip - rounded(value)) > 2 * tolerance for slip in wrong))
    return Variant(
        f"{_tidy(text)}\n\nGive {'your answer to ' if places else ''}{PLACES[places]}.",
        _tidy(explanation),
        figure,
        _described(figure, alt),
        value=rounded(value),
        tolerance=tolerance,
        slips=tuple(wrong.items()),
    )


def choice(
    text: str,
    right: str,
    choices: Mapping[str, str],
    explanation: str,
    *,
    in_order: bool = False,
    figure: Sequence[Panel] = (),
    alt: str = "",
) -> Variant:
    """A multiple-choice question.

    choices: each choice, with why it is wrong. `right` is added, or its reason is ignored
    in_order: keep the order of `choices`, as for "Panel 1, Panel 2". Otherwise they are shuffled
    """
    if in_order and right not in choices:
        raise ValueError(f"With in_order, choices must give the place of the right one, {right!r}.")
    reasons: dict[str, str | None] = {each: _tidy(why) for each, why in choices.items()}
    reasons[right] = None
    if not 2 <= len(reasons) <= len(LETTERS):
        raise ValueError(f"Give from 2 to {len(LETTERS)} different choices, not {len(reasons)}.")
    if "" in reasons.values():
        raise ValueError("Each wrong choice needs a sentence that says why it is wrong.")
    listed = tuple(Choice(_tidy(each), why) for each, why in reasons.items())
    case = str(list(choices).index(right)) if right in choices else right
    return Variant(
        _tidy(text),
        _tidy(explanation),
        figure,
        _described(figure, alt),
        listed,
        in_order,
        case=case,
    )


def pick(rng: Rng, options: Iterable[Item]) -> Item:
    """Return one of `options`, as it is: `rng.choice` would make an array of them."""
    listed = list(options)
    return listed[rng.integers(len(listed))]


def table(rows: Mapping[str, Any]) -> str:
    """Return a Markdown table, with each name at the start of its row. The first is the heading."""

    def cell(value: Any) -> str:
        return value if isinstance(value, str) else f"{value + 0:g}".replace("-", "−")

    lines = [[name, *map(cell, values)] for name, values in rows.items()]
    lines.insert(1, ["---"] * len(lines[0]))
    return "\n\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n\n"


def _tidy(text: str) -> str:
    """Remove the indentation of the source."""
    return re.sub(r"\n{3,}", "\n\n", "\n".join(map(str.strip, text.strip().splitlines())))


def _described(figure: Sequence[Panel], alt: str) -> str:
    if figure and not alt.strip():
        raise ValueError("A figure needs alt, a description for a reader who cannot see it.")
    return " ".join(alt.split())
