"""Mark one hand-in's code. It runs in the sandbox, and the master's tests run outside.

A 0 that may not be the answer's fault says why, in `Outcome.review_reason`.
"""

import json
import pickle
import re
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lecture_cli.course import read_course
from lecture_cli.grading.answers import Work
from lecture_cli.grading.boundary import examiner, plain_data, student_process
from lecture_cli.grading.boundary.examiner import PATIENCE, Job, Result, Step
from lecture_cli.grading.boundary.student_process import TIMEOUT, WORKING_FOLDER
from lecture_cli.grading.cell_order import plan_steps
from lecture_cli.masters import Master
from lecture_cli.sandbox.launch import Breach, new_folder, run_pair
from lecture_cli.sandbox.program import Program
from lecture_cli.sandbox.proof import prove
from lecture_utils.checks import BLANK, NOT_ANSWERED, RIGHT

# Loaded once for the class, and not for each hand-in. The slow ones wait until a cell names them.
PRELOADED = ["IPython.core.application", "IPython.core.completerlib", "scipy.spatial"]
PRELOADED += [f"lecture_utils.{name}" for name in ("knn", "decomposition", "examples")]
SLOW_TO_LOAD = {"pandas": "pandas", "stats": "scipy.stats", "sklearn": "sklearn.base"}
CELLS_OF_TIME = 20  # a whole run may take as long as this many cells, besides the master's code
# What their own computer may have had: a package, a file or the network.
LACKING = re.compile(
    r"\b(Import|ModuleNotFound|FileNotFound|Permission|OS|URL|HTTP|Connection)Error\b.*"
)
STOCK_WORDS = {"", TIMEOUT, f"{RIGHT} Correct.", f"{NOT_ANSWERED}."}
STOCK_WORDS |= {f"{NOT_ANSWERED}, or your function lacks a `return`."}
FOR_THE_AUTHOR = "See 'What a test can reach' in docs/sandbox.md"


@dataclass(frozen=True)
class Limits:
    seconds: int  # for each cell
    megabytes: int  # for the process and whatever it starts
    user: str | None = None  # the account to run it under, which only root can choose
    sandbox: bool = True


@dataclass
class Outcome:
    """What became of one coded question."""

    score: float = 0
    verdict: str = ""  # what the visible check printed
    errors: list[str] = field(default_factory=list)  # from the student's own cells
    timed_out: bool = False
    passed_over: list[str] = field(default_factory=list)  # commands such as `%pip install`
    review_reason: str = ""  # why its 0 needs review
    remark: str = ""  # this and the next two are described at `records.Result`
    picture: str = ""
    unique: str = ""


@dataclass
class Reading:
    """A student's values as plain data, by name. Any other object comes as None."""

    outcomes: dict[str, Outcome]  # with no scores
    at_check: dict[str, dict[str, Any]]  # by question
    at_end: dict[str, Any]
    errors_at_end: list[str]  # from the cells below the last check


class NeedsReview(Exception):
    """The run broke down, so no score can be trusted."""


def run(work: Work, master: Master, limits: Limits, stop: threading.Event) -> dict[str, Outcome]:
    """Score each coded question. Setting `stop` kills the run."""
    steps = plan_steps(work, master)
    runner = _Runner(steps, work.files, limits, stop)
    tests = [i for i, step in enumerate(steps) if step.action == "hidden"]
    # Code that has seen a hidden input can put it in any later error or hint. So such words come
    # from a run that is given none. That run goes first if the other could leave it a note in /tmp.
    unseen = runner.results(without=tests) if limits.user else []
    results = runner.results()
    later = zip(steps[tests[0] :], results[tests[0] :]) if tests else ()
    if any(step.action != "hidden" and _has_own_words(result) for step, result in later):
        unseen = unseen or runner.results(without=tests)
        results = [results[i] if i in tests else result for i, result in enumerate(unseen)]

    outcomes, lacking = _outcomes(steps, results, master)
    for question in (q for q in master.questions if q.check is not None):
        label, outcome = question.label, outcomes[question.label]
        if outcome.score == question.points or outcome.review_reason:
            continue
        is_attempted = work.attempts(question)
        if is_attempted and label in lacking:
            why = f"needs what the grader lacks ({lacking[label]})"
        elif is_attempted and (fault := _faults_of(master, limits, stop).get(label)):
            why = f"cannot be marked, as the master's own answer fails ({fault}). {FOR_THE_AUTHOR}"
        elif label in work.ticks:
            failed = "the hidden tests" if outcome.verdict.startswith(RIGHT) else "its check here"
            what = "runs out of time" if outcome.timed_out else f"fails {failed}"
            why = f"showed a tick, but {what}"
        else:
            continue
        outcome.review_reason = f"question {label} {why}"
    return outcomes


