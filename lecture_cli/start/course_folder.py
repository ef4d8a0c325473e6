"""Find a student's folder, and copy the course to it."""

import os
from pathlib import Path

from lecture_cli.start.speaker_notes import student_copy
from lecture_utils.datasets import COURSE_FILES

DEFAULT_FOLDER = Path("course")


def course_files() -> dict[Path, Path]:
    """Map each path in a student's folder to the file that it is copied from."""
    notebooks, data = COURSE_FILES / "notebooks", COURSE_FILES / "data"
    chapters = [*notebooks.glob("*.ipynb"), *notebooks.glob("exercises/*.ipynb")]
    tables = [*data.glob("*.csv"), data / "README.md"]
    return {path.relative_to(notebooks): path for path in sorted(chapters)} | {
        path.relative_to(COURSE_FILES): path for path in sorted(tables)
    }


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
    parts = {name.parent for name in course_files() if os.path.isfile(folder / name)}
    return len(parts) >= 2 and folder.resolve() != COURSE_FILES / "notebooks"


def copy_course(folder: Path) -> None:
    """Copy the files that `folder` lacks, leave the others alone, and say which were which."""
    files = course_files()
    copied, kept = [], []
    for name, source in files.items():
        target, content = folder / name, student_copy(source)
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
        print(f"Restored {name.as_posix()}")
    for name in kept:
        print(f"Kept your {name.as_posix()} (it differs; rename it to get a fresh copy)")
    print(f"The course in {folder} is complete.")
