from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from accounts.models.comparison_group import MOST_PERCENT
from accounts.services import comparison_group
from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.forms import Form, posted

CHANGES_SHOWN = 10


class ShareForm(Form):
    percent = forms.IntegerField(
        min_value=0,
        max_value=MOST_PERCENT,
        label="Share of runs that get no advice, in percent",
        help_text=f"0 switches it off, and {MOST_PERCENT} gives an answer soonest.",
    )


def edit(request: StaffRequest) -> HttpResponse:
    percent = comparison_group.percent()
    form = ShareForm(posted(request), initial={"percent": percent})
    if form.is_valid():
        chosen = form.cleaned_data["percent"]
        comparison_group.set_percent(request.user, chosen)
        messages.success(request, f"The comparison group is {f'on, at {chosen}% of runs' if chosen else 'off'}.")
        return redirect("portal:comparison_group")
    context = {"form": form, "percent": percent, "changes": comparison_group.history()[:CHANGES_SHOWN]}
    return render(request, "portal/comparison_group.html", context)
