"""`lecture attempts`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import (
    instructor_extra,
)

HELP = "list the attempts, or choose which counts"


def declare(command: argparse.ArgumentParser) -> None:
    command.add_argument("gradebook", metavar="GRADEBOOK", type=Path)
    command.add_argument("--student", metavar="ID", help="as in grades.csv")
    command.add_argument("--assignment", metavar="NAME", help="such as 01-knn")
    action = command.add_mutually_exclusive_group()
    action.add_argument(
        "--use", metavar="NUMBER", help="count this attempt, or with `latest` the last with work"
    )
    action.add_argument(
        "--confirm", action="store_true", help="let the scores stand that were held for review"
    )
    action.add_argument("--withdraw", action="store_true", help="take the hand-in off the grades")


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.grading import attempts_command

    if args.withdraw or args.confirm or args.use is not None:
        attempts_command.change(
            args.gradebook, args.student, args.assignment, args.use, args.withdraw
        )
    else:
        attempts_command.list_attempts(args.gradebook, args.student, args.assignment)
    return 0
