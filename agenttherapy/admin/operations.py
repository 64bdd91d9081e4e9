"""Hand-overs, house playbooks, deletions and background work."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from agenttherapy.admin.base import EditedTable, Table, site
from agenttherapy.portal.playbooks import PlaybookForm
from counselling import models
from counselling.services.handovers import answers, webhooks
from counselling.services.house import authoring

SHOWN_TO_ANYONE = "Any key holder can be shown this advice, by sending one of its phrases. Put nothing secret in it."


@admin.register(models.Handover, site=site)
class HandoverAdmin(Table):
    list_display = ["created_at", "key__name", "episode__run_id", "reason", "urgency", "cause", "handled_at"]
    list_filter = ["reason", "urgency", "handled_at", "cause"]
    list_select_related = ["key", "episode"]
    search_fields = ["key__name", "episode__run_id", "question"]
    actions = ["mark_handled"]

    @admin.action(description="Close the selected hand-overs unanswered")
    def mark_handled(self, request: Any, handovers: QuerySet[models.Handover]) -> None:
        with self.reporting(request, "The hand-overs are closed."):
            answers.close(request.user, handovers)


@admin.register(models.WebhookDelivery, site=site)
class WebhookAdmin(Table):
    list_display = ["created_at", "handover", "status", "attempts", "last_result", "due_at"]
    list_filter = ["status", "created_at"]
    search_fields = ["id", "last_result"]
    ordering = ["-created_at"]
    actions = ["send_again"]

    @admin.action(description="Send the selected failed webhooks again")
    def send_again(self, request: Any, deliveries: QuerySet[models.WebhookDelivery]) -> None:
        with self.reporting(request, "Those that had failed will be sent again."):
            webhooks.send_again(request.user, deliveries)


@admin.register(models.HousePlaybook, site=site)
class PlaybookAdmin(EditedTable):
    can_add = can_delete = True
    form = PlaybookForm
    fieldsets = [(None, {"fields": [*PlaybookForm.Meta.fields, "seen"], "description": SHOWN_TO_ANYONE})]
    list_display = ["title", "slug", "cause", "active", "updated_at"]
    list_filter = ["active", "cause"]
    search_fields = ["title", "phrases", "plan"]

    def save_model(self, request: Any, obj: models.HousePlaybook, form: Any, change: bool) -> None:
        authoring.save(request.user, obj)

    def delete_model(self, request: Any, obj: models.HousePlaybook) -> None:
        authoring.delete(request.user, obj)


@admin.register(models.DeletionRequest, site=site)
class DeletionAdmin(Table):
    columns = ["reference", "kind", "status", "created_at", "answer_by", "closed_at"]
    list_display = [*columns]
    list_filter = ["status", "kind", "created_at"]
    search_fields = ["reference"]
    fields = [*columns, "decided_by", "scope", "ownership_check", "decline_reason", "counts", "decide"]

    def decide(self, request: models.DeletionRequest) -> str:
        return format_html('<a href="{}">Open in the portal</a>', reverse("portal:deletion", args=[request.pk]))


@admin.register(models.ErasureReceipt, site=site)
class ReceiptAdmin(Table):
    list_display = ["id", "key", "counts", "created_at"]
    list_filter = ["created_at"]
    search_fields = ["id", "key__prefix"]
    ordering = ["-created_at"]


@admin.register(models.RetentionSchedule, site=site)
class RetentionAdmin(Table):
    list_display = ["__str__", "finished_at", "episodes_purged", "due_at"]


@admin.register(models.ModelBudget, site=site)
class ModelBudgetAdmin(Table):
    list_display = ["day", "calls"]
    list_filter = ["day"]


@admin.register(models.WebhookAllowance, site=site)
class WebhookAllowanceAdmin(Table):
    list_display = ["hour", "name", "messages"]
    list_filter = ["hour"]


@admin.register(models.WebhookPause, site=site)
class WebhookPauseAdmin(Table):
    list_display = ["since", "until"]


@admin.register(models.HealthProbe, site=site)
class HealthProbeAdmin(Table):
    list_display = ["written_at"]
