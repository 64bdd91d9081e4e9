"""A host as `install`, `doctor` and `report` meet it. The defaults suit settings that are kept in JSON."""

from pathlib import Path
from types import ModuleType

from agenttherapy_client.hosts import HOSTS, part_of
from agenttherapy_client.hosts.common import settings_entries as entries
from agenttherapy_client.hosts.common.drafts import Changes, Drafts
from agenttherapy_client.hosts.common.hooks import SUBAGENT
from agenttherapy_client.settings import LONGEST_ANSWER_WAIT
from agenttherapy_client.skill import SKILL_NAME, recovery_skill

# A hook gives the service 25 seconds. Only one that waits for an operator's answer uses more.
HOOK_SECONDS = 40 + LONGEST_ANSWER_WAIT


class Target:
    name: str
    title: str
    folder: Path
    mcp_file: Path
    server_extras: entries.Json = {}
    hooks_name: str
    """The file in `folder` that holds the hooks."""
    hook_format: ModuleType = entries
    """Its `with_hooks` and `without_hooks` edit that file."""
    timeout_units_a_second = 1
    subagent_suffix: str
    after_install = ""
    transcript_patterns: tuple[str, ...] = ()

    @property
    def hooks_file(self) -> Path:
        return self.folder / self.hooks_name

    @property
    def skill_file(self) -> Path:
        return self.folder / "skills" / SKILL_NAME / "SKILL.md"

    @property
    def subagent_file(self) -> Path:
        return self.folder / "agents" / (SUBAGENT + self.subagent_suffix)

    def subagent(self) -> str:
        raise NotImplementedError

    def hook_events(self) -> tuple[str, ...]:
        return tuple(part_of(self.name, "Hooks").event_names())

    def hook_handler(self) -> entries.Json:
        return entries.hook_handler(self.name, HOOK_SECONDS * self.timeout_units_a_second)

    def add_hooks(self, drafts: Drafts) -> None:
        events, handler = self.hook_events(), self.hook_handler()
        drafts.edit_json(self.hooks_file, lambda settings: self.hook_format.with_hooks(settings, events, handler))

    def remove_hooks(self, drafts: Drafts) -> None:
        drafts.edit_json(self.hooks_file, self.hook_format.without_hooks)

    def add_server(self, drafts: Drafts) -> None:
        drafts.edit_json(self.mcp_file, lambda settings: entries.with_server(settings, self.server_extras))

    def remove_server(self, drafts: Drafts) -> None:
        drafts.edit_json(self.mcp_file, entries.without_server)

    def has_plugin(self) -> bool:
        return False

    def hooks_are_off(self) -> bool:
        return False

    def own_problems(self) -> list[str]:
        """What else keeps a complete installation from running."""
        return []

    def project_of(self, transcript: Path) -> str:
        """The project's folder, for a host whose transcripts do not name it."""
        return ""

    def to_install(self) -> Changes:
        drafts = Drafts()
        self.add_hooks(drafts)
        drafts.put(self.subagent_file, self.subagent())
        drafts.put(self.skill_file, recovery_skill())
        self.add_server(drafts)
        return drafts.changes()

    def to_uninstall(self) -> Changes:
        drafts = Drafts()
        self.remove_hooks(drafts)
        for path in (self.subagent_file, self.skill_file):
            drafts.put(path, "")
        self.remove_server(drafts)
        return drafts.changes()

    def is_installed(self) -> bool:
        return self.has_plugin() or bool(self.to_uninstall())

    def problems(self) -> list[str]:
        """What keeps this host from running the watchdog."""
        problems = [f"hooks are switched off in {self.hooks_file}"] if self.hooks_are_off() else []
        if self.has_plugin():
            twice = f"the plugin is enabled too, so steps count twice. Run: agenttherapy uninstall {self.name}"
            return [*problems, twice] if self.to_uninstall() else problems
        if stale := self.to_install():
            parts = {self.skill_file: "the skill", self.subagent_file: "the subagent", self.mcp_file: "MCP"}
            where = " and ".join(f"{(parts | {self.hooks_file: 'hooks'})[path]} in {path}" for path in stale)
            return [*problems, f"missing or out of date: {where}. Run: agenttherapy install {self.name}"]
        return problems + self.own_problems()


def targets() -> dict[str, Target]:
    return {name: part_of(name, "Install")() for name in HOSTS}
