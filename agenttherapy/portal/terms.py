"""Drafting, comparing, publishing and withdrawing terms."""

from datetime import UTC, datetime, time

from django import forms
from django.contrib import messages
from django.db.models import Count, F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.models import TermsVersion
from accounts.services import publishing, terms
from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.edit_conflicts import EditForm, held, saving
from agenttherapy.web.forms import Form, posted, text_area
from counselling.contract.fields import clean

NO_LONGER_A_DRAFT = "Someone published or discarded that draft while you were editing. Save your text as a new draft."
HANDLING_CHANGED = "The terms or their data handling changed after you opened that page. Read them again."


class DraftForm(EditForm):
    summary = forms.CharField(max_length=1000, widget=text_area(4), help_text="Agents often read only this.")
    text = forms.CharField(
        max_length=30_000,
        widget=text_area(22),
        help_text="Plain text. Blank lines part paragraphs, and a short one with no full stop is a heading.",
    )

    class Meta:
        model = TermsVersion
        fields = ["version", "summary", "text"]
        help_texts = {"version": "What agents name when they accept, such as a date."}


class PublishForm(Form):
    date = forms.DateField(
        required=False,
        label="Takes effect on",
        help_text="At 00:00 UTC; until then keys can accept early. Leave it empty to publish now.",
        widget=forms.DateInput({"type": "date"}),
    )
    accept_for_issued = forms.BooleanField(
        required=False, label="Accept for the keys that operators issued", help_text="Then no fleet is cut off."
    )

    def moment(self) -> datetime | None:
        day = self.cleaned_data["date"]
        return datetime.combine(day, time.min, UTC) if day else None


def index(request: StaffRequest) -> HttpResponse:
    versions = TermsVersion.objects.annotate(accepted=Count("acceptances")).defer("text")
    context = {"versions": versions.order_by(F("effective_at").desc(nulls_first=True), "-pk"), **_standing()}
    return render(request, "portal/terms.html", context)


def edit(request: StaffRequest, terms_id: int | None = None) -> HttpResponse:
    with saving(request):
        found = held(request, TermsVersion.objects.filter(pk=terms_id)).first() if terms_id else None
        draft = found if found and found.is_draft else None
        is_gone = terms_id is not None and draft is None
        if is_gone and request.method != "POST":
            return redirect("portal:terms_version", terms_id)
        form = DraftForm(posted(request), instance=draft, initial=None if draft else _starting_text(request))
        if is_gone:
            form.add_error(None, NO_LONGER_A_DRAFT)
        if form.is_valid():
            with form.showing_refusals():
                publishing.save_draft(request.user, form.instance)
                return redirect("portal:terms_version", form.instance.pk)
    context = {"form": form, "draft": draft}
    return render(request, "portal/terms_draft.html", context, status=409 if is_gone else form.http_status)


def show(request: StaffRequest, terms_id: int) -> HttpResponse:
    return _show(request, get_object_or_404(TermsVersion, pk=terms_id), PublishForm())


def publish(request: StaffRequest, terms_id: int) -> HttpResponse:
    """Asks first, showing what will be published and when. Only that very text is published."""
    version, form = get_object_or_404(TermsVersion, pk=terms_id), PublishForm(request.GET)
    if not version.is_draft:
        messages.warning(request, f"Version {version} has been published already.")
        return redirect("portal:terms_version", version.pk)
    if form.is_valid():
        with form.showing_refusals():
            publishing.require_free_date(form.moment())
    if form.errors:
        return _show(request, version, form)
    if request.method == "POST":
        with form.showing_refusals():
            for_issued, read = form.cleaned_data["accept_for_issued"], request.POST.get("read", "")
            publishing.publish(request.user, version, form.moment(), read=read, accept_for_issued=for_issued)
            messages.success(request, f"Version {version} is published.")
            return redirect("portal:terms_version", version.pk)
    context = _about(version) | {"form": form, "read": publishing.publishing_fingerprint(version)}
    return render(request, "portal/terms_publish.html", context, status=form.http_status)


@require_POST
def withdraw(request: StaffRequest, terms_id: int) -> HttpResponse:
    publishing.withdraw(request.user, get_object_or_404(TermsVersion, pk=terms_id))
    messages.success(request, "It is withdrawn, and will not take effect.")
    return redirect("portal:terms_version", terms_id)


@require_POST
def accept_for_issued(request: StaffRequest, terms_id: int) -> HttpResponse:
    version = get_object_or_404(TermsVersion, pk=terms_id)
    if request.POST.get("read") == terms.fingerprint(version):
        count = publishing.accept_for_issued_keys(request.user, version)
        messages.success(request, f"Accepted for {count} issued key{pluralize(count)}.")
    else:
        messages.warning(request, HANDLING_CHANGED)
    return redirect("portal:terms_version", terms_id)


@require_POST
def discard(request: StaffRequest, terms_id: int) -> HttpResponse:
    publishing.discard_draft(request.user, get_object_or_404(TermsVersion, pk=terms_id))
    messages.success(request, "The draft is discarded.")
    return redirect("portal:terms")


def _starting_text(request: StaffRequest) -> dict[str, str]:
    """That of the terms in force, unless the link names another version."""
    named = TermsVersion.objects.filter(version=clean(request.GET.get("from", ""))).first()
    source = named or terms.current()
    return {"version": timezone.localdate().isoformat(), "summary": source.summary, "text": source.text}


def _show(request: StaffRequest, version: TermsVersion, form: PublishForm) -> HttpResponse:
    context = _about(version) | {"form": form, "read": terms.fingerprint(version)}
    return render(request, "portal/terms_version.html", context, status=form.http_status)


def _about(version: TermsVersion) -> dict[str, object]:
    return {
        "version": version,
        "changes": terms.changes(version),
        "handling": terms.data_handling(),
        "to_accept": publishing.keys_yet_to_accept(version),
        "to_accept_for": publishing.issued_keys_to_accept_for(version).count(),
        **_standing(),
    }


def _standing() -> dict[str, TermsVersion | None]:
    return {"current": terms.current(), "upcoming": terms.upcoming()}
