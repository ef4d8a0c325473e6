"""`lecture gradescope`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import (
    check_assignment,
    declare_masters,
    instructor_extra,
    masters_folder,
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
        from lecture_cli.masters import load_masters

    folder = masters_folder(args)
    masters = load_masters(folder)
    check_assignment(args.assignment, masters)
    limits = Limits(args.timeout, args.memory)
    build(masters[args.assignment], folder, args.out, limits, args.minutes)
    return 0
