"""Run the course's own notebooks in a kernel, in a folder that is laid out as a student's is."""

import tempfile
import threading
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from jupyter_client.provisioning import KernelProvisionerBase
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from lecture_cli.output_folder import write_tree
from lecture_utils.datasets import COURSE_FILE

PACKAGES = "matplotlib", "numpy", "pandas", "scikit-learn", "scipy", "seaborn"
Provision = Callable[..., KernelProvisionerBase]  # such as a class of them


def package_versions() -> bytes:
    """Those on which a notebook's outputs may depend."""
    return " ".join(map(version, PACKAGES)).encode()


def run_cells(
    name: str,
    sources: list[str],
    data: dict[str, bytes],
    stop: threading.Event | None = None,
    provision: Provision | None = None,
) -> NotebookNode:
    """Run the code of the notebook `name`. `data` holds the tables, by their paths.

    Setting `stop` kills the kernel, for a caller in another thread, which no Ctrl-C reaches.
    """
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, sources)])
    # With no folder of kernels to look in, "python3" is this very Python.
    kernel = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if provision:
        kernel.provisioner = provision(parent=kernel, kernel_spec=kernel.kernel_spec)
    client = NotebookClient(notebook, kernel, coalesce_streams=True, shutdown_kernel="immediate")
    client.extra_arguments = ["--log-level=ERROR"]  # its notices would bury the progress
    if stop:
        threading.Thread(target=_kill_at, args=(stop, kernel), daemon=True).start()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as course:
        write_tree(Path(course), data | {COURSE_FILE: b""})  # so that `load_dataset` looks here
        here = Path(course, name).parent
        here.mkdir(exist_ok=True)
        try:
            client.execute(cwd=here, cleanup_kc=True)
        except CellExecutionError as error:
            failed = [cell for cell in notebook.cells if cell.execution_count][-1]
            raise ValueError(
                f"{name} stopped in the cell that starts {failed.source.splitlines()[0]!r}, with "
                f"{error.ename}: {error.evalue}"
            ) from None
        except DeadKernelError:
            raise ValueError(f"The kernel of {name} died.") from None
    return notebook


def _kill_at(stop: threading.Event, kernel: AsyncKernelManager) -> None:
    stop.wait()
    if process := getattr(kernel.provisioner, "process", None):
        process.kill()
