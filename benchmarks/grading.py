"""Time `lecture grade` against `nbgrader autograde` alone, on the same 30 hand-ins.

python -m benchmarks.grading

Each hand-in answers a random subset of chapter 1's questions, and is otherwise untouched, so that
nbgrader can grade it too. Both commands run with their default settings, and must give the same
scores. Only `autograde` is timed for nbgrader; our time includes the feedback and the reports.
"""

import copy
import csv
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
from joblib import cpu_count
from nbgrader.api import Gradebook

from lecture_cli.masters import load_master

MASTER = Path(__file__).parent.parent / "instructor" / "01-knn.ipynb"
NAME = MASTER.stem
STUDENTS = 30


def timed(command: str, course: Path) -> float:
    # This environment's commands and kernel come first, whatever else is installed.
    scripts = str(Path(sys.executable).parent)
    env = os.environ | {"PATH": scripts + os.pathsep + os.environ["PATH"]}
    env["JUPYTER_PREFER_ENV_PATH"] = "1"
    started = time.perf_counter()
    done = subprocess.run(command.split(), cwd=course, env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"`{command}` failed:\n{done.stderr}")
    return time.perf_counter() - started


def set_up(course: Path, students: int) -> None:
    """Lay out an nbgrader course, whose submitted/ has a folder for each student."""
    (course / "source" / NAME).mkdir(parents=True)
    shutil.copy(MASTER, course / "source" / NAME)
    timed(f"nbgrader generate_assignment {NAME} --CourseDirectory.course_id=course", course)
    master, rng = load_master(MASTER), random.Random(0)
    for student in range(students):
        solved = {q.answer.id: q.solution for q in master.questions if rng.random() < 0.8}
        notebook = copy.deepcopy(master.student_copy)
        for cell in notebook.cells:
            cell.source = solved.get(cell.id, cell.source)
        folder = course / "submitted" / f"student-{student:02}" / NAME
        folder.mkdir(parents=True)
        nbformat.write(notebook, folder / MASTER.name)


def main(students: int = STUDENTS) -> None:
    with tempfile.TemporaryDirectory() as folder:
        course = Path(folder)
        set_up(course, students)
        peer = timed(f"nbgrader autograde {NAME} --CourseDirectory.course_id=course", course)
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "course") as book:
            expected = {x.student_id: x.code_score for x in book.assignment_submissions(NAME)}
        for jobs, option in ("default jobs", ""), ("one job", "--jobs 1"):
            ours = timed(
                f"lecture grade submitted --out out --masters source/{NAME} {option}", course
            )
            with (course / "out" / "grades.csv").open(encoding="utf-8-sig") as stream:
                scores = {row["student"]: float(row["score"]) for row in csv.DictReader(stream)}
            if scores != expected or len(scores) != students:
                raise RuntimeError(f"The scores differ: {scores}, against nbgrader's {expected}.")
            shutil.rmtree(course / "out")  # or the next run would reuse these scores
            print(
                f"{students} hand-ins, {cpu_count()} cores, {jobs}: {peer / ours:.2f} times the "
                f"speed of nbgrader autograde ({ours:.0f} s against {peer:.0f} s). The scores "
                f"agree, and run from {min(scores.values()):g} to {max(scores.values()):g}."
            )


if __name__ == "__main__":
    main()
