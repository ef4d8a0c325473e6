"""`lu.quiz`: a chapter's questions, for practice. page/ is the other end."""

import json
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import traitlets
from IPython.display import display

from ..explorers.output import HIDE_DEAD_WIDGETS, show_widget
from ..explorers.widget import PLAYER, PatientWidget, widget_script
from .format import Variant
from .markup import data_address, figure_html, to_html
from .pictures import pictures
from .variants import bank, practice_variants

PAGE = Path(__file__).with_name("page")


def quiz(chapter: int) -> None:
    """Show a chapter's concept questions: answer, see why, and try another variant.

    chapter: its number, from 1 to 11

    >>> import lecture_utils as lu
    >>> lu.quiz(3)
    {...'A quiz on chapter 3. Run this cell to answer its questions.'}
    """
    _show(Practice(chapter))


class Practice:
    """A chapter's variants, each drawn only when it is asked for."""

    def __init__(self, chapter: int) -> None:
        chapters = sorted({each.chapter for each in bank()})
        if isinstance(chapter, bool) or chapter not in chapters:
            raise ValueError(
                f"chapter = {chapter!r} has no quiz. Give one of {', '.join(map(str, chapters))}."
            )
        self.questions = [each for each in bank() if each.chapter == chapter]
        self._streams = [practice_variants(each) for each in self.questions]
        self._drawn: list[list[Variant]] = [[] for _ in self.questions]

    def card(self, number: int, turn: int) -> dict[str, Any]:
        """Return a `QuizCard` for page/quiz.js. After the last variant comes the first again."""
        drawn = self._drawn[number]
        drawn += islice(self._streams[number], max(0, turn + 1 - len(drawn)))
        variant = drawn[turn % len(drawn)]
        return {
            "title": self.questions[number].title,
            "text": to_html(variant.text) + figure_html(pictures(variant), data_address),
            "explanation": to_html(variant.explanation),
            "choices": [
                {"text": to_html(c.text, inline=True), "why": c.why_wrong and to_html(c.why_wrong)}
                for c in variant.choices
            ],
            "answer": variant.answer,
            "tolerance": float(variant.tolerance),
            "slips": [[float(value), to_html(why)] for value, why in variant.slips],
        }


def quiz_script() -> str:
    """Return a classic script that defines `Quiz`, which needs neither Jupyter nor a kernel."""
    files = PLAYER / "elements.js", PAGE / "quiz.js"
    return "\n".join(path.read_text(encoding="utf-8") for path in files)


def quiz_style() -> str:
    return (PAGE / "quiz.css").read_text(encoding="utf-8")


class QuizWidget(PatientWidget):
    _esm = widget_script(quiz_script() + (PAGE / "widget.js").read_text("utf-8"), "renderQuiz")
    _css = quiz_style()
    start = traitlets.Unicode().tag(sync=True)  # as JSON


def _show_live(practice: Practice) -> None:
    def answer(widget: QuizWidget, asked: dict[str, Any], _buffers: object) -> None:
        try:
            reply: dict[str, Any] = {"card": practice.card(asked["number"], asked["turn"])}
        except Exception as error:  # ipywidgets would send it to a log that students never open
            reply = {"error": str(error)}
        widget.send({"request": asked["request"], **reply})

    start = {"count": len(practice.questions), "first": practice.card(0, 0)}
    widget = QuizWidget(start=json.dumps(start))
    widget.on_msg(answer)
    show_widget(widget)
    # This line is all that a stored notebook keeps. The live quiz hides it.
    note = f"A quiz on chapter {practice.questions[0].chapter}. "
    note += "Run this cell to answer its questions."
    page = f'<div class="lu-still lu-for-{widget.name}">{note}{HIDE_DEAD_WIDGETS}</div>'
    display({"text/html": page, "text/plain": note}, raw=True)


_show: Callable[[Practice], None] = _show_live


def show_quizzes_with(show: Callable[[Practice], None]) -> None:
    """Have `show` stand in for the widget from now on, as the site's build does."""
    global _show
    _show = show
