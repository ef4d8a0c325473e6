"""Notice when an answer calls the function that it should write, or searches for a fingerprint."""

import inspect
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType, FrameType, ModuleType

Bans = Sequence[Callable[..., object] | ModuleType]


class Borrowed(AssertionError):
    """The answer called a function that it may not use."""


_searching_banned = False  # for every thread
_banned: ContextVar[Bans] = ContextVar("banned", default=())


@contextmanager
def no_searching() -> Iterator[None]:
    """Run a student's code with fingerprints switched off, so that it cannot try values in one."""
    global _searching_banned
    before, _searching_banned = _searching_banned, True
    try:
        yield
    finally:
        _searching_banned = before


def refuse_search() -> None:
    if _searching_banned:
        raise Borrowed("Work this one out. An answer may not try values against a fingerprint.")


def code_of(function: Callable[..., object]) -> CodeType | None:
    """Return the code to watch for. A class has none, nor has a function compiled from C."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return code if isinstance(code, CodeType) else None


def banned_now() -> Bans:
    """Say what `call_without` is watching for, to an answer that runs in another process."""
    return _banned.get()


def call_without(answer: Callable[[], object], without: Bans) -> object:
    """Call `answer`, watching which code runs: a function keeps its code under any name.

    A module stands for all of its functions, and for those of the modules inside it.
    """
    modules = tuple(f"{x.__name__}." for x in without if isinstance(x, ModuleType))
    functions = [x for x in without if not isinstance(x, ModuleType)]
    for function in functions:
        if code_of(function) is None:  # the question's fault, which must not cost the answer
            warnings.warn(
                f"`without` cannot watch for {function!r}, so it is allowed.", stacklevel=3
            )
    banned = set(filter(None, map(code_of, functions)))
    if not banned and not modules:
        return answer()
    called = []

    def watch(frame: FrameType, event: str, _: object) -> None:
        if event == "call" and (
            frame.f_code in banned or f"{frame.f_globals.get('__name__')}.".startswith(modules)
        ):
            called.append(frame.f_code.co_name)

    before = sys.getprofile(), threading.getprofile()
    token = _banned.set(without)
    sys.setprofile(watch)
    threading.setprofile(watch)
    try:
        result = answer()
    finally:
        sys.setprofile(before[0])
        threading.setprofile(before[1])
        _banned.reset(token)
    if called:
        raise Borrowed(f"Write this one yourself, without calling `{called[0]}`.")
    return result
