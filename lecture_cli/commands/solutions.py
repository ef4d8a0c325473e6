"""`lecture solutions`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import (
    check_assignment,
    course_of,
    declare_masters,
    instructor_extra,
)

HELP = "write an assignment's model answers, to post after the deadline"


def declare(command: argparse.ArgumentParser) -> None:
    declare_masters(command)
    command.add_argument("assignment", metavar="NAME", help="such as week-3 or 01-knn")
    command.add_argument("--out", metavar="FILE", type=Path, required=True, help="the notebook")


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.masters.assignments import course_masters
        from lecture_cli.masters.solutions import write_solutions

    course = course_of(args)
    masters = course_masters(course)
    check_assignment(args.assignment, masters)
    write_solutions(masters[args.assignment], args.out, course)
    return 0
