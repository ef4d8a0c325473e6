"""Run one student's code against the hidden tests, in a process of its own and under limits.

The fast run takes only their own cells. Where it gives a 0 that may not be the answer's fault, the
notebook is run as they saw it. A 0 that is still in doubt says why, in `Outcome.review_reason`.
"""

import os
import re
import shutil
import tempfile
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from lecture_cli.grading.answers import Work
from lecture_cli.grading.processes import ONE_THREAD, TIMEOUT, Died, Hung, Reply, new_process
from lecture_cli.masters import Master, Question
from lecture_utils.checks import BLANK, RIGHT, WRONG
from lecture_utils.datasets import COURSE_FILES

VERDICT = re.compile(f"[{RIGHT}{WRONG}{BLANK}] .*")
PATIENCE = 120  # seconds for each of the master's own cells
# What their own computer may have had: a package, a file or the network.
LACKING = re.compile(r"\b(Import|ModuleNotFound|FileNotFound|Permission|OS|URL|HTTP)Error\b.*")
UNDEFINED = re.compile("NameError|run the cell that sets")
# `shell` passes over any command that names a package manager. These settings disarm one that is
# called out of its sight, as from a script.
NO_INSTALLS = {"PIP_PYTHON": os.devnull, "UV_PYTHON": os.devnull}
NO_INSTALLS |= dict.fromkeys(["PIP_NO_INDEX", "PIP_DRY_RUN", "CONDA_DRY_RUN", "MAMBA_DRY_RUN"], "1")


@dataclass(frozen=True)
class Limits:
    seconds: int  # for each cell
    megabytes: int  # for the process and whatever it starts
    user: str | None = None  # the account to run it under, which only root can choose


@dataclass
class Outcome:
    """What became of one coded question."""

    score: float = 0
    verdict: str = ""  # what the visible check printed
    errors: list[str] = field(default_factory=list)  # from the student's own cells
    timed_out: bool = False
    passed_over: list[str] = field(default_factory=list)  # commands such as `%pip install`
    review_reason: str = ""  # why its 0 needs review
    remark: str = ""  # this and the next two are described at `Result`
    picture: str = ""
    unique: str = ""


class NeedsReview(Exception):
    """The run broke down, so no score can be trusted."""


def run(work: Work, master: Master, limits: Limits, stop: threading.Event) -> dict[str, Outcome]:
    """Score each coded question. Setting `stop` kills the run."""
    try:
        outcomes = FastRun(work, master, limits).score(stop)
    except NeedsReview:
        with suppress(NeedsReview):
            return RealRun(work, master, limits).score(stop)
        raise
    doubtful = []
    for question, x in ((q, outcomes[q.label]) for q in master.questions if q.check and q.points):
        is_undefined = work.attempts(question) and UNDEFINED.search(f"{x.verdict}{x.errors}")
        if not x.score and (x.review_reason or x.timed_out or is_undefined):
            doubtful.append(question.label)
    with suppress(NeedsReview):  # then the fast run's doubts stand
        again = RealRun(work, master, limits, *doubtful).score(stop) if doubtful else {}
        outcomes |= {k: replace(x, passed_over=outcomes[k].passed_over) for k, x in again.items()}
    return outcomes


