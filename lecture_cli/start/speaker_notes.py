"""Speaker notes and some slides' headings give answers away, so students get neither."""

import json
from collections.abc import Mapping
from pathlib import Path


def slide_type(cell: Mapping) -> str:
    return cell["metadata"].get("slideshow", {}).get("slide_type", "-")


def is_note(cell: Mapping) -> bool:
    return slide_type(cell) == "notes"


def is_for_readers(cell: Mapping) -> bool:
    return not is_note(cell) and "slide-only" not in cell["metadata"].get("tags", [])


def student_copy(path: Path) -> bytes:
    """Return a course file as a student gets it."""
    content = path.read_bytes()
    return without_notes(content) if path.suffix == ".ipynb" else content


def for_students(files: dict[str, bytes]) -> dict[str, bytes]:
    return {x: without_notes(files[x]) if x.endswith(".ipynb") else files[x] for x in files}


def without_notes(content: bytes) -> bytes:
    notebook = json.loads(content)
    cells = [cell for cell in notebook["cells"] if is_for_readers(cell)]
    if cells == notebook["cells"]:
        return content
    return f"{json.dumps(notebook | {'cells': cells}, indent=1, ensure_ascii=False)}\n".encode()
