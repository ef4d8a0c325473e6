"""Read an exercise master: check its layout, list its questions and make the students' copy."""

import copy
import re
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.preprocessors import (
    ClearHiddenTests,
    ClearMarkScheme,
    ClearOutput,
    ClearSolutions,
    ComputeChecksums,
    LockCells,
)

from lecture_cli.files import digest
from lecture_cli.masters.check_cells import refuse_unwatchable_bans, standing_alone
from lecture_cli.masters.fingerprints import with_fingerprints
from lecture_cli.masters.names import parse
from lecture_cli.masters.roles import FIGURE as FIGURE
from lecture_cli.masters.roles import HEADING as HEADING
from lecture_cli.masters.roles import MARKER as MARKER
from lecture_cli.masters.roles import SEPARATOR, assign_roles, is_figure

DELIMITER = re.compile(r"^.*(?:BEGIN|END) (?:SOLUTION|MARK SCHEME|HIDDEN TESTS).*\n?", re.MULTILINE)
HIDDEN = re.compile(r"BEGIN HIDDEN TESTS[^\n]*\n(.*?)^[^\n]*END HIDDEN TESTS", re.S | re.MULTILINE)
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Question:
    label: str  # such as "1.3"
    title: str
    points: float
    given: list[str]  # the master's code between the last answer and this one, less its figures
    answer: NotebookNode  # as the students get it
    solution: str  # for a written answer, with the rubric
    check: NotebookNode | None  # as the students get it; None for a written answer
    hidden: str

    @property
    def optional(self) -> bool:
        return self.points == 0


@dataclass(frozen=True)
class Master:
    name: str  # such as "01-knn"
    digest: str
    questions: list[Question]
    student_copy: NotebookNode
    notebook: NotebookNode  # the master, with its metadata and fingerprints filled in
    last_attempt_counts: bool = False  # the last with work in it, in place of the best

    @property
    def is_assignment(self) -> bool:
        """Was it made from course.toml? Its cells say so, also once it is written to a file."""
        return self.notebook.cells[0].id.startswith(self.name + SEPARATOR)


def load_masters(folder: Path) -> dict[str, Master]:
    paths = sorted(folder.glob("[!.]*.ipynb"))
    if not paths:
        raise ValueError(
            f"There are no exercise masters in {folder.resolve()}. They are in instructor/ in the "
            "course's repository and are not installed with the package. Run this from the "
            "repository, or name their folder with --masters."
        )
    masters = {path.stem: load_master(path) for path in paths}
    owners: dict[str, str] = {}
    for name, master in masters.items():
        for label in (question.label for question in master.questions):
            if label in owners:
                raise ValueError(
                    f"Question {label} is in {owners[label]} and again in {name}. Hand-ins are "
                    "recognised by these numbers, so each must be used once."
                )
            owners[label] = name
    return masters


def load_master(path: Path) -> Master:
    try:
        return make_master(path.stem, nbformat.read(path, as_version=4))
    except (ValueError, RuntimeError, nbformat.ValidationError) as error:
        raise ValueError(f"{path} is not a usable master: {str(error).splitlines()[0]}") from error


def make_master(name: str, notebook: NotebookNode) -> Master:
    notebook.cells = [cell for cell in notebook.cells if cell.source.strip()]
    assign_roles(notebook.cells)
    _prepare_cells(notebook)
    released = _student_copy(notebook)
    questions = _questions(notebook, released)
    refuse_unwatchable_bans(x for q in questions for x in _master_code(q))
    content = [(cell.source, cell.metadata.nbgrader.get("points")) for cell in notebook.cells]
    return Master(name, digest(repr(content).encode()), questions, released, notebook)


def _master_code(question: Question) -> list[str]:
    if question.check is None:
        return question.given
    return [*question.given, question.check.source, question.hidden]


def _prepare_cells(master: NotebookNode) -> None:
    """Refuse a cell that cannot be handed out, and hide the right values in the checks."""
    if not any("BEGIN SOLUTION" in cell.source for cell in master.cells):
        raise ValueError("it has no solutions. Is it a chapter, or the students' copy?")
    place = "above the first question"
    code: list[str] = []
    for cell in master.cells:
        if cell.cell_type != "code" and (heading := HEADING.search(cell.source)):
            place = f"at question {heading[1]}"
        try:
            _check_delimiters(cell)
            if cell.cell_type == "code":
                parse(cell.source)
                if utils.is_grade(cell):
                    cell.source = with_fingerprints(cell.source, code)
                elif not is_figure(cell):
                    code.append(cell.source)
        except ValueError as error:
            raise ValueError(f"{place}, {error}") from None


