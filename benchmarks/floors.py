"""Times of whole notebooks, and their unit: the floor, the least that any chapter costs."""

import statistics
from datetime import datetime
from pathlib import Path

import nbformat
from nbclient import NotebookClient

FLOOR = """\
import ipywidgets, matplotlib.pyplot as plt, numpy, pandas, seaborn
plt.plot([0, 1], [0, 1])
plt.show()
"""


def time_cells(notebook: nbformat.NotebookNode, folder: Path) -> list[tuple[float, str]]:
    """Run a notebook in a new kernel, and return the seconds and the source of each code cell."""
    NotebookClient(
        notebook, kernel_name="python3", resources={"metadata": {"path": folder}}
    ).execute()
    ran = [cell for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()]
    return [(_busy_seconds(cell.metadata.execution), cell.source) for cell in ran]


def _busy_seconds(times: dict[str, str]) -> float:
    start, end = (datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle"))
    return (end - start).total_seconds()


def floor_seconds(rounds: int = 3) -> float:
    """Return one floor: the median time of a new kernel to import the libraries and draw a line."""

    def once() -> float:
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(FLOOR)])
        return time_cells(notebook, Path.cwd())[0][0]

    return statistics.median(once() for _ in range(rounds))
