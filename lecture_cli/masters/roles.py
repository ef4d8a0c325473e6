"""Tell each cell's part in a master from its text, and write the metadata that nbgrader wants."""

import re
from collections import Counter

from nbformat import NotebookNode, from_dict

# The visible markers, such as "## Question 1.3", "# Answer 1.3" and "**Answer 1.7**".
HEADING = re.compile(r"^#+ *Question (\d+\.\d+)\b.*", re.MULTILINE)
MARKER = re.compile(r"^[ \t]*(?:#+ *|\*\*)Answer (\d+\.\d+)\b[.:*]*", re.MULTILINE)
WORTH = re.compile(r" *\((?:(\S+) (?:points?|marks?)|optional)\) *$", re.IGNORECASE)
FIGURE = "figure"  # the tag of a given cell that only draws
SEPARATOR = "--"  # in the ids of an assignment's cells, after its name
DRAWS = re.compile(r"\blu\.(figure|explorer|show)\(")


def role(cell: NotebookNode) -> dict:
    return cell.metadata.get("nbgrader", {})


def is_figure(cell: NotebookNode) -> bool:
    return FIGURE in cell.metadata.get("tags", [])


def assign_roles(cells: list[NotebookNode]) -> None:
    """Give each cell its metadata. Only points and ids are taken from any that it has."""
    uses = Counter(role(cell).get("grade_id") for cell in cells)
    ids = {x for x, count in uses.items() if count == 1 and x}  # a copied cell brings its id along
    label, worth = "0", None
    for cell in cells:
        old, is_code = role(cell), cell.cell_type == "code"
        is_answer = bool(
            old.get("solution") or MARKER.match(cell.source) or "BEGIN SOLUTION" in cell.source
        )
        is_check = not is_answer and bool(old.get("grade") or "BEGIN HIDDEN TESTS" in cell.source)
        kind = "answer" if is_answer else "check" if is_check else "given" if is_code else "text"
        if kind == "text" and (heading := HEADING.search(cell.source)):
            kind, label, worth = "question", heading[1].replace(".", "-"), _worth(heading)
            cell.source = cell.source.replace(heading[0], WORTH.sub("", heading[0]))
        if kind == "given" and not old and DRAWS.search(cell.source) and not is_figure(cell):
            cell.metadata.tags = [*cell.metadata.get("tags", []), FIGURE]

        grade_id = old.get("grade_id")
        if uses[grade_id] != 1 or not grade_id:
            grade_id = f"{kind}-{label}"
            while grade_id in ids:
                grade_id += "b"
            ids.add(grade_id)
        is_graded = is_check or (is_answer and not is_code)
        new = {"grade": is_graded, "grade_id": grade_id, "locked": not is_answer}
        if is_graded:
            points = new["points"] = old.get("points", 1) if worth is None else worth
            if type(points) not in (int, float) or not points >= 0:
                raise ValueError(f"{grade_id} has {points!r} points. Write a number such as 1.5.")
        new |= {"schema_version": 3, "solution": is_answer, "task": False}
        cell.metadata.nbgrader = from_dict(new)
        cell.setdefault("id", grade_id)


def _worth(heading: re.Match[str]) -> float | None:
    found = WORTH.search(heading[0])
    if found is None:
        return None
    if not re.fullmatch(r"\d+(\.\d+)?", points := found[1] or "0"):
        raise ValueError(f"question {heading[1]} has {points} points. Write a number such as 1.5.")
    return float(points)