def _check_delimiters(cell: NotebookNode) -> None:
    """nbgrader passes over an END line with no BEGIN, and would hand out what lies above it."""
    for kind in "SOLUTION", "HIDDEN TESTS", "MARK SCHEME":
        if cell.source.count(f"BEGIN {kind}") != cell.source.count(f"END {kind}"):
            raise ValueError(f"a BEGIN or END {kind} line has no partner.")


def _student_copy(master: NotebookNode) -> NotebookNode:
    notebook = copy.deepcopy(master)
    notebook.nbformat_minor = 5  # the first with ids
    # Whatever an editor left in the metadata could differ between machines, or hold an output.
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    )
    for cell in notebook.cells:
        keys = "former_headings", "nbgrader", "tags"
        kept = {key: cell.metadata[key] for key in keys if key in cell.metadata}
        cell.metadata = nbformat.from_dict(kept)
        if utils.is_solution(cell):
            cell.pop("attachments", None)
        elif utils.is_grade(cell):  # folded, or its hints could be read before the first try
            cell.metadata.jupyter = {"source_hidden": True}
    # nbgrader's own stub raises an error, which would stop Run All at the first blank.
    blank = ClearSolutions(code_stub={"python": "# YOUR CODE HERE"})
    for step in LockCells(), blank, ClearOutput(), ClearHiddenTests(), ClearMarkScheme():
        notebook, _ = step.preprocess(notebook, {})
    given: list[str] = []
    for cell in notebook.cells:
        cell.source = cell.source.rstrip()
        if cell.cell_type == "code" and not utils.is_solution(cell):
            if utils.is_grade(cell):
                cell.source = standing_alone(cell.source, given)
            else:
                given.append(cell.source)
    return ComputeChecksums().preprocess(notebook, {})[0]


def _questions(master: NotebookNode, released: NotebookNode) -> list[Question]:
    """List the questions, and add each one's points to its heading in the students' copy."""
    questions = []
    heading, given = None, []
    cells = zip(master.cells, released.cells)
    for cell, answer in cells:
        if not utils.is_solution(cell):
            if utils.is_grade(cell):
                raise ValueError("a cell with points must come right after an answer cell.")
            if cell.cell_type == "code":
                if not is_figure(cell):
                    given.append(cell.source.rstrip())
            elif title := HEADING.search(cell.source):
                if heading:
                    raise ValueError(f"question {heading[1][1]} has no answer cell.")
                heading = answer, title
            continue
        if not heading:
            raise ValueError(
                "each answer cell needs a heading above it, such as '## Question 1.3'."
            )
        (heading_cell, title), heading = heading, None
        label = title[1]
        if MARKER.findall(answer.source) != [label]:
            raise ValueError(
                f"the answer to question {label} must start with '# Answer {label}' (or "
                f"'**Answer {label}**' if written), above a BEGIN SOLUTION line."
            )
        graded, check, hidden = cell, None, ""
        if cell.cell_type == "code":
            graded, check = next(cells, (cell, None))
            hidden = "".join(HIDDEN.findall(graded.source))
            if not hidden.strip() or not utils.is_grade(graded):
                raise ValueError(f"answer {label} must be followed by a check with hidden tests.")
            try:
                parse(answer.source)
            except ValueError:
                raise ValueError(
                    f"answer {label} is not valid Python once its solution is taken out. "
                    "Give each function a docstring."
                ) from None
        elif "BEGIN MARK SCHEME" not in cell.source:
            raise ValueError(f"written answer {label} needs a rubric, under BEGIN MARK SCHEME.")
        points = float(graded.metadata.nbgrader.points)
        worth = f"{points:g} point{'s' * (points != 1)}" if points else "optional"
        heading_cell.source = heading_cell.source.replace(
            title[0], f"{title[0].rstrip()} ({worth})"
        )
        name = title[0].partition(label)[2].strip(" .:")
        solution = DELIMITER.sub("", cell.source)
        questions.append(Question(label, name, points, given, answer, solution, check, hidden))
        given = []
    if heading:
        raise ValueError(f"question {heading[1][1]} has no answer cell.")
    return questions
