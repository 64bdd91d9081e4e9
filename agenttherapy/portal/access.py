"""Signing in, and who may see which page."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth import views as auth
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.urls import reverse_lazy

from accounts.services import audit
from accounts.services.staff import Role, role_of
from agenttherapy.web import tickets
from agenttherapy.web.error_pages import View, page
from agenttherapy.web.unsent import Unsent


class StaffRequest(HttpRequest):
    user: User


def reviewers(view: View) -> View:
    return _only(view, Role.REVIEWER, Role.OPERATOR)


def operators(view: View) -> View:
    return _only(view, Role.OPERATOR)


def _only(view: View, *roles: Role) -> View:
    @wraps(view)
    def checked(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if not request.user.is_authenticated:
            return ask_to_sign_in(request)
        if role_of(request.user) not in roles:
            raise PermissionDenied
        return view(request, *args, **kwargs)

    return page(checked)


def ask_to_sign_in(request: HttpRequest) -> HttpResponse:
    if unsent := Unsent.of(request):
        return render(request, SignIn.template_name, {"form": SignInForm(request), "unsent": unsent})
    # What a form was sent to may be no page, so its sender goes back to the form.
    came_from = request.headers.get("referer") if request.method == "POST" else None
    return auth.redirect_to_login(came_from or request.get_full_path())


class SignInForm(AuthenticationForm):
    def confirm_login_allowed(self, user: Any) -> None:
        if role_of(user) is None:
            self.add_error(None, "This account is in neither the Reviewer nor the Operator group. Ask an operator.")


class SignIn(auth.LoginView):
    """The admin's sign-in too, so that there is one lock-out."""

    form_class = SignInForm
    template_name = "portal/sign_in.html"
    next_page = "portal:dashboard"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(unsent=Unsent.carried_by(self.request), **context)

    def form_valid(self, form: Any) -> HttpResponse:
        self.request.session.clear_expired()
        audit.record(form.get_user(), audit.Action.SIGNED_IN)
        onward, unsent = super().form_valid(form), Unsent.carried_by(self.request)
        return unsent.offer(self.request, "You are signed in again.") if unsent else onward


class SignOut(auth.LogoutView):
    next_page = "portal:sign_in"

    def post(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        if request.user.is_authenticated:
            audit.record(request.user, audit.Action.SIGNED_OUT)
        response = super().post(request, *args, **kwargs)
        tickets.forget(response)
        return response


class ChangePassword(auth.PasswordChangeView):
    template_name = "portal/password.html"
    success_url = reverse_lazy("portal:dashboard")

    def form_valid(self, form: Any) -> HttpResponse:
        audit.record(form.user, audit.Action.PASSWORD_CHANGED, form.user)
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)
