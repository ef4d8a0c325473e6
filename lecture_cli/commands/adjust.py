"""`lecture adjust`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import instructor_extra

HELP = "overrule a mark or excuse lateness, with a reason; list or undo that"


def declare(command: argparse.ArgumentParser) -> None:
    command.add_argument("gradebook", metavar="GRADEBOOK", type=Path)
    command.add_argument("--student", metavar="ID", help="as in grades.csv")
    command.add_argument("--assignment", metavar="NAME", help="such as 01-knn")
    what = command.add_mutually_exclusive_group()
    what.add_argument("--excuse-late", action="store_true", help="take no penalty for this work")
    what.add_argument("--question", metavar="NUMBER", help="the question to mark, such as 2.1")
    command.add_argument("--points", metavar="POINTS", type=float, help="its new mark, such as 1.5")
    command.add_argument("--why", metavar="TEXT", help="the reason, which the student will read")
    action = command.add_mutually_exclusive_group()
    action.add_argument("--list", action="store_true", help="list the adjustments (the default)")
    action.add_argument(
        "--undo",
        action="store_true",
        help="undo the one that --question or --excuse-late names, or else all of this hand-in's",
    )


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.grading import adjust_command

    place = args.gradebook, args.student, args.assignment
    question, has_points = (args.question or "").lstrip("Qq"), args.points is not None
    is_change = args.undo or args.excuse_late or question or has_points or args.why is not None
    if not is_change:
        adjust_command.list_adjustments(*place)
    elif args.list:
        raise ValueError("--list takes only --student and --assignment.")
    elif args.student is None or args.assignment is None:
        raise ValueError("Give --student and --assignment, as they are in grades.csv.")
    elif args.undo:
        adjust_command.undo(*place, "" if args.excuse_late else question or None)
    elif has_points != bool(question) or not (question or args.excuse_late):
        raise ValueError("Give --excuse-late, or else both --question and --points.")
    elif not (why := " ".join((args.why or "").split())):
        raise ValueError("Give the reason with --why TEXT. The student will read it.")
    else:
        adjust_command.adjust(*place, question, args.points, why)
    return 0
