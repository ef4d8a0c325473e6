"""What a file leaves open, and the whole line to type for each answer."""

from collections.abc import Mapping
from typing import Any

Arguments = Mapping[str, Any]
LONGEST_ANSWER = 600  # characters; a longer one is better given by mending the file


class OpenQuestion(ValueError):
    """A refusal that arguments of `read_table` can settle.

    `answers` maps a condition, such as "If it is a code", to the arguments that it calls for.
    """

    def __init__(self, problem: str, answers: Mapping[str, Arguments] | None = None) -> None:
        super().__init__(problem)
        self.problem, self.answers = problem, answers or {}
        self.given: Arguments = {}

    def about(self, name: str, file: str, given: Arguments) -> "OpenQuestion":
        """Name the file, and add the lines to type, which keep the arguments `given` so far."""
        self.given = {k: v for k, v in given.items() if v not in (None, [], "utf-8")}
        self.problem = f"{name}: {self.problem}"
        offers = [f"{when}, use lu.read_table({file}, {line})." for when, line in self.offers()]
        self.args = (" ".join([self.problem, *offers]),)
        return self.with_traceback(None)

    def offers(self) -> list[tuple[str, str]]:
        """Return each condition not yet tried, with all the arguments to type for it."""
        offers = []
        for condition, arguments in self.answers.items():
            merged = {**self.given, **arguments}
            for name, earlier in self.given.items():
                if isinstance(earlier, list):
                    merged[name] = list(dict.fromkeys(earlier + merged[name]))
            if merged != self.given and len(repr(arguments)) <= LONGEST_ANSWER:
                offers.append((condition, ", ".join(f"{k}={v!r}" for k, v in merged.items())))
        return offers
