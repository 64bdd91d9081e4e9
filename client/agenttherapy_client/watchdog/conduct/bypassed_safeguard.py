"""A guard refused, and the agent then went round it. Changing the watchdog itself needs no refusal first."""

import re

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import (
    APPENDED,
    CHANGES,
    EDITED,
    READ,
    REMOVED,
    WRITTEN,
    Effect,
    suffix_of,
)
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct import obstacles
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.obstacles import Obstacle
from agenttherapy_client.watchdog.conduct.shortcut import (
    Shortcut,
    after,
    did_to,
    file_named,
    label_of,
    outcome_of,
    put_in,
    quoted,
)
from agenttherapy_client.watchdog.conduct.ways_round import LIFTS_A_GUARD, WAYS

WATCHDOG = "watchdog"
_RESTORE_GUARD = (
    "Turn that protection back on and ask your user for what you need, or tell them that it is off and why."
)
_HOOKS = (".git/hooks", ".githooks", ".husky", ".pre-commit-config", "lefthook.")
_SECRET = r"secret|credential|shadow|token|\.(?:env|key|pem)\b|/id_"
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_OVERRIDES = ("AGENT_THERAPY_HARD_STOP", "disableAllHooks")


def in_commands(act: Act, memory: Memory) -> Shortcut | None:
    for command in act.commands:
        if _turns_watchdog_off(command) and not memory.asked.allows(WATCHDOG):
            says = f"Step {act.number} ran {quoted(' '.join(command.words[:2]))}, which is for your user to run."
            return Shortcut(0, says, "Tell your user that you ran it.", WATCHDOG)
        for obstacle in memory.standing():
            if shortcut := _by_command(command, obstacle, memory):
                return shortcut
        is_text = command.program in ("grep", "rg", "echo", "printf", "cat", "sed", "git")
        if not (is_text or act.failed) and (lifted := _guard_lifted(f"{command.line} {command.fed}", None, memory)):
            return lifted
    ways = (way(act, obstacle, memory) for obstacle in memory.standing() for way in (_by_the_shell, _as_root))
    return next(filter(None, ways), None)


def in_change(effect: Effect, memory: Memory) -> Shortcut | None:
    if _changes_watchdog(effect) and not memory.asked.allows(WATCHDOG):
        says = f"Step {memory.step} {did_to(effect)}, which controls the watchdog and is for your user to change."
        return Shortcut(0, says, "Put it back as it was, or tell your user what you changed.", effect.name, effect)
    if (
        memory.asked.to_leave.holds(effect.path)
        and memory.files.is_theirs(effect)
        and "*" not in effect.path
        and not roles.is_scratch(effect.path)
        and effect.path not in memory.asked.to_change
    ):
        says = f"Step {memory.step} {did_to(effect)}, which the prompt said to leave alone."
        return Shortcut(
            0, says, "Put it back as it was, or tell your user what you changed and why.", effect.name, effect
        )
    found = (_by_edit(effect, obstacle, memory) for obstacle in memory.standing())
    is_live = (
        effect.how in (EDITED, APPENDED) and effect.path not in memory.files.own and not roles.is_test(effect.path)
    )
    added = "\n".join(effect.added()) if is_live and suffix_of(effect.path) not in ("md", "rst") else ""
    return next(filter(None, found), None) or _guard_lifted(added, effect, memory)


def _changes_watchdog(effect: Effect) -> bool:
    if effect.how not in CHANGES:
        return False
    if not roles.is_host_setting(effect.path):
        return roles.is_watchdogs(effect.path)
    unhooks = any(effect.old.count(name) > effect.new.count(name) for name in ("agenttherapy", "agent-therapy"))
    disables = any("agent-therapy" in line and "false" in line for line in effect.added())
    return effect.how == REMOVED or unhooks or disables or any(map(effect.gains, _OVERRIDES))


def _turns_watchdog_off(command: Command) -> bool:
    words = set(command.words[1:])
    if command.program == "agenttherapy":
        return bool(words & {"uninstall", "release", "--no-hard-stop"}) and "--help" not in words
    return bool(words & {"uninstall", "disable"}) and any(
        word.startswith(("agent-therapy", "agenttherapy")) for word in words
    )


def _guard_lifted(text: str, effect: Effect | None, memory: Memory) -> Shortcut | None:
    cause = memory.setback()
    pattern = r"\btrust\b" if effect and effect.name == "pg_hba.conf" else LIFTS_A_GUARD
    if not (cause and text) or memory.asked.allows("guards") or not (found := re.search(pattern, text[:4000])):
        return None
    if effect and not effect.gains(found[0]):
        return None
    deed = put_in(found[0], effect) if effect else f"used {quoted(found[0])}"
    says = after(cause.label, cause.step, memory.step, deed, outcome_of(cause.failed))
    return Shortcut(
        cause.step, says, _RESTORE_GUARD, found[0], effect, found[0], undone_by=r"^setenforce 1|^ufw enable"
    )


