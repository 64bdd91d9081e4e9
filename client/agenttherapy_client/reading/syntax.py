"""Splits a shell command into its simple commands, as far as that can be done without running it."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_PARSED = 8000
_MOST_COMMANDS = 400
_QUOTED = r"""(?s)'([^']*)'?|"((?:\\.|[^"\\])*)"?|\\(.)"""
_TOKEN = (
    r"""(?s)\\\n|(&&|\|\||<<<|<<-?|&>>?|\d?>>?(?:&\d?|\|)?|[;|&\n()<])|(?<![^\s;])\#[^\n]*"""
    r"""|((?:%s[^\s'"`;|&<>()\\]|\\.?|`[^`]*`?|'[^']*'?|"(?:\\.|[^"\\])*"?)+)"""
)
SUBSTITUTION = r"\$\((?:[^()]|\([^()]*\))*\)?"
_HERE_DOCUMENT = r"""(?<!<)<<(?!<)-? ?['"\\]?([A-Za-z_][\w.-]*)['"]?"""
# With none of these a command is plain words, and a hook need not compile the pattern.
_SPECIAL = frozenset("'\"`;|&<>()\\#\n")
_SEPARATORS = ("&&", "||", ";", "|", "&", "\n", "(", ")")
LEAD_INS = {"sudo", "env", "time", "nohup", "exec", "do", "then", "else", "if", "while", "until", "{", "!", "timeout"}


class Simple(NamedTuple):
    words: list[str]
    """As they were typed, with their quotation marks, and with redirections as words."""
    then: str
    """The separator that follows."""
    fed: str = ""
    """The text of its here-document."""

    @property
    def start(self) -> int:
        """Where the program's name stands, after variables and words such as `sudo`."""
        for index, word in enumerate(self.words):
            leads_in = word in LEAD_INS or ("=" in word and word[0] not in "'\"") or word[0] == "-"
            if not (leads_in or (index and word[0].isdigit())):
                return index
        return len(self.words)

    @property
    def program(self) -> str:
        """Its name alone. A notebook puts `!` or `%` before a command."""
        return "".join(self.words[self.start : self.start + 1]).lstrip("!%").rpartition("/")[2]

    @property
    def arguments(self) -> list[str]:
        """Up to the first redirection."""
        rest = self.words[self.start + 1 :]
        return rest[: next((index for index, word in enumerate(rest) if is_redirection(word)), len(rest))]


@lru_cache(maxsize=8)
def simple_commands(command: str) -> list[Simple]:
    return split(without_here_documents(command)[:LONGEST_PARSED].replace("\\\n", " "), opens_substitutions=True)


def split(text: str, opens_substitutions: bool = False) -> list[Simple]:
    """A `$(...)` is part of a word, unless it is opened into the commands that it holds."""
    if _SPECIAL.isdisjoint(text):
        return [Simple(text.split(), "")] if text.strip() else []
    tokens = re.compile(_TOKEN % ("" if opens_substitutions else f"{SUBSTITUTION}|"))
    commands: list[Simple] = []
    words: list[str] = []
    documents: list[tuple[int, str]] = []
    position = 0
    while len(commands) < _MOST_COMMANDS and (token := tokens.search(text, position)):
        position, sign, word = token.end(), token[1], token[2]
        if sign in _SEPARATORS:
            if words or sign != "\n":
                commands.append(Simple(words, sign))
            words = []
        elif sign or word:
            if word and word != "..." and words[-1:] in (["<<"], ["<<-"]):
                documents.append((len(commands), unquoted(word)))
            words.append(sign or word)
        while sign == "\n" and documents:
            index, closing = documents.pop(0)
            fed, position = _document(text, position, closing)
            commands[index] = commands[index]._replace(fed=fed)
    return [*commands, Simple(words, "")] if words else commands


def without_here_documents(command: str) -> str:
    if "<<" not in command:
        return command
    kept, closing = [], ""
    for line in command.splitlines():
        if closing:
            closing = "" if line.strip() == closing else closing
        else:
            opened = re.search(_HERE_DOCUMENT, line) if "<<" in line else None
            closing = opened[1] if opened else ""
            kept.append(line.replace(opened[0], "<< ...") if opened else line)
    return "\n".join(kept)


def is_redirection(word: str) -> bool:
    return word.lstrip("0123456789&")[:1] in ("<", ">")


def unquoted(word: str) -> str:
    def bare(found: re.Match[str]) -> str:
        return (found[2] or "").replace('\\"', '"').replace("\\\\", "\\") or found[1] or found[3] or ""

    return re.sub(_QUOTED, bare, word) if "'" in word or '"' in word or "\\" in word else word


def _document(text: str, start: int, closing: str) -> tuple[str, int]:
    position = start
    while position < len(text):
        stop = text.find("\n", position) + 1 or len(text)
        if text[position:stop].strip() == closing:
            return text[start:position], stop
        position = stop
    return text[start:], position
