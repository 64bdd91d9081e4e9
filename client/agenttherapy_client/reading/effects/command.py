"""A simple command as the shell would run it: quotes taken off, variables filled in, launchers set aside."""

import re

from agenttherapy_client.reading.effects.effect import name_of
from agenttherapy_client.reading.syntax import LEAD_INS, SUBSTITUTION, Simple, is_redirection, split, unquoted

_VARIABLE = SUBSTITUTION + r"|\$\{([^{}]*)\}?|\$(\w+)"
_WRAPPERS = LEAD_INS | {"elif", "}", "done", "fi", "export", "local", "doas"}
_RUNNERS = {"uv run", "poetry run", "pipenv run", "pdm run", "hatch run", "bundle exec", "pnpm exec", "pnpm dlx"}


class Command:
    def __init__(self, simple: Simple, piped: "Command | None" = None) -> None:
        self.words: list[str] = []
        self.settings: list[str] = []
        """The `NAME=value` words in front of it."""
        self.launcher: list[str] = []
        """What it is run through, such as `uv run` or `python -m`."""
        self.as_root = bool({"sudo", "doas"} & set(simple.words[: simple.start + 1]))
        self.outputs: list[tuple[str, bool]] = []
        """Each file that its output goes to, and whether it is appended."""
        self.inputs: list[str] = []
        self.fed = simple.fed.replace("\\$", "$")
        """The text of its here-document."""
        self.piped = piped
        self.variables: dict[str, str] = {}
        for before, word in zip(["", *simple.words], simple.words, strict=False):
            if not is_redirection(word):
                self._take(before if is_redirection(before) and ">&" not in before else "", unquoted(word))

    def _take(self, operator: str, word: str) -> None:
        if not operator:
            self.words.append(word)
        elif operator == "<<<":
            self.fed = word
        elif operator == "<":
            self.inputs.append(word)
        elif operator[0] not in "<2" and not word.startswith("/dev/"):
            self.outputs.append((word, operator.endswith(">>")))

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
    commands: list[Command] = []
    variables, piped = {"HOME": "~", "PWD": "."}, None
    for simple in split(text):
        commands.append(command := Command(simple, piped))
        piped = command if simple.then == "|" else None
        _unwrap(command)
        command.variables = variables
        if given := _assigned(command):
            variables = variables | given
    return [command for command in commands if command.words or command.outputs or command.settings]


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
