"""Gemini CLI's settings."""

import json
import os
from pathlib import Path

from agenttherapy_client.hosts.common.install import Target
from agenttherapy_client.hosts.common.settings_entries import is_our_hook, section
from agenttherapy_client.hosts.common.subagent import as_markdown
from agenttherapy_client.hosts.gemini.hooks import READING_TOOLS
from agenttherapy_client.settings import VARIABLES
from agenttherapy_client.user_files import read_json, read_text


class Install(Target):
    name = "gemini"
    title = "Gemini CLI"
    hooks_name = "settings.json"
    timeout_units_a_second = 1000
    # It hides variables that look like keys from a server unless they are named.
    server_extras = {"env": {name: f"${{{name}:-}}" for name in VARIABLES[:2]}}
    subagent_suffix = ".md"
    transcript_patterns = ("tmp/*/chats/**/*.jsonl", "tmp/*/chats/**/*.json")

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
        self.mcp_file = self.folder / "settings.json"

    def subagent(self) -> str:
        return as_markdown(f"tools: {json.dumps(READING_TOOLS)}")

    def hooks_are_off(self) -> bool:
        config = section(read_json(self.mcp_file), "hooksConfig")
        return config.get("enabled") is False or is_our_hook({"command": config.get("disabled")})

    def project_of(self, transcript: Path) -> str:
        own_folder = self.folder.joinpath(*transcript.relative_to(self.folder).parts[:2])
        return read_text(own_folder / ".project_root").strip()
