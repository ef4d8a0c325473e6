"""One end of the pipes between the examiner and the hand-in.

One end asks, and waits for the reply. Meanwhile the other end may ask something back, as when a
student's function calls the function that a test gave it.
"""

import builtins
import inspect
import json
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

from numpy.linalg import LinAlgError

from lecture_cli.grading.boundary import plain_data
from lecture_utils.checks.bans import Borrowed

LARGEST = 32 * 2**20  # bytes in one message
# The errors that keep their kind, so that a test can catch them. StopIteration is left out, since
# it would quietly end a test's loop.
ERRORS = {
    x.__name__: x
    for x in (*vars(builtins).values(), Borrowed, LinAlgError)
    if isinstance(x, type) and issubclass(x, Exception | SystemExit)
    if not issubclass(x, StopIteration | BaseExceptionGroup)
}


# Neither is an Exception, or a check would take it for a wrong answer.
class Broken(BaseException):
    """The other end is gone, or sent nonsense."""


class CannotCross(BaseException):
    """A value cannot be sent. The message never holds the other end's words."""


class Remote:
    """Stands for an object at the other end. It equals nothing but itself."""

    _end: "End"
    _number: int


class End:
    """A subclass says how messages are written and read, and what may be asked of it."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self.incoming, self.outgoing = incoming, outgoing
        self.actions: dict[str, Callable[..., object]] = {}
        self.lent: dict[int, Any] = {}  # our objects that the other end has a Remote for
        self.numbers: dict[int, int] = {}  # theirs, by `id`
        self.lock = threading.RLock()

    def dump(self, message: tuple) -> bytes:
        raise NotImplementedError

    def load(self, data: bytes) -> tuple:
        raise NotImplementedError

    def lend(self, value: object) -> int:
        number = self.numbers.setdefault(id(value), len(self.numbers))
        self.lent[number] = value
        return number

    def ask(self, action: str, *arguments: object) -> Any:
        watcher = sys.getprofile()
        sys.setprofile(None)  # a ban is on the answer's calls, and not on these
        try:
            with self.lock:
                self._send("ask", action, arguments)
                return self.wait()
        finally:
            sys.setprofile(watcher)

    def wait(self) -> Any:
        """Do what the other end asks, until it replies."""
        while True:
            match self._receive():
                case "ask", str(action), tuple(arguments) if action in self.actions:
                    self._serve(self.actions[action], arguments)
                case "return", value:
                    return value
                case "raise", str(name), str(base), str(reason) if base in ERRORS:
                    kind: Any = type(name, (ERRORS[base],), {"__str__": lambda _, x=reason: x})
                    raise kind.__new__(kind, reason)
                case ("cannot",):
                    raise CannotCross(f"a value is over {LARGEST >> 20} MB, or cannot be copied")
                case _:
                    raise Broken

    def call(self, function: Remote, arguments: tuple, options: dict, *more: object) -> object:
        """Call a function at the other end, and repeat here what it did to its arguments."""
        result, changes = self.ask("call", function, arguments, options, *more)
        for place, new in changes:
            plain_data.update([*arguments, *options.values()][place], new)
        return result

    def _serve(self, action: Callable[..., object], arguments: tuple) -> None:
        try:
            self._send("return", action(*arguments))
        except Broken:
            raise
        except CannotCross:
            self._send("cannot")
        except BaseException as error:
            known = (x.__name__ for x in type(error).__mro__ if ERRORS.get(x.__name__) is x)
            self._send("raise", type(error).__name__, next(known, "Exception"), reason_of(error))

    def _send(self, *message: object) -> None:
        try:
            data = self.dump(message)
        except Exception as error:
            raise CannotCross(f"a value cannot be copied: {error}") from None
        if len(data) > LARGEST:
            raise CannotCross(f"a value is over {LARGEST >> 20} MB")
        try:
            self.outgoing.write(len(data).to_bytes(4) + data)
            self.outgoing.flush()
        except OSError:
            raise Broken from None

    def _receive(self) -> tuple:
        size = int.from_bytes(self.incoming.read(4))
        if not 0 < size <= LARGEST or len(data := self.incoming.read(size)) < size:
            raise Broken
        return self.load(data)


def call_here(function: Callable[..., object], arguments: tuple, options: dict) -> tuple:
    """Return the result, and the place and new value of each argument that the call changed."""
    values = [*arguments, *options.values()]
    before = list(map(_snapshot, values))
    result = function(*arguments, **options)
    return result, [(i, x) for i, x in enumerate(values) if _snapshot(x) != before[i]]


def _snapshot(value: object) -> str:
    try:
        return json.dumps(plain_data.encode(value, id))
    except RecursionError:
        raise CannotCross("an argument holds itself") from None


def reason_of(error: BaseException) -> str:
    with suppress(Exception):  # a student's own exception may fail to print
        return str(error)[:2000]
    return ""


def outline(function: Callable[..., object]) -> tuple:
    """Describe a function in plain data, for code that reads its name or its parameters."""

    def default_of(parameter: inspect.Parameter) -> list:
        is_simple = isinstance(parameter.default, int | float | str | None)
        return [parameter.default if is_simple else ...] * (
            parameter.default is not parameter.empty
        )

    parameters = None
    with suppress(TypeError, ValueError):  # one that is written in C may have none
        found = inspect.signature(function).parameters.values()
        parameters = [(x.name, int(x.kind), *default_of(x)) for x in found]
    return str(getattr(function, "__name__", "")), inspect.getdoc(function), parameters


def apply_outline(remote: Remote, name: str, doc: str | None, parameters: list | None) -> None:
    vars(remote).update(__name__=name, __qualname__=name, __doc__=doc)
    if parameters is not None:
        vars(remote)["__signature__"] = inspect.Signature(
            [
                inspect.Parameter(
                    x, kind, default=default[0] if default else inspect.Parameter.empty
                )
                for x, kind, *default in parameters
            ]
        )
