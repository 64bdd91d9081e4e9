"""Codex's hooks. They do not say whether a command failed, and say nothing at all after a failed patch, a refusal, or
a command that outlasts its call. So each call is noted before it runs, and looked up in the transcript.
"""

import json
import time
from contextlib import suppress

from agenttherapy_client.hosts.codex.transcript import PATCH, SHELL, Transcript, outlasted
from agenttherapy_client.hosts.common.events import Payload
from agenttherapy_client.hosts.common.hooks import BaseHooks, end_of_file, note
from agenttherapy_client.reading.edits import patched_paths
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import BACKGROUND, Step, text_of

TRANSCRIPT_TAIL = 4 * 2**20


class Hooks(BaseHooks):
    name = "codex"
    looks_before_calls = True
    subagent_tool = "spawn_agent"

    def steps(self, noted: Payload) -> list[Step]:
        call_id, awaited = str(self.payload.get("tool_use_id")), noted.setdefault("awaited", {})
        is_after = self.event in self.after_events
        awaited.pop(call_id, None)
        tail = end_of_file(self.payload.get("transcript_path"), TRANSCRIPT_TAIL) if awaited or is_after else b""
        steps = [step for other in list(awaited) for step in self._news_of(other, _entries_about(tail, other), noted)]
        if self.event == self.before_event and self.payload["tool_name"] in (SHELL, PATCH):
            note(noted, "awaited", call_id, self._announced())
        if is_after and not noted.get("counted", {}).pop(call_id, False):
            steps.append(self._result(_entries_about(tail, call_id)))
        return steps

    def guard_second_opinion(self) -> Payload:
        """A subagent takes its parent's sandbox, whatever its own file asks for."""
        from agenttherapy_client.hosts.codex.read_only import RULE, only_reads

        if self.event != self.before_event or (self.payload["tool_name"] == SHELL and only_reads(self._input())):
            return {}
        return self.deny(RULE)

    def _input(self) -> str:
        return text_of((self.payload.get("tool_input") or {}).get("command"))

    def _announced(self) -> Payload:
        if self.payload["tool_name"] == SHELL:
            return {"command": digest(self._input()), "at": time.time()}
        # Imported here so that the hook before a command does not load the redactor.
        from agenttherapy_client.reading.trace import brief

        return {"path": brief(", ".join(patched_paths(self._input()))), "patch": digest(self._input())}

    def _result(self, entries: list[Payload]) -> Step:
        tool = self.payload["tool_name"]
        step = Step(tool, self.payload.get("tool_input"), None, text_of(self.payload.get("tool_response")))
        if tool == SHELL and (recorded := _steps_in(entries, Transcript())):
            return step._replace(ok=recorded[-1].ok, seconds=recorded[-1].seconds, ending=recorded[-1].ending)
        statuses = [entry["item"]["status"] for entry in entries if "status" in entry.get("item", {})]
        return step._replace(ok=statuses[-1] == "completed" if statuses else tool == PATCH or None)

    def _news_of(self, call_id: str, entries: list[Payload], noted: Payload) -> list[Step]:
        """What has become of a call that was announced and has not reported back."""
        announced, transcript = noted["awaited"][call_id], Transcript()
        steps = _steps_in(entries, transcript)[-1:]
        if "patch" in announced and not any("output" in entry for entry in entries):
            # Patches run one at a time, so one that has not reported back by now has failed.
            del noted["awaited"][call_id]
            return [Step(PATCH, announced, False, "apply_patch failed: the patch was not applied")]
        if transcript.running:
            return self._still_running(next(iter(transcript.running.values()))[1], announced)
        if steps or self.event in self.end_events:
            del noted["awaited"][call_id]
        if steps:
            note(noted, "counted", call_id)
        return steps

    def _still_running(self, call: Step, announced: Payload) -> list[Step]:
        is_command = self.event == self.before_event and self.payload["tool_name"] == SHELL
        if is_command and announced.get("command") == digest(self._input()):
            del announced["command"]
            return [outlasted(call, time.time() - announced["at"])]
        if self.event in self.end_events and announced.pop("command", None):
            return [call._replace(output="Command running in background", ending=BACKGROUND)]
        return []


def _entries_about(tail: bytes, call_id: str) -> list[Payload]:
    """The transcript's recent entries that name the call. Its format is not promised, so there may be none."""
    entries, end = [], 0
    while (found := tail.find(json.dumps(call_id).encode(), end)) >= 0:
        start, end = tail.rfind(b"\n", 0, found) + 1, tail.find(b"\n", found) + 1 or len(tail)
        with suppress(KeyError, TypeError, ValueError):
            entries.append(dict(json.loads(tail[start:end])["payload"]))
    return entries


def _steps_in(entries: list[Payload], transcript: Transcript) -> list[Step]:
    try:
        events = [found.event for entry in entries for found in transcript.read({"payload": entry})]
    except (AttributeError, KeyError, TypeError, ValueError):
        return []
    return [event for event in events if isinstance(event, Step)]
