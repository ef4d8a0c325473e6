"""The form's message as HTML, in which findings and refusals stand out from routine notes."""

import html

from ..messages import Arguments, Finding, OpenQuestion, shown

# A tint and the page's own text colour, which suit a light theme and a dark one.
BOX = "margin: 6px 0; padding: 6px 10px; border-left: 5px solid {0}; background: {0}22"
AMBER, RED = "#d98a00", "#d1342f"


def refusal_lines(question: OpenQuestion, about_file: bool) -> list[str]:
    """Word each answer as something to do in the form."""
    if about_file:
        offers = [f"{condition}: {line}" for condition, line in question.offers()]
        how = 'Put what follows a colon in the "Read with" box, and press Enter.'
        return [question.problem, *([how, *offers] if offers else [])]
    return [question.problem, *(f"{k}, {_control(v)}." for k, v in question.answers.items())]


def _control(arguments: Arguments) -> str:
    ((name, value),) = arguments.items()
    if name == "missing":
        return f'add missing={value} to "Read with"'
    if name == "features":
        return "unselect that under Features"
    if name == "folds":
        return 'choose "rows follow in time" under Groups'
    choice = '"rows are independent"' if value is False else shown(value)
    return f"choose {choice} under Groups"


def message_html(lines: list[str], role: str) -> str:
    """Put the findings first. With the `role` "alert", all the lines are one refusal."""
    notes = "<br>".join(html.escape(line) for line in lines if not isinstance(line, Finding))
    boxes = [
        f'<div role="alert" style="{BOX.format(AMBER)}">{html.escape(line.in_form)}</div>'
        for line in lines
        if isinstance(line, Finding)
    ]
    look = BOX.format(RED) if role == "alert" else "margin: 6px 0"
    boxes.append(f'<div role="{role}" style="{look}">{notes}</div>')
    return f'<div style="line-height: 1.5; max-width: 900px">{"".join(boxes)}</div>'
