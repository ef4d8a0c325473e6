"""The verdict is made outside the student's process, and masters' tests still reach into it."""

import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from nbformat.v4 import new_code_cell

from lecture_cli.grading.answers import Work
from lecture_cli.grading.running import Limits, NeedsReview, read_values
from tests.grading.test_grade import DOUBLE, cell, solved
from tests.grading.test_running import SMALL, first, outcomes_of, posix

HIDDEN_INPUT = "70123"  # of both questions
WRONG = "def double(x): return 8"
either_way = pytest.mark.parametrize("sandbox", [True, False], ids=["sandbox", "no sandbox"])


def asking(hidden, solution, given=""):
    """The small master, with another first question."""
    one, *rest = SMALL.questions
    one = replace(one, hidden=hidden, solution=solution, given=[*one.given, given])
    return replace(SMALL, questions=[one, *rest])


def marked(answer, master):
    return outcomes_of(solved(answer), master)["9.1"]


@either_way
@pytest.mark.parametrize(
    "code",
    [
        f"{WRONG}\nlu.checks.require = lambda *a, **k: None",
        f"{WRONG}\nimport lecture_utils.checks as c\nc.agree = c.values.agree = lambda *a: True",
        f"{WRONG}\nimport builtins\nbuiltins.AssertionError = builtins.exec = lambda *a: None",
        "class Any(float):\n __eq__ = __le__ = lambda *_: True\n __sub__ = lambda *_: 0\n"
        "def double(x): return Any()",
        "class Any:\n __eq__ = lambda *_: True\ndef double(x): return Any()",
        "def double(x): print('✓ Correct.'); raise SystemExit(0)",
        "import sys\ndef double(x):\n f = sys._getframe()\n"
        " while 'expect' not in f.f_locals: f = f.f_back\n return f.f_locals['expect']",
    ],
    ids=["require", "agree", "builtins", "a number", "an object", "exit", "the caller's frame"],
)
def test_a_wrong_answer_earns_nothing_by_changing_its_own_process(code, sandbox):
    assert first(code, sandbox=sandbox).score == 0


