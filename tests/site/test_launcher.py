"""A notebook cannot tell a forked kernel from an ordinary one, and none outlives the build."""

import json
import time

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lecture_cli.kernels import run_cells
from lecture_cli.site import launcher
from lecture_cli.site.run_notebooks import run_notebooks

pytestmark = pytest.mark.slow
CELLS = [
    "import os, pandas as pd\nprint(os.listdir(), 'left_over' in vars(pd))\npd.left_over = 1",
    "pd.DataFrame([range(30)])",
    "import matplotlib.pyplot as plt\nplt.plot([0, 1]);",
    "open('mine.py', 'w').write('x = 7')\nimport mine\nmine.x",
]


def test_a_notebook_gives_the_same_outputs_in_any_kernel(monkeypatch):
    def outputs(provision):
        cells = run_cells("a.ipynb", CELLS, {}, provision=provision).cells
        return [cell.outputs for cell in cells]

    with launcher.launcher() as provision:
        first, second = outputs(provision), outputs(provision)
    monkeypatch.setattr(launcher, "FORKS", False)
    with launcher.launcher() as provision:
        assert first == second == outputs(provision)
    assert "image/png" in first[2][0].data


def test_a_kernel_that_dies_is_named_and_stops_the_others(tmp_path, monkeypatch):
    pid = tmp_path / "pid"
    start = f"import os, pathlib, time\npid = pathlib.Path({str(pid)!r})\n"
    code = {
        "long.ipynb": start + "pid.write_text(str(os.getpid()))\ntime.sleep(900)",
        "dies.ipynb": start + "while not pid.exists(): time.sleep(0.1)\ntime.sleep(1)\nos._exit(1)",
    }
    files = {
        x: nbformat.writes(new_notebook(cells=[new_code_cell(code[x])])).encode() for x in code
    }
    monkeypatch.setattr("lecture_cli.site.run_notebooks.cpu_count", lambda: 2)
    started = time.monotonic()
    with pytest.raises(ValueError, match="kernel of dies.ipynb died"):
        run_notebooks(files, tmp_path / "cache")
    assert time.monotonic() - started < 900
    assert not psutil.pid_exists(json.loads(pid.read_text()))
