"""Hide the right value of a number or a word, which a check would otherwise show to students."""

import ast
import contextlib
import io
import json
from typing import Any

from IPython.core.inputtransformer2 import TransformerManager

from lecture_cli.masters.names import parse, replace_spans, span
from lecture_utils.checks import fingerprint
from lecture_utils.checks.values import plain


def with_fingerprints(check: str, above: list[str]) -> str:
    """Turn `lu.check(lambda: best_k, 7)` into `lu.check(lambda: best_k, fingerprint="...")`.

    `above` is the given code and the solution. It runs only if the value has to be worked out.
    """
    edits = {}
    for call in ast.walk(parse(check)):
        if not isinstance(call, ast.Call) or ast.unparse(call.func).split(".")[-1] != "check":
            continue
        keywords = {keyword.arg: keyword for keyword in call.keywords}
        names = _names_asked_for(call.args[0]) if call.args else None
        place = call.args[1] if len(call.args) > 1 else keywords.get("expect")
        if names is None or place is None or "fingerprint" in keywords:
            continue
        decimals = _value(keywords["decimals"], check, above) if "decimals" in keywords else 4
        right = _value(place, check, above)
        if callable(right):  # a test of the answer, which has no one value
            continue
        # Part by part, so that a hint can name the wrong one.
        if isinstance(right := plain(right), list) and len(right) == len(names) > 1:
            code: object = {name: fingerprint(x, decimals) for name, x in zip(names, right)}
        else:
            code = fingerprint(right, decimals)
        edits[_with_brackets(place, call, check)] = f"fingerprint={json.dumps(code)}"
    return replace_spans(check, edits)


def _names_asked_for(answer: ast.expr) -> list[str] | None:
    """The names in `lambda: a` or `lambda: [a, b]`. A check of a function gives nothing away."""
    if not isinstance(answer, ast.Lambda):
        return None
    parts = answer.body.elts if isinstance(answer.body, ast.List | ast.Tuple) else [answer.body]
    names = [part.id for part in parts if isinstance(part, ast.Name)]
    return names if len(names) == len(parts) else None


def _value(argument: ast.expr | ast.keyword, check: str, above: list[str]) -> Any:
    node = argument.value if isinstance(argument, ast.keyword) else argument
    if isinstance(node, ast.Lambda):
        return callable
    with contextlib.suppress(ValueError):
        return ast.literal_eval(node)
    before = [x for x in parse(check).body if (x.end_lineno or 0) < node.lineno]
    names: dict[str, Any] = {"__name__": "__main__"}
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            for source in *above, *map(ast.unparse, before):
                exec(TransformerManager().transform_cell(source), names)
            return eval(ast.unparse(node), names)
    except Exception as error:
        raise ValueError(
            f"`{ast.unparse(node)}` cannot be worked out ({type(error).__name__}: {error})."
        ) from None


def _with_brackets(node: ast.expr | ast.keyword, call: ast.Call, source: str) -> tuple[int, int]:
    """The parser leaves out the brackets of `(7)`, in which no keyword may stand."""
    (start, end), text = span(node, source), source.encode()
    for _ in range(text[span(call.args[0], source)[1] : start].count(b"(")):
        if not isinstance(node, ast.keyword):
            start, end = text.rindex(b"(", 0, start), text.index(b")", end) + 1
    return start, end
