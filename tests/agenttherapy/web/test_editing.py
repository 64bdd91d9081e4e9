import pytest

from accounts.models import ApiKey, TermsVersion
from counselling.models import HousePlaybook
from tests.support.pages import STAGING_SIGNER, submit, words

TEXTS = ("summary", "The first operator's words.", "The second operator's words.")
LIMITS = ("sessions_per_day", 111, 222)


@pytest.mark.parametrize(
    ("model", "url", "edit"),
    [
        (TermsVersion, "/portal/terms/{}/edit", TEXTS),
        (TermsVersion, "/admin/accounts/termsversion/{}/change/", TEXTS),
        (HousePlaybook, "/portal/playbooks/{}", TEXTS),
        (HousePlaybook, "/admin/counselling/houseplaybook/{}/change/", TEXTS),
        (ApiKey, "/portal/keys/{}", LIMITS),
        (ApiKey, "/admin/accounts/apikey/{}/change/", LIMITS),
    ],
)
def test_a_stale_edit_is_refused_and_kept_until_it_is_sent_again(key, operator, model, url, edit):
    operator.post("/portal/terms/new", {"version": "v2", "summary": "As it was.", "text": "One.\r\n\r\nTwo."})
    operator.post("/portal/playbooks/new", STAGING_SIGNER)
    (field, first, second), row = edit, model.objects.last()
    opened = operator.get(url.format(row.pk))
    assert [submit(opened, "seen", **{field: first}).status_code for _ in range(2)] == [302, 302]

    refused = submit(opened, "seen", **{field: second})
    assert "Someone else saved this" in words(refused)
    assert ("Theirs is 111" if model is ApiKey else "Theirs has “first” where yours has “second”") in words(refused)
    assert getattr(model.objects.last(), field) == first
    submit(refused, "seen")
    assert getattr(model.objects.last(), field) == second
