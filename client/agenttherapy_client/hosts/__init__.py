"""The coding hosts. Each has one package, which holds all that is particular to it:

install.py      `Install`: where its settings are, what goes in them, and what `doctor` checks
hooks.py        `Hooks`: its events and replies
transcript.py   `Transcript`: how its saved conversations read, if `report --history` covers it

They are apart so that a hook loads nothing but its own. Their base classes are in `common`.
"""

from importlib import import_module
from typing import Any

HOSTS = ("claude-code", "codex", "gemini", "copilot", "opencode", "cursor")


def part_of(host: str, part: str) -> Any:
    """The host's `Install`, `Hooks` or `Transcript` class."""
    return getattr(import_module(f"{__name__}.{host.replace('-', '_')}.{part.lower()}"), part)
