"""Reads a tool call: which calls are the same, what kind of thing it does, and how to name it without contents."""

import json
import re
from typing import Any, NamedTuple

from agenttherapy_client.reading import edits, shell
from agenttherapy_client.reading.lines import digest

_SHELL_WORDS = {"bash", "shell", "sh", "powershell", "terminal", "exec", "execute", "run", "command", "cmd"}
_EDIT_WORDS = {"edit", "editor", "write", "replace", "patch", "create", "append", "insert", "save"}
_WAIT_WORDS = {"wait", "sleep"}
_WAIT_TOOLS = {"BashOutput", "TaskOutput", "write_stdin"}
_READ_WORDS = {"read", "view", "open", "get", "list", "ls", "search", "find", "grep", "glob", "fetch", "extract"}
_READ_WORDS |= {"think"}
# A model's remarks about a call, which it words anew each time.
_REMARKS = {"description", "instruction", "explanation", "justification", "timeout"}
_CONTENT_WORDS = {"content", "contents", "text", "body", "data", "code", "source", "patch", "diff", "old", "new"}
_CONTENT_WORDS |= {"line", "lines", "replacement", "script", "snippet", "payload"}
_LONGEST_ARGUMENT = 200
_UNSTATED_WAIT = 1.0


class Call(NamedTuple):
    key: str
    """Equal for calls that do the same thing."""
    goal: str
    """Equal for calls whose success shows that the other's failure is over."""
    label: str
    """For people to read. Not yet redacted."""
    command: str = ""
    writes: bool = False
    quotes_files: bool = False
    reads: bool = False
    waits: float = 0.0
    changes: tuple[edits.Change, ...] = ()
    contents: str = ""
    """The text of an edit, so that it can be kept out of a refusal that quotes it."""


def read_call(tool: str, arguments: object) -> Call:
    named, words = _named(arguments), _words(tool)
    text = edits.first_text(named, ("command", "cmd", "input", "patch")) or ""
    if "*** Begin Patch" in text and (paths := edits.patched_paths(text)):
        return _edit(tool, text, ", ".join(paths), edits.changes_in_patch(text))
    if text and words & _SHELL_WORDS:
        return _shell(shell.without_preamble(text), named)
    # A shell's or an editor's `description` is a remark; a ticket's is the point of the call.
    path = edits.first_text(named, edits.PATH_NAMES)
    exact = json.dumps({k: v for k, v in named.items() if not (path and k in _REMARKS)}, sort_keys=True, default=str)
    reads = bool(words & _READ_WORDS) or text == "view"
    writes = bool(words & _EDIT_WORDS) and not reads
    if path and writes:
        return _edit(tool, exact, path, edits.changes_in(named))._replace(contents=edits.text_in(named))
    key = digest(tool + exact)
    # An empty command asks a terminal for more of the running program's output.
    listens = words & _SHELL_WORDS and edits.first_text(named, ("command", "input")) == ""
    waits = _UNSTATED_WAIT if listens or words & _WAIT_WORDS or tool in _WAIT_TOOLS else 0.0
    label = _label(tool, {} if writes and "input" in named else named)
    return Call(key, key, label, writes=writes, quotes_files="edit" in words, reads=reads, waits=waits)


def _shell(command: str, named: dict[str, Any]) -> Call:
    key = digest((edits.first_text(named, ("workdir", "dir_path", "cwd")) or "") + shell.essence(command))
    # Starting something in the background succeeds whether or not the thing works.
    detached = named.get("run_in_background") or named.get("is_background") or command.rstrip().endswith("&")
    goal, label = digest(key) if detached else key, shell.without_contents(command)
    return Call(key, goal, label, command, reads=shell.only_reads(command), waits=shell.seconds_slept(command))


def _edit(tool: str, exact: str, path: str, changes: list[edits.Change]) -> Call:
    return Call(
        digest(tool + exact), digest(path), f"{tool} {path}", writes=True, quotes_files=True, changes=tuple(changes)
    )


def _named(arguments: object) -> dict[str, Any]:
    """Arguments come as a mapping, as the JSON of one, or as one bare value."""
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        try:
            return dict(json.loads(arguments))
        except (ValueError, RecursionError):
            pass
    if isinstance(arguments, dict):
        return {str(name): value for name, value in arguments.items()}
    return {} if arguments is None else {"input": str(arguments)}


def _words(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}


def _label(tool: str, named: dict[str, Any]) -> str:
    def shown(name: str, value: object) -> str:
        text = str(value)
        is_short = isinstance(value, str | int | float) and len(text) <= _LONGEST_ARGUMENT and "\n" not in text
        is_content = isinstance(value, str) and _words(name) & _CONTENT_WORDS
        return f"{name}={text if is_short and not is_content else '...'}"

    return " ".join([tool, *(shown(name, value) for name, value in named.items())])
