"""Facts that stand in two files, and have to agree."""

import json
import re
import tomllib
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_pip_and_conda_install_the_same_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    environment = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))
    *from_conda, from_pip = environment["dependencies"]
    # conda-forge calls a package without its optional extras NAME-base.
    listed = [requirement.replace("-base>", ">") for requirement in from_conda]
    needed = [x for x in project["dependencies"] if not x.startswith("math-core")]  # only on PyPI
    *only_on_pypi, course = from_pip["pip"]
    assert sorted(listed + only_on_pypi) == sorted(
        [f"python{project['requires-python']}", "pip", *needed]
    )
    assert course == "."


def test_the_linters_are_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    pinned = {x.split("==")[0] for x in project["optional-dependencies"]["dev"] if "==" in x}
    assert {"mypy", "ruff"} <= pinned
    versions = json.loads((ROOT / "package.json").read_text())["devDependencies"].values()
    assert all(re.fullmatch(r"[\d.]+", version) for version in versions)
