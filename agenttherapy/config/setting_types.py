"""The kinds of value that a setting can have. A refusal says what to give, and never quotes what was given."""

import ipaddress
import json
import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

import environ
from pydantic import AfterValidator, BeforeValidator, HttpUrl

PREFIX = "AGENT_THERAPY_"
_ESCAPE_PASSWORD = "In a password, write / as %2F, # as %23, ? as %3F and @ as %40"


def unquoted(typed: str) -> str:
    """A shell drops the quotes around a value; `docker run --env-file` and Windows' `set` pass them on."""
    value = typed.strip()
    return value[1:-1].strip() if re.fullmatch("\"[^\"]*\"|'[^']*'", value) else value


def is_https_or_loopback(url: str) -> bool:
    parts = urlsplit(url)
    with suppress(ValueError):
        return (
            parts.scheme == "https"
            or parts.hostname == "localhost"
            or ipaddress.ip_address(parts.hostname or "").is_loopback
        )
    return False


def _starting_with(*schemes: str) -> BeforeValidator:
    def read(url: str) -> str:
        for scheme in schemes:
            if url.lower().startswith(scheme):
                return scheme + url[len(scheme) :]
        raise ValueError(f"it must start with {' or '.join(schemes)}")

    return BeforeValidator(read)


def _origin_only(url: HttpUrl) -> HttpUrl:
    if url.path != "/" or url.query or url.fragment or url.username:
        raise ValueError("give only scheme, host and port, such as https://therapy.example.com")
    # Django would refuse every request to such a host.
    if "_" in str(url.host) or str(url.host).endswith("."):
        raise ValueError("give a host name with no underscore and no dot at its end")
    return url


def _api_root(url: HttpUrl) -> HttpUrl:
    """The SDK adds /v1 itself."""
    return HttpUrl(str(url).rstrip("/").removesuffix("/v1"))


def _issuer(url: HttpUrl) -> HttpUrl:
    """Providers show the address of their discovery document as often as the issuer."""
    if not is_https_or_loopback(str(url)):
        raise ValueError("it must start with https://, unless the provider runs on this machine")
    if url.query or url.fragment or url.username:
        raise ValueError("give the issuer alone, such as https://login.example.com/realms/staff")
    return HttpUrl(str(url).rstrip("/").removesuffix("/.well-known/openid-configuration"))


def _names(typed: str) -> object:
    """A JSON list allows for names that hold a comma, as LDAP's do."""
    if not typed.startswith("["):
        return list(filter(None, map(unquoted, typed.split(","))))
    try:
        return json.loads(typed)
    except ValueError:
        raise ValueError('give names separated by commas, or a JSON list such as ["cn=ops,dc=example"]') from None


def _versioned_root(url: HttpUrl) -> HttpUrl:
    """The SDK adds the endpoint, but no /v1."""
    root = str(url).rstrip("/").removesuffix("/chat/completions")
    return HttpUrl(f"{root}/v1" if url.path == "/" else root)


def _host_label(typed: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9-]*", typed.lower()):
        raise ValueError("give only the name, in letters, digits and hyphens")
    return typed.lower()


def _whole_database_url(url: str) -> str:
    with suppress(ValueError):
        name = environ.Env.db_url_config(url)["NAME"]
        if name and "@" not in name:
            return url
    raise ValueError(f"give postgresql://user:password@host:port/name. {_ESCAPE_PASSWORD}")


def _whole_redis_url(url: str) -> str:
    import redis  # slow to load, and most services need none

    with suppress(TypeError, ValueError, redis.RedisError):
        # This reads the port and the options, and connects to nothing.
        redis.ConnectionPool.from_url(url).make_connection()
        if re.fullmatch(r"rediss?://[^/#?]+/?\d*(?:\?[^#@]*)?", url):
            return url
    raise ValueError(f"give redis://:password@host:port/number, and only redis-py's options. {_ESCAPE_PASSWORD}")


def _networks(typed: str) -> list[str]:
    try:
        return [str(ipaddress.ip_network(each)) for each in typed.replace(",", " ").split()]
    except ValueError:
        raise ValueError("give addresses or networks, not names, such as 127.0.0.1, 10.0.0.0/8") from None


def _signing_secret(secret: str) -> str:
    if not re.fullmatch(r"whsec_(?:[A-Za-z0-9+/]{4}){8,}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?", secret):
        raise ValueError("give whsec_ and then 24 or more random bytes in base64, or leave it unset to have one made")
    return secret


AnyCase = BeforeValidator(str.lower)
WebUrl = Annotated[HttpUrl, _starting_with("https://", "http://")]
Origin = Annotated[WebUrl, AfterValidator(_origin_only)]
ApiRoot = Annotated[WebUrl, AfterValidator(_api_root)]
Issuer = Annotated[WebUrl, AfterValidator(_issuer)]
Names = Annotated[list[str], BeforeValidator(_names)]
VersionedRoot = Annotated[WebUrl, AfterValidator(_versioned_root)]
HostLabel = Annotated[str, AfterValidator(_host_label)]
DefaultOrFile = Annotated[str, AfterValidator(lambda typed: "default" if typed.lower() == "default" else typed)]
DatabaseUrl = Annotated[str, _starting_with("postgresql://", "postgres://"), AfterValidator(_whole_database_url)]
RedisUrl = Annotated[str, _starting_with("redis://", "rediss://"), AfterValidator(_whole_redis_url)]
Networks = Annotated[list[str], BeforeValidator(_networks)]
SigningSecret = Annotated[str, AfterValidator(_signing_secret)]
