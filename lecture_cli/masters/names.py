"""The global names in a cell's code: which it sets, which it reads, and how to change them."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from IPython.core.inputtransformer2 import TransformerManager

FUNCTIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp
DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
Global = ast.Name | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def parse(source: str) -> ast.Module:
    with suppress(SyntaxError):  # most cells are plain Python, and IPython is slow to see that
        return ast.parse(source)
    # IPython drops blank lines at the top, which would shift every position.
    blank_lines = "\n" * re.split(r"\S", source, maxsplit=1)[0].count("\n")
    try:
        return ast.parse(blank_lines + TransformerManager().transform_cell(source))
    except SyntaxError as error:
        raise ValueError(f"this line is not valid Python: {(error.text or '').strip()}") from None


def assigned(source: str) -> set[str]:
    """The names that a cell gives a value, other than by importing."""
    return {_name(node) for node in _globals(parse(source)) if _is_set(node)}


def imported(source: str) -> set[str]:
    imports = [x for x in parse(source).body if isinstance(x, ast.Import | ast.ImportFrom)]
    return {alias.asname or alias.name.partition(".")[0] for x in imports for alias in x.names}


def needed(source: str) -> set[str]:
    """The names that a cell may read before it has set them."""
    names: set[str] = set()
    for statement in reversed(parse(source).body):
        nodes = list(_globals(statement))
        if isinstance(statement, (ast.Assign, *DEFINITIONS)):
            names -= {_name(node) for node in nodes if _is_set(node)}
            nodes = [node for node in nodes if not _is_set(node)]
        names |= {_name(node) for node in nodes}
    return names


def renamed(source: str, new: Mapping[str, str]) -> str:
    edits = {}
    for node in (node for node in _globals(parse(source)) if _name(node) in new):
        (start, end), old = span(node, source), _name(node).encode()
        if found := re.compile(rb"\b%s\b" % old).search(source.encode(), start, end):
            edits[found.span()] = new[_name(node)]
    return replace_spans(source, edits)


def span(node: ast.expr | ast.stmt | ast.keyword, source: str) -> tuple[int, int]:
    """Where `node` is in `source`, in bytes, as the parser counts."""
    lines = source.encode().splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    return start, sum(map(len, lines[: (node.end_lineno or 1) - 1])) + (node.end_col_offset or 0)


def replace_spans(source: str, edits: Mapping[tuple[int, int], str]) -> str:
    text = source.encode()
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[:start] + new.encode() + text[end:]
    return text.decode()


def _globals(node: ast.AST, local: frozenset[str] = frozenset()) -> Iterator[Global]:
    if isinstance(node, (ast.Name, *DEFINITIONS)) and _name(node) not in local:
        yield node
    # A default value, or what a comprehension runs over, is worked out in the scope around it.
    outer: list[ast.AST] = []
    inner = local
    if isinstance(node, FUNCTIONS):
        outer = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        parts = [x for x in ast.walk(node) if x is not node]
        inner |= {x.arg for x in parts if isinstance(x, ast.arg)}
        inner |= {_name(x) for x in parts if isinstance(x, (ast.Name, *DEFINITIONS)) and _is_set(x)}
    elif isinstance(node, COMPREHENSIONS):
        outer = [node.generators[0].iter]
        targets = [x for loop in node.generators for x in ast.walk(loop.target)]
        inner |= {x.id for x in targets if isinstance(x, ast.Name)}
    for part in outer:
        yield from _globals(part, local)
    for child in ast.iter_child_nodes(node):
        yield from _globals(child, inner)


def _name(node: Global) -> str:
    return node.id if isinstance(node, ast.Name) else node.name


def _is_set(node: Global) -> bool:
    return not isinstance(node, ast.Name) or isinstance(node.ctx, ast.Store)
