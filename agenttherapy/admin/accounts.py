"""Keys, terms and the audit log."""

from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from accounts.models import Acceptance, ApiKey, AuditEntry, ComparisonGroup, FormerKey, Installation, TermsVersion
from accounts.services import issuing, publishing
from agenttherapy.admin.base import EditedTable, Table, irreversible, site
from agenttherapy.portal.keys import LimitsForm
from agenttherapy.portal.terms import DraftForm


@admin.register(ApiKey, site=site)
class KeyAdmin(EditedTable):
    form = LimitsForm
    columns = ["prefix", "name", "status", "issued", "stateless", "last_used_at", "sessions_today", "refusals_today"]
    list_display = [*columns]
    list_filter = ["issued", "ask_only", "stateless", "last_used_at", "revoked_at"]
    search_fields = ["prefix", "name", "pseudonym"]
    readonly_fields = [*columns, "pseudonym", "framework", "ask_only", "created_at", "revoked_at"]
    fields = [*readonly_fields, "requests_per_minute", "sessions_per_day", "seen"]
    actions = ["revoke"]

    @admin.display(ordering="revoked_at")
    def status(self, key: ApiKey) -> str:
        return "Revoked" if key.revoked_at else "Live"

    def save_model(self, request: Any, obj: ApiKey, form: Any, change: bool) -> None:
        issuing.set_limits(request.user, obj)

    @admin.action(description="Revoke the selected keys")
    @irreversible("A revoked key never works again.")
    def revoke(self, request: Any, keys: QuerySet[ApiKey]) -> None:
        with self.reporting(request, "The keys are revoked."):
            for key in keys.filter(revoked_at=None):
                issuing.revoke(request.user, key)


@admin.register(TermsVersion, site=site)
class TermsAdmin(EditedTable):
    can_add = True
    form = DraftForm
    list_display = ["version", "effective_at", "withdrawn_at", "created_at"]
    list_filter = ["effective_at"]
    search_fields = ["version", "summary", "text"]
    fields = ["version", "summary", "text", "effective_at", "withdrawn_at"]
    readonly_fields = ["effective_at", "withdrawn_at"]
    actions = ["publish_now", "accept_for_issued_keys"]

    def get_fields(self, request: HttpRequest, obj: TermsVersion | None = None) -> Any:
        return [*self.fields, "seen"] if self.has_change_permission(request, obj) else self.fields

    def has_change_permission(self, request: HttpRequest, obj: TermsVersion | None = None) -> bool:
        return obj is None or obj.is_draft

    has_delete_permission = has_change_permission

    def save_model(self, request: Any, obj: TermsVersion, form: Any, change: bool) -> None:
        publishing.save_draft(request.user, obj)

    def delete_model(self, request: Any, obj: TermsVersion) -> None:
        publishing.discard_draft(request.user, obj)

    @admin.action(description="Publish the selected draft now")
    def publish_now(self, request: HttpRequest, drafts: QuerySet[TermsVersion]) -> HttpResponse | None:
        return self._in_the_portal(request, drafts, "portal:publish_terms")

    @admin.action(description="Accept the selected terms for issued keys")
    def accept_for_issued_keys(self, request: HttpRequest, versions: QuerySet[TermsVersion]) -> HttpResponse | None:
        return self._in_the_portal(request, versions, "portal:terms_version")

    def _in_the_portal(self, request: HttpRequest, selected: QuerySet[TermsVersion], view: str) -> HttpResponse | None:
        """Its page shows the text that is being agreed to."""
        if selected.count() == 1:
            return redirect(view, selected.get().pk)
        self.message_user(request, "Select one version.", messages.ERROR)
        return None


@admin.register(Acceptance, site=site)
class AcceptanceAdmin(Table):
    list_display = ["key", "terms", "accepted_by", "accepted_at", "model_provider"]
    list_filter = ["terms", "accepted_by", "accepted_at"]
    search_fields = ["key__prefix", "key__name"]


@admin.register(FormerKey, site=site)
class FormerKeyAdmin(Table):
    list_display = ["prefix", "key", "replaced_at"]
    search_fields = ["prefix"]


@admin.register(AuditEntry, site=site)
class AuditAdmin(Table):
    list_display = ["created_at", "staff", "action", "subject_kind", "subject", "count"]
    list_select_related = ["staff"]
    list_filter = ["action", "staff", "created_at"]
    search_fields = ["subject", "key__prefix", "staff__username"]


@admin.register(ComparisonGroup, site=site)
class ComparisonGroupAdmin(Table):
    list_display = ["created_at", "percent"]


@admin.register(Installation, site=site)
class InstallationAdmin(Table):
    list_display = ["__str__", "created_at"]
    fields = ["created_at"]
