from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from accounts.models import ApiKey, AuditEntry
from agenttherapy.portal.access import StaffRequest
from agenttherapy.web.paging import page_of


def index(request: StaffRequest, key_id: int | None = None) -> HttpResponse:
    key = get_object_or_404(ApiKey, pk=key_id) if key_id else None
    entries = AuditEntry.objects.select_related("staff", "key").order_by("-pk")
    page = page_of(entries.filter(key=key) if key else entries, request.GET)
    return render(request, "portal/audit.html", {"page": page, "key": key})
