"""List each student's files in a folder or zip, and account for those that are nobody's.

Archives are read in place and never unpacked, and nothing here writes a file.
"""

import io
import re
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PureWindowsPath

from lecture_cli.grading.lms_names import NOTEBOOK, Name, Student, is_unmistakable, read_canvas
from lecture_cli.grading.owners import Owners

MAX_ARCHIVE_MB = 500  # unpacked
MAX_NOTEBOOK_MB = 50
STRAYS = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}  # and any name that starts "._"
STRAYS |= {".ds_store", ".ipynb_checkpoints", ".git", ".venv", ".virtual_documents"}
LITTER, HIDDEN = "left by a program", "hidden"
NOBODYS = "nothing shows whose it is"


@dataclass(frozen=True)
class File:
    path: tuple[str, ...]
    size: int
    modified: tuple[float, ...]  # comparable among one student's files
    read: Callable[[], bytes]
    review_reason: str = ""
    origin: str = ""  # its whole path in the download
    folder: tuple[str, ...] = ()  # the folder of students that it is in
    said: Name = Name(Student(""))  # what a system's name for it says

    @property
    def name(self) -> str:
        return "/".join(self.path)

    def content(self) -> bytes:
        if self.review_reason:
            raise ValueError(self.review_reason)
        if self.size > MAX_NOTEBOOK_MB * 2**20:
            raise ValueError(f"it is larger than {MAX_NOTEBOOK_MB} MB")
        try:
            return self.read()
        except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
            raise ValueError(f"it is locked or damaged ({type(error).__name__})") from None


@dataclass
class Download:
    students: dict[Student, list[File]] = field(default_factory=dict)
    passed_over: dict[str, str] = field(default_factory=dict)  # each other path, and why
    notes: list[str] = field(default_factory=list)


def read_download(
    source: Path, assignments: Collection[str] = (), id_pattern: re.Pattern[str] | None = None
) -> Download:
    """Sort a download's files by student, with their own zips opened."""
    download = Download()
    files = []
    for file in _visible(_listing(source), download):
        # A zip that no system has named may be a whole download.
        named = any(is_unmistakable(x) or read_canvas(x) for x in file.path)
        files += [file] if named else _visible(_opened(file), download)
    owners = Owners([file.path for file in files], assignments, id_pattern)
    download.notes = owners.notes
    for file in files:
        claim = owners.claims.get(file.path)
        if not claim:
            if file.path[-1]:
                download.passed_over[file.origin] = NOBODYS
            continue
        theirs = download.students.setdefault(claim.name.student, [])
        if file.path[-1]:  # a student whose folder is empty still gets a row
            # A download dates every file alike, but some systems' names show the order.
            modified = (claim.name.time,) if claim.name.time else file.modified
            said = claim.name
            if said.student.system == "moodle":  # which shows the order only in its files' dates
                said = replace(said, time=int("".join(f"{x:02}" for x in modified[:6]) or 0))
            file = replace(file, modified=modified, folder=claim.folder, said=said)
            file = replace(file, path=claim.path or file.path[-1:])
            theirs += [file] if file.review_reason else _visible(_opened(file), download)
    if not any(
        NOTEBOOK.search(x.name) or x.review_reason for y in download.students.values() for x in y
    ):
        raise ValueError(
            f"There are no notebooks in {source}, or nothing shows whose they are. Give a folder "
            "with a subfolder for each student, a download from Canvas, Moodle, Blackboard or "
            "Brightspace, or an --id-pattern that finds the student's id in each path."
        )
    return download


def on_disk(path: Path) -> File:
    stat = path.stat()
    modified = *time.localtime(stat.st_mtime)[:6], stat.st_mtime  # to start as a zip's dates do
    return File((path.name,), stat.st_size, modified, path.read_bytes)


def _listing(source: Path) -> list[File]:
    if source.is_dir():
        files = list(_folder(source))
    elif NOTEBOOK.search(source.name):
        raise ValueError(f"{source} is a single notebook. Put it in DIR/STUDENT/, and grade DIR.")
    elif source.is_file():
        try:
            files = _archive(source.open("rb"))
        except ValueError as error:
            raise ValueError(f"{source} was refused: {error}.") from None
    else:
        raise ValueError(f"There is no folder or zip file named {source}.")
    files = [replace(file, origin=file.name) for file in files]
    return files if source.is_dir() else _unwrapped(files, _tidy(source.stem))


