"""The autograder's zip, run on an imitation of Gradescope's /autograder."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import pytest

from lecture_cli.course import read_course
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.reports import advice
from lecture_cli.lms import autograder
from lecture_cli.main import main
from lecture_cli.masters.assignments import course_masters
from lecture_cli.sandbox import proof
from tests.grading.test_grade import DOUBLE, MASTERS, PROSE, cell, grade, hand_in, solved
from tests.grading.test_ticks import ticked

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs on Linux")


def build(path, *options):
    return main(["gradescope", "09-small", "--out", str(path), "--masters", str(MASTERS), *options])


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def root():
    """An /autograder as setup.sh leaves it, but with this Python in place of a new one."""
    with tempfile.TemporaryDirectory() as folder:  # tmp_path is closed to other accounts
        root = Path(folder)
        root.chmod(0o755)
        assert build(root / "a.zip") == 0
        with zipfile.ZipFile(root / "a.zip") as archive:
            archive.extractall(root / "source")
        (root / "a.zip").unlink()
        (root / "submission").mkdir()
        script(root / "venv/bin/python", f'exec "{sys.executable}" "$@"')
        yield root


def run(root, name="run_autograder", wrapper=(), **env):
    env = os.environ | {"AUTOGRADER_ROOT": str(root)} | env
    command = [*wrapper, "bash", root / "source" / name]
    return subprocess.run(command, cwd=root, env=env, check=True, stdout=subprocess.PIPE, text=True)


def results_of(root, notebook, name="09-small.ipynb", wrapper=()):
    hand_in(root, "submission", notebook, name)
    run(root, wrapper=wrapper)
    return json.loads((root / "results" / "results.json").read_bytes())


def test_the_zip_is_laid_out_as_gradescope_asks(tmp_path, capsys):
    path = tmp_path / "a.zip"
    masters = MASTERS.parents[2] / "instructor"
    assert main(["gradescope", "01-knn", "--out", str(path), "--masters", str(masters)]) == 0
    said = capsys.readouterr().out
    assert "question 1.7 for manual grading" in said and "Ubuntu" in said
    with zipfile.ZipFile(path) as archive:
        for name in "setup.sh", "run_autograder":
            assert archive.read(name).startswith(b"#!/usr/bin/env bash\n")
            assert archive.getinfo(name).external_attr >> 16 & 0o111
        assert [x for x in archive.namelist() if x.endswith(".ipynb")] == ["masters/01-knn.ipynb"]
        assert "library/lecture_utils/data/penguins.csv" in archive.namelist()
        assert json.loads(archive.read("settings.json"))["megabytes"] < 768 - 300
        requirements = archive.read("requirements.txt").decode()
    assert "numpy==" in requirements and "nbgrader" in requirements
    assert "pytest" not in requirements


@pytest.mark.slow
def test_an_assignment_is_marked_out_of_its_own_points(root, tmp_path, monkeypatch):
    shutil.copytree(MASTERS, tmp_path / "instructor")
    (tmp_path / "course.toml").write_text('[assignments.week-3]\nquestions = { "9.2" = 1.5 }\n')
    monkeypatch.chdir(tmp_path)
    assert main(["gradescope", "week-3", "--out", "week-3.zip"]) == 0
    shutil.rmtree(root / "source")
    shutil.unpack_archive("week-3.zip", root / "source")
    notebook = course_masters(read_course())["week-3"].student_copy
    (answer,) = (x for x in notebook.cells if x.source.startswith("# Answer 9.2"))
    answer.source = next(x.source for x in solved().cells if x.source.startswith("# Answer 9.2"))
    results = results_of(root, notebook, "homework.ipynb")
    assert [(x["number"], x["score"], x["max_score"]) for x in results["tests"]] == [
        ("9.2", 1.5, 1.5)
    ]


def test_bad_arguments_write_nothing(tmp_path, capsys):
    assert build(tmp_path / "09-small.ipynb") == 1
    assert "such as 09-small.zip" in capsys.readouterr().err
    assert main(["gradescope", "9", "--out", str(tmp_path / "a.zip"), "--masters", str(MASTERS)])
    assert "Use one of 09-small" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_scores_and_hints_are_those_of_lecture_grade(root, tmp_path):
    ours = f"import lecture_utils\nassert lecture_utils.__file__.startswith({str(root)!r})"
    notebook = solved("def double(x): return x * x\n" + ours)
    results = results_of(root, notebook, "homework (1).ipynb")
    hand_in(tmp_path / "in", "a", notebook)
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    (record,) = Gradebook(tmp_path / "out").in_order()
    assert results["score"] == record.score == 2
    assert [(x["number"], x["score"], x["max_score"], x["output"]) for x in results["tests"]] == [
        (x.label, x.score, x.points, advice(x)) for x in record.results if not x.written
    ]
    assert [x["status"] for x in results["tests"]] == ["failed", "passed"]
    assert "That is the square" in results["tests"][0]["output"]
    assert PROSE in results["output"] and "marked by your instructor" in results["output"]
    assert results["output_format"] == "text"
    assert not any(x in json.dumps(results) for x in ["70123", "Rubric", "outlier", "x * 2"])
    assert not (root / "source" / "masters").stat().st_mode & 0o077


@pytest.mark.slow
def test_a_doubtful_0_is_said_and_costs_no_other_mark(root):
    results = results_of(root, ticked(solved("def double(x): return 8")))
    assert results["score"] == 2
    assert "needs review" in results["output"] and "9.1 showed a tick" in results["output"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("notebook", "name", "settings", "reason"),
    [
        ("%PDF", "answers.pdf", {}, "no notebook"),
        (solved("import time\nx = b'x' * 5 * 10**8\ntime.sleep(20)"), "a.ipynb", {}, "450 MB"),
        (solved("import time\ntime.sleep(25)"), "a.ipynb", {"minutes": 0.05}, "ran out of time"),
    ],
    ids=["a PDF", "memory", "time"],
)
def test_what_cannot_be_marked_says_why_in_time(root, notebook, name, settings, reason):
    path = root / "source" / "settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))
    results = results_of(root, notebook, name)
    assert (results["score"], results["tests"]) == (0, [])
    assert reason in results["output"]


def python_for_all():
    """Return a wrapper under which, as in Gradescope's image, every account can run this Python."""
    if os.geteuid() or not shutil.which("bwrap"):
        pytest.skip("needs root, and bubblewrap")
    prefixes = Path(sys.base_prefix), Path(sys.prefix)
    closed = {x for prefix in prefixes for x in prefix.parents if not x.stat().st_mode & 0o001}
    words = ["bwrap", "--dev-bind", "/", "/", "--cap-add", "ALL"]
    for folder in sorted(closed):
        words += ["--tmpfs", folder]
    for prefix in prefixes:
        words += [x for folder in reversed(prefix.parents) for x in ("--dir", folder)]
        words += ["--ro-bind", prefix, prefix]
    return words


