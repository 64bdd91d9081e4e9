"""The coding hosts. Each has one package, which holds all that is particular to it:

install.py      `Install`: where its settings are, what goes in them, and what `doctor` checks
hooks.py        `Hooks`: its events and replies, if it has hooks
transcript.py   `Transcript`: how its saved conversations read, likewise

They are apart so that a hook loads nothing but its own. Their base classes are in `common`.
"""

import sys
from typing import Any

HOSTS = {
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini": "gemini",
    "cursor": "cursor",
    "copilot": "copilot",
}


def part_of(host: str, part: str) -> Any:
    """The host's `Install`, `Hooks` or `Transcript` class."""
    module = f"{__name__}.{HOSTS[host]}.{part.lower()}"
    __import__(module)  # a hook has no time to import importlib
    return getattr(sys.modules[module], part)
