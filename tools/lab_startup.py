"""Wait until a JupyterLab that was just launched on 127.0.0.1 takes connections."""

import json
import socket
import subprocess
import time
from pathlib import Path


def wait_for_port(server: subprocess.Popen[bytes], runtime: Path) -> int | None:
    """Return the port once it answers, or None if the server exits or takes two minutes."""
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        # Jupyter writes the file that gives its port, then this page, and only then listens.
        if any(runtime.glob("jpserver-*-open.html")):
            (info,) = runtime.glob("jpserver-*.json")
            port: int = json.loads(info.read_text())["port"]
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    return port
        time.sleep(0.1)
    return None
