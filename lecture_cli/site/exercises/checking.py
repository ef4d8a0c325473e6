"""Run an answer and its check. The site ships this file, and Pyodide runs it in the browser.

Each check starts from empty names, so that a tick never rests on code that has since been deleted.
"""

import ast
import contextlib
import io
import json
import linecache
import symtable
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from lecture_utils import checks

ANSWER = "Answer "  # how the file name of a student's code starts
MOST_PRINTED = 10_000  # characters
TOO_BIG = "array is too big", "Maximum allowed"  # NumPy's words for more than 32 bits can count


def check(request: str, show: Callable[[str], object]) -> str:
    """Check the last of a JSON list of questions, each of which has the student's `answer`.

    `show` gets what the answer prints, and its errors. Returns JSON: the `verdict`, whether it
    `needsJupyter`, and the earlier answers that it `uses`.
    """
    *earlier, question = json.loads(request)
    uses = _answers_used(question["answer"], earlier)
    names: dict[str, Any] = {"__name__": "__main__", "display": print, "input": _no_input}
    output = _Output(show)
    errors: list[BaseException] = []
    with (
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(_Output(show)),
        warnings.catch_warnings(),  # or each would be shown at one check only
    ):
        for step in *earlier, question:
            for source in step["given"]:
                with _noting(errors):
                    exec(source, names)
            if step is question or step["label"] in uses:
                with _noting(errors), checks.no_searching():
                    _run_answer(step, names, output)
        output.not_theirs = ""
        with _noting(errors), checks.keeping_errors(errors):
            exec(question["check"], names)
    for report in dict.fromkeys(map(_report, errors)):
        show(report)
    verdict, needs_jupyter = _verdict(output.not_theirs.strip(), errors)
    names.clear()  # its functions point back to it, so large arrays would stay until a collection
    return json.dumps({"verdict": verdict, "needsJupyter": needs_jupyter, "uses": uses})


def _verdict(printed: str, errors: list[BaseException]) -> tuple[str, bool]:
    """Keep the check's words, unless the cause is one that only this page has, or lies before."""
    if printed.startswith(checks.RIGHT) or not errors:
        return printed, False
    for error in errors:
        if isinstance(error, ModuleNotFoundError):
            return (
                f"{checks.BLANK} This page has NumPy but not `{str(error.name).split('.')[0]}`, "
                "so do without it, or download your answers and go on in JupyterLab.",
                True,
            )
        if isinstance(error, MemoryError) or _message(error).startswith(TOO_BIG):
            return f"{checks.WRONG} Your code was stopped: it needs too much memory.", False
    if printed.startswith(checks.WRONG):
        return printed, False
    return (
        f"{checks.WRONG} {checks.describe_error(errors[0])}",
        False,
    )  # and so set no name to check


def _run_answer(question: dict, names: dict[str, Any], output: "_Output") -> None:
    """Run it as Jupyter would, which shows the value of a last line such as `f(3)`."""
    source, file = question["answer"], ANSWER + question["label"]
    linecache.cache[file] = len(source), None, source.splitlines(keepends=True), file
    tree = ast.parse(source, file)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    exec(compile(tree, file, "exec"), names)
    if isinstance(last, ast.Expr):
        value = eval(compile(ast.Expression(last.value), file, "eval"), names)
        if value is not None and value is not ...:
            output.add(f"{value!r}\n")


def _answers_used(answer: str, earlier: list[dict]) -> dict[str, str]:
    """Pick the earlier answers that set a name which this one reads, or which those read.

    A notebook would run them all, but then one endless loop would spoil every later question.
    """
    sets, reads = _global_names(answer)
    needed, used = reads - sets, {}
    for question in reversed(earlier):
        sets, reads = _global_names(question["answer"] if question["check"] else "")
        if sets & needed:
            used[question["label"]] = question["answer"]
            needed = (needed | reads) - sets
    return used


def _global_names(source: str) -> tuple[set[str], set[str]]:
    """Return the names that a cell sets, and those that it reads."""
    try:
        tables = [symtable.symtable(source, "", "exec")]
    except (SyntaxError, ValueError):
        return set(), set()
    sets = {name.get_name() for name in tables[0].get_symbols() if name.is_local()}
    for table in tables:
        tables += table.get_children()
    symbols = [name for table in tables for name in table.get_symbols()]
    return sets, {x.get_name() for x in symbols if x.is_global() and x.is_referenced()}


class _Output(io.TextIOBase):
    """Shows what a student's code prints as it comes, since a loop may never end."""

    def __init__(self, show: Callable[[str], object]) -> None:
        self.show, self.room, self.not_theirs = show, MOST_PRINTED, ""

    def write(self, text: str) -> int:
        stack = traceback.walk_stack(sys._getframe())
        if any(_is_theirs(frame.f_code.co_filename) for frame, _ in stack):
            self.add(text)
        else:
            self.not_theirs += text
        return len(text)

    def add(self, text: str) -> None:
        if self.room >= 0:
            cut = "\n… The rest is not shown.\n" if len(text) > self.room else ""
            self.show(text[: self.room] + cut)
            self.room -= len(text)


@contextlib.contextmanager
def _noting(errors: list[BaseException]) -> Iterator[None]:
    try:
        yield
    except BaseException as error:  # `exit()` too
        errors.append(error)


def _report(error: BaseException) -> str:
    """Give the student's own lines of a traceback. The check's lines would show what it expects."""
    frames = [x for x in traceback.extract_tb(error.__traceback__) if _is_theirs(x.filename)]
    places = [(x.filename, x.lineno, x.line) for x in frames[-5:]]
    message = _message(error)
    if isinstance(error, SyntaxError) and _is_theirs(error.filename or ""):
        places, message = [(str(error.filename), error.lineno, error.text)], error.msg
    if not places:
        return ""
    lines = [f"{file}, line {n}: {(text or '').strip()}" for file, n, text in dict.fromkeys(places)]
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return "\n".join([*lines, f"{kind}: {message}".rstrip(": "), ""])


def _message(error: BaseException) -> str:
    return str(error)[:1000]


def _is_theirs(file: str) -> bool:
    return file.startswith(ANSWER)


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() does not work on this page, nor when your work is marked")
