"""opencode's plugin. It adds the MCP connection as opencode starts, so none of the user's settings is edited."""

import json
import os
import re
import shlex
from pathlib import Path

from agenttherapy_client.hosts.common.drafts import Drafts
from agenttherapy_client.hosts.common.install import HOOK_SECONDS, BaseInstall
from agenttherapy_client.hosts.common.settings_entries import SERVER_NAME, cannot_start, launch_command
from agenttherapy_client.hosts.common.subagent import as_markdown
from agenttherapy_client.user_files import read_text


class Install(BaseInstall):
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

    def plugin(self) -> str:
        commands = {"hook": launch_command("hook", self.name), "mcp": launch_command("mcp")}
        setup = {**commands, "server": SERVER_NAME, "seconds": HOOK_SECONDS, "cannotStart": cannot_start(self.name)}
        plugin = Path(__file__).with_name("plugin.js").read_text(encoding="utf-8")
        return plugin.replace("SETUP = {}", f"SETUP = {json.dumps(setup)}")

    def add_hooks(self, drafts: Drafts) -> None:
        drafts.put(self.hooks_file, self.plugin())

    def remove_hooks(self, drafts: Drafts) -> None:
        drafts.remove(self.hooks_file, self.plugin())

    def installed_command(self) -> str:
        found = re.search(r'"?hook"?: (\[.*?"\s*),?\s*\]', read_text(self.hooks_file), re.DOTALL)
        return shlex.join(json.loads(f"{found[1]}]")) if found else ""

    def add_server(self, drafts: Drafts) -> None:
        """The plugin does it."""

    def remove_server(self, drafts: Drafts) -> None:
        """It goes with the plugin."""
