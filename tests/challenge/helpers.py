"""Hand the challenge out, fill it in, and grade it."""

import contextlib
import csv
import html
import io
from pathlib import Path

import nbformat

from lecture_cli.challenge.handing_out import load_challenge
from lecture_cli.main import main
from lecture_cli.masters.challenge_files import NAME

MASTERS = Path(__file__).parents[2] / "instructor"
SECRET = "0" * 64
SOLUTION = {q.label: q.solution for q in load_challenge(MASTERS).questions}


def lecture(*arguments, code=0):
    with contextlib.redirect_stdout(io.StringIO()) as said, contextlib.redirect_stderr(said):
        assert main(list(map(str, arguments))) == code, said.getvalue()
    return said.getvalue()


def hand_out(root, sets, *arguments, out="out", key="k.key", code=0):
    options = "--sets", sets, "--key", root / key, "--masters", MASTERS
    return lecture("challenge", root / out, *options, *arguments, code=code)


def grade(root, *arguments, download="in", book="book", masters=MASTERS, code=0):
    options = "--out", root / book, "--masters", masters, "--assignment", NAME, "--jobs", 2
    return lecture("grade", root / download, *options, *arguments, code=code)


def filled_in(out, number, *answers, last_cell=None):
    """Add `answers` to the cells from Answer 12.2 on. The written one is given some text."""
    notebook = nbformat.read(out / f"{NAME}.ipynb", as_version=4)
    first, *coded, report = (x for x in notebook.cells if x.id.startswith("answer"))
    first.source = first.source.replace("...", str(number or "..."))
    for cell, code in zip(coded, answers):
        cell.source += f"\n{code}" if code else ""
    if any(answers):
        report.source = report.source.replace("YOUR ANSWER HERE", "My report.")
    if last_cell:
        notebook.cells.append(nbformat.v4.new_code_cell(last_cell))
    return notebook


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, path)


def rows_of(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def grades(book):
    return {row["student"]: row for row in rows_of(book / "grades.csv")}


def page(book, student):
    return html.unescape((book / "feedback" / student / f"{NAME}.html").read_text("utf-8"))


def files_in(folder):
    return {x.relative_to(folder): x.read_bytes() for x in folder.rglob("*") if x.is_file()}
