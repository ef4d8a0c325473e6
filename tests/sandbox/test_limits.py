"""Limits, and what is left after a run. Each hand-in here stops by itself just past its limit."""

import os
import subprocess
import sys
import time

import psutil
import pytest

from lecture_cli.grading import running
from lecture_cli.grading.running import NeedsReview
from lecture_cli.sandbox import limits
from tests.grading.test_grade import DOUBLE, MASTERS, grade, grades, hand_in, solved
from tests.grading.test_running import first, posix

pytestmark = [pytest.mark.slow, posix]
MEGABYTES = f"b'x' * {limits.MB}"
DAEMON = """import subprocess
subprocess.run("sleep {} &", shell=True, start_new_session=True)"""


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (f"heap = {MEGABYTES} * 500", "more than 400 MB of memory"),
        ("[subprocess.Popen(['sleep', '20']) for _ in range(40)]", "more than 32 processes"),
        (
            "for _ in range(270): threading.Thread(target=time.sleep, args=[20]).start()",
            "more than 256 threads",
        ),
        (
            f"for i in range(270): open(str(i), 'wb').write({MEGABYTES})",
            "more than 256 MB of files",
        ),
        ("for i in range(17_000): open(str(i), 'wb')", "more than 256 MB of files"),
        (
            f"files = [tempfile.TemporaryFile() for _ in range(27)]\n"
            f"for file in files: file.write({MEGABYTES} * 10)",
            "more than 256 MB of files",
        ),
    ],
    ids=["memory", "processes", "threads", "disk", "empty files", "deleted files"],
)
def test_a_hand_in_past_a_limit_needs_review(mechanism, code, reason):
    code = f"import subprocess, tempfile, threading, time\n{code}\ntime.sleep(20)"
    with pytest.raises(NeedsReview, match=f"{reason}, at question 9.1"):
        first(code, megabytes=400, seconds=120)


def test_the_kernel_stops_one_large_write(mechanism):
    (error,) = first(
        "import os\nwith open('a', 'wb') as file: os.ftruncate(file.fileno(), 2**29)"
    ).errors
    assert "File too large" in error


def test_a_flood_of_output_takes_no_memory(mechanism):
    flood = """import os
for i in range(400):
    print(str(i % 10) * 2**20)
    os.write(1, bytes(2**20))
import time; time.sleep(0.5)
raise ValueError("x" * 10**6)"""
    outcome = first(f"{DOUBLE}\n{flood}", megabytes=400)
    assert (outcome.score, list(map(len, outcome.errors))) == (1, [200])


def test_a_whole_run_has_a_time_limit_too(monkeypatch):
    monkeypatch.setattr(running, "PATIENCE", 2)
    monkeypatch.setattr(running, "CELLS_OF_TIME", 0)
    with pytest.raises(NeedsReview, match="too long in all"):
        first("import time\ntime.sleep(20)")


def sleepers(seconds):
    found = psutil.process_iter(["cmdline"])
    return [x for x in found if x.info["cmdline"] == ["sleep", seconds]]


@pytest.fixture
def seconds():
    """A time to sleep, by which this test's own processes are known."""
    return f"100.{os.getpid()}"


def test_nothing_outlives_a_run(mechanism, seconds):
    outcome = first(f"{DAEMON.format(seconds)}\n{DOUBLE}")
    assert (outcome.score, outcome.errors, sleepers(seconds)) == (1, [], [])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands over orphans")
def test_nothing_outlives_a_run_without_the_sandbox(seconds):
    outcome = first(f"{DAEMON.format(seconds)}\n{DOUBLE}", sandbox=False)
    assert (outcome.score, outcome.errors, sleepers(seconds)) == (1, [], [])


def test_a_killed_grader_leaves_no_process_or_folder_and_loses_nothing(tmp_path, seconds):
    hand_in(tmp_path / "in", "a", solved())
    hand_in(tmp_path / "in", "b", solved(f"{DAEMON.format(seconds)}\nimport time; time.sleep(100)"))
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-c", "from lecture_cli.main import main; exit(main())", "grade"]
    command += [tmp_path / "in", "--out", tmp_path / "out", "--masters", MASTERS, "--jobs", "1"]
    with subprocess.Popen(command, env=os.environ | {"TMPDIR": str(scratch)}) as grader:
        while not (sleepers(seconds) and list(tmp_path.glob("out/records/a/*.json"))):
            assert grader.poll() is None
            time.sleep(0.1)
        family = psutil.Process(grader.pid).children(recursive=True)
        assert set(sleepers(seconds)) < set(family) and list(scratch.iterdir())
        grader.kill()
    deadline = time.monotonic() + 60
    while any(map(limits.is_alive, family)):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    assert list(scratch.iterdir()) == []
    hand_in(tmp_path / "again", "b", solved())
    assert grade(tmp_path / "again", tmp_path / "out") == 0
    assert [row["score"] for row in grades(tmp_path / "out").values()] == ["3", "3"]
