"""What a host's adapter hands to the core."""

from typing import NamedTuple

# How a call can end, other than by running to its end.
TIMED_OUT = "timed_out"  # its time ran out, whether it was then killed or left running
REFUSED = "refused"  # the host, a hook or a permission rule did not let it run
BACKGROUND = "background"  # it was started in the background, and its result is still unknown
CRASHED = "crashed"  # the tool itself broke


class Step(NamedTuple):
    """One finished tool call."""

    tool: str
    arguments: object
    ok: bool | None
    """None where the host does not say; the output then decides."""
    output: str
    at: float = 0.0
    """Seconds since the epoch; 0 where the time is unknown."""
    seconds: float = 0.0
    """How long it took; 0 where that is unknown."""
    ending: str = ""
    """Set where the host says so; the output decides otherwise."""


def text_of(content: object) -> str:
    """A tool's result as text, whether it came as a string, as content blocks or as other data."""
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        if content.get("type") == "text":
            return str(content.get("text"))
        return "\n".join(f"{name}: {text}" for name, value in content.items() if (text := text_of(value)))
    return "" if content is None else str(content)
