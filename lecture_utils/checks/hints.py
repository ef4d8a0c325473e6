"""Choose a hint that is true of a wrong result."""

import itertools
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from .values import agree, digest, form, leaves, map_leaves, plain

ORDINALS = "first", "second", "third"  # a longer list is a table of results, and not parts
MOST_GUESSES = 20_000  # at what a rounded result was, behind a fingerprint


@dataclass(frozen=True)
class Target:
    """The right result, known by its value or only by its fingerprint."""

    expect: object
    fingerprint: str | Mapping[str, str] | None
    decimals: int

    def accepts(self, result: object) -> bool:
        if self.fingerprint is None:
            return agree(result, self.expect, self.decimals)
        if isinstance(self.fingerprint, str):
            return digest(result, self.decimals) == self.fingerprint
        parts = self.parts(result)
        return bool(parts) and all(target.accepts(value) for _, value, target in parts)

    def parts(self, result: object) -> list[tuple[str, object, "Target"]]:
        """Give each part's name, value and target, if `result` can be judged part by part."""
        expect = plain(self.expect)
        if isinstance(self.fingerprint, Mapping):
            targets = {
                f"`{name}`": Target(None, code, self.decimals)
                for name, code in self.fingerprint.items()
            }
        elif isinstance(expect, list) and len(expect) <= len(ORDINALS):
            targets = {
                f"the {ordinal} result": Target(part, None, self.decimals)
                for ordinal, part in zip(ORDINALS, expect)
            }
        else:
            return []
        if not isinstance(result, list) or len(result) != len(targets):
            return []
        return list(zip(targets, result, targets.values()))

    def shape(self) -> str | None:
        is_known = self.fingerprint is None and not callable(self.expect)
        return form(plain(self.expect)) if is_known else None


def hint_for(result: object, target: Target, mistakes: Mapping[str, object], hint: str) -> str:
    # A mistake that is listed by its value is certain. One spotted by a function is a guess,
    # which a right answer in the wrong form can set off.
    listed = (wrong for wrong in mistakes.values() if not callable(wrong))
    is_listed = any(agree(result, wrong, target.decimals) for wrong in listed)
    if not is_listed and (reason := slip(result, target)):
        return reason
    if target.fingerprint is not None:
        result = _unwrapped(result)  # the mistakes take the form for granted
    for text, wrong in mistakes.items():
        if agree(result, wrong, target.decimals):
            # Numbers worked out on paper have one hint between them, and no case to try again.
            return text if target.fingerprint is None else _which(result, target) + text
    if target.shape() not in (None, form(result)):
        return f"The check expects {target.shape()}, but got {form(result)}."
    if any(map(_is_nan, leaves(result))):
        return "Your result holds NaN. Look for 0 / 0, or the mean of no values."
    return _which(result, target) + hint


def slip(result: object, target: Target) -> str | None:
    """Name a fault in the form of a result, which says nothing against the reasoning."""
    if target.accepts(map_leaves(_without_quotes, result)) or (
        target.fingerprint is not None and map_leaves(_is_quoted, result) is True
    ):
        return "That is text. Give the number without quotation marks."
    if target.accepts(map_leaves(lambda value: 0 if _is_nan(value) else value, result)):
        return "Your result has NaN where it should have 0. The rest is right."
    bare = _unwrapped(result)
    if bare != result and target.accepts(bare):
        wanted = "a single value" if form(bare) == "a single number" else form(bare)
        return f"Right, but wrapped in an extra list or array. The check expects {wanted}."
    if places := _rounded_to(bare, target):
        right_to = "1 decimal place" if places == 1 else f"{places} decimal places"
        return f"That is right to {right_to}, and the check needs {target.decimals}. Do not round."
    return None


def _which(result: object, target: Target) -> str:
    """Say which parts are wrong, if some are right."""
    parts = target.parts(result)
    wrong = [name for name, value, part in parts if not part.accepts(value)]
    if len(wrong) == len(parts):
        return ""
    names = " and ".join(wrong)
    return f"Only {names} {'is' if len(wrong) == 1 else 'are'} wrong. "


def _rounded_to(result: object, target: Target) -> int:
    """Return the number of decimal places to which `result` is the right one rounded, or 0."""
    if isinstance(target.fingerprint, Mapping):
        wrong = [(x, part) for _, x, part in target.parts(result) if not part.accepts(x)]
        return min((_rounded_to(x, part) for x, part in wrong), default=0)
    if callable(target.expect):
        return 0
    for places in reversed(range(1, target.decimals)):
        if isinstance(target.fingerprint, str):
            if _could_round_to(result, places, target):
                return places
        elif agree(result, target.expect, places):
            pairs = zip(leaves(result), leaves(plain(target.expect)))
            off = [value for value, right in pairs if not agree(value, right, target.decimals)]
            if all(_looks_rounded(value, places) for value in off):
                return places
    return 0


def _could_round_to(result: object, places: int, target: Target) -> bool:
    """Try the fingerprint of everything that gives `result` when rounded to `places`."""
    reach, step = 10 ** (target.decimals - places) // 2, 10**-target.decimals
    guesses = [
        [value + i * step for i in range(-reach, reach + 1)]
        if isinstance(value, float) and _looks_rounded(value, places) and not value.is_integer()
        else [value]
        for value in (result if isinstance(result, list) else [result])
    ]
    return math.prod(map(len, guesses)) <= MOST_GUESSES and any(
        target.accepts(list(guess) if isinstance(result, list) else guess[0])
        for guess in itertools.product(*guesses)
    )


def _looks_rounded(value: object, places: int) -> bool:
    """A bare 0 or 0.5 does not count: many wrong methods give those."""
    if not isinstance(value, int | float) or value == 0 or (places == 1 and abs(value) < 1):
        return False
    return abs(round(value, places) - value) < 1e-12


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and math.isnan(value)


def _is_quoted(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", value) is not None


def _without_quotes(value: object) -> object:
    return float(str(value)) if _is_quoted(value) else value


def _unwrapped(value: object) -> object:
    """Take off every list that holds just one thing."""
    if not isinstance(value, list):
        return value
    return _unwrapped(value[0]) if len(value) == 1 else [_unwrapped(item) for item in value]
