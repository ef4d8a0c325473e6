"""Compare results by their values, whatever holds them."""

import hashlib
from collections.abc import Callable, Iterator
from numbers import Real

from .bans import refuse_search


def plain(value: object) -> object:
    """Turn arrays, tables and tuples into lists, so that the kind of container does not matter."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return value.strip().lower() if isinstance(value, str) else value


def leaves(value: object) -> Iterator[object]:
    """Yield each single value in a plain result."""
    if isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


def map_leaves(change: Callable[[object], object], value: object) -> object:
    if isinstance(value, dict):
        return {key: map_leaves(change, item) for key, item in value.items()}
    if isinstance(value, list):
        return [map_leaves(change, item) for item in value]
    return change(value)


def agree(result: object, expect: object, decimals: int) -> bool:
    """Is the plain `result` what `expect` describes?"""
    if callable(expect):
        try:
            return bool(expect(result))
        except (TypeError, ValueError, LookupError, ArithmeticError, AttributeError):
            return False  # the result is not even the kind of thing that the test is about
    expect = plain(expect)
    if form(result) != form(expect):
        return False
    if isinstance(result, list) and isinstance(expect, list):
        return all(agree(a, b, decimals) for a, b in zip(result, expect))
    if isinstance(result, dict) and isinstance(expect, dict):
        return all(agree(result[key], expect[key], decimals) for key in expect)
    if isinstance(result, Real) and isinstance(expect, Real):
        # A hair over a half, since 0.585 - 0.58 is above 0.005 in binary, yet rounds to 0.58.
        return result == expect or abs(result - expect) <= 0.500001 * 10**-decimals
    return result == expect


def form(value: object) -> str:
    if isinstance(value, list):
        if value and isinstance(value[0], list):
            rows = "1 row" if len(value) == 1 else f"{len(value)} rows"
            return f"{rows} of {len(value[0])}"
        return f"a list of {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(sorted(map(str, value)))}"
    return "a single number" if isinstance(value, Real) else f"a {type(value).__name__}"


def digest(result: object, decimals: int) -> str:
    def text(value: object) -> str:
        if isinstance(value, list):
            return f"[{','.join(map(text, value))}]"
        if isinstance(value, dict):
            return text([[key, value[key]] for key in sorted(value, key=str)])
        # "z" writes -0.0 as 0.0.
        return f"{float(value):z.{decimals}f}" if isinstance(value, Real) else repr(value)

    refuse_search()
    return hashlib.sha256(text(result).encode()).hexdigest()[:8]
