from django.urls import include, path, re_path
from django.views.generic import RedirectView

from agenttherapy import admin
from agenttherapy.metrics import Metrics
from agenttherapy.site import errors
from agenttherapy.web import trailing_slash

urlpatterns = [
    path("", include("agenttherapy.api.urls")),
    path("", include("agenttherapy.discovery.urls")),
    path("metrics", Metrics.as_view(), name="metrics"),
    path("", include("agenttherapy.site.urls")),
    path("portal/", include("agenttherapy.portal.urls")),
    path("admin/", admin.site.urls),
    # People type these two by hand.
    path("portal", RedirectView.as_view(pattern_name="portal:dashboard"), name="to_portal"),
    path("admin", RedirectView.as_view(pattern_name="admin:index"), name="to_admin"),
    re_path(r"^.*[^/]/+$", trailing_slash.to_the_page, name="to_page"),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
