"""Getting a key."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts.database import writing
from accounts.models import Acceptance
from accounts.refusals import TermsOutdated
from accounts.services import keys, terms
from agenttherapy.web import new_keys, tickets
from agenttherapy.web.forms import Form, posted

TERMS_CHANGED = "The terms or their data handling changed while you were reading. Read these, and accept if you agree."


class SignUpForm(Form):
    name = forms.CharField(
        max_length=100, required=False, help_text="For your own records. The operator sees it on hand-overs."
    )
    stateless = forms.BooleanField(
        required=False,
        label="Make it stateless",
        help_text="None of your requests or their answers is stored, so you cannot read them here later.",
    )
    agree = forms.BooleanField(
        label="I have read the terms and accept them", error_messages={"required": "A key needs the terms accepted."}
    )


def get_key(request: HttpRequest) -> HttpResponse:
    form, current = SignUpForm(posted(request)), terms.current()
    read = terms.fingerprint(current)

    def make(secret: str) -> None:
        if request.POST.get("read") != read:
            raise TermsOutdated(TERMS_CHANGED)
        name, stateless = form.cleaned_data["name"], form.cleaned_data["stateless"]
        address = request.META["REMOTE_ADDR"]
        with writing():
            key, _ = keys.register(name, stateless=stateless, framework="", address=address, secret=secret)
            terms.accept(key, current.version, Acceptance.By.DEVELOPER)

    if form.is_valid():
        with form.showing_refusals():
            return redirect(tickets.address(request, "site:set_up", key=new_keys.make_once(request, make), made="new"))
    has_changed = form.is_bound and request.POST.get("read") != read
    if has_changed:
        form.data.pop("agree", None)  # type: ignore[attr-defined]
    context = {
        "form": form,
        "terms": current,
        "changes": terms.changes(current) if has_changed and request.POST.get("version") != current.version else None,
        "handling": terms.data_handling(),
        "open": settings.REGISTRATION_OPEN,
        "read": read,
        "reserved": new_keys.reserve(request),
    }
    return render(request, "site/get_key.html", context, status=form.http_status)
