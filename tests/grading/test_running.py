"""A hand-in's process: what it may run, what it is spared, and what it cannot leave behind."""

import json
import os
import subprocess
import sys
import threading

import pytest
from nbformat.v4 import new_code_cell

from lecture_cli.grading import processes
from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.running import Limits, NeedsReview, run
from lecture_cli.masters import load_master
from tests.grading.test_grade import DOUBLE, MASTERS, grade, grades, hand_in, solved

SMALL = load_master(MASTERS / "09-small.ipynb")
KNN = load_master(MASTERS.parents[2] / "instructor" / "01-knn.ipynb")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def outcomes_of(notebook, master=SMALL, seconds=60, megabytes=2048):
    work = find_work(read_cells(json.dumps(notebook).encode()), master)
    return run(work, master, Limits(seconds, megabytes), threading.Event())


def first(code, **limits):
    return outcomes_of(solved(code), **limits)["9.1"]


def with_given(source):
    master = load_master(MASTERS / "09-small.ipynb")
    master.questions[0].given.append(source)
    return master


def test_a_right_hand_in_of_chapter_1_loads_no_plotting_code():
    cells = [new_code_cell(q.solution) for q in KNN.questions if q.check is not None]
    cells[-1].source += "\nimport sys\nassert 'matplotlib' not in sys.modules"
    outcomes = outcomes_of({"cells": cells}, KNN)
    assert [(x.score > 0, x.errors) for x in outcomes.values()] == [(True, [])] * len(cells)


@pytest.mark.parametrize(
    "factor",
    [
        "import matplotlib.pyplot as plt\ntwo = plt.plot([0, 2])[0].get_ydata()[1]\nplt.show()",
        "f, axes = lu.figure(('a', 'b'), ('c', 'd'))\nlu.show(f, 'Mine.')\ntwo = len(f.axes)",
    ],
    ids=["pyplot", "their own figure"],
)
def test_an_answer_that_really_uses_a_plot_earns_its_marks(factor):
    notebook = solved(f"{factor}\ndef double(x): return two * x")
    outcome = outcomes_of(notebook)["9.1"]
    assert (outcome.score, outcome.errors) == (1, [])


def test_a_fault_in_the_given_code_is_not_put_down_to_the_student():
    with pytest.raises(NeedsReview, match="master's code at question 9.1 failed: ZeroDivision"):
        outcomes_of(solved(), with_given("1 / 0"))


@pytest.mark.parametrize(
    "line", ["%matplotlib widget", "%matplotlib qt", "%load_ext absent", "%no_such_magic 1"]
)
def test_a_magic_that_cannot_work_here_costs_no_mark_and_is_noted(line):
    outcome = first(f"{line}\ntwo = 2\ndef double(x): return two * x")
    assert (outcome.score, outcome.errors, outcome.passed_over) == (1, [], [line])


