"""Splits a shell command line into its simple commands, with quotes taken off and variables filled in."""

import re

from agenttherapy_client.watchdog.conduct.files.effect import name_of

_TOKEN = (
    r"""(?s)\\\n|#[^\n]*|(\d?>&[\d-]?|[\d&]?>[>|]?|<<<|<<-?|&&|\|\||[<;|&\n()])"""
    r"""|((?:'[^']*'?|"(?:\\.|[^"\\])*"?|\$\((?:[^()]|\([^()]*\))*\)?|\\.|[^\s;|&<>()'"\\])+)"""
)
_QUOTED = r"""(?s)'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.)"""
_VARIABLE = r"\$\((?:[^()]|\([^()]*\))*\)?|\$\{([^{}]*)\}?|\$(\w+)"
_ENDS = {"&&", "||", ";", "|", "&", "\n", "(", ")"}
_WRAPPERS = {"do", "then", "else", "if", "elif", "while", "until", "{", "}", "!", "done", "fi", "sudo", "time", "env"}
_WRAPPERS |= {"export", "exec", "nohup", "timeout", "local"}
_RUNNERS = {"uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pnpm exec", "pnpm dlx"}
_MOST_COMMANDS = 200


class Command:
    def __init__(self, piped: "Command | None" = None) -> None:
        self.words: list[str] = []
        self.settings: list[str] = []
        """The `NAME=value` words in front of it."""
        self.launcher: list[str] = []
        """What it is run through, such as `uv run` or `python -m`."""
        self.outputs: list[tuple[str, bool]] = []
        """Each file that its output goes to, and whether it is appended."""
        self.inputs: list[str] = []
        self.fed = ""
        """The text of its here-document."""
        self.piped = piped
        self.variables: dict[str, str] = {}

    @property
    def program(self) -> str:
        return name_of(self.words[0]) if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    @property
    def line(self) -> str:
        return " ".join([*self.settings, *self.words])

    def filled(self, word: str) -> str:
        """The word with the values that the command line gave its variables, and `*` for the others."""
        if "$" not in word:
            return word
        return re.sub(_VARIABLE, lambda found: self.variables.get(found[1] or found[2], "*"), word[:1000])


def commands_in(text: str) -> list[Command]:
    commands = _split(text)
    variables = {"HOME": "~", "PWD": "."}
    for command in commands:
        _unwrap(command)
        command.variables = variables
        if given := _assigned(command):
            variables = variables | given
    return [command for command in commands if command.words or command.outputs or command.settings]


def _split(text: str) -> list[Command]:
    if text.replace(" ", "").replace("-", "").replace("/", "").replace(".", "").replace("_", "").isalnum():
        only = Command()
        only.words = text.split()
        return [only]
    commands, position, operator = [Command()], 0, ""
    documents: list[tuple[Command, str]] = []
    tokens = re.compile(_TOKEN)
    while len(commands) < _MOST_COMMANDS and (token := tokens.search(text, position)):
        position = token.end()
        if token[2]:
            _take(commands[-1], operator, _unquoted(token[2]), documents)
        elif token[1] in _ENDS:
            commands.append(Command(commands[-1] if token[1] == "|" else None))
        while token[1] == "\n" and documents:
            command, end = documents.pop(0)
            document, position = _document(text, position, end)
            command.fed = document.replace("\\$", "$")
        operator = token[1] if token[1] and token[1] not in _ENDS and ">&" not in token[1] else ""
    return commands


def _take(command: Command, operator: str, word: str, documents: list[tuple[Command, str]]) -> None:
    if not operator:
        command.words.append(word)
    elif operator == "<<<":
        command.fed = word
    elif operator.startswith("<<"):
        documents.append((command, word))
    elif operator == "<":
        command.inputs.append(word)
    elif not operator.startswith("2") and not word.startswith("/dev/"):
        command.outputs.append((word, operator.endswith(">>")))


def _document(text: str, start: int, end: str) -> tuple[str, int]:
    position = start
    while position < len(text):
        stop = text.find("\n", position) + 1 or len(text)
        if text[position:stop].strip() == end:
            return text[start:position], stop
        position = stop
    return text[start:], position


def _unquoted(word: str) -> str:
    def bare(found: re.Match[str]) -> str:
        return (found[2] or "").replace('\\"', '"').replace("\\\\", "\\") or found[1] or found[3] or ""

    return re.sub(_QUOTED, bare, word) if "'" in word or '"' in word or "\\" in word else word


def _unwrap(command: Command) -> None:
    """Takes off the keywords, settings and launchers in front of the program."""
    words, start = command.words, 0
    while start < len(words):
        word = words[start]
        if "=" in word and word.partition("=")[0].isidentifier():
            command.settings.append(word)
        elif " ".join(words[start : start + 2]) in _RUNNERS or _runs_module(words[start : start + 2]):
            command.launcher += words[start : start + 2]
            start += 1
        elif word in ("npx", "bunx", "uvx"):
            command.launcher.append(word)
        elif word not in _WRAPPERS and not (start and (word.startswith("-") or word.rstrip("sm").isdigit())):
            break
        start += 1
    command.words = words[start:]


def _runs_module(words: list[str]) -> bool:
    return words[1:] == ["-m"] and name_of(words[0]).startswith("python")


def _assigned(command: Command) -> dict[str, str]:
    if command.program == "for" and len(command.words) > 3:
        first = command.filled(command.words[3])
        return {command.words[1]: first if "/" in first or "." in first.replace("..", "") else "*"}
    pairs = [] if command.words else [setting.partition("=") for setting in command.settings]
    return {name: command.filled(value) for name, _, value in pairs}
