"""`lecture challenge`."""

import argparse
from pathlib import Path

from lecture_cli.commands.options import (
    declare_masters,
    instructor_extra,
    masters_folder,
    positive,
)

HELP = "make the challenge, with a set for each student"


def declare(command: argparse.ArgumentParser) -> None:
    declare_masters(command)
    command.add_argument("folder", metavar="OUT", type=Path, help="for the notebook and the sets")
    command.add_argument("--sets", metavar="N", type=positive, required=True, help="how many sets")
    command.add_argument(
        "--key", metavar="FILE", type=Path, required=True, help="the secret key; made if missing"
    )
    command.add_argument(
        "--roster", metavar="FILE", type=Path, help="a CSV file of students, to give each a set"
    )


def run(args: argparse.Namespace) -> int:
    with instructor_extra():
        from lecture_cli.challenge.handing_out import hand_out

    hand_out(args.folder, args.sets, args.key, masters_folder(args), args.roster)
    return 0
