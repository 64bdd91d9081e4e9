"""The form that asks for advice: on a new problem, or as a follow-up."""

import uuid
from itertools import takewhile
from typing import Any, Self

from django import forms

from agenttherapy.api import examples
from agenttherapy.web.forms import Form, text_area
from counselling.contract.parsing import parse
from counselling.contract.requests import CounselRequest

MOST_TIMES = 10


class TryForm(Form):
    task = forms.CharField(max_length=1000, label="The task, and what goes wrong", widget=text_area(2))
    action = forms.CharField(max_length=2000, required=False, label="The command or tool call")
    error = forms.CharField(max_length=2000, required=False, label="What it gave", widget=text_area(3))
    times = forms.IntegerField(min_value=1, max_value=MOST_TIMES, label="How many times")
    # The request's id, so that the same form sent twice gets the same answer.
    ask = forms.UUIDField(required=False, initial=uuid.uuid4, widget=forms.HiddenInput)
    follows = forms.UUIDField(required=False, widget=forms.HiddenInput)

    @classmethod
    def filled_from(cls, asked: dict[str, Any] | None, **initial: object) -> Self:
        return cls(initial=(_typed(asked) if asked else {"times": 1}) | initial)

    @property
    def is_the_example(self) -> bool:
        typed = {name: self.data.get(name) for name in ("task", "action", "error", "times")}
        example = {name: str(value) for name, value in _typed(examples.QUESTION).items()}
        return typed in (example, dict.fromkeys(typed)) and not self.data.get("follows")

    def renew(self) -> None:
        """For a form that is shown again: sending it then is a new request."""
        self.data["ask"] = str(uuid.uuid4())  # type: ignore[index]

    def as_request(self) -> CounselRequest:
        typed, own_id = self.cleaned_data, str(self.cleaned_data["ask"] or uuid.uuid4())
        attempt = {"action": typed["action"] or "the last step", "result_detail": typed["error"]}
        attempts = [attempt] * typed["times"] if typed["action"] or typed["error"] else []
        body = {"request_id": own_id, "task_summary": typed["task"], "attempts": attempts}
        if typed["follows"]:
            return parse(
                CounselRequest, body | {"previous_session_id": str(typed["follows"]), "previous_outcome": "still_stuck"}
            )
        # An episode of its own: a person who tries one example again is no agent in a loop.
        return parse(CounselRequest, body | {"episode_id": str(uuid.uuid5(uuid.UUID(own_id), "episode"))})


def _typed(asked: dict[str, Any]) -> dict[str, object]:
    latest = asked["attempts"][-1] if asked["attempts"] else {}
    times = len(list(takewhile(latest.__eq__, reversed(asked["attempts"]))))
    return {
        "task": asked["task_summary"],
        "action": latest.get("action", ""),
        "error": latest.get("result_detail", ""),
        "times": min(times, MOST_TIMES) or 1,
    }
