"""Reads a tool call: which calls are the same, what kind of thing it does, and how to name it without contents."""

import json
import re
from typing import Any, NamedTuple

from agenttherapy_client.reading import edits, shell
from agenttherapy_client.reading.labels import command_label, tool_label, words_of
from agenttherapy_client.reading.lines import digest

_SHELL_WORDS = {"bash", "shell", "sh", "powershell", "terminal", "exec", "execute", "run", "command", "cmd"}
_PLAIN_SHELLS = {"bash", "shell", "sh"}
_SHELL_ARGUMENTS = {"command", "cmd", "input", "restart", "action", "script"}
_EDIT_WORDS = {"edit", "editor", "write", "replace", "patch", "create", "append", "insert", "save"}
_WAIT_WORDS = {"wait", "sleep"}
_WAIT_TOOLS = {"write_stdin", "read_bash", "read_agent"}
_OUTPUT_WORDS = {"output", "poll"}
_READ_WORDS = {"read", "view", "open", "get", "list", "ls", "search", "find", "grep", "glob", "fetch", "extract"}
_READ_WORDS |= {"think", "snapshot", "screenshot"}
# A model's remarks about a call, which it words anew each time.
_REMARKS = {"description", "instruction", "explanation", "justification", "timeout", "timeout_ms"}
LONGEST_PATH = 200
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
    path: str = ""
    """The file that a tool other than the shell acts on."""
    size: int = 0
    """The length of its arguments."""
    gist: str = ""


def read_call(tool: str, arguments: object) -> Call:
    named = named_arguments(arguments)
    call = _read(tool, named)
    is_code = call.writes and not call.path.endswith((".md", ".txt", ".rst"))
    return call._replace(
        size=sum(len(str(value)) for value in named.values()), gist=edits.gist_of(named) if is_code else ""
    )


def _read(tool: str, named: dict[str, Any]) -> Call:
    words = words_of(tool)
    text = edits.first_text(named, ("command", "cmd", "input", "patch")) or ""
    if "*** Begin Patch" in text and (paths := edits.patched_paths(text)):
        return _edit(tool, text, ", ".join(paths), edits.changes_in_patch(text))
    if words & _SHELL_WORDS and (command := text or _command_in(named)):
        return _shell(shell.without_preamble(command) or command, named)
    if words and words <= _PLAIN_SHELLS and named and not named.keys() & _SHELL_ARGUMENTS:
        return _shell(json.dumps(named, default=str), {})
    return _other_tool(tool, named, words, text)


def _other_tool(tool: str, named: dict[str, Any], words: set[str], text: str) -> Call:
    if text.lstrip().startswith("{"):
        named, text = {**_what_is_legible(text), "text": text}, ""
    # A shell's or an editor's `description` is a remark; a ticket's is the point of the call.
    path = edits.first_text(named, edits.PATH_NAMES)
    exact = json.dumps({k: v for k, v in named.items() if not (path and k in _REMARKS)}, sort_keys=True, default=str)
    reads = bool(words & _READ_WORDS) or text == "view"
    writes = bool(words & _EDIT_WORDS) and not reads
    if path and writes:
        return _edit(tool, exact, path, edits.changes_in(named))._replace(contents=edits.text_in(named))
    if writes and (place := _opening(text, tool)):
        return _edit(tool, exact, place, [])._replace(contents=text.partition("\n")[2], path=place * ("." in place))
    key = digest(tool + exact)
    # An empty command asks a terminal for more of the running program's output.
    listens = words & _SHELL_WORDS and edits.first_text(named, ("command", "input")) == ""
    waits = _UNSTATED_WAIT if listens or words & (_WAIT_WORDS | _OUTPUT_WORDS) or tool in _WAIT_TOOLS else 0.0
    # A bare text is a command of the tool's own, which may or may not open with the tool's name.
    bare = named.keys() == {"input"} and not writes
    label = (
        f"{tool} {command_label(text.removeprefix(tool))}".strip()
        if bare
        else tool_label(tool, {} if "input" in named and writes else named)
    )
    return Call(key, key, label, writes=writes, quotes_files="edit" in words, reads=reads, waits=waits, path=path or "")


def _shell(command: str, named: dict[str, Any]) -> Call:
    key = digest((edits.first_text(named, ("workdir", "dir_path", "cwd")) or "") + shell.essence(command))
    # Starting something in the background succeeds whether or not the thing works.
    detached = named.get("run_in_background") or named.get("is_background") or command.rstrip().endswith("&")
    goal, label = digest(key) if detached else key, command_label(command)
    return Call(key, goal, label, command, reads=shell.only_reads(command), waits=shell.seconds_slept(command))


def _command_in(named: dict[str, Any]) -> str:
    """Some hosts give a command as a list of words. Anything else in its place is a slip, kept as its JSON."""
    command = named.get("command")
    if isinstance(command, list) and command and all(isinstance(word, str) for word in command):
        return str(command[-1]) if command[1:2] in (["-c"], ["-lc"]) else " ".join(command)
    return json.dumps(command, default=str) if isinstance(command, list | dict) else ""


def _edit(tool: str, exact: str, path: str, changes: list[edits.Change]) -> Call:
    return Call(
        digest(tool + exact),
        digest(path),
        f"{tool} {path}",
        writes=True,
        quotes_files=True,
        changes=tuple(changes),
        path=path,
    )


def named_arguments(arguments: object) -> dict[str, Any]:
    """Arguments come as a mapping, as the JSON of one, or as one bare value."""
    if isinstance(arguments, str) and arguments.lstrip().startswith("{"):
        try:
            return dict(json.loads(arguments))
        except (ValueError, RecursionError):
            pass
    if isinstance(arguments, dict):
        return {str(name): value for name, value in arguments.items()}
    return {} if arguments is None else {"input": str(arguments)}


def _what_is_legible(broken_json: str) -> dict[str, str]:
    """Of arguments that were cut short, the short ones that are whole."""
    pairs = re.findall(r'"(\w{1,40})": ?"([^"\\\n]{1,200})"', broken_json[:2000])
    return {name: value for name, value in reversed(pairs) if name in edits.PATH_NAMES}


def _opening(text: str, tool: str) -> str:
    """A tool that takes one bare text has the file or the place on its first line, and the contents after it."""
    first, more, _ = text.strip().partition("\n")
    first = first.removeprefix(f"{tool} ").strip()
    is_place = " " not in first and len(first) <= LONGEST_PATH and any(sign in first for sign in "./:")
    return first if is_place and (more or text.startswith(f"{tool} ")) else ""
