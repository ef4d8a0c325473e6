"""The IPython that runs a student's cells, less the commands that belong on their own computer.

This keeps a line that cannot work here from costing marks. What keeps it from doing harm is the
sandbox.
"""

import ast
import builtins
import os
import re
import subprocess
import sys
from contextlib import suppress
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics import ScriptMagics
from traitlets.config import Config

# A package manager told to change something. A folder or a file may have the same name.
INSTALLER = re.compile(
    r"(?<![\w.-])%?(ensurepip|easy_install|(pip[\d.]*|pipx|pipenv|setup\.py|uv|poetry|pdm|pixi"
    r"|conda|mamba|micromamba|apt|apt-get|dnf|yum|brew|choco|winget|npm)(\.exe|\.bat)?[\"']? "
    r"([^;&|\n]* )?((un|re)?install|add|remove|purge|update|upgrade|sync|create|clean|develop)"
    r"(?![\w.-])).*"
)
RUN_THEIR_CODE = "time", "timeit", "prun", "run"  # so an error in one of these is the student's
DEFINITIONS = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef


class GradingShell(InteractiveShell):
    def __init__(self) -> None:
        self.passed_over: list[str] = []
        self.is_elsewhere = False  # the notebook wanted something of its own computer
        super().__init__(config=Config({"HistoryManager": {"enabled": False}}))
        self.guard_programs()
        # IPython's `exit()` would end the process, and the other questions' marks with it.
        self.push({"exit": sys.exit, "quit": sys.exit, "input": _no_input})

    def run_their_cell(self, source: str, count: int) -> None:
        self.execution_count = count
        self.run_cell(source, store_history=True).raise_error()

    def showtraceback(self, *args: Any, **options: Any) -> None:
        """Nobody would read it, and it is slow to make."""

    def define_helpers(self, cells: list[str]) -> None:
        """Run the student's imports and definitions ahead of their turn, for names not yet in use.

        A helper may sit below the answer that calls it. Its cell still runs in order.
        """
        # An older set-up cell had this import, which is slow to load.
        for source in [*cells, *["from scipy import stats"] * any("stats" in x for x in cells)]:
            with suppress(Exception):
                for statement in ast.parse(self.transform_cell(source)).body:
                    if isinstance(statement, DEFINITIONS):
                        self._define(statement)

    def _define(self, statement: ast.stmt) -> None:
        names: dict[str, Any] = {}
        with suppress(Exception, SystemExit):
            exec(compile(ast.Module([statement], []), "<helper>", "exec"), self.user_ns, names)
        for name, value in names.items():
            if not hasattr(builtins, name):
                self.user_ns.setdefault(name, value)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """Run one statement. If it fails for want of their computer, the cell goes on."""
        first = result.error_in_exec
        if not await super().run_code(code_obj, result, async_=async_):
            return False
        error, result.error_in_exec = result.error_in_exec, first or result.error_in_exec
        self.is_elsewhere |= isinstance(error, ImportError | OSError | EOFError)
        goes_on = isinstance(error, ImportError | OSError | EOFError | NameError)
        return not (goes_on and self.is_elsewhere)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        """A magic that only sets up the notebook must not stop the answer below it."""
        command = f"%{magic_name} {line}"
        try:
            if magic_name in RUN_THEIR_CODE or not self.installs(command):
                return super().run_line_magic(magic_name, line, _stack_depth + 1)
        except Exception:
            if magic_name in RUN_THEIR_CODE:
                raise
            self._pass_over(command)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        is_script = magic_name in ("script", "sx", "system", "!", *ScriptMagics().script_magics)
        if is_script and self.installs(f"{line}\n{cell}"):
            return None
        return super().run_cell_magic(magic_name, line, cell)

    def enable_matplotlib(self, gui: str | None = None) -> tuple[None, str]:
        """Whichever backend they ask for, figures are drawn off screen."""
        if gui not in (None, "inline"):
            self._pass_over(f"%matplotlib {gui}")
        return None, "agg"

    def system(self, cmd: str) -> None:
        # IPython's own goes round `subprocess`, and so round `guard_programs`.
        self.user_ns["_exit_code"] = subprocess.call(self.var_expand(cmd, depth=1), shell=True)

    def installs(self, command: object) -> bool:
        """Does this command call a package manager? If so, note that it is passed over."""
        words = command if isinstance(command, list | tuple) else [command]
        if found := INSTALLER.search(" ".join(map(str, words))):
            self._pass_over(found[0])
        return bool(found)

    def guard_programs(self) -> None:
        """Make any call of a package manager from this process succeed and do nothing."""
        start, system = subprocess.Popen.__init__, os.system

        def guarded(process: subprocess.Popen, args: Any, *more: Any, **options: Any) -> None:
            if self.installs(args):
                args = [sys.executable, "-c", ""]
                options |= {"shell": False, "executable": None}
            start(process, args, *more, **options)

        subprocess.Popen.__init__ = guarded  # type: ignore[method-assign, assignment]
        os.system = lambda command: 0 if self.installs(command) else system(command)

    def _pass_over(self, command: str) -> None:
        command = command.strip()[:60]
        if command not in self.passed_over and len(self.passed_over) < 10:
            self.passed_over.append(command)


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody is there to answer input() during grading")
