"""`lecture challenge`: write the notebook, the sets, and the list of who gets which."""

import copy
import re
from itertools import count
from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum

from lecture_cli.challenge.key import key_id, new_secret, read_key, write_key
from lecture_cli.challenge.sets import MOST_SETS, make_set
from lecture_cli.files import as_text, write_csv
from lecture_cli.lms.canvas import is_canvas
from lecture_cli.lms.moodle import is_moodle
from lecture_cli.lms.rosters import Table, read_table
from lecture_cli.masters import Master, load_master
from lecture_cli.masters.challenge_files import NAME, master_path
from lecture_cli.output_folder import replace_files

# The line by which a hand-in shows which key made its data, and how many sets there were.
STAMP = re.compile(r"""^KEY_ID, SETS = ["'](\w*)["'], (\d+)""", re.MULTILINE)
LIST = "who-gets-which.csv"
HEADING = re.compile(r"\b(names?|students?|id|e-?mail|login|username)$", re.IGNORECASE)


def load_challenge(masters: Path) -> Master:
    if not master_path(masters).is_file():
        raise ValueError(
            f"There is no {master_path(masters)}. Run this from the course's repository, or name "
            "its folder instructor/ with --masters."
        )
    return load_master(master_path(masters))


def hand_out(out: Path, sets: int, key: Path, masters: Path, roster: Path | None) -> None:
    if sets > MOST_SETS:
        raise ValueError(f"--sets can be at most {MOST_SETS}, but is {sets}.")
    if key.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"{key} is inside {out}, which students get. Keep the key elsewhere.")
    is_new = not key.exists()
    secret = new_secret() if is_new else read_key(key)
    files = {f"{NAME}.ipynb": _notebook(load_challenge(masters), secret, sets)}
    for data in (make_set(secret, number) for number in range(1, sets + 1)):
        files |= {f"{data.folder}/{name}": content for name, content in data.files().items()}
    for path in sorted(out.glob("set-*/*.csv")):
        name = path.relative_to(out).as_posix()
        if name in files and path.read_bytes() != files[name]:
            raise ValueError(
                f"{path} was made with another key, or has been changed. Nothing was written. "
                "Give the key that made it, or name a new folder."
            )
    if (out / f"set-{sets + 1:02}").exists():
        raise ValueError(f"{out} has more sets than that already. Nothing was written.")
    listed = _assign(_students(roster), out / LIST, sets) if roster else []

    if is_new:
        write_key(key, secret)
        print(f"Made the key {key}. Keep it private, and keep a copy: grading needs it.")
    replace_files(out / ".challenge.json", files)
    print(f"{NAME}.ipynb and {sets} set{'s' * (sets != 1)} are in {out}.")
    if listed:
        write_csv(out / LIST, listed[0], (dict(zip(listed[0], row)) for row in listed[1:]))
        print(f"{out / LIST} gives the sets of {len(listed) - 1} students.")
    print("Give each student the notebook and one set's folder.")


def _notebook(master: Master, secret: str, sets: int) -> bytes:
    notebook = copy.deepcopy(master.student_copy)
    for cell in notebook.cells:
        if STAMP.search(cell.source):
            cell.source = STAMP.sub(f'KEY_ID, SETS = "{key_id(secret)}", {sets}', cell.source)
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
            cell.metadata.jupyter = {"source_hidden": True}
        # The set's number earns no points, but it cannot be left out.
        cell.source = re.sub(r"(Question 12\.1\b.*) \(optional\)", r"\1", cell.source)
    return f"{nbformat.writes(notebook)}\n".encode()


def _students(roster: Path) -> Table:
    """Return a row of headings and a row for each student, without any grades."""
    table = [[as_text(cell.strip()) for cell in row] for row in read_table(roster)]
    if is_canvas(table):
        column = table[0].index("ID")  # the row of points possible has none
        table = [row[: column + 1] for row in table if row[column]]
    elif is_moodle(table):
        table = [row[:2] for row in table]
    elif not any(HEADING.search(cell.replace("_", " ")) for cell in table[0]) or any(
        "@" in cell for cell in table[0]
    ):
        table.insert(0, ["student", *(f"column {i + 1}" for i in range(1, len(table[0])))])
    if len(table) == 1:
        raise ValueError(f"{roster} lists no students.")
    if twice := [row for row in table if table.count(row) > 1]:
        raise ValueError(
            f"{roster} lists {twice[0][0]!r} twice. Add a column that tells who is who."
        )
    return table


def _assign(students: Table, earlier: Path, sets: int) -> Table:
    """Give each student a set. Whoever was listed before keeps theirs."""
    headings = ["set", *students[0]]
    old_headings, *rows = read_table(earlier) if earlier.exists() else [headings]
    if old_headings != headings:
        raise ValueError(f"{earlier} has other columns than this roster. Move it away first.")
    known, taken = [row[1:] for row in rows], {row[0] for row in rows}
    free = (str(number) for number in count(1) if str(number) not in taken)
    rows += [[next(free), *student] for student in students[1:] if student not in known]
    if len(rows) > sets:
        raise ValueError(f"There are {len(rows)} students, so --sets must be at least {len(rows)}.")
    return [headings, *rows]
