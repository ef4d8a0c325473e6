"""`lecture gradescope`: pack the grader and one master as an autograder. `autograder` runs it."""

import io
import json
import sys
import zipfile
from importlib.metadata import requires, version
from pathlib import Path

import nbformat
from packaging.requirements import Requirement

from lecture_cli.bundle.wheel import INSTALLED
from lecture_cli.course import Course
from lecture_cli.files import write_own, zipped
from lecture_cli.grading.running import Limits
from lecture_cli.masters import Master
from lecture_cli.version import PACKAGES

SCRIPTS = "setup.sh", "run_autograder"
PINNED = "numpy", "pandas", "scikit-learn", "scipy"  # another version could change a score


def build(master: Master, course: Course, out: Path, limits: Limits, minutes: int) -> None:
    """Write the zip for `master`, with the tables of `course`."""
    if out.suffix.lower() != ".zip":
        raise ValueError(f"Gradescope takes a zip file. Give --out a name such as {out.stem}.zip.")
    settings = {"seconds": limits.seconds, "megabytes": limits.megabytes, "minutes": minutes}
    scripts = Path(__file__).with_name("gradescope_files")
    # Read as text, since a checkout on Windows may have line ends that Bash refuses.
    files = {name: (scripts / name).read_text(encoding="utf-8").encode() for name in SCRIPTS}
    files |= _library(course) | {
        "python-version": "{}.{}\n".format(*sys.version_info).encode(),
        "requirements.txt": "".join(f"{line}\n" for line in _requirements()).encode(),
        "settings.json": json.dumps(settings).encode(),
        f"masters/{master.name}.ipynb": nbformat.writes(master.notebook).encode(),
    }
    write_own(out, zipped(files, executable=SCRIPTS), _is_autograder)

    coded = sum(q.points for q in master.questions if q.check is not None)
    print(f"Upload {out} to Gradescope, with the autograder's points set to {coded:g}.")
    print("Choose the Ubuntu base image: setup.sh needs its apt-get.")
    for question in master.questions:
        if question.check is None and question.points:
            print(f"Add question {question.label} for manual grading, worth {question.points:g}.")
    print("The zip holds the solutions, so keep it from students.")


def _is_autograder(content: bytes) -> bool:
    try:
        names = zipfile.ZipFile(io.BytesIO(content)).namelist()
    except zipfile.BadZipFile:
        return False
    return {*SCRIPTS, "python-version", "settings.json"} <= set(names)


def _library(course: Course) -> dict[str, bytes]:
    """Return the packages and the data, laid out as they are when installed."""
    files = {}
    for name, folder in ((name, INSTALLED / name) for name in PACKAGES):
        for path in sorted(folder.rglob("*")):
            inner = path.relative_to(folder)
            if path.is_file() and {"__pycache__", "notebooks"}.isdisjoint(inner.parts):
                files[f"library/{name}/{inner.as_posix()}"] = path.read_bytes()
    for name, path in course.tables().items():
        files[f"library/lecture_utils/data/{name}"] = path.read_bytes()
    return files


def _requirements() -> list[str]:
    needed = map(Requirement, requires("lecture-utils") or [])
    return [
        f"{x.name}=={version(x.name)}" if x.name in PINNED else f"{x.name}{x.specifier}"
        for x in needed
        if x.marker is None or x.marker.evaluate({"extra": "instructor", "sys_platform": "linux"})
    ]
