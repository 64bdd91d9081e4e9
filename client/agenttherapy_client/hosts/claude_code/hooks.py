"""Claude Code's hooks."""

import json
import os

from agenttherapy_client.hosts.claude_code import results
from agenttherapy_client.hosts.common.events import Event, Payload, Prompt
from agenttherapy_client.hosts.common.hooks import SUBAGENT, BaseHooks, end_of_file, note, without_contents
from agenttherapy_client.reading.step import Step, text_of

RELEASE_COMMAND = "agent-therapy:release"
PLUGIN_SUBAGENT = "agent-therapy:second-opinion"
LONGEST_JOB_OUTPUT = LONGEST_BRIEF = 256 * 1024
_SHELLS = ("Bash", "PowerShell")
_NOT_RUN = "Claude Code refused to run this command."


class Hooks(BaseHooks):
    name = "claude-code"
    project_variable = "CLAUDE_PROJECT_DIR"
    after_events = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")
    subagent_tool = "Agent"

    def events(self, noted: Payload) -> list[Event]:
        return [*self._brief(noted), *super().events(noted)]

    def steps(self, noted: Payload) -> list[Step]:
        if self.event == self.prompt_event:
            return _job_results(super().prompt(), noted.get("jobs", {}))
        if self.event == "PostToolBatch":
            # It lists the whole batch again, and is the only news of a call that was turned down before it ran.
            ran = noted.pop("ran", {})
            unseen = [call for call in self.payload["tool_calls"] if call.get("tool_use_id") not in ran]
            return [step for call in unseen for step in _turned_down(call)]
        if self.event not in self.after_events:
            return []
        note(noted, "ran", str(self.payload.get("tool_use_id")))
        return self._result(noted)

    def prompt(self) -> str:
        text = super().prompt()
        return "" if text.lstrip().startswith(results.NOTIFICATION) else text

    def is_release(self) -> bool:
        """This event fires for what a person types, and not when the model asks for the command."""
        return self.event == "UserPromptExpansion" and self.payload.get("command_name") == RELEASE_COMMAND

    def in_second_opinion(self) -> bool:
        return self.payload.get("agent_type") in (SUBAGENT, PLUGIN_SUBAGENT)

    def subagent_name(self) -> str:
        return PLUGIN_SUBAGENT if self.ships_subagent() else SUBAGENT

    def ships_subagent(self) -> bool:
        return "CLAUDE_PLUGIN_ROOT" in os.environ

    def deny(self, reason: str) -> Payload:
        return {**super().deny(reason), "continue": False, "stopReason": reason}

    def _result(self, noted: Payload) -> list[Step]:
        call, response = _call(self.payload), self.payload.get("tool_response")
        if self.event == "PostToolUseFailure":
            error = text_of(self.payload.get("error"))
            return [] if self.payload.get("is_interrupt") else results.finished(call, error, ok=False)
        if isinstance(response, dict) and "stdout" in response:
            if results.starts_job(response):
                note(noted, "jobs", str(self.payload.get("tool_use_id")), [call.tool, without_contents(call)])
                return [results.job_step(call, response)]
            if response.get("interrupted"):
                return []
            response = [response["stdout"], response.get("stderr")]
        return results.finished(call, text_of(response), ok=True)

    def _brief(self, noted: Payload) -> list[Prompt]:
        """No event carries a subagent's task, which opens its transcript."""
        if not self.in_subagent(noted) or noted.get("briefed"):
            return []
        noted["briefed"] = True
        conversation = str(self.payload.get("transcript_path")).removesuffix(".jsonl")
        try:
            with open(f"{conversation}/subagents/agent-{self.payload['agent_id']}.jsonl", "rb") as file:
                return [Prompt(text_of(json.loads(file.readline(LONGEST_BRIEF))["message"]["content"]))]
        except (OSError, KeyError, TypeError, ValueError):
            return []


def _call(call: Payload) -> Step:
    return Step(call["tool_name"], call.get("tool_input"), None, "", seconds=(call.get("duration_ms") or 0) / 1000)


def _turned_down(call: Payload) -> list[Step]:
    text = text_of(call.get("tool_response"))
    refused = results.is_refusal(text)
    if refused or text.startswith(("<tool_use_error>", "Exit code ")):
        return results.finished(_call(call), text, ok=False, refused=refused)
    if call["tool_name"] not in _SHELLS:
        return []
    # Refusals have many wordings. An unknown one is not quoted: were a hook skipped, it would be the command's output.
    return [step._replace(output=_NOT_RUN) for step in results.finished(_call(call), text, ok=False, refused=True)]


def _job_results(prompt: str, jobs: Payload) -> list[Step]:
    steps = []
    for job in results.ended_jobs(prompt):
        if job.call_id in jobs:
            tool, command = jobs.pop(job.call_id)
            output = end_of_file(job.output_file, LONGEST_JOB_OUTPUT).decode(errors="replace")
            steps += job.step(Step(tool, {"command": command}, None, ""), output)
    return steps
