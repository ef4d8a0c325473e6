"""Run a trusted program and a confined one, under a warden."""

import atexit
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import astuple
from pathlib import Path

from lecture_cli.sandbox import view
from lecture_cli.sandbox.program import Program, python

FORKS = sys.platform == "linux"  # see `warden`

_idle: list[subprocess.Popen] = []  # wardens between runs: at most one for each job


class Breach(Exception):
    """The programs were killed before their end. The message says why."""


@contextmanager
def new_folder() -> Iterator[Path]:
    """Make a home for one program, which no other account can read."""
    with tempfile.TemporaryDirectory(prefix="lecture-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


def run_pair(
    trusted: Program,
    confined: Program,
    megabytes: int,
    seconds: float,
    stop: threading.Event,
    modules: Sequence[str] = (),
) -> None:
    """Run both until `trusted` ends or `stop` is set. By then all their processes are dead.

    Each program reads what the other writes. `modules` are worth loading once for all runs.
    """
    warden, done = _take_warden(), threading.Event()
    assert warden.stdout
    request = {"trusted": astuple(trusted), "confined": astuple(confined), "modules": modules}
    _tell(warden, request | {"megabytes": megabytes, "seconds": seconds})

    def end() -> None:
        while not (done.wait(0.05) or stop.is_set()):
            pass
        _tell(warden, "end")

    (ender := threading.Thread(target=end)).start()
    reply = ""
    try:
        reply = warden.stdout.readline()
    finally:
        done.set()
        ender.join()
        if reply:
            _idle.append(warden)
        else:
            _dismiss(warden)
    if stop.is_set():
        raise Breach("it was stopped")
    if breach := json.loads(reply) if reply else "Python could not be started, or was killed":
        raise Breach(breach)


def _tell(warden: subprocess.Popen, message: object) -> None:
    with suppress(OSError):  # a broken pipe, which the reading will show too
        print(json.dumps(message), file=warden.stdin, flush=True)


def _take_warden() -> subprocess.Popen:
    with suppress(IndexError):  # another job may take the last one first
        while (warden := _idle.pop()).poll() is not None:
            _dismiss(warden)
        return warden
    return subprocess.Popen(
        python("lecture_cli.sandbox.warden:main", FORKS),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=view.environment(),
        text=True,
        # Ctrl-C and a kill are for the caller. The warden must outlive it, to clear up.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _dismiss(warden: subprocess.Popen) -> None:
    with suppress(OSError), warden:  # which closes its input, and waits for it to end
        pass


@atexit.register
def dismiss_idle() -> None:
    while _idle:
        (warden := _idle.pop()).kill()
        _dismiss(warden)
