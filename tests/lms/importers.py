"""Imitations of what Canvas and Moodle do with an upload.

Canvas's rules follow gradebook_importer.rb, content_zipper.rb and abstract_assignment.rb in
instructure/canvas-lms. Moodle's were observed on a real Moodle 4.5.6, in English.
"""

import csv
import html
import io
import re
import zipfile
from pathlib import PurePosixPath

IDENTITIES = [
    ["Section"],
    ["SIS Login ID", "Section"],
    ["SIS User ID", "SIS Login ID", "Section"],
    ["SIS User ID", "SIS Login ID", "Integration ID", "Section"],
]
DATE = "Monday, 7 September 2026, 9:00 AM"


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_bytes().decode(), newline="")))


def files_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


class Canvas:
    """A course. `grades` maps an assignment's id to each user's grade."""

    def __init__(self, students, assignments, grades):
        self.students, self.assignments, self.grades = students, assignments, grades

    def export(self):
        columns = [f"{title} ({id})" for id, (title, _) in self.assignments.items()]
        identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
        points = [f"{points:.2f}" for _, points in self.assignments.values()]
        rows = [[*identity, *columns, "Current Score"]]
        rows += [[""] * 5 + ["Manual Posting"] * len(columns) + [""]]
        rows += [["    Points Possible", "", "", "", "", *points, "(read only)"]]
        for user, name in self.students.items():
            grades = [self.grades.get(id, {}).get(user, "") for id in self.assignments]
            rows.append([name, user, f"00{user}", f"login{user}", "Stats", *grades, "50.00"])
        return rows

    def import_grades(self, path):
        header, *rows = rows_of(path)
        assert len(header) > 3 and "Student" in header[0] and "ID" in header[1]
        first = 2 + len(next(x for x in IDENTITIES if header[2 : 2 + len(x)] == x))
        assert len({len(row) for row in [header, *rows]}) == 1
        for place, title in list(enumerate(header))[first:]:
            if re.search("(Current|Final) (Score|Points|Grade)", title):
                continue
            ids = [id for id, x in self.assignments.items() if title in (f"{x[0]} ({id})", x[0])]
            id = ids[0] if ids else "new"
            self.assignments.setdefault(id, (title, 0))
            for row in rows:
                if "Points Possible" in row[0]:
                    self.assignments[id] = self.assignments[id][0], float(row[place])
                elif self.grades.get(id, {}).get(row[1]) != "N/A":
                    assert row[1] in self.students
                    self.grades.setdefault(id, {})[row[1]] = row[place]  # even a blank

    def reupload(self, path, submissions):
        """`submissions` has each user's files by number. Return what each user then sees."""
        comments = {}
        for name, content in files_of(path).items():
            base = PurePosixPath(name).name
            parts = [part for part in base.split("_") if part != "LATE"]
            numbers = parts[1:3] if parts[0] == "anon" else [x for x in parts if x.isdecimal()]
            user, file = numbers[:2]
            assert not base.startswith("._") and not parts[-1].startswith("link"), "ignored"
            assert user not in comments
            comments[user] = submissions[user][file], content
        return comments


class Moodle:
    """An assignment. `people` maps each participant's number to their name and status."""

    def __init__(self, people, grades, maximum=6, words=None):
        self.people, self.grades, self.maximum = people, grades, maximum
        self.comments = dict.fromkeys(people, "<p>- see <b>me</b></p>")
        self.words, self.locked = words or {}, set()
        self.with_feedback = set()  # whose grade record is newer than the worksheet
        self.groups = None  # in a group assignment, each id's name and members

    def say(self, text):
        return self.words.get(text, text)

    def group_of(self, n):
        return next((x for x, members in self.groups.values() if n in members), "Default group")

    def folder(self, id):
        """Name a group's folder in a download, less its "_assignsubmission_file"."""
        name = re.sub("[&<>\"`|':/]", "", html.escape(self.groups[id][0], quote=False))
        return f"{name.replace('_', ' ')}_{id}"

    def worksheet(self):
        header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum grade"]
        header += ["Grade can be changed", "Last modified (submission)", "Online text"]
        header += ["Last modified (grade)", "Feedback comments"]
        rows = [list(map(self.say, header))] + [
            [
                *[self.say("Participant ") + n, name, f"s{n}@example.org", self.say(status)],
                *[self.grades.get(n, ""), f"{self.maximum:.2f}"],
                *[self.say("No" if n in self.locked else "Yes"), "-", "=1+1"],
                *[self.say(DATE) if n in self.grades or self.comments[n] else "-"],
                re.sub("<.*?>", "", self.comments[n]),
            ]
            for n, (name, status) in self.people.items()
        ]
        if self.groups is not None:
            for row, group in zip(rows, [self.say("Group"), *map(self.group_of, self.people)]):
                row.insert(4, group)
        return rows

    def import_grades(self, path, allow_updating=False):
        header, *rows = rows_of(path)
        for row in (dict(zip(header, cells, strict=True)) for cells in rows):
            n = row[self.say("Identifier")].encode()[len(self.say("Participant ").encode()) :]
            n, grade = n.decode(), row[self.say("Grade")]
            # Only a date in English can be read.
            is_stale = row[self.say("Last modified (grade)")] != DATE and n in self.grades
            is_stale = (is_stale or n in self.with_feedback) and not allow_updating
            if n in self.people and not is_stale and n not in self.locked:
                if grade and 0 < float(grade) <= self.maximum:  # a 0 counts as no change
                    self.grades[n] = f"{round(float(grade), 5):g}"
                self.comments[n] = row.get(self.say("Feedback comments"), self.comments[n])

    def import_feedback(self, path):
        """Return the file that each participant gets."""
        files = {}
        for name, content in files_of(path).items():
            folder, file = name.split("/")
            assert not any(part.startswith((".", "~")) for part in (folder, file)), "ignored"
            _, n, *plugin = folder.split("_")
            assert plugin == ["assignsubmission", "file", ""], "ignored before 4.1"
            assert n in (self.people if self.groups is None else self.groups), "dropped"
            for person in [n] if self.groups is None else self.groups[n][1]:
                self.with_feedback.add(person)
                files[person] = content.decode()
        return files
