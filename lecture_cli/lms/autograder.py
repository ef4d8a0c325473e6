"""What runs inside Gradescope's container: `lecture grade` on one hand-in, then results.json."""

import json
import shutil
import signal
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from lecture_cli.files import write_file
from lecture_cli.grading.grade import grade
from lecture_cli.grading.gradebook import Gradebook
from lecture_cli.grading.records import Record, Result
from lecture_cli.grading.reports import advice
from lecture_cli.grading.running import Limits
from lecture_cli.masters import load_masters
from lecture_cli.sandbox.proof import prove

STUDENT_ACCOUNT = "nobody"
SHARE_OF_TIME = 0.9  # the rest is for starting, and for saying that time ran out
# Named as Moodle would, so that all the files count as one student's however they are laid out.
FOLDER = "Student_1_assignsubmission_file"


def main(root: Path) -> None:
    def report(results: dict[str, object]) -> None:
        text = json.dumps(results | {"output_format": "text", "stdout_visibility": "hidden"})
        write_file(root / "results" / "results.json", text.encode())

    report(_no_score("the grader stopped, perhaps for want of memory"))  # in case it does
    settings = json.loads((root / "source" / "settings.json").read_bytes())
    limits = Limits(settings["seconds"], settings["megabytes"])
    if _runs_python(STUDENT_ACCOUNT):
        limits = replace(limits, user=STUDENT_ACCOUNT, sandbox=False)
    else:
        try:
            prove(private=[root / "source" / "masters", root / "results"])
        except ValueError as error:
            print(f"Python does not run as {STUDENT_ACCOUNT}. {error}")
            report(_no_score("the autograder cannot run students' code safely in this image"))
            return
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(round(60 * settings["minutes"] * SHARE_OF_TIME))
    try:
        results = _results(_graded(root, limits))
    except KeyboardInterrupt:
        results = _no_score("it ran out of time. Look for loops that never end")
    except ValueError as error:
        print(error)
        results = _no_score("no notebook could be read. Upload the exercises' .ipynb file")
    signal.alarm(0)
    report(results)


def _runs_python(user: str) -> bool:
    """Can we run the library as this account, which can neither read masters nor write results?"""
    probe = [sys.executable, "-P", "-c", "import lecture_utils.checks, numpy"]
    try:
        subprocess.run(probe, check=True, capture_output=True, user=user, extra_groups=[])
    except (OSError, KeyError, subprocess.CalledProcessError):
        return False
    return True


def _graded(root: Path, limits: Limits) -> Record:
    masters = load_masters(root / "source" / "masters")
    with tempfile.TemporaryDirectory() as scratch:  # which only our own account can read
        download, out = Path(scratch, "download"), Path(scratch, "gradebook")
        shutil.copytree(root / "submission", download / FOLDER)
        grade(download, out, masters, limits, jobs=1)
        return min(
            Gradebook(out).in_order(), key=lambda x: (bool(x.review_reason), not x.confirmable)
        )


def _results(record: Record) -> dict[str, object]:
    if record.review_reason and not record.confirmable:
        return _no_score(record.review_reason)
    lines = ["This hand-in needs review, so its score may change."] * record.confirmable
    lines += [f"Note: {note}." for note in record.notes]
    for result in record.results:
        if result.written:
            lines.append(f"{_name(result)} is marked by your instructor, out of {result.points:g}.")
            lines.append(f"Your answer:\n{result.answer or 'None was found.'}")
    tests = [_test(result) for result in record.results if not result.written]
    score = sum(result.score or 0 for result in record.results)
    return {"score": score, "output": "\n\n".join(lines), "tests": tests}


def _test(result: Result) -> dict[str, object]:
    passed = result.score == result.points
    errors = [f"One of your cells stopped with {error}" for error in result.errors if not passed]
    return {
        "name": _name(result),
        "score": result.score,
        "max_score": result.points,
        "number": result.label,
        "status": "passed" if passed else "failed",
        "output": "\n".join([advice(result), *errors]),
        "output_format": "text",
        "visibility": "visible",
    }


def _name(result: Result) -> str:
    return f"Question {result.label}: {result.title}".rstrip(": ")


def _no_score(reason: str) -> dict[str, object]:
    """Gradescope has no blank score, so say that this 0 is not a mark."""
    output = f"This hand-in needs review: {reason}.\n\n"
    output += "The 0 only means that it could not be marked. Hand in again, or ask your instructor."
    return {"score": 0, "output": output, "tests": []}


if __name__ == "__main__":
    main(Path(sys.argv[1]))
