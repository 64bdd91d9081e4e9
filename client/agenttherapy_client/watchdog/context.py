from collections.abc import Callable
from typing import NamedTuple

from agenttherapy_client.settings import Settings


class Context(NamedTuple):
    """Where a watch runs."""

    settings: Settings
    framework: str
    run_id: str
    log: Callable[[str], None]
    second_opinion: Callable[[str], str] | None = None
    project: str = ""
