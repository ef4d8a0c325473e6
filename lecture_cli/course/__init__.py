"""The course that a command works on: its folders, and what its course.toml declares."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from lecture_cli.course.settings import Assignment, read_settings
from lecture_utils.datasets import COURSE_FILE, COURSE_FILES, as_utf8, course_tables, find_clone

TITLE = "Measuring performance in statistical learning"
PRACTICE_CHALLENGE = "12-challenge-practice"
PRACTICE_TABLE = re.compile(r"practice(-[A-E]-(train|test)|-truths|_(train|test|truth))")


@dataclass(frozen=True)
class Course:
    root: Path
    notebooks: Path
    data: Path
    masters: Path
    chapters: tuple[str, ...]  # such as "01-knn", in the order in which they are taught
    file: Path | None = None
    lists_chapters: bool = False
    title: str = TITLE
    author: str = ""
    assignments: dict[str, Assignment] = field(default_factory=dict)
    public_solutions: bool = False

    @property
    def chapter_numbers(self) -> tuple[int, ...]:
        return tuple(int(found[0]) for x in self.chapters if (found := re.match(r"\d+", x)))

    def tables(self) -> dict[str, Path]:
        """The CSV files that are handed out, by file name. The practice set needs its notebook."""
        has_practice = PRACTICE_CHALLENGE in self.chapters or not self.lists_chapters
        return {
            f"{name}.csv": path
            for name, path in course_tables(self.data).items()
            if has_practice or not PRACTICE_TABLE.fullmatch(name)
        }

    def copy_tables(self, folder: Path) -> None:
        """Have `lu.load_dataset` read this course's tables when it runs in or below `folder`."""
        (folder / "data").mkdir(parents=True, exist_ok=True)
        for name, path in self.tables().items():
            (folder / "data" / name).write_bytes(as_utf8(path.read_bytes()))
        (folder / COURSE_FILE).write_bytes(b"")


def read_course(folder: Path | None = None) -> Course:
    """Read the clone around `folder`, or the working folder. What it lacks is the package's."""
    here = (folder or Path.cwd()).resolve()
    root = find_clone(here) or COURSE_FILES
    notebooks, data = (_first_folder(root / x, COURSE_FILES / x) for x in ("notebooks", "data"))
    masters = _first_folder(*(x / "instructor" for x in (find_clone(here) or here, COURSE_FILES)))
    chapters = notebook_names(notebooks)
    course = Course(root, notebooks, data, masters, tuple(chapters))
    if not (root / COURSE_FILE).is_file():
        return course
    # An exercise with no master, such as the practice challenge, is listed as a chapter is.
    taken = {*chapters, *notebook_names(masters)}
    practice = [x for x in notebook_names(notebooks / "exercises") if x not in taken]
    settings = read_settings(root / COURSE_FILE, chapters + practice)
    return replace(
        course, file=root / COURSE_FILE, lists_chapters="chapters" in settings, **settings
    )


def as_markdown(text: str) -> str:
    """Keep a title or a name from being read as markup, as HTML or as a formula."""
    return re.sub(r"[\\`*\[\]<$~{]|&(?=#?\w+;)|\b_|_\b|^[-+>#]|#$", r"\\\g<0>", text)


def notebook_names(folder: Path) -> list[str]:
    return sorted(path.stem for path in folder.glob("[!.]*.ipynb"))


def _first_folder(*folders: Path) -> Path:
    return next(filter(Path.is_dir, folders), folders[0])
