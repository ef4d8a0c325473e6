"""Keep an explorer's function from seeing what later cells do to the notebook's names."""

from collections.abc import Callable
from functools import lru_cache, wraps
from types import FunctionType
from typing import Any


def with_own_variables(draw: Callable[..., str]) -> Callable[..., str]:
    """Give `draw`, and the notebook functions that it calls, the variables as they are now.

    A later cell that rebinds a name such as `x` or `ax` then cannot change this explorer. The
    objects themselves are shared, so one that is changed in place does show.
    """
    if not isinstance(draw, FunctionType):
        return draw
    notebook, snapshot = draw.__globals__, dict(draw.__globals__)

    def rebind(value: Any) -> Any:
        if type(value) is type(lru_cache(len)) and rebind(value.__wrapped__) != value.__wrapped__:
            return _remembering_results(rebind(value.__wrapped__), **value.cache_parameters())
        if not isinstance(value, FunctionType) or value.__globals__ is not notebook:
            return value
        copy = FunctionType(value.__code__, snapshot, None, value.__defaults__, value.__closure__)
        copy.__kwdefaults__ = value.__kwdefaults__
        return copy

    snapshot.update({name: rebind(value) for name, value in snapshot.items()})
    return rebind(draw)


def _remembering_results(function: Callable, maxsize: int | None, typed: bool) -> Callable:
    """Cache a function. One that returns nothing may draw, and so runs at every setting."""
    cached = lru_cache(maxsize, typed)(function)

    @wraps(cached, assigned=["cache_clear", "cache_info"], updated=[])
    def call(*args: Any, **kwargs: Any) -> Any:
        if (result := cached(*args, **kwargs)) is None:
            cached.cache_clear()
        return result

    return call
