"""What several commands share: flags, their types, and the message for a missing extra."""

import argparse
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from lecture_utils.datasets import COURSE_FILES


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


def masters_folder(args: argparse.Namespace) -> Path:
    here, in_checkout = Path("instructor"), COURSE_FILES / "instructor"
    return args.masters or (in_checkout if in_checkout.is_dir() and not here.is_dir() else here)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def check_assignment(name: str, names: Collection[str]) -> None:
    if name not in names:
        raise ValueError(f"There is no assignment {name!r}. Use one of {', '.join(names)}.")
