"""Writes a conversation as each host saves it. tests/hosts checks the readers against the real programs.

A conversation is a list of (command, exit status, output), between a prompt and a last message. Each step takes ten
seconds, and each response 1,000 tokens, of which 600 are cached.
"""

import json
import uuid
from datetime import UTC, datetime, timedelta

from tests.client.support import MISSING_MODULE

LOOP = [("npm run build", 1, MISSING_MODULE)] * 3
PROJECT = "/home/dev/shop"


def _stamp(seconds):
    return (datetime(2026, 3, 2, 10, tzinfo=UTC) + timedelta(seconds=seconds)).strftime("%Y-%m-%dT%H:%M:%S.000Z")


def _new_id():
    return str(uuid.uuid4())


def claude_code(steps, task="Fix the build", final="That is all."):
    session = _new_id()

    def record(role, content, seconds, **fields):
        message = {"role": role, "content": content, **fields}
        return {"type": role, "sessionId": session, "cwd": PROJECT, "timestamp": _stamp(seconds), "message": message}

    def response(blocks, seconds):
        name, usage = (
            _new_id(),
            {"input_tokens": 50, "cache_creation_input_tokens": 250, "cache_read_input_tokens": 600},
        )
        for block in blocks:
            written = 100 if block is blocks[-1] else 3
            yield record("assistant", [block], seconds, id=name, usage=usage | {"output_tokens": written})

    yield record("user", task, 0)
    for number, (command, status, output) in enumerate(steps):
        call = {"type": "tool_use", "id": _new_id(), "name": "Bash", "input": {"command": command}}
        yield from response([{"type": "text", "text": "Let me try."}, call], number * 10 + 2)
        text = f"Exit code {status}\n{output}" if status else output
        result = {"type": "tool_result", "tool_use_id": call["id"], "is_error": bool(status), "content": text}
        yield record("user", [result], number * 10 + 10)
    yield from response([{"type": "text", "text": final}], len(steps) * 10)


def codex(steps, task="Fix the build", final="That is all.", old=False):
    def record(kind, seconds, **payload):
        return {"timestamp": _stamp(seconds), "type": kind, "payload": payload}

    def message(role, text, seconds):
        return record("response_item", seconds, type="message", role=role, content=[{"text": text}])

    def tokens(responses, seconds):
        last = {"input_tokens": 900, "cached_input_tokens": 600, "output_tokens": 100}
        info = {"total_token_usage": {"total_tokens": responses * 1000}, "last_token_usage": last}
        return [record("event_msg", seconds, type="token_count", info=info)] * 2

    yield record("session_meta", 0, id=_new_id(), cwd=PROJECT)
    yield message("user", "<environment_context>\n</environment_context>", 0)
    yield message("user", task, 0)
    for number, (command, status, output) in enumerate(steps):
        call_id, start = _new_id(), number * 10
        name, arguments = (
            ("shell", {"command": ["bash", "-lc", command]}) if old else ("exec_command", {"cmd": command})
        )
        call = {"type": "function_call", "name": name, "arguments": json.dumps(arguments), "call_id": call_id}
        yield record("response_item", start + 2, **call)
        yield from tokens(number + 1, start + 2)
        text = f"Chunk ID: {number}\nWall time: 8.0 seconds\nProcess exited with code {status}\nOutput:\n{output}"
        if old:
            text = json.dumps({"output": output, "metadata": {"exit_code": status, "duration_seconds": 8.0}})
        yield record("response_item", start + 10, type="function_call_output", call_id=call_id, output=text)
    yield message("assistant", final, len(steps) * 10)
    yield from tokens(len(steps) + 1, len(steps) * 10)


def gemini(steps, task="Fix the build", final="That is all.", old=False):
    def message(kind, content, seconds):
        tokens = {"tokens": {"total": 1000, "cached": 600}} if kind == "gemini" else {}
        return {"id": _new_id(), "timestamp": _stamp(seconds), "type": kind, "content": content, **tokens}

    yield {"sessionId": _new_id(), "projectHash": "0"}
    yield message("user", task if old else [{"text": task}], 0)
    for number, (command, status, output) in enumerate(steps):
        response = message("gemini", "Let me try.", number * 10 + 2)
        call = {"id": _new_id(), "name": "run_shell_command", "args": {"command": command}}
        if old:
            ending = f"Error: (none)\nExit Code: {status}\nSignal: 0\nBackground PIDs: (none)"
            text = f"Command: {command}\nDirectory: (root)\nOutput: {output}\n{ending}\nProcess Group PGID: {number}"
        else:
            yield from (response, response | {"toolCalls": [call | {"status": "scheduled"}]})
            ending = f"Exit Code: {status}\n" if status else ""
            text = f"<untrusted_context>\nOutput: {output}\n{ending}Process Group PGID: {number}\n</untrusted_context>"
        result = [{"functionResponse": {"response": {"output": text}}}]
        done = {"status": "success", "timestamp": _stamp(number * 10 + 10), "result": result}
        yield response | {"toolCalls": [call | done]}
    yield message("gemini", final, len(steps) * 10)


WRITERS = {"claude-code": claude_code, "codex": codex, "gemini": gemini}
PLACES = {
    "claude-code": ".claude/projects/-home-dev-shop/{}.jsonl",
    "codex": ".codex/sessions/2026/03/02/rollout-{}.jsonl",
    "gemini": ".gemini/tmp/shop/chats/session-{}.jsonl",
}


def save(home, host, records):
    path = home / PLACES[host].format(_new_id())
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        file.writelines(f"{json.dumps(record, separators=(',', ':'))}\n" for record in records)
    return path
