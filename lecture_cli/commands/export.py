"""`lecture export`."""

import argparse
from contextlib import suppress
from pathlib import Path

from lecture_cli.commands.options import (
    instructor_extra,
)

HELP = "write grades and feedback for Canvas or Moodle"


def declare(command: argparse.ArgumentParser) -> None:
    command.add_argument("gradebook", metavar="GRADEBOOK", type=Path)
    command.add_argument("--assignment", metavar="NAME", required=True, help="such as 01-knn")
    for flag, metavar, meaning in [
        ("--roster", "FILE", "Canvas's gradebook export or Moodle's grading worksheet"),
        ("--out", "DIR", "the folder for grades.csv and feedback.zip"),
    ]:
        command.add_argument(flag, metavar=metavar, type=Path, required=True, help=meaning)
    command.add_argument(
        "--column", metavar="TITLE", help="the roster's column (default: the one named like NAME)"
    )
    command.add_argument(
        "--late-penalty",
        metavar="FRACTION",
        type=fraction,
        help="the share of its total that a late hand-in loses, such as 0.1; remembered "
        "(default: as given last time, or else course.toml's, or else 0)",
    )
    command.add_argument(
        "--match",
        metavar="STUDENT=ID",
        action="append",
        default=[],
        help="say who a student in grades.csv is, by the roster's ID, login or address; remembered",
    )


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.lms.export import export

    options = args.column, args.late_penalty, args.match
    export(args.gradebook, args.assignment, args.roster, args.out, *options)
    return 0


def fraction(text: str) -> float:
    with suppress(ValueError):
        if 0 <= float(text) <= 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.1 for 10%")
