"""Start the site's kernels: each on one core and, on Linux, with its imports done already."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import psutil
from jupyter_client.connect import KernelConnectionInfo
from jupyter_client.provisioning import LocalProvisioner

from lecture_cli.kernels import Provision

ONE_CORE = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
# A kernel sets this itself, but matplotlib reads it when it is imported.
INLINE = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
# It must import nothing from the current folder. With -P, nor could its kernels from theirs.
SERVE = """import sys
sys.path = [folder for folder in sys.path if folder]
from lecture_cli.site.fork_server import main
main()"""
FORKS = sys.platform == "linux"  # Windows cannot, and macOS's own libraries may crash after it


@contextmanager
def launcher() -> Iterator[Provision]:
    """Yield what `run_cells` needs to start a kernel. Any thread may use it."""
    if not FORKS:
        yield _Ordinary
        return
    with subprocess.Popen(
        [sys.executable, "-c", SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        bufsize=0,
        env=ONE_CORE | os.environ | INLINE,
        start_new_session=True,  # Ctrl-C is for the build, which then closes the pipe
    ) as server:
        turn = threading.Lock()
        try:
            yield partial(_Forked, server, turn)
        finally:
            if not turn.acquire(timeout=0.5):  # it is still importing, and so has no kernel yet
                server.kill()
                turn.acquire()
            server.communicate()
            turn.release()


class _Ordinary(LocalProvisioner):
    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        return await super().launch_kernel(cmd, **kwargs | {"env": ONE_CORE | kwargs["env"]})


class _Forked(LocalProvisioner):
    def __init__(self, server: subprocess.Popen, turn: threading.Lock, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._server, self._turn = server, turn

    async def launch_kernel(self, cmd: list[str], **kwargs: Any) -> KernelConnectionInfo:
        request = {"arguments": cmd[cmd.index("-f") :], "folder": str(kwargs["cwd"])}
        assert self._server.stdin and self._server.stdout
        answer = b""
        with self._turn, suppress(BrokenPipeError):
            self._server.stdin.write(f"{json.dumps(request)}\n".encode())
            answer = self._server.stdout.readline()
        if not answer:
            raise ValueError("No kernel could be started, as it says above.")
        self.pid = self.pgid = int(answer)
        self.process = _Kernel(self.pid)  # type: ignore[assignment]
        return self.connection_info


class _Kernel:
    """As much of `Popen` as a provisioner uses, for a process that is not our own child."""

    stdin = stdout = stderr = None

    def __init__(self, pid: int) -> None:
        self._process = psutil.Process(pid)

    def poll(self) -> int | None:
        with suppress(psutil.NoSuchProcess):
            if self._process.status() != psutil.STATUS_ZOMBIE:
                return None
        return 1

    wait = poll  # which is called only once the process has ended

    def send_signal(self, number: int) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.send_signal(number)

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self._process.kill()