def _unwrapped(files: list[File], archive_name: str) -> list[File]:
    """Zipping a folder of students puts that folder around them. Take it off."""
    paths = [file.path for file in files if not _unseen(file.path)]
    folders = {path[1] for path in paths if len(path) > 2}
    # With exercises/ in it, it is one student's copy of the course.
    if folders and "exercises" not in folders and {x[0] for x in paths} == {archive_name}:
        return [x if _unseen(x.path) else replace(x, path=x.path[1:]) for x in files]
    return files


def _folder(root: Path, path: tuple[str, ...] = ()) -> Iterator[File]:
    entries = sorted(root.iterdir())
    if path and all(_unseen((entry.name,)) for entry in entries):
        yield File((*path, ""), 0, (), bytes)
    for entry in entries:
        inner = (*path, _tidy(entry.name))
        if entry.is_file():
            yield replace(on_disk(entry), path=inner)
        elif _unseen(inner) == LITTER:
            yield File(inner, 0, (), bytes)
        elif entry.is_dir() and not (path and entry.is_symlink()):  # a link could loop
            yield from _folder(entry, inner)
        else:
            yield File(inner, 0, (), bytes, review_reason="it is a link, and was not followed")


def _archive(stream: io.BufferedIOBase) -> list[File]:
    try:
        # macOS writes names in UTF-8 without saying so.
        archive = zipfile.ZipFile(stream, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise ValueError("its file names are not in UTF-8, so unzip it yourself first") from None
    except (zipfile.BadZipFile, NotImplementedError):
        raise ValueError("it is not a zip file, or it is cut off") from None
    if sum(entry.file_size for entry in archive.infolist()) > MAX_ARCHIVE_MB * 2**20:
        raise ValueError(f"it unpacks to more than {MAX_ARCHIVE_MB} MB")
    files = []
    for entry in archive.infolist():
        path = PureWindowsPath(_tidy(entry.filename))  # it splits at either kind of slash
        if path.anchor or ".." in path.parts:
            raise ValueError(f"the path {entry.filename!r} leaves its folder")
        if path.parts and not entry.filename.endswith(("/", "\\")):
            read = partial(_unzip, archive, entry)
            files.append(File(path.parts, entry.file_size, entry.date_time, read))
    return files


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as stream:
        return stream.read(entry.file_size)  # so that a false size cannot fill the memory


def _opened(file: File) -> list[File]:
    if not file.name.lower().endswith(".zip"):
        return [file]
    try:
        inside = _archive(io.BytesIO(file.content()))
    except ValueError as error:
        return [replace(file, review_reason=str(error))]
    return [
        replace(
            file,
            path=file.path + x.path,
            size=x.size,
            modified=file.modified + x.modified,
            read=partial(_read_within, file, place),
            origin=f"{file.origin}/{x.name}",
        )
        for place, x in enumerate(inside)
    ] or [replace(file, review_reason="it is empty")]


def _read_within(archive: File, place: int) -> bytes:
    """Open the zip anew, or a class's zips would all stay in memory."""
    return _archive(io.BytesIO(archive.content()))[place].read()


def _visible(files: list[File], download: Download) -> list[File]:
    visible = []
    for file in files:
        # The first part of a student's path may be the name that they gave to a system's file.
        if reason := _unseen(file.path[1:] if file.said.file else file.path):
            if file.path[-1]:
                download.passed_over[file.origin] = reason
        else:
            visible.append(file)
    return visible


def _unseen(path: tuple[str, ...]) -> str:
    """Say why a path is passed over, if it is. In Moodle, a person's name may start with a dot."""
    if any(part.lower() in STRAYS or part.startswith("._") for part in path):
        return LITTER
    return HIDDEN if any(x.startswith(".") and not is_unmistakable(x) for x in path) else ""


def _tidy(name: str) -> str:
    """Spell an accented name one way: macOS stores the accent as a character of its own."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
