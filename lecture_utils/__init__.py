"""The library behind the course on measuring performance in statistical learning.

`__init__.pyi` lists the public names. Each module loads when one of its names is first used.
"""

import ast
from importlib import import_module, resources
from importlib.util import find_spec

_HOMES = {
    name.name: "." * line.level + str(line.module)
    for line in ast.parse((resources.files(__name__) / "__init__.pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for name in line.names
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    """Load a public name, or a module such as `lu.plots`, on first use."""
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    if name.isidentifier() and name[0] != "_" and find_spec(f"{__name__}.{name}"):
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
