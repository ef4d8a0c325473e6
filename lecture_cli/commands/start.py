"""`lecture start`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import instructor_extra
from lecture_cli.course import read_course
from lecture_cli.start.course_folder import choose_folder, copy_course, course_files, first_chapter
from lecture_cli.start.jupyterlab import launch
from lecture_cli.start.speaker_notes import for_students

HELP = "copy the course to a folder and open JupyterLab"


def declare(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        help="default: the course folder that you are in, or else ./course",
    )
    command.add_argument("--no-launch", action="store_true", help="copy the files and stop")


def run(args: argparse.Namespace) -> int:
    course = read_course()
    if course.file:  # an instructor, who wants to see what the class will get
        with instructor_extra():
            from lecture_cli.contents import course_contents, masters_if_any

        files = course_contents(course, masters_if_any(course))
    else:
        files = {x.as_posix(): path.read_bytes() for x, path in course_files(course).items()}
    folder = choose_folder(args.folder)
    copy_course(folder, for_students(files))
    return 0 if args.no_launch else launch(folder, first_chapter(course))
