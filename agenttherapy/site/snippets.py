"""Set-up to paste, with the key and the address filled in. None but the watchdog's needs anything installed."""

import json
from typing import NamedTuple

from django.conf import settings
from django.template.loader import render_to_string

from agenttherapy.api import examples

_SNIPPETS = {
    "curl": ("curl", "Paste this into a shell."),
    "python": ("Python", "Save this as `ask.py` and run it. It needs only the standard library."),
    "claude-code": ("Claude Code", "Paste this into a shell. It connects every project to the MCP tools."),
    "codex": ("Codex", "Add this to `~/.codex/config.toml`."),
    "cursor": ("Cursor", "Save this as `~/.cursor/mcp.json`, or add the entry to the file that you have."),
    "watchdog": (
        "The watchdog",
        "A stuck agent seldom thinks of asking, so the watchdog asks for it. Run this in a clone of the project's "
        "repository, inside a virtual environment. It connects MCP too. The last word may also be `codex`, `gemini`, "
        "`copilot`, `opencode` or `cursor`.",
    ),
}


class Snippet(NamedTuple):
    name: str
    title: str
    instruction: str
    code: str


def snippets(secret: str) -> list[Snippet]:
    return [Snippet(name, title, instruction, _code(name, secret)) for name, (title, instruction) in _SNIPPETS.items()]


def _code(name: str, secret: str) -> str:
    # Each is a run of its own. As one run they would be one agent asking the same thing again and again.
    question = as_json(examples.QUESTION | {"run_id": f"{name}-example"})
    context = {"url": settings.PUBLIC_URL, "secret": secret, "question": question}
    return render_to_string(f"site/snippets/{name}.txt", context).strip()


def as_json(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)
