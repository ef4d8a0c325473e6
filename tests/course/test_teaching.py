"""docs/teaching.md gives the minutes that the chapters and their speaker notes give.

What is written for the slides gives no answer away to a reader.
"""

import re
from itertools import pairwise
from pathlib import Path

import nbformat
import pytest

from lecture_cli.start.speaker_notes import is_note, slide_type, student_copy

ROOT = Path(__file__).parents[2]
PLANS = (ROOT / "docs/teaching.md").read_text(encoding="utf-8")
CHAPTERS = sorted((ROOT / "notebooks").glob("*.ipynb"))[1:12]


def minutes(cells, tag=None):
    total, counts = 0, False
    for cell in cells:
        if slide_type(cell) == "slide":
            tags = cell.metadata.get("tags", [])
            counts = tag is not None if "lecture-only" in tags else tag is None or tag in tags
        elif is_note(cell) and counts:
            total += float(re.search(r"Minutes:\** (\d+(\.\d+)?)", cell.source)[1])
    return f"{total:g}"


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_the_plans_agree_with_the_chapter(path):
    cells = nbformat.read(path, 4).cells
    assert all("slideshow" in cell.metadata for cell in cells)
    rows = re.findall(rf"^\| {int(path.name[:2])}\. .*", PLANS, re.MULTILINE)
    *in_lecture, alone = ([x.strip() for x in row.split("|")[2:-1]] for row in rows)
    parts = re.search(r"About (\d+) minutes(?:.*, and (\d+) for the rest)?", cells[0].source)
    assert int(alone[0]) == sum(map(int, parts.groups(0)))
    assert alone[-1] == minutes(cells)
    assert minutes(cells, "lecture") == (in_lecture[0][1] if in_lecture else "0")


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_no_bare_heading_of_a_slide_stands_under_a_students_question(path):
    cells = nbformat.reads(student_copy(path).decode(), 4).cells
    after = [b.source for a, b in pairwise(cells) if "**Predict first.**" in a.source]
    assert after
    assert [text for text in after if re.fullmatch("### .*", text)] == []
