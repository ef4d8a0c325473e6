"""The command line of `lecture`."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from lecture_cli import start


def run_start(args: argparse.Namespace) -> int:
    start.copy_course(args.folder)
    return 0 if args.no_launch else start.launch(args.folder)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lecture", description="A course on measuring performance in statistical learning."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    command = commands.add_parser("start", help="copy the course to a folder and open JupyterLab")
    command.add_argument(
        "folder", metavar="DIR", nargs="?", type=Path, default="course", help="default: course"
    )
    command.add_argument("--no-launch", action="store_true", help="copy the files and stop")
    command.set_defaults(run=run_start)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    try:
        return args.run(args)
    except (OSError, ValueError) as error:
        print(f"lecture: {error}", file=sys.stderr)
        return 1