def read_values(
    work: Work,
    master: Master,
    limits: Limits,
    stop: threading.Event,
    names: Sequence[str],
    files: Mapping[str, bytes] = {},
) -> Reading:
    """Run every cell and visible check, but no hidden test, for a caller that marks the values.

    `files` are put beside the notebook, for the master's code too.
    """
    steps = plan_steps(work, master, read=names)
    results = _Runner(steps, work.files, limits, stop, files).results()
    values = {}
    errors: list[str] = []
    for step, result in zip(steps, results):
        if step.action == "read":
            if result.error or result.cannot_cross:
                raise NeedsReview(f"{result.cannot_cross or 'Python hung'}, {step.place}")
            values[step.label] = result.values
        elif step.action == "check":
            errors = []
        elif step.action == "cell" and result.error:
            errors.append(result.error)
    at_end = values.pop("")
    return Reading(_outcomes(steps, results, master)[0], values, at_end, errors)


def _has_own_words(result: Result) -> bool:
    return bool({result.verdict, result.error, *result.passed_over} - STOCK_WORDS)


def _outcomes(
    steps: list[Step], results: list[Result], master: Master
) -> tuple[dict[str, Outcome], dict[str, str]]:
    """Sum up each question, and say what it seems to have lacked, if anything."""
    points = {q.label: q.points for q in master.questions if q.check is not None}
    outcomes, lacking = {label: Outcome() for label in points}, {}
    passed, passed_over, missed = set(), [], ""
    for step, result in zip(steps, results):
        passed_over += result.passed_over
        if step.action == "cell" and LACKING.match(result.error):
            missed = result.error
        if step.label not in points or step.label in passed:  # it may be tested more than once
            continue
        outcome = outcomes[step.label]
        outcome.timed_out |= result.error == TIMEOUT
        if step.action == "cell" and result.error not in ("", TIMEOUT):
            outcome.errors.append(result.error)
        elif step.action == "check":
            outcome.verdict = verdict = result.verdict
            outcome.passed_over, passed_over = outcome.passed_over + passed_over, []
            is_undefined = verdict.startswith(BLANK) or "NameError" in verdict
            if found := LACKING.search(verdict) or is_undefined and LACKING.search(missed):
                lacking[step.label] = found[0]
        elif step.action == "hidden" and not result.error:
            outcome.score, outcome.timed_out, outcome.review_reason = points[step.label], False, ""
            passed.add(step.label)
        elif step.action == "hidden" and result.cannot_cross and points[step.label]:
            why = f"cannot be marked, as {result.cannot_cross}. {FOR_THE_AUTHOR}"
            outcome.review_reason = f"question {step.label} {why}"
    return outcomes, lacking


_known_faults: dict[tuple, dict[str, str]] = {}
_finding_faults = threading.Lock()


