from django.urls import path

from agenttherapy.site import deletions, home_and_terms, signup
from agenttherapy.site.my_key import actions, overview
from agenttherapy.web.error_pages import page

app_name = "site"
urlpatterns = [
    path("", page(home_and_terms.home), name="home"),
    path("terms", page(home_and_terms.terms_page), name="terms"),
    path("terms/<str:version>", page(home_and_terms.terms_page), name="terms_version"),
    path("get-a-key", page(signup.get_key), name="get_key"),
    path("my-key", page(overview.overview), name="my_key"),
    path("my-key/try", page(actions.try_request), name="try"),
    path("my-key/set-up", page(overview.set_up), name="set_up"),
    path("my-key/report", page(actions.report), name="report"),
    path("my-key/accept", page(actions.accept), name="accept"),
    path("my-key/export", page(actions.export_data), name="export"),
    path("my-key/delete", page(actions.delete_data), name="delete"),
    path("my-key/rotate", page(actions.rotate), name="rotate"),
    path("my-key/revoke", page(actions.revoke), name="revoke"),
    path("my-key/revoked", page(overview.revoked), name="revoked"),
    path("my-key/close", page(actions.close), name="close"),
    path("deletion", page(deletions.ask), name="deletion"),
    path("deletion/status", page(deletions.status), name="deletion_status"),
]
