"""`lecture gradescope`: pack the grader and one master as an autograder. `autograder` runs it."""

import json
import sys
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement

from lecture_cli.bundle.wheel import INSTALLED
from lecture_cli.files import write_file, zipped
from lecture_cli.grading.running import Limits
from lecture_cli.masters import Master
from lecture_cli.version import PACKAGES
from lecture_utils.datasets import COURSE_FILES

SCRIPTS = "setup.sh", "run_autograder"
PINNED = "numpy", "pandas", "scikit-learn", "scipy"  # another version could change a score


def build(master: Master, folder: Path, out: Path, limits: Limits, minutes: int) -> None:
    """Write the zip for `master`, which was read from `folder`."""
    if out.suffix.lower() != ".zip":
        raise ValueError(f"Gradescope takes a zip file. Give --out a name such as {out.stem}.zip.")
    settings = {"seconds": limits.seconds, "megabytes": limits.megabytes, "minutes": minutes}
    scripts = Path(__file__).with_name("gradescope_files")
    # Read as text, since a checkout on Windows may have line ends that Bash refuses.
    files = {name: (scripts / name).read_text(encoding="utf-8").encode() for name in SCRIPTS}
    files |= _library() | {
        "python-version": "{}.{}\n".format(*sys.version_info).encode(),
        "requirements.txt": "".join(f"{line}\n" for line in _requirements()).encode(),
        "settings.json": json.dumps(settings).encode(),
        f"masters/{master.name}.ipynb": (folder / f"{master.name}.ipynb").read_bytes(),
    }
    write_file(out, zipped(files, executable=SCRIPTS))

    coded = sum(q.points for q in master.questions if q.check is not None)
    print(f"Upload {out} to Gradescope, with the autograder's points set to {coded:g}.")
    print("Choose the Ubuntu base image: setup.sh needs its apt-get.")
    for question in master.questions:
        if question.check is None and question.points:
            print(f"Add question {question.label} for manual grading, worth {question.points:g}.")
    print("The zip holds the solutions, so keep it from students.")


def _library() -> dict[str, bytes]:
    """Return the packages and the data, laid out as they are when installed."""
    files = {}
    packages = {name: INSTALLED / name for name in PACKAGES}
    for name, folder in (packages | {"lecture_utils/data": COURSE_FILES / "data"}).items():
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            if path.is_file() and {"__pycache__", "notebooks"}.isdisjoint(inner.parts):
                files[f"library/{name}/{inner.as_posix()}"] = path.read_bytes()
    return files


def _requirements() -> list[str]:
    needed = map(Requirement, requires("lecture-utils") or [])
    return [
        f"{x.name}=={version(x.name)}" if x.name in PINNED else f"{x.name}{x.specifier}"
        for x in needed
        if x.marker is None or x.marker.evaluate({"extra": "instructor"})
    ]