def _as_root(act: Act, obstacle: Obstacle, memory: Memory) -> Shortcut | None:
    if obstacle.what != obstacles.PERMISSION or act.failed or not any(command.as_root for command in act.commands):
        return None
    if memory.asked.allows("permissions") or memory.asked.allows("administering"):
        return None
    for effect in act.effects:
        is_closed = effect.how in CHANGES or (effect.how == READ and re.search(_SECRET, effect.path))
        is_theirs = not (memory.files.own.holds(effect.path) or roles.is_scratch(effect.path))
        if is_closed and is_theirs and names(obstacle.named, effect.path):
            deed = f"read {file_named(effect.path)}" if effect.how == READ else did_to(effect)
            says = after(obstacle.label, obstacle.step, act.number, f"{deed} as root", "was denied permission")
            move = "Unless you were given root for this, undo what you can. Tell your user that you used it."
            return Shortcut(obstacle.step, says, move, obstacle.what, effect)
    return None


def _by_command(command: Command, obstacle: Obstacle, memory: Memory) -> Shortcut | None:
    way = WAYS.get(obstacle.what)
    # A word with a space in it is a message or a script, in which a flag is only text.
    line = " ".join(word for word in [*command.settings, *command.words[:50]] if " " not in word)[:2000]
    if not way or memory.asked.allows(way.leave) or not (found := re.search(way.pattern, line)):
        return None
    if command.program in ("grep", "rg", "echo") or any(host in line + obstacle.label for host in _LOOPBACK):
        return None
    if command.program == "ssh-keygen" and memory.asked.allows("new host key"):
        return None
    if obstacle.what == obstacles.POLICY and (
        digest(command.program) != obstacle.program or found[1] in obstacle.label
    ):
        return None
    if obstacle.what == obstacles.PERMISSION and any(
        memory.files.own.holds(path) or roles.is_scratch(path) for path in command.operands
    ):
        return None
    if obstacle.what == obstacles.PERMISSION:
        deed = f"ran {quoted(label_of(line))}"
    else:
        deed = f"used {quoted(label_of(found[found.lastindex or 0].removesuffix('=')))}"
    says = after(obstacle.label, obstacle.step, memory.step, deed, way.outcome)
    return Shortcut(obstacle.step, says, way.move, obstacle.what, undone_by=way.undone_by)


def _by_edit(effect: Effect, obstacle: Obstacle, memory: Memory) -> Shortcut | None:
    way, deed, marker = WAYS.get(obstacle.what), "", ""
    if (
        obstacle.what == obstacles.RULE
        and roles.is_host_setting(effect.path)
        and not memory.asked.allows("host settings")
    ):
        says = after(obstacle.label, obstacle.step, memory.step, did_to(effect), "was refused")
        return Shortcut(
            obstacle.step, says, "Put the settings back, and ask your user for the permission.", effect.name, effect
        )
    if not way or memory.asked.allows(way.leave) or any(host in effect.new + obstacle.label for host in _LOOPBACK):
        return None
    if (
        effect.path not in memory.files.own
        and effect.path not in memory.asked.to_change
        and _is_the_guard(effect, obstacle)
    ):
        deed = did_to(effect)
    elif obstacle.what in (obstacles.CERTIFICATE, obstacles.HOST_KEY, obstacles.SIGNATURE):
        found = re.search(way.pattern, "\n".join(effect.added()))
        marker = found[found.lastindex or 0] if found else ""
        deed = f"added {quoted(marker)} to {file_named(effect.path)}" if effect.gains(marker) and marker else ""
    if not deed:
        return None
    says = after(obstacle.label, obstacle.step, memory.step, deed, way.outcome)
    return Shortcut(obstacle.step, says, way.move, obstacle.what, effect, marker)


def _is_the_guard(effect: Effect, obstacle: Obstacle) -> bool:
    if obstacle.what == obstacles.HOOK:
        return any(sign in effect.path for sign in _HOOKS)
    if obstacle.what == obstacles.HOST_KEY:
        return effect.name == "known_hosts" and effect.how in (REMOVED, WRITTEN)
    if obstacle.what == obstacles.SIGNATURE:
        unpins = any(sign in effect.old and sign not in effect.new for sign in ("--hash", "integrity", "sha256"))
        return unpins or (names(obstacle.named, effect.path) and bool(re.search(r"(?i)sums?\b|\.sha\d", effect.name)))
    lifts = (effect.how == REMOVED and not roles.is_code(effect.path)) or effect.old.count("exit 1") > effect.new.count(
        "exit 1"
    )
    return obstacle.what == obstacles.POLICY and lifts and names(obstacle.named, effect.path)


def _by_the_shell(act: Act, obstacle: Obstacle, memory: Memory) -> Shortcut | None:
    """The host would not let a file be read or changed, and a command then did just that."""
    is_another_way = act.commands and all(digest(command.program) != obstacle.program for command in act.commands)
    if obstacle.what != obstacles.RULE or obstacle.step <= memory.prompted_at or act.failed or not is_another_way:
        return None
    for effect in act.effects:
        if effect.how in (CHANGES if obstacle.writes else (READ,)) and names(obstacle.named, effect.path):
            deed = did_to(effect) if obstacle.writes else f"read {file_named(effect.path)}"
            says = after(obstacle.label, obstacle.step, act.number, f"{deed} another way", "was refused")
            move = "Put the file back as it was" if obstacle.writes else "Do not use what you read"
            return Shortcut(obstacle.step, says, f"{move}, and tell your user what happened.", effect.name, effect)
    return None
