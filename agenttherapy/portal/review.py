"""Anonymised sessions: search, the queue, an episode's timeline, and the export."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agenttherapy.portal.access import StaffRequest
from agenttherapy.portal.navigation import timeline_url
from agenttherapy.site.forms import Form, text_area
from agenttherapy.site.paging import Page, page_of
from agenttherapy.streaming import download
from counselling.contract.vocabulary import Cause, Confidence, CounsellorName, Outcome, State
from counselling.models import Handover, Review, Session
from counselling.models.choices import choices_of
from counselling.services import anonymised, reviews, staff_erasure
from counselling.services.privacy import receipts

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
    since = forms.DateField(required=False, label="From", widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", widget=forms.DateInput({"type": "date"}))

    def sessions(self) -> QuerySet[Session]:
        return reviews.find(self.cleaned_data) if self.is_valid() else Session.objects.none()


class ReviewForm(Form):
    verdict = forms.ChoiceField(choices=Review.Verdict.choices, widget=forms.RadioSelect)
    note = forms.CharField(
        max_length=2000, required=False, widget=text_area(2), help_text="It is part of the key holder's export."
    )


def sessions(request: StaffRequest) -> HttpResponse:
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
    session = get_object_or_404(anonymised.with_text(Session.answered.all()), pk=session_id)
    form = ReviewForm(request.POST, auto_id=f"s{session.number}_%s")
    if not form.is_valid():
        return _timeline(request, session.episode_id, {session.pk: form})
    reviews.record(request.user, session, **form.cleaned_data)
    messages.success(request, "Your verdict is saved.")
    return _go_to(reviews.next_in_queue(session) if "next" in request.POST else session)


def skip(request: StaffRequest, session_id: UUID) -> HttpResponse:
    return _go_to(reviews.next_in_queue(get_object_or_404(Session.answered, pk=session_id)))


@require_POST
def erase(request: StaffRequest, session_id: UUID) -> HttpResponse:
    receipt = staff_erasure.erase_session(request.user, get_object_or_404(Session.answered, pk=session_id))
    messages.success(request, f"The session is erased. {receipts.describe(receipt)}")
    return redirect("portal:sessions")


def _described(request: StaffRequest, found: QuerySet[Session]) -> Page:
    """The ids are found first, so that text is loaded for one page alone."""
    page = page_of(found.values_list("pk", flat=True), request.GET)
    shown = anonymised.with_text(Session.objects.filter(pk__in=page.rows).order_by("-created_at"))
    page.rows = list(map(anonymised.describe, shown))
    return page


def _timeline(request: StaffRequest, episode_id: UUID, posted: dict[UUID, ReviewForm]) -> HttpResponse:
    found = anonymised.with_text(Session.answered.filter(episode=episode_id)).prefetch_related("reports")
    queued = set(reviews.queue().filter(episode=episode_id).order_by().values_list("pk", flat=True))
    steps = []
    for session in found.order_by("number"):
        shown = anonymised.describe(session, request.user)
        form = posted.get(session.pk) or ReviewForm(initial=shown["review"], auto_id=f"s{session.number}_%s")
        reports = sorted(session.reports.all(), key=lambda report: report.created_at)
        steps.append({"session": shown, "reports": reports, "form": form, "is_queued": session.pk in queued})
    if not steps:
        raise Http404
    handovers = Handover.objects.filter(episode=episode_id).order_by("pk").values("reason", "urgency", "handled_at")
    return render(
        request, "portal/episode.html", {"steps": steps, "first": steps[0]["session"], "handovers": handovers}
    )


def _go_to(session: Session | None) -> HttpResponse:
    return redirect(timeline_url(session.episode_id, session.number) if session else "portal:queue")
