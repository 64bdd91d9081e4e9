"""Keys as operators see them."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db.models import Case, Exists, F, IntegerField, OuterRef, Q, When
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.models import Acceptance, ApiKey
from accounts.refusals import Conflict
from accounts.services import issuing, terms
from accounts.services.keys import PREFIX_LENGTH
from agenttherapy.portal.access import StaffRequest
from agenttherapy.site.forms import ModelForm, posted
from agenttherapy.site.paging import page_of
from agenttherapy.site.signup import shown_once
from agenttherapy.streaming import download
from counselling.contract.fields import clean
from counselling.services import export, membership, pasted, staff_erasure
from counselling.services.lookups import holds
from counselling.services.privacy import receipts

LONGEST_SEARCH = 200
SHOWN = {"active": Q(revoked_at=None), "issued": Q(revoked_at=None, issued=True), "revoked": ~Q(revoked_at=None)}


class LimitsForm(ModelForm):
    class Meta:
        model = ApiKey
        fields = ["requests_per_minute", "sessions_per_day"]


class IssueForm(ModelForm):
    name = forms.CharField(max_length=100, help_text="You will see it on hand-overs, such as “nightly CI”.")
    accept_terms = forms.BooleanField(
        required=False, initial=True, label="Accept the terms for it", help_text="Otherwise its holder has to."
    )

    class Meta:
        model = ApiKey
        fields = ["name", "requests_per_minute", "sessions_per_day", "ask_only", "stateless"]
        labels = {"ask_only": "Ask-only"}
        help_texts = {
            "ask_only": "For a key that many agents share: none of them can read, export or delete the others' "
            "sessions, or rotate or revoke the key.",
            "stateless": "None of its text is stored, so its sessions and hand-overs show labels only.",
        }


def index(request: StaffRequest) -> HttpResponse:
    shown = request.GET["show"] if request.GET.get("show") in SHOWN else "active"
    today = timezone.localdate()
    rows = ApiKey.objects.filter(SHOWN[shown]).annotate(
        refused=Case(When(counted_day=today, then="counted_refusals"), default=0, output_field=IntegerField()),
        has_accepted=Exists(Acceptance.objects.filter(key=OuterRef("pk"), terms=terms.current())),
    )
    if query := _sought(request.GET.get("q", "")):
        rows = rows.filter(holds("name", query) | Q(prefix__icontains=query) | Q(pseudonym=query.lower()))
    starved_first = rows.order_by("-refused", F("last_used_at").desc(nulls_last=True), "-pk")
    context = {
        "page": page_of(starved_first, request.GET),
        "shown": shown,
        "tabs": list(SHOWN),
        "query": query,
        "issued_only": settings.MODEL_AND_WEBHOOKS_FOR == "issued",
    }
    return render(request, "portal/keys.html", context)


def issue(request: StaffRequest) -> HttpResponse:
    form = IssueForm(posted(request))
    if form.is_valid():
        secret = issuing.issue(request.user, form.instance, accept_terms=form.cleaned_data["accept_terms"])
        return render(request, "portal/new_key.html", shown_once(form.instance, secret))
    return render(request, "portal/issue_key.html", {"form": form, "usual": ApiKey()})


def show(request: StaffRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id)
    profile, form = membership.profile(key), LimitsForm(posted(request), instance=key)
    if form.is_valid():
        issuing.set_limits(request.user, key)
        messages.success(request, "The limits are saved.")
        return redirect("portal:key", key_id)
    return render(request, "portal/key.html", {"key": key, "profile": profile, "form": form})


@require_POST
def revoke(request: StaffRequest, key_id: int) -> HttpResponse:
    issuing.revoke(request.user, get_object_or_404(ApiKey, pk=key_id))
    messages.success(request, "The key is revoked.")
    return redirect("portal:key", key_id)


@require_POST
def replace(request: StaffRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id, revoked_at=None)
    # Reloading the page that shows the new key must not cut off the fleet that has just been given it.
    if request.GET.get("prefix") != key.prefix:
        raise Conflict("That key has been replaced already, and the new one still works. It cannot be shown again.")
    return render(request, "portal/new_key.html", shown_once(key, issuing.replace(request.user, key)))


@require_POST
def erase(request: StaffRequest, key_id: int) -> HttpResponse:
    receipt = staff_erasure.erase_key(request.user, get_object_or_404(ApiKey, pk=key_id))
    messages.success(request, f"The key's data is erased. {receipts.describe(receipt)}")
    return redirect("portal:key", key_id)


@require_POST
def export_data(request: StaffRequest, key_id: int) -> HttpResponseBase:
    key = get_object_or_404(ApiKey, pk=key_id)
    return download(export.export_issued(request.user, key), "application/json", f"key-{key.pk}.json")


def _sought(typed: str) -> str:
    """Of a whole key, only the start is stored."""
    key = pasted.key_in(typed)
    return key[:PREFIX_LENGTH] if key else pasted.unquoted(clean(typed))[:LONGEST_SEARCH]
