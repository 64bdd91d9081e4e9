"""The site, and the rules that hold for every model in it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest, PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts.refusals import Refusal
from accounts.services.staff import Role, role_of
from agenttherapy.portal.access import SignOut, operators
from agenttherapy.web import searching
from agenttherapy.web.edit_conflicts import held, saving


class OperatorSite(admin.AdminSite):
    site_header = site_title = "Agent Therapy admin"
    index_title = "Every table"
    site_url = "/portal/"
    empty_value_display = "\N{EN DASH}"
    enable_nav_sidebar = final_catch_all_view = False

    def has_permission(self, request: HttpRequest) -> bool:
        return role_of(request.user) is Role.OPERATOR

    def admin_view(self, view: Any, cacheable: bool = False) -> Any:
        return operators(super().admin_view(view, cacheable))

    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.user.is_authenticated and not self.has_permission(request):
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next", reverse("admin:index")))

    def logout(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return SignOut.as_view()(request)

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect("portal:password")


site = OperatorSite()
site.disable_action("delete_selected")


class Table(admin.ModelAdmin):  # type: ignore[type-arg]
    """Read-only unless it says otherwise. The URL takes only the listed filters, so none can probe a hash."""

    can_add = can_change = can_delete = False
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    list_per_page = 50

    def has_module_permission(self, request: HttpRequest) -> bool:
        return True

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return True

    def has_add_permission(self, request: HttpRequest) -> bool:
        return self.can_add

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.can_change

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return self.can_delete

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        endings = ("", "__exact", "__id__exact", "__isnull", "__gte", "__lt")
        is_listed = any(lookup == f"{name}{ending}" for name in self.list_filter for ending in endings)
        return is_listed and "\0" not in value

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse | None:
        try:
            for selected in request.POST.getlist(ACTION_CHECKBOX_NAME):
                self.opts.pk.run_validators(self.opts.pk.to_python(selected))
        except ValidationError:
            raise BadRequest("A selected row has no valid id.") from None
        return super().response_action(request, *args, **kwargs)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "q" in request.POST:
            return searching.to_results(request)
        return super().changelist_view(request, *args, **kwargs)

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with saving(request):
            return super().changeform_view(request, *args, **kwargs)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with saving(request):
            return super().delete_view(request, *args, **kwargs)

    # Django's own log would keep names and field values. Services write the audit log instead.
    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return None

    def log_change(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        return None

    def log_deletions(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        return None

    @contextmanager
    def reporting(self, request: HttpRequest, success: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
        else:
            self.message_user(request, success, messages.SUCCESS)


class EditedTable(Table):
    """One whose form is an `EditForm`."""

    can_change = True

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        found = super().get_object(request, object_id, from_field)
        return found and held(request, self.model.objects.filter(pk=found.pk)).first()


def irreversible(effect: str) -> Callable[[Callable[..., None]], Callable[..., HttpResponse | None]]:
    """The action first says what it will do, and to how many rows. One tick can select a whole table."""

    def decorate(action: Callable[..., None]) -> Callable[..., HttpResponse | None]:
        @wraps(action)
        def asking_first(table: Table, request: HttpRequest, rows: QuerySet[Any]) -> HttpResponse | None:
            if "confirmed" in request.POST:
                action(table, request, rows)
                return None
            context = {"title": "Are you sure?", "effect": effect, "count": rows.count(), "opts": table.opts}
            return render(request, "admin/confirm_action.html", site.each_context(request) | context)

        return asking_first

    return decorate
