"""The package's version, which ends in a digest of its files.

pip skips a wheel whose version is installed already, so a changed library needs a new one.
The build backend runs this file alone, so it imports nothing from the project.
"""

import hashlib
from pathlib import Path

RELEASE = "0.3.0"
PACKAGES = "lecture_utils", "lecture_cli"
FOLDERS = *PACKAGES, "notebooks", "data"


def version_of(root: Path, settings: str = "") -> str:
    """The version of the source in `root`, built with `settings` such as its requirements."""
    total = hashlib.sha256(settings.encode())
    for name, content in source_files(root, *FOLDERS).items():
        total.update(name.encode() + hashlib.sha256(content).digest())
    return f"{RELEASE}+g{total.hexdigest()[:10]}"  # the letter stops pip from dropping zeros


def checkout_version() -> str:
    root = Path(__file__).parents[1]
    return version_of(root, (root / "pyproject.toml").read_text(encoding="utf-8"))


def source_files(root: Path, *folders: str) -> dict[str, bytes]:
    """Read every file in these folders of `root`, but for caches and hidden files."""
    names = [path.relative_to(root) for name in folders for path in (root / name).rglob("*")]
    return {
        name.as_posix(): (root / name).read_bytes()
        for name in sorted(names, key=Path.as_posix)
        if (root / name).is_file()
        and not any(part.startswith((".", "__pycache__")) for part in name.parts)
    }
