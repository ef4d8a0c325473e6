"""Time `lecture grade` against `nbgrader autograde`, then grade a class of 300.

python -m benchmarks.grading [SMALL LARGE]

Each hand-in answers a random subset of chapter 1's questions and carries a stored picture. It is
otherwise untouched, so that nbgrader can grade it too. Both commands grade the same 30 with their
default settings, and must give the same scores. Only `autograde` is timed for nbgrader; our time
includes the sandbox, the feedback and the reports. nbgrader has no parallel mode, so one job is
timed as well.

Memory is the peak of the summed resident sizes of the command and all its processes, read ten times
a second. Pages that a fork shares count twice.
"""

import base64
import contextlib
import copy
import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import nbformat
import psutil
from joblib import cpu_count
from nbformat.v4 import new_output
from nbgrader.api import Gradebook

from lecture_cli.masters import load_master

MASTER = Path(__file__).parent.parent / "instructor" / "01-knn.ipynb"
NAME = MASTER.stem
STUDENTS, LARGE_CLASS = 30, 300
PICTURE_BYTES = 150_000
LECTURE = [sys.executable, "-c", "from lecture_cli.main import main; exit(main())"]
UNFORKED = [*LECTURE[:2], f"import lecture_cli.sandbox.launch as p; p.FORKS = False; {LECTURE[2]}"]
GRADE = f"grade submitted --out out --masters source/{NAME}".split()


def timed(command: str | list[str], course: Path) -> float:
    # This environment's commands and kernel come first, whatever else is installed.
    scripts = str(Path(sys.executable).parent)
    env = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    env["JUPYTER_PREFER_ENV_PATH"] = "1"
    words = command.split() if isinstance(command, str) else command
    started = time.perf_counter()
    done = subprocess.run(words, cwd=course, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`{command}` failed:\n{done.stderr}")
    return time.perf_counter() - started


def set_up(course: Path, students: int) -> dict[str, float]:
    """Lay out a course whose submitted/ has a folder for each student. Return the due scores."""
    (course / "source" / NAME).mkdir(parents=True)
    shutil.copy(MASTER, course / "source" / NAME)
    master, rng, due = load_master(MASTER), random.Random(0), {}
    for student in (f"student-{number:03}" for number in range(students)):
        solved = [q for q in master.questions if rng.random() < 0.8]
        due[student] = sum(q.points for q in solved if q.check is not None)
        notebook = copy.deepcopy(master.student_copy)
        cells = {cell.id: cell for cell in notebook.cells}
        for question in solved:
            cells[question.answer.id].source = question.solution.partition("Rubric")[0]
        first = cells[master.questions[0].answer.id]
        picture = base64.b64encode(rng.randbytes(PICTURE_BYTES)).decode()
        first.outputs = [new_output("display_data", {"image/png": picture})]
        folder = course / "submitted" / student / NAME
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / MASTER.name)
    return due


def check_scores(course: Path, expected: dict[str, float]) -> None:
    with (course / "out" / "grades.csv").open(encoding="utf-8-sig") as stream:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(stream)}
    if scores != expected:
        raise RuntimeError(f"The scores are {scores}, and should be {expected}.")
    shutil.rmtree(course / "out")  # or the next run would reuse these scores


def against_nbgrader(course: Path, students: int) -> None:
    due = set_up(course, students)
    timed(f"nbgrader generate_assignment {NAME} --CourseDirectory.course_id=course", course)
    peer = timed(f"nbgrader autograde {NAME} --CourseDirectory.course_id=course", course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course") as book:
        theirs = {x.student_id: x.code_score for x in book.assignment_submissions(NAME)}
    if theirs != due:
        raise RuntimeError(f"nbgrader's scores are {theirs}, and should be {due}.")
    for how, command in {
        "default jobs": [*LECTURE, *GRADE],
        "one job": [*LECTURE, *GRADE, "--jobs", "1"],
        "default jobs without forking, as on macOS": [*UNFORKED, *GRADE],
    }.items():
        ours = timed(command, course)
        check_scores(course, theirs)
        print(
            f"{students} hand-ins, {cpu_count()} cores, {how}: {peer / ours:.2f} times the "
            f"speed of nbgrader autograde ({ours:.0f} s against {peer:.0f} s). The scores "
            f"agree, and run from {min(due.values()):g} to {max(due.values()):g}."
        )


def peak_megabytes(course: Path, students: int) -> float:
    due = set_up(course, students)
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        others = set(psutil.Process().children(recursive=True))
        seconds = pool.submit(timed, [*LECTURE, *GRADE], course)
        while not wait([seconds], timeout=0.1).done:
            used = 0
            for process in set(psutil.Process().children(recursive=True)) - others:
                with contextlib.suppress(psutil.Error):
                    used += process.memory_info().rss
            peak = max(peak, used)
    took = seconds.result()
    check_scores(course, due)
    print(f"{students} hand-ins: {took:.0f} s and {peak / 1e6:.0f} MB.")
    return peak / 1e6


def main(students: int = STUDENTS, large_class: int = LARGE_CLASS) -> None:
    with tempfile.TemporaryDirectory() as folder:
        against_nbgrader(Path(folder, "race"), students)
        small = peak_megabytes(Path(folder, "small"), students)
        large = peak_megabytes(Path(folder, "large"), large_class)
    print(f"{large_class / students:g} times the class: {large / small:.2f} times the memory.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
