"""Find in a hand-in what only the instructor's master should hold."""

import json
import re

from lecture_cli.masters import Master

MARKERS = re.compile(
    r"^[^\w\n]*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME|HIDDEN TESTS)\b", re.MULTILINE
)
RUBRIC = re.compile(r"^\W*(?:rubric|mark(?:ing)? scheme)\b.*", re.IGNORECASE | re.M | re.S)
SHORTEST = 20  # letters and digits. Anyone might write a shorter line


def leaked_solutions(notebook: bytes, master: Master) -> str:
    """Say why a readable notebook needs review, or return "" if it holds none of them."""
    text = "\n".join("".join(cell.get("source") or "") for cell in json.loads(notebook)["cells"])
    theirs = _letters(text)
    public = _letters("".join(cell.source for cell in master.student_copy.cells))

    def holds(secret: str, also_public: str = "") -> bool:
        lines = {x for x in map(_letters, secret.splitlines()) if len(x) >= SHORTEST}
        lines = {x for x in lines if x not in public and x not in _letters(also_public)}
        return 2 * sum(line in theirs for line in lines) > len(lines)

    found = {
        "solution markers": MARKERS.search(text),
        "hidden tests": any(holds(q.hidden, q.solution) for q in master.questions),
        "rubric": any(
            holds("".join(RUBRIC.findall(q.solution))) for q in master.questions if not q.check
        ),
    }
    parts = ", ".join(part for part, is_there in found.items() if is_there)
    return parts and f"it holds what only the instructor's master has: {parts}"


def _letters(text: str) -> str:
    """Spacing and punctuation may change when text is pasted."""
    return re.sub(r"[\W_]+", "", text)
