"""A scripted model on loopback. It speaks each host's streaming API, and plays one reply for each request.

A reply is a tool call, as (name, arguments), or a text, which ends the turn.
"""

import json
import re
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKENS_IN, TOKENS_OUT = 1000, 50
# Only the subagent's own requests hold its instructions.
SUBAGENT = "You give a second opinion"
# What a real model would copy from its context.
COPIED = {"<account>": r"/[\w./-]+/\.agent-therapy/[\w./-]+\.md", "<agent>": r'(?<=agent_id\\":\\")[\w-]+'}


def anthropic(call):
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    is_call = not isinstance(call, str)
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": "mock", "content": []}
    block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": call}
    if is_call:
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    return [
        {"type": "message_start", "message": {**message, "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use" if is_call else "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _openai_item(call):
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": call}]}
    if not isinstance(call, str):
        namespace, _, name = call[0].rpartition(".")
        item = {"call_id": f"call_{uuid.uuid4().hex}", "name": name, **({"namespace": namespace} if namespace else {})}
        if isinstance(call[1], str):
            item |= {"type": "custom_tool_call", "input": call[1]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call[1])}
    return item


def openai(call):
    """A list of calls is made in parallel."""
    calls = call if isinstance(call[0], list) else [call]
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": _openai_item(each)} for each in calls),
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def chat(call):
    delta = {"role": "assistant", "content": call}
    if not isinstance(call, str):
        function = {"name": call[0], "arguments": json.dumps(call[1])}
        made = {"index": 0, "id": f"call_{uuid.uuid4().hex}", "type": "function", "function": function}
        delta = {"role": "assistant", "tool_calls": [made]}
    choice = {"index": 0, "delta": delta, "finish_reason": "stop" if isinstance(call, str) else "tool_calls"}
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    chunk = {"id": f"chat_{uuid.uuid4().hex}", "object": "chat.completion.chunk", "created": 0, "model": "mock"}
    return [chunk | {"choices": [choice], "usage": usage}]


def google(call):
    part = {"text": call} if isinstance(call, str) else {"functionCall": {"name": call[0], "args": call[1]}}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": TOKENS_IN, "candidatesTokenCount": TOKENS_OUT}
    return [{"candidates": [candidate], "usageMetadata": usage | {"totalTokenCount": TOKENS_IN + TOKENS_OUT}}]


DIALECTS = {
    "/v1/messages": anthropic,
    "/v1/responses": openai,
    "/v1/chat/completions": chat,
    ":streamGenerateContent": google,
}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        dialect = next((each for path, each in DIALECTS.items() if self.path.split("?")[0].endswith(path)), None)
        if not dialect:
            self.send_error(404)
            return
        call = "done"
        # A host's side requests, such as one for a title, offer no tools.
        if json.loads(body).get("tools") or dialect is openai:
            call = self.server.reply_to(body)
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        for event in dialect(call):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        if dialect is chat:
            self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, *_):
        """Standard error is kept for failures."""


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.begin([])

    def begin(self, script, subagent_script=()):
        self.scripts = {"requests": list(script), "subagent_requests": list(subagent_script)}
        self.received = {name: [] for name in self.scripts}

    def reply_to(self, body):
        asker = "subagent_requests" if SUBAGENT in body else "requests"
        self.received[asker].append(body)
        reply = json.dumps(self.scripts[asker].pop(0) if self.scripts[asker] else "done")
        for placeholder, pattern in COPIED.items():
            if placeholder in reply:
                reply = reply.replace(placeholder, "".join(re.findall(pattern, body)[-1:]))
        process = "".join(re.findall(r"session ID (\d+)", body)[-1:])
        return json.loads(reply.replace('"<process>"', process))
