"""What students get, in the bundle and on the site: chapters, blank exercises and tables."""

from pathlib import Path

from lecture_cli.contents.links import fitted
from lecture_cli.course import Course
from lecture_cli.masters import Master
from lecture_cli.masters.assignments import course_masters
from lecture_cli.masters.challenge_files import PRACTICE, master_path
from lecture_cli.masters.solutions import MARK
from lecture_cli.masters.student_copies import as_file
from lecture_cli.start.course_folder import course_files
from lecture_utils.datasets import as_utf8, read_columns

SOLUTION_MARKS = b"BEGIN SOLUTION", b"BEGIN HIDDEN TESTS", b"BEGIN MARK SCHEME", MARK.encode()


def masters_if_any(course: Course) -> dict[str, Master]:
    """An installed package has no masters, but it has the exercises that were made from them."""
    return course_masters(course) if course.masters.is_dir() or course.assignments else {}


def published(course: Course, masters: dict[str, Master]) -> list[Master]:
    """With a course.toml, its assignments and its chapters' exercises. Otherwise all."""
    names = [*course.assignments, *course.chapters] if course.file else list(masters)
    return [masters[name] for name in names if name in masters]


def course_contents(course: Course, masters: dict[str, Master]) -> dict[str, bytes]:
    """Map each path in a student's folder to its content, in the course's order.

    The exercises are made afresh, so that students get the very questions that are graded. Only
    with no masters do they come from notebooks/exercises/. Chapters still have their notes.
    """
    stored = {name.as_posix(): path for name, path in course_files(course).items()}
    exercises = {name: stored.pop(name) for name in list(stored) if name.startswith("exercises/")}
    if masters:
        is_wanted = course.lists_chapters or master_path(course.masters).exists()
        exercises = {
            x: path for x, path in exercises.items() if path.name == PRACTICE and is_wanted
        }
    for path in course.tables().values():
        read_columns(path)  # so that it is the instructor who hears of a fault, and not a class
    made = {f"exercises/{x.name}.ipynb": as_file(x) for x in published(course, masters)}
    return fitted(read_public(stored) | made | read_public(exercises), course)


def read_public(paths: dict[str, Path]) -> dict[str, bytes]:
    files = {name: path.read_bytes() for name, path in paths.items()}
    for name, content in files.items():
        if name.endswith(".ipynb") and any(mark in content for mark in SOLUTION_MARKS):
            raise ValueError(
                f"{paths[name]} holds solutions, so it cannot be published. Masters belong in "
                "instructor/."
            )
    return files | {name: as_utf8(files[name]) for name in files if name.endswith(".csv")}


def name_tables(files: dict[str, bytes]) -> None:
    """Any CSV file in data/ goes out, so a class list that was left there must not go unseen."""
    if tables := [name for name in files if name.endswith(".csv")]:
        print(f"Handing out these tables: {', '.join(tables)}", flush=True)
