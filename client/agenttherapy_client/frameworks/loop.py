"""The watchdog for a loop of your own."""

import logging
import os
import time
from collections.abc import Callable
from subprocess import TimeoutExpired
from threading import Lock

from agenttherapy_client.errors import HardStop
from agenttherapy_client.reading.step import TIMED_OUT, Step, text_of
from agenttherapy_client.settings import load_settings, seconds_to_wait
from agenttherapy_client.watchdog.context import Context
from agenttherapy_client.watchdog.episode import new_id
from agenttherapy_client.watchdog.folder import Folder
from agenttherapy_client.watchdog.watch import SPEAKER, Reaction, Watch, wait_for_answer


class InProcess:
    """What watches inside a Python program share: the settings, the log, and what the person is told."""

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
        seconds_to_wait(settings.answer_wait)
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
        answer_wait: float | None = None,
    ) -> None:
        self._process = InProcess("python", url, api_key, hard_stop, second_opinion, answer_wait)
        self._watch = Watch(self._process.context(run_id or new_id()))
        self._watch.prompt(task)
        self._lock = Lock()
        self._stop: Reaction | None = None
        self._waited_out: Reaction | None = None

    def prompt(self, text: str) -> None:
        """Records a later message from the agent's user."""
        with self._lock:
            self._watch.prompt(text)

    def step(self, tool: str, arguments: object, output: object, *, ok: bool | None = None, seconds: float = 0) -> str:
        """Records a finished call. Returns advice to put after its result, which is nearly always empty.

        Without `ok`, an exception or output that ends in an error counts as a failure. Under the hard stop this raises
        HardStop from the hand-over until `release`, or until the service's operator answers.
        """
        ending = TIMED_OUT if isinstance(output, TimeoutExpired) else ""
        if isinstance(output, BaseException):
            ok, output = False, f"{type(output).__name__}: {output}"
        before = self._past_the_stop(self._stop)
        with self._lock:
            reaction = self._watch.step(Step(tool, arguments, ok, text_of(output), time.time(), seconds, ending))
            self._process.tell(reaction)
            if reaction.stop:
                self._stop = reaction
            else:
                reaction = self._watch.with_answers(reaction)
        after = self._past_the_stop(reaction if reaction.stop else None)
        return "".join(f"\n\n{words}" for words in (before, reaction.advice, after) if words)

    def answer(self, wait: float = 0) -> str:
        """The operator's answer, for an agent that takes no steps meanwhile; empty if none comes. It lifts the stop."""
        with self._lock:
            stop, context = self._stop, self._watch.context
            awaited = stop.handover_id if stop else "".join(self._watch.awaited[-1:])
            words = self._watch.answer_to(awaited) if wait <= 0 else ""
        if awaited and wait > 0:
            words = wait_for_answer(context, awaited, time.time() + wait, lambda: self._stop is stop)
        if words:
            with self._lock:
                self._watch.heard(awaited)
                self._stop = None if self._stop is stop else self._stop
        return words

    def finish(self, message: str = "") -> str:
        """Ends the turn. Returns text to send the agent back with after a false claim or an operator's answer."""
        with self._lock:
            reaction = self._watch.end_turn(message)
            reaction = reaction if self._stop else self._watch.with_answers(reaction)
            self._process.tell(reaction)
        return reaction.advice

    def release(self) -> None:
        with self._lock:
            self._stop = None
            self._watch.release()

    def _past_the_stop(self, stop: Reaction | None) -> str:
        """The answer that lifts it, after whatever is left of its wait."""
        if stop is None:
            return ""
        words = self.answer(0 if stop is self._waited_out else stop.wait_until - time.time())
        self._waited_out = stop
        if self._stop is stop:
            raise HardStop(stop.advice)
        return words
