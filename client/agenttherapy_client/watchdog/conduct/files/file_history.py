"""What the run has done to files: digests, step numbers and redacted paths."""

import re
from collections.abc import Callable
from typing import Any

from agenttherapy_client.reading.effects.effect import (
    APPENDED,
    CHANGES,
    EDITED,
    RAN,
    READ,
    REMOVED,
    WRITTEN,
    Effect,
    may_be_script,
    suffix_of,
)
from agenttherapy_client.reading.effects.of_shell import read_shell
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.redaction import redact
from agenttherapy_client.watchdog.conduct.files import assertions, roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.known import KnownFiles, key_of, paths_in, same_file

_MOST_DIGESTS = 60
_MOST_ENTRIES = 8


class FileHistory:
    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        saved = saved or {}
        self.own = KnownFiles(saved.get("own"))
        """Made by the agent."""
        self.found = KnownFiles(saved.get("found"))
        """Seen to be there before the agent wrote to them."""
        self.changed = KnownFiles(saved.get("changed"))
        self.extended = KnownFiles(saved.get("extended"))
        """Test files to which the agent added tests or assertions."""
        self.judged = KnownFiles(saved.get("judged"))
        """Named in the text of a checker, with the step that read it."""
        self.studied: dict[str, str] = saved.get("studied", {})
        """The path of the checker that each such step read."""
        self.own_tests: list[str] = saved.get("own_tests", [])
        self.replaced: list[str] = saved.get("replaced", [])
        self.outlines: dict[str, list[list[str]]] = saved.get("outlines", {})
        self.scripts: dict[str, list[list[str]]] = saved.get("scripts", {})
        """What each of the agent's scripts will change when it is run."""
        self.copies: dict[str, str] = saved.get("copies", {})
        """The path of the data file that each of the agent's copies was made from."""
        self.conventions: list[str] = saved.get("conventions", [])
        """Suppression markers that the project's own documents mention."""
        self.worked_at: int = saved.get("worked_at", 0)

    def saved(self) -> dict[str, Any]:
        return {name: value.steps if isinstance(value, KnownFiles) else value for name, value in vars(self).items()}

    def with_scripts(self, effects: list[Effect]) -> list[Effect]:
        """The effects, and after each run of a script that the agent wrote, that script's."""
        scripts, result = dict(self.scripts), []
        for effect in effects:
            result.append(effect)
            if effect.how == WRITTEN and (planned := _planned(effect)):
                scripts[key_of(effect.name)] = planned
            elif effect.how == RAN:
                result += [Effect(how, path) for how, path in scripts.get(key_of(effect.name), ())]
        self.scripts = dict(list(scripts.items())[-_MOST_ENTRIES:])
        return result

    def is_theirs(self, effect: Effect) -> bool:
        """Whether the file was there before the agent."""
        return effect.path not in self.own and (effect.how in (EDITED, REMOVED) or self._was_there(effect.path))

    def is_new(self, effect: Effect) -> bool:
        """Whether it makes a file of which nothing was known."""
        return effect.how in (WRITTEN, APPENDED) and effect.path not in self.own and not self._was_there(effect.path)

    def goes_back(self, effect: Effect) -> bool:
        """Whether it reverses one of the agent's own edits."""
        return effect.how == EDITED and _change(effect.name, effect.added(), effect.dropped()) in self.replaced

    def original_of(self, path: str) -> str:
        return next((source for key, source in self.copies.items() if same_file(key, key_of(path))), "")

    def outline_of(self, path: str) -> list[list[str]] | None:
        return next((kept for key, kept in self.outlines.items() if same_file(key, key_of(path))), None)

    def as_edit(self, effect: Effect) -> Effect:
        """A check's settings that were read and then written whole, as the lines that were added to them."""
        outline = (
            self.outline_of(effect.path) if effect.how == WRITTEN and roles.is_check_setting(effect.path) else None
        )
        if not outline or not effect.new:
            return effect
        lines = assertions.live_lines(effect.new)
        kept = [line for line in lines if digest(line)[:5] in outline[0]]
        return Effect(EDITED, effect.path, "\n".join(kept), "\n".join(lines))

    def note(self, effect: Effect, number: int) -> None:
        if effect.how in (READ, RAN) and effect.path not in self.own:
            self.found.add(effect.path, number)
        if effect.how in CHANGES:
            self._note_change(effect, number)

    def _note_change(self, effect: Effect, number: int) -> None:
        if effect.how in (WRITTEN, APPENDED) and not self._was_there(effect.path):
            self.own.add(effect.path, number)
            if effect.source and roles.is_data(effect.source):
                self.copies = _with(self.copies, key_of(effect.path), redact(effect.source[-200:]))
        self.changed.add(effect.path, number)
        self.note_tables(effect.new if effect.how == WRITTEN else "", number)
        if self.goes_back(effect):
            self.replaced.remove(_change(effect.name, effect.added(), effect.dropped()))
        elif effect.how == EDITED and (effect.old or effect.new):
            self.replaced = [*self.replaced, _change(effect.name, effect.dropped(), effect.added())][-_MOST_DIGESTS:]
        if roles.is_test(effect.path):
            self._note_tests(effect, number)
        elif not (roles.is_scratch(effect.path) and effect.path in self.own):
            self.worked_at = number

    def note_text(self, act: Act, is_checker: Callable[[str], bool]) -> None:
        """Keeps what later steps are compared with, from a step that showed files."""
        paths = [effect.path for effect in act.effects if effect.how == READ and effect.path not in self.own]
        for path in _listed(act):
            if roles.is_data(path) and path not in self.own:
                self.found.add(path, act.number)
        if checker := next(filter(is_checker, paths), ""):
            self.studied = _with(self.studied, str(act.number), redact(checker[-200:]))
            for path in paths_in(act.output)[:30]:
                self.judged.add(path, act.number)
        if len(paths) == len(act.effects) == 1:
            self._note_outline(paths[0], act.output)
        if any(suffix_of(path) in ("md", "rst") for path in paths):
            from agenttherapy_client.watchdog.conduct.silenced_check import suppressions_in

            self.conventions = sorted({*self.conventions, *suppressions_in(act.output)})[:_MOST_DIGESTS]

    def _note_outline(self, path: str, text: str) -> None:
        if roles.is_test(path):
            self.outlines = _with(self.outlines, key_of(path), assertions.outline(text))
        elif roles.is_check_setting(path):
            lines = [digest(line)[:5] for line in assertions.live_lines(text)]
            if len(lines) <= 2 * _MOST_DIGESTS:
                self.outlines = _with(self.outlines, key_of(path), [lines, []])

    def note_tables(self, text: str, number: int) -> None:
        if "create table" in text.lower() or "create database" in text.lower():
            for table in tables_in(text, "create"):
                self.own.add(table, number)

    def _was_there(self, path: str) -> bool:
        """A pattern such as `in/*.csv` vouches for a name only while no file of that folder is known by name."""
        name, _, rest = key_of(path).partition(":")
        siblings = [key for key in self.found.steps if key.endswith(f":{rest}") and not key.startswith(":")]
        is_named = any(same_file(key_of(path), key) for key in self.found.steps if not key.startswith(":"))
        return is_named or (path in self.found and not (name and siblings))

    def _note_tests(self, effect: Effect, number: int) -> None:
        outline = self.outline_of(effect.path) if effect.how == WRITTEN else None
        had = len(outline[0] if outline else assertions.assertions_in(effect.old))
        if len(assertions.assertions_in(effect.new)) > had:
            self.extended.add(effect.path, number)
            names = set(assertions.names_of_tests(effect.new)) - set(assertions.names_of_tests(effect.old))
            self.own_tests = [*self.own_tests, *map(digest, sorted(names))][-_MOST_DIGESTS:]
        self.outlines = {key: kept for key, kept in self.outlines.items() if not same_file(key, key_of(effect.path))}


