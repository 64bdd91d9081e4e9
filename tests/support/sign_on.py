"""A real OpenID Connect provider on loopback, and a service that trusts it."""

import os
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from unittest import mock

import requests
from oidc_provider_mock import run_server_in_thread

from tests.support.service import Service, running


def window():
    session = requests.Session()
    session.trust_env = False
    return session


@dataclass
class SignOn:
    service: Service
    issuer: str

    def person(self, subject=None, **claims):
        subject = subject or uuid.uuid4().hex
        window().put(f"{self.issuer}/users/{subject}", json=claims).raise_for_status()
        return subject

    def sign_in(self, subject, browser=None, **query):
        """The page that the browser ends on."""
        browser = browser or window()
        at_provider = browser.get(f"{self.service.url}/portal/sso", params=query)
        return browser.post(at_provider.url, data={"sub": subject})


def settings_for(issuer):
    return {
        "oidc_issuer": issuer,
        "oidc_client_id": "therapy",
        "oidc_client_secret": uuid.uuid4().hex,
        "oidc_operators": "on-call, Platform leads",
        "oidc_reviewers": "qa",
    }


@contextmanager
def signing_on(**settings):
    with mock.patch.dict(os.environ, AUTHLIB_INSECURE_TRANSPORT="1"), run_server_in_thread() as provider:
        issuer = f"http://localhost:{provider.server_port}"
        with running(**settings_for(issuer) | settings) as service:
            yield SignOn(service, issuer)
