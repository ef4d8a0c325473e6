"""All that `lecture check` tries."""

import json
import re
import threading
from functools import partial

from lecture_cli.check.trials import Trial, refuse, run_trials, trial_of
from lecture_cli.contents import course_contents, published
from lecture_cli.course import Course, notebook_names
from lecture_cli.kernels import run_cells
from lecture_cli.masters import Master
from lecture_cli.masters.assignments import course_masters
from lecture_cli.quiz import own_questions

REFERENCE = re.compile(r"\b[Qq]uestions? (\d+\.\d+)(?: and (\d+\.\d+))?")


def check_course(course: Course) -> None:
    masters = course_masters(course)
    files = course_contents(course, masters)
    names = [master.name for master in published(course, masters)]
    # A master of the instructor's own is tried before any assignment uses it.
    names += [x for x in masters if x not in (*names, *notebook_names(course.notebooks))]
    trials = [trial_of(masters[name], course) for name in names]
    data = {name: content for name, content in files.items() if name.endswith(".csv")}
    exercises = [f"exercises/{name}.ipynb" for name in names]
    for name in files:
        if name.endswith(".ipynb") and name not in exercises:
            cells = json.loads(files[name])["cells"]
            code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
            trials.append(Trial(name, code, partial(_faults_of_chapter, name, code, data)))
    faults = own_questions.faults(course) + run_trials(trials, course)
    for name in course.assignments:
        _note_references(masters[name])
    refuse(faults, "The check failed.")
    print("The check passed.")


def _faults_of_chapter(
    name: str, code: list[str], data: dict[str, bytes], _stop: threading.Event
) -> list[str]:
    try:
        run_cells(name, code, data)
    except ValueError as error:
        return [str(error)]
    return []


def _note_references(assignment: Master) -> None:
    labels = {question.label for question in assignment.questions}
    for cell in assignment.student_copy.cells:
        found = [x for pair in REFERENCE.findall(cell.source) for x in pair if x]
        for label in dict.fromkeys(x for x in found if x not in labels):
            where = f"question {found[0]}" if found[0] in labels else "its text"
            print(f"Note: {assignment.name} lacks question {label}, to which {where} refers.")
