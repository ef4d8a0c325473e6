"""The trusted process. It takes a hand-in through its steps, and runs the master's code itself.

A name that the master has not set is fetched from the student's process: as a copy if it is plain
data, and otherwise as a stand-in that passes on each call. Nothing from there is unpickled or run.
"""

import builtins
import faulthandler
import io
import json
import os
import pickle
import re
import traceback
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from pathlib import Path
from types import FunctionType
from typing import Any, BinaryIO

import cloudpickle
from IPython.core.inputtransformer2 import TransformerManager
from IPython.display import display

from lecture_cli.grading.boundary import plain_data
from lecture_cli.grading.boundary.calls import (
    Broken,
    CannotCross,
    End,
    Remote,
    apply_outline,
    call_here,
    outline,
    reason_of,
)
from lecture_cli.grading.boundary.shell import GradingShell
from lecture_cli.grading.boundary.student_process import TIMEOUT, WORKING_FOLDER
from lecture_utils.checks import BLANK, RIGHT, WRONG
from lecture_utils.checks.bans import banned_now

JOB, RESULTS, HUNG = "job", "results", "hung"  # files in its home
PATIENCE = 120  # seconds for each of the master's own cells
GRACE = 10  # seconds that an interrupted cell gets to stop
LARGEST_VALUE = 4 * 2**20  # bytes of each value that goes on to the grader
VERDICT = re.compile(f"[{RIGHT}{WRONG}{BLANK}] .*")


@dataclass(frozen=True)
class Step:
    action: str  # a method of `Examiner`
    arguments: tuple
    place: str  # in words
    label: str = ""  # the question that it answers or tests


@dataclass
class Result:
    error: str = ""
    passed_over: list[str] = field(default_factory=list)
    verdict: str = ""  # what a visible check printed
    cannot_cross: str = ""
    values: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Job:
    steps: list[Step]
    skipped: set[int]  # the steps that count as out of time
    seconds: int


def main(incoming: BinaryIO, outgoing: BinaryIO) -> None:
    """Do the job, and write a line for each step. The grader sees from them where it stopped."""
    job: Job = pickle.loads(Path(JOB).read_bytes())
    os.remove(JOB)
    with open(RESULTS, "w") as results, open(HUNG, "w") as hung:
        os.chdir(WORKING_FOLDER)
        examiner = Examiner(incoming, outgoing, job.seconds)
        for number, step in enumerate(job.steps):
            # A cell is interrupted first. All else that overruns ends this process, and so the run.
            seconds = PATIENCE if step.action in ("prepare", "given") else job.seconds
            seconds += GRACE * (step.action in ("cell", "helpers"))
            faulthandler.dump_traceback_later(seconds, exit=True, file=hung)
            is_skipped = number in job.skipped
            result = (
                Result(TIMEOUT) if is_skipped else getattr(examiner, step.action)(*step.arguments)
            )
            print(_as_json(vars(result)), file=results, flush=True)


def _as_json(value: object) -> str:
    return json.dumps(plain_data.encode(value, lambda _: None))