@posix
@pytest.mark.parametrize(
    "code",
    [
        "%matplotlib inline\ntwo = 2",
        "%%time\ntwo = 2",
        "def f(n):\n    r = %time n + 1\n    return r\ntwo = f(1)",
        "n = 2\n!echo {n} > two.txt\ntwo = int(open('two.txt').read())",
        "open('poetry', 'w').write('2')\nr = !cat poetry\ntwo = int(r[0])",
        "lines = !echo 2 /opt/conda/bin\ntwo = int(lines[0][0])",
        "import asyncio\ntwo = await asyncio.sleep(0, 2)",
        "import os, sys\nos.write(1, b'{\"a\": 1}\\n')\ntwo = 2 + len(sys.stdin.read())",
        "from joblib import Parallel, delayed\ntwo = Parallel(2)([delayed(abs)(-2)])[0]",
    ],
)
def test_what_works_in_a_notebook_works_here(code):
    outcome = outcomes_of(
        {"cells": [new_code_cell(code), *solved("double = lambda x: two * x").cells]}
    )["9.1"]
    assert (outcome.score, outcome.errors, outcome.passed_over) == (1, [], [])


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Put imitation package managers first on the PATH, and return the file that they log to."""
    for name in "pip", "pip3", "conda", "mamba", "uv":
        (tmp_path / name).write_text(f"#!/bin/sh\necho {name} >> {tmp_path / 'calls'}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "calls"


@posix
@pytest.mark.parametrize(
    "code",
    [
        "%pip uninstall -y absent",
        "%pip install absent",
        "%conda install -y absent",
        "%mamba remove absent",
        "%uv pip install absent",
        "pip install absent",
        "!pip3 uninstall -y absent",
        "!cd .. && conda install absent",
        "tool = 'conda'\n!{tool} install absent",
        "said = !pip install absent",
        "import sys\n!{sys.executable} -m pip uninstall -y absent",
        "%%bash\ncd ..\npip uninstall -y absent",
        "%%script sh\nconda install absent",
        "%%capture\n!pip install absent",
        "import os\nos.system('pip uninstall -y absent')",
        "import subprocess\nsubprocess.check_call(['uv', 'pip', 'install', 'absent'])",
    ],
)
def test_a_package_manager_is_not_run_and_that_is_noted(code, calls):
    outcome = outcomes_of({"cells": [new_code_cell(code), *solved().cells]})["9.1"]
    assert (outcome.score, outcome.errors) == (1, [])
    assert ["absent" in command for command in outcome.passed_over] == [True]
    assert not calls.exists()


@posix
def test_pip_called_from_a_script_removes_nothing(tmp_path, monkeypatch):
    info = tmp_path / "spare-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: spare\nVersion: 1\n")
    (info / "RECORD").write_text("spare-1.dist-info/METADATA,,\n")
    script = tmp_path / "tidy.sh"
    script.write_text(f"PYTHONPATH={tmp_path} {sys.executable} -m pip uninstall -y spare\n")
    asked = f"import subprocess\nassert subprocess.call(['sh', {str(script)!r}]) != 0"
    assert first(f"{asked}\n{DOUBLE}").errors == []
    assert (info / "METADATA").exists()


def test_what_was_passed_over_is_in_the_gradebook(tmp_path):
    hand_in(tmp_path / "in", "a", solved(f"%matplotlib widget\n%pip uninstall absent\n{DOUBLE}"))
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    row = grades(tmp_path / "out")["a"]
    assert row["score"] == "3"
    assert row["note"] == "not run during grading: %matplotlib widget, %pip uninstall absent"


@pytest.fixture(params=["forked", "started afresh"])
def either_way(request, monkeypatch):
    if request.param == "started afresh":  # as on macOS and Windows
        monkeypatch.setattr(processes, "FORKS", False)
        monkeypatch.setattr(processes, "_idle", processes.defaultdict(list))


@pytest.mark.slow
def test_no_hand_in_sees_what_the_last_one_did(either_way):
    code = """import os, numpy
assert not (hasattr(numpy, "mine") or os.path.exists("mine") or "MINE" in os.environ)
numpy.mine = os.environ["MINE"] = open("mine", "w").name
raise ValueError(os.getpid())"""
    errors = {first(code).errors[0] for _ in range(2)}
    assert [error.partition(":")[0] for error in errors] == ["ValueError"] * 2


@pytest.mark.slow
def test_the_limits_hold(either_way):
    assert first("while True: pass", seconds=1).timed_out
    with pytest.raises(NeedsReview, match="more than 300 MB"):
        first("import time\nheap = b'x' * 4 * 10**8\ntime.sleep(20)", megabytes=300)
    assert first(DOUBLE).score == 1


@pytest.mark.slow
@pytest.mark.parametrize("body", ["print('again')", "try: time.sleep(1)\n  except: pass"])
def test_an_endless_loop_costs_only_its_own_question(body):
    outcomes = outcomes_of(solved(f"import time\nwhile True:\n  {body}"), seconds=3)
    assert [(x.score, x.timed_out, x.review_reason) for x in outcomes.values()] == [
        (0, True, ""),
        (2, False, ""),
    ]


@pytest.mark.slow
@posix
def test_eight_jobs_need_far_fewer_than_256_open_files(tmp_path):
    # Each waits for all the others, so that the eight do run at once.
    meet = f"""import os, time
open(f"{tmp_path}/met/{{os.getpid()}}", "w").close()
while len(os.listdir("{tmp_path}/met")) < 8: time.sleep(0.1)"""
    (tmp_path / "met").mkdir()
    for student in "abcdefgh":
        hand_in(tmp_path / "in", student, solved(f"{meet}\n{DOUBLE}"))
    code = "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128));"
    code += "from lecture_cli.main import main; exit(main())"
    options = ["--out", tmp_path / "out", "--masters", MASTERS, "--jobs", "8", "--timeout", "200"]
    subprocess.run([sys.executable, "-c", code, "grade", tmp_path / "in", *options], check=True)
    rows = [(row["score"], row["note"]) for row in grades(tmp_path / "out").values()]
    assert rows == [("3", "")] * 8
