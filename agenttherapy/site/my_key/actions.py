"""What a key holder does. Sending any of these forms a second time does nothing more."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.http import require_POST

from accounts.models import Acceptance
from accounts.refusals import Refusal, RequestIdReused
from accounts.services import keys, terms
from agenttherapy.site.my_key.advice_form import TryForm
from agenttherapy.site.my_key.holder import Holder, ask_for_key, posted_secret, with_key
from agenttherapy.site.my_key.overview import show
from agenttherapy.site.signup import TERMS_CHANGED
from agenttherapy.web import new_keys, tickets
from agenttherapy.web.downloads import download
from agenttherapy.web.forms import for_people
from counselling.contract.parsing import parse
from counselling.contract.replies import Answer
from counselling.contract.requests import OutcomeRequest
from counselling.services.privacy import erasure, export
from counselling.services.sessions import outcomes
from counselling.services.sessions.lifecycle import counsel

DELETED_ALREADY = "This key's data was deleted after that page was opened, so nothing more was deleted now."
SENT_ALREADY = "That form was sent once already, with other text. Send this one to ask again."


@with_key
def try_request(holder: Holder) -> HttpResponse:
    form, reply = TryForm(holder.request.POST), None
    if form.is_valid():
        with form.showing_refusals():
            try:
                reply = counsel(holder.key, form.as_request())
            except RequestIdReused:
                form.add_error(None, SENT_ALREADY)
    if isinstance(reply, Answer) and not holder.key.stateless:
        return holder.go_on("answer", answered=str(reply.session_id))
    # No other page could show what is stored nowhere. Reloading this one is a retry of the same request.
    form.renew()
    holder.key.refresh_from_db()
    session = outcomes.find_session(holder.key, str(reply.session_id)) if isinstance(reply, Answer) else None
    if session:
        form.data.pop("follows", None)  # type: ignore[attr-defined]
    return show(holder, form, reply=reply, session=session)


@with_key
def report(holder: Holder) -> HttpResponse:
    posted = holder.request.POST
    reported = parse(OutcomeRequest, {"outcome": posted.get("outcome")})
    recorded = outcomes.report_outcome(holder.key, posted.get("session", ""), reported)
    closed = " Its episode is closed." if recorded.episode_closed else ""
    return holder.go_on(notice=f"You have reported that session as {recorded.outcome.replace('_', ' ')}.{closed}")


@with_key
def accept(holder: Holder) -> HttpResponse:
    """Its buttons belong to the form that asks for advice, so that what was typed there comes back."""
    posted, news = holder.request.POST, {"warning": TERMS_CHANGED}
    for offered in filter(None, (terms.current(), terms.upcoming())):
        if posted.get("read") == terms.fingerprint(offered):
            terms.accept(holder.key, offered.version, Acceptance.By.DEVELOPER)
            news = {"notice": f"You have accepted version {offered} of the terms."}
    typed = TryForm(posted)
    return holder.go_on(**news) if typed.is_the_example else show(holder, TryForm(initial=posted.dict()), **news)


@with_key
def export_data(holder: Holder) -> HttpResponseBase:
    return download(export.export(holder.key), "application/json", "agent-therapy-data.json")


@with_key
def delete_data(holder: Holder) -> HttpResponse:
    if holder.request.POST.get("erasures", "0") != str(holder.key.erasures):
        return holder.go_on(warning=DELETED_ALREADY)
    erased = erasure.erase_own_data(holder.key).model_dump(mode="json")
    return holder.go_on(erased=erased, erased_at=f"{timezone.now():%H:%M}")


@require_POST
def rotate(request: HttpRequest) -> HttpResponse:
    """Not `with_key`: when the form is sent again, its key is the one that has just stopped."""
    try:
        secret = new_keys.make_once(request, lambda new: keys.rotate(keys.authenticate(posted_secret(request)), new))
    except Refusal as refusal:
        return ask_for_key(request, for_people(refusal), refusal.http_status)
    return redirect(tickets.address(request, "site:set_up", key=secret, made="rotated"))


@with_key
def revoke(holder: Holder) -> HttpResponse:
    erased = erasure.erase_own_data(holder.key, revoke=True).model_dump(mode="json")
    return redirect(tickets.address(holder.request, "site:revoked", erased=erased))


@require_POST
def close(request: HttpRequest) -> HttpResponse:
    response = redirect("site:my_key")
    tickets.forget(response)
    return response
