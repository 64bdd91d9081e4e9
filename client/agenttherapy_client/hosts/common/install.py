"""A host as `install`, `doctor` and `report` meet it. The defaults suit settings that are kept in JSON."""

from pathlib import Path
from types import ModuleType

from agenttherapy_client.hosts import HOSTS, part_of
from agenttherapy_client.hosts.common import settings_entries as entries
from agenttherapy_client.hosts.common.drafts import Drafts, read_settings
from agenttherapy_client.hosts.common.hooks import SUBAGENT
from agenttherapy_client.settings import LONGEST_ANSWER_WAIT
from agenttherapy_client.skill import SKILL_NAME, recovery_skill

# A hook gives the service 25 seconds. Only one that waits for an operator's answer uses more.
HOOK_SECONDS = 40 + LONGEST_ANSWER_WAIT


class BaseInstall:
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
        drafts.edit_json(self.hooks_file, self._with_hooks)

    def _with_hooks(self, settings: entries.Json) -> entries.Json:
        events = tuple(event for event in self.hook_events() if not self.must_stay(settings, event))
        return dict(self.hook_format.with_hooks(settings, events, self.hook_handler()))

    def must_stay(self, settings: entries.Json, event: str) -> bool:
        """Whether a change to our hook for this event would undo something that the user told the host about it."""
        return False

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

    def installed_command(self) -> str:
        """What the host runs at a prompt, or nothing if it has no hook of ours."""
        ours = entries.our_hooks(read_settings(self.hooks_file), part_of(self.name, "Hooks").prompt_event)
        return str(ours[0]["command"]) if ours else ""

    def trial_payload(self) -> entries.Json:
        """A prompt, as the host would tell the hook of it."""
        return {"hook_event_name": part_of(self.name, "Hooks").prompt_event, "session_id": "trial", "prompt": "Hello"}

    def project_of(self, transcript: Path) -> str:
        """The project's folder, for a host whose transcripts do not name it."""
        return ""

    def to_install(self) -> Drafts:
        drafts = Drafts(self.folder)
        self.add_hooks(drafts)
        drafts.put(self.subagent_file, self.subagent())
        drafts.put(self.skill_file, recovery_skill())
        self.add_server(drafts)
        return drafts

    def to_uninstall(self) -> Drafts:
        drafts = Drafts(self.folder, removing=True)
        self.remove_hooks(drafts)
        drafts.remove(self.subagent_file, self.subagent())
        drafts.remove(self.skill_file, recovery_skill())
        self.remove_server(drafts)
        return drafts

    def is_installed(self) -> bool:
        return self.has_plugin() or bool(self.to_uninstall().changes() or self.installed_command())

    def problems(self) -> list[str]:
        """What in its settings keeps this host from running the watchdog."""
        problems = [f"hooks are switched off in {self.hooks_file}"] if self.hooks_are_off() else []
        stale = {} if self.has_plugin() else self.to_install().changes()
        if stale:
            parts = {self.skill_file: "the skill", self.subagent_file: "the subagent", self.mcp_file: "MCP"}
            where = " and ".join(f"{(parts | {self.hooks_file: 'hooks'})[path]} in {path}" for path in stale)
            return [*problems, f"missing or out of date: {where}. Run: agenttherapy install {self.name}"]
        return problems + self.own_problems()


def targets() -> dict[str, BaseInstall]:
    return {name: part_of(name, "Install")() for name in HOSTS}
