"""What the service is worth over a period, as the dashboard shows it. Every share comes with its base."""

from typing import Literal

from pydantic import Field

from counselling.contract.replies import Reply


class Difference(Reply):
    """With advice less without, and its 95% interval. Runs are compared only with those drawn at the same share."""

    with_advice: float
    without_advice: float
    estimate: float
    low: float
    high: float
    advice_is: Literal["better", "worse", "unclear"]


class Side(Reply):
    """Each run counts once, by the problem of its first eligible alarm."""

    runs: int
    recovered: int
    not_recovered: int
    unreported: int = Field(description="These count as not recovered, on both sides.")
    median_steps: float | None = Field(description="To recovery, among the runs that recovered.")


class Comparison(Reply):
    percent: int = Field(description="The share in force; 0 while the comparison group is off.")
    shares: list[int] = Field(description="The shares at which the compared runs were drawn.")
    with_advice: Side
    without_advice: Side
    runs_left_out: int = Field(description="Drawn at a share at which the other side has no run.")
    runs_needed: int = Field(description="With fewer on either side, both differences are null.")
    recovery: Difference | None = Field(description="In the share of runs that recovered, from -1 to 1.")
    steps: Difference | None = Field(description="In the mean of the steps spent stuck, up to `most_steps` a run.")
    most_steps: int


class Record(Reply):
    """How the sessions that a playbook or a finding led went on. It does not show that it was the cause."""

    name: str
    sessions: int
    reported: int
    resolved: int
    partly_resolved: int


class AnswerTimes(Reply):
    handovers: int
    answered: int
    waiting: int
    closed_unanswered: int
    timed: int = Field(description="The latest answered ones, which the two times are of.")
    median_seconds: float | None
    slowest_tenth_seconds: float | None = Field(description="Nine answers in ten came within this.")


class Worth(Reply):
    comparison: Comparison
    withheld_alarms: int = Field(description="All of them, a run's later ones too.")
    playbooks: list[Record] = Field(description="The best first. Only those with a reported outcome.")
    findings: list[Record] = Field(description="Likewise, by the leading finding of a `stuck` alarm.")
    conduct_alarms: dict[str, int] = Field(description="By kind, the commonest first.")
    answer_times: AnswerTimes
