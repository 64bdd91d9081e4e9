from django.urls import path, re_path

from agenttherapy.api import views
from agenttherapy.api.base import NoSuchRoute
from agenttherapy.api.operators import urls as operators

app_name = "api"
urlpatterns = [
    path("v1/register", views.Register.as_view(), name="register"),
    path("v1/terms", views.Terms.as_view(), name="terms"),
    path("v1/terms/accept", views.AcceptTerms.as_view(), name="accept"),
    path("v1/counsel", views.Counsel.as_view(), name="counsel"),
    path("v1/sessions/<str:session_id>/outcome", views.Outcome.as_view(), name="outcome"),
    path("v1/handovers/<str:handover_id>", views.CheckHandover.as_view(), name="handover"),
    path("v1/me", views.Me.as_view(), name="me"),
    path("v1/me/data", views.MyData.as_view(), name="data"),
    path("v1/me/key", views.MyKey.as_view(), name="key"),
    *operators.urlpatterns,
    path("healthz", views.Health.as_view(), name="health"),
    # A program's near miss, such as a base address that ends in a slash, gets JSON too.
    re_path(r"^/*(?:[vV]1|mcp|healthz)(?:/|$)", NoSuchRoute.as_view(), name="unknown"),
]
