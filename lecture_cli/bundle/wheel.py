"""Have the build backend pack the installed package as a wheel for students.

It works from the installed files and their metadata, so it needs no checkout and no network.
"""

import tempfile
from importlib.metadata import distribution
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

import lecture_utils
from lecture_cli.output_folder import write_tree
from lecture_cli.start.course_folder import FIRST
from lecture_cli.version import PACKAGES, source_files, version_of

# All that `lecture start` needs.
STUDENT_COMMAND = "__init__.py", "main.py", "commands/", "course/", "start/"
INSTALLED = Path(lecture_utils.__file__).parents[1]
# A host such as Colab brings its own Jupyter, and breaks if pip replaces a part of it.
JUPYTER = "ipykernel", "ipywidgets", "jupyterlab"
HOSTED_WIDGETS = "ipywidgets>=7.7.1"


def library_files() -> dict[str, bytes]:
    """The library's code, without the chapters and data that an installed copy holds."""
    course = "lecture_utils/notebooks/", "lecture_utils/data/"
    files = source_files(INSTALLED, "lecture_utils")
    return {name: content for name, content in files.items() if not name.startswith(course)}


def student_wheel(course: dict[str, bytes], hosted: bool = False) -> tuple[str, bytes]:
    """Return the wheel's name and content. `course` holds the files that `lecture start` copies.

    A `hosted` wheel is for a Jupyter that is running already: it leaves ours to the extra `lab`.
    """
    files = library_files()
    for name, content in source_files(INSTALLED, "lecture_cli").items():
        if name.removeprefix("lecture_cli/").startswith(STUDENT_COMMAND):
            files[name] = content
    for name, content in course.items():
        files[f"lecture_utils/{'' if name.startswith('data/') else 'notebooks/'}{name}"] = content
    for name in [name for name in course if name.endswith(".ipynb")][:1]:
        files[f"lecture_utils/notebooks/{FIRST}"] = name.encode()
    (licence,) = [x for x in distribution("lecture-utils").files or [] if x.name == "LICENSE"]
    files["LICENSE"] = licence.read_binary()

    with tempfile.TemporaryDirectory() as folder:
        write_tree(Path(folder), files)
        project = _project(hosted)
        project["version"] = version_of(Path(folder), repr(project))
        build = {"packages": [*PACKAGES], "ignore-vcs": True}
        config = {"project": project, "tool": {"hatch": {"build": build}}}
        (built,) = WheelBuilder(folder, config=config).build(versions=["standard"])
        return Path(built).name, Path(built).read_bytes()


def _project(hosted: bool) -> dict[str, object]:
    """The installed package's [project] table, without the instructor's extras."""
    installed = distribution("lecture-utils")
    needs = [line for line in installed.requires or [] if "extra ==" not in line]
    jupyter = [line for line in needs if Requirement(line).name in JUPYTER]
    if hosted:
        needs = [*(line for line in needs if line not in jupyter), HOSTED_WIDGETS]
    return {
        "name": installed.name,
        "description": installed.metadata["Summary"],
        "license": installed.metadata["License-Expression"],
        "requires-python": installed.metadata["Requires-Python"],
        "dependencies": needs,
        "optional-dependencies": {"lab": jupyter} if hosted else {},
        "scripts": {script.name: script.value for script in installed.entry_points},
    }
