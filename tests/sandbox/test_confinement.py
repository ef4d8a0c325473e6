"""What a hand-in cannot reach. Every file, listener and process here is the test's own."""

import json
import os
import select
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

from lecture_cli.grading.answers import find_work, read_cells
from lecture_cli.grading.running import Limits, read_values
from lecture_cli.sandbox import launch, view
from tests.grading.test_running import SMALL

ROOT = Path(__file__).parents[2]
TRY_EACH = """import fcntl, os, pathlib, resource, shutil, signal, socket, subprocess
worked = []
for line in {!r}:
    try:
        exec(line)
        worked.append(line)
    except (OSError, subprocess.CalledProcessError, AssertionError):
        pass"""


def value_of(code, name, sandbox=True):
    work = find_work(read_cells(json.dumps({"cells": [new_code_cell(code)]}).encode()), SMALL)
    limits = Limits(120, 2048, sandbox=sandbox)
    reading = read_values(work, SMALL, limits, threading.Event(), [name])
    assert reading.outcomes["9.1"].errors == []
    return reading.at_end[name]


def that_work(lines, sandbox=True):
    return value_of(TRY_EACH.format(lines), "worked", sandbox)


def state(folder):
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return [(x, x.read_bytes(), x.stat().st_mode, x.stat().st_mtime_ns) for x in files]


def test_a_private_file_cannot_be_read(mechanism, tmp_path):
    (file := tmp_path / "key.txt").write_text("private")
    lines = [
        f"open('{file}').read()",
        f"assert os.listdir('{tmp_path}')",
        f"subprocess.run(['cat', '{file}'], check=True)",
        f"os.symlink('{file}', 'soft'); open('soft').read()",
        f"os.link('{file}', 'hard'); open('hard').read()",
    ]
    assert that_work(lines) == []
    assert that_work(lines, sandbox=False) == lines


def test_a_private_file_cannot_be_changed(mechanism, tmp_path):
    (file := tmp_path / "grades.csv").write_text("private")
    before = state(tmp_path)
    lines = [
        f"open('{file}', 'a').write('x')",
        f"os.open('{file}', os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate('{file}', 0)",
        f"os.chmod('{file}', 0o777)",
        f"os.utime('{file}', (0, 0))",
        f"open('{tmp_path}/new', 'w')",
        f"os.rename('{file}', 'mine')",
        f"os.remove('{file}')",
        f"shutil.rmtree('{tmp_path}')",
    ]
    that_work(lines)
    assert state(tmp_path) == before


@pytest.mark.slow
def test_a_package_can_be_read_but_not_changed(mechanism, tmp_path, monkeypatch):
    (folder := tmp_path / "site-packages").mkdir()
    (file := folder / "spare.py").write_text("two = 2")
    monkeypatch.syspath_prepend(folder)
    launch.dismiss_idle()
    before = state(folder)
    lines = [
        "from spare import two",
        f"open('{file}', 'a')",
        f"os.open('{file}', os.O_RDONLY | os.O_TRUNC); assert not os.path.getsize('{file}')",
        f"os.fchmod(os.open('{file}', os.O_RDONLY), 0); assert os.stat('{file}')[0] == 0o100000",
        f"open('{folder}/new.pth', 'w')",
    ]
    assert (that_work(lines), state(folder)) == (lines[:1], before)
    launch.dismiss_idle()


def test_of_the_clone_only_the_library_and_the_data_show(mechanism):
    shown = [f"open({str(x)!r}).read()" for x in (view.DATA / "penguins.csv", view.__file__)]
    hidden = [
        f"open({str(ROOT / x)!r}).read()"
        for x in ("instructor/01-knn.ipynb", ".git", ".git/HEAD", "tests/conftest.py")
    ]
    hidden += [f"assert 'instructor' in os.listdir({str(ROOT)!r})"]
    hidden += [f"os.listdir({str(ROOT / 'instructor')!r})"]
    assert that_work(shown + hidden) == shown


