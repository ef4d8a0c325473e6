"""The check after each exercise: a tick, or one short hint in place of a traceback.

Students meet `check`. Instructors also use `require`, in hidden tests, and `fingerprint`.
"""

import hashlib
import inspect
import re
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

RIGHT, WRONG, BLANK = "✓", "✗", "○"


class _Borrowed(AssertionError):
    """The answer called the very function that the question asks one to write."""


def check(
    answer: Callable[[], Any],
    expect: Any = None,
    *,
    fingerprint: str | None = None,
    mistakes: Mapping[str, Any] | None = None,
    hint: str = "Read the question again, and work through a small case on paper.",
    without: Sequence[Callable] = (),
    decimals: int = 4,
) -> None:
    """Call `answer()`, and print a tick or a hint.

    `expect` is the right result: a number, a string, a list or dict of them, or a function that
    says whether a result is right. Where that would give the answer away, its `fingerprint`
    stands in. `mistakes` maps a hint to the wrong result that earns it, and any other wrong
    result earns `hint`. Numbers must agree to `decimals` places. The answer may not call the
    functions in `without`.
    """
    if (expect is None) == (fingerprint is None):
        raise ValueError("A check needs either `expect` or `fingerprint`, and not both.")
    try:
        result = _result(answer, without)
    except (Exception, SystemExit) as error:
        print(_explain(error))
        return
    if _holds(result, ...):
        print(BLANK, "This question is not answered yet.")
    elif _holds(result, None):
        print(BLANK, "This question is not answered yet, or your function lacks a `return`.")
    elif _agree(result, expect, decimals) or _digest(result, decimals) == fingerprint:
        print(RIGHT, "Correct.")
    else:
        hints = [
            text for text, wrong in (mistakes or {}).items() if _agree(result, wrong, decimals)
        ]
        if expect is not None and not callable(expect) and _form(result) != _form(_plain(expect)):
            hints.append(f"The check expects {_form(_plain(expect))}, but got {_form(result)}.")
        if isinstance(result, str) and re.fullmatch(r"-?[\d.]+", result):
            hints.append("That is text. Give the number without quotation marks.")
        print(WRONG, [*hints, hint][0])


def require(
    answer: Any, *arguments: Any, expect: Any, without: Sequence[Callable] = (), decimals: int = 4
) -> None:
    """Raise an error unless `answer(*arguments)`, or a plain `answer`, passes as in `check`."""
    is_function = arguments or callable(answer)
    result = _result(lambda: answer(*arguments) if is_function else answer, without)
    if _holds(result, ...) or _holds(result, None) or not _agree(result, expect, decimals):
        raise AssertionError(f"Expected {expect!r}, but got {result!r}.")


def fingerprint(value: Any, decimals: int = 4) -> str:
    """Return a short code by which `check` can recognise `value` without showing it."""
    return _digest(_plain(value), decimals)


def _result(answer: Callable[[], Any], without: Sequence[Callable]) -> Any:
    """Call `answer`, watching which code runs: a function keeps its code under any name."""
    banned = {inspect.unwrap(function).__code__ for function in without}
    called = []

    def watch(frame: Any, event: str, _: Any) -> None:
        if event == "call" and frame.f_code in banned:
            called.append(frame.f_code.co_name)

    before = sys.getprofile(), threading.getprofile()
    if banned:
        sys.setprofile(watch)
        threading.setprofile(watch)
    try:
        result = _plain(answer())
    finally:
        if banned:
            sys.setprofile(before[0])
            threading.setprofile(before[1])
    if called:
        raise _Borrowed(f"Write this one yourself, without calling `{called[0]}`.")
    return result


def _explain(error: BaseException) -> str:
    """Put an error in one line."""
    if isinstance(error, _Borrowed):
        return f"{WRONG} {error}"
    if isinstance(error, NotImplementedError):
        return f"{BLANK} This question is not answered yet."
    # Three calls deep is check, _result and the check's own lambda: none of the student's code.
    if isinstance(error, NameError) and len(traceback.extract_tb(error.__traceback__)) == 3:
        return f"{BLANK} This question is not answered yet: run the cell that sets `{error.name}`."
    reason = str(error).strip().partition("\n")[0][:200]
    return f"{WRONG} Your code stopped with {type(error).__name__}: {reason}".rstrip(": ")


def _plain(value: Any) -> Any:
    """Turn arrays, tables and tuples into lists, so that the kind of container does not matter."""
    if hasattr(value, "to_numpy"):
        value = value.to_numpy()
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, list | tuple | range):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.strip().lower() if isinstance(value, str) else value


def _holds(result: Any, blank: Any) -> bool:
    """Is `blank` the result, or any part of it?"""
    if isinstance(result, dict):
        result = list(result.values())
    return any(_holds(x, blank) for x in result) if isinstance(result, list) else result is blank


def _agree(result: Any, expect: Any, decimals: int) -> bool:
    if callable(expect):
        try:
            return bool(expect(result))
        except (TypeError, ValueError, LookupError, ArithmeticError):
            return False  # the result is not even the kind of thing that the test is about
    expect = _plain(expect)
    if _form(result) != _form(expect):
        return False
    if isinstance(expect, list):
        return all(_agree(a, b, decimals) for a, b in zip(result, expect))
    if isinstance(expect, dict):
        return all(_agree(result[key], expect[key], decimals) for key in expect)
    if isinstance(expect, Real):
        return result == expect or abs(result - expect) <= 0.5 * 10**-decimals
    return result == expect


def _form(value: Any) -> str:
    if isinstance(value, list):
        nested = value and isinstance(value[0], list)
        rows = "1 row" if len(value) == 1 else f"{len(value)} rows"
        return f"{rows} of {len(value[0])}" if nested else f"a list of {len(value)}"
    if isinstance(value, dict):
        return f"a dict with the keys {', '.join(sorted(map(str, value)))}"
    return "a single number" if isinstance(value, Real) else f"a {type(value).__name__}"


def _digest(result: Any, decimals: int) -> str:
    def text(value: Any) -> str:
        if isinstance(value, list):
            return f"[{','.join(map(text, value))}]"
        if isinstance(value, dict):
            return text([[key, value[key]] for key in sorted(value, key=str)])
        # "z" writes -0.0 as 0.0.
        return f"{float(value):z.{decimals}f}" if isinstance(value, Real) else repr(value)

    return hashlib.sha256(text(result).encode()).hexdigest()[:8]
