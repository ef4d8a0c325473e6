"""A hand-in's process: what it may run, what it is spared, and what it cannot leave behind."""

import json
import subprocess
import sys
import threading

import pytest
from nbformat.v4 import new_code_cell

from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.running import Limits, NeedsReview, run
from lecture_cli.masters import load_master
from lecture_cli.sandbox import launch
from tests.grading.test_grade import DOUBLE, MASTERS, grade, grades, hand_in, solved

SMALL = load_master(MASTERS / "09-small.ipynb")
KNN = load_master(MASTERS.parents[2] / "instructor" / "01-knn.ipynb")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")


def outcomes_of(notebook, master=SMALL, seconds=60, megabytes=2048, sandbox=True):
    work = find_work(read_cells(json.dumps(notebook).encode()), master)
    return run(work, master, Limits(seconds, megabytes, sandbox=sandbox), threading.Event())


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
        "import shutil\nopen('a', 'w').write('2')\ntwo = int(*open(shutil.copy2('a', '../b')))",
        "import tempfile\nwith tempfile.TemporaryFile() as f: two = f.write(b'ab')",
        "import sys\nr = !{sys.executable} -c 'import lecture_utils.knn'\ntwo = 2 + len(r)",
        "import pandas as pd\npd.Series([2]).to_excel('a.xlsx')\n"
        "two = pd.read_excel('a.xlsx')[0][0]",
        "import pandas as pd\ntwo = pd.read_csv('../data/penguins.csv').sex.nunique()",
        "import lecture_utils as lu\ntwo = lu.load_dataset('penguins').sex.nunique()",
        "from scipy import optimize\ntwo = round(optimize.brentq(lambda x: x - 2, 0, 5))",
        "from sklearn.ensemble import RandomForestRegressor as Forest\n"
        "from sklearn.model_selection import cross_val_predict as predict\n"
        "two = predict(Forest(3, n_jobs=2), [[0]] * 9, [2] * 9, n_jobs=2)[0]",
        "import seaborn as sns\nsns.histplot([1]).figure.savefig('a.png')\ntwo = 2",
        "from joblib import Parallel, delayed\ntwo = Parallel(2)([delayed(abs)(-2)])[0]",
    ],
)
def test_what_works_in_a_notebook_works_here(code):
    outcome = outcomes_of(
        {"cells": [new_code_cell(code), *solved("double = lambda x: two * x").cells]}
    )["9.1"]
    assert (outcome.score, outcome.errors, outcome.passed_over) == (1, [], [])


@posix
def test_a_shell_cell_can_use_the_home_folder():
    cells = [new_code_cell("%%bash\necho 2 > ~/two\ncp ~/two two.txt")]
    cells += solved("two = int(open('two.txt').read())\ndouble = lambda x: two * x").cells
    assert outcomes_of({"cells": cells})["9.1"].score == 1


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
def test_a_package_manager_is_not_run_and_that_is_noted(code):
    outcome = outcomes_of({"cells": [new_code_cell(code), *solved().cells]})["9.1"]
    assert (outcome.score, outcome.errors) == (1, [])
    assert ["absent" in command for command in outcome.passed_over] == [True]


def test_what_was_passed_over_is_in_the_gradebook(tmp_path):
    hand_in(tmp_path / "in", "a", solved(f"%matplotlib widget\n%pip uninstall absent\n{DOUBLE}"))
    assert grade(tmp_path / "in", tmp_path / "out") == 0
    row = grades(tmp_path / "out")["a"]
    assert row["score"] == "3"
    assert row["note"] == "not run during grading: %matplotlib widget, %pip uninstall absent"


@pytest.fixture(params=["forked", "started afresh"])
def either_way(request, monkeypatch):
    if request.param == "started afresh":  # as on macOS and Windows
        monkeypatch.setattr(launch, "FORKS", False)
        launch.dismiss_idle()
    yield
    launch.dismiss_idle()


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
    options += ["--no-sandbox"]  # or they could not meet
    subprocess.run([sys.executable, "-c", code, "grade", tmp_path / "in", *options], check=True)
    rows = [(row["score"], row["note"]) for row in grades(tmp_path / "out").values()]
    assert rows == [("3", "")] * 8
