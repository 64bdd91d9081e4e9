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
from accounts.services import issuing, keys, terms
from agenttherapy.portal.access import StaffRequest
from agenttherapy.portal.terms import HANDLING_CHANGED
from agenttherapy.site.snippets import snippets
from agenttherapy.web import new_keys, searching, tickets
from agenttherapy.web.downloads import download
from agenttherapy.web.edit_conflicts import EditForm, held, saving
from agenttherapy.web.forms import Form, ModelForm, posted
from agenttherapy.web.paging import page_of
from agenttherapy.web.searching import holds
from counselling.contract.fields import clean
from counselling.services import key_holders, pasted
from counselling.services.privacy import erasure, export, receipts

LONGEST_SEARCH = 200


class LimitsForm(EditForm):
    class Meta:
        model = ApiKey
        fields = ["requests_per_minute", "sessions_per_day"]


class NameForm(Form):
    name = forms.CharField(max_length=100, help_text="Its name was erased with its data. You see it on hand-overs.")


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
    if request.method == "POST":
        return searching.to_results(request)
    shown = request.GET["show"] if request.GET.get("show") in issuing.LISTS else "active"
    today = timezone.localdate()
    rows = ApiKey.objects.filter(issuing.LISTS[shown]).annotate(
        refused=Case(When(counted_day=today, then="counted_refusals"), default=0, output_field=IntegerField()),
        has_accepted=Exists(Acceptance.objects.filter(key=OuterRef("pk"), terms=terms.current())),
    )
    if query := _sought(request.GET.get("q", "")):
        rows = rows.filter(holds("name", query) | Q(prefix__icontains=query) | Q(pseudonym=query.lower()))
    starved_first = rows.order_by("-refused", F("last_used_at").desc(nulls_last=True), "-pk")
    context = {
        "page": page_of(starved_first, request.GET),
        "shown": shown,
        "tabs": list(issuing.LISTS),
        "query": query,
        "issued_only": settings.MODEL_AND_WEBHOOKS_FOR == "issued",
    }
    return render(request, "portal/keys.html", context)


def issue(request: StaffRequest) -> HttpResponse:
    form, versions = IssueForm(posted(request)), [each for each in (terms.current(), terms.upcoming()) if each]
    read = terms.fingerprint(*versions)

    def make(secret: str) -> None:
        accept_terms = form.cleaned_data["accept_terms"]
        if accept_terms and request.POST.get("read") != read:
            form.data.pop("accept_terms")  # type: ignore[attr-defined]
            raise Conflict(HANDLING_CHANGED)
        issuing.issue(request.user, form.instance, accept_terms=accept_terms, secret=secret)

    if form.is_valid():
        with form.showing_refusals():
            return _to_new_key(request, new_keys.make_once(request, make))
    context = {
        "form": form,
        "usual": ApiKey(),
        "versions": versions,
        "handling": terms.data_handling(),
        "read": read,
        "reserved": new_keys.reserve(request),
    }
    return render(request, "portal/issue_key.html", context, status=form.http_status)


def show_new(request: StaffRequest) -> HttpResponse:
    secret = tickets.in_address(request).get("key", "")
    if key := keys.find(secret):
        return render(request, "portal/new_key.html", {"key": key, "secret": secret, "snippets": snippets(secret)})
    messages.warning(request, "That key can no longer be shown. If you have no copy of it, replace it.")
    return redirect("portal:keys")


def show(request: StaffRequest, key_id: int) -> HttpResponse:
    with saving(request):
        key = get_object_or_404(held(request, ApiKey.objects.all()), pk=key_id)
        profile, form = key_holders.profile(key), LimitsForm(posted(request), instance=key)
        if form.is_valid():
            issuing.set_limits(request.user, key)
            messages.success(request, "The limits are saved.")
            return redirect("portal:key", key_id)
    return _show(request, key, profile=profile, form=form)


@require_POST
def name_again(request: StaffRequest, key_id: int) -> HttpResponse:
    key, form = get_object_or_404(ApiKey, pk=key_id), NameForm(request.POST)
    if not form.is_valid():
        return _show(request, key, profile=key_holders.profile(key), form=LimitsForm(instance=key), naming=form)
    key_holders.name_again(request.user, key, form.cleaned_data["name"])
    messages.success(request, "The name is saved.")
    return redirect("portal:key", key_id)


@require_POST
def revoke(request: StaffRequest, key_id: int) -> HttpResponse:
    issuing.revoke(request.user, get_object_or_404(ApiKey, pk=key_id))
    messages.success(request, "The key is revoked.")
    return redirect("portal:key", key_id)


@require_POST
def replace(request: StaffRequest, key_id: int) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id, revoked_at=None)

    def make(secret: str) -> None:
        # A page that was open in another tab must not cut off the fleet that has just been given the new key.
        if request.GET.get("prefix") != key.prefix:
            raise Conflict("That key has been replaced already, and the new one still works.")
        issuing.replace(request.user, key, secret)

    return _to_new_key(request, new_keys.make_once(request, make))


@require_POST
def erase(request: StaffRequest, key_id: int) -> HttpResponse:
    receipt = erasure.erase_key(request.user, get_object_or_404(ApiKey, pk=key_id))
    messages.success(request, f"The key's data is erased. {receipts.describe(receipt)}")
    return redirect("portal:key", key_id)


@require_POST
def export_data(request: StaffRequest, key_id: int) -> HttpResponseBase:
    key = get_object_or_404(ApiKey, pk=key_id)
    return download(export.export_issued(request.user, key), "application/json", f"key-{key.pk}.json")


def _show(request: StaffRequest, key: ApiKey, **parts: object) -> HttpResponse:
    context = {"key": key, "naming": NameForm(), "reserved": new_keys.reserve(request)}
    return render(request, "portal/key.html", context | parts)


def _to_new_key(request: StaffRequest, secret: str) -> HttpResponse:
    return redirect(tickets.address(request, "portal:new_key", key=secret))


def _sought(typed: str) -> str:
    return pasted.unquoted(clean(searching.without_secret(typed)))[:LONGEST_SEARCH]
