"""The inbox of hand-overs, and the state of the webhook."""

from urllib.parse import urlsplit
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count, F, QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from accounts.models import ApiKey
from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.forms import Form
from agenttherapy.web.paging import page_of
from counselling.models import Handover, WebhookDelivery
from counselling.services.handovers import answers, inbox, webhook_message, webhooks

URGENT_SHOWN = 10


class CloseForm(Form):
    """The last id, so that a hand-over that came after the page was drawn stays in the inbox."""

    last = forms.IntegerField(min_value=0)


def index(request: StaffRequest) -> HttpResponse:
    """Only so many urgent ones stand above the rest, so that a flood of them hides nothing. `?urgent` lists all."""
    handled, only_urgent = "handled" in request.GET, "urgent" in request.GET
    if only_urgent:
        urgent = page = page_of(inbox.urgent(handled=handled), request.GET)
    else:
        urgent = page_of(inbox.urgent(handled=handled), QueryDict(), URGENT_SHOWN)
        page = page_of(inbox.groups(handled=handled), request.GET)
    context = {
        "urgent": list(map(inbox.Entry, urgent.rows)),
        "more_urgent": not only_urgent and urgent.next,
        "others": [] if only_urgent else inbox.entries(page.rows, handled=handled),
        "page": page,
        "handled": handled,
        "webhook": _webhook(),
    }
    return render(request, "portal/handovers.html", context)


def group(request: StaffRequest, key_id: int, cause: str) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id)
    open_first = inbox.with_cause(key, cause).order_by(F("handled_at").desc(nulls_first=True), "-urgency", "-pk")
    page = page_of(inbox.described(open_first), request.GET)
    return render(request, "portal/handover_group.html", {"key": key, "page": page})


@require_POST
def close_one(request: StaffRequest, handover_id: UUID) -> HttpResponse:
    handover = get_object_or_404(Handover, public_id=handover_id)
    return _close(request, handover.key, Handover.objects.filter(pk=handover.pk))


@require_POST
def close_group(request: StaffRequest, key_id: int, cause: str) -> HttpResponse:
    key, form = get_object_or_404(ApiKey, pk=key_id), CloseForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    return _close(request, key, inbox.with_cause(key, cause).filter(urgency="", pk__lte=form.cleaned_data["last"]))


@require_POST
def send_again(request: StaffRequest) -> HttpResponse:
    count = webhooks.send_again(request.user, WebhookDelivery.objects.all())
    messages.success(request, f"{count} webhook{pluralize(count)} will be sent again.")
    return redirect("portal:handovers")


def _close(request: StaffRequest, key: ApiKey, chosen: QuerySet[Handover]) -> HttpResponse:
    count = answers.close(request.user, chosen, key)
    done = f"Closed {count} hand-over{pluralize(count)} without an answer."
    messages.success(request, done if count else "That was answered or closed already.")
    return redirect("portal:handovers")


def _webhook() -> dict[str, object] | None:
    if not settings.WEBHOOK_URL:
        return None
    return {
        "host": urlsplit(settings.WEBHOOK_URL).hostname,
        "secret": None if settings.WEBHOOK_SECRET else webhook_message.signing_secret(),
        "per_hour": settings.WEBHOOKS_PER_HOUR,
        "issued_only": settings.MODEL_AND_WEBHOOKS_FOR == "issued",
        "counts": dict(WebhookDelivery.objects.values_list("status").annotate(Count("status"))),
    }
