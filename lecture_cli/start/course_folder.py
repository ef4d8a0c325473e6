"""Find a student's folder, and copy the course to it."""

import os
from pathlib import Path

from lecture_cli.course import Course, read_course

DEFAULT_FOLDER = Path("course")
FIRST = "first-chapter.txt"


def course_files(course: Course | None = None) -> dict[Path, Path]:
    """Map each path in a student's folder to the stored file, with the chapters first, in order."""
    course = course or read_course()
    chapters = [course.notebooks / f"{name}.ipynb" for name in course.chapters]
    exercises = sorted(course.notebooks.glob("exercises/[!.]*.ipynb"))
    exercises = [x for x in exercises if x.stem in course.chapters or not course.lists_chapters]
    files = {path.relative_to(course.notebooks): path for path in [*chapters, *exercises]}
    data = {"README.md": course.data / "README.md"} | course.tables()
    files |= {Path("data", name): path for name, path in data.items()}
    return {name: path for name, path in files.items() if path.is_file()}


def first_chapter(course: Course) -> str:
    """The notebook that JupyterLab opens. A bundle's wheel names its own."""
    if (course.notebooks / FIRST).is_file():
        return (course.notebooks / FIRST).read_text(encoding="utf-8")
    return next(iter(course_files(course))).as_posix()


def choose_folder(named: Path | None) -> Path:
    """Where the student's course is. From inside one, a second and blank copy is never meant."""
    here = Path.cwd()
    current = next(filter(_is_course, [here, *here.parents]), None)
    if current is None:
        return named or DEFAULT_FOLDER
    # The line that made this course, or the bundle's `lecture start .`, typed further in.
    if named and (_is_course(named) or str(named) not in (".", current.name)):
        return named
    print(f"You are in the course folder {current}.")
    if _is_course(current / DEFAULT_FOLDER):
        print(f"It holds a second copy, {DEFAULT_FOLDER}/. Look there too if you miss any work.")
    return current


def _is_course(folder: Path) -> bool:
    """Chapters, exercises and data: two of the three will do, but not one stray download."""
    course = read_course()
    parts = {name.parent for name in course_files(course) if os.path.isfile(folder / name)}
    return len(parts) >= 2 and folder.resolve() != course.notebooks


def copy_course(folder: Path, files: dict[str, bytes]) -> None:
    """Copy the files that `folder` lacks, leave the others alone, and say which were which."""
    copied, kept = [], []
    for name, content in files.items():
        target = folder / name
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            # A copy cut short must not pass for the student's own work on the next run.
            partial = target.with_name(f".{target.name}.partial")
            partial.write_bytes(content)
            partial.replace(target)
            copied.append(name)
        elif target.read_bytes() != content:
            kept.append(name)
    if len(copied) == len(files):
        print(f"Copied the course to {folder} ({len(files)} files).")
        return
    for name in copied:
        print(f"Restored {name}")
    for name in kept:
        print(f"Kept your {name} (it differs; rename it to get a fresh copy)")
    print(f"The course in {folder} is complete.")
