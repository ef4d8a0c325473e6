"""`lecture start`."""

import argparse
from pathlib import Path

from lecture_cli.start.course_folder import choose_folder, copy_course
from lecture_cli.start.jupyterlab import launch

HELP = "copy the course to a folder and open JupyterLab"


def declare(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "folder",
        metavar="DIR",
        nargs="?",
        type=Path,
        help="default: the course folder that you are in, or else ./course",
    )
    command.add_argument("--no-launch", action="store_true", help="copy the files and stop")


def run(args: argparse.Namespace) -> int:
    folder = choose_folder(args.folder)
    copy_course(folder)
    return 0 if args.no_launch else launch(folder)