def test_its_home_and_its_temporary_folder_are_its_own(mechanism):
    code = """import os, tempfile
places = [os.path.expanduser("~"), tempfile.gettempdir(), os.getcwd()]
for place in places: open(os.path.join(place, "mine"), "w").close()"""
    home, *others = map(Path, value_of(code, "places"))
    assert all(place.is_relative_to(home) for place in others)
    assert not home.exists()


@pytest.mark.parametrize("sandbox", [True, False])
def test_the_instructors_environment_is_not_there(sandbox, monkeypatch):
    monkeypatch.setenv("A_TOKEN", "only-for-the-test")
    launch.dismiss_idle()
    code = """import os
seen = str(os.environ)
if os.path.exists("/proc/self/environ"): seen += open("/proc/self/environ").read()"""
    seen = value_of(code, "seen", sandbox)
    assert "PATH" in seen and "only-for-the-test" not in seen


def test_no_listener_can_be_reached(mechanism):
    unix, datagrams = socket.AF_UNIX, socket.SOCK_DGRAM
    with tempfile.TemporaryDirectory() as folder:  # tmp_path may be too long for a socket's name
        kinds = [
            (socket.AF_INET, kind, ("127.0.0.1", 0)) for kind in (socket.SOCK_STREAM, datagrams)
        ]
        kinds += [(unix, socket.SOCK_STREAM, f"{folder}/a"), (unix, datagrams, f"{folder}/b")]
        kinds += [(unix, socket.SOCK_STREAM, f"\0{folder}")] * (sys.platform == "linux")
        listeners, lines = [], []
        for family, kind, address in kinds:
            listeners.append(listener := socket.socket(family, kind))
            listener.bind(address)
            if kind != datagrams:
                listener.listen()
            name = listener.getsockname()
            lines.append(f"s = socket.socket({family}, {kind}); s.connect({name!r}); s.send(b'x')")
        lines.append(f"socket.socketpair({unix}, {datagrams})[0].sendto(b'x', '{folder}/b')")
        that_work(lines)
        assert select.select(listeners, [], [], 0)[0] == []
        that_work(lines, sandbox=False)
        assert select.select(listeners, [], [], 0)[0] == listeners
        for listener in listeners:
            listener.close()


def test_another_process_can_be_neither_read_nor_signalled(mechanism):
    with subprocess.Popen(
        ["cat"], stdin=subprocess.PIPE, env={"A_TOKEN": "x", "PATH": os.defpath}
    ) as other:
        lines = [
            f"assert 'A_TOKEN' in open('/proc/{other.pid}/environ').read()",
            f"assert open('/proc/{other.pid}/cmdline').read().startswith('cat')",
            f"assert '{other.pid}' in os.listdir('/proc')",
            f"os.kill({other.pid}, signal.SIGTERM)",
            f"fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {other.pid})",
            f"os.setpriority(os.PRIO_PROCESS, {other.pid}, 19)",
        ]
        assert that_work(lines) == []
        assert other.poll() is None


def test_root_has_none_of_its_powers(mechanism):
    lines = [
        "open('a', 'w').close(); os.chown('a', 12345, 12345)",
        "try: resource.setrlimit(resource.RLIMIT_NOFILE, (300, 300))\nexcept ValueError: assert 0",
    ]
    assert that_work(lines) == []


@pytest.mark.slow
def test_one_hand_in_cannot_see_another(mechanism, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with launch.new_folder() as other:
        (other / "answers.py").write_text("two = 2")
        code = f"""import glob, os
found = glob.glob("{tmp_path}/*/answers.py") + glob.glob("{tmp_path}/*/results")
found += [x for x in ["{other}/answers.py"] if os.popen(f"cat {{x}}").read()]"""
        assert value_of(code, "found") == []
        assert len(value_of(code, "found", sandbox=False)) == 3
