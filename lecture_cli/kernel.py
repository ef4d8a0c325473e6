"""The grader's half inside a student's kernel: it keeps the master's code and theirs apart."""

import builtins
import sys
from typing import Any

import lecture_utils.checks  # noqa: F401  (hidden tests reach it as `lu.checks`)


class Grader:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.master_names: dict[str, Any] = {"__name__": "__main__"}

    def given(self, source: str) -> None:
        """Run the master's given code, out of reach of the student's names, and share its own."""
        code = compile(self.shell.transform_cell(source), "<given>", "exec")
        before = dict(self.master_names)
        self.master_names["get_ipython"] = lambda: self.shell
        exec(code, self.master_names)
        self.shell.push(
            {
                name: value
                for name, value in self.master_names.items()
                if name in code.co_names or name not in before
            }
        )

    def test(self, source: str) -> None:
        """Run a test on a copy of the names, so that neither side can overwrite the other's."""
        theirs = {k: v for k, v in self.shell.user_ns.items() if not hasattr(builtins, k)}
        exec(self.shell.transform_cell(source), theirs | self.master_names)


def prepare(shell: Any) -> None:
    builtins._lecture_grader = Grader(shell)  # type: ignore[attr-defined]  # `%reset` spares it
    # IPython's `exit()` would end the kernel, and the other questions' marks with it.
    shell.push({"exit": sys.exit, "quit": sys.exit})
    shell.showtraceback = lambda *args, **kwargs: None
