"""Copilot CLI's settings."""

import os
from pathlib import Path

from agenttherapy_client.hosts.common import flat_hooks
from agenttherapy_client.hosts.common.drafts import read_settings
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.hosts.common.settings_entries import Json
from agenttherapy_client.hosts.common.subagent import as_markdown
from agenttherapy_client.hosts.copilot.record import home


class Install(BaseInstall):
    name = "copilot"
    title = "Copilot CLI"
    hooks_name = os.path.join("hooks", "agent-therapy.json")
    hook_format = flat_hooks
    server_extras = {"type": "local", "tools": ["*"]}
    subagent_suffix = ".agent.md"

    def __init__(self) -> None:
        self.folder = Path(home())
        self.mcp_file = self.folder / "mcp-config.json"

    def subagent(self) -> str:
        return as_markdown('tools: ["view", "grep", "glob"]')

    def trial_payload(self) -> Json:
        return {"sessionId": "trial", "prompt": "Hello"}

    def hooks_are_off(self) -> bool:
        return any(
            read_settings(self.folder / name).get("disableAllHooks") for name in (self.hooks_name, "settings.json")
        )
