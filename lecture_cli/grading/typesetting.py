"""Turn a written answer's Markdown and LaTeX into HTML that needs no script, font or other host."""

import re
import time
from collections import Counter
from collections.abc import Callable, Sequence
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from lecture_cli.grading.formula_process import convert

# Past these limits, text is shown as it was typed.
LONGEST_TEXT, LONGEST_FORMULA = 20_000, 2_000  # characters
MOST_OPENINGS = 1_000  # of $ and [ in a text. The parser reads on to the end from each
SECONDS = 10  # for all the formulas of one text
MACRO = re.compile(r"\\(?:[gex]?def|let|(?:re)?newcommand|providecommand)(?![A-Za-z])")
ENTITY = re.compile(r"&(?!lt;)\w+;")  # XML lacks most of those that HTML has
LESS_THAN = re.compile(r"<|\\(?:lt|textless)(?![A-Za-z])")
MATH_TAGS = re.compile(
    "m(ath|i|n|o|text|space|row|frac|sqrt|root|style|padded|enclose|table|tr|td|sub|sup|subsup"
    "|under|over|underover|multiscripts|prescripts)|b|i|em|code|span"
)
# Stars stress words only at their edges. In 4*5 or (a+b)**2 they are arithmetic, and an
# underscore is part of a name.
LITERAL = re.compile(r"_+|(?<=[^\s*])\*++(?=[^\s.,;:!?]|\.\d)|\*(?=[\d(])")
ATTACHMENT = re.compile(r"attachment:([^\s)>\"']+)")
PERCENT = re.compile(r"(?<!\\)%")
INLINE_MATH = ["math_inline"]
DISPLAYED_MATH = ["math_inline_double", "math_block", "math_block_eqno", "amsmath"]

# Gives the address of a pasted picture from its name, or None if it cannot be shown.
Locate = Callable[[str], str | None]


def typeset(text: str, locate: Locate = lambda name: None) -> Markup:
    """HTML, links and pictures from elsewhere stay as the text that was typed."""
    shown: set[str] = set()
    env = {"locate": locate, "shown": shown, "deadline": time.monotonic() + SECONDS}
    try:
        is_large = len(text) > LONGEST_TEXT or text.count("$") + text.count("[") > MOST_OPENINGS
        tokens = [] if is_large else _MARKDOWN.parse(text, env)
        is_whole = not is_large and _letters(text) <= _letters(_text_of(tokens))
        html = Markup(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, env) if is_whole else "")
    except (RecursionError, IndexError, TimeoutError):  # on odd text
        html = Markup()
    if not html and text.strip():
        shown.clear()
        html = Markup("<pre>{}</pre>").format(text)
    # One that they placed with an <img> tag follows the text.
    for name in dict.fromkeys(ATTACHMENT.findall(text)):
        if name not in shown and locate(name):
            html += _picture(name, "", locate)
    return html


def _letters(text: str) -> Counter[str]:
    return Counter(filter(str.isalnum, text))


def _text_of(tokens: Sequence[Token]) -> str:
    """Gather what will be shown. Markdown drops some text, such as a table's extra cells."""
    parts = []
    for token in tokens:
        if token.type == "image":
            parts += [token.content, str(token.attrs["src"])]
        elif token.type == "inline":
            parts.append(_text_of(token.children or []))
        else:
            parts += [token.content, token.info * (token.type == "list_item_open")]
            parts.append("python" * (token.type == "fence"))
    return "".join(parts)


def _literal(state: StateInline, silent: bool) -> bool:
    if not (run := LITERAL.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.pending += run[0]
    state.pos = run.end()
    return True


def _list_item(_: object, tokens: Sequence[Token], i: int, *__: object) -> str:
    """Show the number or sign that was typed: a line may well start "- 3" or "7."."""
    sign = f"{tokens[i].info}{tokens[i].markup} "
    return str(Markup("""<li style="list-style-type: '{}'">""").format(sign))


def _picture(name: str, alt: str, locate: Locate) -> Markup:
    if address := locate(name):
        return Markup('<img src="{}" alt="{}">').format(address, alt or "A pasted picture")
    return Markup("<em>[A pasted picture, which only the notebook can show]</em>")


def _image(_: object, tokens: Sequence[Token], i: int, __: object, env: dict) -> str:
    address, alt = str(tokens[i].attrs["src"]), tokens[i].content
    if pasted := ATTACHMENT.fullmatch(address):
        env["shown"].add(pasted[1])
        return str(_picture(pasted[1], alt, env["locate"]))
    note = Markup("<em>[A picture that is not in the notebook: {} {}]</em>")
    return str(note.format(alt, address[:200]))


def _math(_: object, tokens: Sequence[Token], i: int, __: object, env: dict) -> str:
    if time.monotonic() > env["deadline"]:
        raise TimeoutError
    latex, displayed = tokens[i].content, tokens[i].type in DISPLAYED_MATH
    if not (mathml := _mathml(latex, displayed)):
        return str(Markup("<code>{}</code>").format(latex))
    return f'<span class="{"displayed" if displayed else "inline"}">{mathml}</span>'


def _mathml(latex: str, displayed: bool) -> str:
    """Return nothing for a formula that cannot be shown safely and in full."""
    if len(latex) > LONGEST_FORMULA or MACRO.search(latex):  # macros could fill the memory
        return ""
    # To LaTeX, the words after a bare % are a comment. A student means per cent.
    if (mathml := convert(PERCENT.sub(r"\\%", latex), displayed)) is None:
        raise TimeoutError
    try:
        tree = ElementTree.fromstring(ENTITY.sub("?", mathml))
    except ElementTree.ParseError:
        return ""
    # The typesetter does not escape every <, so see that each one is still text.
    is_text = "".join(tree.itertext()).count("<") >= len(LESS_THAN.findall(latex))
    return mathml if is_text and all(MATH_TAGS.fullmatch(x.tag) for x in tree.iter()) else ""


# These rules would swallow a typed address, &amp;, >, # or line of dashes.
_UNWANTED = ["link", "autolink", "reference", "entity", "blockquote", "heading", "lheading"]
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(_UNWANTED)
_MARKDOWN.inline.ruler.before("emphasis", "literal", _literal)
_MARKDOWN.add_render_rule("list_item_open", _list_item)
_MARKDOWN.use(texmath_plugin, delimiters="brackets").use(amsmath_plugin)
_MARKDOWN.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)
_MARKDOWN.add_render_rule("image", _image)
for _kind in INLINE_MATH + DISPLAYED_MATH:
    _MARKDOWN.add_render_rule(_kind, _math)
