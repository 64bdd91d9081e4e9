"""Deciding deletion requests."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.forms import Form, text_area
from agenttherapy.web.paging import page_of
from counselling.models import DeletionRequest
from counselling.services.privacy import deletion_matches, deletions

Scope = DeletionRequest.Scope


class ApproveForm(Form):
    keys = forms.TypedMultipleChoiceField(coerce=int, error_messages={"required": "Tick the keys that are theirs."})
    requests = forms.TypedMultipleChoiceField(coerce=int, required=False)
    scope = forms.ChoiceField(label="What to erase", choices=Scope, initial=Scope.MATCHES, widget=forms.RadioSelect)
    ownership_check = forms.CharField(
        max_length=1000,
        label="How was ownership checked?",
        help_text="This is kept, so leave out their name and address.",
        widget=text_area(2),
    )

    def offer(self, preview: deletion_matches.Preview) -> None:
        fields: dict[str, Any] = self.fields
        fields["requests"].choices = [(other.pk, "") for other in preview.requests]
        fields["keys"].choices = [(match.key.pk, "") for match in preview.matches]
        fields["keys"].required = bool(preview.matches) and not self["requests"].data


class DeclineForm(Form):
    reason = forms.CharField(max_length=1000, help_text="Whoever has the reference can read it.", widget=text_area(2))


def index(request: StaffRequest) -> HttpResponse:
    closed = "closed" in request.GET
    rows = DeletionRequest.objects.filter(closed_at__isnull=not closed).order_by("-closed_at", "created_at")
    return render(request, "portal/deletions.html", {"page": page_of(rows, request.GET), "closed": closed})


def show(request: StaffRequest, deletion_id: int) -> HttpResponse:
    deletion = get_object_or_404(DeletionRequest.objects.select_related("decided_by"), pk=deletion_id)
    if deletion.status != DeletionRequest.Status.OPEN:
        if request.method == "POST":
            messages.warning(request, f"{deletions.DECIDED_ALREADY} This is how it stands.")
        return render(request, "portal/deletion.html", {"deletion": deletion})
    preview = deletion_matches.preview(deletion)
    approval = ApproveForm(request.POST if "approve" in request.POST else None)
    approval.offer(preview)
    refusal = DeclineForm(request.POST if "decline" in request.POST else None)
    if approval.is_valid():
        chosen = approval.cleaned_data
        deletions.approve(
            request.user, deletion, chosen["keys"], chosen["scope"], chosen["ownership_check"], chosen["requests"]
        )
        messages.success(request, "Approved. The erasure runs in the background.")
    elif refusal.is_valid():
        deletions.decline(request.user, deletion, refusal.cleaned_data["reason"])
        messages.success(request, "Declined. The requester's contact is dropped.")
    else:
        context = {"deletion": deletion, "preview": preview, "approval": approval, "refusal": refusal}
        return render(request, "portal/deletion.html", context | {"ticked": request.POST.getlist("keys")})
    return redirect("portal:deletion", deletion_id)
