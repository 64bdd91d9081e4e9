"""Finding one's way in the portal: the menu, with how much is waiting behind each entry, and links to sessions."""

from typing import NamedTuple
from uuid import UUID

from django import template
from django.contrib.auth.models import User
from django.http import QueryDict
from django.urls import reverse

from accounts.services.staff import Role, role_of
from counselling.models import DeletionRequest
from counselling.services.handovers import inbox

register = template.Library()


class Entry(NamedTuple):
    title: str
    view: str
    waiting: int = 0


class Navigation(NamedTuple):
    is_operator: bool
    entries: list[Entry]


@register.simple_tag(name="staff_navigation")
def navigation_for(user: User) -> Navigation:
    entries = [
        Entry("Dashboard", "portal:dashboard"),
        Entry("Sessions", "portal:sessions"),
        Entry("Review queue", "portal:queue"),
    ]
    is_operator = role_of(user) is Role.OPERATOR
    if is_operator:
        undecided = DeletionRequest.objects.filter(status=DeletionRequest.Status.OPEN)
        entries += [
            Entry("Hand-overs", "portal:handovers", inbox.handovers(handled=False).count()),
            Entry("House playbooks", "portal:playbooks"),
            Entry("Comparison group", "portal:comparison_group"),
            Entry("Keys", "portal:keys"),
            Entry("Terms", "portal:terms"),
            Entry("Deletion requests", "portal:deletions", undecided.count()),
            Entry("Audit log", "portal:audit"),
        ]
    return Navigation(is_operator, entries)


@register.filter
@register.simple_tag(name="filtered_timeline_url")
def timeline_url(episode_id: UUID, number: int = 1, filters: QueryDict | None = None) -> str:
    """An episode's page, opened at its session with that number. It leads back to the list with those filters."""
    fragment = f"session-{number}" if number > 1 else None
    return reverse("portal:episode", args=[episode_id], query=filters, fragment=fragment)
