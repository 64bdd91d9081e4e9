"""People add a slash to a page's address. Programs get no redirect, which would lose a POST's body."""

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import resolve
from django.views.decorators.csrf import csrf_exempt

_PAGES = ("site:", "portal:", "discovery:reference")


@csrf_exempt
def to_the_page(request: HttpRequest) -> HttpResponse:
    if request.method not in ("GET", "HEAD") or not resolve(request.path_info.rstrip("/")).view_name.startswith(_PAGES):
        raise Http404
    path, mark, query = request.get_full_path().partition("?")
    return HttpResponseRedirect(path.rstrip("/") + mark + query)
