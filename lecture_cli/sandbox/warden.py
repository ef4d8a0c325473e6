"""The process that starts a pair of programs, watches them, and kills all that they leave.

For each run it reads a line of JSON, answers with a line, and reads one more line. That last line
may come early, to stop the run. If its input ends, the caller is dead, and it clears up alone.

It has none of the caller's environment or memory, and never reads what the programs say. So on
Linux it can load the libraries once, and fork each program from itself. Forking is unsafe on macOS
and absent on Windows, so there each program is a new Python.
"""

import ctypes
import gc
import importlib
import json
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress

import psutil

from lecture_cli.sandbox import limits
from lecture_cli.sandbox.program import Program, preload, start

PR_SET_CHILD_SUBREAPER = 36
PAUSE = 0.1  # seconds between measurements


def main(forks: bool) -> None:
    while line := _read_line():
        request = json.loads(line)
        trusted, confined = Program(*request["trusted"]), Program(*request["confined"])
        if forks:
            preload(trusted)
            preload(confined)
            for module in request["modules"]:
                importlib.import_module(module)
            gc.freeze()  # or each fork's first collection would copy all of this memory
            # The watching has a fork too, so that nothing of one run is in the next one's memory.
            if os.fork():
                if os.wait()[1]:
                    return
                continue
        _Run(trusted, confined, request["megabytes"], request["seconds"]).serve(forks)
        if forks:
            os._exit(0)


def _read_line() -> bytes:
    """Read with no buffer, since forks take turns at this."""
    with open(0, "rb", buffering=0, closefd=False) as requests:
        return requests.readline()


class _Run:
    def __init__(self, trusted: Program, confined: Program, megabytes: int, seconds: float) -> None:
        self.trusted, self.confined, self.megabytes = trusted, confined, megabytes
        self.deadline = time.monotonic() + seconds
        self.over = threading.Event()
        self.leaders: list[psutil.Process] = []  # of the two programs' process groups
        self.family: list[psutil.Process] = []

    def serve(self, forks: bool) -> None:
        listener = threading.Thread(target=self._listen, daemon=True)
        try:
            self._start(forks)
            listener.start()
            breach = self._watch()
        finally:
            self._kill_all()
        with suppress(OSError):
            os.write(1, f"{json.dumps(breach)}\n".encode())
        listener.join()
        if not self.last_line:
            for program in self.trusted, self.confined:
                shutil.rmtree(program.folder, ignore_errors=True)

    def _start(self, forks: bool) -> None:
        if sys.platform == "linux":  # so that a process whose parent ends is still found
            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
        self.size_at_first = limits.size_of(self.confined.folder)
        inward, outward = os.pipe(), os.pipe()
        # The ids come from the kernel. Neither program is ever asked for its own.
        self.leaders.append(psutil.Process(start(self.trusted, outward[0], inward[1], forks)))
        self.leaders.append(psutil.Process(start(self.confined, inward[0], outward[1], forks)))
        for end in *inward, *outward:
            os.close(end)
        threading.Thread(target=self._wait_for_trusted).start()

    def _wait_for_trusted(self) -> None:
        self.leaders[0].wait()
        self.over.set()

    def _listen(self) -> None:
        self.last_line = _read_line()
        self.over.set()

    def _watch(self) -> str:
        """Wait until the trusted program ends. Return the limit that was passed, if one was."""
        is_over, trusted = False, self.leaders[:1]
        while not is_over:
            is_over = self.over.wait(PAUSE)
            theirs = [process for process in self._find_family() if process not in trusted]
            breach = limits.excess(theirs, self.megabytes) or limits.excess(trusted, self.megabytes)
            if breach := breach or limits.disk_excess(
                self.confined.folder, theirs, self.size_at_first
            ):
                return breach
            if time.monotonic() > self.deadline:
                return "it took too long in all"
        return ""

    def _find_family(self) -> list[psutil.Process]:
        # Elsewhere than on Linux, an orphan is known only from an earlier look.
        known = [process for process in self.family if limits.is_alive(process)]
        found = filter(limits.is_alive, psutil.Process().children(recursive=True))
        self.family = list({*known, *found})
        return self.family

    def _kill_all(self) -> None:
        for leader in self.leaders if os.name == "posix" else []:
            with suppress(OSError):
                if leader.is_running():  # so the number is still its own
                    os.killpg(leader.pid, signal.SIGKILL)
        while family := self._find_family():
            for process in family:
                with suppress(psutil.Error):
                    process.kill()
            time.sleep(0.002)
        with suppress(ChildProcessError):
            while os.name == "posix":
                os.wait()
