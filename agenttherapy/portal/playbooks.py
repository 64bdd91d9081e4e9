"""Writing house playbooks."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.edit_conflicts import EditForm, held, saving
from agenttherapy.web.forms import posted, text_area
from counselling.contract.fields import clean
from counselling.models import Handover, HousePlaybook, Transcript
from counselling.services.house import authoring, drafts
from counselling.services.pasted import as_uuid

DELETED_MEANWHILE = "Someone deleted this playbook while you were editing. Save your text as a new one, if you need it."


class PlaybookForm(EditForm):
    class Meta:
        model = HousePlaybook
        fields = ["title", "phrases", "cause", *authoring.ADVICE_FIELDS, "escalate_now", "active"]
        labels = {
            "phrases": "Phrases to match",
            "summary": "What is going on",
            "checks": "Check first",
            "second_plan": "Plan for a second session",
            "condition": "When to hand over",
            "question": "What to ask a person",
            "escalate_now": "Hand over to a person at once",
            "active": "In use",
        }
        help_texts = {
            "title": "The playbook's id is made from it, and key holders see that id in their export.",
            "phrases": "One to a line, in plain text. Any one of them is a match, except in a step that succeeded. "
            "Case and spacing are ignored. Leave out numbers and names that vary.",
            "checks": "Up to 3, one to a line. Empty: the built-in checks.",
            "plan": "Up to 5 steps, one to a line. Put commands between `backticks`.",
            "second_plan": "For when the first did not work. Empty: the built-in plan.",
        }
        widgets = {
            "phrases": text_area(3, placeholder="signing queue full"),
            "summary": text_area(2, placeholder="The release signer takes two jobs at a time."),
            "checks": text_area(2),
            "plan": text_area(4, placeholder="Use the staging signer: `release sign --staging`."),
            "second_plan": text_area(2),
            "condition": text_area(2),
            "question": text_area(2),
        }

    def clean(self) -> dict[str, Any]:
        self.cleaned_data = authoring.tidied(self.cleaned_data)
        problems = list(authoring.problems(self.cleaned_data))
        super().clean()
        for field, problem in problems:
            self.add_error(field, problem)
        return self.cleaned_data


def index(request: StaffRequest) -> HttpResponse:
    return render(request, "portal/playbooks.html", {"playbooks": authoring.with_use()})


def edit(request: StaffRequest, playbook_id: int | None = None) -> HttpResponse:
    with saving(request):
        playbook = held(request, HousePlaybook.objects.filter(pk=playbook_id)).first() if playbook_id else None
        form = _form(request, playbook)
        if playbook_id and not playbook:
            if request.method != "POST":
                raise Http404
            messages.warning(request, DELETED_MEANWHILE)
        elif form.is_valid():
            authoring.save(request.user, form.instance)
            messages.success(request, "Saved. It applies from the next request." if form.instance.active else "Saved.")
            return redirect("portal:playbooks")
    phrases = authoring.tidied({"phrases": clean(form["phrases"].value() or "")})["phrases"]
    preview = authoring.preview(phrases) if phrases and "phrases" not in form.errors else None
    return render(request, "portal/playbook.html", {"form": form, "playbook": playbook, "preview": preview})


@require_POST
def delete(request: StaffRequest, playbook_id: int) -> HttpResponse:
    authoring.delete(request.user, get_object_or_404(HousePlaybook, pk=playbook_id))
    messages.success(request, "The playbook is deleted.")
    return redirect("portal:playbooks")


def _form(request: StaffRequest, playbook: HousePlaybook | None) -> PlaybookForm:
    if "preview" in request.POST:
        # Unbound, so that looking at the matches does not scold for advice that is not written yet.
        return PlaybookForm(instance=playbook, initial={"active": False, "escalate_now": False} | request.POST.dict())
    return PlaybookForm(posted(request), instance=playbook, initial=_from_answer(request) or _from_session(request))


def _from_answer(request: StaffRequest) -> dict[str, str]:
    handover_id = as_uuid(request.GET.get("handover", ""))
    handover = Handover.objects.filter(public_id=handover_id).exclude(answer="").first() if handover_id else None
    return drafts.from_answer(handover) if handover else {}


def _from_session(request: StaffRequest) -> dict[str, str]:
    """A new playbook may start from a session's failure."""
    session_id = as_uuid(request.GET.get("session", ""))
    found = Transcript.objects.select_related("session").filter(pk=session_id).first() if session_id else None
    return {"phrases": found.failure_line.strip("…"), "cause": found.session.cause} if found else {}
