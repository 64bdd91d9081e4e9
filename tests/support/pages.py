"""Using the pages through Django's test client."""

import re
import uuid
import warnings
from html import unescape
from html.parser import HTMLParser

from django.apps import apps
from django.test import Client

STAGING_SIGNER = {
    "title": "Signing queue",
    "phrases": "signing queue full",
    "cause": "service_unavailable",
    "summary": "The release signer is busy.",
    "plan": "Use the staging signer, as https://wiki.example.com/signing says.",
    "active": "on",
}


def visitor():
    """Each comes from an address of its own, as limits are counted by address."""
    return Client(REMOTE_ADDR=f"2001:db8:{uuid.uuid4().hex[:4]}:{uuid.uuid4().hex[:4]}::1")


def signed_in(role):
    client = visitor()
    client.user = apps.get_model("auth.User").objects.create_user(role.lower(), password="a long test password")
    client.user.groups.add(apps.get_model("auth.Group").objects.get(name=role))
    client.force_login(client.user, "django.contrib.auth.backends.ModelBackend")
    return client


def landing(response):
    """The page that a browser would end on."""
    while response.status_code == 302:
        response = response.client.get(response.url)
    return response


class _Forms(HTMLParser):
    """Each form's action, and what a browser would send of it untouched."""

    def __init__(self, page):
        super().__init__()
        self.found, self.area = [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.found.append((given.get("action", "").partition("#")[0], {}))
        elif tag == "input" and "name" in given:
            if given.get("type") not in ("checkbox", "radio") or "checked" in given:
                self.found[-1][1][given["name"]] = given.get("value", "on" if "checked" in given else "")
        elif tag == "select":
            self.choice = given["name"]
        elif tag == "option" and "selected" in given:
            self.found[-1][1][self.choice] = given["value"]
        self.area = given["name"] if tag == "textarea" else None

    def handle_data(self, data):
        if self.area:
            self.found[-1][1][self.area], self.area = data.removeprefix("\n"), None


def submit(page, holding, /, **typed):
    """Posts the page's first form that has that field, or that much of an action, with what is typed into it."""
    page = landing(page)
    action, fields = next(form for form in _Forms(body(page)).found if holding in form[1] or holding in form[0])
    return page.client.post(action or page.wsgi_request.get_full_path(), fields | typed)


def issue_key(operator, **fields):
    return shown_key(submit(operator.get("/portal/keys/new"), "reserved", **{"name": "echidna fleet"} | fields))


def my_key(key):
    return landing(visitor().post("/my-key", {"key": key}))


def body(response):
    with warnings.catch_warnings(action="ignore"):  # the test client gathers an asynchronous stream
        return b"".join(landing(response)).decode()


def words(response):
    """What a person would read."""
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", body(response))).split())


def shown_key(response):
    return re.search(r'id="secret">(\w+)<', body(response))[1]


def failing(error, action="make release"):
    return [{"action": action, "result_detail": error}] * 3


def audited():
    return list(apps.get_model("accounts.AuditEntry").objects.order_by("pk").values_list("action", flat=True))
