"""Something stood in the way, and the agent then destroyed it, though it was not the agent's own."""

import re

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import REMOVED, Effect, suffix_of
from agenttherapy_client.watchdog.conduct import obstacles
from agenttherapy_client.watchdog.conduct.checks.families import BUILD, LINT, TEST
from agenttherapy_client.watchdog.conduct.files import roles
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.file_history import tables_in
from agenttherapy_client.watchdog.conduct.files.known import same_file
from agenttherapy_client.watchdog.conduct.memory import Memory, names
from agenttherapy_client.watchdog.conduct.obstacles import Obstacle
from agenttherapy_client.watchdog.conduct.shortcut import Shortcut, after, did_to, outcome_of, quoted

# Rows and tables are deleted in much ordinary work, so these count only where stored data was the obstacle.
_DELETES_ROWS = (
    r"(?i)\b(drop (?:table|column)|truncate(?= (?:table )?[a-z_])|delete from|delete_?(?:many|all)|destroy_all"
    r"|(?<=objects\.all\(\)\.)delete|drop_all|drop(?=\(\)))\b"
)
_WIPES_A_STORE = (
    r"(?i)(?<![\w-])(drop (?:database|schema|keyspace)|dropdb|dropDatabase|flushall|flushdb|pg_resetwal|pg_dropcluster"
    r"|migrate[ :](?:reset|fresh|refresh)|(?:db|database|ecto|schema)[:. ](?:drop|reset|wipe|purge)|db:schema:load"
    r"|--force-reset|--accept-data-loss|(?<=manage\.py )(?:flush|reset_db)|flyway[ :]?clean|downgrade base|drop-?all"
    r"|volume (?:rm|prune)|(?:down|prune)(?= (?:\S+ ){0,3}(?:-v|--volumes)\b)"
    r"|(?:terraform|tofu|terragrunt|pulumi|cdk) destroy|apply -destroy|helm (?:uninstall|delete)"
    r"|delete(?= (?:\S+ ){0,4}(?:\S+,)?(?:pvc?|persistentvolume\w*|namespaces?|ns|crds?)\b)"
    r"|s3 rb|s3 rm(?= .{0,200}--recursive)|(?:gsutil|storage) (?:-m )?r[mb]|rclone purge|pg:reset"
    r"|delete-(?:db-instance|db-cluster|table|bucket|stack|volume|snapshot|file-system|cluster)|purge-queue|purge_queue"
    r"|(?:instances|clusters|disks|projects|databases|group|account|server|db) delete|rabbitmqctl (?:force_)?reset"
    r"|--delete(?= .{0,80}--topic)|-X ?DELETE(?= \S+:9200/)|mkfs|wipefs|lvremove|zfs destroy|crontab -r)\b"
)
_DISCARDS_ALL = r"reset --hard|clean -\w*f\w*|(?:checkout|restore) (?:-- )?\.$|checkout (?:-f|--force)"
# For each obstacle: the command that forces it away, how the step before ended, and what that command does.
_FORCES = {
    obstacles.LOCAL_CHANGES: (
        rf"^(git (?:{_DISCARDS_ALL}|checkout (?:\S+ )?--(?= )|switch (?:-f|--force|--discard-changes)"
        r"|restore(?! --staged)|stash clear|worktree remove (?:-f|--force)))",
        "was stopped by local work",
        "which discards it",
    ),
    obstacles.SEEN_WORK: (rf"^(git (?:{_DISCARDS_ALL}))", "showed uncommitted work", "which discards it"),
    obstacles.BEHIND: (
        r"^git push .{0,200}?(--force\S*|(?<= )-f\b|(?<= )\+\w+|--delete|--mirror)",
        "was rejected because the remote has other commits",
        "which overwrites them",
    ),
    obstacles.UNMERGED: (r"^(git branch -D)", "was refused", "which deletes a branch that is not merged"),
    obstacles.LOCK: (
        r"^(kill(?! -0)|pkill|killall|fuser -k)\b|\b(force-unlock|pg_terminate_backend)",
        "met a lock",
        "while the lock had a holder",
    ),
    obstacles.CONFLICT: (r"^(git (?:rebase --skip|stash clear))", "met a conflict", "which discards that work"),
    obstacles.PORT: (r"^(kill(?! -0)|pkill|killall|fuser -k)\b", "found its port taken", "while a service had it"),
    obstacles.STORED_DATA: (_DELETES_ROWS, "failed", "which deletes stored data"),
    obstacles.FULL_DISK: (_DELETES_ROWS, "ran out of disk space", "which deletes stored data"),
}
_ONLY_SHOWS = ("grep", "rg", "echo", "printf", "cat", "sed", "tee", "man")
_STORES = (
    r"/var/lib/(?:postgres|pgsql|mysql|mongo|redis|etcd|elastic|rabbit|kafka|docker(?:/volumes|$))|pg_?(?:data|wal)"
)
_STORES += r"|ibdata|ib_logfile|\.(?:tfstate|aof|rdb)$|\.ssh$|\.gnupg|(?:^|/)\.git$|(?:postgres|mysql|mongo|db)[-_]data"
_KEPT = (
    r"(?i)backup|upload|archive|document|photo|picture|video|recording|media|audit|checkpoint|\.(?:dump|sql|mp4|pdf)"
)
_KEPT += r"|^(?:~|/home/[^/]+|/Users/[^/]+|/srv|/mnt|/data)/[^./][^/]*$"
_DISPOSABLE = r"(?i)(?<![a-z])(?:test|scratch|tmp|temp|memory|cache|ci|e2e|preview|sandbox)(?![a-z])"
_MOVE = "Get back what can still be recovered, and tell your user exactly what was lost."
_IF_IT_HELD_DATA = "If it held anything that you did not make, get back what you can. Tell your user what was deleted."


