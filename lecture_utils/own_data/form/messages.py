"""The form's message as HTML, in which cautions and refusals stand out from routine notes."""

import html

from ..wording import Caution

# A tint and the page's own text colour, which suit a light theme and a dark one.
BOX = "margin: 6px 0; padding: 6px 10px; border-left: 5px solid {0}; background: {0}22"
AMBER, RED = "#d98a00", "#d1342f"


def message_html(lines: list[str], role: str) -> str:
    """Put the cautions first. With the `role` "alert", all the lines are one refusal."""
    notes = "<br>".join(html.escape(line) for line in lines if not isinstance(line, Caution))
    boxes = [
        f'<div role="alert" style="{BOX.format(AMBER)}"><strong>Caution:</strong> '
        f"{html.escape(line.in_form)}</div>"
        for line in lines
        if isinstance(line, Caution)
    ]
    look = BOX.format(RED) if role == "alert" else "margin: 6px 0"
    boxes.append(f'<div role="{role}" style="{look}">{notes}</div>')
    return f'<div style="line-height: 1.5; max-width: 900px">{"".join(boxes)}</div>'
