"""Hook files that carry a version and list an event's handlers with no groups, as Copilot CLI's and Cursor's do."""

from agenttherapy_client.hosts.common.settings_entries import Json, is_our_hook, renewed

_EMPTY = {"version": 1}


def with_hooks(settings: Json, events: tuple[str, ...], ours: Json) -> Json:
    hooks = dict(settings.get("hooks", {}))
    for event in events:
        handlers = hooks.get(event, [])
        current = [renewed(each, ours) if is_our_hook(each) else each for each in handlers]
        hooks[event] = current if any(map(is_our_hook, handlers)) else [*handlers, ours]
    return {**_EMPTY, **settings, "hooks": hooks}


def without_hooks(settings: Json) -> Json:
    hooks = settings.get("hooks", {})
    kept = {event: [each for each in handlers if not is_our_hook(each)] for event, handlers in hooks.items()}
    if kept == hooks:
        return settings
    left = {event: handlers for event, handlers in kept.items() if handlers or not hooks[event]}
    rest = {name: value for name, value in (settings | {"hooks": left}).items() if left or name != "hooks"}
    return {} if rest == _EMPTY else rest
