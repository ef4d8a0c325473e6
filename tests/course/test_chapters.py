"""What holds for every chapter. nbval compares their outputs; this file does the rest."""

import json
import re
import statistics
from pathlib import Path
from types import SimpleNamespace

import nbformat
import pytest

from tests.course import rerun
from tests.explorers import playing

TESTS = Path(__file__).parent
CHAPTERS = sorted((TESTS.parents[1] / "notebooks").glob("*.ipynb"))
every_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


@pytest.fixture(scope="module", params=CHAPTERS, ids=lambda path: path.stem)
def after_run_all(request, tmp_path_factory):
    """One kernel serves all the tests of a chapter."""
    notebook = nbformat.read(request.param, as_version=4)
    folder = tmp_path_factory.mktemp("chapter")
    with rerun.session(notebook, folder) as kernel:
        kernel.run(f"import sys; sys.path.append({str(TESTS)!r}); import sweep as _sweep")
        kernel.run("_sweep.watch()")
        sources = rerun.code_of(notebook)
        outputs = [kernel.run(source) for source in sources]
        assert [o["error"] for cell in outputs for o in cell if "error" in o] == []
        kernel.run("_sweep.stop_watching()")
        yield SimpleNamespace(kernel=kernel, sources=sources, outputs=outputs, folder=folder)


@pytest.mark.slow
def test_every_control_works_at_both_ends(after_run_all):
    assert after_run_all.kernel.run("_sweep.sweep()") == []


@pytest.fixture
def exported(after_run_all):
    assert after_run_all.kernel.run("_sweep.export('explorers.json')") == []
    explorers = json.loads((after_run_all.folder / "explorers.json").read_text())
    assert explorers
    return explorers


@pytest.mark.slow
def test_the_browser_draws_what_matplotlib_does(exported, chromium):
    with chromium.new_page() as page:
        playing.load_player(page)
        for explorer in exported:
            playing.assert_matches_matplotlib(page, **explorer)


@pytest.mark.slow
def test_any_cell_run_again_gives_the_same_output(after_run_all):
    faults = after_run_all.kernel.cells_that_change(after_run_all.sources, after_run_all.outputs)
    assert not faults, "\n\n".join(faults)


@every_chapter
def test_visible_cells_are_short_and_folded_ones_say_what_they_are(path):
    code = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    folded = [cell for cell in code if cell.metadata.get("jupyter", {}).get("source_hidden")]
    lengths = [len(cell.source.splitlines()) for cell in code if cell not in folded]
    assert statistics.median(lengths) <= 6 and max(lengths) <= 15, lengths
    assert [cell.source for cell in folded if not cell.source.startswith("# ")] == []


@every_chapter
def test_stored_chapter_shows_figures_and_no_widget(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    outputs = [output for cell in code for output in cell.outputs]
    # nbval silently passes over a cell that has no execution count.
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert not any(output.get("name") == "stderr" for output in outputs)
    assert "vnd.jupyter.widget" not in json.dumps(notebook)
    tags = {tag for cell in code for tag in cell.metadata.get("tags", [])}
    assert tags <= {"lecture"} and not any("NBVAL" in cell.source for cell in code)
    assert path.stat().st_size < 3e6


@every_chapter
def test_links_lead_somewhere(path):
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\((?!https?:)([^)#]+\.\w+)\)", prose)
    assert links
    assert [link for link in links if not (path.parent / link).exists()] == []
    if path != CHAPTERS[0]:
        assert f"exercises/{path.name}" in "".join(cell.source for cell in cells[-3:])
