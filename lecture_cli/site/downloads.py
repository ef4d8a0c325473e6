"""What the site offers to take away: the notebooks, the bundle, and what Colab and Binder need."""

import json
import re
from copy import deepcopy
from io import BytesIO
from urllib.parse import quote, urlsplit
from zipfile import ZipFile

import nbformat
from nbformat import NotebookNode

from lecture_cli.bundle.readme import STEPS, library_and_readme
from lecture_cli.bundle.wheel import student_wheel
from lecture_cli.course import Course
from lecture_cli.files import zipped
from lecture_cli.site.pictures import with_palette
from lecture_cli.site.templating import TEMPLATES

BUNDLE = "course.zip"
# The wheel's name changes with its content, so a notebook that a student keeps cannot hold it.
POINTER = "library.txt"
SET_UP = """\
# Installs the course's library if it is missing, as it is on Colab.
import importlib.util

if importlib.util.find_spec("lecture_utils") is None:
    %pip install --quiet --requirement {address}{pointer}
    importlib.invalidate_caches()"""


def site_address(url: str | None, repo: str | None) -> str | None:
    """Return where the site's files can be fetched, ending in a slash."""
    if repo is not None and not re.fullmatch(r"[\w-]+/[\w.-]+", repo, re.ASCII):
        raise ValueError(f"--repo {repo!r} will not do. Give it as OWNER/NAME, as on GitHub.")
    if url is None:
        return repo and f"https://raw.githubusercontent.com/{repo}/HEAD/"
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc or re.search("[?#@]", url):
        raise ValueError(
            f"--url {url!r} will not do. Give the address of the site's folder, "
            "as in https://example.org/course/"
        )
    # The set-up cell hands this to a shell, so nothing that means something there may stay.
    return quote(url.removesuffix("index.html").rstrip("/"), safe=":/%") + "/"


def downloads(
    course: dict[str, bytes], address: str | None, repo: str | None, declared: Course
) -> dict[str, bytes]:
    files = {f"notebooks/{name}": content for name, content in course.items()}
    packed = dict(course)
    for name in (name for name in course if name.endswith(".ipynb")):
        notebook = nbformat.v4.upgrade(nbformat.reads(course[name].decode(), as_version=4))
        # Pictures are most of a notebook, so a download has one copy of each, and the bundle none.
        for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
            if "image/png" in output.get("data", {}):
                output.data.pop("text/html", None)
                output.data["image/png"] = with_palette(output.data["image/png"])
        packed[name] = _as_file(_without_outputs(notebook))
        # For download.js, on a page that is opened from a disk.
        script = f"document.currentScript.notebook = {json.dumps(packed[name].decode())};\n"
        files[f"notebooks/{name}.js"] = script.encode()
        if address:
            source = SET_UP.format(address=address, pointer=POINTER)
            notebook.cells.insert(0, nbformat.v4.new_code_cell(source, id="install-the-library"))
        files[f"notebooks/{name}"] = _as_file(notebook)
    files[BUNDLE] = zipped(packed | library_and_readme(packed, declared))
    if address:
        wheel, content = student_wheel(packed, hosted=True)
        files |= {wheel: content, POINTER: f"{address}{quote(wheel)}\n".encode()}
    if repo:
        files |= {"requirements.txt": f"./{wheel}\n".encode(), "runtime.txt": b"python-3.11\n"}
    return files


def install_page(offered: dict[str, bytes]) -> bytes:
    """Return the page about the bundle, whose steps are those of its own README."""
    readme = ZipFile(BytesIO(offered[BUNDLE])).read("README.md").decode()
    steps = readme[readme.rindex(STEPS.partition("\n")[0]) :].replace(
        "this folder", "the unzipped folder"
    )
    size = max(round(len(offered[BUNDLE]) / 1e6), 1)
    page = TEMPLATES.get_template("install.md")
    return page.render(bundle=BUNDLE, megabytes=size, steps=steps).encode()


def _without_outputs(notebook: NotebookNode) -> NotebookNode:
    blank = deepcopy(notebook)
    for cell in blank.cells:
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    return blank


def _as_file(notebook: NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()
