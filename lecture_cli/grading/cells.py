"""Read a handed-in notebook's cells, ticks and pasted pictures, and nothing else of it."""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import quote

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from lecture_cli.files import digest
from lecture_utils.checks import RIGHT

# Only a copy of a master has these, and they must not come back in its feedback.
SECRET = re.compile(r"(BEGIN|END) (MARK SCHEME|HIDDEN TESTS)")
POINTS = re.compile(r"^(#+ *Question .*) \((?:[\d.]+ points?|optional)\)$", re.MULTILINE)
# A notebook past one of these goes to review. Pasted pictures and outputs do not count as text.
DEEPEST, MOST_CELLS, MOST_TEXT, MOST_PICTURES = 100, 2_000, 1_000_000, 200
INLINE_PICTURE = re.compile(r"data:image/[\w.+-]+;base64,([\w+/=]+)")  # as Colab pastes one


@dataclass(frozen=True)
class Cell:
    is_code: bool
    source: str
    grade_id: str
    id: str
    untouched: bool = False  # as it was handed out, if perhaps from an older master
    from_colab: bool = False
    ticked: bool = False  # its saved output has a check's tick


def read_cells(content: bytes) -> list[Cell]:
    """Read only the cells' text, so that a fault in outputs or metadata costs no marks."""
    try:
        notebook = json.loads(content)
        is_deep = _is_too_deep(notebook)
    except RecursionError:
        is_deep = True
    except ValueError:
        raise ValueError("it is cut off, or not a notebook despite its name") from None
    if is_deep:
        raise ValueError(f"it is nested more than {DEEPEST} levels deep")
    try:
        _check_size(notebook["cells"])
        return [read_cell(cell) for cell in notebook["cells"]]
    except (TypeError, LookupError, AttributeError):
        raise ValueError("it is JSON, but not a notebook") from None


def _is_too_deep(notebook: object) -> bool:
    level = [notebook]
    for _ in range(DEEPEST + 1):
        groups = (
            x.values() if isinstance(x, dict) else x for x in level if isinstance(x, dict | list)
        )
        level = [inner for group in groups for inner in group]
    return bool(level)


def _check_size(cells: list[dict]) -> None:
    if len(cells) > MOST_CELLS:
        raise ValueError(f"it has more than {MOST_CELLS:,} cells")
    if sum(len(INLINE_PICTURE.sub("", _source(cell))) for cell in cells) > MOST_TEXT:
        raise ValueError(f"its cells hold more than {MOST_TEXT:,} characters")
    if len({picture for cell in cells for picture in _pasted(cell)}) > MOST_PICTURES:
        raise ValueError(f"it has more than {MOST_PICTURES} pasted pictures")


def read_cell(cell: dict) -> Cell:
    """Read one cell. A pasted picture is named by its digest, as every one is "image.png"."""
    source, metadata = _source(cell), cell.get("metadata") or {}
    # A question's points are added to its heading after the checksum is taken.
    originals = {source, POINTS.sub(r"\1", source)}
    untouched = any(_has_its_checksum(cell["cell_type"], x, metadata) for x in originals)
    # The longest first, as one name may be the start of another.
    for address, picture in sorted(_pasted(cell), key=lambda pair: -len(pair[0])):
        source = source.replace(address, f"attachment:{_name(picture)}")
    return Cell(
        is_code=cell["cell_type"] == "code",
        source=_without_secrets(source).rstrip(),
        grade_id=str((metadata.get("nbgrader") or {}).get("grade_id") or ""),
        id=str(cell.get("id", "")),
        untouched=untouched,
        from_colab="id" in metadata,  # where Colab keeps the ids that it gives
        ticked=f"{RIGHT} Correct" in json.dumps(cell.get("outputs"), ensure_ascii=False),
    )


def pictures(content: bytes) -> dict[str, bytes]:
    """Map what follows "attachment:" in the cells of a readable notebook to the picture."""
    found = {}
    for cell in json.loads(content)["cells"]:
        for address, picture in _pasted(cell):
            # A stored record may name a picture as the student's own cell does.
            found[address.removeprefix("attachment:")] = found[_name(picture)] = picture
    return found


def _without_secrets(source: str) -> str:
    """Take out each marked part, from its BEGIN line to its END line."""
    kept: list[str] = []
    start, kind = 0, ""
    for line in source.splitlines(keepends=True):
        kept.append(line)
        for edge, name in SECRET.findall(line):
            if edge == "BEGIN" and not kind:
                start, kind = len(kept) - 1, name
            elif edge == "END" and name == kind:
                del kept[start:]
                kind = ""
    return "".join(kept)


def _source(cell: dict) -> str:
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    return source.encode(errors="replace").decode()


def _has_its_checksum(kind: str, source: str, metadata: dict) -> bool:
    try:
        cell = from_dict({"cell_type": kind, "source": source, "metadata": metadata})
        return compute_checksum(cell) == metadata["nbgrader"]["checksum"]
    except (TypeError, ValueError, LookupError, AttributeError):
        return False


def _pasted(cell: dict) -> Iterator[tuple[str, bytes]]:
    """Yield each way in which a text cell may refer to a picture, with the picture."""
    if cell["cell_type"] == "code":
        return
    for found in INLINE_PICTURE.finditer(_source(cell)):
        yield found[0], _decoded(found[1])
    attachments = cell.get("attachments")
    for name, bundle in attachments.items() if isinstance(attachments, dict) else ():
        for encoded in list(bundle.values())[:1] if isinstance(bundle, dict) else ():
            for spelling in {name, quote(name, errors="replace")}:
                yield f"attachment:{spelling}", _decoded(encoded)


def _decoded(encoded: str | list[str]) -> bytes:
    try:
        return base64.b64decode("".join(encoded))
    except (ValueError, TypeError):
        return b""


def _name(picture: bytes) -> str:
    return digest(picture)[:12]
