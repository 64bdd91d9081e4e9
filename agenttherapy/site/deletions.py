"""Asking for a deletion without the key, and checking on it."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from agenttherapy.web.forms import Form, posted, text_area
from counselling.models import DeletionRequest
from counselling.services.privacy import deletions


class RequestForm(Form):
    kind = forms.ChoiceField(
        choices=DeletionRequest.Kind.choices,
        initial=DeletionRequest.Kind.SESSION,
        label="What can you tell us?",
        widget=forms.RadioSelect,
    )
    identifier = forms.CharField(
        max_length=300,
        label="The id, key start, name or phrase",
        help_text="A key's start is at_live_ and the next 6 characters.",
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    explanation = forms.CharField(
        max_length=2000,
        required=False,
        label="How can we tell that it is yours?",
        help_text="Such as when it was sent, and what the agent was working on.",
        widget=text_area(3),
    )
    contact = forms.CharField(
        max_length=200,
        required=False,
        label="How can we reach you?",
        help_text="The operator may have to ask you something. This is dropped when the request is closed.",
    )


def ask(request: HttpRequest) -> HttpResponse:
    form = RequestForm(posted(request))
    if form.is_valid():
        with form.showing_refusals():
            filed = deletions.file_request(**form.cleaned_data, address=request.META["REMOTE_ADDR"])
            return redirect(reverse("site:deletion_status", query={"reference": filed.reference}))
    return render(request, "site/deletion.html", {"form": form}, status=form.http_status)


def status(request: HttpRequest) -> HttpResponse:
    reference = request.GET.get("reference", "")
    found = deletions.find(reference)
    context = {"deletion": found, "unknown": bool(reference) and not found}
    return render(request, "site/deletion_status.html", context, status=404 if context["unknown"] else 200)
