"""The student's process. Their code may change anything in it, so nothing here gives a mark."""

import io
import json
import operator
import os
import pickle
import re
import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, BinaryIO

from lecture_cli.grading.boundary import plain_data
from lecture_cli.grading.boundary.calls import (
    CannotCross,
    End,
    Remote,
    apply_outline,
    call_here,
    outline,
    reason_of,
)
from lecture_cli.grading.boundary.shell import GradingShell
from lecture_utils.checks.bans import call_without, no_searching

WORKING_FOLDER = "course/exercises"  # laid out as the student's own course is
TIMEOUT = "CellTimeoutError"  # the error of a cell that had to be stopped


def main(incoming: BinaryIO, outgoing: BinaryIO) -> None:
    os.chdir(WORKING_FOLDER)
    sys.path.insert(0, os.getcwd())
    sys.stdout = sys.stderr = _Nowhere()
    StudentEnd(incoming, outgoing).wait()


class StudentEnd(End):
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        super().__init__(incoming, outgoing)
        self.shell, self.pid = GradingShell.instance(), os.getpid()
        self.given: dict[str, Any] = {}  # the master's functions, which a check may ban
        self.actions = {
            "cell": partial(self._run, self.shell.run_their_cell),
            "given": partial(self._run, self._give),
            "helpers": partial(self._run, self.shell.define_helpers),
            "fetch": lambda name: [self.shell.user_ns[name]] if name in self.shell.user_ns else [],
            "call": self._call,
            "next": lambda iterator: list(islice(iterator, 1)),
            "getitem": operator.getitem,
            "getattr": getattr,
            "iter": iter,
            "len": len,
            "bool": bool,
        }

    def _run(self, action: Callable, seconds: int, *arguments: object) -> tuple[str, list]:
        """Return the error, if there is one, and the commands that were passed over."""
        errors = []

        def expire() -> None:
            errors.append(TIMEOUT)
            # Only a real signal ends a sleep. Windows has none, and there the imitation does.
            os.kill(self.pid, signal.SIGINT) if os.name == "posix" else interrupt_main()

        (timer := threading.Timer(seconds, expire)).start()
        try:
            with no_searching():
                action(*arguments)
        except BaseException as error:
            reason = re.sub(r"\(<ipython-input-[\w-]+>, line", "(line", reason_of(error))
            errors.append(f"{type(error).__name__}: {reason}".partition("\n")[0].rstrip(": "))
        timer.cancel()
        passed_over, self.shell.passed_over = self.shell.passed_over, []
        return "".join(errors[:1]), passed_over

    def _give(self, source: str) -> None:
        before = dict(self.shell.user_ns)
        self.shell.run_cell(source)
        self.given |= {k: v for k, v in self.shell.user_ns.items() if v is not before.get(k)}

    def _call(self, function: Callable, arguments: tuple, options: dict, bans: list) -> tuple:
        bans = [
            self.given.get(vars(x).get("__name__", ""), x) if isinstance(x, Remote) else x
            for x in bans
        ]

        def watched(*arguments: object, **options: object) -> object:
            return call_without(lambda: function(*arguments, **options), bans)

        with no_searching(), self.shell.builtin_trap:
            return call_here(watched, arguments, options)

    def dump(self, message: tuple) -> bytes:
        def other(value: Any) -> object:
            if isinstance(value, Remote):
                return ["yours", value._number]
            described = plain_data.encode(outline(value), other) if callable(value) else None
            return ["mine", self.lend(value), type(value).__name__, described]

        if os.getpid() != self.pid:  # their code forked, and only one may answer
            os._exit(0)
        return json.dumps(plain_data.encode(message, other)).encode()

    def load(self, data: bytes) -> tuple:
        try:
            return _Unpickler(io.BytesIO(data), self).load()
        except Exception:  # such as a class from a module that is not in the sandbox
            return "ask", "call", (_refuse, (), {}, [])


def _refuse() -> None:
    raise CannotCross


class _Unpickler(pickle.Unpickler):
    """Pickles come in, from the examiner. None goes out."""

    def __init__(self, file: BinaryIO, end: StudentEnd) -> None:
        super().__init__(file)
        self.end = end

    def persistent_load(self, reference: tuple) -> object:
        owner, number, described = reference
        if owner == "yours":
            return self.end.lent[number]
        function = _MastersFunction()
        function._end, function._number = self.end, number
        apply_outline(function, *described)
        return function


class _MastersFunction(Remote):
    def __call__(self, *arguments: object, **options: object) -> object:
        return self._end.call(self, arguments, options)


class _Nowhere(io.TextIOBase):
    """Forgets what is printed, as a flood would fill the memory."""

    encoding = "utf-8"

    def write(self, text: str) -> int:
        return len(text)

    def __setattr__(self, name: str, value: object) -> None:
        """IPython would put in a `write` that keeps it all."""
