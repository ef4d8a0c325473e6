"""The pictures pasted into written answers, made small and kept in the gradebook's pictures/."""

import base64
import io

from PIL import Image, ImageOps

from lecture_cli.files import digest, write_file
from lecture_cli.grading.cells import pictures
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record

FOLDER = "pictures"
LONGEST_SIDE = 1400  # pixels: enough to read a photograph of a page of handwriting
FORMATS = "PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF"


class Pasted:
    def __init__(self, book: Gradebook) -> None:
        self.book = book
        self.used: set[str] = set()
        self._read: tuple[Record | None, dict[str, bytes]] = None, {}  # of the last notebook

    def address(self, record: Record, name: str) -> str | None:
        """Return the picture's path within the gradebook, or None if it cannot be shown."""
        key = f"{record.hand_in_digest} {name}".encode(errors="replace")
        address = f"{FOLDER}/{digest(key)[:16]}.webp"
        if not (self.book.root / address).exists():
            try:
                small = _shrunk(self._pictures(record)[name])
            except Exception:  # a decoder may fail in any way on a student's file
                return None
            write_file(self.book.root / address, small)
        self.used.add(address)
        return address

    def embedded(self, record: Record, name: str) -> str | None:
        """Return the picture itself as an address, for a page that must stand alone."""
        if address := self.address(record, name):
            content = (self.book.root / address).read_bytes()
            return f"data:image/webp;base64,{base64.b64encode(content).decode()}"
        return None

    def remove_unused(self) -> None:
        for path in self.book.root.glob(f"{FOLDER}/*.webp"):
            if f"{FOLDER}/{path.name}" not in self.used:
                path.unlink()

    def _pictures(self, record: Record) -> dict[str, bytes]:
        if self._read[0] is not record:
            copy = self.book.path("hand-ins", record, ".ipynb")
            self._read = record, pictures(self.book.content(record) or copy.read_bytes())
        return self._read[1]


def _shrunk(content: bytes) -> bytes:
    with Image.open(io.BytesIO(content), formats=FORMATS) as original:
        original.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        upright = ImageOps.exif_transpose(original).convert("RGBA")
    small = io.BytesIO()
    upright.save(small, "WEBP", quality=80)
    return small.getvalue()
