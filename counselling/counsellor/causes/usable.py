"""Which of a playbook's checks and steps this agent can still use."""

import re
from functools import cached_property

from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import AttemptOutcome

_CODE = re.compile(r"`([^`]*)`")
_COMMAND = re.compile(
    r"(?!(?:import|from|await|async|return|with|def|class|let|const|new|use|if|for|try|raise|throw|select|pub|mut) )"
    r"(?:[A-Z_]+=\S* )*[a-z./][\w./+-]* +(?![=:])\S"
)
_SAYS_TO_RUN = re.compile(r"\b(?:re)?run $", re.I)
_TOOL_CALL = re.compile(r"[\w.]+(?:\(| ?\{| \w+=)|[a-zA-Z]+_\w+(?: |$)")
_INSTALLS = re.compile(r"\b(?:install|add)\b", re.I)
_WORD = re.compile(r"[^\s'\"=<>;&|!%]+")
_LONGEST_READ = 400


class Record:
    """What the agent has done so far, and with which tools."""

    def __init__(self, request: CounselRequest) -> None:
        self._request = request

    @cached_property
    def has_a_shell(self) -> bool:
        """An agent that tells its attempts in its own words, or tells none, is taken to have one."""
        if self._request.account:
            return any(step.kind == "shell" for step in self._request.account)
        actions = [attempt.action for attempt in self._request.attempts]
        return not actions or not all(_TOOL_CALL.match(one) and not _is_a_shell_tool(one) for one in actions)

    def objection(self, step: str) -> str:
        """Why the step is of no use here; empty if it may be."""
        commands = [command for command in _commands_in(step) if command not in self._failing]
        if commands and not self.has_a_shell:
            return "it needs a shell"
        if tried := next((command for command in commands[:1] if self._has_run(command)), ""):
            return f"`{tried}` was tried"
        if _INSTALLS.match(step) and (name := next(filter(self._has_installed, _CODE.findall(step)[:1]), "")):
            return f"`{name}` was installed"
        return ""

    def _has_run(self, command: str) -> bool:
        words = set(_WORD.findall(command.lower()))
        return any(words <= done for done in self._done)

    def _has_installed(self, name: str) -> bool:
        return any(name.lower() in done and not done.isdisjoint(("install", "add", "i")) for done in self._done)

    @cached_property
    def _done(self) -> list[set[str]]:
        actions = set(actions_in(self._request)) - self._failing
        return [set(_WORD.findall(action[:_LONGEST_READ].lower())) for action in actions]

    @cached_property
    def _failing(self) -> set[str]:
        """The step that is to be mended. Advice may well end by running it again."""
        return {one.action for one in self._request.attempts[-1:] if one.outcome is not AttemptOutcome.OK}


def actions_in(request: CounselRequest) -> list[str]:
    return [one.action for one in request.attempts] + [one.action for one in request.account]


def _commands_in(step: str) -> list[str]:
    return [
        code[1]
        for code in _CODE.finditer(step)
        if _COMMAND.match(code[1]) or _SAYS_TO_RUN.search(step, 0, code.start())
    ]


def _is_a_shell_tool(action: str) -> bool:
    return bool(re.match(r"\w{0,30}(?:bash|shell|terminal|exec|command|cmd)", action, re.I))
