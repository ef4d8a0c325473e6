"""Find the hand-ins among a student's files, and which assignment each is for."""

import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, field

from lecture_cli.grading.answers import Work, find_work, read_cells
from lecture_cli.grading.downloads import File
from lecture_cli.grading.lms_names import COPY_NUMBER, NOTEBOOK
from lecture_cli.grading.recognition import (
    Unclear,
    declared,
    named_in,
    recognize,
    recognize_damaged,
)
from lecture_cli.grading.similarity import leaked_solutions
from lecture_cli.masters import Master

UNKNOWN = "unknown"  # stands for the assignment when nothing shows which it is
MOST_BESIDE = 200  # files. More are a package or an environment


@dataclass
class HandIn:
    assignment: str
    file: File | None = None
    content: bytes = b""
    work: Work | None = None  # None if there is nothing to run; then `review_reason` says why
    review_reason: str = ""
    repairs: list[str] = field(default_factory=list)
    blank: bool = False
    leak: str = ""  # what it holds that only the master should


def find_hand_ins(files: list[File], masters: dict[str, Master]) -> dict[str, list[HandIn]]:
    """Group one student's hand-ins by assignment, the oldest first. There is at least one."""
    candidates = defaultdict(list)
    others = []  # sound notebooks, such as the chapters, that are none of the exercises
    for file in sorted(files, key=_age):
        if NOTEBOOK.search(file.name) or file.review_reason:
            if hand_in := examine(file, masters):
                candidates[hand_in.assignment].append(hand_in)
            else:
                others.append(file)
    if not candidates:
        if not others:
            names = ", ".join(file.name for file in files[:5]) or "an empty folder"
            return {
                UNKNOWN: [HandIn(UNKNOWN, review_reason=f"no notebook was handed in, only {names}")]
            }
        file = others[0]
        reason = f"{file.name} holds none of the questions being graded; is it a chapter?"
        if other := declared(read_cells(file.content()), masters):
            reason = f"{file.name} is the notebook of {other}, which is not being graded"
        name = named_in(file.name, masters) or UNKNOWN
        return {name: [HandIn(name, file, file.content(), review_reason=reason)]}
    return dict(candidates)


def examine(file: File, masters: dict[str, Master]) -> HandIn | None:
    content = b""
    try:
        content = file.content()
        cells = read_cells(content)
    except ValueError as error:
        assignment = recognize_damaged(content, masters, file.name) or UNKNOWN
        return HandIn(
            assignment, file, content, review_reason=f"{file.name} cannot be read: {error}"
        )
    try:
        name = recognize(cells, masters, file.name)
    except Unclear as reason:
        return HandIn(UNKNOWN, file, content, review_reason=f"{file.name} {reason}")
    if name is None:
        return None
    work = find_work(cells, masters[name])
    blank = not any(map(work.attempts, masters[name].questions))
    repairs = list(work.repairs)
    if f"{name}.ipynb" not in (_unnumbered(file)[-1], file.path[-1]):
        repairs.insert(0, f"{file.name} was recognised by its content")
    leak = leaked_solutions(content, masters[name])
    return HandIn(name, file, content, work, repairs=repairs, blank=blank, leak=leak)


def beside(notebook: File, others: list[File]) -> dict[str, File]:
    """Name a student's other files by their paths from the notebook. Its own upload's win."""
    found = {}
    for file in sorted(others, key=lambda x: (x.said.time == notebook.said.time, x.modified)):
        for path in file.path, _unnumbered(file):
            name = posixpath.relpath("/".join(("", *path)), "/".join(("", *notebook.path[:-1], "")))
            if not (NOTEBOOK.search(name) and "/" in name):  # such as a chapter
                found[name] = file
    return dict(sorted(found.items(), key=lambda x: x[0].count("/"))[:MOST_BESIDE])


def _unnumbered(file: File) -> tuple[str, ...]:
    """Canvas numbers the name of every upload after the first."""
    is_upload = file.said.upload and len(file.path) == 1
    return (COPY_NUMBER.sub("", file.name),) if is_upload else file.path


def _age(file: File) -> tuple:
    # A later download of the same name gets "(1)", then "(2)".
    return file.modified, [int(number) for number in re.findall(r"\d+", file.path[-1])], file.name
