"""Turn a question's Markdown into HTML. Any HTML in it stays as the text that was typed."""

import base64
import html
from collections.abc import Callable, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath import dollarmath_plugin

from .pictures import Picture

_MATHML = LatexToMathML()


def mathml(latex: str, displayed: bool) -> str:
    """Typeset with no script, font or other host."""
    try:
        return _MATHML.convert_with_local_state(latex, displaystyle=displayed)
    except LatexError as error:
        raise ValueError(f"${latex}$ cannot be typeset: {error}") from None


def delimited(latex: str, displayed: bool) -> str:
    """Leave the typesetting to the MathJax of an LMS."""
    return (r"\[{}\]" if displayed else r"\({}\)").format(html.escape(latex, quote=False))


def to_html(
    text: str,
    *,
    inline: bool = False,
    math: Callable[[str, bool], str] = mathml,
    words: Callable[[str], str] = html.escape,
) -> str:
    """`math` writes each formula, and `words` all that stands between them."""
    render = _MARKDOWN.renderInline if inline else _MARKDOWN.render
    return render(text, {"math": math, "words": words}).strip()


def data_address(picture: Picture) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"


def figure_html(pictures: Sequence[Picture], address: Callable[[Picture], str]) -> str:
    images = "".join(
        f'<img src="{html.escape(address(each))}" alt="{html.escape(each.alt)}" '
        f'width="{each.width}" height="{each.height}" style="max-width:100%;height:auto">'
        for each in pictures
    )
    return f"<p>{images}</p>" if images else ""


def _math(_: object, tokens: Sequence[Token], i: int, __: object, env: dict) -> str:
    return env["math"](" ".join(tokens[i].content.split()), tokens[i].type != "math_inline")


def _words(_: object, tokens: Sequence[Token], i: int, __: object, env: dict) -> str:
    return env["words"](tokens[i].content)


def _code(_: object, tokens: Sequence[Token], i: int, __: object, env: dict) -> str:
    return f"<code>{env['words'](tokens[i].content)}</code>"


_MARKDOWN = MarkdownIt("js-default").disable(["link", "autolink", "reference", "image"])
_MARKDOWN.use(
    dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
)
_MARKDOWN.add_render_rule("text", _words)
_MARKDOWN.add_render_rule("code_inline", _code)
for _kind in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_kind, _math)
