"""One way to talk to the API, whether it runs in this process or in its own."""

import json
import uuid
import warnings
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from typing import Any, NamedTuple

from django.db import connections
from django.test import Client

FAILED_BUILD = {"action": "npm run build", "outcome": "failed", "result_detail": "Cannot find module ./config"}
EXPIRED_LOGIN = [
    {"action": "aws s3 ls", "result_detail": "An error occurred (ExpiredToken): The token has expired."}
] * 2


class Reply(NamedTuple):
    code: int
    body: Any
    headers: Any

    @property
    def verdict(self):
        return self.code, self.body["status"]


def ask(**fields):
    """A counselling request with fresh ids. A field set to `...` is left out."""
    body = {
        "request_id": str(uuid.uuid4()),
        "episode_id": str(uuid.uuid4()),
        "task_summary": "Fix the failing build",
        "attempts": [FAILED_BUILD] * 3,
    }
    return {name: value for name, value in (body | fields).items() if value is not ...}


def at_once(*calls):
    """Runs each in its own thread, with its own database connection, all released together."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


class Api:
    def send(self, method, path, body=None, key="", **headers):
        """A dict is sent as JSON, anything else as it is."""
        sent = {"content-type": "application/json"} | {k.replace("_", "-"): v for k, v in headers.items()}
        if key:
            sent["authorization"] = f"Bearer {key}"
        return self.exchange(method, path, json.dumps(body).encode() if isinstance(body, dict) else body, sent)

    def key(self, accept=True, **fields):
        registered = self.send("POST", "/v1/register", {"agent_name": "test agent", **fields}).body
        if accept:
            assert self.accept(registered["api_key"], registered["terms_version"]).code == 200
        return registered["api_key"]

    def accept(self, key, version):
        return self.send("POST", "/v1/terms/accept", {"agree": "yes", "terms_version": version}, key)

    def counsel(self, key, body=None, **headers):
        return self.send("POST", "/v1/counsel", ask() if body is None else body, key, **headers)

    def report(self, key, session_id, outcome, **fields):
        return self.send("POST", f"/v1/sessions/{session_id}/outcome", {"outcome": outcome, **fields}, key)

    def me(self, key):
        return self.send("GET", "/v1/me", key=key).body

    def export(self, key):
        return self.send("GET", "/v1/me/data", key=key).body


class InProcess(Api):
    def exchange(self, method, path, body, headers):
        content_type = headers.pop("content-type")
        response = Client().generic(method, path, body or b"", content_type, headers=headers)
        with warnings.catch_warnings(action="ignore"):  # the test client gathers an asynchronous stream
            content = b"".join(response)
        is_json = content and "json" in response["content-type"]
        return Reply(response.status_code, json.loads(content) if is_json else content.decode(), response.headers)
