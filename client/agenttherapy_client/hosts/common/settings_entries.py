"""Our entries in a host's settings. They name this Python and this package, and hold no address and no key."""

import re
import shlex
import sys
from pathlib import Path
from typing import Any

from agenttherapy_client.hosts import part_of

SERVER_NAME = "agent-therapy"
_LAUNCHER = Path(__file__).resolve().parents[2] / "launch.py"
_OUR_LAUNCHER = "agenttherapy_client/launch.py"
_OUR_HOOK = rf"{_OUR_LAUNCHER}'? hook "
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"])+"""
_OUR_COMMAND = rf"{_WORD} -I -S {_WORD} hook [\w-]+(?: \|\| (?:true|echo {_WORD}))?"
_EARLIER_DEFAULTS = (("timeout", 40), ("timeout", 40_000))

Json = dict[str, Any]


def launch_command(*arguments: str) -> list[str]:
    return [sys.executable, "-I", "-S", str(_LAUNCHER), *arguments]


def hook_handler(host: str, timeout: int) -> Json:
    # Python exits 2 if the package has gone, and a host takes 2 as an order to deny the call.
    notice = cannot_start(host)
    fallback = shlex.join(["echo", notice]) if notice else "true"
    command = f"{shlex.join(launch_command('hook', host))} || {fallback}"
    return {"type": "command", "command": command, "timeout": timeout}


def cannot_start(host: str) -> str:
    """The reply that tells the person, if the host has one."""
    hooks = part_of(host, "Hooks")({})
    reply = hooks.tell_person(
        "Agent Therapy: the watchdog cannot start, so nothing is watched."
        f" Install the client again, then run: agenttherapy install {host}"
    )
    return str(hooks.printed(reply)) if reply else ""


def renewed(handler: Json, ours: Json) -> Json:
    """What the user has added to a hook of ours or changed in it stays, also around its command."""
    command, found = re.subn(_OUR_COMMAND, lambda _: ours["command"], handler["command"], count=1)
    changed = {name: value for name, value in handler.items() if (name, value) not in _EARLIER_DEFAULTS}
    return ours | changed | {"command": command if found else ours["command"]}


def our_hooks(settings: Json, event: str) -> list[Json]:
    """Whether the host lists an event's handlers in groups or not."""
    listed = section(settings, "hooks").get(event, ())
    return [handler for each in listed for handler in each.get("hooks", [each]) if is_our_hook(handler)]


def is_our_hook(handler: Json) -> bool:
    return bool(re.search(_OUR_HOOK, str(handler.get("command"))))


def with_hooks(settings: Json, events: tuple[str, ...], ours: Json) -> Json:
    """A hook of ours keeps its place, because Codex remembers trust by position."""
    hooks = dict(settings.get("hooks", {}))
    for event in events:
        groups = hooks.get(event, [])
        if not any(is_our_hook(handler) for group in groups for handler in group.get("hooks", ())):
            groups = [*groups, {"hooks": [ours]}]
        hooks[event] = [
            _with_handlers(
                group, [renewed(each, ours) if is_our_hook(each) else each for each in group.get("hooks", ())]
            )
            for group in groups
        ]
    return {**settings, "hooks": hooks}


def without_hooks(settings: Json) -> Json:
    hooks = settings.get("hooks", {})
    for event, groups in hooks.items():
        if isinstance(groups, list) and event[:1].isupper():
            kept = [_with_handlers(g, [h for h in g.get("hooks", ()) if not is_our_hook(h)]) for g in groups]
            hooks = _put(
                hooks, event, [new for new, old in zip(kept, groups, strict=True) if new == old or new["hooks"]]
            )
    return _put(settings, "hooks", hooks)


def with_server(settings: Json, extras: Json) -> Json:
    command, *arguments = launch_command("mcp")
    server = {"command": command, "args": arguments}
    servers = settings.get("mcpServers", {})
    old = servers.get(SERVER_NAME, {})
    if old and not is_our_server(old):
        return settings
    # What the user has added to our entry, such as a variable or a timeout, stays.
    return {**settings, "mcpServers": {**servers, SERVER_NAME: {**extras, **old, **server}}}


def without_server(settings: Json) -> Json:
    servers = settings.get("mcpServers", {})
    if not is_our_server(servers.get(SERVER_NAME)):
        return settings
    return _put(settings, "mcpServers", {name: server for name, server in servers.items() if name != SERVER_NAME})


def section(settings: Json, name: str) -> Json:
    """A part of the settings that is only read. In any other shape than an object, it says nothing."""
    found = settings.get(name)
    return found if isinstance(found, dict) else {}


def is_our_server(entry: object) -> bool:
    """A connection of the same name that the user made stays as it is: it may hold the only copy of a key."""
    return _OUR_LAUNCHER in str(entry)


def _with_handlers(group: Json, handlers: list[Json]) -> Json:
    return {**group, "hooks": handlers} if "hooks" in group else group


def _put(settings: Json, name: str, value: object) -> Json:
    """Sets the value, or drops the name if we have just emptied it."""
    if value:
        return {**settings, name: value}
    return {key: old for key, old in settings.items() if key != name or not old}
