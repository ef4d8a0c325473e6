"""Write files whole, never over someone else's, and spreadsheets so that text stays text."""

import csv
import hashlib
import io
import os
import re
import stat
import zipfile
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

FORMULA_STARTS = ("=", "+", "-", "@")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write_file(path: Path, content: bytes) -> None:
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("wb") as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    try:
        partial.replace(path)
    except PermissionError:
        partial.unlink()
        raise ValueError(
            f"{path} cannot be replaced. If it is open, close it and try again."
        ) from None


def write_own(path: Path, content: bytes, is_ours: Callable[[bytes], bool]) -> None:
    """Write a file that the user named. `is_ours` tells whether one that is there may go."""
    if path.exists() and not (path.is_file() and is_ours(path.read_bytes())):
        raise ValueError(
            f"{path} was not written by this command, so it was left as it is. Move it away, or "
            "give another name."
        )
    write_file(path, content)


def keep_out_of_git(folder: Path, names: Collection[str] = ()) -> None:
    """Make a folder of students' data ignore itself, so that no `git add` publishes it.

    If it may be shared, give the `names` in it that are ours. Other files are then left to git.
    """
    folder.mkdir(parents=True, exist_ok=True)
    path, patterns = folder / ".gitignore", [b"*"]
    present = {x.name for x in folder.iterdir()}
    if names and present - {*names}:
        ours = [*names] if path.exists() else [*names, path.name]
        patterns = [b"/" + re.sub(rb"[][*?\\ ]", rb"\\\g<0>", os.fsencode(x)) for x in ours]
    elif ".git" in present:  # a repository of its own, which the instructor made to keep it in
        return
    old = path.read_bytes() if path.exists() else b""
    lines = old.splitlines()
    if b"*" not in lines and (missing := [x for x in patterns if x not in lines]):
        with path.open("ab") as stream:
            stream.write(b"\n" * (old[-1:] not in (b"", b"\n")) + b"\n".join(missing) + b"\n")


def zipped(files: Mapping[str, bytes], executable: Collection[str] = ()) -> bytes:
    """Pack files with no date, so that the same files make the same zip."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, or the permissions would be ignored
            entry.external_attr = (stat.S_IFREG | (0o755 if name in executable else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)
    # Without the byte-order mark, Excel garbles accents.
    write_file(path, text.getvalue().encode("utf-8-sig", errors="replace"))


def as_text(value: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{value}" if value.lstrip().startswith(FORMULA_STARTS) else value


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return as_text(value)
    return "" if value is None else f"{value:g}"
