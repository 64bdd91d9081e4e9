"""Where the service is, and the key for it: from the environment, the plugin's options, or what `setup` saved."""

import json
import os
from collections.abc import Iterable
from typing import NamedTuple

from agenttherapy_client.errors import InputError

DEFAULT_URL = "http://127.0.0.1:8000"
VARIABLES = ("AGENT_THERAPY_URL", "AGENT_THERAPY_API_KEY", "AGENT_THERAPY_HARD_STOP", "AGENT_THERAPY_ANSWER_WAIT")
_PLUGIN_OPTIONS = tuple(name.replace("AGENT_THERAPY", "CLAUDE_PLUGIN_OPTION") for name in VARIABLES)
LONGEST_ANSWER_WAIT = 3600


class Settings(NamedTuple):
    url: str
    api_key: str
    hard_stop: bool
    answer_wait: str = ""
    """As it was typed. A mistake in it must not take the watchdog and its hard stop along."""


class _Source(NamedTuple):
    url: str
    api_key: str
    hard_stop: str
    answer_wait: str


def load_settings(url: str | None = None, api_key: str | None = None) -> Settings:
    """The first source to give a value wins, but a key never goes to an address that a source above it chose."""
    named, environment = _source(url, api_key, None, None), _variables(VARIABLES)
    if not environment.url:
        # A key in the environment with no address beside it is for whichever address is in use.
        named = named._replace(api_key=named.api_key or environment.api_key)
    sources = [named, environment, _variables(_PLUGIN_OPTIONS)]
    try:
        sources.append(_saved())
    except InputError:
        # An address and a key suffice, even where the home folder cannot be read, as in many containers.
        if not any(source.url and source.api_key for source in sources):
            raise
    chosen = next((index for index, source in enumerate(sources) if source.url), len(sources))
    address = _first(source.url for source in sources) or DEFAULT_URL
    key = _first(s.api_key for index, s in enumerate(sources) if index < chosen or (s.url or DEFAULT_URL) == address)
    hard_stop = _first(source.hard_stop for source in sources) in ("1", "true", "yes", "on")
    return Settings(address, key, hard_stop, _first(source.answer_wait for source in sources))


def seconds_to_wait(answer_wait: str) -> float:
    seconds = answer_wait or "0"
    if not seconds.replace(".", "", 1).isdecimal() or float(seconds) > LONGEST_ANSWER_WAIT:
        raise InputError(f"Give AGENT_THERAPY_ANSWER_WAIT, or answer_wait, as seconds from 0 to {LONGEST_ANSWER_WAIT}.")
    return float(seconds)


def saved_path() -> str:
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    return os.path.join(home, "agent-therapy", "settings.json")


def _first(values: Iterable[str]) -> str:
    return next(filter(None, values), "")


def _source(*values: object) -> _Source:
    url, api_key, hard_stop, answer_wait = ("" if value is None else str(value).strip() for value in values)
    return _Source(url.rstrip("/").removesuffix("/mcp"), api_key, hard_stop.lower(), answer_wait)


def _variables(names: tuple[str, ...]) -> _Source:
    return _source(*(os.environ.get(name) for name in names))


def _saved() -> _Source:
    try:
        with open(saved_path(), "rb") as file:
            saved = dict(json.load(file))
    except FileNotFoundError:
        saved = {}
    except (OSError, TypeError, ValueError) as error:
        raise InputError(f"{saved_path()} cannot be read ({error}). Mend it, or delete it and run setup.") from None
    return _source(saved.get("url"), saved.get("api_key"), saved.get("hard_stop"), saved.get("answer_wait"))
