"""The watchdog for a loop of your own."""

import logging
import os
import time
from threading import Lock

from agenttherapy_client.errors import HardStop
from agenttherapy_client.reading.step import Step, text_of
from agenttherapy_client.settings import load_settings
from agenttherapy_client.watchdog.episode import new_id
from agenttherapy_client.watchdog.folder import Folder
from agenttherapy_client.watchdog.watch import Context, Watch


class InProcess:
    """What watches inside a Python program share: the settings, the log, and notices given once."""

    def __init__(self, framework: str, url: str | None, api_key: str | None, hard_stop: bool | None) -> None:
        settings = load_settings(url, api_key)
        self._settings = settings if hard_stop is None else settings._replace(hard_stop=hard_stop)
        self._framework = framework
        self._folder = Folder(os.getcwd())
        self._told: set[str] = set()

    def context(self, run_id: str) -> Context:
        return Context(self._settings, self._framework, run_id, self._folder.log)

    def tell(self, notice: str) -> None:
        if notice and notice not in self._told:
            self._told.add(notice)
            logging.getLogger("agenttherapy").warning(notice)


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
    ) -> None:
        self._process = InProcess("python", url, api_key, hard_stop)
        self._watch = Watch(self._process.context(run_id or new_id()))
        self._watch.prompt(task)
        self._lock = Lock()
        self._handover = ""

    def step(self, tool: str, arguments: object, output: object, *, ok: bool | None = None) -> str:
        """Records a finished call. Returns advice to put after its result, which is nearly always empty.

        Without `ok`, an exception or output that ends in an error counts as a failure. Under the hard stop this raises
        HardStop from the hand-over until `release`.
        """
        if isinstance(output, BaseException):
            ok, output = False, f"{type(output).__name__}: {output}"
        with self._lock:
            if self._handover:
                raise HardStop(self._handover)
            reaction = self._watch.step(Step(tool, arguments, ok, text_of(output), time.time()))
            self._process.tell(reaction.notice)
            if reaction.stop:
                self._handover = reaction.advice
                raise HardStop(self._handover)
        return f"\n\n{reaction.advice}" if reaction.advice else ""

    def finish(self) -> None:
        """Reports how advice went where the run ends without the problem being resolved."""
        with self._lock:
            self._watch.end_turn()

    def release(self) -> None:
        self._handover = ""
