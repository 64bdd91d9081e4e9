"""A scriptable stand-in for the Messages API, Chat Completions and Google's token endpoint, on loopback.

with MockModel() as model:
    model.script(Reply(status=529), Reply(delay=2))  # in turn; the last one repeats
    settings.MODEL_PROVIDER = model.claude()
"""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from agenttherapy.config.environment import Environment

SUMMARY = "The model's own reading of the failure."
_FINISH_REASONS = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


def provider(**settings):
    """What these settings come to, read as the service reads them."""
    return Environment.read(
        {f"AGENT_THERAPY_{name.upper()}": str(value) for name, value in settings.items()}
    ).provider()


def advice(**changes):
    return {
        "diagnosis": {
            "state": "ruminating",
            "cause": "missing_file",
            "confidence": "high",
            "summary": SUMMARY,
            "evidence": [],
        },
        "stop_retrying": True,
        "verify_first": ["List the folder that the import points at."],
        "recovery_plan": ["Correct the import path."],
        "conflict": None,
        "escalation": {
            "required_now": False,
            "condition": "The file is nowhere in the repository.",
            "question_for_human": "Where should the file come from?",
        },
        **changes,
    }


@dataclass
class Reply:
    advice: dict = field(default_factory=advice)
    text: str | None = None  # the model's text, in place of the advice
    body: bytes | None = None  # the whole HTTP body, in place of a message
    status: int = 200
    stop_reason: str = "end_turn"
    delay: float = 0
    hang: bool = False
    drip: float = 0  # seconds between bytes

    location: str = ""

    def encoded(self, path):
        if self.body is not None:
            return self.body
        if self.status != 200:
            return json.dumps({"type": "error", "error": {"type": "api_error", "message": "scripted"}}).encode()
        text = json.dumps(self.advice) if self.text is None else self.text
        if path.endswith("/chat/completions"):
            choice = {"finish_reason": _FINISH_REASONS[self.stop_reason], "message": {"content": text}}
            return json.dumps({"choices": [choice], "usage": {"prompt_tokens": 120, "completion_tokens": 45}}).encode()
        message = {
            "id": "msg_mock",
            "type": "message",
            "role": "assistant",
            "model": "mock",
            "content": [
                {"type": "thinking", "thinking": "Reading the attempts.", "signature": "mock"},
                {"type": "text", "text": text},
            ],
            "stop_reason": self.stop_reason,
            "usage": {"input_tokens": 100, "cache_read_input_tokens": 20, "output_tokens": 45},
        }
        return json.dumps(message).encode()


@dataclass
class Request:
    path: str
    headers: dict  # names in lower case
    body: dict


class MockModel(ThreadingHTTPServer):
    request_queue_size = 512

    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.token_reply = Reply(body=b'{"access_token": "dummy", "expires_in": 3600}')
        self.most_at_once = 0
        self.closing = threading.Event()
        self._open = 0
        self._lock = threading.Lock()
        self.script(*replies)

    def claude(self, **settings):
        return provider(anthropic_api_key="dummy", anthropic_base_url=self.url, **settings)

    def script(self, *replies):
        self._replies = list(replies) or [Reply()]

    @contextlib.contextmanager
    def replying_to(self, request):
        with self._lock:
            self.requests.append(request)
            self._open += 1
            self.most_at_once = max(self.most_at_once, self._open)
            reply = self._replies.pop(0) if len(self._replies) > 1 else self._replies[0]
        try:
            yield reply
        finally:
            with self._lock:
                self._open -= 1

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/token":
            self._send(self.server.token_reply)
            return
        sent = json.loads(body)
        headers = {name.lower(): value for name, value in self.headers.items()}
        with self.server.replying_to(Request(self.path, headers, sent)) as reply:
            if self.server.closing.wait(None if reply.hang else reply.delay):
                return
        with contextlib.suppress(ConnectionError):  # the caller gave up at its deadline
            self._send(reply)

    def _send(self, reply):
        body = reply.encoded(self.path)
        self.send_response(reply.status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        if reply.status == 429:
            self.send_header("retry-after", "30")
        if reply.location:
            self.send_header("location", reply.location)
        self.end_headers()
        size = 1 if reply.drip else max(len(body), 1)
        for start in range(0, len(body), size):
            self.wfile.write(body[start : start + size])
            if self.server.closing.wait(reply.drip):
                return

    def log_message(self, *_):
        pass
