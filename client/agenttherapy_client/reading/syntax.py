"""Splits a shell command into its simple commands, as far as that can be done without running it."""

import re
from functools import lru_cache
from typing import NamedTuple

LONGEST_PARSED = 8000
_TOKEN = (
    r"""(?s)(&&|\|\||<<<|<<-?|&>>?|\d?>>?(?:&\d?|\|)?|[;|&\n()<])|(?<![^\s;])(\#[^\n]*)"""
    r"""|((?:[^\s'"`;|&<>()\\]|\\.?|`[^`]*`?|'[^']*'?|"(?:\\.|[^"\\])*"?)+)"""
)
_HERE_DOCUMENT = r"""(?<!<)<<(?!<)-? ?['"\\]?([A-Za-z_][\w.-]*)['"]?"""
_SEPARATORS = ("&&", "||", ";", "|", "&", "\n", "(", ")")
_LEAD_INS = {"sudo", "env", "time", "nohup", "exec", "do", "then", "else", "if", "while", "until", "{", "!", "timeout"}


class Simple(NamedTuple):
    words: list[str]
    """As they were typed, with their quotation marks, and with redirections as words."""
    then: str
    """The separator that follows."""

    @property
    def start(self) -> int:
        """Where the program's name stands, after variables and words such as `sudo`."""
        for index, word in enumerate(self.words):
            leads_in = word in _LEAD_INS or ("=" in word and word[0] not in "'\"") or word[0] == "-"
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

    @property
    def outputs(self) -> list[str]:
        """The files that it redirects its output to."""
        pairs = zip(self.words, self.words[1:], strict=False)
        found = [unquoted(name) for sign, name in pairs if sign.lstrip("1&") in (">", ">>", ">|")]
        return [name for name in found if not name.startswith("/dev/")]


@lru_cache(maxsize=8)
def simple_commands(command: str) -> list[Simple]:
    commands: list[Simple] = []
    words: list[str] = []
    for sign, _, word in re.findall(_TOKEN, without_here_documents(command)[:LONGEST_PARSED].replace("\\\n", " ")):
        if sign in _SEPARATORS:
            if words or sign != "\n":
                commands.append(Simple(words, sign))
            words = []
        elif sign or word:
            words.append(sign or word)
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
    return word.strip("'\"")
