"""Run the notebooks for the site, one on each core, and keep the outputs for the next build."""

import json
import time
from contextlib import suppress
from pathlib import Path

import nbformat
from joblib import Parallel, cpu_count, delayed
from nbformat import NotebookNode

from lecture_cli.bundle.wheel import library_files
from lecture_cli.files import digest, write_file
from lecture_cli.kernels import package_versions, run_cells
from lecture_cli.site.outputs import forms_as_text

PRELUDE = "__import__('importlib').import_module('lecture_cli.site.recorder').install()"


def run_notebooks(files: dict[str, bytes], cache: Path) -> dict[str, NotebookNode]:
    """Return the notebooks among `files` with fresh outputs, running only what has changed."""
    notebooks = {name: _parse(name, files[name]) for name in files if name.endswith(".ipynb")}
    data = {name: content for name, content in files.items() if name.endswith(".csv")}
    shared = _shared_digest(data)
    code = {
        name: [cell for cell in notebook.cells if cell.cell_type == "code"]
        for name, notebook in notebooks.items()
    }
    # Another course's build may replace a stored recording at any time, so this one holds its own.
    stored, recorded = {}, {}
    for name, cells in code.items():
        key = digest(repr([shared, *(cell.source for cell in cells)]).encode())
        stored[name] = cache / name / f"{key[:20]}.json"
        with suppress(FileNotFoundError):
            recorded[name] = stored[name].read_bytes()
    # The largest first, so that no core is left with a long chapter at the end.
    stale = sorted((x for x in notebooks if x not in recorded), key=lambda x: -len(files[x]))
    print(f"Recording {len(stale)} of {len(notebooks)} notebooks.", flush=True)
    in_parallel = Parallel(min(cpu_count(), 8), return_as="generator_unordered", batch_size=1)
    runs = in_parallel(delayed(_run)(name, code[name], data, stored[name]) for name in stale)
    for done, (name, recording, seconds) in enumerate(runs, start=1):
        recorded[name] = recording
        print(f"[{done}/{len(stale)}] {name} ({seconds:.0f} s)", flush=True)
    for name, cells in code.items():
        for cell, outputs in zip(cells, json.loads(recorded[name])):
            cell.outputs = nbformat.from_dict(outputs)
    return notebooks


def _parse(name: str, content: bytes) -> NotebookNode:
    try:
        return nbformat.reads(content.decode(), as_version=4)
    except (ValueError, nbformat.ValidationError):
        raise ValueError(f"{name} is damaged, and does not open as a notebook.") from None


def _shared_digest(data: dict[str, bytes]) -> str:
    """Stand for all that a notebook's outputs depend on, besides its own code."""
    recorder = [Path(__file__).with_name(x).read_bytes() for x in ("recorder.py", "outputs.py")]
    library = [content for name, content in library_files().items() if name.endswith(".py")]
    return digest(b"".join([*recorder, *library, *data.values(), package_versions()]))


def _run(
    name: str, cells: list[NotebookNode], data: dict[str, bytes], store: Path
) -> tuple[str, bytes, float]:
    started = time.perf_counter()
    try:
        notebook = run_cells(name, [PRELUDE, *(cell.source for cell in cells)], data)
    except ValueError as error:
        raise ValueError(f"{error}\nThe site was left as it was.") from None
    forms_as_text(notebook)
    for outdated in store.parent.glob("*.json"):
        outdated.unlink(missing_ok=True)
    recording = json.dumps([cell.outputs for cell in notebook.cells[1:]]).encode()
    write_file(store, recording)
    return name, recording, time.perf_counter() - started
