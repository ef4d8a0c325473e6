"""What several commands share: flags, their types, and the message for a missing extra."""

import argparse
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lecture_cli.course import Course, read_course


@contextmanager
def instructor_extra(extra: str = "instructor") -> Iterator[None]:
    """The instructor's commands import late, because students do not have nbgrader."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ValueError(
            f"This command needs the {extra} extra ({error.name} is missing). In the course's "
            f'repository, run: python -m pip install ".[{extra}]"'
        ) from None


def declare_masters(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--masters", metavar="DIR", type=Path, help="the exercise masters (default: instructor)"
    )


def course_of(args: argparse.Namespace) -> Course:
    course = read_course()
    return replace(course, masters=args.masters or course.masters)


def masters_folder(args: argparse.Namespace) -> Path:
    return course_of(args).masters


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def check_assignment(name: str, names: Collection[str]) -> None:
    if name not in names:
        raise ValueError(f"There is no assignment {name!r}. Use one of {', '.join(names)}.")
