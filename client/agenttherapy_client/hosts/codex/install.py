"""Codex's settings."""

import os
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.codex import toml_text, trust
from agenttherapy_client.hosts.common.drafts import Drafts, read_settings
from agenttherapy_client.hosts.common.hooks import SUBAGENT
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.hosts.common.settings_entries import (
    SERVER_NAME,
    Json,
    is_our_server,
    launch_command,
    our_hooks,
)
from agenttherapy_client.hosts.common.subagent import DESCRIPTION, INSTRUCTIONS
from agenttherapy_client.settings import VARIABLES, load_settings, seconds_to_wait
from agenttherapy_client.user_files import read_text

_SERVER = ("mcp_servers", SERVER_NAME)


class Install(BaseInstall):
    name = "codex"
    title = "Codex"
    hooks_name = "hooks.json"
    subagent_suffix = ".toml"
    after_install = "Codex skips hooks until you trust them: start it and type /hooks."
    transcript_patterns = ("sessions/**/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl")

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        self.mcp_file = self.folder / "config.toml"

    def subagent(self) -> str:
        named = {"name": SUBAGENT, "description": DESCRIPTION}
        return toml_text.pairs({**named, "sandbox_mode": "read-only", "developer_instructions": INSTRUCTIONS})

    def must_stay(self, settings: Json, event: str) -> bool:
        """Codex would skip a trusted hook that had changed, so one that still starts this client is left as it is."""
        if seconds_to_wait(load_settings().answer_wait):
            return False  # an older hook's time limit would cut the wait short
        start = self.hook_handler()["command"].rpartition(" || ")[0]
        starts_us = any(start in handler["command"] for handler in our_hooks(settings, event))
        return starts_us and bool(trust.record_of(settings, event, self.hooks_file, read_text(self.mcp_file)))

    def remove_hooks(self, drafts: Drafts) -> None:
        super().remove_hooks(drafts)
        drafts.edit_text(self.mcp_file, lambda config: trust.without_ours(self.hooks_file, config))

    def add_server(self, drafts: Drafts) -> None:
        drafts.edit_text(self.mcp_file, self._with_server)

    def remove_server(self, drafts: Drafts) -> None:
        drafts.edit_text(self.mcp_file, _without_server)

    def own_problems(self) -> list[str]:
        settings, config = read_settings(self.hooks_file), read_text(self.mcp_file)
        events = [each for each in self.hook_events() if not trust.will_run(settings, each, self.hooks_file, config)]
        problem = f"hooks are untrusted or disabled ({', '.join(events)}). Start Codex and type /hooks"
        return [problem] if events else []

    def _with_server(self, config: str) -> str:
        command, *arguments = launch_command("mcp")
        start = {"command": command, "args": arguments}
        if found := toml_text.text_under(config, _SERVER):
            return toml_text.with_values(config, _SERVER, start) if is_our_server(found) else config
        if toml_text.value_at(config, _SERVER[:1]):
            raise InputError(f"{self.mcp_file} has mcp_servers inline. Write each as a [mcp_servers.NAME] table first.")
        return toml_text.with_table(config, _SERVER, {**start, "env_vars": [*VARIABLES[:2], "XDG_CONFIG_HOME"]})


def _without_server(config: str) -> str:
    return toml_text.without(config, _SERVER) if is_our_server(toml_text.text_under(config, _SERVER)) else config
