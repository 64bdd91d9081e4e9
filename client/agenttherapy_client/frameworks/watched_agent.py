"""One agent's watch, kept in memory, with its hard stop."""

import time
from threading import Lock
from typing import Any

from agenttherapy_client.errors import HardStop
from agenttherapy_client.frameworks.in_process import InProcess
from agenttherapy_client.reading.step import Step
from agenttherapy_client.watchdog.watch import SPEAKER, Reaction, Watch, wait_for_answer


class WatchedAgent:
    """It may be shared between threads. Its methods block while they ask the service."""

    def __init__(self, process: InProcess, run_id: str, project: str = "") -> None:
        self._process = process
        self._watch = Watch(process.context(run_id, project))
        self._lock = Lock()
        self._stop: Reaction | None = None
        self._waited_out: Reaction | None = None
        self._just_filed = ""
        self.noted: dict[str, Any] = {}
        """What an adapter keeps from one event to the next."""

    @property
    def handover(self) -> str:
        """Empty unless the hard stop holds."""
        return stop.advice if (stop := self._stop) else ""

    def prompt(self, text: str) -> None:
        """Records a message from the agent's user."""
        if not text.startswith(SPEAKER):
            with self._lock:
                self._watch.prompt(text)

    def record(self, step: Step) -> str:
        """The advice that follows a finished call. A stop takes effect in `go_on`."""
        with self._lock:
            if self._stop:
                return ""
            reaction = self._watch.step(step._replace(at=time.time()))
            self._process.tell(reaction)
            self._stop = reaction if reaction.stop else None
            self._just_filed = reaction.handover_id
            return reaction.advice

    def go_on(self) -> str:
        """What the operator has answered. Raises HardStop if a stop still holds after whatever is left of its wait."""
        with self._lock:
            just_filed, self._just_filed = self._just_filed, ""
            if (stop := self._stop) is None:
                return self._watch.with_answers(Reaction(handover_id=just_filed)).advice
        words = self.answer(0 if stop is self._waited_out else stop.wait_until - time.time())
        self._waited_out = stop
        if self._stop is stop:
            raise HardStop(stop.advice)
        return words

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
