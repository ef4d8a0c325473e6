"""Run a master where NumPy is the only package, as on the website, and then its figures.

`questions` starts this as a program, with a file of cells, and reads what went wrong from it.
"""

import contextlib
import io
import json
import sys
from pathlib import Path
from typing import Any


class OnlyNumPy:
    def find_spec(self, name: str, *_: object) -> None:
        top = name.partition(".")[0]
        # Python's own settings are in a module that is named for the platform.
        if top not in ("numpy", "lecture_utils", *sys.stdlib_module_names) and top[0] != "_":
            raise ModuleNotFoundError(f"No module named {top!r}", name=top)


def run_all(cells: list[dict[str, str]]) -> None:
    """Add to each cell what it `printed`, and its `error`."""
    names: dict[str, Any] = {"__name__": "__main__", "display": print}
    later = []
    sys.meta_path.insert(0, OnlyNumPy())
    for cell in cells:
        if cell["kind"] in ("figure", "hidden"):  # no browser runs these
            later.append((cell, dict(names)))
        else:
            _run(cell, dict(names) if cell["kind"] == "check" else names)
    del sys.meta_path[0]
    drawn: dict[str, Any] = {}  # a figure may go on in a second cell
    for cell, then in later:
        if cell["kind"] == "figure":
            drawn |= then
        _run(cell, drawn if cell["kind"] == "figure" else then)


def _run(cell: dict[str, str], names: dict[str, Any]) -> None:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        try:
            exec(cell["source"], names)
        except (Exception, SystemExit) as error:
            cell["error"] = f"{type(error).__name__}: {error}".splitlines()[0].rstrip(": ")
    cell["printed"] = printed.getvalue()


if __name__ == "__main__":
    file = Path(sys.argv[1])
    cells = json.loads(file.read_bytes())
    run_all(cells)
    file.write_text(json.dumps(cells))
