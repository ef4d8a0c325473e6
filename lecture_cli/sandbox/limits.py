"""Measure what a program uses, and say which limit it has passed."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

MB = 2**20
DISK = 256 * MB  # more than it started with
LEAST_SIZE = 2**14  # what a file counts as, so that their number is limited too
PROCESSES, THREADS, OPEN_FILES = 32, 256, 256


def set_hard_limits() -> None:
    """Have the kernel stop this process at what could do harm between two measurements."""
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_FSIZE: DISK + MB, resource.RLIMIT_NOFILE: OPEN_FILES}
    limits[resource.RLIMIT_CORE] = 0
    with suppress(OSError):
        # The kernel counts all of the account's threads, so allow for those running now.
        running = int(Path("/proc/loadavg").read_text().split()[3].partition("/")[2])
        limits[resource.RLIMIT_NPROC] = running + 4 * THREADS
    for kind, limit in limits.items():
        with suppress(ValueError):  # it is lower already
            resource.setrlimit(kind, (limit, limit))


def excess(family: list[psutil.Process], megabytes: int) -> str:
    """Say if these processes are too many or too large."""
    memory = threads = 0
    if len(family) > PROCESSES:
        return f"it started more than {PROCESSES} processes"
    for process in family:
        with suppress(psutil.Error):
            memory += process.memory_info().rss
            threads += process.num_threads()
    if memory > megabytes * MB:
        return f"it used more than {megabytes} MB of memory"
    return f"it started more than {THREADS} threads" if threads > THREADS else ""


def disk_excess(folder: str, family: list[psutil.Process], at_first: int) -> str:
    try:
        used = size_of(folder) + _size_of_nameless(family)
    except OSError:
        return "it made a folder that cannot be measured"
    return f"it wrote more than {DISK // MB} MB of files" if used - at_first > DISK else ""


def size_of(folder: str) -> int:
    size, folders = 0, [folder]
    while folders:
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(FileNotFoundError):
                    size += max(entry.stat(follow_symlinks=False).st_size, LEAST_SIZE)
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
    return size


def _size_of_nameless(family: list[psutil.Process]) -> int:
    """A deleted file, such as a temporary one, takes up room for as long as it is open."""
    sizes = {}
    for process in family:
        with suppress(OSError):  # it has ended, or this is not Linux
            for link in Path(f"/proc/{process.pid}/fd").iterdir():
                if (status := link.stat()).st_nlink == 0:
                    sizes[status.st_ino] = status.st_size
    return sum(sizes.values())


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        # A process shows as a zombie once its first thread ends, though others may go on.
        is_zombie = process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
        return process.is_running() and not is_zombie
    return False