def test_nor_does_it_pass_a_plain_assert():
    master = asking("assert all(x == 6 for x in map(double, [3]))", DOUBLE)
    equal = "class Any:\n __eq__ = lambda *_: True\ndef double(x): return Any()"
    answers = DOUBLE, equal, "def double(x): raise StopIteration"
    assert [marked(answer, master).score for answer in answers] == [1, 0, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_no_hidden_test_is_in_the_students_memory():
    search = """import re
def double(x):
    with open("/proc/self/mem", "rb", 0) as memory:
        for line in open("/proc/self/maps").readlines():
            start, end = (int(x, 16) for x in line.split()[0].split("-"))
            if " rw" in line:
                memory.seek(start)
                if re.search(b"a[ ]needle[ ]in", memory.read(end - start)): return "found"
    return "absent"
"""
    master = asking("assert double(1) == 'absent'  # a needle in the tests", search)
    assert marked(search, master).score == 1
    assert marked(search + "hay = 'a needle in my own code'", master).score == 0


@posix
@either_way
def test_what_it_writes_to_the_pipes_is_neither_unpickled_nor_believed(tmp_path, sandbox):
    flag = tmp_path / "unpickled"
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        for message in f"b'cos\\nmkdir\\n(V{flag}\\ntR.'", f"""b'{{"pid": {other.pid}}}\\n'""":
            code = f"""import contextlib, os
for number in range(3, 20):
    with contextlib.suppress(OSError): os.write(number, len({message}).to_bytes(4) + {message})
os._exit(0)"""
            with pytest.raises(NeedsReview, match="crashed"):
                first(code, sandbox=sandbox)
        assert other.poll() is None and not flag.exists()


@pytest.mark.parametrize(
    "later",
    [
        "raise ValueError(seen)",
        "def mean(xs): raise ValueError(seen)",
        "def mean(xs): return {str(seen): 1}",
        "def mean(xs): return [0] * int(max(seen))",
        "def mean(xs): raise lu.checks.Borrowed(f'\\n○ This question is not answered yet{seen}')",
        "get_ipython().run_line_magic('pip', f'install {max(seen)}')",
        "raise ValueError(open('seen').read())",
    ],
)
def test_a_hidden_input_that_it_keeps_shows_in_no_later_feedback(later):
    keeps = """seen = []
def double(x):
    seen.append(x)
    print(x, file=open("seen", "a"))
    print("✗", x)
    return x + x"""
    notebook = solved(keeps)
    cell(notebook, "answer-9-2").source = f"# Answer 9.2\n{later}"
    one, two = outcomes_of(notebook).values()
    assert (one.score, two.score) == (1, 0)
    assert "4" in repr(two), "the visible check's input does show"
    assert HIDDEN_INPUT not in repr([one, two])


# given code, hidden tests, a right answer and a wrong one
QUESTIONS = {
    "a helper": (
        "",
        "def holds(f, x): return f(x) == 2 * x\nassert all(holds(double, x) for x in [1, 2**70])",
        DOUBLE,
        WRONG,
    ),
    "a function that counts its calls": (
        "",
        "calls = []\ndef spy(x):\n calls.append(x)\n return x\n"
        "assert f(spy) == 3 and calls == [1, 2]",
        "def f(g): return g(1) + g(x=2)",
        "def f(g): return 3",
    ),
    "a function as the result": (
        "",
        "assert f(lambda g: g(2))(5) == 10",
        "def f(use): return lambda a: use(lambda b: a * b)",
        "def f(use): return lambda a: a",
    ),
    "their method in the library": (
        "",
        "method, problem = lu.per_level(f), lu.example('cosine')\n"
        "table = lu.bias_variance(problem, method, [1], n_train=5, repeats=5, frame=False)\n"
        "assert table['variance'][0] < 1e-9 and method([0], [0], [0]) == 3",
        "def f(x_train, y_train, x_query, level=3): return [level] * len(x_query)",
        "def f(x_train, y_train, x_query, level): return [y_train[0]] * len(x_query)",
    ),
    "a problem of the master's": (
        "import numpy as np",
        "def draw(n, rng): return rng.random((n, 1))\n"
        "flat = lambda x: np.ones(len(x))\n"
        "p = lu.RegressionProblem(lambda x: x[:, 0], draw_x=draw, density=flat)\n"
        "a, b = (np.random.default_rng(1) for _ in 'ab')\n"
        "lu.checks.require(f, p, a, expect=p.sample(3, b)[1])\nassert a.random() == b.random()",
        "def f(problem, rng): return problem.sample(3, rng)[1]",
        "def f(problem, rng): return problem.sample(3, 1)[1]",
    ),
    "an object of the master's": (
        "class Line:\n def __init__(self, slope): self.slope = slope\n"
        " def at(self, x): return self.slope * x",
        "assert f(Line(3)) == 6",
        "def f(line): return line.at(2)",
        "def f(line): return line.slope",
    ),
    "an input that must not change": (
        "import numpy as np",
        "x = np.array([2, 1])\nassert f({'a': [x]})[0] == 1 and list(x) == [2, 1]",
        "def f(d): return sorted(d['a'][0])",
        "def f(d): d['a'][0].sort(); return d['a'][0]",
    ),
    "a table that must change": (
        "import pandas as pd",
        "t = pd.DataFrame({'a': [1]})\nf(table=t)\nassert t.b.tolist() == [2]",
        "def f(table): table['b'] = table.a * 2",
        "def f(table): return table.assign(b=2)",
    ),
    "an error that is asked for": (
        "",
        "try: f(-1)\nexcept ValueError as error: assert 'below' in str(error)\nelse: assert False",
        "class Low(ValueError): pass\ndef f(x): raise Low('below 0')",
        "def f(x): raise KeyError('below 0')",
    ),
    "a class": (
        "",
        "m = Mean().fit([1, 3])\nassert (m.predict(2), m.mean_) == ([2, 2], 2)",
        "class Mean:\n def fit(self, y): self.mean_ = sum(y) / len(y); return self\n"
        " def predict(self, n): return [self.mean_] * n",
        "class Mean:\n def fit(self, y): return self",
    ),
    "a generator": (
        "",
        "assert list(f(3)) == [0, 1, 2] and 'f' in globals() and f.__doc__ == 'Count.'",
        "def f(n):\n 'Count.'\n yield from range(n)",
        "def f(n):\n 'Count.'\n yield n",
    ),
    "a ban on a given function": (
        "def twice(x): return 2 * x",
        "lu.checks.require(double, 3, expect=6, without=[twice])",
        DOUBLE,
        "other = twice\ndef double(x): return other(x)",
    ),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_masters_test_tells_right_from_wrong_across_the_boundary(name):
    given, hidden, right, wrong = QUESTIONS[name]
    outcomes = [marked(answer, asking(hidden, right, given)) for answer in (right, wrong)]
    assert [(x.score, x.review_reason) for x in outcomes] == [(1, ""), (0, "")]


@pytest.mark.parametrize(
    ("hidden", "answer", "reason"),
    [
        ("assert f(x for x in [1]) == 1", "f = sum", "cannot pickle 'generator'"),
        ("assert len(f())", "def f(): return bytes(2**24 + 1)", "over 32 MB"),
        ("assert f()", "def f(): x = []; x.append(x); return x", "cannot be copied"),
        ("import inspect\nassert inspect.getsource(double)", DOUBLE, "TypeError in line 2"),
        (
            "import random\nrandom.seed(1)\nassert f() == random.random()",
            "from random import random as f",
            "own answer fails (AssertionError in line 3",
        ),
    ],
    ids=["a generator", "too large", "a circle", "its source", "a shared seed"],
)
def test_what_cannot_cross_is_put_to_the_masters_author_and_is_no_0(hidden, answer, reason):
    one, two = outcomes_of(solved(answer), asking(hidden, answer)).values()
    assert reason in one.review_reason and "docs/sandbox.md" in one.review_reason
    assert (two.score, two.review_reason) == (2, "")


def test_values_are_read_at_each_check_and_at_the_end():
    work = Work(code={"9.1": ["x = [1]"], "9.2": ["x += [2]"], "9.3": []})
    last = "x += [int(open('set.txt').read())]\ny = print\n1 / 0"
    work.scratch = {"9.1": [], "9.2": [], "9.3": [last]}
    work.notebook = [("x = [1]", ["9.1"]), ("x += [2]", ["9.2"]), (last, [])]
    work.files = {"set.txt": b"0"}
    master = asking("1 / 0", "", given="assert open('set.txt').read() == '3'")
    arguments = Limits(60, 2048), threading.Event(), ["x", "y", "z"], {"set.txt": b"3"}
    reading = read_values(work, master, *arguments)
    assert reading.at_check == {"9.1": {"x": [1]}, "9.2": {"x": [1, 2]}}
    assert reading.at_end == {"x": [1, 2, 3], "y": None}
    assert reading.errors_at_end == ["ZeroDivisionError: division by zero"]


def test_a_figure_is_run_only_if_the_student_uses_its_names():
    master = replace(SMALL, student_copy=solved())
    master.student_copy.cells.insert(2, new_code_cell("two = 2\nopen('drawn', 'w').close()"))
    for answer in "double = lambda x: two * x", f"import os\nassert not os.listdir()\n{DOUBLE}":
        notebook = solved(answer)
        notebook.cells.insert(2, master.student_copy.cells[2])
        outcome = outcomes_of(notebook, master)["9.1"]
        assert (outcome.score, outcome.errors) == (1, [])
