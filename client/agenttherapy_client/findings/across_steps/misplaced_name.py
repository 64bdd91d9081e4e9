"""The path that is not found stood differently earlier in the run, or is relative to a folder that was left."""

import re

from agenttherapy_client.findings.finding import Finding
from agenttherapy_client.findings.run import Run, code, found
from agenttherapy_client.reading import trace as kinds
from agenttherapy_client.reading.lines import mentions
from agenttherapy_client.reading.syntax import simple_commands, unquoted
from agenttherapy_client.reading.trace import Trace

_NOT_FOUND = ("no such file", "does not exist", "not found", "cannot find", "can't open", "enoent", "cannot stat")
_ABOUT_TEXT = (
    r"(?i)(?:not found|cannot find .{0,80}) in |\b(?:string|text|pattern|lines?|symbol|method) .{0,30}not found"
)
_PATH = r"(?<![\w:/.-])(?:[~.]{0,2}/)?(?:[\w@.+-]{1,80}/){0,14}[\w@+-][\w@.+-]{0,80}\w"
_WITH_SPACES = r"""(?:/|(?<!\S)['"])[^'":,]{1,200} """
_PLACEHOLDER = r"(?i)(?:^|/)path[/_]to[/_]|(?:^|/)your[_-]"


def find(run: Run) -> Finding | None:
    if not run.obstacle or not (path := _missing_path(run.obstacle[-1])):
        return None
    opening = f"{code(path)} was not found at {run.cite(run.obstacle)}"
    if re.search(_PLACEHOLDER, path):
        return found(
            "misplaced_name", f"{opening}: it is a placeholder.", "Find the real path, and pass that.", run.obstacle
        )
    return _after_a_move(run, path, opening) or _seen_elsewhere(run, path, opening) or _never_made(run, opening)


def _missing_path(failure: Trace) -> str:
    if not mentions(failure.detail, _NOT_FOUND) or re.search(_ABOUT_TEXT, failure.detail):
        return ""
    # A shell names itself or its script, and the line, before the message.
    message = re.sub(r"^\S+: (?:line )?\d+: ", "", failure.detail)
    named = [name for name in re.findall(_PATH, message) if "/" in name or re.search(r"\w\.[a-z]\w{0,6}$", name)]
    path = "".join(named[-1:] or (failure.paths[:1] if failure.sort != kinds.SHELL else ()))
    is_the_end_of_a_name = path[:1] != "/" and re.search(_WITH_SPACES + re.escape(path), message)
    return path if code(path) and not is_the_end_of_a_name else ""


def _after_a_move(run: Run, path: str, opening: str) -> Finding | None:
    """A `cd` of its own moved into a folder that the relative path names again."""
    moves = [(t, each) for t in run.before(run.obstacle[-1]) if t.sort == kinds.SHELL for each in _lasting_moves(t)]
    if not moves or path[0] in "/~":
        return None
    step, folder = moves[-1]
    inside, parts = folder.strip("/").split("/"), path.removeprefix("./").split("/")
    shared = next((n for n in range(len(parts) - 1, 0, -1) if inside[-n:] == parts[:n]), 0)
    if not shared or step.number > run.obstacle[0].number or not code(folder):
        return None
    right = "/".join([folder.rstrip("/")] * (folder[0] == "/") + parts[shared:])
    says = f"{opening}. It is relative, and {run.cite([step])} had already moved into {code(folder)}."
    return found("misplaced_name", says, f"Use {code(right)}.", [step, *run.obstacle])


def _lasting_moves(trace: Trace) -> list[str]:
    commands = simple_commands(trace.action)
    lasts = [
        each for each in commands if each.words[:1] == ["%cd"] or (each.words[:1] == ["cd"] and len(commands) == 1)
    ]
    return [unquoted(each.arguments[0]) for each in lasts if each.arguments]


def _seen_elsewhere(run: Run, path: str, opening: str) -> Finding | None:
    name = path.rpartition("/")[2]
    tried = [trace.action for trace in run.traces if trace.failed and mentions(trace.detail, _NOT_FOUND)]
    for trace in reversed(run.traces):
        for seen in _paths_shown(trace):
            is_alike = _folded(seen.rpartition("/")[2]) == _folded(name)
            is_other = not _is_the_same(seen, path) and not any(seen in action.split() for action in tried)
            if is_alike and is_other and code(seen) and ("/" in seen or seen != name):
                says = f"{opening}, but {run.cite([trace])} showed {code(seen)}."
                move = _use(seen, path, run.obstacle[-1])
                return found("misplaced_name", says, move, [trace, *run.obstacle]) if move else None
    return None


def _use(seen: str, path: str, failure: Trace) -> str:
    if path in failure.action or path in failure.paths:
        return f"Use {code(seen)}."
    for option, folder in re.findall(r"(--?[\w-]+[ =])([\w./~-]+)", failure.action):
        rest = path.removeprefix(folder.rstrip("/"))
        if "/" in folder and rest != path and rest[:1] == "/" and seen.endswith(rest) and seen != rest:
            return f"The program adds {code(rest[1:])} itself, so pass {code(option + seen.removesuffix(rest))}."
    if path[0] != "/" and seen.endswith(tail := path.removeprefix(".").removeprefix("/")):
        home = code(seen[: -len(tail) - 1] or "/")
        return f"The program looks for it in the current folder, so run it from {home}, or point it there."
    return ""


def _paths_shown(trace: Trace) -> list[str]:
    """Paths that a step that worked listed or used."""
    if trace.failed:
        return []
    used = [word for word in re.findall(_PATH, trace.action) if "/" in word]
    if not trace.names:
        return [] if trace.sort == kinds.TOOL or re.search(r"\b(?:rm|mv|echo)\b|\|\||2>", trace.action) else used
    folder = used[0].rstrip("/") + "/" if len(used) == 1 and " -R" not in trace.action else ""
    return [name if "/" in name else folder + name for name in trace.names]


def _never_made(run: Run, opening: str) -> Finding | None:
    """An edit of a file that is not there, with nothing to replace or no sign that it ever was."""
    edits = [trace for trace in run.obstacle if trace.sort == kinds.EDIT]
    if len(edits) < 2:
        return None
    says = f"{opening}, and this edit tool cannot create a file."
    move = "If the file is new, create it another way first. If not, list the folder and use its full path."
    return found("misplaced_name", says, move, edits)


def _is_the_same(seen: str, path: str) -> bool:
    return seen.removeprefix("./") == path.removeprefix("./")


def _folded(name: str) -> str:
    return re.sub(r"[_-]", "", name.lower())
