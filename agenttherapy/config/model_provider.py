"""The settings that choose a model provider, and the one provider that they come to."""

from importlib.util import find_spec
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from pydantic import BaseModel, PositiveInt

from agenttherapy.config import setting_types as types
from agenttherapy.config.setting_types import PREFIX
from counselling.counsellor.providers.provider import DEFAULT_CHAIN, Kind, Provider, needs_invoke_model
from counselling.counsellor.providers.service_account import google_credentials

DEFAULT_CLAUDE = "claude-haiku-5-5"
_NAMES: dict[Kind, str] = {
    "anthropic": "Anthropic",
    "bedrock": "Amazon Bedrock",
    "vertex": "Google Cloud Vertex AI",
    "foundry": "Anthropic, through Microsoft Foundry",
    "openai": "OpenAI",
}
# Of each group, exactly one must be set.
_NEEDS: dict[Kind, list[tuple[str, ...]]] = {
    "anthropic": [("anthropic_api_key",)],
    "bedrock": [("bedrock_region",), ("bedrock_api_key", "bedrock_credentials"), ("model",)],
    "vertex": [("vertex_project",), ("vertex_region",), ("vertex_credentials",), ("model",)],
    "foundry": [("foundry_resource", "foundry_base_url"), ("foundry_api_key",), ("model",)],
    "openai": [("model",)],
}
_VERTEX_HOSTS = {"global": "aiplatform", "us": "aiplatform.us.rep", "eu": "aiplatform.eu.rep"}


class ProviderSettings(BaseModel):
    """A provider is chosen by any setting that starts with its name."""

    anthropic_api_key: str = ""
    anthropic_base_url: types.ApiRoot | None = None

    bedrock_region: types.HostLabel = ""
    bedrock_api_key: str = ""
    bedrock_credentials: Annotated[Literal["default"], types.AnyCase] | None = None
    bedrock_base_url: types.ApiRoot | None = None

    vertex_project: str = ""
    vertex_region: types.HostLabel = ""
    vertex_credentials: types.DefaultOrFile = ""
    vertex_base_url: types.VersionedRoot | None = None

    foundry_resource: types.HostLabel = ""
    foundry_api_key: str = ""
    foundry_base_url: types.ApiRoot | None = None

    openai_api_key: str = ""
    openai_base_url: types.VersionedRoot | None = None
    openai_limit_field: Annotated[Literal["max_tokens", "max_completion_tokens"], types.AnyCase] | None = None

    model: str = ""
    model_schema: Annotated[Literal["enforced", "prompt"], types.AnyCase] | None = None
    model_max_tokens: PositiveInt | None = None

    def provider(self) -> Provider | None:
        kind = self._chosen()
        if kind is None:
            return None
        self._require_settings(kind)
        self._require_libraries(kind)
        own_url = self._own_url(kind)
        url = str(self._setting(kind, "base_url") or own_url)
        host = _host(url)
        # OpenAI's reasoning models refuse `max_tokens`, Ollama reads nothing else, and vLLM refuses a limit that
        # does not fit in the model's context.
        self_hosted = kind == "openai" and not host.endswith((".openai.com", ".azure.com"))
        # Bedrock and Foundry enforce a schema for few models or none.
        schema = self.model_schema or ("prompt" if kind in ("bedrock", "foundry") else "enforced")
        return Provider(
            kind=kind,
            # At any address but a provider's own, a gateway or a server gets the text.
            name=_NAMES[kind] if host == _host(own_url) else host,
            model=self.model or DEFAULT_CLAUDE,
            base_url=url,
            api_key=self._setting(kind, "api_key"),
            credentials=self._setting(kind, "credentials"),
            region=self._setting(kind, "region"),
            project=self.vertex_project,
            enforces_schema=schema == "enforced",
            max_tokens=self.model_max_tokens or (2048 if self_hosted else 8192),
            limit_field=self.openai_limit_field or ("max_tokens" if self_hosted else "max_completion_tokens"),
        )

    def _setting(self, kind: Kind, name: str) -> str:
        return str(getattr(self, f"{kind}_{name}", None) or "")

    def _given(self, kind: Kind) -> list[str]:
        return sorted(name for name in self.model_fields_set if name.startswith(f"{kind}_"))

    def _chosen(self) -> Kind | None:
        kinds: list[Kind] = [kind for kind in get_args(Kind) if self._given(kind)]
        if len(kinds) > 1:
            groups = "; ".join(_spelt(self._given(kind), ", ") for kind in kinds)
            raise ImproperlyConfigured(f"Only one model provider can be used. Keep one of these groups: {groups}.")
        return kinds[0] if kinds else None

    def _require_settings(self, kind: Kind) -> None:
        needs = _NEEDS[kind]
        if kind == "openai" and not self.openai_api_key:
            at_openai = _host(str(self.openai_base_url)) == _host(self._own_url(kind))
            needs = [("openai_api_key",) if at_openai else ("openai_api_key", "openai_base_url"), *needs]
        for group in needs:
            found = self.model_fields_set.intersection(group)
            if not found:
                given = _spelt(self._given(kind), " and ")
                raise ImproperlyConfigured(f"Set {_spelt(group, ' or ')} too, or unset {given}.")
            if len(found) > 1:
                raise ImproperlyConfigured(f"Set {_spelt(group, ' or ')}, not both.")

    def _require_libraries(self, kind: Kind) -> None:
        libraries = {
            "openai": ["openai"],
            "bedrock": ["boto3"] if self.bedrock_credentials else [],
            "vertex": ["google", "google.auth", "requests"],
        }
        if not all(map(find_spec, libraries.get(kind, []))):
            raise ImproperlyConfigured(
                f"{_spelt(self._given(kind)[:1], '')} needs the `{kind}` extra. In a checkout, run "
                f".venv/bin/pip install --editable '.[{kind}]'. Otherwise install agenttherapy[{kind}] from where "
                f"you installed it, or build the image with EXTRAS={kind}."
            )
        if kind == "vertex" and self.vertex_credentials != DEFAULT_CHAIN:
            _require_service_account(self.vertex_credentials)

    def _own_url(self, kind: Kind) -> str:
        vertex = _VERTEX_HOSTS.get(self.vertex_region, f"{self.vertex_region}-aiplatform")
        return {
            "anthropic": "https://api.anthropic.com",
            "bedrock": f"https://bedrock-runtime.{self.bedrock_region}.amazonaws.com"
            if needs_invoke_model(self.model)
            else f"https://bedrock-mantle.{self.bedrock_region}.api.aws/anthropic",
            "vertex": f"https://{vertex}.googleapis.com/v1",
            "foundry": f"https://{self.foundry_resource}.services.ai.azure.com/anthropic",
            "openai": "https://api.openai.com/v1",
        }[kind]


def _require_service_account(path: str) -> None:
    try:
        google_credentials(path)
    except (OSError, ValueError, AttributeError, RuntimeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "It holds no such key"
        raise ImproperlyConfigured(
            f"Set {PREFIX}VERTEX_CREDENTIALS to the path of a service account's JSON key, or to `default`. {reason}."
        ) from None


def _host(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


def _spelt(names: list[str] | tuple[str, ...], joint: str) -> str:
    return joint.join(PREFIX + name.upper() for name in names)
