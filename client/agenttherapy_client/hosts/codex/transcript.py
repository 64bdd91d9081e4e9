"""Codex's transcripts, which it calls rollouts. The hook reads them too, for what its events leave out."""

import json
import re
from collections.abc import Iterator

from agenttherapy_client.hosts.common.events import Payload, Prompt
from agenttherapy_client.hosts.common.transcript import BaseTranscript, Entry, Response, seconds_of
from agenttherapy_client.reading.step import REFUSED, TIMED_OUT, Step, text_of

SHELL, PATCH = "Bash", "apply_patch"
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell", "container.exec")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_POLL, _SCRIPT = "write_stdin", "exec"
_REFUSAL = r"(?i)\brejected\b|\bblocked by\b|approval policy"
_BY_THE_PERSON = r"(?i)(?:rejected|aborted) by user|^aborted$"
_NOT_TYPED = r"\s*(?:<[a-z]+[_ ][a-z_ ]+[ >]|<skill>|# AGENTS\.md instructions)"
_TIMED_OUT_STATUS = 124


class Transcript(BaseTranscript):
    copies_keep_times = False

    def __init__(self) -> None:
        super().__init__()
        self.running: dict[str, tuple[str, Step]] = {}
        """The commands that outlasted their call, by Codex's number for the process."""
        self._run, self._latest_id, self._total = "", "", None
        self._calls: dict[str, Step] = {}
        self._given_up: set[str] = set()
        self._has_usage_records = False

    @staticmethod
    def recognises(record: Payload) -> bool:
        return record.get("type") in ("session_meta", "response_item") or record.keys() >= {"id", "instructions"}

    def read(self, record: Payload) -> Iterator[Entry]:
        # The earliest versions wrote items with no envelope.
        item, at = record.get("payload", record), seconds_of(record.get("timestamp"))
        kind = item.get("type") or record.get("type")
        if kind == "session_meta" and not self._run:
            self._run = "/".join(str(item[name]) for name in ("parent_thread_id", "id") if item.get(name))
            self.project, self._latest_id = str(item.get("cwd") or ""), self._run
        elif kind == "message":
            yield from self._message(item, at)
        elif kind == "token_usage_record":
            self._has_usage_records = True
            yield Entry(self._run, _tokens(item["usage"]), at, str(item.get("response_id") or ""))
        elif kind == "token_count" and not self._has_usage_records:
            yield from self._response(item.get("info") or {}, at)
        elif kind == "task_complete":
            yield from self.end_turn(self._run)
        elif kind == "turn_aborted":
            self.goes_on(self._run)
        else:
            for call_id, step in self._steps(str(kind), item, at):
                yield Entry(self._run, step._replace(at=at), at, call_id)

    def _message(self, item: Payload, at: float) -> Iterator[Entry]:
        texts = [str(block.get("text") or "") for block in item["content"]]
        if item["role"] == "assistant":
            self.said(self._run, "\n".join(texts), at, str(item.get("id") or ""))
        elif item["role"] == "user":
            yield from self.end_turn(self._run)
            if typed := "\n".join(text for text in texts if text and not re.match(_NOT_TYPED, text)):
                yield Entry(self._run, Prompt(typed), at)

    def _response(self, counts: Payload, at: float) -> Iterator[Entry]:
        """For older versions. The same counts are written again whenever the rate limits change."""
        total, last = (counts.get("total_token_usage") or {}).get("total_tokens"), counts.get("last_token_usage")
        if last and total != self._total:
            self._total = total
            yield Entry(self._run, _tokens(last), at, f"{self._latest_id}:{total}")

    def _steps(self, kind: str, item: Payload, at: float) -> list[tuple[str, Step]]:
        if kind in _CALLS:
            self.goes_on(self._run)
            self._latest_id = item["call_id"]
            self._calls[item["call_id"]] = call = _call(item, at)
            return self._started_again(call)
        if kind.endswith("_call_output") and item.get("call_id") in self._calls:
            return self._answered(item["call_id"], item.get("output"))
        return self._completed(item["item"]) if kind == "item_completed" else []

    def _started_again(self, call: Step) -> list[tuple[str, Step]]:
        hung = [
            (f"{call_id}:hung", outlasted(earlier, call.at - earlier.at))
            for call_id, earlier in self.running.values()
            if earlier.arguments == call.arguments and f"{call_id}:hung" not in self._given_up
        ]
        self._given_up.update(call_id for call_id, _ in hung)
        return hung

    def _answered(self, call_id: str, output: object) -> list[tuple[str, Step]]:
        call = self._calls.pop(call_id)
        header, text = _parted(output)
        if call.tool == _POLL:
            process = str(call.arguments.get("session_id")) if isinstance(call.arguments, dict) else ""
            if process not in self.running or "Process running" in header:
                return []
            call_id, call = self.running.pop(process)
        if started := re.search(r"Process running with session ID (\d+)", header):
            self.running[started[1]] = call_id, call
            return []
        return [(call_id, step) for step in _result(call, header, text)]

    def _completed(self, item: Payload) -> list[tuple[str, Step]]:
        """Newer versions record each command's end, also of one that nobody polled or that a script ran."""
        call_id = str(item.get("id"))
        if item["type"] == "CommandExecution" and ("exit_code" in item or call_id not in self._calls):
            step = _execution(item)
        elif item["type"] == "FileChange" and call_id not in self._calls:
            step = Step(PATCH, {"command": _patch(item["changes"])}, item.get("status") == "completed", "")
        else:
            return []
        # A script's own result would only repeat those of its calls.
        self._calls = {key: call for key, call in self._calls.items() if key != call_id and call.tool != _SCRIPT}
        self.running.pop(str(item.get("process_id")), None)
        return [(call_id, step)]


