"""Make each assignment of course.toml into a master of its own, from the questions of others."""

import ast
import re
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from lecture_cli.course import Assignment, Course
from lecture_cli.files import digest
from lecture_cli.masters import Master, load_masters, make_master, names
from lecture_cli.masters.roles import HEADING, SEPARATOR, is_figure, role

TITLE = "# Assignment "
QUOTED = re.compile(r"```.*?```|`[^`\n]+`", re.S)
INTRODUCTION = """\
{title}

This assignment is marked out of {total:g}. Its questions keep their numbers from the chapters.

Marking uses other inputs of the same kinds as the checks, so solve the general problem. An answer \
whose code tries values against a check's `fingerprint` earns no marks.

<span class="notebook-only">Start with **Run ▸ Run All Cells**, and do that again whenever you \
reopen this file or restart the kernel. It runs the code that the questions rely on.</span>

<span class="notebook-only">Write each answer in the cell that starts with `Answer`, and keep that \
first line. Then run the folded check below it (Shift+Enter again), which prints a tick or a hint. \
You may add cells.</span>

<span class="notebook-only">Before you hand in this file, choose **Kernel ▸ Restart Kernel and Run \
All Cells**, and save.</span>"""


@dataclass
class _Part:
    """One question as it stands in its master."""

    master: Master
    above: list[NotebookNode]  # the master's given code before it, less its figures
    cells: list[NotebookNode]


def course_masters(course: Course) -> dict[str, Master]:
    """Return all that can be graded: the course's masters, and its assignments."""
    masters = load_masters(course.masters)
    parts = {label: x for master in masters.values() for label, x in _parts(master).items()}
    for name, assignment in course.assignments.items():
        key = f"{course.file}: `assignments.{name}"
        if name.casefold() in map(str.casefold, masters):
            raise ValueError(f"{key}` has a master's name. Use another, such as week-3.")
        for label in (label for label in assignment.questions if label not in parts):
            near = [x for x in parts if x.partition(".")[0] == label.partition(".")[0]]
            advice = (
                f"Use one of {', '.join(near)}."
                if near
                else f"Give a number from a heading in {course.masters}, as in "
                f'"{next(iter(parts))}". If the question is new, save its notebook there first.'
            )
            raise ValueError(f"{key}.questions` has no question {label!r}. {advice}")
        masters[name] = _compose(assignment, parts)
    return masters


def _parts(master: Master) -> dict[str, _Part]:
    """A question's cells end with its graded one, and start after the set-up or the one before."""
    cells = master.notebook.cells
    start = next(i for i, x in enumerate(cells) if _is_heading(x))
    ends = [i + 1 for i, cell in enumerate(cells) if role(cell)["grade"]]
    return {
        question.label: _Part(master, [*filter(_is_given, cells[:first])], cells[first:end])
        for question, first, end in zip(master.questions, [start, *ends], ends)
    }


def _compose(assignment: Assignment, parts: dict[str, _Part]) -> Master:
    taken: dict[tuple[str, str], NotebookNode] = {}  # by master and id, in their new order
    for label, points in assignment.questions.items():
        part = parts[label]
        needed, own = _needed(part), deepcopy(part.cells)
        _set_points(own, points)
        # Given code from an earlier question goes below this one's text, as its own does.
        first = next(i for i, x in enumerate(own) if x.cell_type == "code" or role(x)["solution"])
        for cell in *own[:first], *deepcopy(needed), *own[first:]:
            taken.setdefault((part.master.name, role(cell)["grade_id"]), cell)
    by_master = defaultdict(list)
    for (name, _), cell in taken.items():
        by_master[name].append(cell)
    _keep_names_apart(by_master)

    set_up = [cell for cell in taken.values() if _is_given(cell) and _only_imports(cell.source)]
    total = sum(assignment.questions.values())
    introduction = INTRODUCTION.format(title=TITLE + assignment.name, total=total)
    cells = {
        "intro": new_markdown_cell(introduction),
        "setup": new_code_cell(_merged_imports([cell.source for cell in set_up])),
    }
    cells |= {"-".join(key): cell for key, cell in taken.items() if cell not in set_up}
    for key, cell in cells.items():
        # The ids say whose cell it is under any file name, and outlast edits of the assignment.
        cell.id = f"{assignment.name}{SEPARATOR}{digest(key.encode())[:12]}"
        cell.metadata.nbgrader = role(cell) | {"grade_id": cell.id}
        cell.metadata.pop("former_headings", None)
    return make_master(assignment.name, new_notebook(cells=list(cells.values())))


