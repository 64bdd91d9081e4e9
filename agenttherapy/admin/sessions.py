"""Episodes and what hangs on them. Text is shown as reviewers see it, and none of it can be edited."""

from typing import Any
from uuid import UUID

from django.contrib import admin
from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.text import Truncator

from agenttherapy.admin.base import Table, irreversible, site
from agenttherapy.portal.navigation import timeline_url
from agenttherapy.site.snippets import as_json
from counselling.models import Episode, OutcomeReport, Review, Session, Transcript
from counselling.services.privacy import erasure
from counselling.services.review import anonymised, reviews

MOST_FOUND = 1000


class Anonymised(Table):
    """Searches as the portal does. `session_path` leads from this model to a session."""

    session_path = "session"
    search_fields = ["pk"]  # only turns the search box on
    search_help_text = f"Words, a session or episode id, or a pseudonym. Finds the latest {MOST_FOUND:,} sessions."

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Any], search_term: str) -> tuple[Any, bool]:
        if not search_term.strip():
            return queryset, False
        found = list(reviews.search(search_term).values_list("pk", flat=True)[:MOST_FOUND])
        return queryset.filter(**{f"{self.session_path}__in": found}), self.model is Episode


def _timeline(episode_id: UUID, number: int = 1) -> str:
    return format_html('<a href="{}">Open in the portal</a>', timeline_url(episode_id, number))


@admin.register(Episode, site=site)
class EpisodeAdmin(Anonymised):
    session_path = "sessions"
    columns = ["id", "pseudonym", "sessions_used", "created_at", "closed_at"]
    list_display = [*columns]
    list_filter = ["created_at", "closed_at"]
    fields = [*columns, "active_at", "timeline"]
    ordering = ["-created_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Episode]:
        return Episode.objects.prefetch_related("key")

    def pseudonym(self, episode: Episode) -> str:
        return episode.key.pseudonym

    def timeline(self, episode: Episode) -> str:
        return _timeline(episode.pk)


@admin.register(Session, site=site)
class SessionAdmin(Anonymised):
    session_path = "pk"
    list_display = ["created_at", "pseudonym", "state", "cause", "confidence", "playbook", "outcome"]
    list_filter = ["created_at", "state", "outcome", "confidence", "counsellor", "unmatched", "cause"]
    fields = ["id", "created_at", "pseudonym", "episode", *anonymised.LABELS, "timeline"]
    ordering = ["-created_at"]
    actions = ["erase"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        return Session.answered.prefetch_related("key")

    def pseudonym(self, session: Session) -> str:
        return session.key.pseudonym

    def timeline(self, session: Session) -> str:
        return _timeline(session.episode_id, session.number)

    @admin.action(description="Erase the selected sessions for good")
    @irreversible("A session is erased with its text, outcomes and review.")
    def erase(self, request: Any, sessions: QuerySet[Session]) -> None:
        with self.reporting(request, "The sessions are erased, each with a receipt."):
            for session in sessions:
                erasure.erase_session(request.user, session)


@admin.register(Transcript, site=site)
class TranscriptAdmin(Anonymised):
    list_display = ["created_at", "task"]
    list_filter = ["created_at"]
    ordering = ["-created_at"]
    fields = ["session", "masked_request", "masked_answer"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Transcript]:
        review = Prefetch("session__review", Review.objects.select_related("reviewer"))
        return Transcript.objects.prefetch_related("session__key", anonymised.requests_of("session__episode"), review)

    def task(self, transcript: Transcript) -> str:
        return Truncator(anonymised.describe(transcript.session)["request"]["task_summary"]).chars(120)

    @admin.display(description="Request")
    def masked_request(self, transcript: Transcript) -> str:
        return format_html("<pre>{}</pre>", as_json(anonymised.describe(transcript.session)["request"]))

    @admin.display(description="Answer")
    def masked_answer(self, transcript: Transcript) -> str:
        return format_html("<pre>{}</pre>", as_json(anonymised.describe(transcript.session)["answer"]))


@admin.register(OutcomeReport, site=site)
class OutcomeAdmin(Anonymised):
    list_display = ["created_at", "session_id", "outcome", "source", "episode_closed"]
    list_filter = ["outcome", "source", "created_at"]
    fields = ["session", "outcome", "source", "standing_outcome", "episode_closed", "created_at"]


@admin.register(Review, site=site)
class ReviewAdmin(Table):
    list_display = ["reviewed_at", "session_id", "verdict", "reviewer", "note"]
    list_filter = ["verdict", "reviewer", "reviewed_at"]
    search_fields = ["note"]
