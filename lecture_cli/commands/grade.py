"""`lecture grade`."""

import argparse
import re
import signal
import sys
from pathlib import Path

from lecture_cli.commands.options import (
    check_assignment,
    course_of,
    declare_masters,
    instructor_extra,
    positive,
)

HELP = "grade the students' hand-ins"


def declare(command: argparse.ArgumentParser) -> None:
    command.epilog = "Students' code runs in a sandbox, which docs/sandbox.md describes."
    declare_masters(command)
    command.add_argument(
        "submissions",
        metavar="SUBMISSIONS",
        type=Path,
        help="a folder with a subfolder per student, or an LMS's download, zipped or not",
    )
    command.add_argument("--out", metavar="DIR", type=Path, required=True, help="the gradebook")
    command.add_argument(
        "--assignment", metavar="NAME", help="grade only this one, such as 01-knn (default: all)"
    )
    for flag, metavar, default, meaning in [
        ("--timeout", "SECONDS", 30, "time for each cell (default: %(default)s)"),
        ("--memory", "MB", 2048, "memory for each hand-in (default: %(default)s)"),
        ("--jobs", "N", None, "hand-ins run at once (default: one per core, up to 8)"),
    ]:
        command.add_argument(flag, metavar=metavar, type=positive, default=default, help=meaning)
    command.add_argument(
        "--accept-lower", action="store_true", help="let grading a hand-in again lower its score"
    )
    command.add_argument(
        "--new-sheet", action="store_true", help="remake a lost written.xlsx, with its last marks"
    )
    command.add_argument(
        "--id-pattern",
        metavar="REGEX",
        type=pattern,
        help="a regular expression that finds the student's id in each file's path, as its group "
        "named student_id, or else its first group (default: go by the layout)",
    )
    command.add_argument("--key", metavar="FILE", type=Path, help="the key of `lecture challenge`")
    command.add_argument(
        "--no-sandbox",
        action="store_true",
        help="run students' code with your permissions, on a machine that is already isolated",
    )


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from joblib import cpu_count  # unlike os.cpu_count, it heeds a container's limit

        from lecture_cli.challenge.marking import with_challenge
        from lecture_cli.grading.grade import grade
        from lecture_cli.grading.running import Limits
        from lecture_cli.masters.assignments import course_masters
        from lecture_cli.sandbox.proof import prove

    course = course_of(args)
    masters, runners = with_challenge(course_masters(course), course.masters, args.key)
    if args.assignment:
        check_assignment(args.assignment, masters)
        masters = {args.assignment: masters[args.assignment]}
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the hand-ins stop too
    limits = Limits(args.timeout, args.memory, sandbox=not args.no_sandbox)
    if limits.sandbox:
        prove(private=[course.masters, args.key, args.submissions, args.out])
    jobs = args.jobs or min(cpu_count(), 8)
    options = args.accept_lower, args.new_sheet, args.id_pattern, runners
    try:
        grade(args.submissions, args.out, masters, limits, jobs, *options)
    except KeyboardInterrupt:
        print("\nStopped. What was graded is saved; run this again to go on.", file=sys.stderr)
        return 130
    return 0


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is no regular expression: {error}") from None