class Examiner(End):
    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO, seconds: int) -> None:
        super().__init__(incoming, outgoing)
        self.seconds, self.transform = seconds, TransformerManager().transform_cell
        self.actions = {"call": call_here}
        self.remotes: dict[int, Remote] = {}
        self.prepared: tuple[str, ...] = ()
        self.names: dict[str, Any] = {}

    def cell(self, source: str, count: int) -> Result:
        return self._run_there("cell", self.seconds, source, count)

    def given(self, source: str) -> Result:
        return self._run_there("given", PATIENCE, source)

    def helpers(self, *cells: str) -> Result:
        return self._run_there("helpers", self.seconds, cells)

    def _run_there(self, action: str, seconds: int, *arguments: object) -> Result:
        try:
            error, passed_over = self.ask(action, seconds, *arguments)
            return Result(_printable(error, 200), [_printable(x, 60) for x in passed_over[:10]])
        except Exception:
            raise Broken from None

    def prepare(self, *given: str) -> Result:
        """Have the names that this given code sets, here where no student can change them."""
        if not self.names or given[: len(self.prepared)] != self.prepared:
            self.names = {"__name__": "__main__", "display": display}
            self.names["get_ipython"], self.prepared = GradingShell.instance, ()
        try:
            for source in given[len(self.prepared) :]:
                exec(self.transform(source), self.names)
        except Exception as error:
            return Result(_printable(f"{type(error).__name__}: {reason_of(error)}", 200))
        self.prepared = given
        return Result()

    def test(self, source: str) -> Result:
        """Run a check or hidden tests. The error gives only a kind and a line, never an input."""
        result = Result()
        try:
            with redirect_stdout(io.StringIO()) as printed:
                exec(compile(self.transform(source), "<test>", "exec"), _Scope(self))
        except Broken:
            raise
        except CannotCross as error:
            result.error, result.cannot_cross = "CannotCross", str(error)
        except BaseException as error:
            frames = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in frames if frame.f_code.co_filename == "<test>"]
            kind = next(x for x in type(error).__mro__ if x.__module__ == "builtins")
            result.error = kind.__name__ + "".join(f" in line {line}" for line in lines[:1])
        result.verdict = _printable("".join(VERDICT.findall(printed.getvalue())[-1:]), 2000)
        return result

    check = hidden = test

    def read(self, *names: str) -> Result:
        try:
            values = {name: x for name in names for x in self.fetch(name)}
        except CannotCross as error:
            return Result(cannot_cross=str(error))
        if any(len(_as_json(value)) > LARGEST_VALUE for value in values.values()):
            return Result(cannot_cross=f"a value is over {LARGEST_VALUE >> 20} MB")
        return Result(values=values)

    def fetch(self, name: str) -> list:
        """Return the student's value in a list, which is empty if they have not set the name."""
        try:
            return [] if hasattr(builtins, name) else list(self.ask("fetch", name))[:1]
        except Exception:
            raise Broken from None

    def dump(self, message: tuple) -> bytes:
        _Pickler(file := io.BytesIO(), self).dump(message)
        return file.getvalue()

    def load(self, data: bytes) -> tuple:
        try:
            return plain_data.decode(json.loads(data), self._object)
        except Exception:
            return ("cannot",)

    def _object(self, owner: str, number: int, kind: str = "", described: Any = None) -> object:
        if owner == "yours":
            return self.lent[number]
        if number not in self.remotes:
            # Named as its own class is, since a hint may say what kind of thing it got.
            remote = type(kind[:60], (_Function if described else _Object,), {})()
            remote._end, remote._number = self, int(number)
            if described:
                apply_outline(remote, *described)
            self.remotes[number] = remote
        return self.remotes[number]


def _printable(text: str, most: int) -> str:
    return text.partition("\n")[0][:most].encode(errors="replace").decode()


class _Scope(dict):
    """A test's names: a copy of the master's, and the student's where those lack one."""

    def __init__(self, examiner: Examiner) -> None:
        super().__init__(examiner.names)
        self.examiner = examiner

    def __contains__(self, name: Any) -> bool:
        if not super().__contains__(name):
            self.update(dict(zip([name], self.examiner.fetch(name))))
        return super().__contains__(name)

    def __missing__(self, name: str) -> object:
        if name not in self:
            raise KeyError(name)
        return self[name]

    def get(self, name: str, default: object = None) -> object:
        with suppress(KeyError):
            return self[name]
        return default


class _Object(Remote):
    """An object of the student's. It can be asked for data, but has no say in a comparison."""

    def __getattr__(self, name: str) -> object:
        if name.startswith("__"):  # NumPy would take a memory address from `__array_interface__`
            raise AttributeError(name)
        return self._end.ask("getattr", self, name)

    def __getitem__(self, key: object) -> object:
        return self._end.ask("getitem", self, key)

    def __iter__(self) -> object:
        return self._end.ask("iter", self)

    def __next__(self) -> object:
        return next(iter(self._end.ask("next", self)))

    def __len__(self) -> int:
        return self._end.ask("len", self)

    def __bool__(self) -> bool:
        return self._end.ask("bool", self)


class _Function(_Object):
    def __call__(self, *arguments: object, **options: object) -> object:
        return self._end.call(self, arguments, options, list(banned_now()))


class _Pickler(cloudpickle.Pickler):
    """Copy arguments into the sandbox. A master's function stays here, with all that it can see."""

    def __init__(self, file: BinaryIO, end: Examiner) -> None:
        super().__init__(file)
        self.end = end

    def persistent_id(self, value: object) -> tuple | None:
        if isinstance(value, Remote):
            return "yours", value._number, None
        if isinstance(value, FunctionType) and value.__globals__.get("__name__") == "__main__":
            is_method = "." in value.__qualname__.rpartition("<locals>.")[2]
            if not is_method:  # which goes with its class
                return "mine", self.end.lend(value), outline(value)
        return None
