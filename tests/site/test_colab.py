"""The site's notebooks, in a new environment that has Colab's ipywidgets and ipykernel."""

import csv
import json
import os
import shutil
import venv

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

from lecture_cli.course import read_course
from lecture_cli.main import main
from lecture_cli.masters import load_master
from lecture_cli.output_folder import write_tree
from lecture_cli.site.downloads import downloads, site_address
from lecture_cli.site.outputs import WIDGET, WIDGET_STATE
from lecture_cli.start.course_folder import course_files
from tests.bundle.test_wheel import ROOT, run
from tools.static_host import hosted

pytestmark = pytest.mark.install
COLAB = {"ipywidgets==7.7.1", "ipykernel==6.17.1", "ipython==7.34.0"}


class Colab:
    def __init__(self, home):
        self.home, self.site = home, home / "host" / "course"
        venv.create(home / "env", with_pip=True)
        self.python = home / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
        run(self.python, "-m", "pip", "install", "--no-compile", *COLAB)
        self.at_first = self.installed()
        argv = [str(self.python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec = json.dumps({"argv": argv, "display_name": "Colab", "language": "python"})
        write_tree(home, {"kernels/colab/kernel.json": spec.encode()})

    def installed(self):
        return set(run(self.python, "-m", "pip", "list", "--format=freeze").split())

    def download(self, name):
        return nbformat.read(self.site / "notebooks" / name, 4)

    def run_all(self, notebook):
        """Run it with no other file of the course beside it. An error in a cell is raised."""
        specs = KernelSpecManager(kernel_dirs=[str(self.home / "kernels")])
        kernel = AsyncKernelManager(kernel_name="colab", kernel_spec_manager=specs)
        environment = os.environ | {"IPYTHONDIR": str(self.home / "ipython"), "PYTHONPATH": ""}
        client = NotebookClient(notebook, kernel)
        return client.execute(cwd=self.home, env=environment, cleanup_kc=True)


@pytest.fixture(scope="module")
def colab(tmp_path_factory):
    colab = Colab(tmp_path_factory.mktemp("colab"))
    course = {name.as_posix(): path.read_bytes() for name, path in course_files().items()}
    with hosted(colab.site) as address:
        write_tree(colab.site, downloads(course, site_address(address, None), None, read_course()))
        colab.first_chapter = colab.run_all(colab.download("01-knn.ipynb"))
    yield colab  # with the site gone, since nothing more should be fetched
    shutil.rmtree(colab.home / "env")


def test_the_first_cell_installs_the_library_and_spares_colabs_jupyter(colab):
    assert COLAB <= colab.at_first < colab.installed()
    assert any(line.startswith("lecture") for line in colab.installed() - colab.at_first)


def test_the_chapter_goes_on_in_the_same_kernel_and_shows_its_explorers(colab):
    chapter = colab.first_chapter
    outputs = [output for cell in chapter.cells for output in cell.get("outputs", [])]
    views = [output.data[WIDGET] for output in outputs if WIDGET in output.get("data", {})]
    assert len(views) >= sum("@lu.explorer" in cell.source for cell in chapter.cells) > 0
    models = chapter.metadata.widgets[WIDGET_STATE]["state"]
    assert all(view["model_id"] in models for view in views)


# What the page sends: that of ipywidgets 7, and that of 8, which Colab loads for an explorer.
UPLOADS = {
    7: """{"state": {"metadata": [about], "data": [None], "_counter": count},
        "buffer_paths": [["data", 0]]}""",
    8: """{"state": {"value": [about], "error": ""}, "buffer_paths": [["value", 0, "content"]]}""",
}


@pytest.mark.parametrize("page", UPLOADS)
def test_a_progress_bar_and_the_form_work(colab, page):
    code = f"""import lecture_utils as lu
from lecture_utils.own_data.form import TableForm

form = TableForm("diabetes")
form.bundled.value = "penguins"
for count, rows in enumerate([50, 300], start=1):
    table = lu.load_dataset("diabetes")[:rows].to_csv(index=False).encode()
    about = {{"name": "mine.csv", "type": "text/csv", "size": len(table), "last_modified": 0}}
    data = {{"method": "update"}} | {UPLOADS[page]}
    form.upload.comm.handle_msg({{"content": {{"data": data}}, "buffers": [memoryview(table)]}})
    assert f"mine.csv: {{rows}} rows" in form.message.value
explorer = form.run()
explorer.controls["k"].value = 7
sum(lu.progress_bar(range(4))), "mine.csv" in form.message.value, explorer._player.indices"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    assert colab.run_all(notebook).cells[0].outputs[-1].data["text/plain"] == "(6, True, [6])"


def test_an_exercise_done_there_is_graded_like_any_other(colab, tmp_path):
    master = load_master(ROOT / "instructor" / "01-knn.ipynb")
    coded = {q.answer.metadata.nbgrader.grade_id: q.solution for q in master.questions if q.check}
    exercise = colab.download("exercises/01-knn.ipynb")
    for cell in exercise.cells:
        cell.source = coded.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    colab.run_all(exercise)
    assert not exercise.cells[0].outputs  # the library was there already
    usual = nbformat.v4.new_notebook(cells=exercise.cells[1:])
    for student, notebook in ("colab", exercise), ("usual", usual):
        write_tree(tmp_path, {f"in/{student}/01-knn.ipynb": nbformat.writes(notebook).encode()})
    grade = ["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out"), "--timeout", "120"]
    assert main(grade) == 0
    with (tmp_path / "out" / "grades.csv").open(encoding="utf-8-sig") as stream:
        rows = {row.pop("student"): row for row in csv.DictReader(stream)}
    assert rows["colab"] == rows["usual"]
    assert float(rows["colab"]["score"]) == sum(q.points for q in master.questions if q.check)
