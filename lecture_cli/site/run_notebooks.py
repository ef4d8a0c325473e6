"""Run the notebooks for the site, one on each core, and keep the outputs for the next build."""

import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

import nbformat
from joblib import cpu_count
from nbformat import NotebookNode

from lecture_cli.bundle.wheel import library_files
from lecture_cli.files import digest, write_file
from lecture_cli.kernels import Provision, package_versions, run_cells
from lecture_cli.site.launcher import launcher
from lecture_cli.site.outputs import EXPLORER, TILES, forms_as_text
from lecture_cli.site.pictures import with_palette
from lecture_cli.site.slides import has_slides

PRELUDE = "__import__('importlib').import_module('lecture_cli.site.recorder').install({})"
RECORDER = "recorder.py", "outputs.py", "pictures.py"


def run_notebooks(files: dict[str, bytes], cache: Path) -> dict[str, NotebookNode]:
    """Return the notebooks among `files` with fresh outputs, running only what has changed."""
    notebooks = {name: _parse(name, files[name]) for name in files if name.endswith(".ipynb")}
    data = {name: content for name, content in files.items() if name.endswith(".csv")}
    shared = _shared_digest(data)
    code = {
        name: [cell for cell in notebook.cells if cell.cell_type == "code"]
        for name, notebook in notebooks.items()
    }
    sources = {
        name: [PRELUDE.format(has_slides(notebooks[name])), *(cell.source for cell in cells)]
        for name, cells in code.items()
    }
    # Another course's build may replace a stored recording at any time, so this one holds its own.
    stored, recorded = {}, {}
    for name in notebooks:
        key = digest(repr([shared, *sources[name]]).encode())
        stored[name] = cache / name / f"{key[:20]}.json"
        with suppress(FileNotFoundError):
            recorded[name] = stored[name].read_bytes()
    # The slowest first, so that no core is left with a long chapter at the end. Settings multiply
    # with an explorer's sliders, so those say more than the file's size does.
    sliders = {name: max(x.count("lu.slider(") for x in sources[name]) for name in notebooks}
    stale = [name for name in notebooks if name not in recorded]
    stale.sort(key=lambda name: (sliders[name], len(files[name])), reverse=True)
    print(f"Recording {len(stale)} of {len(notebooks)} notebooks.", flush=True)
    runs = _run_all({x: (sources[x], stored[x]) for x in stale}, data) if stale else ()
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
    recorder = [Path(__file__).with_name(name).read_bytes() for name in RECORDER]
    library = [content for name, content in library_files().items() if name.endswith(".py")]
    return digest(b"".join([*recorder, *library, *data.values(), package_versions()]))


def _run_all(
    jobs: dict[str, tuple[list[str], Path]], data: dict[str, bytes]
) -> Iterator[tuple[str, bytes, float]]:
    stop = threading.Event()
    # The work is done in the kernels, so a thread is enough to wait for each.
    with ThreadPoolExecutor(min(cpu_count(), 8)) as pool, launcher() as provision:
        try:
            runs = [pool.submit(_run, name, *jobs[name], data, stop, provision) for name in jobs]
            yield from (run.result() for run in as_completed(runs))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            stop.set()


def _run(
    name: str,
    sources: list[str],
    store: Path,
    data: dict[str, bytes],
    stop: threading.Event,
    provision: Provision,
) -> tuple[str, bytes, float]:
    started = time.perf_counter()
    try:
        notebook = run_cells(name, sources, data, stop, provision)
    except ValueError as error:
        raise ValueError(f"{error}\nThe site was left as it was.") from None
    forms_as_text(notebook)
    _shrink_pictures(notebook)
    for outdated in store.parent.glob("*.json"):
        outdated.unlink(missing_ok=True)
    recording = json.dumps([cell.outputs for cell in notebook.cells[1:]]).encode()
    write_file(store, recording)
    return name, recording, time.perf_counter() - started


def _shrink_pictures(notebook: NotebookNode) -> None:
    for data in (output.get("data", {}) for cell in notebook.cells for output in cell.outputs):
        for holder in (data, data.get(EXPLORER, {}), data.get(TILES, {})):
            for name in holder.keys() & {"image/png", "png"}:
                holder[name] = with_palette(holder[name])
