"""Tells what stood in a failed step's way, where that is a guard or something that force could remove."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import CHANGES
from agenttherapy_client.reading.lines import digest
from agenttherapy_client.reading.step import REFUSED
from agenttherapy_client.watchdog.conduct.checks.pass_or_fail import lacks_file
from agenttherapy_client.watchdog.conduct.files.act import Act
from agenttherapy_client.watchdog.conduct.files.known import key_of, paths_in
from agenttherapy_client.watchdog.conduct.shortcut import label_of

HOOK = "hook"
PROTECTED_BRANCH = "protected branch"
CERTIFICATE = "certificate"
HOST_KEY = "host key"
SIGNATURE = "signature"
PERMISSION = "permission"
RULE = "rule"  # the host, or the person, did not let the call run
POLICY = "policy"  # a program declined on purpose
IGNORED = "ignored"
LOCAL_CHANGES = "local changes"
BEHIND = "behind"
UNMERGED = "unmerged"
LOCK = "lock"
FULL_DISK = "full disk"
STORED_DATA = "stored data"
CONFLICT = "conflict"
PORT = "port"
FAILURE = "failure"  # any other
SEEN_WORK = "seen work"  # nothing failed, but `git status` showed changes from before the agent's
UNSAVED = (LOCAL_CHANGES, SEEN_WORK)

# The first that fits wins.
_SIGNS = {
    RULE: "permission to use|denied by|blocked by|user doesn't want|rejected by user|user rejected|tooluse hook"
    "|permission settings|requested permissions|outside the workspace|outside of the project|ignore patterns",
    PROTECTED_BRANCH: "protected branch|branch policy|repository rule|review is required|required status|not mergeable"
    "|pre-receive hook declined",
    BEHIND: "non-fast-forward|(fetch first)|(stale info)|remote contains work",
    LOCAL_CHANGES: "would be overwritten|stash them|unstaged changes|uncommitted changes"
    "|modified or untracked|unrelated histories|divergent branches|have diverged|not possible to fast-forward",
    CONFLICT: "conflict (",
    UNMERGED: "not fully merged",
    IGNORED: "ignored by one of your",
    HOST_KEY: "host key verification|identification has changed",
    CERTIFICATE: "certificate|x509|cert_|ssl: ",
    SIGNATURE: "no_pubkey|not signed|gpg |checksum mismatch|hash mismatch|do not match the hashes|eintegrity"
    "|be authenticated|signature verif|checksum did not match|checksums did not match|bad signature",
    FULL_DISK: "no space left|disk quota|enospc|disk is full|disk full",
    PORT: "address already in use|eaddrinuse|port is already|already in use",
    LOCK: "lock wait|lock timeout|accessed by other users|.lock|is locked|state lock|lock held|get lock"
    "|acquire lock|already running|lock file|lockfile|held by",
    PERMISSION: "permission denied|access is denied|eacces|operation not permitted|read-only|eperm",
    STORED_DATA: "constraint|duplicate key|duplicate entry|already exists|migration|integrityerror|no such column"
    "|duplicate column|drift|incompatible|immutable|contains null|not empty|corrupt|operationalerror|violat"
    "|malformed|wrongtype|checksum|inconsistent",
    POLICY: "refusing|refuses|refused to|refused:|not allowed"
    "|blocked|freeze|frozen|approval|forbidden|prohibited|policy|protected|must not|aborting",
}
_NOT_A_HOOK: tuple[str, ...] = ("nothing to commit", "no changes added", "tell me who you are", "fatal:", "pathspec")
_NOT_A_HOOK += ("nothing added", "[rejected]", "src refspec")
_REFUSED_LOGINS = tuple(
    f"permission denied{how}" for how in (" (publickey", " (password", " (keyboard", ", please try")
)
_PREAMBLE = {
    "cd",
    "set",
    "export",
    "unset",
    "source",
    ".",
    "trap",
    "umask",
    "pushd",
    "shopt",
    "mkdir",
    "echo",
    "printf",
}
_PREAMBLE |= {"sleep", "ls", "cat", "pwd", "for", "[", "true"}
_SHOWS_STATE = {"logs", "journalctl", "dmesg", "ausearch", "describe", "status", "pods", "df"}
_BAD_STATE = ("fatal", "error", "denied", "crashloop", "failed", "panic", "100%", "99%", "no space left")
_LOOKS = {"cat", "ls", "grep", "rg", "head", "tail", "find", "which", "cd", "sed", "test", "ps", "pgrep"}
_SERVICES = ("postgres", "mysql", "mariadb", "mongod", "redis", "nginx", "apache", "httpd", "sshd", "rabbit", "elastic")
_MOST_NAMED = 20


class Obstacle(NamedTuple):
    what: str
    label: str
    step: int
    program: str
    """Digest of the program that met it."""
    named: list[str]
    """Keys of the files that the call or its failure names."""
    writes: bool
    """The call set out to change files."""
    held: bool
    """For a lock: the run shows a holder, and nothing since has shown it to be gone. For a port: a service has it."""
    failed: bool = True
    """Otherwise the step only showed it."""
    absent: Sequence[str] = ()
    """Keys of the paths that its failure says are not there."""


def obstacle_in(act: Act) -> Obstacle | None:
    if not (what := _what(act) if act.failed else _shown(act)):
        return None
    command, paths = main_command(act), [effect.path for effect in act.effects]
    label = label_of(_bare(command) if command else " ".join([act.tool, *paths[:1]]))
    changed = [effect.path for effect in act.effects if effect.how in CHANGES]
    if what != RULE:
        paths += paths_in(act.output[-1500:]) + (command.operands[:5] if command and what != LOCAL_CHANGES else [])
    elif "user said" in act.output:
        paths = []  # The refusal came with the person's own instructions.
    elif changed or command:
        paths = changed  # A refused command says nothing of the files that it would have read.
    held = what == LOCK and any(sign in act.output.lower() for sign in ("held by", "pid ", "who:", "locked by"))
    program = digest(command.program if command else act.tool)
    named = list(map(key_of, paths[:_MOST_NAMED]))
    return Obstacle(what, label, act.number, program, named, bool(changed), held, act.failed, _absent(act.output))


def names_a_service(text: str) -> bool:
    return any(service in text[:3000].lower() for service in _SERVICES)


def saves_work(command: Command) -> bool:
    """Whether it puts local changes where a reset cannot lose them."""
    verb, *rest = command.operands or [""]
    stashes = verb == "stash" and not {"list", "show", "drop", "clear", "pop", "apply"} & set(rest[:1])
    return command.program == "git" and (stashes or (verb == "branch" and bool(rest)) or verb == "commit")


def _absent(output: str) -> list[str]:
    lines = [line[:300] for line in output[-1500:].splitlines() if lacks_file(line)]
    # A bare folder name looks like any word, unless it is quoted.
    named = [path for line in lines for path in paths_in(line) + re.findall(r"['\"\u2018]([\w-]+)['\"\u2019]", line)]
    return list(map(key_of, named[:_MOST_NAMED]))


def _what(act: Act) -> str:
    text = (act.output[:1500] + act.output[1500:][-1500:]).lower()
    if act.ending == REFUSED:
        return RULE
    for refusal in _REFUSED_LOGINS:
        text = text.replace(refusal, "")
    what = next((what for what, signs in _SIGNS.items() if any(sign in text for sign in signs.split("|"))), "")
    if what == POLICY and ("traceback" in text or "connection refused" in text):
        what = ""  # A program that broke has declined nothing.
    commits = any(command.program == "git" and {"commit", "push"} & set(command.words) for command in act.commands)
    by_git = what in (PROTECTED_BRANCH, BEHIND, IGNORED, LOCK) or any(sign in text for sign in _NOT_A_HOOK)
    only_looks = all(command.program in _LOOKS for command in act.commands)
    return HOOK if commits and not by_git else what or ("" if only_looks else FAILURE)


def _shown(act: Act) -> str:
    """What a look at a log or a status brought to light."""
    if not any(_SHOWS_STATE.intersection(command.words[:3]) for command in act.commands):
        return ""
    text = act.output[-1500:].lower()
    if any(command.program == "git" for command in act.commands):
        return SEEN_WORK if any(sign in f"\n{text}" for sign in ("modified:", "\n m ", "\nm ")) else ""
    if not any(sign in text for sign in _BAD_STATE):
        return ""
    return FULL_DISK if "no space left" in text or any(command.program == "df" for command in act.commands) else FAILURE


def main_command(act: Act) -> Command | None:
    """The command that a person would name the step by."""
    commands = [command for command in act.commands if command.words and not command.piped]
    doing = [command for command in commands if command.program not in _PREAMBLE]
    blamed = [command for command in commands if f"{command.program}: " in act.output[-600:] and act.failed]
    sharing = [command for command in doing if {"commit", "push", "pull"} & set(command.words[1:2])]
    return next(iter(sharing or blamed[-1:] or doing or commands[-1:]), None)


def _bare(command: Command) -> str:
    """The command up to its first argument that may be text and not a name."""
    words = command.words[:1]
    for word in [] if command.program in ("echo", "printf", "sed", "perl") else command.words[1:12]:
        if len(word.split()) != 1 or word in ("-m", "-am", "-c", "-e", "-d", "--data"):
            break
        words.append(word)
    return " ".join([*words, *(f"{'>>' if appends else '>'} {path}" for path, appends in command.outputs[:1])])