def _faults_of(master: Master, limits: Limits, stop: threading.Event) -> dict[str, str]:
    """Find, once for a class, the hidden tests that the master's own answers fail here.

    Such a test needs something that does not cross between the processes, so its 0 means nothing.
    """
    work = Work()
    for question in master.questions:
        code = [question.solution] if question.check is not None else []
        work.code[question.label], work.scratch[question.label] = code, []
        work.notebook += [(source, [question.label]) for source in code]
    steps = plan_steps(work, master)
    with _finding_faults:
        if (key := (limits, *steps)) not in _known_faults:
            try:
                results = zip(steps, _Runner(steps, {}, limits, stop).results())
            except NeedsReview as reason:
                raise NeedsReview(f"the master's own answers cannot be run: {reason}") from None
            _known_faults[key] = {
                step.label: f"{result.error} of the hidden tests"
                for step, result in results
                if step.action == "hidden" and result.error not in ("", TIMEOUT)
            }
        return _known_faults[key]


@dataclass
class _Runner:
    steps: list[Step]
    their_files: Mapping[str, bytes]
    limits: Limits
    stop: threading.Event
    our_files: Mapping[str, bytes] = field(default_factory=dict)
    stuck: set[int] = field(default_factory=set)  # the steps that ran out of time

    def results(self, without: Sequence[int] = ()) -> list[Result]:
        """Return a result for each step. A step that hangs takes its process with it."""
        deadline = time.monotonic() + PATIENCE + CELLS_OF_TIME * self.limits.seconds
        while True:
            job = Job(self.steps, {*self.stuck, *without}, self.limits.seconds)
            results, has_hung, breach = self._try(job, deadline - time.monotonic())
            for step, result in zip(self.steps, results):
                if step.action == "prepare" and result.error:
                    raise NeedsReview(f"the master's code {step.place} failed: {result.error}")
                if re.match(r"\w*MemoryError", result.error):  # NumPy has one of its own
                    raise NeedsReview(f"it ran out of memory, {step.place}")
            if len(results) == len(self.steps) and not breach:
                return results
            step = self.steps[min(len(results), len(self.steps) - 1)]
            if breach or not has_hung:
                reason = breach or "Python crashed or was shut down, as by os._exit"
                raise NeedsReview(f"{reason}, {step.place}")
            # Go again without it, and without the hidden tests if their check hung.
            self.stuck |= {len(results), len(results) + (step.action == "check")}

    def _try(self, job: Job, seconds: float) -> tuple[list[Result], bool, str]:
        mechanism = prove() if self.limits.sandbox else ""
        code = str([step.arguments for step in self.steps])
        modules = [*PRELOADED, *(module for word, module in SLOW_TO_LOAD.items() if word in code)]
        with new_folder() as ours, new_folder() as theirs:
            _lay_out(ours, {}, self.our_files)
            _lay_out(theirs, self.their_files, self.our_files)
            (ours / examiner.JOB).write_bytes(pickle.dumps(job))
            (ours / examiner.RESULTS).touch()
            (ours / examiner.HUNG).touch()
            trusted = Program(f"{examiner.__name__}:main", str(ours))
            confined = Program(
                f"{student_process.__name__}:main", str(theirs), mechanism, self.limits.user
            )
            breach = ""
            try:
                run_pair(trusted, confined, self.limits.megabytes, seconds, self.stop, modules)
            except Breach as reason:
                breach = str(reason)
            *lines, _ = (ours / examiner.RESULTS).read_text().split("\n")  # the last may be cut off
            results = [Result(**plain_data.decode(json.loads(x), lambda *_: None)) for x in lines]
            return results, bool((ours / examiner.HUNG).stat().st_size), breach


def _lay_out(home: Path, theirs: Mapping[str, bytes], ours: Mapping[str, bytes]) -> None:
    """Put files beside the notebook, at most one folder up, and then the course's data."""
    (folder := home / WORKING_FOLDER).mkdir(parents=True)
    for name, content in {**theirs, **ours}.items():
        with suppress(OSError, ValueError):  # a name that this system refuses
            if (path := (folder / name).resolve()).is_relative_to(folder.parent):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    read_course().copy_tables(folder.parent)
