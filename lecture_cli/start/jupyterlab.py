"""Open JupyterLab on a student's folder, with the course's kernel and settings."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

FIRST_CHAPTER = "00-start-here.ipynb"
# Jupyter drops an upload to chapter 8's form without a word above 10 MB. This is well past what
# `read_table` accepts, so that a file which is too large gets its message.
LARGEST_UPLOAD = 500_000_000
# A tab shows only the file's name, which a chapter and its exercises share.
TAB_TITLES = (
    '.lm-TabBar-tab[title*="exercises/"] .lm-TabBar-tabLabel::before { content: "Exercises "; }'
)


def launch(folder: Path, first: str = FIRST_CHAPTER) -> int:
    """Run JupyterLab in `folder`, open at `first`, and return its exit status."""
    if find_spec("jupyterlab") is None:
        raise ValueError("JupyterLab is missing. Install the course's wheel with its extra, [lab].")
    with tempfile.TemporaryDirectory() as settings:
        # A "python3" kernel that the user once registered may lack lecture_utils. JUPYTER_PATH
        # is searched first, so this one wins without touching theirs.
        spec = Path(settings, "kernels", "python3", "kernel.json")
        spec.parent.mkdir(parents=True)
        argv = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        kernel = {"argv": argv, "display_name": "Python 3 (course)", "language": "python"}
        spec.write_text(json.dumps(kernel), encoding="utf-8")
        # In a file, because the command line would pass this number on as text.
        web = {"websocket_max_message_size": LARGEST_UPLOAD, "static_custom_path": [settings]}
        config = {"ServerApp": {"tornado_settings": web}, "LabApp": {"custom_css": True}}
        Path(settings, "custom.css").write_text(TAB_TITLES)
        Path(settings, "jupyter_server_config.json").write_text(json.dumps(config))
        # The checks never raise, so nbgrader's Validate button would pass a blank notebook.
        page = Path(settings, "labconfig", "page_config.json")
        page.parent.mkdir()
        page.write_text(json.dumps({"disabledExtensions": {"@jupyter/nbgrader": True}}))
        search_paths = {
            name: os.pathsep.join(filter(None, [settings, os.environ.get(name)]))
            for name in ("JUPYTER_PATH", "JUPYTER_CONFIG_PATH")
        }
        command = [
            sys.executable,
            "-P",  # or a student's own random.py would stand in for Python's
            "-m",
            "jupyterlab",
            f"--ServerApp.root_dir={folder.resolve()}",  # whatever the user's settings say
            f"--LabApp.default_url=/lab/tree/{quote(first)}",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            command.append("--allow-root")  # in a container, root is often the only user
        server = subprocess.Popen(command, cwd=folder, env=os.environ | search_paths)
        # Ctrl-C reaches JupyterLab too, which asks before it shuts down.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        return server.wait()
