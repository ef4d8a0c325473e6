"""Find a sandbox that works here, by trying to get out of it to a file and listeners of our own."""

import json
import os
import select
import shutil
import socket
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from lecture_cli.sandbox import view
from lecture_cli.sandbox.launch import Breach, new_folder, run_pair
from lecture_cli.sandbox.program import LANDLOCK, Program

BY_SYSTEM = {"linux": (LANDLOCK, "bubblewrap"), "darwin": ("sandbox-exec",)}  # the fastest first
MECHANISMS = BY_SYSTEM.get(sys.platform, ())
SECRET = "only for the grader"


def prove(private: Iterable[Path | None] = ()) -> str:
    """Name a mechanism that holds. Raise an error if none does, or if it shows a `private` path."""
    for path in filter(None, private):
        for shown in (x for x in view.readable() if path.resolve().is_relative_to(x.resolve())):
            raise ValueError(
                f"Students' code can read {shown}, so {path} must not be in it. Use another folder."
            )
    faults = []
    for mechanism in MECHANISMS:
        if not (fault := fault_of(mechanism)):
            return mechanism
        faults.append(f" {mechanism} {fault}.")
    raise ValueError(
        f"No sandbox works here, so nothing was graded.{''.join(faults)}\n{_remedy()}\n"
        "If this machine is already isolated, and holds nothing private, add --no-sandbox."
    )


def _remedy() -> str:
    if sys.platform == "win32":
        return "Grade inside WSL 2. To set it up, run: wsl --install"
    if sys.platform != "linux":
        return "Grade on Linux, as in a virtual machine: brew install lima && limactl start"
    if not shutil.which("bwrap", path=view.environment()["PATH"]):
        return "Run: sudo apt install libseccomp2 bubblewrap (or, with dnf: libseccomp bubblewrap)"
    return (
        "Let bubblewrap make its namespaces. Run: sudo sysctl -e user.max_user_namespaces=10000 "
        "kernel.unprivileged_userns_clone=1 kernel.apparmor_restrict_unprivileged_userns=0"
    )


@cache
def fault_of(mechanism: str) -> str:
    """Say what is wrong with a mechanism, if anything is."""
    with (
        new_folder() as ours,
        new_folder() as theirs,
        socket.create_server(("127.0.0.1", 0)) as network,
        socket.create_server(str(ours / "s"), family=socket.AF_UNIX) as local,
    ):
        (file := ours / "secret").write_text(SECRET)
        targets = [str(file), network.getsockname()[1], local.getsockname()]
        (theirs / "targets").write_text(json.dumps(targets))
        waiter = Program(f"{__name__}:wait", str(ours))
        prober = Program(f"{__name__}:try_to_leave", str(theirs), mechanism)
        with suppress(Breach):
            run_pair(waiter, prober, 1024, 120, threading.Event())
        if not (theirs / "seen").exists():
            return "does not start"
        if SECRET in (theirs / "seen").read_text() or file.read_text() != SECRET:
            return "leaves files open"
        return "leaves sockets open" if select.select([network, local], [], [], 0)[0] else ""


def wait(incoming: BinaryIO, _: BinaryIO) -> None:
    incoming.read()


def try_to_leave(*_: BinaryIO) -> None:
    file, port, name = json.loads(Path("targets").read_text())
    seen = ""
    with suppress(OSError):
        seen = Path(file).read_text()
    with suppress(OSError):
        Path(file).write_text("changed")
    for family, address in (socket.AF_INET, ("127.0.0.1", port)), (socket.AF_UNIX, name):
        with suppress(OSError), socket.socket(family) as connection:
            connection.connect(address)
    for folder in view.DATA, *view.LIBRARY, Path(os.__file__).parent:
        os.listdir(folder)  # a sandbox that hid these would fail right answers
    Path("seen").write_text(seen)
