"""Generate notebooks/exercises/ from instructor/, as `make exercises` does."""

import io
import sys
from pathlib import Path

import nbformat

from lecture_cli.masters import Master, load_masters
from lecture_cli.masters.challenge_files import PRACTICE


def student_copies(masters: Path) -> dict[str, bytes]:
    """Map each exercise's file name to what the students get."""
    return {f"{name}.ipynb": as_file(master) for name, master in load_masters(masters).items()}


def as_file(master: Master) -> bytes:
    return f"{nbformat.writes(master.student_copy)}\n".encode()


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # redirected, it may not encode every file name
        sys.stdout.reconfigure(errors="backslashreplace")
    folder = Path("notebooks", "exercises")
    try:
        copies = student_copies(Path("instructor"))
    except ValueError as error:
        sys.exit(str(error))
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in copies.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != content:
            path.write_bytes(content)
            print(f"Wrote {path}")
    for path in sorted(folder.glob("*.ipynb")):
        if path.name not in (*copies, PRACTICE):
            print(f"{path} has no master. Delete it if that exercise is gone.")


if __name__ == "__main__":
    main()
