"""Names a call without the text that it writes, feeds in or runs as a script. A label is not yet redacted."""

import re
from collections.abc import Callable
from itertools import starmap
from typing import Any

from agenttherapy_client.reading.edits import leaves
from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.syntax import Simple, is_redirection, simple_commands, without_here_documents

CUT = "..."
LONGEST_WORD = 120
_LONGEST_ARGUMENT = 200
_LONGEST_PROBE = 60
_MOST_NESTED = 8
_DEEPEST = 4

_PRINTERS = {"echo", "printf", "yes", "Write-Output", "Write-Host", "Set-Content", "Add-Content"}
_EDITORS = {"sed", "gsed", "perl", "sd", "ed", "ex"}
_FILTERS = {"awk", "gawk", "jq", "yq"}
_TAKES_A_SCRIPT = ("python", "node", "ruby", "php", "bash", "sh", "zsh", "Rscript", "deno", "bun", "pwsh", "expect")
_BEFORE_A_SCRIPT = {"-c", "-e", "-r", "-p", "-lc", "-ec", "--eval", "eval", "-Command"}
_BEFORE_DATA = {"<<<", "--data", "--data-raw", "--data-binary", "--json", "--body", "--content", "--text"}
_PRINTS_LINES = r"""['"]?[\d,$;p ]+['"]?$"""
_IS_A_PATH = r"""['"]?(?:[\w.~$/{}*-]*[\w*}]\.\w{1,8}|(?![sy]/)[\w.~$*-]*/[\w./*-]*|[A-Z]\w+file)['"]?$"""
# A tool for commands may also take a notebook's cell.
_OPENS_CODE = (
    r"(?m)^(?:%%| *(?:import \w|from [\w.]+ import |def \w|class \w)|with .*:$|for .*:$|try:|const |let \w+ ="
    r"|[\w.]+\(.*[^{\s]$|[\w.\[\]'\", ]+ [-+]?= )"
)
_QUOTED = r"""'[^']*'?|"(?:\\.|[^"\\])*"?"""

_CONTENT_WORDS = {"content", "contents", "text", "body", "data", "code", "source", "patch", "diff", "old", "new"}
_CONTENT_WORDS |= {"line", "lines", "replacement", "script", "snippet", "payload", "value"}
_PLACE_WORDS = {"path", "paths", "file", "filepath", "filename", "pattern", "patterns", "keywords", "words", "query"}
_POSITION_WORDS = {"number", "range", "offset", "start", "end", "deletions"}


def words_of(name: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}


def command_label(command: str) -> str:
    command = without_here_documents(command).strip()
    if is_data(command):
        return command[0] + CUT
    if re.match(r"[\w.]+\(", command) and "\n" not in command:
        return re.sub(_QUOTED, CUT, command[: _LONGEST_ARGUMENT * 2])
    code = _where_code_starts(command)
    if code is None:
        return _without_text(command)
    escapes = [_without_text(line) for line in command[code:].splitlines() if line[:1] in "!%" and line[1:2].isalpha()]
    return " ; ".join(filter(None, [_without_text(command[:code]), "(a script)", *escapes]))


def files_opened(command: str) -> list[str]:
    """The files that a script given in the command opens by name."""
    is_run = "open(" in command and any(
        simple.program.startswith(_TAKES_A_SCRIPT) for simple in simple_commands(command)
    )
    names = re.findall(r"""\bopen\(\\?['"]([\w./~-]{1,200})\\?['"]""", command[:8000]) if is_run else []
    return list(dict.fromkeys(names))[:3]


def is_data(command: str) -> bool:
    """Whether what was sent as a command is JSON or the like."""
    return (
        command[:1] in ("{", "[")
        and command[1:].lstrip()[:1] in ('"', "{", "[", "]", "}", "'")
        and not (command.startswith(("[ ", "[[ ")))
    )


def tool_label(tool: str, named: dict[str, Any]) -> str:
    return " ".join([tool, *(f"{name}={_shown(name, value)}" for name, value in named.items())])