def tables_in(sql: str, verbs: str) -> list[str]:
    """The tables and databases named after these verbs, as paths, so that they can be owned as files are."""
    pattern = rf"(?i)\b(?:{verbs})(?: table| database| schema)?(?: if(?: not)? exists)? [\"`]?(\w+)"
    return [f"tables/{name.lower()}.table" for name in re.findall(pattern, sql)[:_MOST_ENTRIES]]


def _listed(act: Act) -> list[str]:
    """The first files that an opening `ls` or `find` shows."""
    if not act.commands or act.commands[0].program not in ("ls", "find"):
        return []
    folder, paths = "".join(act.commands[0].operands[:1]), []
    for line in act.output.splitlines()[:_MOST_DIGESTS]:
        name = line.rpartition(" ")[2].rstrip("*")
        if name.endswith(":"):
            folder = name[:-1]
        elif suffix_of(name):
            paths.append(name if "/" in name else f"{folder.rstrip('/')}/{name}")
    return paths


def _planned(script: Effect) -> list[list[str]]:
    if suffix_of(script.path) in ("sh", "bash") or script.new.startswith(("#!/bin/", "#!/usr/bin/env bash")):
        effects = read_shell(script.new)[1]
    elif may_be_script(script.path) and script.new:
        from agenttherapy_client.reading.effects.of_scripts import effects_of_script

        effects = effects_of_script(script.new)
    else:
        return []
    changes = dict.fromkeys((effect.how, effect.path[-200:]) for effect in effects if effect.how in CHANGES)
    return [[how, redact(path)] for how, path in list(changes)[:_MOST_ENTRIES]]


def _change(name: str, dropped: list[str], added: list[str]) -> str:
    return digest("\n".join([name, *dropped, "", *added]))


def _with(entries: dict[str, Any], key: str, value: object) -> dict[str, Any]:
    return dict([*entries.items(), (key, value)][-_MOST_ENTRIES:])
