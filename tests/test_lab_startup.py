"""The tests' JupyterLab counts as started when it listens, not when it writes its files."""

import socket
import subprocess
import sys

from tools.lab_startup import wait_for_port

LATE_LISTENER = """
import json, pathlib, socket, time
server = socket.socket()
server.bind(("127.0.0.1", 0))
pathlib.Path("jpserver-1.json").write_text(json.dumps({"port": server.getsockname()[1]}))
pathlib.Path("jpserver-1-open.html").touch()
time.sleep(0.5)
server.listen()
input()
"""


def test_waits_for_a_server_that_listens_late(tmp_path):
    command = [sys.executable, "-c", LATE_LISTENER]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE) as server:
        port = wait_for_port(server, tmp_path)
        with socket.socket() as client:
            assert client.connect_ex(("127.0.0.1", port)) == 0
        server.communicate(b"\n")


def test_gives_up_on_a_server_that_exits(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as server:
        assert wait_for_port(server, tmp_path) is None
