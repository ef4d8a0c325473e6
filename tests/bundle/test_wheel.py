"""Install the course as a student does: in a new environment, far from this checkout."""

import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import nbformat
import pytest

from lecture_cli.start.course_folder import course_files
from lecture_cli.version import source_files
from tests.lab_server import lecture_start

pytestmark = pytest.mark.install
ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the files as they stand, so that uncommitted work is tested too."""
    copy = tmp_path_factory.mktemp("source") / "dépôt du cours"
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "The course"]):
        run(*git, *arguments, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository):
    folder = repository.with_name("dist")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_holds_nothing_from_the_instructors_folder(wheel, repository):
    masters = list((repository / "instructor").glob("*.ipynb"))
    sources = [cell.source for path in masters for cell in nbformat.read(path, 4).cells]
    markers = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS"]
    assert all(any(marker in source for source in sources) for marker in markers)
    with zipfile.ZipFile(wheel) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    tops = {name.split("/")[0] for name in files if ".dist-info/" not in name}
    assert tops == {
        "lecture_utils",
        "lecture_cli",
    }
    assert set(source_files(repository, *tops)) <= set(files)  # templates and scripts too
    assert not [name for name in files if "instructor" in name]
    assert not {path.read_bytes() for path in masters} & set(files.values())
    notebooks = [content.decode() for name, content in files.items() if name.endswith(".ipynb")]
    assert notebooks and not any(marker in text for text in notebooks for marker in markers)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_a_new_environment_gives_a_working_course(route, repository, request, tmp_path):
    home = tmp_path / "Mes études"
    venv.create(home / "env", with_pip=True)
    scripts = home / "env" / ("Scripts" if os.name == "nt" else "bin")
    python, lecture, course = scripts / "python", scripts / "lecture", home / "course"
    source = request.getfixturevalue("wheel") if route == "wheel" else f"git+{repository.as_uri()}"
    run(python, "-m", "pip", "install", "--no-compile", source, cwd=home)

    assert "Copied the course" in run(lecture, "start", "course", "--no-launch", cwd=home)
    copies = {path.relative_to(course) for path in course.rglob("*") if path.is_file()}
    assert copies == set(course_files())

    assert not {"nbval", "pytest", "nbgrader", "sphinx"} & set(
        run(python, "-m", "pip", "list").lower().split()
    )
    # The bundle's README puts the environment in the home folder, for Windows' sake.
    longest = max(len(str(path.relative_to(home / "env"))) for path in (home / "env").rglob("*"))
    assert len(f"C:/Users/{'x' * 20}/lecture-env/") + longest < 260

    # nbval runs the chapter, and compares its numbers with the stored ones.
    run(python, "-m", "pip", "install", "--no-compile", "nbval")
    shutil.copy(ROOT / "conftest.py", course)
    nbval = [python, "-m", "pytest", "--nbval", "--nbval-current-env"]
    assert " passed" in run(*nbval, "08-your-own-data.ipynb", cwd=course)
    exercises = "exercises/01-knn.ipynb"  # unanswered, it still runs to the end
    run(scripts / "jupyter-execute", exercises, cwd=course)

    with lecture_start([lecture], course, tmp_path / "settings") as server:
        library = server.evaluate("__import__('lecture_utils').__file__")
        assert library.startswith(repr(str(home / "env"))[:-1])
    shutil.rmtree(home / "env")  # pytest keeps its folders, and this one is large


def test_an_installed_copy_releases_with_no_checkout_and_no_index(wheel, repository, tmp_path):
    target, bundle = tmp_path / "installed", tmp_path / "bundle"
    run(sys.executable, "-m", "pip", "install", "--no-deps", "--target", target, wheel)
    script = (
        f"import os, sys; sys.path.insert(0, {str(target)!r}); os.environ['PIP_NO_INDEX'] = '1'; "
        "import lecture_cli.main as cli; print(cli.__file__); sys.exit(cli.main())"
    )
    release = "release", bundle, "--masters", repository / "instructor"
    assert str(target) in run(sys.executable, "-c", script, *release, cwd=tmp_path)
    with zipfile.ZipFile(wheel) as whole, zipfile.ZipFile(*bundle.glob("*.whl")) as students:
        theirs, ours = (
            {name for name in archive.namelist() if name.startswith("lecture_utils/")}
            for archive in (whole, students)
        )
    assert ours == theirs | {"lecture_utils/notebooks/first-chapter.txt"}
