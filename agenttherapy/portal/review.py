"""Anonymised sessions: search, the queue, an episode's timeline, and the export."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from agenttherapy.portal.access import StaffRequest
from agenttherapy.portal.navigation import timeline_url
from agenttherapy.web import searching
from agenttherapy.web.downloads import download
from agenttherapy.web.forms import Form, text_area
from agenttherapy.web.paging import Page, page_of
from agenttherapy_client.findings.finding import CONDUCT_KINDS, STUCK_KINDS
from counselling.contract.vocabulary import Cause, Confidence, CounsellorName, Outcome, State
from counselling.models import Review, Session
from counselling.models.choices import choices_of
from counselling.services.privacy import erasure, receipts
from counselling.services.review import anonymised, reviews

MOST_COUNTED = 1000


def _choice(*choices: tuple[str, object], label: str | None = None) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[("", "any"), *choices], required=False, label=label)


class FilterForm(Form):
    q = forms.CharField(max_length=200, required=False, label="Search", widget=forms.SearchInput)
    state = _choice(*choices_of(State))
    cause = _choice(*choices_of(Cause))
    outcome = _choice(*choices_of(Outcome), (reviews.NONE, "unreported"))
    confidence = _choice(*choices_of(Confidence))
    counsellor = _choice(*choices_of(CounsellorName))
    verdict = _choice(*((value, label.lower()) for value, label in Review.Verdict.choices), (reviews.NONE, "none yet"))
    flag = _choice(*((flag, flag) for flag in reviews.FLAGS), label="Only")
    playbook = forms.CharField(max_length=128, required=False)
    finding = _choice(*((kind, kind.replace("_", " ")) for kind in sorted(STUCK_KINDS + CONDUCT_KINDS)))
    since = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))

    def sessions(self) -> QuerySet[Session]:
        return reviews.find(self.cleaned_data) if self.is_valid() else Session.objects.none()


class ReviewForm(Form):
    """One session's part of an episode's form. It tells what was changed from what the page showed."""

    verdict = forms.ChoiceField(choices=Review.Verdict.choices, widget=forms.RadioSelect, show_hidden_initial=True)
    note = forms.CharField(
        max_length=2000,
        required=False,
        widget=text_area(2),
        show_hidden_initial=True,
        help_text="It is part of the key holder's export.",
    )
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    @property
    def was_edited(self) -> bool:
        return bool({"verdict", "note"} & set(self.changed_data))


def sessions(request: StaffRequest) -> HttpResponse:
    if request.method == "POST":
        return searching.to_results(request)
    form = FilterForm(request.GET)
    narrowed = set(form.changed_data) - {"q"}
    context = {"form": form, "narrowed": narrowed, "page": _described(request, form.sessions())}
    return render(request, "portal/sessions.html", context)


def export(request: StaffRequest) -> HttpResponseBase:
    form = FilterForm(request.GET)
    if not form.is_valid():
        return sessions(request)
    return download(anonymised.export(request.user, form.sessions()), "application/jsonl", "sessions.jsonl")


def queue(request: StaffRequest) -> HttpResponse:
    waiting = reviews.queue()[:MOST_COUNTED].count()
    context = {"page": _described(request, reviews.queue()), "waiting": waiting, "or_more": waiting == MOST_COUNTED}
    return render(request, "portal/queue.html", context)


def episode(request: StaffRequest, episode_id: UUID) -> HttpResponse:
    return _timeline(request, episode_id, {})


@require_POST
def review(request: StaffRequest, session_id: UUID) -> HttpResponse:
    """Saves every review on the page that was edited. Any that cannot be saved stays as it was typed."""
    lead = get_object_or_404(Session.answered, pk=session_id)
    found = {str(each.number): each for each in anonymised.with_text(Session.answered.filter(episode=lead.episode_id))}
    pressed = found.get(request.POST.get("next") or request.POST.get("save") or "", lead)
    unsaved = {}
    for session in found.values():
        form = _review_form(session, lead, request.POST)
        if form.was_edited or (session == pressed and not hasattr(session, "review")):
            if form.is_valid():
                with form.showing_refusals():
                    reviews.record(request.user, session, **form.cleaned_data)
                    messages.success(request, f"Your verdict on session {session.number} is saved.")
            if form.errors:
                unsaved[session.pk] = form
    if unsaved:
        return _timeline(request, lead.episode_id, unsaved, lead)
    return _go_to(request, reviews.next_in_queue(pressed) if "next" in request.POST else pressed)


def skip(request: StaffRequest, session_id: UUID) -> HttpResponse:
    return _go_to(request, reviews.next_in_queue(get_object_or_404(Session.answered, pk=session_id)))


@require_POST
def erase(request: StaffRequest, session_id: UUID) -> HttpResponse:
    receipt = erasure.erase_session(request.user, get_object_or_404(Session.answered, pk=session_id))
    messages.success(request, f"The session is erased. {receipts.describe(receipt)}")
    return redirect(reverse("portal:sessions", query=request.GET))


def _described(request: StaffRequest, found: QuerySet[Session]) -> Page:
    """The ids are found first, so that text is loaded for one page alone."""
    page = page_of(found.values_list("pk", flat=True), request.GET)
    shown = anonymised.with_text(Session.objects.filter(pk__in=page.rows).order_by("-created_at"))
    page.rows = list(map(anonymised.describe, shown))
    return page


def _review_form(session: Session, lead: Session, data: QueryDict | None = None, **initial: object) -> ReviewForm:
    """The fields of the session that the form is sent to have bare names."""
    prefix = None if session == lead else f"session{session.number}"
    return ReviewForm(data, initial=initial, prefix=prefix, use_required_attribute=False)


def _timeline(
    request: StaffRequest, episode_id: UUID, unsaved: dict[UUID, ReviewForm], lead: Session | None = None
) -> HttpResponse:
    found = anonymised.with_text(Session.answered.filter(episode=episode_id)).prefetch_related("reports")
    queued = set(reviews.queue().filter(episode=episode_id).order_by().values_list("pk", flat=True))
    steps = []
    for session in found.order_by("number"):
        shown = anonymised.describe(session, request.user)
        lead, seen = lead or session, reviews.revision(getattr(session, "review", None))
        if form := unsaved.get(session.pk):
            form.data[form.add_prefix("seen")] = seen  # type: ignore[index]
        else:
            form = _review_form(session, lead, seen=seen, **shown["review"] or {})
        reports = sorted(session.reports.all(), key=lambda report: report.created_at)
        steps.append({"session": shown, "reports": reports, "form": form, "is_queued": session.pk in queued})
    if not steps:
        raise Http404
    assert lead
    handovers = anonymised.handovers_of(lead)
    context = {"steps": steps, "lead": lead, "first": steps[0]["session"], "handovers": handovers}
    return render(request, "portal/episode.html", context)


def _go_to(request: StaffRequest, session: Session | None) -> HttpResponse:
    return redirect(timeline_url(session.episode_id, session.number, request.GET) if session else "portal:queue")
