"""Compile the modules that every page imports, once, so that no student waits for it.

`third_party` runs this in Pyodide, in the folder of the two zips, since bytecode fits one Python.
"""

import importlib
import py_compile
import sys
import zipfile
from pathlib import Path

ALSO = "ast csv dataclasses hashlib json numpy.fft numpy.ma numpy.random statistics threading"
FOLDERS = {"python_stdlib.zip": "/lib/python314.zip/", "numpy.zip": "/course/"}


def main() -> None:
    zipfile.ZipFile("numpy.zip").extractall("/course")
    sys.path.append("/course")
    for name in ALSO.split():
        importlib.import_module(name)
    loaded = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    source, compiled = Path("/tmp/module.py"), Path("/tmp/module.pyc")
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    for path, folder in FOLDERS.items():
        with zipfile.ZipFile(path) as old, zipfile.ZipFile(f"compiled-{path}", "w") as new:
            for name in old.namelist():
                content = old.read(name)
                if name.endswith(".py") and folder + name in loaded:
                    source.write_bytes(content)
                    py_compile.compile(
                        str(source), str(compiled), folder + name, True, 0, unchecked
                    )
                    name, content = f"{name}c", compiled.read_bytes()
                new.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    main()
