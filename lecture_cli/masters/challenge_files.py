"""Where the challenge's master and its practice notebook are."""

from pathlib import Path

NAME = "12-challenge"
PRACTICE = f"{NAME}-practice.ipynb"  # among the exercises, but with no master: nothing is secret


def master_path(masters: Path) -> Path:
    """It is apart from the other masters, since it is no use in the bundle without a set."""
    return masters / "challenge" / f"{NAME}.ipynb"
