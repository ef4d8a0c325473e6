"""`lecture release`: a bundle that works alone and gives nothing away."""

import io
import json
import os
import re
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from lecture_cli.bundle.wheel import student_wheel
from lecture_cli.main import main
from lecture_cli.start.course_folder import course_files
from lecture_cli.start.speaker_notes import student_copy
from lecture_cli.version import source_files, version_of
from tests.course.test_exercises import secrets_of
from tests.grading.test_grade import MASTERS, snapshot

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module", autouse=True)
def unchecked():
    """Trying every master takes minutes. tests/check does that, and sees a release refused."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("lecture_cli.bundle.release.run_trials", lambda *_: [])
        yield


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "bundle"
    assert main(["release", str(folder)]) == 0
    return folder


def test_it_holds_the_course_as_it_stands(bundle):
    for name, source in course_files().items():
        assert (bundle / name).read_bytes() == student_copy(source)
    (wheel,) = bundle.glob("*.whl")
    assert f"pip install {wheel.name}" in (bundle / "README.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_no_file_in_it_or_in_its_wheel_holds_a_secret(bundle):
    contents = [content for path, content in snapshot(bundle).items() if path.suffix != ".whl"]
    with zipfile.ZipFile(*bundle.glob("*.whl")) as wheel:
        contents += map(wheel.read, wheel.namelist())
    secret = re.compile(rb"BEGIN (SOLUTION|HIDDEN|MARK)|lu\.checks\.require|Rubric")
    assert secret.search((ROOT / "instructor" / "01-knn.ipynb").read_bytes())
    assert not any(map(secret.search, contents))
    text = b"\n".join(contents).decode(errors="ignore")
    for master in (ROOT / "instructor").glob("*.ipynb"):
        for line in secrets_of(master.stem):
            assert line not in text
            assert json.dumps(line, ensure_ascii=False)[1:-1] not in text  # as a notebook stores it


def test_pip_installs_the_wheel_and_it_works_without_the_checkout(bundle, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target", site]
    subprocess.run([*install, *bundle.glob("*.whl")], check=True, capture_output=True)
    script = """import sys, lecture_utils as lu
from lecture_cli.main import main
print(lu.__file__, len(lu.load_dataset("penguins")))
assert main(["start", "course", "--no-launch"]) == 0
assert "nbgrader" not in sys.modules
assert main(["grade", "in", "--out", "out"]) == 1
"""
    env = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert f"{site / 'lecture_utils' / '__init__.py'} 344" in done.stdout
    assert "instructor extra" in done.stderr
    exercise = Path("exercises", "01-knn.ipynb")
    assert (tmp_path / "course" / exercise).read_bytes() == (bundle / exercise).read_bytes()


def test_the_wheel_holds_the_whole_library(bundle):
    library = source_files(ROOT, "lecture_utils")
    assert "lecture_utils/_internal/fast_search.py" in library
    with zipfile.ZipFile(*bundle.glob("*.whl")) as wheel:
        assert {name: wheel.read(name) for name in library} == library


def test_pip_takes_a_changed_wheel_for_a_new_one_and_only_that(tmp_path):
    first, again, changed = [student_wheel({"data/a.csv": text}) for text in (b"1", b"1", b"2")]
    assert first == again
    venv.create(tmp_path / "env")
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-index", "--no-deps"]
    for (name, content), expected in (first, "1"), (changed, "2"):
        (tmp_path / name).write_bytes(content)
        subprocess.run([*pip, "--no-compile", tmp_path / name], check=True, capture_output=True)
        assert next((tmp_path / "env").rglob("a.csv")).read_text() == expected


def test_the_version_follows_the_code_and_not_its_caches(tmp_path):
    package = tmp_path / "lecture_utils" / "explorers"
    (package / "__pycache__").mkdir(parents=True)
    before = version_of(tmp_path)
    (package / "__pycache__" / "frames.pyc").write_text("compiled")
    assert version_of(tmp_path) == before
    (package / "player.js").write_text("changed")
    assert version_of(tmp_path) != before


def test_only_a_hosted_wheel_leaves_jupyter_to_the_host():
    def requirements(hosted):
        with zipfile.ZipFile(io.BytesIO(student_wheel({}, hosted)[1])) as wheel:
            (metadata,) = [wheel.read(x) for x in wheel.namelist() if x.endswith("/METADATA")]
        needs = map(Requirement, re.findall("Requires-Dist: (.*)", metadata.decode()))
        return {need.name: need.specifier for need in needs if need.marker is None}

    usual, hosted = requirements(False), requirements(True)
    assert set(usual) - set(hosted) == {"ipykernel", "jupyterlab"}
    assert "7.7.1" in hosted["ipywidgets"] and "7.7.1" not in usual["ipywidgets"]
    assert "6.29.0" not in usual["ipykernel"]  # where a student's random.py kills the kernel


def test_a_second_release_replaces_only_its_own_files(tmp_path, capsys):
    assert main(["release", str(tmp_path)]) == 0
    assert main(["release", str(tmp_path), "--masters", str(MASTERS)]) == 0
    assert [path.name for path in (tmp_path / "exercises").iterdir()] == ["09-small.ipynb"]
    for name in "grades.csv", "exercises/09-small.ipynb":
        (tmp_path / name).write_text("my own")
        before = snapshot(tmp_path)
        assert main(["release", str(tmp_path)]) == 1
        assert Path(name).name in capsys.readouterr().err
        assert snapshot(tmp_path) == before
        (tmp_path / name).unlink()
