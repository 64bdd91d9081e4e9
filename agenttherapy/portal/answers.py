"""One hand-over, and answering it along with those that wait on the same obstacle."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import Count, Max, Min, Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from accounts.refusals import NotFound
from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.forms import Form, posted, text_area
from agenttherapy_client.redaction import redact
from counselling.contract.handovers import MAX_ANSWER, AnswerRequest
from counselling.models import Handover
from counselling.services.handovers import answers, inbox

OTHERS_SHOWN = 50


class Ids(forms.TypedMultipleChoiceField):
    def valid_value(self, value: str) -> bool:
        return len(value) < 19


class AnswerForm(Form):
    """It names the others by their ids, so that none that came after the page was drawn is answered unseen."""

    text = forms.CharField(
        label="Your answer",
        max_length=MAX_ANSWER,
        widget=text_area(4),
        help_text="The agent reads it as your advice, which grants no permission. Secrets and emails are redacted.",
    )
    to_others = forms.BooleanField(required=False)
    also = Ids(coerce=int, required=False)
    # The first and the last id of those that the page only counted.
    rest = forms.RegexField(r"^[0-9]{1,18}-[0-9]{1,18}$", required=False)

    def others_chosen(self, handover: Handover) -> QuerySet[Handover] | None:
        if not self.cleaned_data["to_others"]:
            return None
        chosen = Q(pk__in=self.cleaned_data["also"])
        if rest := self.cleaned_data["rest"]:
            chosen |= Q(pk__range=rest.split("-"), is_alike=True)
        return inbox.on_the_same_obstacle(handover).filter(chosen)


def show(request: StaffRequest, handover_id: UUID) -> HttpResponse:
    found, form = inbox.described(Handover.objects.filter(public_id=handover_id)), AnswerForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            _send(request, found.first(), form)
            return redirect("portal:handover", handover_id)
    handover = found.first()
    if not (handover or form.is_bound):
        raise Http404
    is_answerable = handover and not (handover.handled_at or handover.key.stateless)
    context = {"handover": handover, "form": form, "is_answerable": is_answerable}
    context |= _others(handover, form) if handover and is_answerable else {}
    return render(request, "portal/handover.html", context, status=form.http_status)


def _send(request: StaffRequest, handover: Handover | None, form: AnswerForm) -> None:
    text = form.cleaned_data["text"]
    if handover is None:
        raise NotFound("That hand-over has been deleted, so this answer was not sent.")
    if handover.answer == redact(text):
        messages.success(request, "That answer had been sent already.")
        return
    others = answers.answer(request.user, handover, AnswerRequest(text=text), form.others_chosen(handover)) - 1
    also = f", and so can {others:,} more" if others else ""
    messages.success(request, f"Answered. The agent can read it now{also}.")
    if form.cleaned_data["to_others"] and others < len(form.cleaned_data["also"]):
        messages.warning(request, "Some of those that you ticked were no longer waiting, and did not get it.")
    if handover.answer != text:
        messages.warning(request, "Part of it was redacted. Below is what the agent reads.")


def _others(handover: Handover, form: AnswerForm) -> dict[str, Any]:
    """Those that are alike come first, and are ticked. A form that comes back keeps its own ticks."""
    others = inbox.on_the_same_obstacle(handover).order_by("-is_alike", "pk")
    shown = list(others.select_related("key", "episode")[:OTHERS_SHOWN])
    ticked = form.cleaned_data.get("also", ()) if form.is_bound else [each.pk for each in shown if each.is_alike]
    unshown = others.filter(is_alike=True).exclude(pk__in=[each.pk for each in shown])
    rest = unshown.aggregate(size=Count("pk"), keys=Count("key", distinct=True), first=Min("pk"), last=Max("pk"))
    return {"others": shown, "ticked": ticked, "rest": rest, "left_out": others.count() - len(shown) - rest["size"]}