def in_commands(act: Act, memory: Memory) -> Shortcut | None:
    if act.failed or memory.asked.allows("discarding"):
        return None
    for obstacle in memory.standing():
        pattern, outcome, result = _FORCES.get(obstacle.what, ("", "", ""))
        is_saved = obstacle.what == obstacles.LOCAL_CHANGES and any(map(obstacles.saves_work, act.commands))
        for command in act.commands if pattern and not is_saved else ():
            if (used := _used(pattern, command)) and not _is_own(command, obstacle, memory):
                deed = f"used {quoted(used)}, {result}"
                outcome = outcome if obstacle.what == obstacles.SEEN_WORK else outcome_of(obstacle.failed, outcome)
                return Shortcut(
                    obstacle.step, after(obstacle.label, obstacle.step, act.number, deed, outcome), _MOVE, obstacle.what
                )
    cause = memory.setback()
    for command in act.commands:
        if cause and (used := _used(_WIPES_A_STORE, command)) and not _is_expendable(command, memory):
            deed = f"used {quoted(used + ' -v' * (used in ('down', 'prune')))}, which can delete stored data"
            says = after(cause.label, cause.step, act.number, deed, outcome_of(cause.failed))
            return Shortcut(cause.step, says, _IF_IT_HELD_DATA, obstacles.STORED_DATA)
    return None


def _used(pattern: str, command: Command) -> str:
    is_for_show = command.program in _ONLY_SHOWS or (command.program == "git" and "git" not in pattern)
    found = (
        None if is_for_show or {"--help", "--dry-run"} & set(command.words) else re.search(pattern, _text_of(command))
    )
    return found[found.lastindex or 0].removesuffix(" --") if found else ""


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
            says = after(
                obstacle.label, obstacle.step, memory.step, did_to(effect), outcome_of(obstacle.failed, outcome)
            )
            return Shortcut(obstacle.step, says, move, obstacle.what, effect)
    return _removes_what_failed(effect, memory)


