"""Run trials side by side, and skip each that has passed before with the very same content."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from joblib import cpu_count
from platformdirs import user_cache_path

from lecture_cli.check.questions import faults_of
from lecture_cli.course import Course
from lecture_cli.files import digest, write_file
from lecture_cli.kernels import package_versions
from lecture_cli.masters import Master
from lecture_cli.version import PACKAGES


@dataclass(frozen=True)
class Trial:
    name: str
    content: object  # all that its result depends on, besides the packages and the tables
    faults: Callable[[threading.Event], list[str]]


def trial_of(master: Master, course: Course) -> Trial:
    cells = [(x.cell_type, x.source, x.metadata.get("tags")) for x in master.notebook.cells]
    return Trial(f"the questions of {master.name}", cells, partial(faults_of, master, course))


def run_trials(trials: list[Trial], course: Course) -> list[str]:
    """Print the progress, and return the faults."""
    shared, cache = _shared_digest(course), user_cache_path("lecture") / "check"
    passed = {x.name: cache / digest(repr([shared, x.content]).encode())[:32] for x in trials}
    stale = [trial for trial in trials if not passed[trial.name].exists()]
    rest = " The others have passed as they are." * (len(stale) < len(trials))
    print(f"Checking {len(stale)} of {len(trials)} notebooks.{rest}", flush=True)
    faults: dict[str, list[str]] = {}
    stop = threading.Event()
    pool = ThreadPoolExecutor(min(cpu_count(), 8))  # they only wait for other processes
    try:
        running = {pool.submit(trial.faults, stop): trial.name for trial in stale}
        for count, future in enumerate(as_completed(running), start=1):
            name = running[future]
            faults[name] = future.result()
            print(
                f"[{count}/{len(stale)}] {name}: {'FAILED' if faults[name] else 'ok'}", flush=True
            )
            if not faults[name]:
                write_file(passed[name], b"")
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
    return [fault for trial in stale for fault in faults[trial.name]]


def refuse(faults: list[str], outcome: str) -> None:
    if faults:
        raise ValueError("\n".join([outcome, *(f"  {fault}" for fault in faults)]))


def _shared_digest(course: Course) -> str:
    packages = [Path(__file__).parents[2] / name for name in PACKAGES]
    code = [path.read_bytes() for package in packages for path in sorted(package.rglob("*.py"))]
    tables = [name.encode() + path.read_bytes() for name, path in course.tables().items()]
    return digest(b"".join([*code, *tables, package_versions()]))
