"""`lecture gradescope`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import (
    check_assignment,
    course_of,
    declare_masters,
    instructor_extra,
    positive,
)

HELP = "build an autograder for Gradescope"


def declare(command: argparse.ArgumentParser) -> None:
    declare_masters(command)
    command.add_argument("assignment", metavar="ASSIGNMENT", help="such as 01-knn")
    command.add_argument("--out", metavar="FILE.zip", type=Path, required=True, help="the zip")
    for flag, metavar, default, meaning in [
        ("--timeout", "SECONDS", 30, "time for each cell (default: %(default)s)"),
        ("--memory", "MB", 450, "memory for a hand-in (default: %(default)s, to fit in 768)"),
        ("--minutes", "N", 10, "the time limit that is set in Gradescope (default: %(default)s)"),
    ]:
        command.add_argument(flag, metavar=metavar, type=positive, default=default, help=meaning)


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.grading.running import Limits
        from lecture_cli.lms.gradescope import build
        from lecture_cli.masters.assignments import course_masters

    course = course_of(args)
    masters = course_masters(course)
    check_assignment(args.assignment, masters)
    limits = Limits(args.timeout, args.memory)
    build(masters[args.assignment], course, args.out, limits, args.minutes)
    return 0
