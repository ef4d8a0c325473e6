"""`lecture release`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import (
    course_of,
    declare_masters,
    instructor_extra,
)

HELP = "make the students' bundle"


def declare(command: argparse.ArgumentParser) -> None:
    declare_masters(command)
    command.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an old bundle")


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.bundle.release import release

    release(args.folder, course_of(args))
    return 0