def shape_of(value: object, depth: int = _DEEPEST) -> str:
    """The names in nested arguments, and which lists are empty. No value is in it."""
    if isinstance(value, list) and depth:
        inner = dict.fromkeys(shape_of(part, depth) for part in value[:3] if isinstance(part, dict))
        return f"[{', '.join(inner) or CUT * bool(value)}]"
    if not (isinstance(value, dict) and depth):
        return ""
    names = [name for name in list(value)[:12] if str(name).isidentifier()]
    return f"{{{', '.join(f'{name}{shape_of(value[name], depth - 1)}' for name in names)}}}"


def _shown(name: str, value: object) -> str:
    if isinstance(value, list | dict):
        inner = [place for place in dict.fromkeys(starmap(_place, leaves(name, value, _DEEPEST))) if place is not None]
        return f"[{', '.join(inner[:_MOST_NESTED])}]" if inner else CUT
    text = str(value)
    is_short = isinstance(value, str | int | float) and len(text) <= _LONGEST_ARGUMENT and "\n" not in text
    is_content = isinstance(value, str) and words_of(name) & _CONTENT_WORDS and "path" not in words_of(name)
    return text if is_short and not is_content else CUT


def _place(name: str, value: object) -> str | None:
    """A nested argument is shown only if it says where the call acts."""
    if isinstance(value, int) and words_of(name) & _POSITION_WORDS:
        return f"{name} {value}"
    is_place = isinstance(value, str) and words_of(name) & _PLACE_WORDS and not words_of(name) & _CONTENT_WORDS
    return _shown(name, value) if is_place else None


def _where_code_starts(command: str) -> int | None:
    if "\n" not in command and not command.startswith(("import ", "from ")):
        return None
    unquoted = re.sub(_QUOTED + r"|(?m:^\s*#.*)", lambda found: "_" * len(found[0]), command[:8000])
    found = re.search(_OPENS_CODE, unquoted)
    return found.start() if found else None


def _without_text(command: str) -> str:
    parts = []
    for simple in simple_commands(command):
        parts += [*_words_without_text(simple), ";" if simple.then == "\n" else simple.then]
    shown = " ".join(filter(None, parts)).removesuffix(" ;")
    return shown.replace("$ ( ", "$(").replace("( ", "(").replace(" )", ")").replace(" ;", ";")


def _words_without_text(simple: Simple) -> list[str]:
    words, start, is_text = simple.words, simple.start, _text_test(simple)
    shown: list[str] = []
    for index, word in enumerate(words):
        before = words[index - 1] if index else ""
        is_operand = index > start and not is_redirection(word) and not is_redirection(before)
        if _is_always_text(before, word) or (is_operand and is_text(before, word)):
            word = CUT
        elif index < start and " " in word:
            word = f"{word.partition('=')[0]}={CUT}"
        if word != CUT or shown[-1:] != [CUT]:
            shown.append(word)
    return shown


def _is_always_text(before: str, word: str) -> bool:
    return before in _BEFORE_DATA or "\n" in word or (len(word) > LONGEST_WORD and " " in word)


def _text_test(simple: Simple) -> Callable[[str, str], bool]:
    """For this program: whether a word, after the word before it, is text rather than a name or an option."""
    names = {word.lstrip("!").rpartition("/")[2] for word in simple.words[simple.start :]}
    if names & _PRINTERS:
        return lambda before, word: word not in _PRINTERS
    if names & _EDITORS:
        return _is_an_edit
    if names & _FILTERS and (Command(simple).outputs or simple.then == "|" or "-i" in simple.words):
        return lambda before, word: word[0] in "'\""
    if "curl" in names:
        return lambda before, word: before == "-d" or word.startswith(("--data=", "-d'", '-d"'))
    if any(name.startswith(_TAKES_A_SCRIPT) for name in names):
        return _is_a_script
    return lambda before, word: False


def _is_an_edit(before: str, word: str) -> bool:
    is_option = word[0] == "-" and not any(sign in word for sign in "='\"/")
    is_kept = is_option or word in _EDITORS or re.match(_PRINTS_LINES, word)
    return not is_kept and ((before.endswith("e") and before[0] == "-") or not re.match(_IS_A_PATH, word))


def _is_a_script(before: str, word: str) -> bool:
    """A short probe with no text of its own, such as `python -c 'import yaml'`, stays."""
    holds_text = len(word) > _LONGEST_PROBE or any(sign in word[1:-1] for sign in "'\"`>|")
    return before in _BEFORE_A_SCRIPT and word[0] in "'\"" and holds_text
