"""Cursor's settings."""

from pathlib import Path

from agenttherapy_client.hosts.common.install import Target


class Install(Target):
    name = "cursor"
    title = "Cursor"

    def __init__(self) -> None:
        self.folder = Path.home() / ".cursor"
        self.mcp_file = self.folder / "mcp.json"
