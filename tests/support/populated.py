"""One of everything, all holding the same text, and the address of every staff page that shows it."""

from django.urls import reverse

from accounts.models import TermsVersion
from agenttherapy.admin import site
from agenttherapy.portal.urls import urlpatterns
from counselling.models import HousePlaybook, Session
from counselling.services.privacy import deletions
from counselling.services.review import reviews
from tests.support.api import ask
from tests.support.pages import failing


def populate(api, staff, text):
    """Returns the values that the portal's addresses take."""
    key = api.key(agent_name=f"the {text}")
    instructions = [{"text": text, "claimed_source": text}]
    asked = ask(task_summary=text, attempts=failing(text, text), conflicting_instructions=instructions)
    session_id = api.counsel(key, asked | {"concern": "person_at_risk"}).body["session_id"]
    api.report(key, session_id, "still_stuck")
    session = Session.objects.get(pk=session_id)
    reviews.record(staff, session, "wrong", text)
    unique = session.pk.hex
    return {
        "session_id": session.pk,
        "episode_id": session.episode_id,
        "key_id": session.key_id,
        "cause": session.cause,
        "handover_id": session.handover.public_id,
        "playbook_id": HousePlaybook.objects.create(slug=unique, title=text, phrases=text, summary=text, plan=text).pk,
        "terms_id": TermsVersion.objects.create(version=unique, summary=text, text=text).pk,
        "deletion_id": deletions.file_request("phrase", text, contact=text, explanation=text, address=unique).pk,
    }


def portal_addresses(values):
    return {
        route.name: reverse(f"portal:{route.name}", kwargs={name: values[name] for name in route.pattern.converters})
        for route in urlpatterns
        if route.name not in ("sign_in", "sign_out")
    }


def admin_addresses(*views):
    """Each model's list, and the given views of its latest row."""
    for model in site._registry:
        name = f"admin:{model._meta.app_label}_{model._meta.model_name}"
        yield reverse(f"{name}_changelist")
        if row := model.objects.last():
            yield from (reverse(f"{name}_{view}", args=[] if view == "add" else [row.pk]) for view in views)
