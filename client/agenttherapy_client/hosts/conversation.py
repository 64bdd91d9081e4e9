"""One conversation in a host, as a hook meets it: where its files are, and its hard stop."""

import os

from agenttherapy_client.hosts.host import Host, Payload
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.settings import Settings
from agenttherapy_client.watchdog.folder import STOP_SUFFIX, Folder


def project_folder(host: Host, payload: Payload) -> Folder:
    """The host's own variable comes first: `cwd` follows the agent's `cd`."""
    return Folder(os.environ.get(host.project_variable) or str(payload.get("cwd") or os.getcwd()))


class Conversation:
    def __init__(self, host: Host, payload: Payload, settings: Settings) -> None:
        self.host, self.payload, self.settings = host, payload, settings
        self.id, self.event = str(payload["session_id"]), payload["hook_event_name"]
        self.folder = project_folder(host, payload)
        self._name = f"{host.name}-{digest(self.id)}"
        # One stop covers the subagents too, or the agent could start another and go on.
        self._stop_file = self._name + STOP_SUFFIX

    @property
    def state_file(self) -> str:
        agent = self.payload.get("agent_id")
        return f"{self._name}-{digest(str(agent))}.json" if agent else f"{self._name}.json"

    def handover(self) -> str:
        """The hand-over, while the hard stop holds."""
        if not (self.settings.hard_stop and self.folder.has(self._stop_file)):
            return ""
        with self.folder.open(self._stop_file) as file:
            return file.read() or "The agent was stuck."

    def stop(self, handover: str) -> None:
        with self.folder.open(self._stop_file) as file:
            file.truncate(0)
            file.write(handover)

    def release(self) -> bool:
        stopped = self.folder.has(self._stop_file)
        if stopped:
            self.folder.remove(self._stop_file)
        return stopped

    def is_news(self, notice: str) -> bool:
        return bool(notice) and self.folder.first_time(f"{self._name}-{digest(notice)}.told")
