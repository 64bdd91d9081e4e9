"""One conversation in a host, as a hook meets it: where its files are, and its hard stop."""

import time
from typing import TYPE_CHECKING

from agenttherapy_client.hosts.common.hooks import BaseHooks
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.settings import Settings
from agenttherapy_client.watchdog.folder import STOP_SUFFIX, Folder, Stop

if TYPE_CHECKING:
    from agenttherapy_client.watchdog.project_journal import Journal


class Conversation:
    def __init__(self, hooks: BaseHooks, settings: Settings) -> None:
        self.hooks, self.settings = hooks, settings
        self.id, self._agent = str(hooks.payload["session_id"]), str(hooks.payload.get("agent_id") or "")
        self.folder = Folder(hooks.project)
        self._name = f"{hooks.name}-{digest(self.id)}"
        self.agent_name = f"{self._name}-{digest(self._agent)}" if self._agent else self._name

    @property
    def _stop_file(self) -> str:
        """One stop covers the subagents too, or the agent could start another. Its name must outlast an upgrade."""
        from hashlib import blake2s  # it loads OpenSSL, which a quiet hook has no use for

        return f"{self.hooks.name}-{blake2s(self.id.encode(errors='replace'), digest_size=6).hexdigest()}{STOP_SUFFIX}"

    def journal(self) -> "Journal":
        # Imported here because most hook calls have nothing to record.
        from agenttherapy_client.watchdog.project_journal import Journal

        return Journal(self.folder, self.hooks.name, f"{self.id}/{self._agent}" if self._agent else self.id)

    def stop_in_force(self) -> Stop | None:
        if not (self.settings.hard_stop and self.folder.stops() and self.folder.has(self._stop_file)):
            return None
        return self.folder.stop(self._stop_file)

    def stop(self, stop: Stop) -> None:
        self.folder.write(self._stop_file, stop.saved())
        self.journal().add("stop", "The hard stop began.")

    def is_waiting(self, stop: Stop) -> bool:
        return time.time() < stop.until and not self.folder.has(self._marker(stop.handover_id))

    def end_waiting(self, stop: Stop) -> None:
        self.folder.first_time(self._marker(stop.handover_id))

    def release(self) -> bool:
        stopped = self.folder.has(self._stop_file)
        if stopped:
            self.folder.remove(self._stop_file)
        return stopped

    def is_news(self, notice: str) -> bool:
        return bool(notice) and self.folder.first_time(self._marker(notice))

    def _marker(self, about: str) -> str:
        return f"{self._name}-{digest(about)}.told"
