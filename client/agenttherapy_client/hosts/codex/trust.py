"""Codex keeps a table for each trusted hook, named by the hook's place and holding a hash of its definition."""

import json
import re
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from agenttherapy_client.hosts.codex import toml_text
from agenttherapy_client.hosts.common.drafts import read_settings
from agenttherapy_client.hosts.common.settings_entries import Json, is_our_hook, section, without_hooks

_STATE = ("hooks", "state")


def record_of(settings: Json, event: str, hooks_file: Path, config: str) -> toml_text.Key:
    """The key of the table that trusts our hook as it now stands, if there is one."""
    for place, group, handler in _places(settings, event):
        matcher = {"matcher": group["matcher"]} if "matcher" in group else {}
        definition = {"event_name": _snake_case(event), **matcher, "hooks": [{"async": False, **handler}]}
        canonical = json.dumps(definition, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        key = _key_of(place, hooks_file, config) if is_our_hook(handler) else ()
        if key and sha256(canonical.encode()).hexdigest() in toml_text.text_under(config, key):
            return key
    return ()


def will_run(settings: Json, event: str, hooks_file: Path, config: str) -> bool:
    key = record_of(settings, event, hooks_file, config)
    return bool(key) and toml_text.value_at(config, (*key, "enabled")) != "false"


def without_ours(hooks_file: Path, config: str) -> str:
    """The user's own hooks move up as ours go, and their tables must follow, or Codex would skip them."""
    before = read_settings(hooks_file)
    after = without_hooks(before)
    for event in (
        name for name in section(before, "hooks") if before["hooks"][name] != section(after, "hooks").get(name)
    ):
        new_places = (place for place, _, _ in _places(after, event))
        for place, _, handler in _places(before, event):
            new_place = "" if is_our_hook(handler) else next(new_places)
            if key := _key_of(place, hooks_file, config):
                config = _moved(config, key, place, new_place) if new_place else toml_text.without(config, key)
    return config


def _moved(config: str, key: toml_text.Key, place: str, new_place: str) -> str:
    for each in reversed(toml_text.statements(config, key)):
        config = config[: each.start] + config[each.start : each.end].replace(place, new_place) + config[each.end :]
    return config


def _places(settings: Json, event: str) -> Iterator[tuple[str, Json, Json]]:
    for group_number, group in enumerate(section(settings, "hooks").get(event, ())):
        for number, handler in enumerate(group.get("hooks", ())):
            yield f":{_snake_case(event)}:{group_number}:{number}", group, handler


def _key_of(place: str, hooks_file: Path, config: str) -> toml_text.Key:
    """A project's hooks.json has tables here too, so the file must be this one."""
    for each in toml_text.statements(config, _STATE):
        name = "".join(each.key[2:3])
        if name.endswith(place) and Path(name.removesuffix(place)).resolve() == hooks_file.resolve():
            return (*_STATE, name)
    return ()


def _snake_case(event: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", event).lower()
