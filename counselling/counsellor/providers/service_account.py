"""Google's credentials for Vertex AI."""

import json
from pathlib import Path
from typing import Any

from counselling.counsellor.providers.provider import DEFAULT_CHAIN

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]


def google_credentials(source: str) -> Any:
    """Reads a service account's file, and connects to nothing. None leaves the search to Google's default chain."""
    if source == DEFAULT_CHAIN:
        return None
    from google.oauth2.service_account import Credentials  # an extra

    account = json.loads(Path(source).expanduser().read_bytes())
    return Credentials.from_service_account_info(account, scopes=_SCOPES)  # type: ignore[no-untyped-call]
