"""A student's feedback as a notebook, for Canvas, which shows it under their notebook's name."""

import re

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell, new_notebook

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.pasted_pictures import Pasted
from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.reports import advice
from lecture_cli.grading.typesetting import ATTACHMENT, LONGEST_TEXT
from lecture_cli.grading.written_marks import Sheet

# Mathematics or code, or else stars within a word or formula, as in 4*5.
STARS = re.compile(r"(\$\$[^$]+\$\$|\$[^$\n]+\$|`[^`]+`)|(?<=[\w)\]])\*+(?=[\w(\[-])")


def feedback_notebook(book: Gradebook, record: Record, sheet: Sheet, total: str) -> bytes:
    """It has only Markdown cells, so nothing in it can run."""
    head = [f"# {record.assignment}: feedback", f"**Total: {total}.**"]
    head += [f"- {_literal(note)}" for note in record.notes]
    cells = [new_markdown_cell("\n\n".join(head))]
    for result in record.results:
        score = sheet.mark(record, result)
        title = f"{result.label} {result.title}".strip()
        cells.append(new_markdown_cell(f"## {title} ({score:g} / {result.points:g})"))
        if not result.answer:
            cells.append(new_markdown_cell("No answer was found."))
        elif result.written:
            cells.append(_written(book, record, result))
        else:
            cells.append(new_markdown_cell(_fenced(result.answer, "python")))
        if remarks := _remarks(record, result, sheet):
            cells.append(new_markdown_cell(remarks))
        if result.picture:
            cells[-1].source += "\n\n![A picture of this result](attachment:result.png)"
            cells[-1].attachments = {"result.png": {"image/png": result.picture}}
    for number, cell in enumerate(cells):
        cell.id = f"feedback-{number}"  # not random, so that the same feedback is the same file
    return nbformat.writes(new_notebook(cells=cells)).encode(errors="replace")


def _written(book: Gradebook, record: Record, result: Result) -> NotebookNode:
    if len(result.answer) > LONGEST_TEXT:
        return new_markdown_cell(_fenced(result.answer))
    cell, pasted = new_markdown_cell(_inert(result.answer)), Pasted(book)
    for name in dict.fromkeys(ATTACHMENT.findall(result.answer)):
        if address := pasted.embedded(record, name):
            kind, _, picture = address.removeprefix("data:").partition(";base64,")
            cell.setdefault("attachments", {})[name] = {kind: picture}
    return cell


def _remarks(record: Record, result: Result, sheet: Sheet) -> str:
    if result.written:
        comment = sheet.text(record, result, "comment")
        return f"**Comment:** {_inert(comment)}" if comment else ""
    errors = result.errors if result.score != result.points else []
    stops = [f"One of your cells stopped with:\n\n{_fenced(error)}" for error in errors]
    return "\n\n".join([_inert(advice(result)), *stops])


def _inert(markdown: str) -> str:
    """Leave the mathematics to be typeset, but keep each HTML tag, link and product as text."""
    markdown = STARS.sub(lambda x: x[1] or x[0].replace("*", r"\*"), markdown)
    return re.sub(r"<(?=[A-Za-z/!?])|\](?=:|\((?!attachment:))", r"\g<0> ", markdown)


def _literal(text: str) -> str:
    return re.sub(r"[<>\[\]`*_$\\&]", lambda match: f"&#{ord(match[0])};", text)


def _fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"
