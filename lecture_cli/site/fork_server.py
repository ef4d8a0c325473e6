"""A process that imports what every notebook needs once, and forks a new kernel for each.

It reads a line of JSON for each kernel, and answers with a line that holds the process's id.
"""

import gc
import json
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module

import numpy as np
import pandas as pd
from ipykernel.kernelapp import launch_new_instance

COMMON = "lecture_cli.site.recorder", "lecture_utils.plots", "scipy.spatial", "scipy.special"


def main() -> None:
    for name in COMMON:
        import_module(name)
    pd.set_option("display.max_columns", 20)  # what pandas chooses if a kernel imports it
    gc.freeze()  # or each kernel would search all of this for garbage, again and again
    kernels = []
    for line in sys.stdin:
        if not (pid := os.fork()):
            return _be_a_kernel(**json.loads(line))
        kernels.append(pid)
        print(pid, flush=True)
    # The build is over, or was killed. No kernel is waited for sooner, so these ids are still ours.
    for pid in kernels:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def _be_a_kernel(arguments: list[str], folder: str) -> None:
    os.setsid()  # so that whatever it starts is killed with it
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.chdir(folder)
    np.random.seed()  # noqa: NPY002  Or every notebook would draw the same unseeded numbers.
    launch_new_instance(arguments, parent_handle=os.getppid())