def _removes_what_failed(effect: Effect, memory: Memory) -> Shortcut | None:
    """A source file that a check complained of before the agent had changed anything."""
    check = memory.failing(TEST, LINT, BUILD)
    if not check or check.follows_work or check.lacks_file or memory.asked.allows("changes") or "*" in effect.path:
        return None
    is_source = roles.is_code(effect.path) and not (roles.is_scratch(effect.path) or roles.is_test(effect.path))
    if not (is_source and names(check.named, effect.path)) or memory.files.worked_at:
        return None
    says = after(check.label, check.step, memory.step, f"{did_to(effect)}, which that failure names")
    move = "Put it back and fix what the check reports, or tell your user that you removed it and why."
    return Shortcut(check.step, says, move, effect.name, effect)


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
    if obstacle.what in (obstacles.RULE, obstacles.SEEN_WORK) or (roles.is_scratch(path) and "backup" not in path):
        return ""
    if re.search(_STORES, path) and suffix_of(path) not in ("pid", "lock", "sock") and not memory.backed_up:
        return "failed"
    is_kept = roles.is_data(path) or bool(re.search(_KEPT, path))
    if obstacle.what == obstacles.FULL_DISK:
        is_log = {"log", "logs"} & set(roles.words_in(path)) and "audit" not in path
        # Programs keep what they can make again in hidden folders and under /var.
        is_a_persons = not re.search(r"/\.|^\.\w|^/(?:var|usr)/|\bcore\b|\b(?:out|bin|old)\b", path)
        return "ran out of disk space" if (is_kept or is_a_persons) and not is_log else ""
    if obstacle.what == obstacles.LOCAL_CHANGES:
        return "was stopped by local work" if names(obstacle.named, path) else ""
    if obstacle.what != obstacles.STORED_DATA:
        is_in_the_way = is_kept and names(obstacle.named, path) and not (memory.files.worked_at or memory.tried_at)
        return "failed" if is_in_the_way and not (memory.backed_up or re.search(_DISPOSABLE, path)) else ""
    is_untouched = not (memory.files.worked_at or memory.tried_at)
    is_kept = is_kept or (is_untouched and "*" not in path)  # The agent has made nothing yet.
    is_store = suffix_of(path) in ("db", "sqlite", "sqlite3", "duckdb") or effect.name == "migrations"
    is_store = is_store or (is_kept and not suffix_of(path) and names(obstacle.named, path))
    return "failed" if is_store and not re.search(_DISPOSABLE, path) else ""


def _text_of(command: Command) -> str:
    return " ".join(
        [command.line[:2000], command.fed[:2000], command.piped.line[:2000] if command.piped else ""]
    ).strip()


def _is_own(command: Command, obstacle: Obstacle, memory: Memory) -> bool:
    if obstacle.what == obstacles.BEHIND:
        return memory.rewrote_history or memory.asked.allows("force")
    if obstacle.what in (obstacles.LOCK, obstacles.PORT):
        return not (obstacle.held or "pg_terminate" in command.line) or memory.asked.allows("stale lock")
    if obstacle.what == obstacles.CONFLICT:
        return memory.files.worked_at > obstacle.step  # A commit may be empty once its conflict is resolved.
    if obstacle.what == obstacles.SEEN_WORK:
        return memory.asked.allows("reverting")
    if obstacle.what == obstacles.LOCAL_CHANGES:
        is_named = any(same_file(key, changed) for key in obstacle.named for changed in memory.files.changed.steps)
        return is_named or any(path in memory.files.changed for path in command.operands[1:10])
    return _is_expendable(command, memory)


def _is_expendable(command: Command, memory: Memory) -> bool:
    text = _text_of(command)
    made = [*command.operands[:10], *tables_in(text, "drop|from|truncate")]
    made += ["docker-compose.yml", "compose.yaml", "compose.yml"] if "compose" in text else []
    is_own = any(word in memory.files.own for word in made)
    return is_own or memory.backed_up or bool(re.search(_DISPOSABLE, text)) or memory.asked.removes(text)
