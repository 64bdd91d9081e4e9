import pytest


@pytest.mark.parametrize("page", ["/terms", "/get-a-key", "/my-key", "/docs", "/deletion", "/portal/hand-overs"])
def test_a_page_is_found_with_a_slash(operator, page):
    response = operator.get(f"{page}/?handled", follow=True)
    assert (response.status_code, response.redirect_chain) == (200, [(f"{page}?handled", 302)])


@pytest.mark.parametrize("path", ["/v1/terms/", "/healthz/", "/metrics/", "/openapi.json/", "/nowhere/", "/%2Fterms/"])
def test_nothing_else_is_redirected(db, client, path):
    assert client.get(path).status_code == 404


def test_a_form_is_not_redirected(db, client):
    assert client.post("/get-a-key/").status_code == 404
