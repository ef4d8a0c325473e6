"""The grader's half inside a student's process: it keeps the master's code and theirs apart."""

import ast
import builtins
import contextlib
import sys
from typing import Any

import lecture_utils  # noqa: F401  (before a copy that was handed in could take its place)
from lecture_utils.checks import no_searching

DEFINITIONS = ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef


class Grader:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.master_names: dict[str, Any] = {"__name__": "__main__"}

    def given(self, source: str, share: bool = True) -> None:
        """Run the master's given code, out of reach of the student's names, and share its own."""
        code = compile(self.shell.transform_cell(source), "<given>", "exec")
        before = set(self.master_names)
        self.master_names["get_ipython"] = lambda: self.shell
        exec(code, self.master_names)
        touched = (self.master_names.keys() - before) | set(code.co_names)
        self.shell.push({k: v for k, v in self.master_names.items() if share and k in touched})

    def helpers(self, cells: list[str]) -> None:
        """Run the student's imports and definitions ahead of their turn, for names not yet in use.

        A helper may sit below the answer that calls it. Its cell still runs in order.
        """
        # An older set-up cell had this import, which is slow to load.
        for source in cells + ["from scipy import stats"] * any("stats" in x for x in cells):
            with contextlib.suppress(Exception), no_searching():
                for statement in ast.parse(self.shell.transform_cell(source)).body:
                    if isinstance(statement, DEFINITIONS):
                        self._define(statement)

    def _define(self, statement: ast.stmt) -> None:
        names: dict[str, Any] = {}
        with contextlib.suppress(Exception, SystemExit):
            code = compile(ast.Module([statement], []), "<helper>", "exec")
            exec(code, self.shell.user_ns, names)
        for name, value in names.items():
            if not hasattr(builtins, name):
                self.shell.user_ns.setdefault(name, value)

    def test(self, source: str) -> None:
        """Run a test on a copy of the names, so that neither side can overwrite the other's."""
        theirs = {k: v for k, v in self.shell.user_ns.items() if not hasattr(builtins, k)}
        exec(self.shell.transform_cell(source), theirs | self.master_names)


def _no_input(prompt: object = "") -> str:
    raise EOFError("nobody is there to answer input() during grading")


def prepare(shell: Any) -> Grader:
    # IPython's `exit()` would end the process, and the other questions' marks with it.
    shell.push({"exit": sys.exit, "quit": sys.exit, "input": _no_input})
    shell.showtraceback = lambda *args, **kwargs: None
    return Grader(shell)