def outlasted(call: Step, seconds: float) -> Step:
    """Codex sets commands no time limit. One has hung when the agent gives up waiting and starts it again."""
    output = "The command was still running when it was started again."
    return call._replace(ok=False, output=output, seconds=max(0.0, seconds), ending=TIMED_OUT)


def _tokens(usage: Payload) -> Response:
    return Response(usage["input_tokens"] + usage["output_tokens"], usage.get("cached_input_tokens") or 0)


def _call(item: Payload, at: float) -> Step:
    name, arguments = item.get("name", "local_shell"), item.get("arguments") or item.get("input") or item.get("action")
    if item["type"] == "function_call":
        arguments = _json_object(arguments) or arguments
    if name in _SHELLS and isinstance(arguments, dict):
        return Step(SHELL, {"command": _command(arguments.get("cmd") or arguments.get("command"))}, None, "", at)
    return Step(
        str(name), {"command": arguments} if name == PATCH and isinstance(arguments, str) else arguments, None, "", at
    )


def _command(words: object) -> str:
    if not isinstance(words, list):
        return str(words or "")
    return str(words[2]) if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(map(str, words))


def _json_object(text: object) -> Payload:
    try:
        return dict(json.loads(text)) if isinstance(text, str) and text.startswith("{") else {}
    except ValueError:
        return {}


def _parted(output: object) -> tuple[str, str]:
    """What Codex says about a result, and the result. Older versions put both in JSON."""
    if isinstance(output, list):
        output = [block.get("text") for block in output]
    if isinstance((wrapped := _json_object(output)).get("metadata"), dict):
        header = f"Exit code: {wrapped['metadata'].get('exit_code')}\nWall time: "
        return f"{header}{wrapped['metadata'].get('duration_seconds')}", text_of(wrapped.get("output"))
    text = text_of(output)
    header, found, rest = text.partition("\nOutput:\n")
    return (header, rest) if found and header.startswith(("Chunk ID", "Exit code", "Wall time")) else ("", text)


def _result(call: Step, header: str, text: str) -> list[Step]:
    wall_time = re.search(r"Wall time: (\d+(?:\.\d+)?)", header)
    call = call._replace(output=text, seconds=float(wall_time[1]) if wall_time else 0.0)
    if status := re.search(r"(?:Exit code:|exited with code) (-?\d+)", header):
        return [_with_status(call, int(status[1]))]
    if re.search(_BY_THE_PERSON, text[:300]):
        return []
    if call.tool not in (SHELL, PATCH) or text.startswith("Success"):
        return [call]
    return [call._replace(ok=False, ending=REFUSED if re.search(_REFUSAL, text[:300]) else "")]


def _execution(item: Payload) -> Step:
    duration = item.get("duration") or {}
    seconds = duration.get("secs", 0) + duration.get("nanos", 0) / 1e9
    call = Step(SHELL, {"command": _command(item["command"])}, False, item.get("aggregated_output") or "", 0, seconds)
    if item.get("exit_code") is None:
        return call._replace(output=call.output or "Codex refused to run this command.", ending=REFUSED)
    return _with_status(call, item["exit_code"])


def _with_status(call: Step, status: int) -> Step:
    return call._replace(ok=status == 0, ending=TIMED_OUT if status == _TIMED_OUT_STATUS else "")


def _patch(changes: Payload) -> str:
    """The patch that made these changes, as the agent would have written it."""
    lines = ["*** Begin Patch"]
    for path, change in changes.items():
        lines.append(f"*** {str(change.get('type')).title()} File: {path}")
        added = change.get("content", "").splitlines() if change.get("type") == "add" else []
        lines += [f"+{line}" for line in added] or change.get("unified_diff", "").splitlines()
    return "\n".join([*lines, "*** End Patch"])
