from django.urls import path

from agenttherapy.sso import views

_PROVIDER = {"provider_id": "sso"}

urlpatterns = [
    path("portal/sso", views.start, _PROVIDER, name="sso"),
    # allauth finds the address to come back to by this name.
    path("portal/sso/callback", views.finish, _PROVIDER, name="openid_connect_callback"),
]
