"""Bring a folder that we publish up to date, and never touch a file that is someone else's."""

import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from lecture_cli.files import digest


def files_in(folder: Path) -> set[str]:
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def write_tree(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def written_before(manifest: Path) -> dict[str, str]:
    """The digest of each file that the last run wrote, and so that the next may replace."""
    return json.loads(manifest.read_bytes()) if manifest.exists() else {}


def refuse_others(manifest: Path, wanted: Mapping[str, str]) -> dict[str, str]:
    """Stop if a file in the way is not ours. Both `wanted` and the result map names to digests."""
    folder, written = manifest.parent, written_before(manifest)
    # The manifest may have been edited, and nothing outside the folder is ours.
    names = [
        x for x in sorted({*wanted, *written}) if not (Path(x).anchor or ".." in Path(x).parts)
    ]
    present = {x: digest((folder / x).read_bytes()) for x in names if (folder / x).is_file()}
    for name in present:
        if present[name] not in (wanted.get(name), written.get(name)):
            raise ValueError(
                f"{folder / name} was not written by this command, or has been changed since. "
                "Nothing was written. Move that file away, or name a new folder."
            )
    return present


def replace_files(manifest: Path, files: dict[str, bytes]) -> None:
    """Put `files` beside `manifest`, in place of those that it lists."""
    folder = manifest.parent
    wanted = {name: digest(content) for name, content in files.items()}
    present = refuse_others(manifest, wanted)
    changed = {name: files[name] for name in files if present.get(name) != wanted[name]}
    changed[manifest.name] = json.dumps(wanted, indent=1).encode()
    folder.mkdir(parents=True, exist_ok=True)
    # All is on the disk before anything is replaced, so a full disk costs the old files nothing.
    with tempfile.TemporaryDirectory(prefix=".partial", dir=folder) as staging:
        write_tree(Path(staging), changed)
        for name in changed:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        for name in changed:
            Path(staging, name).replace(folder / name)
    for name in present.keys() - files.keys():
        (folder / name).unlink()
