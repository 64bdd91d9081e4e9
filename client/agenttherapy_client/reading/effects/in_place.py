"""What `sed -i` and `perl -i` take out of a file and put into it."""

import re
from itertools import pairwise

from agenttherapy_client.reading.effects.command import Command
from agenttherapy_client.reading.effects.effect import EDITED, Effect

SOME_LINES = "\0"
"""Stands for lines that were deleted by their numbers."""

_ADDRESS = r"(?:\d+|\$|/(?P<address>(?:\\.|[^/\\\n])*)/)?(?:,(?:\+?\d+|\$|/(?:\\.|[^/\\\n])*/))?"
_PART = r"(?:\\[\s\S]|(?!(?P=mark))[^\\])*"
_INSTRUCTION = (
    rf"[\s;{{}}]{{0,80}}{_ADDRESS}[ {{]{{0,9}}"
    rf"(?:s(?P<mark>[^\w\s])(?P<old>{_PART})(?P=mark)(?P<new>{_PART})(?P=mark)\w*"
    r"|(?P<delete>d)|(?P<verb>[aic])\\?\s*(?P<text>(?:\\[\s\S]|[^\\\n])*))"
)


def effects_in_place(command: Command) -> list[Effect]:
    words = command.words[1:]
    given = [after for word, after in pairwise(words) if word[:1] == "-" and word[-1] == "e"]
    operands = [word for word in command.operands if word and word not in given]
    scripts, paths = (given, operands) if given else (operands[:1], operands[1:])
    pairs = [pair for script in scripts for pair in _pairs(script)]
    old, new = ("\n".join(pair[side] for pair in pairs) for side in (0, 1))
    return [Effect(EDITED, path, old, new) for path in paths]


def _pairs(script: str) -> list[tuple[str, str]]:
    pairs, position, instruction = [], 0, re.compile(_INSTRUCTION)
    while found := instruction.match(script, position):
        position, line = found.end(), _plain(found["address"] or "")
        if found["mark"]:
            old = _plain(found["old"]).replace(".*", "") or line
            pairs.append((old, _plain(re.sub(r"(?<!\\)&", old.replace("\\", ""), found["new"]))))
        elif found["delete"]:
            pairs.append((line or SOME_LINES, ""))
        else:
            pairs.append((line if found["verb"] == "c" else "", _plain(found["text"])))
    return pairs


def _plain(pattern: str) -> str:
    return pattern.removeprefix("^").removesuffix("$").replace("\\n", "\n").replace("\\t", " ").replace("\\", "")
