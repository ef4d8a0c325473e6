"""The mechanisms that are a command to put before Python's."""

import sys
from pathlib import Path

from lecture_cli.sandbox import view

SEATBELT = """(version 1)
(deny default)
(allow process-fork process-exec file-map-executable file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.")
  (sysctl-name-prefix "kern.os") (sysctl-name "kern.version") (sysctl-name "kern.hostname")
  (sysctl-name "kern.maxfilesperproc") (sysctl-name "kern.usrstack64"))
(allow file-read* (literal "/") (literal "/dev/urandom"))
(allow file-read* file-write* (literal "/dev/null") (subpath (param "FOLDER")))
"""


def bubblewrap(folder: Path) -> list[str]:
    """For a Linux without Landlock. The program gets a file system of its own, and no network."""
    words = ["bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    for path in view.readable():
        words += ["--ro-bind", str(path), str(path)]
    words += ["--proc", "/proc", "--dev", "/dev", "--bind", str(folder), str(folder)]
    # Whatever can be written is in `folder`, where its size is measured.
    words += ["--bind", str(folder / "tmp"), "/dev/shm"]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/"]


def sandbox_exec(folder: Path) -> list[str]:
    """For macOS. Paths go as parameters, so that none needs quoting."""
    paths = view.readable()
    if ".framework" in sys.base_prefix:  # which keeps the interpreter outside bin/ and lib/
        paths.append(Path(sys.base_prefix))
    words, profile = ["/usr/bin/sandbox-exec", "-D", f"FOLDER={folder}"], SEATBELT
    for number, path in enumerate(paths):
        words += ["-D", f"READ{number}={path.resolve()}"]
        profile += f'(allow file-read* (subpath (param "READ{number}")))\n'
    return [*words, "-p", profile]


WRAPPERS = {"bubblewrap": bubblewrap, "sandbox-exec": sandbox_exec}
