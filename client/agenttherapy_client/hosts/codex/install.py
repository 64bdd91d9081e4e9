"""Codex's settings. Its TOML is edited as text, so that comments stay. JSON's strings and lists are valid TOML."""

import json
import os
import re
from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.drafts import Drafts
from agenttherapy_client.hosts.common.hooks import SUBAGENT
from agenttherapy_client.hosts.common.install import Target
from agenttherapy_client.hosts.common.settings_entries import SERVER_NAME, is_our_hook, is_our_server, launch_command
from agenttherapy_client.hosts.common.subagent import DESCRIPTION, INSTRUCTIONS
from agenttherapy_client.settings import VARIABLES
from agenttherapy_client.user_files import read_json, read_text

_NAMED_SERVER = rf"""(?m)^[ \t]*(?:\[? *mcp_servers *\. *)?["']?{SERVER_NAME}["']? *[.\]=]"""
# Our table and its sub-tables, each up to the next table's header; comments just above that header belong to it.
_OUR_TABLES = (
    rf"""(?m)(?:^\n)?^[ \t]*\[mcp_servers\.["']?{SERVER_NAME}["']?[.\]].*\n?"""
    r"(?:(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\[#\s].*\n?)*"
)


class Install(Target):
    name = "codex"
    title = "Codex"
    hooks_name = "hooks.json"
    subagent_suffix = ".toml"
    after_install = "Codex skips hooks until you trust them: start it and type /hooks."
    transcript_patterns = ("sessions/**/rollout-*.jsonl", "archived_sessions/**/rollout-*.jsonl")

    def __init__(self) -> None:
        self.folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        self.mcp_file = self.folder / "config.toml"

    def subagent(self) -> str:
        named = {"name": SUBAGENT, "description": DESCRIPTION}
        return _toml({**named, "sandbox_mode": "read-only", "developer_instructions": INSTRUCTIONS})

    def add_server(self, drafts: Drafts) -> None:
        config = read_text(self.mcp_file)
        if re.search(r"(?m)^\s*mcp_servers *[=.]", config):
            raise InputError(f"{self.mcp_file} has mcp_servers inline. Write each as a [mcp_servers.NAME] table first.")
        command, *arguments = launch_command("mcp")
        values = {"command": command, "args": arguments, "env_vars": [*VARIABLES[:2], "XDG_CONFIG_HOME"]}
        table, rest = f"[mcp_servers.{SERVER_NAME}]\n{_toml(values)}", _without_our_tables(config).rstrip("\n")
        if table not in config and not re.search(_NAMED_SERVER, rest):
            drafts.put(self.mcp_file, f"{rest}\n\n{table}" if rest else table)

    def remove_server(self, drafts: Drafts) -> None:
        drafts.put(self.mcp_file, _without_our_tables(read_text(self.mcp_file)))

    def own_problems(self) -> list[str]:
        events = ", ".join(event for event in self.hook_events() if not self._is_trusted(event))
        return [f"hooks are untrusted or disabled ({events}). Start Codex and type /hooks"] if events else []

    def _is_trusted(self, event: str) -> bool:
        """Codex keeps a table for each trusted hook, named by its place and holding a hash of its definition."""
        name = re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
        place, handler = next(
            (f"hooks.json:{name}:{group_number}:{number}", handler)
            for group_number, group in enumerate(read_json(self.folder / self.hooks_name)["hooks"][event])
            for number, handler in enumerate(group.get("hooks", ()))
            if is_our_hook(handler)
        )
        definition = {"event_name": name, "hooks": [{**handler, "async": False}]}
        canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        tables = re.split(r"(?m)^\s*\[", read_text(self.mcp_file))
        trusted = [table for table in tables if place in table and sha256(canonical.encode()).hexdigest() in table]
        return bool(trusted) and not re.search(r"(?m)^\s*enabled *= *false", trusted[0])


def _toml(values: Mapping[str, object]) -> str:
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items())


def _without_our_tables(config: str) -> str:
    return re.sub(_OUR_TABLES, "", config) if is_our_server(re.findall(_OUR_TABLES, config)) else config
