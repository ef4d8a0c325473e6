"""Start one program, in a fork of this process where that is possible."""

import ctypes
import importlib
import json
import os
import pkgutil
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import NoReturn

from lecture_cli.sandbox import limits, view
from lecture_cli.sandbox.wrappers import WRAPPERS

LANDLOCK = "Landlock"
PR_SET_PDEATHSIG = 1


@dataclass(frozen=True)
class Program:
    entry: str  # "module:function", which is called with a pipe to read and a pipe to write
    folder: str  # its home, and where it starts
    mechanism: str = ""  # LANDLOCK, one of WRAPPERS, or none
    user: str | None = None  # the account to run it under, which only root can choose


def python(entry: str, *arguments: object) -> list[str]:
    """Return the command with which a new Python calls `entry`, and finds what this one finds."""
    code = "import json, pkgutil, sys; sys.path[:], entry, arguments = json.loads(sys.argv.pop());"
    code += "pkgutil.resolve_name(entry)(*arguments)"
    path = [os.path.abspath(x) for x in sys.path if x] + [str(view.LIBRARY[0].parent)]
    return [sys.executable, "-P", "-c", code, json.dumps([path, entry, arguments])]


def preload(program: Program) -> None:
    """Import now what every fork would otherwise import again."""
    pkgutil.resolve_name(program.entry)
    if program.mechanism == LANDLOCK:
        with suppress(ImportError, RuntimeError):  # no libseccomp, so `start` will fail too
            importlib.import_module("lecture_cli.sandbox.landlock")


def start(program: Program, incoming: int, outgoing: int, forks: bool) -> int:
    """Start `program` with these two pipes, in a session of its own. Return its process id."""
    folder = Path(program.folder)
    view.furnish(folder)
    if program.user:
        for path in folder, *folder.rglob("*"):
            if not path.is_symlink():
                shutil.chown(path, program.user)
    if program.mechanism in WRAPPERS or not forks:
        wrapper = WRAPPERS[program.mechanism](folder) if program.mechanism in WRAPPERS else []
        return subprocess.Popen(
            wrapper + python(f"{__name__}:become", *astuple(program)),
            stdin=incoming,
            stdout=outgoing,
            cwd=folder,
            env=view.environment(folder),
            start_new_session=True,
        ).pid
    if pid := os.fork():
        return pid
    try:
        os.setsid()
        os.dup2(incoming, 0)
        os.dup2(outgoing, 1)
        os.closerange(3, 2**16)
        become(*astuple(program))
    finally:
        os._exit(1)


def become(entry: str, folder: str, mechanism: str, user: str | None) -> NoReturn:
    """Turn this process, whose input and output are the pipes, into the program."""
    function = pkgutil.resolve_name(entry)
    # Move the pipes out of the way of whatever the program reads or prints.
    incoming, outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    for number in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), number)
    os.chdir(folder)
    os.environ.update(view.environment(Path(folder)))
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    limits.set_hard_limits()
    if user:
        _change_user(user)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    if mechanism == LANDLOCK:
        from lecture_cli.sandbox import landlock  # only on Linux

        landlock.confine(Path(folder))
    function(incoming, outgoing)
    os._exit(0)  # without waiting for threads


def _change_user(user: str) -> None:
    import pwd  # not on Windows

    account = pwd.getpwnam(user)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
