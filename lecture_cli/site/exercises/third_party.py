"""Fetch the editor and the browser's Python with npm and pip, and keep them for the next build."""

import gzip
import io
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from lecture_cli.files import digest, zipped

HERE = Path(__file__).parent
# The wheel must be built for the Python of the Pyodide in package.json.
NUMPY = "numpy==2.6.0rc1 --python-version 3.14 --platform pyemscripten_2026_0_wasm32"
PYODIDE = "pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json"
RECIPE = "third_party.py", "package.json", "precompile.py"
PRECOMPILE = """
const pyodide = await (await import("pyodide")).loadPyodide();
pyodide.mountNodeFS("/work", ".");
pyodide.FS.chdir("/work");
pyodide.runPython(pyodide.FS.readFile("precompile.py", { encoding: "utf8" }));
"""
CODEMIRROR = """
export { EditorState } from "@codemirror/state";
export { EditorView, keymap, lineNumbers } from "@codemirror/view";
export { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
export { indentLess, indentMore, isolateHistory } from "@codemirror/commands";
export { HighlightStyle, bracketMatching, indentOnInput } from "@codemirror/language";
export { indentUnit, syntaxHighlighting } from "@codemirror/language";
export { pythonLanguage } from "@codemirror/lang-python";
export { tags } from "@lezer/highlight";
"""
NOTICE = """\
Pyodide is under the Mozilla Public License 2.0. Its source is at https://github.com/pyodide/pyodide
It holds Python, which is under the PSF License. NumPy's licences are in numpy.zip.
codemirror.js is made from the packages below.
"""


def third_party(cache: Path) -> dict[str, bytes]:
    """Return the files by name."""
    recipe = b"".join((HERE / name).read_bytes() for name in RECIPE)
    stored = cache / f"{digest(recipe)[:16]}.zip"
    if not stored.exists():
        print("Fetching the editor and the browser's Python.", flush=True)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=cache) as work:
                whole = Path(work, stored.name)
                whole.write_bytes(zipped(_fetch(Path(work))))
                whole.replace(stored)
        except (OSError, subprocess.SubprocessError) as error:
            said = (getattr(error, "stderr", None) or b"").decode(errors="replace")
            raise ValueError(
                f"{said.strip() or error}\nThe exercises' editors could not be fetched, so the "
                "site was left as it was. They need Node.js's npm, pip, and the network. For a "
                "site whose exercises can only be read and downloaded, add --no-editors."
            ) from None
    return dict(sorted(_unzipped(stored.read_bytes()).items()))


def _fetch(work: Path) -> dict[str, bytes]:
    def run(*command: str, given: str = "") -> bytes:
        return subprocess.run(
            command, cwd=work, input=given.encode(), capture_output=True, check=True, timeout=600
        ).stdout

    npm, modules = shutil.which("npm") or "npm", work / "node_modules"  # npm.cmd on Windows
    shutil.copy(HERE / "package.json", work)
    run(npm, "install", "--ignore-scripts", "--no-audit", "--no-fund", "--fetch-retries=0")
    run(sys.executable, "-m", "pip", "download", "--only-binary=:all:", *NUMPY.split())
    options = "--bundle", "--minify", "--global-name=CodeMirror"
    files = {"codemirror.js": run(npm, "exec", "--no", "--", "esbuild", *options, given=CODEMIRROR)}
    # Some hosts do not know that .mjs is JavaScript, and browsers then refuse to run it.
    files |= {x.replace(".mjs", ".js"): (modules / "pyodide" / x).read_bytes() for x in PYODIDE}
    # Not .gz, which some hosts have the browser unpack, and others do not.
    files["pyodide.asm.wasm.bin"] = gzip.compress(files.pop("pyodide.asm.wasm"), mtime=0)
    (wheel,) = work.glob("*.whl")
    numpy = _unzipped(wheel.read_bytes())
    (work / "numpy.zip").write_bytes(zipped({x: numpy[x] for x in numpy if _is_run(x)}))
    for path in HERE / "precompile.py", modules / "pyodide" / "python_stdlib.zip":
        shutil.copy(path, work)
    run("node", "--input-type=module", given=PRECOMPILE)
    files |= {x.name.removeprefix("compiled-"): x.read_bytes() for x in work.glob("compiled-*")}
    licences = [NOTICE] + [
        f"{path.parent.relative_to(modules).as_posix()}\n\n{path.read_text(encoding='utf-8')}"
        for path in sorted(modules.rglob("LICENSE"))
        if path.parent.name not in ("ws", "emscripten")  # which Pyodide needs only under Node.js
    ]
    return files | {"licences.txt": "\n\n".join(licences).encode()}


def _is_run(name: str) -> bool:
    """Half of the wheel is tests, type stubs and tools for compiling, which no page needs."""
    unused = "/tests/" in name or "/f2py/" in name
    return ".dist-info/" in name or (name.endswith((".py", ".so")) and not unused)


def _unzipped(content: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name[-1] != "/"}