class FastRun:
    """The master's given code and the student's own cells, question by question."""

    is_real = False

    def __init__(self, work: Work, master: Master, limits: Limits, *only: str) -> None:
        self.work, self.questions, self.limits = work, master.questions, limits
        self.coded = {q.label: q for q in self.questions if q.check}
        self.coded = {label: self.coded[label] for label in only} or self.coded
        self.stuck: set[str] = set()  # the places to leave out

    def score(self, stop: threading.Event) -> dict[str, Outcome]:
        while not stop.is_set():
            try:
                return self._start(stop)
            except Hung:
                # A loop that ignores the interrupt takes the process with it. Go again without it.
                if self.place in self.stuck:
                    raise NeedsReview(f"Python hung {self.place}") from None
                self.stuck.add(self.place)
            except Died as reason:
                raise NeedsReview(f"{reason}, {self.place}") from None
        raise NeedsReview("it was stopped")

    def _start(self, stop: threading.Event) -> dict[str, Outcome]:
        self.place, self.lacking = "at the start", ""
        self.passed_over: list[str] = []
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            folder = Path(scratch, "course", "exercises")  # laid out as the student's own course is
            folder.mkdir(parents=True)
            for name, content in self.work.files.items():
                if (path := (folder / name).resolve()).is_relative_to(folder.parent.resolve()):
                    with suppress(OSError):  # a name that this system refuses
                        path.parent.mkdir(parents=True, exist_ok=True)
                        path.write_bytes(content)
            shutil.copytree(COURSE_FILES / "data", folder.parent / "data", dirs_exist_ok=True)
            env = {"IPYTHONDIR": scratch, "NBGRADER_EXECUTION": "autograde", "MPLBACKEND": "agg"}
            if user := self.limits.user:
                env["HOME"] = scratch
                for path in Path(scratch), *Path(scratch).rglob("*"):
                    shutil.chown(path, user)
            env = os.environ | ONE_THREAD | NO_INSTALLS | env
            start = {"folder": str(folder), "env": env, "real": self.is_real}
            with new_process(self.limits.megabytes, stop, user, **start) as self.process:
                return self._answer_all()

    def _answer_all(self) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        work = self.work
        for question in self.questions:
            if len(outcomes) == len(self.coded):
                break
            self._give(question)
            if question is self.questions[0]:  # after the master's imports, which they may need
                cells = [x for label in work.code for x in work.code[label] + work.scratch[label]]
                self._do("helpers", cells, "in its imports")
            if question.check is not None:
                place = f"at question {question.label}"
                errors = [self._do("cell", x, place).error for x in work.code[question.label]]
                outcomes[question.label] = self._mark(question, errors)
            for source in work.scratch[question.label] if len(outcomes) < len(self.coded) else []:
                self._do("cell", source, f"below question {question.label}")
        return outcomes

    def _give(self, question: Question) -> None:
        for source in question.given:
            if error := self._do("given", source, f"above question {question.label}").error:
                raise NeedsReview(f"the master's code at question {question.label} failed: {error}")

    def _mark(self, question: Question, errors: list[str]) -> Outcome:
        assert question.check is not None
        label, place = question.label, f"at question {question.label}"
        # The check runs apart from the hidden tests, so that what it prints is safe to hand back.
        check = self._do("test", question.check.source, place)
        is_slow = check.error == TIMEOUT
        failure = TIMEOUT if is_slow else self._do("test", question.hidden, place).error
        verdict = "".join(VERDICT.findall(check.printed)[-1:])
        outcome = Outcome(0 if failure else question.points, verdict)
        outcome.errors = [error for error in errors if error not in ("", TIMEOUT)]
        outcome.timed_out = bool(failure) and TIMEOUT in (failure, *errors)
        outcome.passed_over, self.passed_over = self.passed_over, []
        is_undefined = verdict.startswith(BLANK) or "NameError" in verdict
        lacking = LACKING.search(verdict) or is_undefined and LACKING.search(self.lacking)
        if outcome.score < question.points and lacking and self.work.attempts(question):
            outcome.review_reason = f"question {label} needs what the grader lacks ({lacking[0]})"
        elif outcome.score < question.points and label in self.work.ticks:
            fails = "the hidden tests" if verdict.startswith(RIGHT) else "its check here"
            why = "runs out of time" if outcome.timed_out else f"fails {fails}"
            outcome.review_reason = f"question {label} showed a tick, but {why}"
        return outcome

    def _do(self, action: str, source: str | list[str], place: str) -> Reply:
        self.place = place
        if place in self.stuck:
            return Reply(TIMEOUT)
        seconds = PATIENCE if action == "given" else self.limits.seconds
        reply = self.process.do(action, source, seconds)
        if re.match(r"\w*MemoryError", reply.error):  # NumPy has one of its own
            raise Died("it ran out of memory")
        if action == "cell" and LACKING.match(reply.error):
            self.lacking = reply.error
        self.passed_over += reply.passed_over
        return reply


class RealRun(FastRun):
    """Every cell from top to bottom in a real kernel. The master's tests run at each check."""

    is_real = True

    def _answer_all(self) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        errors, to_give = [], list(self.questions)
        last = max(i for i, (_, x) in enumerate(self.work.notebook) if self.coded.keys() & x)
        for number, (source, labels) in enumerate(self.work.notebook[: last + 1], start=1):
            error = self._do("cell", source, f"in cell {number}").error if source else ""
            errors += [] if labels and "check(" in source else [error]
            for question in (self.coded[label] for label in labels if label in self.coded):
                while question in to_give:
                    self._give(to_give.pop(0))
                if question.label not in outcomes or not outcomes[question.label].score:
                    outcomes[question.label] = self._mark(question, errors)
            errors = [] if labels else errors
        return outcomes
