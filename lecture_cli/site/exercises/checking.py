"""Run an answer and its check. The site ships this file, and Pyodide runs it in the browser.

It runs what the grader will run: the given code and every answer so far, in order. page/worker.js
puts Python back as it started before each check, so that deleted code no longer acts.
"""

import ast
import builtins
import contextlib
import io
import json
import linecache
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

import lecture_utils
from lecture_utils import checks

ANSWER = "Answer "  # how the file name of a student's code starts
MOST_PRINTED = 10_000  # characters
TOO_BIG = "array is too big", "Maximum allowed"  # NumPy's words for more than 32 bits can count


def warm_up() -> None:
    """Import now what most checks use, or each of them would import it again."""
    for module in "checks", "adequacy", "classification", "decomposition", "examples", "splines":
        getattr(lecture_utils, module)
    for module in "fft", "linalg", "ma", "random":
        getattr(np, module)


def check(request: str, show: Callable[[str], object], reach: Callable[[str], object]) -> str:
    """Check the last of a JSON list of questions, each of which has the student's `answer`.

    `show` gets what that answer prints, and the errors. `reach` gets each question's label as its
    turn comes. Returns JSON: the `verdict`, and whether it `needsJupyter`.
    """
    *earlier, question = json.loads(request)
    random.seed()  # or an answer with no seed would draw the same numbers at every check
    np.random.seed()  # noqa: NPY002
    given: dict[str, Any] = {"__name__": "__main__", "display": print}
    names = given | {"input": _no_input}
    errors_above: list[BaseException] = []
    errors: list[BaseException] = []
    for step in earlier:
        reach(step["label"])
        with _printing_to(lambda _: None) as output:
            _run_question(step, names, given, output, errors_above)
    reach(question["label"])
    with _printing_to(show) as output:
        _run_question(question, names, given, output, errors)
        output.not_theirs = ""
        # As in the grader, an answer cannot change what `sum` or a given name means to the check.
        theirs = {name: value for name, value in names.items() if not hasattr(builtins, name)}
        with _noting(errors), checks.keeping_errors(errors):
            exec(question["check"], theirs | given)
    verdict, needs_jupyter = _verdict(output.not_theirs.strip(), errors)
    may_be_the_cause = [] if verdict.startswith(checks.RIGHT) else errors_above
    for report in dict.fromkeys(map(_report, may_be_the_cause + errors)):
        show(report)
    return json.dumps({"verdict": verdict, "needsJupyter": needs_jupyter})


def _run_question(
    question: dict,
    names: dict[str, Any],
    given: dict[str, Any],
    output: "_Output",
    errors: list[BaseException],
) -> None:
    """Run the given code apart from the student's names, share its own, and run their answer."""
    for source in question["given"]:
        with _noting(errors):
            code, before = compile(source, "<given>", "exec"), set(given)
            exec(code, given)
            names |= {x: given[x] for x in given if x not in before or x in code.co_names}
    if question["check"]:
        with _noting(errors), checks.no_searching():
            _run_answer(question, names, output)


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
def _printing_to(show: Callable[[str], object]) -> Iterator[_Output]:
    with (
        contextlib.redirect_stdout(_Output(show)) as output,
        contextlib.redirect_stderr(_Output(show)),
    ):
        yield output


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
