"""Claude Code's settings."""

import os
from pathlib import Path

from agenttherapy_client.hosts.common.install import Target
from agenttherapy_client.hosts.common.settings_entries import SERVER_NAME, section
from agenttherapy_client.hosts.common.subagent import as_markdown
from agenttherapy_client.user_files import read_json

READING_TOOLS = "Read, Grep, Glob"


class Install(Target):
    name = "claude-code"
    title = "Claude Code"
    hooks_name = "settings.json"
    subagent_suffix = ".md"
    transcript_patterns = ("projects/*/*.jsonl", "projects/*/*/subagents/**/agent-*.jsonl")

    def __init__(self) -> None:
        moved = os.environ.get("CLAUDE_CONFIG_DIR")
        self.folder = Path(moved or Path.home() / ".claude")
        self.mcp_file = Path(moved or Path.home()) / ".claude.json"

    def subagent(self) -> str:
        return as_markdown(f"tools: {READING_TOOLS}\nmodel: inherit")

    def has_plugin(self) -> bool:
        plugins = section(read_json(self.folder / self.hooks_name), "enabledPlugins")
        return any(name.startswith(f"{SERVER_NAME}@") and enabled for name, enabled in plugins.items())

    def hooks_are_off(self) -> bool:
        return bool(read_json(self.folder / self.hooks_name).get("disableAllHooks"))
