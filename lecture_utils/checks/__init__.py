"""The check after each exercise: a tick, or one short hint in place of a traceback.

Students meet `check`. Instructors also use `require`, in hidden tests, and `fingerprint`.
Whatever runs a student's cells for marks does so inside `no_searching`.
"""

import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType

from .bans import Bans, Borrowed, call_without
from .bans import no_searching as no_searching
from .hints import Target, hint_for, slip
from .values import agree, digest, leaves, plain

RIGHT, WRONG, BLANK = "✓", "✗", "○"
NOT_ANSWERED = f"{BLANK} This question is not answered yet"
_caught: ContextVar[list[BaseException]] = ContextVar("caught")


def check(
    answer: Callable[[], object],
    expect: object = None,
    *,
    fingerprint: str | Mapping[str, str] | None = None,
    mistakes: Mapping[str, object] | None = None,
    hint: str = "Read the question again, and work through a small case on paper.",
    also: Mapping[str, tuple[Callable[[], object], object]] | None = None,
    without: Bans = (),
    decimals: int = 4,
) -> None:
    """Call `answer()`, and print a tick or a hint.

    `expect` is the right result: a number, a string, a list or dict of them, or a function that
    says whether a result is right. Where that would give the answer away, its `fingerprint`
    stands in, or a dict with the name and fingerprint of each part. `mistakes` maps a hint to the
    wrong result that earns it, and any other wrong result earns `hint`. `also` maps words that
    describe a further case to its own `(answer, expect)`. Numbers must agree to `decimals` places.
    The answer may not call the functions in `without`, nor those of a module in it.

    >>> import lecture_utils as lu
    >>> lu.check(lambda: sum([1, 3]), 2, mistakes={"That is a sum. Take the mean.": 4})
    ✗ That is a sum. Take the mean.
    >>> lu.check(lambda: max([2, 2]), 2, also={"with unequal values": (lambda: max([1, 3]), 2)})
    ✗ Right on the first case, but not with unequal values.
    """
    if (expect is None) == (fingerprint is None):
        raise ValueError("A check needs either `expect` or `fingerprint`, and not both.")
    try:
        result = _result(answer, without)
    except (Exception, SystemExit) as error:
        print(_explain(error, answer))
        return
    target = Target(expect, fingerprint, decimals)
    try:
        if any(part is ... for part in leaves(result)):
            print(f"{NOT_ANSWERED}.")
        elif any(part is None for part in leaves(result)):
            print(f"{NOT_ANSWERED}, or your function lacks a `return`.")
        elif not target.accepts(result):
            print(WRONG, hint_for(result, target, mistakes or {}, hint))
        else:
            print(_try_further(also or {}, without, decimals))
    except Borrowed as error:  # the student's own cell runs a check, and may do so in a loop
        print(WRONG, error)
    except NameError as error:  # `expect` or a mistake uses the question's given code
        print(BLANK, f"This check needs `{error.name}`. Run the cells above it, and try again.")


def require(
    answer: object,
    *arguments: object,
    expect: object,
    without: Bans = (),
    decimals: int = 4,
) -> None:
    """Raise an error unless `answer(*arguments)`, or a plain `answer`, passes as in `check`.

    >>> require(abs, -2, expect=2)
    >>> require(abs, -2, expect=3)
    Traceback (most recent call last):
    AssertionError: Expected 3, but got 2.
    """
    if callable(answer):
        result = _result(lambda: answer(*arguments), without)
    elif arguments:
        raise TypeError(f"Expected a function, but got {answer!r}.")
    else:
        result = _result(lambda: answer, ())
    is_blank = any(part is ... or part is None for part in leaves(result))
    if is_blank or not agree(result, expect, decimals):
        raise AssertionError(f"Expected {expect!r}, but got {result!r}.")


def fingerprint(value: object, decimals: int = 4) -> str:
    """Return a short code by which `check` can recognise `value` without showing it.

    >>> fingerprint(1 / 3, decimals=2) == fingerprint(0.33, decimals=2)
    True
    """
    return digest(plain(value), decimals)


@contextmanager
def keeping_errors(errors: list[BaseException]) -> Iterator[None]:
    """`check` puts an answer's error in one sentence. Inside this, it adds it to `errors` too."""
    token = _caught.set(errors)
    try:
        yield
    finally:
        _caught.reset(token)


def _result(answer: Callable[[], object], without: Bans) -> object:
    with no_searching():
        return plain(call_without(answer, without))


def _try_further(
    cases: Mapping[str, tuple[Callable[[], object], object]],
    without: Bans,
    decimals: int,
) -> str:
    """Give the verdict on an answer that is right on the check's first case."""
    for words, (answer, expect) in cases.items():
        failed = f"{WRONG} Right on the first case, but not {words}."
        try:
            result = _result(answer, without)
        except (Exception, SystemExit) as error:
            if _is_own_name_error(error, answer):
                raise
            _caught.get([]).append(error)
            return f"{failed} {describe_error(error)}"
        target = Target(expect, None, decimals)
        if not target.accepts(result):
            # The likes of rounding have nothing to do with what sets this case apart.
            reason = slip(result, target)
            return f"{WRONG} On a further case: {reason}" if reason else failed
    return f"{RIGHT} Correct."


def _explain(error: BaseException, answer: Callable[[], object]) -> str:
    """Put an error in one line."""
    if isinstance(error, NotImplementedError):
        return f"{NOT_ANSWERED}."
    if isinstance(error, NameError) and _is_own_name_error(error, answer):
        return f"{NOT_ANSWERED}: run the cell that sets `{error.name}`."
    _caught.get([]).append(error)
    return f"{WRONG} {describe_error(error)}"


def describe_error(error: BaseException) -> str:
    if isinstance(error, Borrowed):
        return str(error)
    reason = str(error).strip().partition("\n")[0][:200]
    return f"Your code stopped with {type(error).__name__}: {reason}".rstrip(": ")


def _is_own_name_error(error: BaseException, answer: Callable[[], object]) -> bool:
    """Did the check's own code miss a name, and not the student's?"""
    code = getattr(answer, "__code__", None)
    if not isinstance(error, NameError) or not isinstance(code, CodeType):
        return False
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return frame.f_code in (code, *code.co_consts)  # a comprehension may have a frame of its own