def _needed(part: _Part) -> list[NotebookNode]:
    """The given cells above a question that set, or may change, what it uses."""
    values = {name for cell in part.above for name in names.assigned(cell.source)}
    wanted: set[str] = set()
    for cell in reversed(part.cells):
        if cell.cell_type == "code":
            wanted -= names.assigned(cell.source) if _is_given(cell) else set()
            wanted |= names.needed(cell.source)
    for cell in (cell for cell in part.cells if cell.cell_type != "code"):
        own = {name for x in filter(_is_given, part.cells) for name in names.assigned(x.source)}
        wanted |= set(re.findall(r"\w+", " ".join(QUOTED.findall(cell.source)))) - own
    needed = []
    for cell in reversed(part.above):
        sets, reads = names.assigned(cell.source), names.needed(cell.source)
        # A student may use any import, and a line such as np.random.seed(0) sets no name.
        is_set_up = names.imported(cell.source) or not (sets | reads) & values
        if is_set_up or (sets | reads) & values & wanted:
            needed.append(cell)
            wanted = wanted - sets | reads
    return needed[::-1]


def _set_points(cells: list[NotebookNode], points: float) -> None:
    graded = cells[-1]
    before, graded.metadata.nbgrader.points = role(graded)["points"], points
    if graded.cell_type != "code" and before and points != before:
        note = f"This question is worth {points:g} here. Scale the rubric, which is for {before:g}."
        graded.source = re.sub(r"BEGIN MARK SCHEME.*", rf"\g<0>\n\n{note}", graded.source, count=1)


def _keep_names_apart(by_master: dict[str, list[NotebookNode]]) -> None:
    """Two masters may each have a `grid`. In one notebook, the second would spoil the first."""
    everything = [cell for cells in by_master.values() for cell in cells]
    for cells in by_master.values():
        others = [x for x in everything if x.cell_type == "code" and x not in cells]
        theirs = {name for cell in others for name in names.assigned(cell.source)}
        given = {name for x in filter(_is_given, cells) for name in names.assigned(x.source)}
        chapter = next(HEADING.findall(x.source)[0] for x in cells if _is_heading(x)).split(".")[0]
        new = {name: f"{name}_{chapter}" for name in given & theirs}
        for cell in cells if new else []:
            if cell.cell_type == "code":
                cell.source = names.renamed(cell.source, new)
            else:
                cell.source = _renamed_in_text(cell.source, new, cells[cells.index(cell) :])


def _renamed_in_text(text: str, new: dict[str, str], below: list[NotebookNode]) -> str:
    """Rename what a question quotes, unless it means a parameter of the function to be written."""
    answer = next(cell for cell in below if role(cell)["solution"])
    nodes = ast.walk(names.parse(answer.source)) if answer.cell_type == "code" else ()
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    for old in new.keys() - parameters:
        word = re.compile(rf"(?<![\w.\"']){old}\b(?![=\"'])")
        text = QUOTED.sub(lambda code: word.sub(new[old], code[0]), text)  # noqa: B023
    return text


def _merged_imports(sources: list[str]) -> str:
    lines = {ast.unparse(x) for source in sources for x in names.parse(source).body}
    groups = (
        [x for x in lines if "lecture_utils" not in x],
        [x for x in lines if "lecture_utils" in x],
    )
    ordered = [sorted(group, key=lambda x: (x.startswith("from"), x)) for group in groups]
    return "\n\n".join("\n".join(group) for group in ordered if group)


def _only_imports(source: str) -> bool:
    return all(isinstance(x, ast.Import | ast.ImportFrom) for x in names.parse(source).body)


def _is_heading(cell: NotebookNode) -> bool:
    return (
        cell.cell_type != "code"
        and not role(cell)["solution"]
        and bool(HEADING.search(cell.source))
    )


def _is_given(cell: NotebookNode) -> bool:
    is_ours = not (role(cell)["solution"] or role(cell)["grade"])
    return cell.cell_type == "code" and is_ours and not is_figure(cell)
