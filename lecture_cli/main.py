"""The `lecture` program, which hands over to one of `commands`."""

import argparse
import io
import sys
from collections.abc import Sequence

from lecture_cli.commands import (
    adjust,
    attempts,
    challenge,
    check,
    export,
    grade,
    gradescope,
    quiz,
    release,
    site,
    solutions,
    start,
)

COMMANDS = [
    start,
    check,
    release,
    site,
    quiz,
    challenge,
    grade,
    gradescope,
    attempts,
    adjust,
    export,
    solutions,
]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lecture", description="A course on measuring performance in statistical learning."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in COMMANDS:
        command = commands.add_parser(module.__name__.rpartition(".")[2], help=module.HELP)
        module.declare(command)
        command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows redirects output in a code page, which lacks the letters of many names.
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(argv)
    try:
        return args.run(args)
    except (OSError, ValueError) as error:
        print(f"lecture: {error}", file=sys.stderr)
        return 1
