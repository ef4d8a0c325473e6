"""Fit the notebooks' words to a course: its title, its map, and no link to what it leaves out."""

import json
import posixpath
import re
from collections.abc import Collection
from urllib.parse import unquote

from lecture_cli.course import TITLE, Course, as_markdown

TARGET = r"(?![a-z]+:|/)(?P<target>[^\s\"#()]+\.ipynb)(?:#[^\s\"()]*)?"
LINKS = rf"\[(?P<text>[^\[\]]*)\]\({TARGET}\)", rf'<a href="{TARGET}"[^>]*>(?P<text>.*?)</a>'
MAP = re.compile(r"^## The map\n.*?(?=^## |\Z)", re.S | re.MULTILINE)
MAP_ROW = re.compile(r"^\| *\[[^\]]*\]\(([^)/]+\.ipynb)\).*", re.MULTILINE)
MAP_HEAD = "## The map\n\n| Chapter | The question | Time | Exercises |\n|---|---|---|---|"


def fitted(files: dict[str, bytes], course: Course) -> dict[str, bytes]:
    return {
        name: _fitted(name, content, files, course) if name.endswith(".ipynb") else content
        for name, content in files.items()
    }


def _fitted(name: str, content: bytes, names: Collection[str], course: Course) -> bytes:
    try:
        notebook = json.loads(content)
        texts = [(x, "".join(x["source"])) for x in notebook["cells"] if x["cell_type"] != "code"]
    except (ValueError, LookupError, TypeError):
        raise ValueError(f"{name} is damaged, and does not open as a notebook.") from None
    is_changed = False
    for cell, old in texts:
        text = re.sub(rf"\A# {TITLE}$", lambda _: f"# {as_markdown(course.title)}", old, flags=re.M)
        if course.lists_chapters:
            text = MAP.sub(lambda section: _own_map(section[0], names), text)
        if (text := _without_dead_links(text, name, names)) != old:
            cell["source"], is_changed = text.splitlines(keepends=True), True
    if not is_changed:
        return content
    return f"{json.dumps(notebook, indent=1, ensure_ascii=False)}\n".encode()


def _own_map(section: str, names: Collection[str]) -> str:
    """Put one table, in the course's order, in place of the routes through all the chapters."""
    rows = {row[1]: row[0].strip("| ").split(" | ") for row in MAP_ROW.finditer(section)}
    if not rows:
        return section
    table = [f"| {' | '.join(rows[x][:2] + rows[x][2:][-2:])} |" for x in names if x in rows]
    _, _, rest = section[section.rindex(".ipynb") :].partition("\n\n")
    return "\n".join([MAP_HEAD, *table, "", rest]) if table else rest


def _without_dead_links(text: str, name: str, names: Collection[str]) -> str:
    def mended(link: re.Match[str]) -> str:
        target = posixpath.join(posixpath.dirname(name), unquote(link["target"]))
        is_there = posixpath.normpath(target) in names
        return link[0] if is_there else f"{link['text']} (not in this course)"

    for pattern in LINKS:
        text = re.sub(pattern, mended, text)
    return text
