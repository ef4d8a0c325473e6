"""Tell whose each file in a download is, from its path alone, or by the instructor's pattern.

Splitting one student into two rows is easy to see and to mend, and merging two loses a mark. So
where the paths allow both readings, the files are kept apart.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from lecture_cli.grading import lms_names
from lecture_cli.grading.lms_names import NOTEBOOK, TASK, TASK_WORDS, Name, Student, read_names

Parts = tuple[str, ...]  # an empty folder's path ends in ""
SECTION = re.compile(r"(?:section|class|tutorial)(?:[ _-]*\d+|[ _-]+\w)", re.I)
# Words with which people name the parts of their own work.
_PART = "chapters|exercises?|notebooks?|course|bundle|data|code|work|my|old|new|backup|copy|draft"
_PART += "|final|attempt|version|v|untitled|solutions?|answers?"
IMPERSONAL = re.compile(rf"(?<![^\W\d_])(?:{TASK_WORDS}|{_PART})(?![^\W\d_])(?:[ _-]?\d\d?(?!\d))?")
LOOSE = re.compile(rf"{NOTEBOOK.pattern}|\.zip$", re.I)
HAND_IN = re.compile(rf"{NOTEBOOK.pattern}|\.(?:zip|pdf)$", re.I)


@dataclass(frozen=True)
class Claim:
    name: Name
    path: Parts  # within what the student handed in
    folder: Parts  # the folder of students in which they were found


class Owners:
    def __init__(
        self, paths: list[Parts], assignments: Collection[str], pattern: re.Pattern[str] | None
    ) -> None:
        """Fill `claims`, which leaves out what is nobody's."""
        self.assignments = assignments
        self.claims: dict[Parts, Claim] = {}
        self.notes: list[str] = []
        if pattern is None:
            self._sort(paths, (), "")
        for path in paths:
            if pattern and (found := pattern.search("/".join(path))):
                group = pattern.groupindex.get("student_id", min(pattern.groups, 1))
                depth = found.string.count("/", 0, found.end(group))
                if found[group]:
                    self.claims[path] = Claim(Name(Student(found[group])), path[depth + 1 :], ())

    def _sort(self, paths: list[Parts], above: Parts, prefix: str) -> None:
        """Sort the paths within a folder of students. `prefix` goes before their ids."""
        files = [path[0] for path in paths if len(path) == 1]
        folders: dict[str, list[Parts]] = defaultdict(list)
        for top, *rest in paths:
            if rest:
                folders[top].append(tuple(rest))
        names = read_names(files + [x for x in folders if lms_names.is_unmistakable(x)])
        for path in paths:
            if name := names.get(path[0]):
                inner = (name.file, *path[1:]) if name.file else path[1:]
                self.claims[above + path] = Claim(name, inner, above)
        # A loose notebook or zip has only its name to go by. Any other loose file is nobody's.
        stems = {x: LOOSE.sub("", x) for x in files if x not in names}
        loose = {x: stem for x, stem in stems.items() if stem not in (x, *self.assignments)}
        for file, stem in loose.items():
            self.claims[(*above, file)] = Claim(Name(Student(prefix + stem)), (file,), above)
        folders = {top: inside for top, inside in folders.items() if top not in names}
        alone = len(folders) == 1 and not names and not loose
        for top, inside in folders.items():
            if self._is_download(top, inside):
                self._sort(inside, (*above, top), prefix)
            elif SECTION.fullmatch(top) or self._has_several_names(inside, alone):
                self.notes.append(f"Took {top!r} for a class. If it is not, give --id-pattern.")
                self._sort(inside, (*above, top), prefix if alone else f"{prefix}{top}/")
            else:
                name = Name(Student(prefix + re.sub(r"(?i)(?<=.)\.zip$", "", top)))
                self.claims |= {(*above, top, *x): Claim(name, x, above) for x in inside}

    def _is_download(self, top: str, inside: list[Parts]) -> bool:
        """Is the folder certain not to be one student's?"""
        stem = top.removesuffix(".zip")
        # A student may have an id such as lab2. Their folder then holds nobody else's name.
        parts = [part for path in inside if HAND_IN.search(path[-1]) for part in path]
        holds_names = count_people(parts, self.assignments) > 0
        if (TASK.fullmatch(stem) and holds_names) or stem in self.assignments:
            return True
        if any(lms_names.is_unmistakable(part) for path in inside for part in path):
            return True
        uploads = [x[-1] for x in inside if HAND_IN.search(x[-1]) or x[-1].endswith(".html")]
        accounts = {x.student.account for x in read_names(uploads).values()}
        return len(accounts) > 1

    def _has_several_names(self, inside: list[Parts], alone: bool) -> bool:
        below, wanted = {path[0] for path in inside}, HAND_IN if alone else NOTEBOOK
        if "exercises" in below:  # a copy of the course
            return False
        if len(below) == 1 and all(len(path) > 1 for path in inside):
            return self._has_several_names([path[1:] for path in inside], alone)
        names = [x[0] for x in inside if len(x) > 1 and wanted.search(x[-1])]
        loose = [x[0] for x in inside if alone and self.assignments and NOTEBOOK.search(x[0])]
        return any(count_people(x, self.assignments) > 1 for x in (names, loose))


def count_people(names: list[str], assignments: Collection[str]) -> int:
    """Count the names that differ in more than the assignment and words such as "final"."""
    people = set()
    for name in names:
        name = re.sub(r"\(\d+\)", "", HAND_IN.sub("", name)).casefold()
        for assignment in assignments:
            name = re.sub(rf"{re.escape(assignment.casefold())}(-\d\d?\b)?", " ", name)
        if not re.match(r"\d\d-[a-z]", name):  # a chapter
            people.add(" ".join(re.findall(r"[^\W_]+", IMPERSONAL.sub(" ", name))))
    return len(people - {""})
