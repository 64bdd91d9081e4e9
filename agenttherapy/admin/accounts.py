"""Keys, terms and the audit log."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from accounts.models import Acceptance, ApiKey, AuditEntry, FormerKey, Installation, TermsVersion
from accounts.services import issuing, publishing
from agenttherapy.admin.base import Table, irreversible, site
from agenttherapy.portal.terms import DraftForm


@admin.register(ApiKey, site=site)
class KeyAdmin(Table):
    can_change = True
    columns = ["prefix", "name", "issued", "stateless", "last_used_at", "sessions_today", "refusals_today"]
    list_display = [*columns]
    list_filter = ["issued", "ask_only", "stateless", "last_used_at", "revoked_at"]
    search_fields = ["prefix", "name", "pseudonym"]
    readonly_fields = [*columns, "pseudonym", "framework", "ask_only", "created_at", "revoked_at"]
    fields = [*readonly_fields, "requests_per_minute", "sessions_per_day"]
    actions = ["revoke"]

    def save_model(self, request: Any, obj: ApiKey, form: Any, change: bool) -> None:
        issuing.set_limits(request.user, obj)

    @admin.action(description="Revoke the selected keys")
    @irreversible("A revoked key never works again.")
    def revoke(self, request: Any, keys: QuerySet[ApiKey]) -> None:
        with self.reporting(request, "The keys are revoked."):
            for key in keys.filter(revoked_at=None):
                issuing.revoke(request.user, key)


@admin.register(TermsVersion, site=site)
class TermsAdmin(Table):
    can_add = True
    form = DraftForm
    list_display = ["version", "effective_at", "created_at"]
    list_filter = ["effective_at"]
    search_fields = ["version", "summary", "text"]
    fields = ["version", "summary", "text", "effective_at"]
    readonly_fields = ["effective_at"]
    actions = ["publish_now", "accept_for_issued_keys"]

    def has_change_permission(self, request: HttpRequest, obj: TermsVersion | None = None) -> bool:
        return obj is None or obj.effective_at is None

    has_delete_permission = has_change_permission

    def save_model(self, request: Any, obj: TermsVersion, form: Any, change: bool) -> None:
        publishing.save_draft(request.user, obj)

    def delete_model(self, request: Any, obj: TermsVersion) -> None:
        publishing.discard_draft(request.user, obj)

    @admin.action(description="Publish the selected draft now")
    @irreversible("Published text never changes, and keys get no advice until they accept it.")
    def publish_now(self, request: Any, drafts: QuerySet[TermsVersion]) -> None:
        with self.reporting(request, "Published. Keys have to accept the new terms."):
            for draft in drafts.order_by("created_at"):
                publishing.publish(request.user, draft)

    @admin.action(description="Accept the selected terms for issued keys")
    def accept_for_issued_keys(self, request: Any, versions: QuerySet[TermsVersion]) -> None:
        with self.reporting(request, "Accepted for every issued key."):
            for version in versions:
                publishing.accept_for_issued_keys(request.user, version)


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
    list_filter = ["action", "staff", "created_at"]
    search_fields = ["subject", "staff__username"]


@admin.register(Installation, site=site)
class InstallationAdmin(Table):
    list_display = ["__str__", "created_at"]
    fields = ["created_at"]
