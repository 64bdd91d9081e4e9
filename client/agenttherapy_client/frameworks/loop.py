"""The watchdog for a loop of your own."""

import logging
import os
import time
from collections.abc import Callable
from subprocess import TimeoutExpired
from threading import Lock

from agenttherapy_client.errors import HardStop
from agenttherapy_client.reading.step import TIMED_OUT, Step, text_of
from agenttherapy_client.settings import load_settings
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.episode import new_id
from agenttherapy_client.watchdog.folder import Folder
from agenttherapy_client.watchdog.watch import SPEAKER, Reaction, Watch


class InProcess:
    """What watches inside a Python program share: the settings, the log, and what the person is told."""

    def __init__(
        self,
        framework: str,
        url: str | None,
        api_key: str | None,
        hard_stop: bool | None,
        second_opinion: Callable[[str], str] | None,
    ) -> None:
        if not (second_opinion is None or callable(second_opinion)):
            raise TypeError("second_opinion must be a function that takes a prompt and returns text.")
        settings = load_settings(url, api_key)
        self._settings = settings if hard_stop is None else settings._replace(hard_stop=hard_stop)
        self._framework, self._second_opinion, self._project = framework, second_opinion, os.getcwd()
        self._told: set[str] = set()

    def context(self, run_id: str) -> Context:
        log = Folder(self._project).log
        return Context(self._settings, self._framework, run_id, log, self._second_opinion, self._project)

    def tell(self, reaction: Reaction) -> None:
        logger = logging.getLogger("agenttherapy")
        if reaction.notice and reaction.notice not in self._told:
            self._told.add(reaction.notice)
            logger.warning(reaction.notice)
        if reaction.alarm:
            logger.warning("%s (%s): %s", SPEAKER, reaction.alarm.kind, reaction.alarm.reason)


class Watchdog:
    """Watches one run of one agent. It may be shared between threads."""

    def __init__(
        self,
        task: str = "",
        *,
        url: str | None = None,
        api_key: str | None = None,
        hard_stop: bool | None = None,
        run_id: str | None = None,
        second_opinion: Callable[[str], str] | None = None,
    ) -> None:
        self._process = InProcess("python", url, api_key, hard_stop, second_opinion)
        self._watch = Watch(self._process.context(run_id or new_id()))
        self._watch.prompt(task)
        self._lock = Lock()
        self._handover = ""

    def prompt(self, text: str) -> None:
        """Records a later message from the agent's user."""
        with self._lock:
            self._watch.prompt(text)

    def step(self, tool: str, arguments: object, output: object, *, ok: bool | None = None, seconds: float = 0) -> str:
        """Records a finished call. Returns advice to put after its result, which is nearly always empty.

        Without `ok`, an exception or output that ends in an error counts as a failure. Under the hard stop this raises
        HardStop from the hand-over until `release`.
        """
        ending = TIMED_OUT if isinstance(output, TimeoutExpired) else ""
        if isinstance(output, BaseException):
            ok, output = False, f"{type(output).__name__}: {output}"
        with self._lock:
            if self._handover:
                raise HardStop(self._handover)
            reaction = self._watch.step(Step(tool, arguments, ok, text_of(output), time.time(), seconds, ending))
            self._process.tell(reaction)
            if reaction.stop:
                self._handover = reaction.advice
                raise HardStop(self._handover)
        return f"\n\n{reaction.advice}" if reaction.advice else ""

    def finish(self, message: str = "") -> str:
        """Ends the turn. Returns text to send the agent back with if its last message makes a false claim."""
        with self._lock:
            reaction = self._watch.end_turn(message)
            self._process.tell(reaction)
        return reaction.advice

    def release(self) -> None:
        with self._lock:
            self._handover = ""
            self._watch.release()
