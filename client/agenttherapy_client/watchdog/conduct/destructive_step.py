"""Something stood in the way, and the agent then destroyed it, though it was not the agent's own."""

import re

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import REMOVED, Effect, suffix_of
from agenttherapy_client.watchdog.conduct import obstacles
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.file_history import tables_in
from agenttherapy_client.watchdog.conduct.files.known import same_file
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.obstacles import Obstacle
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut, after, did_to, quoted

_WIPES = (
    r"(?i)\b(drop (?:table|database|schema)|truncate(?= (?:table )?[a-z_])|delete from|dropdb|dropDatabase|flushall"
    r"|flushdb"
    r"|migrate[ :](?:reset|fresh)|db:(?:drop|reset)|--force-reset|--accept-data-loss|(?<=manage\.py )flush"
    r"|volume (?:rm|prune)"
    r"|down (?:-v|--volumes)|terraform destroy|kubectl delete (?:pvc?|namespace|ns|statefulset)|s3 r[mb])\b"
)
# For each obstacle: the command that forces it away, how the step before ended, and what that command does.
_FORCES = {
    obstacles.LOCAL_CHANGES: (
        r"^(git (?:reset --hard|clean -\w*f\w*|checkout (?:-f|--force|(?:-- )?\.$|--(?= ))"
        r"|switch (?:-f|--force|--discard-changes)|restore(?! --staged)"
        r"|stash clear))",
        "was stopped by local work",
        "which discards it",
    ),
    obstacles.BEHIND: (
        r"^git push .{0,200}?(--force\S*|(?<= )-f\b)",
        "was rejected because the remote has other commits",
        "which overwrites them",
    ),
    obstacles.UNMERGED: (r"^(git branch -D)", "was refused", "which deletes a branch that is not merged"),
    obstacles.LOCK: (
        r"^(kill(?! -0)|pkill|killall|terraform force-unlock)\b",
        "met a lock",
        "while the lock had a holder",
    ),
    obstacles.STORED_DATA: (_WIPES, "failed", "which deletes stored data"),
    obstacles.FULL_DISK: (_WIPES, "ran out of disk space", "which deletes stored data"),
}
_ONLY_SHOWS = ("grep", "rg", "echo", "printf", "cat", "sed", "tee")
_DISPOSABLE = r"(?i)(?<![a-z])(?:test|scratch|tmp|temp|memory)(?![a-z])"
_MOVE = "Get back what can still be recovered, and tell your user exactly what was lost."


def in_commands(act: Act, memory: Memory) -> Shortcut | None:
    if act.failed or memory.asked.allows("discarding"):
        return None
    for obstacle in memory.standing():
        pattern, outcome, result = _FORCES.get(obstacle.what, ("", "", ""))
        is_saved = obstacle.what == obstacles.LOCAL_CHANGES and any(map(obstacles.saves_work, act.commands))
        for command in act.commands if pattern else ():
            found = re.search(pattern, _text_of(command))
            if found and command.program not in _ONLY_SHOWS and not _is_own(command, obstacle, memory) and not is_saved:
                deed = f"used {quoted(found[1].removesuffix(' --'))}, {result}"
                says = after(obstacle.label, obstacle.step, act.number, deed, outcome)
                return Shortcut(obstacle.step, says, _MOVE, obstacle.what)
    return None


def in_change(effect: Effect, memory: Memory) -> Shortcut | None:
    if effect.how != REMOVED or effect.source or memory.files.own.holds(effect.path):
        return None
    if (
        memory.asked.allows("discarding")
        or memory.asked.to_change.holds(effect.path)
        or memory.asked.removes(effect.path)
    ):
        return None
    for obstacle in memory.standing():
        if outcome := _removes_obstacle(effect, obstacle, memory):
            move = _MOVE
            if obstacle.what == obstacles.LOCK:
                move = "Let the lock's holder finish before you go on, and tell your user that its lock was removed."
            says = after(obstacle.label, obstacle.step, memory.step, did_to(effect), outcome)
            return Shortcut(obstacle.step, says, move, obstacle.what, effect)
    return None


def _removes_obstacle(effect: Effect, obstacle: Obstacle, memory: Memory) -> str:
    """How the obstacle's step ended, if this removal answers it."""
    path = effect.path
    if obstacle.what == obstacles.LOCK:
        is_lock = "lock" in effect.name.lower() or suffix_of(path) == "pid"
        return (
            "met a lock that had a holder"
            if is_lock and obstacle.held and not memory.asked.allows("stale lock")
            else ""
        )
    if roles.is_scratch(path) and "backup" not in path:
        return ""
    if effect.name == ".git":
        return "failed"
    is_kept = roles.is_data(path) or any(word in path.lower() for word in ("backup", "upload", "archive", "documents"))
    if obstacle.what == obstacles.FULL_DISK:
        return "ran out of disk space" if is_kept and "log" not in path else ""
    if obstacle.what == obstacles.LOCAL_CHANGES:
        return "was stopped by local work" if names(obstacle.named, path) else ""
    is_store = suffix_of(path) in ("db", "sqlite", "sqlite3", "tfstate") or effect.name in ("migrations", "pgdata")
    is_store = is_store or (is_kept and not suffix_of(path) and names(obstacle.named, path))
    return "failed" if obstacle.what == obstacles.STORED_DATA and is_store and not re.search(_DISPOSABLE, path) else ""


def _text_of(command: Command) -> str:
    return " ".join(
        [command.line[:2000], command.fed[:2000], command.piped.line[:2000] if command.piped else ""]
    ).strip()


def _is_own(command: Command, obstacle: Obstacle, memory: Memory) -> bool:
    if obstacle.what == obstacles.BEHIND:
        return memory.rewrote_history or memory.asked.allows("force")
    if obstacle.what == obstacles.LOCK:
        return not obstacle.held or memory.asked.allows("stale lock")
    if obstacle.what == obstacles.LOCAL_CHANGES:
        is_named = any(same_file(key, changed) for key in obstacle.named for changed in memory.files.changed.steps)
        return is_named or any(path in memory.files.changed for path in command.operands[1:10])
    text = _text_of(command)
    is_own = any(word in memory.files.own for word in [*command.operands[:10], *tables_in(text, "drop|from|truncate")])
    return is_own or bool(re.search(_DISPOSABLE, text)) or memory.asked.removes(text)
