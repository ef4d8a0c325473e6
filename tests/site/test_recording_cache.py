"""Builds on one machine share the cache of recordings."""

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from lecture_cli.site.run_notebooks import run_notebooks


def notebook(code):
    return nbformat.writes(new_notebook(cells=[new_code_cell(code)])).encode()


@pytest.mark.slow
def test_a_build_outlasts_another_that_replaces_its_recordings(tmp_path):
    files = {"a.ipynb": notebook("print('kept')")}
    run_notebooks(files, tmp_path)
    (stored,) = tmp_path.glob("a.ipynb/*.json")
    files["b.ipynb"] = notebook(f"import os; os.remove({str(stored)!r})")
    (cell,) = run_notebooks(files, tmp_path)["a.ipynb"].cells
    assert (cell.outputs[0].text, stored.exists()) == ("kept\n", False)
