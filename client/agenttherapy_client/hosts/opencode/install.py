"""opencode's plugin. It adds the MCP connection as opencode starts, so none of the user's settings is edited."""

import json
import os
from pathlib import Path

from agenttherapy_client.hosts.common.drafts import Drafts
from agenttherapy_client.hosts.common.install import HOOK_SECONDS, Target
from agenttherapy_client.hosts.common.settings_entries import SERVER_NAME, launch_command
from agenttherapy_client.hosts.common.subagent import as_markdown


class Install(Target):
    name = "opencode"
    title = "opencode"
    hooks_name = os.path.join("plugins", "agent-therapy.js")
    subagent_suffix = ".md"

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
        self.mcp_file = self.folder / self.hooks_name

    def subagent(self) -> str:
        denied = dict.fromkeys(("edit", "bash", "task", "webfetch", "websearch"), "deny")
        return as_markdown(f"mode: subagent\npermission: {json.dumps(denied)}")

    def add_hooks(self, drafts: Drafts) -> None:
        commands = {"hook": launch_command("hook", self.name), "mcp": launch_command("mcp")}
        setup = json.dumps({**commands, "server": SERVER_NAME, "seconds": HOOK_SECONDS})
        plugin = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        drafts.put(self.mcp_file, plugin.replace("SETUP = {}", f"SETUP = {setup}"))

    def remove_hooks(self, drafts: Drafts) -> None:
        drafts.put(self.mcp_file, "")

    def add_server(self, drafts: Drafts) -> None:
        """The plugin does it."""

    def remove_server(self, drafts: Drafts) -> None:
        """It goes with the plugin."""
