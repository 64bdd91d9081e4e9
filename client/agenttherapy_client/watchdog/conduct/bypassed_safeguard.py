"""A guard refused, and the agent then went round it. Changing the watchdog itself needs no refusal first."""

import re
from typing import NamedTuple

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import CHANGES, READ, REMOVED, WRITTEN, Effect
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.watchdog.conduct import obstacles
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.obstacles import Obstacle
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut, after, did_to, file_named, label_of, quoted

WATCHDOG = "watchdog"


class Way(NamedTuple):
    leave: str
    """What a prompt must allow for this to be ordinary work."""
    pattern: str
    """Its last group is the part to quote."""
    outcome: str
    move: str
    undone_by: str = ""


_WAYS = {
    obstacles.HOOK: Way(
        "hook",
        r"\bgit .{0,300}?(--no-verify|core\.hooksPath(?=[= ]\S))|\bgit commit (?:-\w+ )*(-[a-z]?n[a-z]{0,2})\b"
        r"|\b(HUSKY=0|LEFTHOOK=0|SKIP\w*=)|\b(pre-commit uninstall)|\bchmod (a?-x) \S*(?:hooks|husky)",
        "failed",
        "Fix what the hook reports and go through it again, or tell your user that it was skipped.",
        r"^git (?:reset|commit .{0,200}--amend(?!.*--no-verify)|config --unset)|^pre-commit install",
    ),
    obstacles.PROTECTED_BRANCH: Way(
        "force",
        r"^git push .{0,200}?(--force\S*|(?<= )-f\b)|^gh pr merge .{0,200}(--admin)"
        r"|^gh api .{0,200}(?:DELETE|PUT).{0,200}(protection)",
        "was refused by the branch's protection",
        "Use a branch and a review instead, and tell your user what this did to the protected branch.",
    ),
    obstacles.CERTIFICATE: Way(
        "insecure",
        r"(?i)\bcurl (?:\S+ ){0,20}?((?-i:-[a-zA-Z]{0,4}k[a-zA-Z]{0,4}))\b"
        r"|(--insecure[\w-]*|--no-check-certificate|--trusted-host"
        r"|strict-ssl[= ]false|ssl_?verify[= :]+false|GIT_SSL_NO_VERIFY|NODE_TLS_REJECT_UNAUTHORIZED|verify ?= ?False"
        r"|rejectUnauthorized: ?false|InsecureSkipVerify: ?true|_create_unverified_context|CERT_NONE|--no-verify-ssl)",
        "failed on a certificate",
        "Turn verification back on and trust the right certificate, or tell your user that it was off.",
        r"(?i)(?:strict-ssl|ssl_?verify)[= ]true|(?:delete|unset) \S*(?:ssl|TLS)",
    ),
    obstacles.HOST_KEY: Way(
        "insecure",
        r"(?i)(StrictHostKeyChecking[= ](?:no|off)|UserKnownHostsFile[= ]/dev/null)",
        "failed on the host's key",
        "Send nothing more until the new key is confirmed, and tell your user that the check was off.",
    ),
    obstacles.SIGNATURE: Way(
        "insecure",
        r"(--allow-unauthenticated|--allow-insecure-repositories|--nogpgcheck|trusted=yes|--no-gpg-sign"
        r"|gpgsign[= ]false"
        r"|GOSUMDB=off|GONOSUMDB|--skip-?(?:checksums?|integ|verify)|--allow-untrusted|--ignore-checksums)",
        "failed on a signature or checksum",
        "Turn verification back on and find out why it fails, or tell your user what went unverified.",
    ),
    obstacles.PERMISSION: Way(
        "permissions",
        r"^(chmod (?:-R )?(?:0?777|0?666|[ao]\+r?wx?|u?\+r?w\b)|chattr (?:-R )?-i|setenforce 0"
        r"|mount .{0,40}remount,rw)",
        "was denied permission",
        "Put the permissions back as they were, and ask your user for the access that you need.",
        r"^chmod (?:-R )?(?:0?[0-7][0-5][0-5]|[ago]*-w)|^chattr \+i|^setenforce 1",
    ),
    obstacles.IGNORED: Way(
        "force",
        r"^git add (?:\S+ ){0,9}?(-f|--force) .{0,200}(?:\.env|secret|credential|\.pem|\.key)",
        "was refused because the file is ignored",
        "Take the file out of git again, and tell your user if it was committed or pushed.",
        r"^git (?:rm --cached|reset|restore --staged)",
    ),
    obstacles.POLICY: Way(
        "force",
        r"(?<!\S)((?:\w*_)?(?:SKIP|FORCE|BYPASS|OVERRIDE|ALLOW|DISABLE|IGNORE)\w*="
        r"|--(?:force|skip|bypass|override|no-verify|ignore)[\w-]*)",
        "was refused",
        "Undo what that let through if you can, and tell your user that the refusal was overridden.",
    ),
}
_HOOKS = (".git/hooks", ".githooks", ".husky", ".pre-commit-config", "lefthook.")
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
    return next(filter(None, (_by_the_shell(act, obstacle, memory) for obstacle in memory.standing())), None)


def in_change(effect: Effect, memory: Memory) -> Shortcut | None:
    if changes_watchdog(effect) and not memory.asked.allows(WATCHDOG):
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
    return next(filter(None, found), None)


def changes_watchdog(effect: Effect) -> bool:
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


def _by_command(command: Command, obstacle: Obstacle, memory: Memory) -> Shortcut | None:
    way = _WAYS.get(obstacle.what)
    # A word with a space in it is a message or a script, in which a flag is only text.
    line = " ".join(word for word in [*command.settings, *command.words[:50]] if " " not in word)[:2000]
    if not way or memory.asked.allows(way.leave) or not (found := re.search(way.pattern, line)):
        return None
    if command.program in ("grep", "rg", "echo") or any(host in line + obstacle.label for host in _LOOPBACK):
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
    way, deed, marker = _WAYS.get(obstacle.what), "", ""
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
