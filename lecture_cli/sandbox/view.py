"""All that a confined program may read, and all the environment that it gets."""

import mimetypes
import os
import sys
import sysconfig
from pathlib import Path

from lecture_utils.datasets import COURSE_FILES

# The packages one by one. In an editable install, the folder above them holds the masters too.
LIBRARY = [Path(__file__).resolve().parents[2] / x for x in ("lecture_utils", "lecture_cli")]
DATA = COURSE_FILES / "data"
# Not all of /usr, /opt or /etc, where a course or a password may be kept.
SYSTEM = """
/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/libexec /usr/local/lib /nix/store
/usr/share/zoneinfo /usr/share/matplotlib
/etc/alternatives /etc/ld.so.cache /etc/localtime /etc/matplotlibrc /etc/os-release
/sys/devices/system/cpu /sys/fs/cgroup/cpu.max
/sys/fs/cgroup/cpu/cpu.cfs_quota_us /sys/fs/cgroup/cpu/cpu.cfs_period_us
/System/Library /System/Volumes/Preboot/Cryptexes /private/var/db/timezone
/opt/homebrew/Cellar /opt/homebrew/opt /usr/local/Cellar /usr/local/opt
""".split()  # noqa: SIM905
NEEDED_TO_START = "LD_LIBRARY_PATH", "SYSTEMROOT"  # by some builds of Python, and by Windows
# The jobs already use every core.
ONE_CORE = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


def readable() -> list[Path]:
    """List the files and folders of the system, of Python and its packages, and of the course."""
    paths = [*SYSTEM, *mimetypes.knownfiles, sysconfig.get_path("stdlib")]
    # Not a whole prefix, which is the project's folder after `python -m venv .`
    for prefix in sys.prefix, sys.base_prefix:
        paths += [f"{prefix}/{part}" for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    return [path for path in (*map(Path, paths), *_installed(), *LIBRARY, DATA) if path.exists()]


def environment(folder: Path | None = None) -> dict[str, str]:
    """Make the environment from nothing. `folder` is the program's home, if it has one."""
    env = {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ}
    env |= dict.fromkeys(ONE_CORE, "1")
    env["JOBLIB_MULTIPROCESSING"] = "0"  # so `n_jobs` needs no shared memory, which is closed
    env["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), os.defpath])
    env |= {"LANG": "C.UTF-8", "USER": "student", "MPLBACKEND": "agg"}
    env["NBGRADER_EXECUTION"] = "autograde"
    if folder:
        env |= dict.fromkeys(["HOME", "USERPROFILE"], str(folder))
        env |= dict.fromkeys(["TMPDIR", "TEMP"], str(folder / "tmp"))
        env["PYTHONPATH"] = os.pathsep.join(map(str, [folder / "library", *_installed()]))
    return env


def furnish(folder: Path) -> None:
    """Make the folders that `environment` names."""
    (folder / "tmp").mkdir()
    (folder / "library").mkdir()
    # A Python that the program starts cannot search the clone, so it finds the library here.
    for package in LIBRARY if os.name == "posix" else []:
        (folder / "library" / package.name).symlink_to(package)


def _installed() -> list[Path]:
    return [x for x in map(Path, sys.path) if x.name in ("site-packages", "dist-packages")]
