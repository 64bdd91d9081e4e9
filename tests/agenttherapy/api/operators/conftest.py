import pytest

from accounts.services import tokens


@pytest.fixture
def token(operator):
    return tokens.issue(operator.user)


@pytest.fixture
def call(api, token):
    """Calls an operators' route with an Operator's token."""
    return lambda method, path, body=None: api.send(method, f"/v1/operator/{path}", body, token)
