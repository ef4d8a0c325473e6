"""Moodle XML: a category for each question, from which a random slot draws one variant."""

import base64
import html
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from lecture_cli.quiz.items import Item
from lecture_cli.quiz.lms_markup import add, as_xml, lms_html
from lecture_utils.quizzes.markup import figure_html


def moodle_xml(name: str, groups: Sequence[Sequence[Item]]) -> bytes:
    root = Element("quiz")
    for group in groups:
        question = group[0].question
        parts = name, html.escape(f"{question.id} {question.title}", quote=False)
        path = "/".join(part.replace("/", "//") for part in parts)  # as Moodle escapes a slash
        add(add(root, "question", type="category"), "category/text", f"$course$/top/{path}")
        for item in group:
            _add_item(root, item)
    return as_xml(root)


def _add_item(root: Element, item: Item) -> None:
    variant = item.variant
    node = add(root, "question", type="multichoice" if variant.choices else "numerical")
    add(node, "name/text", item.name)
    names = {picture: f"figure-{i}.png" for i, picture in enumerate(item.pictures, start=1)}
    figure = figure_html(item.pictures, lambda picture: f"@@PLUGINFILE@@/{names[picture]}")
    text = _add_html(node, "questiontext", lms_html(variant.text) + figure)
    for picture, name in names.items():
        content = base64.b64encode(picture.png).decode()
        add(text, "file", content, name=name, path="/", encoding="base64")
    _add_html(node, "generalfeedback", lms_html(variant.explanation))
    add(node, "defaultgrade", 1)
    if variant.choices:
        add(node, "single", "true")
        add(node, "shuffleanswers", "false")  # they are shuffled already, where order is free
        add(node, "answernumbering", "abc")
        for each in variant.choices:
            _add_answer(node, lms_html(each.text, inline=True), each.why_wrong).set(
                "format", "html"
            )
    else:
        for value, why_wrong in [(variant.value, None), *variant.slips]:
            add(_add_answer(node, str(value), why_wrong), "tolerance", variant.tolerance)


def _add_answer(node: Element, text: str, why_wrong: str | None) -> Element:
    answer = add(node, "answer", fraction="0" if why_wrong else "100")
    add(answer, "text", text)
    _add_html(answer, "feedback", lms_html(why_wrong or "Right."))
    return answer


def _add_html(parent: Element, tag: str, page: str) -> Element:
    node = add(parent, tag, format="html")
    add(node, "text", page)
    return node
