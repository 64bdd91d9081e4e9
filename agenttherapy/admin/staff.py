"""Staff accounts, their tokens and lock-outs. A role is a group; Django's own permissions play no part."""

from typing import Any

from axes.models import AccessAttempt
from django import forms
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from accounts.models import OperatorToken, ProviderIdentity
from accounts.refusals import Conflict
from accounts.services import audit, identities, staff, tokens
from agenttherapy.admin.base import Table, irreversible, site
from agenttherapy.web.edit_conflicts import saving

apps.get_app_config("axes").verbose_name = "Lock-outs"


@admin.register(User, site=site)
class StaffAdmin(Table, UserAdmin):  # type: ignore[type-arg]
    """An account is made inactive and never deleted, as the audit log refers to it."""

    can_add = can_change = True
    list_display = ["username", "roles", "is_active", "last_login"]
    list_filter = ["groups", "is_active"]
    search_fields = ["username"]
    fieldsets = [(None, {"fields": ["username", "new_password", "groups", "is_active", "last_login"]})]
    add_fieldsets = ((None, {"fields": ["username", "password1", "password2", "groups"]}),)
    filter_horizontal = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[User]:
        return User.objects.order_by("username").prefetch_related("groups")

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        """Operators cannot demote themselves, so one is always left. A sign-in provider sets its people's roles."""
        fixed = ["groups", "is_active"] if obj == request.user else ["groups"] * identities.is_from_provider(obj)
        return ["new_password", "last_login", *fixed]

    @admin.display(description="Password")
    def new_password(self, user: User) -> str:
        if identities.is_from_provider(user):
            return "None: this account uses single sign-on."
        return format_html('<a href="{}">Set a new one</a>', reverse("admin:auth_user_password_change", args=[user.pk]))

    def roles(self, user: User) -> str:
        return ", ".join(group.name for group in user.groups.all())

    def formfield_for_manytomany(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        roles = {"label": "Role", "help_text": "Reviewers see anonymised sessions. Operators can do everything."}
        return db_field.formfield(widget=forms.CheckboxSelectMultiple, **roles)

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with saving(request):
            return super().add_view(request, *args, **kwargs)

    def user_change_password(self, request: HttpRequest, id: str, form_url: str = "") -> HttpResponse:  # noqa: A002
        """This form can also disable a password, which would lock out an operator who used it on their own."""
        account = self.get_object(request, id)
        if identities.is_from_provider(account):
            raise Conflict("This account uses single sign-on. A password would let it in without the provider's word.")
        if account == request.user:
            return redirect("portal:password")
        return super().user_change_password(request, id, form_url)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        """Django hands this on to the two methods below."""
        return form

    def log_addition(self, request: Any, obj: User, message: Any) -> Any:
        audit.record(request.user, audit.Action.ADDED, obj)
        staff.record_role(request.user, obj)

    def log_change(self, request: Any, obj: User, message: Any) -> Any:
        form, action = message, audit.Action
        if "password1" in form.fields:
            audit.record(
                request.user, action.PASSWORD_RESET if obj.has_usable_password() else action.PASSWORD_DISABLED, obj
            )
        if "username" in form.changed_data:
            audit.record_renaming(request.user, obj, form.initial["username"])
        if "groups" in form.changed_data:
            staff.record_role(request.user, obj)
        if "is_active" in form.changed_data:
            audit.record(request.user, action.SWITCHED_ON if obj.is_active else action.SWITCHED_OFF, obj)
        if {"groups", "is_active"} & set(form.changed_data):
            staff.sign_out_everywhere(obj)
        if not obj.is_active:
            tokens.revoke(request.user, tokens.held_by(obj))


@admin.register(OperatorToken, site=site)
class TokenAdmin(Table):
    columns = ["prefix", "account", "created_at", "last_used_at", "revoked_at"]
    list_display = [*columns]
    fields = [*columns]
    list_filter = ["revoked_at"]
    search_fields = ["prefix", "account__username"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected tokens")
    @irreversible("A revoked token never works again.")
    def revoke(self, request: Any, chosen: QuerySet[OperatorToken]) -> None:
        with self.reporting(request, "The tokens are revoked."):
            tokens.revoke(request.user, chosen)


@admin.register(ProviderIdentity, site=site)
class IdentityAdmin(Table):
    list_display = ["account", "issuer", "subject"]
    search_fields = ["account__username", "subject"]


@admin.register(Group, site=site)
class RoleAdmin(Table):
    fields = ["name"]


@admin.register(AccessAttempt, site=site)
class FailedSignInAdmin(Table):
    """Deleting one lifts its lock-out."""

    can_delete = True
    columns = ["attempt_time", "username", "ip_address", "failures_since_start"]
    list_display = [*columns]
    fields = [*columns]
    search_fields = ["username", "ip_address"]

    def log_deletions(self, request: Any, queryset: QuerySet[Any]) -> Any:
        for attempt in queryset:
            # A name that is no account's is whatever a stranger typed, and stays out of the log.
            audit.record(request.user, audit.Action.UNLOCKED, User.objects.filter(username=attempt.username).first())
