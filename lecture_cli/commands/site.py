"""`lecture site`."""

import argparse
import signal
import sys
from pathlib import Path

from lecture_cli.commands.options import (
    instructor_extra,
)

HELP = "build the course as a website"


def declare(command: argparse.ArgumentParser) -> None:
    command.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an old site")
    command.add_argument(
        "--url", help="where the site will live, so that its notebooks can install the library"
    )
    command.add_argument(
        "--repo",
        metavar="OWNER/NAME",
        help="the public GitHub repository that will hold DIR, for Colab and Binder buttons",
    )
    command.add_argument(
        "--no-editors",
        action="store_true",
        help="exercises can be read and downloaded, but not answered in the page; needs no npm",
    )


def run(args: argparse.Namespace) -> int:
    with instructor_extra("site"):
        from lecture_cli.site.build import build_site

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the kernels stop too
    try:
        build_site(args.folder, args.url, args.repo, editors=not args.no_editors)
    except KeyboardInterrupt:
        print("\nStopped. What was recorded is saved; run this again to go on.", file=sys.stderr)
        return 130
    return 0
