"""What watches inside a Python program share: the settings, the log, and what the person is told."""

import logging
import os
from collections.abc import Callable

from agenttherapy_client.settings import load_settings, seconds_to_wait
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.folder import Folder
from agenttherapy_client.watchdog.watch import SPEAKER, Reaction


class InProcess:
    def __init__(
        self,
        framework: str,
        url: str | None,
        api_key: str | None,
        hard_stop: bool | None,
        second_opinion: Callable[[str], str] | None,
        answer_wait: float | None = None,
    ) -> None:
        if not (second_opinion is None or callable(second_opinion)):
            raise TypeError("second_opinion must be a function that takes a prompt and returns text.")
        settings = load_settings(url, api_key)
        settings = settings if answer_wait is None else settings._replace(answer_wait=f"{answer_wait:g}")
        self.answer_wait = seconds_to_wait(settings.answer_wait)
        self._settings = settings if hard_stop is None else settings._replace(hard_stop=hard_stop)
        self._framework, self._second_opinion, self._project = framework, second_opinion, os.getcwd()
        self._told: set[str] = set()

    def __deepcopy__(self, memo: object) -> "InProcess":
        """Copies share it: the model behind a second opinion holds connections, which cannot be copied."""
        return self

    def context(self, run_id: str, project: str = "") -> Context:
        project = project or self._project
        return Context(self._settings, self._framework, run_id, Folder(project).log, self._second_opinion, project)

    def tell(self, reaction: Reaction) -> None:
        logger = logging.getLogger("agenttherapy")
        if reaction.notice and reaction.notice not in self._told:
            self._told.add(reaction.notice)
            logger.warning(reaction.notice)
        if reaction.alarm:
            logger.warning("%s (%s): %s", SPEAKER, reaction.alarm.kind, reaction.alarm.reason)
