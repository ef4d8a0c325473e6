"""matches.json: who the instructor has said a row is, where the roster does not show it."""

import json

from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record, read_json
from lecture_cli.lms.rosters import NoMatch, Person, Roster


class Matches:
    def __init__(self, book: Gradebook, assignment: str, roster: Roster, new: list[str]) -> None:
        """Take in the `new` ones, each written STUDENT=ID, or STUDENT=ID,ID for a group."""
        self.roster, path = roster, book.root / "matches.json"
        stored = read_json(path) if path.exists() else {}
        self.here = stored.setdefault(roster.system, {}).setdefault(assignment, {})
        self.always = stored[roster.system].setdefault("*", {})
        for student, _, ids in (text.rpartition("=") for text in new):
            if (student, assignment) not in book.records:
                raise ValueError(f"--match takes STUDENT=ID, and {student!r} is not in grades.csv.")
            people = [self._person(x.strip()) for x in ids.split(",") if ids]
            self.here[student] = [person.number for person in people]
            # A folder's name serves all term. Moodle's numbers do not, but an address does.
            if not any(x.account for x in book.attempts_at((student, assignment))):
                self.always[student] = [person.lasting_id for person in people]
        if new:
            book.write(path, json.dumps(stored, indent=1).encode())

    def find(self, attempts: list[Record]) -> list[Person]:
        student, is_numbered = attempts[0].student, any(x.account for x in attempts)
        ids = self.here.get(student, [] if is_numbered else self.always.get(student, []))
        return [self._person(x) for x in ids if x] or self.roster.find(attempts)

    def _person(self, id_: str) -> Person:
        people = [x for x in self.roster.people if x.number == id_]
        people = people or [x for x in self.roster.people if id_ in x.aliases]
        if len(people) != 1:
            raise NoMatch(f"{len(people)} people on the roster have the ID {id_!r}")
        return people[0]
