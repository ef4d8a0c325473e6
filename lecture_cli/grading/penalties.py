"""penalties.json: the share of its total that a late hand-in loses, for each assignment.

course.toml's penalty is kept too, so that a command run from another folder does not drop it.
"""

import json
from pathlib import Path

from lecture_cli.course import Course
from lecture_cli.files import write_file
from lecture_cli.grading.records import damaged, read_json


class Penalties:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "penalties.json"
        stored = read_json(self.path) if self.path.exists() else {"given": {}, "course": {}}
        try:
            self.given = {name: float(x) for name, x in stored["given"].items()}  # --late-penalty
            self.course = {name: float(x) for name, x in stored["course"].items()}
        except (KeyError, AttributeError, TypeError, ValueError):
            raise ValueError(damaged(self.path)) from None

    def of(self, assignment: str) -> float:
        return self.given.get(assignment, self.course.get(assignment, 0))

    def follow(self, course: Course) -> None:
        """An assignment that the course no longer lists keeps the penalty that it had."""
        for name, assignment in course.assignments.items():
            self.course.pop(name, None)
            if assignment.late_penalty is not None:
                self.course[name] = assignment.late_penalty

    def explain(self, assignment: str) -> str:
        """Say which penalty holds and where it comes from, or nothing if none was ever set."""
        given, declared = self.given.get(assignment), self.course.get(assignment)
        if given is None:
            return f"Late penalty: {percent(declared)}, from course.toml." if declared else ""
        said = f"Late penalty: {percent(given)}, from --late-penalty {given:g}, which is remembered"
        if declared is not None and declared != given:
            said += f" and overrules course.toml's late_penalty = {declared:g}"
        return f"{said}."

    def save(self) -> None:
        if self.given or self.course or self.path.exists():
            stored = {"given": self.given, "course": self.course}
            write_file(self.path, json.dumps(stored, indent=1, sort_keys=True).encode())


def percent(share: float) -> str:
    return f"{share * 100:g}%"
