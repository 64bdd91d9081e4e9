"""Codex. Its hooks do not say whether a command failed, and say nothing at all after a failed patch."""

import json
import os
from typing import Any

from agenttherapy_client.hosts.host import Host, Payload
from agenttherapy_client.reading.edits import patched_paths
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import Step, text_of
from agenttherapy_client.reading.trace import brief

TRANSCRIPT_TAIL = 4 * 2**20
_PATCH = "apply_patch"


class Codex(Host):
    name = "codex"
    looks_before_calls = True

    def steps(self, payload: Payload, noted: dict[str, Any]) -> list[Step]:
        event, call_id = payload["hook_event_name"], str(payload.get("tool_use_id"))
        noted.pop(call_id, None)
        # Patches run one at a time, so one that was announced and has not reported back by now has failed.
        steps = [_failed_patch(payload, patch_id, noted.pop(patch_id)) for patch_id in list(noted)]
        if event == self.before_event and payload["tool_name"] == _PATCH:
            patch = text_of(list(payload["tool_input"].values()))
            noted[call_id] = {"path": brief(", ".join(patched_paths(patch))), "patch": digest(patch)}
        if event in self.after_events:
            response = text_of(payload.get("tool_response"))
            steps.append(Step(payload["tool_name"], payload.get("tool_input"), _succeeded(payload, call_id), response))
        return steps


def _succeeded(payload: Payload, call_id: str) -> bool | None:
    for entry in _entries_about(payload, call_id):
        item = entry.get("item", {})
        if entry.get("type") == "item_completed" and item.get("id") == call_id and "status" in item:
            return item["status"] == "completed" and not item.get("exit_code")
    return True if payload["tool_name"] == _PATCH else None


def _failed_patch(payload: Payload, call_id: str, arguments: object) -> Step:
    outputs = [entry["output"] for entry in _entries_about(payload, call_id) if "output" in entry]
    return Step(_PATCH, arguments, False, text_of(outputs) or "apply_patch failed: the patch was not applied")


def _entries_about(payload: Payload, call_id: str) -> list[Payload]:
    """The transcript's recent entries that name the call. Its format is not promised, so there may be none."""
    try:
        with open(payload.get("transcript_path") or "", "rb") as file:
            file.seek(max(0, os.fstat(file.fileno()).st_size - TRANSCRIPT_TAIL))
            tail = file.read()
    except OSError:
        return []
    entries = []
    for line in tail.splitlines():
        if json.dumps(call_id).encode() in line:
            try:
                entries.append(dict(json.loads(line)["payload"]))
            except (KeyError, TypeError, ValueError):
                continue
    return entries
