"""Imports run one way in both packages, and no module changes another's names."""

import ast
import inspect
import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from os.path import commonprefix
from pathlib import Path

import pytest

import lecture_utils as lu

ROOT = Path(__file__).parents[1]
FILES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for package in ("lecture_utils", "lecture_cli")
    for path in sorted((ROOT / package).rglob("*.py"))
}


def imports(module):
    """Yield the dotted path of all that a module imports, inside its functions too."""
    path = FILES[module]
    package = module if path.name == "__init__.py" else module.rpartition(".")[0]
    tree = ast.parse(path.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (name.name for name in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{source}.{name.name}" for name in node.names)


def home(path):
    return path if path in FILES else path.rpartition(".")[0]


IMPORTS = {(x, home(path)) for x in FILES for path in imports(x) if home(path) in FILES}


def refuse_circles(pairs):
    """In each folder, the files and subfolders must stand in an order. Each counts as one."""
    graph = defaultdict(set)
    for pair in pairs:
        paths = [module.split(".") for module in pair]
        depth = len(commonprefix(paths)) + 1
        user, used = (".".join(path[:depth]) for path in paths)
        graph[user] |= {used} - {user}
    TopologicalSorter(graph).prepare()  # its error names the circle


def test_imports_run_one_way():
    assert ("lecture_utils.knn", "lecture_utils._internal.arguments") in IMPORTS
    refuse_circles(IMPORTS)


@pytest.mark.parametrize(
    "pair",
    [
        ("lecture_utils._internal.simulation", "lecture_utils.problems"),
        ("lecture_utils.plots", "lecture_cli.files"),
        ("lecture_cli.grading.cells", "lecture_cli.lms.rosters"),
    ],
)
def test_a_circle_through_a_folder_is_found(pair):
    with pytest.raises(CycleError):
        refuse_circles(IMPORTS | {pair})


def test_each_part_of_the_library_uses_only_what_lies_below_it():
    folders = {x.name for x in (ROOT / "lecture_utils").iterdir() if x.is_dir()}

    def part(module):
        name = [*module.split("."), ""][1]
        return name if name in folders else "statistics"

    below = {"statistics": {"_internal"}, "_internal": set(), "checks": set(), "explorers": set()}
    for user, used in IMPORTS:
        if user.startswith("lecture_utils.") and part(user) in below:
            assert part(used) in {part(user), *below[part(user)]}, (user, used)


def test_main_only_hands_over():
    used = {used.rpartition(".")[0] for user, used in IMPORTS if user == "lecture_cli.main"}
    assert used == {"lecture_cli.commands"}


@pytest.mark.parametrize("package", ["lecture_utils", "lecture_cli"])
def test_no_module_assigns_to_a_name_in_another(package):
    for module in (x for x in FILES if x.startswith(package)):
        ours = {x.rpartition(".")[2] for x in imports(module) if x.startswith("lecture_")} | {"lu"}
        for node in ast.walk(ast.parse(FILES[module].read_bytes())):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                assert getattr(node.value, "id", "") not in ours, (module, ast.unparse(node))


@pytest.mark.parametrize("name", [name for name in lu.__all__ if name != "STYLE"])
def test_a_docstring_names_every_parameter(name):
    function = getattr(lu, name)
    words = re.findall(r"\w+", inspect.getdoc(function).partition(">>>")[0])
    assert [each for each in inspect.signature(function).parameters if each not in words] == []
