"""Claude Code's settings."""

import os
import shlex
from pathlib import Path

from agenttherapy_client.hosts.common.drafts import read_settings
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.hosts.common.settings_entries import SERVER_NAME, section
from agenttherapy_client.hosts.common.subagent import as_markdown

READING_TOOLS = "Read, Grep, Glob"


class Install(BaseInstall):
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
        return bool(self._enabled_plugins())

    def hooks_are_off(self) -> bool:
        return bool(read_settings(self.hooks_file).get("disableAllHooks"))

    def installed_command(self) -> str:
        root = self._plugin_root()
        if not root:
            return super().installed_command()
        [group] = read_settings(root / "hooks" / "hooks.json")["hooks"]["UserPromptSubmit"]
        return f"export CLAUDE_PLUGIN_ROOT={shlex.quote(str(root))}; {group['hooks'][0]['command']}"

    def own_problems(self) -> list[str]:
        if not self.has_plugin():
            return []
        if self.to_uninstall().changes():
            return [f"the plugin is enabled too, so steps count twice. Run: agenttherapy uninstall {self.name}"]
        missing = (
            f"the plugin is enabled, but its files are gone. Run: claude plugin install {self._enabled_plugins()[0]}"
        )
        return [] if self._plugin_root() else [missing]

    def _enabled_plugins(self) -> list[str]:
        plugins = section(read_settings(self.hooks_file), "enabledPlugins")
        return [name for name, enabled in plugins.items() if name.startswith(f"{SERVER_NAME}@") and enabled]

    def _plugin_root(self) -> Path | None:
        plugins = Path(os.environ.get("CLAUDE_CODE_PLUGIN_CACHE_DIR") or self.folder / "plugins")
        installed = section(read_settings(plugins / "installed_plugins.json"), "plugins")
        roots = (Path(copy["installPath"]) for name in self._enabled_plugins() for copy in installed.get(name, ()))
        return next((root for root in roots if (root / "hooks" / "hooks.json").is_file()), None)
