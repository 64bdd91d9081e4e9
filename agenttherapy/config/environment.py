"""Reads and checks the AGENT_THERAPY_* variables. Nothing else looks at the environment."""

import os
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self

from django.core.exceptions import ImproperlyConfigured
from pydantic import Field, PositiveInt, ValidationError, model_validator

from agenttherapy.config import setting_types as types
from agenttherapy.config.model_provider import ProviderSettings

PREFIX = types.PREFIX
KEY_FILE = "secret-key"
CHECKOUT = Path(__file__).resolve().parents[2]
IN_CHECKOUT = (CHECKOUT / "manage.py").exists()


class Environment(ProviderSettings):
    """Each field is the variable of the same name, in capitals, behind the prefix. See docs/deployment.md."""

    data_dir: Path = CHECKOUT / "data" if IN_CHECKOUT else Path("~/.local/share/agenttherapy")
    public_url: types.Origin | None = None
    secret_key: Annotated[str, Field(min_length=50)] | None = None
    trusted_proxies: types.Networks = []
    database_url: types.DatabaseUrl | None = None
    database_pool_size: PositiveInt = 10
    redis_url: types.RedisUrl | None = None
    metrics_token: Annotated[str, Field(min_length=16)] | None = None
    log_level: Annotated[Literal["info", "warning", "error"], types.AnyCase] = "info"

    registration: Annotated[Literal["open", "closed"], types.AnyCase] = "open"
    registrations_per_hour: PositiveInt = 30
    requests_per_minute: PositiveInt = 5
    sessions_per_day: PositiveInt = 20
    retention_days: int = Field(90, ge=1, le=90)

    operator_name: str = "The person or team that runs this server"
    operator_contact: str = ""
    data_location: str = "The operator's own server"

    model_check: Annotated[Literal["on", "off"], types.AnyCase] = "on"
    model_deadline_seconds: float = Field(15, gt=0, le=600)
    model_concurrency: PositiveInt = 64
    model_calls_per_day: int = Field(1000, ge=0)
    model_and_webhooks_for: Annotated[Literal["all", "issued"], types.AnyCase] = "all"

    webhook_url: types.WebUrl | None = None
    webhook_secret: types.SigningSecret = ""
    webhooks_per_hour: PositiveInt = 30
    urgent_webhooks_per_hour: PositiveInt = 30

    oidc_issuer: types.Issuer | None = None
    oidc_client_id: str = ""
    oidc_client_secret: str = ""
    oidc_scopes: str = "openid profile email"
    oidc_roles_claim: str = "groups"
    oidc_operators: types.Names = []
    oidc_reviewers: types.Names = []

    @model_validator(mode="after")
    def _sign_on_is_whole(self) -> Self:
        if not any(name.startswith("oidc_") for name in self.model_fields_set):
            return self
        needed = {
            "OIDC_ISSUER": self.oidc_issuer,
            "OIDC_CLIENT_ID": self.oidc_client_id,
            "OIDC_CLIENT_SECRET": self.oidc_client_secret,
            f"OIDC_OPERATORS (or {PREFIX}OIDC_REVIEWERS)": self.oidc_operators or self.oidc_reviewers,
        }
        if missing := " and ".join(PREFIX + name for name, value in needed.items() if not value):
            raise ImproperlyConfigured(f"Single sign-on is half set up. Set {missing}, or unset every {PREFIX}OIDC_*.")
        if self.public_url and not types.is_https_or_loopback(str(self.public_url)):
            raise ImproperlyConfigured(f"Change {PREFIX}PUBLIC_URL: with single sign-on it must start with https://.")
        return self

    @classmethod
    def read(cls, variables: Mapping[str, str] = os.environ) -> Self:
        given = {name: types.unquoted(variables.get(PREFIX + name.upper(), "")) for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in given.items() if value})
        except ValidationError as error:
            problem = error.errors()[0]
            reason = problem["msg"].removeprefix("Value error, ")
            raise ImproperlyConfigured(f"Change {PREFIX}{str(problem['loc'][0]).upper()}: {reason}.") from None


def misspelt(variables: Mapping[str, str] = os.environ) -> dict[str, str]:
    """Variables that are nearly a setting, and which. The client and Kubernetes put others behind the same prefix."""
    meant = {}
    for name in variables:
        if name.upper().startswith(PREFIX):
            for field in get_close_matches(name[len(PREFIX) :].lower(), Environment.model_fields, n=1, cutoff=0.8):
                meant[name] = PREFIX + field.upper()
    return {name: setting for name, setting in meant.items() if name != setting}


def prepare_data_dir(typed: Path) -> tuple[Path, str]:
    """Makes the private data folder. Returns its full path, and the secret key that is kept in it."""
    try:
        folder = typed.expanduser().resolve()
        key_file = folder / KEY_FILE
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not key_file.exists():
            # Linked into place whole, so that processes that start together agree on one key.
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                print(new_secret_key(), file=draft, flush=True)
                os.fsync(draft.fileno())
                os.link(draft.name, key_file)
        # The file is only a copy. If it is damaged, the next start writes it again from the database.
        key = key_file.read_text(errors="surrogateescape").strip()
        return folder, key if key and key.isprintable() else new_secret_key()
    except (OSError, RuntimeError) as error:
        raise ImproperlyConfigured(f"Set {PREFIX}DATA_DIR to a folder that you can write to: {error}") from None


def new_secret_key() -> str:
    return secrets.token_urlsafe(48)


def write_private_file(path: Path, line: str) -> None:
    """It appears whole or not at all, and only its owner can read it."""
    with tempfile.NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        print(line, file=draft, flush=True)
        os.fsync(draft.fileno())
    os.replace(draft.name, path)
