"""The key file: one secret, from which every set and its truth are worked out."""

import json
import os
import re
import secrets
from dataclasses import dataclass, field
from pathlib import Path

from lecture_cli.files import digest

FORMAT, VERSION = "lecture-challenge-key", 2
MOST_SETS = 9999


@dataclass(frozen=True)
class Key:
    secret: str = field(default_factory=lambda: secrets.token_hex(32), repr=False)
    version: int = VERSION

    @property
    def id(self) -> str:
        """A public name for the key, from which the secret cannot be worked out."""
        return digest(f"id/{self.secret}".encode())[:8]


def read_key(path: Path) -> Key:
    if not path.is_file():
        raise ValueError(f"There is no key file {path}. Give the one that made the sets.")
    try:
        key = json.loads(path.read_bytes())
        is_key = key["format"] == FORMAT and re.fullmatch("[0-9a-f]{64}", key["secret"])
    except (ValueError, LookupError, TypeError):
        is_key = False
    if not is_key:
        raise ValueError(
            f"{path} is not a key from `lecture challenge`, or it is damaged. It was not changed."
        )
    if key.get("version") not in (1, VERSION):
        raise ValueError(f"{path} is a key of version {key.get('version')!r}. Upgrade the course.")
    return Key(key["secret"], key["version"])


def write_key(path: Path, key: Key) -> None:
    """Write a file that only its owner can read, and fail rather than replace one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = {"format": FORMAT, "version": key.version, "secret": key.secret}
    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        print(json.dumps(content), file=file)
        file.flush()
        os.fsync(file.fileno())
