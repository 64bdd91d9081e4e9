"""Cursor's settings."""

from pathlib import Path

from agenttherapy_client.hosts.common import flat_hooks
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.hosts.common.subagent import as_markdown


class Install(BaseInstall):
    name = "cursor"
    title = "Cursor"
    hooks_name = "hooks.json"
    hook_format = flat_hooks
    subagent_suffix = ".md"

    def __init__(self) -> None:
        self.folder = Path.home() / ".cursor"
        self.mcp_file = self.folder / "mcp.json"

    def subagent(self) -> str:
        return as_markdown("model: inherit\nreadonly: true")
