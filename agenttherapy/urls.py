from django.conf import settings
from django.urls import include, path, re_path
from django.views.generic import RedirectView

from agenttherapy import admin
from agenttherapy.telemetry.metrics import Metrics
from agenttherapy.web import error_pages, trailing_slash

urlpatterns = [
    path("", include("agenttherapy.api.urls")),
    path("", include("agenttherapy.discovery.urls")),
    path("metrics", Metrics.as_view(), name="metrics"),
    path("", include("agenttherapy.site.urls")),
    *([path("", include("agenttherapy.sso.urls"))] if settings.OIDC_ISSUER else []),
    path("portal/", include("agenttherapy.portal.urls")),
    path("admin/", admin.site.urls),
    # People type these two by hand.
    path("portal", RedirectView.as_view(pattern_name="portal:dashboard"), name="to_portal"),
    path("admin", RedirectView.as_view(pattern_name="admin:index"), name="to_admin"),
    re_path(r"^.*[^/]/+$", trailing_slash.to_the_page, name="to_page"),
]

handler400 = error_pages.bad_request
handler403 = error_pages.forbidden
handler404 = error_pages.not_found
handler500 = error_pages.server_error
