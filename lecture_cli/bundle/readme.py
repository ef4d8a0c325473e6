"""The README of the students' bundle, with the wheel that it names."""

from lecture_cli.bundle.wheel import student_wheel
from lecture_cli.course import Course, as_markdown

STEPS = """\
You need Python 3.11 or later. Open a terminal in this folder.

On macOS or Linux:

```sh
python3 -m venv .venv
.venv/bin/python -m pip install {wheel}
.venv/bin/lecture start .
```

On Windows, use the Command Prompt: type `cmd` in this folder's address bar. The packages go in your
home folder, since in a deeper one their paths may pass Windows' limit of 260 characters.

```bat
python -m venv "%USERPROFILE%\\lecture-env"
"%USERPROFILE%\\lecture-env\\Scripts\\python" -m pip install {wheel}
"%USERPROFILE%\\lecture-env\\Scripts\\lecture" start .
```

If the first line finds no Python, or opens the Microsoft Store, try `py` in place of `python`.

The `.whl` file is the course's own library, `lecture_utils`; pip downloads the rest. The last line
opens JupyterLab, and is the only one that you need next time. It also restores any notebook that
you delete or rename, and never overwrites your work. If you are given a new bundle, run the line
with `pip` again, with the name of its `.whl` file.
"""


def library_and_readme(files: dict[str, bytes], course: Course) -> dict[str, bytes]:
    """Return what a bundle holds besides `files`, from which `lecture start` restores."""
    wheel, content = student_wheel(files)
    head = [f"# {as_markdown(course.title)}", as_markdown(course.author)]
    parts = [*head, STEPS.format(wheel=wheel).strip(), *_what_to_do(files, course)]
    return {wheel: content, "README.md": ("\n\n".join(filter(None, parts)) + "\n").encode()}


def _what_to_do(files: dict[str, bytes], course: Course) -> list[str]:
    chapters = [name for name in files if name.endswith(".ipynb") and "/" not in name]
    parts = ["Read the chapters in this order:", _listed(chapters)]
    if not course.assignments:
        return [*parts, "In `exercises/` are the notebooks to fill in and hand in."]
    assignments = [f"exercises/{name}.ipynb" for name in course.assignments]
    parts += ["These are the assignments to fill in and hand in:", _listed(assignments)]
    return [*parts, "The other notebooks in `exercises/` are for practice."]


def _listed(names: list[str]) -> str:
    return "\n".join(f"- `{name}`" for name in names)
