"""What is printed: a paper for each version, and the key. Also the key as a spreadsheet."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from lecture_cli.files import as_text
from lecture_cli.quiz.choosing import summary
from lecture_cli.quiz.items import Item
from lecture_utils.quizzes.format import LETTERS
from lecture_utils.quizzes.markup import data_address, figure_html, to_html

Paper = Sequence[Item]
COLUMNS = "version", "number", "question", "answer", "tolerance", "choice", "explanation", "seed"

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals["letters"] = LETTERS
_TEMPLATES.filters |= {
    "typeset": lambda text: Markup(to_html(text)),
    "inline": lambda text: Markup(to_html(text, inline=True)),
    "figure": lambda pictures: Markup(figure_html(pictures, data_address)),
}


def paper_html(title: str, paper: Paper) -> bytes:
    length = summary([item.question for item in paper])
    page = _TEMPLATES.get_template("paper.html")
    return page.render(title=title, paper=paper, version=paper[0].version, length=length).encode()


def key_html(title: str, papers: Sequence[Paper], seed: int) -> bytes:
    return (
        _TEMPLATES.get_template("key.html").render(title=title, papers=papers, seed=seed).encode()
    )


def answers_csv(papers: Sequence[Paper], seed: int) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(COLUMNS)
    for paper in papers:
        for number, item in enumerate(paper, start=1):
            variant = item.variant
            right = "".join(c.text for c in variant.choices if c.why_wrong is None)
            words = [as_text(" ".join(each.split())) for each in (right, variant.explanation)]
            answer = variant.answer, "" if variant.choices else variant.tolerance
            writer.writerow([item.version, number, item.question.id, *answer, *words, seed])
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel garbles accents
