"""The pages that are only read: home and the terms."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from accounts.models import TermsVersion
from accounts.services import publishing, terms
from agenttherapy.api import examples
from agenttherapy.site.snippets import as_json


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    answer = examples.answer()
    context = {
        "url": settings.PUBLIC_URL,
        "question": as_json(examples.QUESTION),
        "answer": answer,
        "answer_json": as_json(answer.model_dump(mode="json")),
        "handling": terms.data_handling(),
    }
    return render(request, "site/home.html", context)


@require_safe
def terms_page(request: HttpRequest, version: str = "") -> HttpResponse:
    current = terms.current()
    ever_published = TermsVersion.objects.exclude(effective_at=None, withdrawn_at=None)
    shown = get_object_or_404(ever_published, version=version) if version else current
    context = {
        "terms": shown,
        "changes": terms.changes(shown),
        "current": current,
        "upcoming": terms.upcoming(),
        "versions": publishing.published().only("version", "effective_at"),
        "handling": terms.data_handling(),
    }
    return render(request, "site/terms.html", context)
