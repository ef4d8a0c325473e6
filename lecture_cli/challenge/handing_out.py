"""`lecture challenge`: write the notebook, the sets, and the list of who gets which."""

import copy
import re
from pathlib import Path

import nbformat
from nbgrader.utils import compute_checksum

from lecture_cli.challenge import sets, version1, who_gets_which
from lecture_cli.challenge.key import MOST_SETS, Key, read_key, write_key
from lecture_cli.challenge.tables import folder_of
from lecture_cli.files import keep_out_of_git
from lecture_cli.masters import Master, load_master
from lecture_cli.masters.challenge_files import NAME, master_path
from lecture_cli.output_folder import replace_files, written_before

# The line by which a hand-in shows which key made its data, and how many sets there were.
STAMP = re.compile(r"""^KEY_ID, SETS = ["'](\w*)["'], (\d+)""", re.MULTILINE)
MANIFEST = ".challenge.json"


def load_challenge(masters: Path, version: int | None = None) -> Master:
    """Return the master for keys of that version, or else whichever is in the usual place."""
    usual = master_path(masters)
    if not usual.is_file():
        raise ValueError(
            f"There is no {usual}. Run this from the course's repository, or name its folder "
            "instructor/ with --masters."
        )
    master = load_master(usual)
    has_five_tables = any("estimates" in question.answer.source for question in master.questions)
    if version is None or has_five_tables == (version == 2):
        return master
    older = usual.parent / "version-1" / usual.name
    if version == 2:
        raise ValueError(
            f"{usual} is the master for keys of version 1, and new keys are version 2. Move it to "
            f"{older}, and put the course's current master in its place."
        )
    if not older.is_file():
        raise ValueError(f"This key is version 1. Put the master that it was set with at {older}.")
    return load_master(older)


def hand_out(out: Path, count: int, key_path: Path, masters: Path, roster: Path | None) -> None:
    if count > MOST_SETS:
        raise ValueError(f"--sets can be at most {MOST_SETS}, but is {count}.")
    if key_path.resolve().is_relative_to(out.resolve()):
        raise ValueError(f"{key_path} is inside {out}, which students get. Keep the key elsewhere.")
    is_new = not key_path.exists()
    key = Key() if is_new else read_key(key_path)
    list_path, old_list = who_gets_which.list_path(key_path), out / who_gets_which.LIST
    listed = _listed(list_path, old_list)
    if is_new and list_path.exists():
        raise ValueError(
            f"There is no key {key_path}, but there is a list {list_path}. Nothing was written. "
            "Put its key back, or give the new key another name."
        )
    if roster:
        listed = who_gets_which.assign(who_gets_which.read_roster(roster), listed)
    if (needed := max((student.number for student in listed), default=0)) > count:
        raise ValueError(f"The students have {needed} sets, so --sets must be at least {needed}.")

    files = {f"{NAME}.ipynb": _notebook(load_challenge(masters, key.version), key, count)}
    for number in range(1, count + 1):
        if key.version == 1:
            own = version1.files(version1.make_table(key.secret, number))
        else:
            own = sets.files(sets.make_set(key.secret, number))
        files |= {f"{folder_of(number)}/{name}": content for name, content in own.items()}
    _keep_what_was_handed_out(out, files)

    if is_new:
        write_key(key_path, key)
        print(f"Made the key {key_path}. Keep it private, and keep a copy: grading needs it.")
    replace_files(out / MANIFEST, files)
    keep_out_of_git(key_path.parent, [key_path.name, list_path.name])
    print(f"{NAME}.ipynb and {count} set{'s' * (count != 1)} are in {out}.")
    if listed and (roster or old_list.exists()):
        who_gets_which.write_list(list_path, listed)
        print(f"{list_path} gives the sets of {len(listed)} students. Keep it beside the key.")
        print(f"Its first student is {listed[0]}, and its last is {listed[-1]}.")
        if old_list.exists():
            old_list.unlink()
            print(f"It takes the place of {old_list}, so that nothing there names a student.")
    print("Give each student the notebook and one set's folder.")


def _listed(path: Path, old: Path) -> list[who_gets_which.Student]:
    """Read the list beside the key, or the one that an earlier release left among the sets."""
    listed, earlier = who_gets_which.read_list(path), who_gets_which.read_list(old)
    if listed and earlier and listed != earlier:
        raise ValueError(f"{path} and {old} both list who gets which. Move the wrong one away.")
    return listed or earlier


def _keep_what_was_handed_out(out: Path, files: dict[str, bytes]) -> None:
    """Refuse to change or delete any table, which `replace_files` would do to one that it wrote."""
    for name in sorted({*written_before(out / MANIFEST), *files} - {f"{NAME}.ipynb"}):
        path = out / name
        if not path.exists() or path.read_bytes() == files.get(name):
            continue
        if name not in files and f"{folder_of(1)}/{path.name}" in files:
            raise ValueError(f"{out} has more sets than that already. Nothing was written.")
        raise ValueError(
            f"{path} was made with another key, or has been changed. Nothing was written. "
            "Give the key that made it, or name a new folder."
        )


def _notebook(master: Master, key: Key, count: int) -> bytes:
    notebook = copy.deepcopy(master.student_copy)
    for cell in notebook.cells:
        if STAMP.search(cell.source):
            cell.source = STAMP.sub(f'KEY_ID, SETS = "{key.id}", {count}', cell.source)
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
            cell.metadata.jupyter = {"source_hidden": True}
        # The set's number earns no points, but it cannot be left out.
        cell.source = re.sub(r"(Question 12\.1\b.*) \(optional\)", r"\1", cell.source)
    return f"{nbformat.writes(notebook)}\n".encode()
