"""The inbox of episodes that need a person, and the state of the webhook."""

from urllib.parse import urlsplit

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Count, F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from accounts.models import ApiKey
from agenttherapy.portal.access import StaffRequest
from agenttherapy.site.forms import Form
from agenttherapy.site.paging import page_of
from counselling.models import WebhookDelivery
from counselling.services.handovers import inbox, webhook_message, webhooks


class HandledForm(Form):
    """A range of ids, so that a hand-over that came after the page was drawn stays in the inbox."""

    first = forms.IntegerField(min_value=0)
    last = forms.IntegerField(min_value=0)


def index(request: StaffRequest) -> HttpResponse:
    handled = "handled" in request.GET
    page = page_of(inbox.groups(handled=handled), request.GET)
    page.rows = inbox.with_latest(page.rows)
    return render(request, "portal/handovers.html", {"page": page, "handled": handled, "webhook": _webhook()})


def group(request: StaffRequest, key_id: int, cause: str) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id)
    open_first = inbox.group(key, cause).order_by(F("handled_at").desc(nulls_first=True), "-pk")
    page = page_of(open_first.select_related("episode__key", "webhook"), request.GET)
    return render(request, "portal/handover_group.html", {"key": key, "page": page})


@require_POST
def mark_handled(request: StaffRequest, key_id: int, cause: str) -> HttpResponse:
    key, form = get_object_or_404(ApiKey, pk=key_id), HandledForm(request.POST)
    if not form.is_valid():
        raise BadRequest
    chosen = inbox.group(key, cause).filter(pk__gte=form.cleaned_data["first"], pk__lte=form.cleaned_data["last"])
    count = inbox.mark_handled(request.user, chosen, key)
    messages.success(request, f"Marked {count} hand-over{pluralize(count)} as handled.")
    if inbox.group(key, cause).filter(handled_at=None).exists():
        return redirect("portal:handover_group", key_id, cause)
    return redirect("portal:handovers")


@require_POST
def send_again(request: StaffRequest) -> HttpResponse:
    count = webhooks.send_again(request.user, WebhookDelivery.objects.all())
    messages.success(request, f"{count} webhook{pluralize(count)} will be sent again.")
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