@pytest.mark.slow
@pytest.mark.parametrize("as_nobody", [True, False], ids=["as nobody", "as this machine allows"])
def test_a_hand_in_can_neither_read_the_master_nor_write_the_results(root, as_nobody):
    code = f"""import os, pwd
assert not {as_nobody} or os.getuid() == pwd.getpwnam("nobody").pw_uid
for path, mode in ("source/masters/09-small.ipynb", "r"), ("results/results.json", "a"):
    try: open(f"{root}/{{path}}", mode)
    except OSError: continue
    raise AssertionError(path)
open("notes.txt", "w").close()
import sklearn.linear_model
two = 2
{DOUBLE.replace("x + x", "two * x")}"""
    wrapper = python_for_all() if as_nobody else ()
    assert results_of(root, solved(code), wrapper=wrapper)["score"] == 3


@pytest.mark.slow
def test_a_hidden_input_that_is_left_in_a_shared_folder_is_not_shown(root):
    (shared := root / "shared").mkdir()
    shared.chmod(0o777)
    note = f"open('{shared}/note', 'a+')"
    notebook = solved(f"def double(x): print(x, file={note}); return 2 * x")
    cell(notebook, "answer-9-2").source = f"# Answer 9.2\nf = {note}; f.seek(0)\n{{}}[f.read()]"
    said = json.dumps(results_of(root, notebook, wrapper=python_for_all()))
    assert "70123" in (shared / "note").read_text()
    assert "KeyError" in said and "70123" not in said


def test_with_neither_nobody_nor_a_sandbox_nothing_is_run(root, monkeypatch):
    monkeypatch.setattr(autograder, "STUDENT_ACCOUNT", "no-such-account")
    monkeypatch.setattr(proof, "MECHANISMS", ())
    hand_in(root, "submission", solved())
    autograder.main(root)
    results = json.loads((root / "results" / "results.json").read_bytes())
    assert (results["score"], results["tests"]) == (0, [])
    assert "cannot run students' code safely" in results["output"]


def test_only_an_autograder_is_replaced(root):
    (path := root / "a.zip").write_bytes(b"mine")
    assert (build(path), path.read_bytes()) == (1, b"mine")
    path.unlink()
    assert [build(path), build(path)] == [0, 0]


def test_setup_fetches_a_newer_python_only_where_the_image_lacks_it(root):
    log, tools = root / "log", root / "tools"
    python = "python{}.{}".format(*sys.version_info)
    for path in tools / "apt-get", tools / "python3", root / "uv/bin/uv", root / "venv/bin/python":
        script(path, f'echo {path.name} "$@" >> {log}')
    for status, programs in [
        (0, ["python"]),
        (127, ["apt-get", "apt-get", "python3", "uv", "python"]),
    ]:
        log.write_text("")
        script(tools / python, f"exit {status}")
        run(root, "setup.sh", PATH=f"{tools}:{os.environ['PATH']}")
        calls = log.read_text().splitlines()
        assert [call.split()[0] for call in calls] == programs
        assert calls[-1].endswith(f"-r {root}/source/requirements.txt")
    assert f"--python {python.removeprefix('python')}" in calls[-2]
