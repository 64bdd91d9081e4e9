"""Claude Code's transcripts. One file may hold a conversation and, in older versions, its subagents too."""

import re
from collections.abc import Iterator

from agenttherapy_client.hosts.claude_code import results
from agenttherapy_client.hosts.common.events import Payload, Prompt
from agenttherapy_client.hosts.common.transcript import BaseTranscript, Entry, Response, seconds_of
from agenttherapy_client.reading.step import Step, text_of

_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_MOST_LINKS = 10_000
_COMMAND = r"(?s)<command-(?:name|args)>(.*?)</command-"
# What the host itself writes in the person's place.
_NOT_TYPED = r"\s*<(?:task-notification|system-reminder|local-command-|bash-|ide_|user-prompt-submit-hook)"


class Transcript(BaseTranscript):
    def __init__(self) -> None:
        super().__init__()
        self._calls: dict[str, Step] = {}
        self._jobs: dict[str, Step] = {}
        self._responses: dict[str, Entry] = {}
        self._side_chains: dict[str, str] = {}

    @staticmethod
    def recognises(record: Payload) -> bool:
        return record.get("type") in ("user", "assistant") and "message" in record

    def read(self, record: Payload) -> Iterator[Entry]:
        run = self._run(record)
        if record.get("type") == "attachment" and record["attachment"].get("type") == "queued_command":
            text = text_of(record["attachment"].get("prompt"))
            yield from self._typed(run, text, seconds_of(record.get("timestamp")))
        if not self.recognises(record):
            return
        self.project = self.project or str(record.get("cwd") or "")
        at, content = seconds_of(record.get("timestamp")), record["message"]["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        if record["type"] == "assistant":
            yield from self._assistant(run, record["message"], blocks, at)
        else:
            yield from self._user(run, record, blocks, at)

    def end_run(self, run: str) -> Iterator[Entry]:
        if run in self._responses:
            yield self._responses.pop(run)
        yield from super().end_run(run)

    def close(self) -> Iterator[Entry]:
        yield from super().close()
        yield from self._responses.values()

    def _run(self, record: Payload) -> str:
        agent = record.get("agentId")
        if not agent and record.get("isSidechain") and "uuid" in record:
            # Before subagents had ids, only the chain of parents told them apart.
            agent = self._side_chains.get(record.get("parentUuid") or "") or str(record["uuid"])[:8]
            self._side_chains[record["uuid"]] = agent
            if len(self._side_chains) > _MOST_LINKS:
                del self._side_chains[next(iter(self._side_chains))]
        conversation = str(record.get("sessionId") or record.get("session_id") or "transcript")
        return f"{conversation}/{agent}" if agent else conversation

    def _assistant(self, run: str, message: Payload, blocks: list[Payload], at: float) -> Iterator[Entry]:
        message_id = str(message.get("id") or "")
        # Each block of a response has a record of its own, and the last has the final count.
        if run in self._responses and (not message_id or self._responses[run].id != message_id):
            yield self._responses.pop(run)
        if usage := message.get("usage"):
            tokens = Response(sum(usage.get(name) or 0 for name in _TOKENS), usage.get(_TOKENS[2]) or 0)
            self._responses[run] = Entry(run, tokens, at, message_id)
        for block in blocks:
            if block["type"] == "tool_use":
                self.goes_on(run)
                self._calls[block["id"]] = Step(str(block["name"]), block.get("input"), None, "", at)
            elif block["type"] == "text":
                self.said(run, str(block["text"]), at, message_id)

    def _user(self, run: str, record: Payload, blocks: list[Payload], at: float) -> Iterator[Entry]:
        if run in self._responses:
            yield self._responses.pop(run)
        for block in blocks:
            if block["type"] == "tool_result" and block["tool_use_id"] in self._calls:
                steps = self._result(block, record, at)
                yield from (Entry(run, step, at, block["tool_use_id"]) for step in steps)
            elif block["type"] == "text" and block["text"].startswith("[Request interrupted"):
                self.goes_on(run)
            elif block["type"] == "text":
                yield from self.end_turn(run)
                if not (record.get("isMeta") or record.get("isCompactSummary")):
                    yield from self._typed(run, block["text"], at)

    def _result(self, block: Payload, record: Payload, at: float) -> list[Step]:
        call, details = self._calls.pop(block["tool_use_id"]), record.get("toolUseResult")
        call = call._replace(at=at, seconds=max(0.0, at - call.at))
        if isinstance(details, dict) and results.starts_job(details):
            self._jobs[block["tool_use_id"]] = call
            return [results.job_step(call, details)]
        text, failed = text_of(block.get("content")), bool(block.get("is_error"))
        refused = failed and (bool(record.get("toolDenialKind")) or results.is_refusal(text))
        return results.finished(call, text, ok=not failed, refused=refused)

    def _typed(self, run: str, text: str, at: float) -> Iterator[Entry]:
        for job in results.ended_jobs(text):
            if (call := self._jobs.pop(job.call_id, None)) and isinstance(call.arguments, dict):
                steps = job.step(call._replace(arguments={"command": call.arguments.get("command")}))
                yield from (Entry(run, step._replace(at=at), at, f"{job.call_id}:end") for step in steps)
        if text.startswith("<command-"):
            text = " ".join(re.findall(_COMMAND, text)).strip()
        if text and not re.match(_NOT_TYPED, text):
            yield Entry(run, Prompt(text), at)
