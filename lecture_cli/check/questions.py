"""Try a master's questions: the model answers and the blanks in the grader, then on NumPy alone."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

import nbformat

from lecture_cli.check import numpy_alone
from lecture_cli.course import Course
from lecture_cli.grading.answers import find_work
from lecture_cli.grading.cells import read_cells
from lecture_cli.grading.running import Limits, NeedsReview, Outcome, run
from lecture_cli.masters import HEADING, Master
from lecture_cli.masters.roles import is_figure, role
from lecture_utils.checks import BLANK, RIGHT

LIMITS = Limits(seconds=30, megabytes=2048, sandbox=False)  # as in grading, but for your own code
PATIENCE = 600  # seconds for a whole master
Step = dict[str, str]  # a cell, as `numpy_alone` takes it


def faults_of(master: Master, course: Course, stop: threading.Event) -> list[str]:
    """Return a sentence for each question that fails, with the first cause."""
    # An optional question must work too, and its marks would show nothing.
    master = replace(master, questions=[replace(q, points=1) for q in master.questions])
    try:
        solved = _graded(master, {q.answer.id: q.solution for q in master.questions}, stop)
        blank = _graded(master, {}, stop)
        steps = _on_numpy_alone(master, course)
    except (NeedsReview, subprocess.SubprocessError) as error:
        return [f"{master.name} cannot be run: {error}"]
    faults = []
    for label in (question.label for question in master.questions):
        cause = _in_the_grader(solved[label], blank[label], steps[label]) if label in solved else ""
        if cause := cause or _elsewhere(steps[label]):
            faults.append(f"{master.name}, question {label}: {cause}")
    return faults


def _graded(master: Master, answers: dict[str, str], stop: threading.Event) -> dict[str, Outcome]:
    notebook = deepcopy(master.student_copy)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    work = find_work(read_cells(nbformat.writes(notebook).encode()), master)
    return run(work, master, LIMITS, stop) if any(q.check for q in master.questions) else {}


def _in_the_grader(solved: Outcome, blank: Outcome, steps: list[Step]) -> str:
    errors = {step["kind"]: step.get("error") for step in steps}
    if solved.timed_out:
        return f"the model answer or its tests take more than {LIMITS.seconds} seconds."
    if solved.errors:
        return f"the model answer stops with {solved.errors[0]}"
    if solved.verdict.startswith(BLANK) and (name := re.search(r"sets (`\w+`)", solved.verdict)):
        return f"{name[1]} is not defined. Set or import it in the master, above its check."
    if not solved.verdict.startswith(RIGHT):
        said = solved.verdict or errors["check"] or "nothing. Call lu.check in it."
        return f"the model answer gets no tick. Its check says: {said}"
    if not solved.score:
        why = errors["hidden"] or f"in the grader, {solved.review_reason}"
        return f"the model answer gets its tick, but fails the hidden tests: {why}"
    if blank.score:
        return "a blank answer passes the hidden tests, and would get full marks."
    if blank.verdict.startswith(RIGHT):
        return "a blank answer gets a tick."
    return ""


def _elsewhere(steps: list[Step]) -> str:
    for step in (step for step in steps if step["kind"] != "hidden"):
        kind, said = step["kind"], step.get("error")
        if kind == "figure" and said:
            return f"its figure stops with {said}"
        if kind == "check" and not said and RIGHT not in step["printed"]:
            said = step["printed"].strip()
        if said:
            return f"it does not run on NumPy alone, as the website needs. Its {kind} gives: {said}"
    return ""


def _on_numpy_alone(master: Master, course: Course) -> dict[str, list[Step]]:
    steps: list[Step] = []
    questions = {question.label: question for question in master.questions}
    question = master.questions[0]
    for cell in master.student_copy.cells:
        if cell.cell_type != "code":
            if heading := HEADING.search(cell.source):
                question = questions.get(heading[1], question)
            continue
        sources = {"figure" if is_figure(cell) else "given code": cell.source}
        if role(cell)["solution"]:
            sources = {"model answer": question.solution}
        elif role(cell)["grade"]:
            sources = {"check": cell.source, "hidden": f"{cell.source}\n{question.hidden}"}
        steps += [{"label": question.label, "kind": k, "source": v} for k, v in sources.items()]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        file, here = Path(scratch, "cells.json"), Path(scratch, "exercises")
        course.copy_tables(Path(scratch))
        here.mkdir()
        file.write_text(json.dumps(steps))
        subprocess.run(
            [sys.executable, "-P", "-m", numpy_alone.__name__, file],
            cwd=here,
            env=os.environ | {"MPLBACKEND": "agg"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=PATIENCE,
            check=True,
        )
        by_question = defaultdict(list)
        for step in json.loads(file.read_bytes()):
            by_question[step["label"]].append(step)
    return by_question
