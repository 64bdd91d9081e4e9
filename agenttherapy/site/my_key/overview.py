"""The pages that a key holder reads. Opening or reloading one changes nothing."""

from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.models import ApiKey, TermsVersion
from accounts.services import terms
from agenttherapy.api import examples
from agenttherapy.site.my_key.advice_form import TryForm
from agenttherapy.site.my_key.holder import Holder, with_key_or_ticket
from agenttherapy.site.snippets import snippets
from agenttherapy.web import new_keys, tickets
from agenttherapy.web.paging import page_of
from counselling.contract.replies import Profile
from counselling.contract.vocabulary import Outcome
from counselling.services import key_holders
from counselling.services.privacy import export
from counselling.services.sessions import outcomes

EPISODES_PER_PAGE = 10


class Offer(NamedTuple):
    """Terms that the key has not accepted, or accepted before today's model provider was named."""

    terms: TermsVersion
    read: str
    changes: terms.Changes | None
    is_only_the_provider: bool


@with_key_or_ticket
def overview(holder: Holder) -> HttpResponse:
    if holder.request.method == "POST":
        return holder.go_on()
    news = tickets.in_address(holder.request)
    # Only we write tickets, and name in one only a session that its reader may see, even with an ask-only key.
    session = outcomes.find_session(holder.key, news.get("answered") or news.get("follows"))
    transcript = getattr(session, "transcript", None)
    form = None
    if session:
        form = TryForm.filled_from(transcript and transcript.request, follows=news.get("follows"))
        news |= {"session": session, "reply": transcript and transcript.answer}
    return show(holder, form, **news)


@with_key_or_ticket
def set_up(holder: Holder) -> HttpResponse:
    context = {
        "key": holder.key,
        "secret": holder.secret,
        "snippets": snippets(holder.secret),
        "made": tickets.in_address(holder.request).get("made"),
        "my_key": holder.address(),
    }
    return render(holder.request, "site/new_key.html", context)


def revoked(request: HttpRequest) -> HttpResponse:
    news = tickets.in_address(request)
    return render(request, "site/revoked.html", news) if "erased" in news else redirect("site:my_key")


def show(holder: Holder, form: TryForm | None = None, **news: Any) -> HttpResponse:
    key, profile = holder.key, key_holders.profile(holder.key)
    form = form or TryForm.filled_from(examples.QUESTION)
    context = {
        "holder": holder,
        "key": key,
        "secret": holder.secret,
        "profile": profile,
        "offers": _offers(key, profile),
        "handling": terms.data_handling(),
        "form": form,
        "outcomes": list(Outcome),
        "here": holder.address(),
        "set_up": holder.address("site:set_up"),
        "reserved": new_keys.reserve(holder.request),
    }
    if not key.ask_only:
        context["episodes"] = page_of(export.episodes(key), holder.request.GET, EPISODES_PER_PAGE)
    return render(holder.request, "site/my_key.html", news | context, status=form.http_status)


def _offers(key: ApiKey, profile: Profile) -> list[Offer]:
    named = {each.terms_version: each.model_provider for each in profile.accepted_terms}
    provider = terms.model_provider() if key.may_use_model_and_webhooks else None
    return [
        Offer(each, terms.fingerprint(each), terms.changes(each, key), each.version in named)
        for each in (terms.current(), terms.upcoming())
        if each and (each.version not in named or provider not in (None, named[each.version]))
    ]
