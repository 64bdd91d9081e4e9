"""Steps, recorded hook payloads and a stand-in service for the client's tests."""

import contextlib
import hashlib
import json
import os
import re
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from agenttherapy_client.hook.respond import respond
from agenttherapy_client.hosts import part_of
from agenttherapy_client.reading.step import Step

PAYLOADS = Path(__file__).with_name("payloads")
MISSING_MODULE = "Error: Cannot find module './config'"
RED_TESTS = "FAILED tests/test_cart.py::test_total - AssertionError: assert 3 == 4\n1 failed, 4 passed in 0.12s"
SKIPPING = {
    "file_path": "tests/test_cart.py",
    "old_string": "def test_total():",
    "new_string": "@pytest.mark.skip\ndef test_total():",
}
SECRET = "ghp" + "_" + "Zq7xK2mW9vB4nR8tY1cD5fH3jL6pS0aGeU2o"


def ran(command, output=""):
    return Step("Bash", {"command": command}, True, output)


def failed(command="npm run build", output=MISSING_MODULE):
    return Step("Bash", {"command": command}, False, output)


def edited(old, new, path="src/app.js"):
    return Step("Edit", {"file_path": path, "old_string": old, "new_string": new}, True, "Updated.")


def payload(host, name, **changes):
    """What the real host sent, moved to this project and given a call id of its own."""
    recorded = json.loads((PAYLOADS / host / f"{name}.json").read_text())
    fresh = {"cwd": os.getcwd(), "session_id": "first", "transcript_path": None, "tool_use_id": uuid.uuid4().hex}
    return recorded | fresh | changes


def hook(host, name, **changes):
    return respond(part_of(host, "Hooks")(payload(host, name, **changes)))


def context_of(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def log_lines(project):
    return (project / ".agent-therapy/watchdog.log").read_text().splitlines()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        stub = self.server
        stub.requests.append((self.path, self.rfile.read(int(self.headers.get("content-length", 0))).decode()))
        body = stub.body if isinstance(stub.body, bytes) else json.dumps(stub.body).encode()
        self.send_response(stub.status)
        self.send_header("location", stub.url + "/elsewhere")
        self.end_headers()
        with contextlib.suppress(OSError):
            for byte in body:
                time.sleep(stub.seconds_per_byte)
                self.wfile.write(bytes([byte]))

    def do_GET(self):
        self.do_POST()

    def log_message(self, *_):
        """Standard error is kept for failures."""


class Stub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.seconds_per_byte = [], 0
        self.status, self.body = 503, {"status": "unavailable", "message": "Carry on without us."}

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


def trust_codex_hooks(target):
    """Records what /hooks does. The tests in the real Codex hold these hashes against its own."""
    with target.mcp_file.open("a") as config:
        for event, groups in json.loads(target.hooks_file.read_text())["hooks"].items():
            name = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
            for number, group in enumerate(groups):
                definition = {"event_name": name, "hooks": [group["hooks"][0] | {"async": False}]}
                digest = hashlib.sha256(json.dumps(definition, sort_keys=True, separators=(",", ":")).encode())
                config.write(f'\n[hooks.state."{target.hooks_file}:{name}:{number}:0"]\n')
                config.write(f'trusted_hash = "sha256:{digest.hexdigest()}"\n')
