"""`lecture check`."""

import argparse
import signal
import sys

from lecture_cli.commands.options import course_of, declare_masters, instructor_extra

HELP = "try the course's questions and chapters, after an edit"


def declare(command: argparse.ArgumentParser) -> None:
    declare_masters(command)


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.check.whole_course import check_course

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the kernels stop too
    try:
        check_course(course_of(args))
    except KeyboardInterrupt:
        print("\nStopped. What has passed is saved; run this again to go on.", file=sys.stderr)
        return 130
    return 0
