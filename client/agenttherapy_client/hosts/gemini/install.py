"""Gemini CLI's settings."""

import json
import os
from pathlib import Path

from agenttherapy_client.hosts.common.drafts import read_settings
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.hosts.common.settings_entries import Json, is_our_hook, our_hooks, section
from agenttherapy_client.hosts.common.subagent import as_markdown
from agenttherapy_client.hosts.gemini.hooks import READING_TOOLS
from agenttherapy_client.settings import VARIABLES
from agenttherapy_client.user_files import read_text

# Gemini CLI hides a variable that looks like a key, and in GitHub Actions nearly every one, unless the entry names it.
_PASSED_ON = {"env": {name: f"${{{name}:-}}" for name in (*VARIABLES, "XDG_CONFIG_HOME")}}


class Install(BaseInstall):
    name = "gemini"
    title = "Gemini CLI"
    hooks_name = "settings.json"
    timeout_units_a_second = 1000
    server_extras = _PASSED_ON
    subagent_suffix = ".md"
    transcript_patterns = ("tmp/*/chats/**/*.jsonl", "tmp/*/chats/**/*.json")

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
        self.mcp_file = self.folder / "settings.json"

    def subagent(self) -> str:
        return as_markdown(f"tools: {json.dumps(READING_TOOLS)}")

    def hook_handler(self) -> Json:
        return super().hook_handler() | _PASSED_ON

    def must_stay(self, settings: Json, event: str) -> bool:
        """A hook is switched off by its command, so a new command would switch it on again."""
        disabled = section(settings, "hooksConfig").get("disabled") or ()
        return any(handler["command"] in disabled for handler in our_hooks(settings, event))

    def hooks_are_off(self) -> bool:
        config = section(read_settings(self.mcp_file), "hooksConfig")
        return config.get("enabled") is False or is_our_hook({"command": config.get("disabled")})

    def project_of(self, transcript: Path) -> str:
        own_folder = self.folder.joinpath(*transcript.relative_to(self.folder).parts[:2])
        return read_text(own_folder / ".project_root").strip()
