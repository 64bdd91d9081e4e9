"""Copilot CLI's settings."""

from pathlib import Path

from agenttherapy_client.hosts.common.install import Target


class Install(Target):
    name = "copilot"
    title = "Copilot CLI"
    server_extras = {"type": "local", "tools": ["*"]}

    def __init__(self) -> None:
        self.folder = Path.home() / ".copilot"
        self.mcp_file = self.folder / "mcp-config.json"
