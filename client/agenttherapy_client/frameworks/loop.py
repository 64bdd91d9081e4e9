"""The watchdog for a loop of your own."""

from collections.abc import Callable

from agenttherapy_client.frameworks.in_process import InProcess
from agenttherapy_client.frameworks.tool_results import step_of
from agenttherapy_client.frameworks.watched_agent import WatchedAgent
from agenttherapy_client.watchdog.episode import new_id


class Watchdog(WatchedAgent):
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
        super().__init__(InProcess("python", url, api_key, hard_stop, second_opinion, answer_wait), run_id or new_id())
        self.prompt(task)

    def step(self, tool: str, arguments: object, output: object, *, ok: bool | None = None, seconds: float = 0) -> str:
        """Records a finished call. Returns advice to put after its result, which is nearly always empty.

        Without `ok`, the output says whether the call failed. Under the hard stop this raises HardStop from the
        hand-over until `release`, or until the service's operator answers.
        """
        before = self.go_on() if self.handover else ""
        advice = self.record(step_of(tool, arguments, output, ok, seconds))
        return "".join(f"\n\n{words}" for words in (before, advice, self.go_on()) if words)
