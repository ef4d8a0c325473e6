"""The students' bundle, as `lecture release` writes it and the website offers it."""

from lecture_cli.bundle.wheel import student_wheel

README = """\
# Measuring performance in statistical learning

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

Read the chapters in order. Each has a notebook of the same name in `exercises/`: that is the one
to fill in and hand in.
"""


def library_and_readme(course: dict[str, bytes]) -> dict[str, bytes]:
    """Return what a bundle holds besides the course. `lecture start` restores from `course`."""
    wheel, content = student_wheel(course)
    return {wheel: content, "README.md": README.format(wheel=wheel).encode()}
