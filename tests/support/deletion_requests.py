"""Filing and approving a deletion request through the pages."""

from counselling.models import DeletionRequest
from counselling.services.privacy import deletions
from tests.support.pages import visitor, words

CONTACT = "someone@example.com"


def send(kind, identifier, client=None, **fields):
    form = {"kind": kind, "identifier": identifier, "contact": CONTACT, "explanation": "It was my laptop", **fields}
    return (client or visitor()).post("/deletion", form)


def approve(operator, scope, keys=None, **fields):
    """The latest request, with all that is listed ticked."""
    url = f"/portal/deletions/{DeletionRequest.objects.latest('pk').pk}"
    preview = operator.get(url).context["preview"]
    form = {
        "approve": "",
        "keys": [match.key.pk for match in preview.matches] if keys is None else keys,
        "requests": [other.pk for other in preview.requests],
        "scope": scope,
        "ownership_check": "Knew the dates",
    }
    return operator.post(url, form | fields)


def receipt_for(operator, kind, identifier, scope="matches", **fields):
    status = send(kind, identifier).url
    assert approve(operator, scope, **fields).status_code == 302
    deletions.run_due()
    return words(visitor().get(status)).partition("Receipt")[2]
