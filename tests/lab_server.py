"""Run `lecture start` as a student does, and talk to the JupyterLab that it opens."""

import json
import os
import secrets
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

import websocket
from jupyter_client.session import Session

from tools.lab_startup import wait_for_port


class Server:
    def __init__(self, port, token):
        self.address, self.token = f"127.0.0.1:{port}", token

    def request(self, path, data=None):
        headers = {"Authorization": f"token {self.token}"}
        request = Request(f"http://{self.address}/{path}", data, headers)
        return build_opener(ProxyHandler({})).open(request, timeout=60)

    def evaluate(self, expression):
        """Start the kernel that the chapters name, and return the expression's repr there."""
        kernel = json.load(self.request("api/kernels", b'{"name": "python3"}'))["id"]
        url = (
            f"ws://{self.address}/api/kernels/{kernel}/channels?{urlencode({'token': self.token})}"
        )
        content = {"code": "", "silent": False, "user_expressions": {"value": expression}}
        message = Session().msg("execute_request", content) | {"channel": "shell"}
        socket = websocket.create_connection(url, timeout=60, http_no_proxy=["127.0.0.1"])
        try:
            socket.send(json.dumps(message, default=str))
            while (reply := json.loads(socket.recv()))["msg_type"] != "execute_reply":
                pass
        finally:
            socket.close()
        result = reply["content"]["user_expressions"]["value"]
        assert result["status"] == "ok", result
        return result["data"]["text/plain"]


@contextmanager
def lecture_start(command, folder, home):
    """The user in `home` has registered another Python as "python3", and has another root set."""
    spec = home / "data" / "kernels" / "python3" / "kernel.json"
    spec.parent.mkdir(parents=True)
    other = {"argv": ["no-such-python", "{connection_file}"], "display_name": "Other"}
    spec.write_text(json.dumps(other))
    settings = {"root_dir": str(home), "ip": "127.0.0.1", "port": 0, "open_browser": False}
    (home / "jupyter_server_config.json").write_text(json.dumps({"ServerApp": settings}))
    token = secrets.token_hex()
    environment = os.environ | {
        "JUPYTER_CONFIG_DIR": str(home),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTER_PREFER_ENV_PATH": "0",
        "JUPYTER_TOKEN": token,
        "IPYTHONDIR": str(home / "ipython"),
    }
    process = subprocess.Popen([*command, "start", folder], env=environment, cwd=home)
    try:
        port = wait_for_port(process, home / "runtime")
        assert port, "No JupyterLab started."
        yield Server(port, token)
    finally:
        process.terminate()
        process.wait(60)
