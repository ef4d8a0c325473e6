"""Confine this process for good: Landlock for its files, and seccomp for everything else.

Neither needs root or namespaces, and both can be applied to a process that has already loaded its
libraries. Children inherit them.
"""

import ctypes
from pathlib import Path

from landlock import FSAccess, Ruleset

from lecture_cli.sandbox import system_calls, view

# Of /proc, only the machine's size and the process's own entry.
KERNEL = ["/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/self", "/dev/urandom", "/dev/zero"]
CAPABILITY_VERSION_3 = 0x20080522


def confine(folder: Path) -> None:
    """Allow reading what `view` lists, and writing in `folder`. Call it with one thread running."""
    ctypes.set_errno(0)  # which the library takes for the result of its own calls
    rules = Ruleset()
    for path in *view.readable(), *filter(Path.exists, map(Path, KERNEL)):
        listing = FSAccess.READ_DIR if path.is_dir() else 0
        rules.allow(path, rules=FSAccess.READ_FILE | FSAccess.EXECUTE | listing)
    rules.allow("/dev/null", rules=FSAccess.all_file())
    rules.allow(folder)
    rules.apply()
    _drop_capabilities()
    system_calls.restrict()


def _drop_capabilities() -> None:
    """Take away root's powers, such as that of raising its own limits."""
    header, none = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, none):
        raise OSError(ctypes.get_errno(), "capset failed")
