"""Read the code of a master's checks: the imports that they need, and what they ban."""

import ast
import contextlib
from collections.abc import Iterable
from itertools import groupby
from types import ModuleType

from lecture_cli.masters.names import parse
from lecture_utils.checks.bans import code_of

FIRST_LINE = "# Run this check for a tick or a hint."  # all that shows of a folded cell


def standing_alone(check: str, above: Iterable[str]) -> str:
    """Repeat in a check the imports that it takes from the code `above`.

    In a fresh kernel it would otherwise stop with a traceback, which shows the expected result.
    """
    tree = parse(check)
    used = _names(tree)
    imports = [
        ast.unparse(statement)
        for source in above
        for statement in parse(source).body
        if isinstance(statement, ast.Import | ast.ImportFrom) and _sets(statement) & used
    ]
    # Spaced as ruff wants: the course's own imports apart, and two lines before a function.
    groups = groupby(dict.fromkeys(imports), key=lambda line: "lecture_utils" in line)
    head = "\n\n".join("\n".join(lines) for _, lines in groups)
    gap = "\n\n\n" if tree.body and isinstance(tree.body[0], ast.FunctionDef) else "\n\n"
    return f"{FIRST_LINE}\n{head}".rstrip() + gap + check


def refuse_unwatchable_bans(sources: Iterable[str]) -> None:
    """Raise an error if a `without=` in these cells names a function whose calls cannot be seen."""
    above: list[ast.stmt] = []
    for statement in (statement for source in sources for statement in parse(source).body):
        for node in ast.walk(statement):
            if isinstance(node, ast.keyword) and node.arg == "without":
                for function in _evaluate(node.value, above):
                    if not isinstance(function, ModuleType) and code_of(function) is None:
                        raise ValueError(
                            f"`without` cannot ban {getattr(function, '__name__', function)}. It "
                            "sees only functions that are written in Python, such as those of `lu`."
                        )
        above.append(statement)


def _evaluate(expression: ast.expr, above: list[ast.stmt]) -> list:
    """Work out a list from just the imports, definitions and assignments that lead to it."""
    needed, steps = _names(expression), []
    for statement in reversed(above):
        if sets := _sets(statement) & needed:
            steps.append(statement)
            needed = (needed - sets) | _names(statement)
    names: dict[str, object] = {}
    with contextlib.suppress(Exception):  # then `without` itself warns, and bans nothing unseen
        exec(compile(ast.Module(steps[::-1], []), "<master>", "exec"), names)
        return list(eval(ast.unparse(expression), names))
    return []


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _sets(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign):
        return set().union(*map(_names, statement.targets))
    return {statement.name} if isinstance(statement, ast.FunctionDef) else set()
