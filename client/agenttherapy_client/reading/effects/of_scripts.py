"""What a script in Python, JavaScript or Ruby does to files, as far as its literal paths show."""

import re

from agenttherapy_client.reading.effects.effect import APPENDED, EDITED, READ, REMOVED, WRITTEN, Effect

_SIGNS = ("open(", "write", "remove(", "unlink", "rmtree", "rmSync", ".to_", "appendFile")
_ARGUMENT = r"((?:[^(),\n]|\([^()\n]{0,200}\)){1,200})"
_RECEIVER = r"\b(\w{1,60}(?:\([^()\n]{0,200}\))?)"
_USES = (
    (READ, rf"\b(?:open|readFileSync|read_csv|read_json|File\.read)\({_ARGUMENT}(?:\)|, ?(?:['\"](?:r|utf)|\w+=))"),
    (READ, rf"{_RECEIVER}\.read_(?:text|bytes)\("),
    (WRITTEN, rf"\bopen\({_ARGUMENT}, ?(?:mode=)?['\"](?:w|r\+)"),
    (WRITTEN, rf"{_RECEIVER}\.(?:write_text\(|write_bytes\(|open\(['\"]w)"),
    (WRITTEN, rf"\b(?:writeFileSync|writeFile|File\.write|to_csv|to_json|to_parquet)\({_ARGUMENT}"),
    (APPENDED, rf"\b(?:open(?=\([^\n]{{1,200}}?, ?['\"]a)|appendFileSync)\({_ARGUMENT}"),
    (REMOVED, rf"\b(?:os\.remove|os\.unlink|rmtree|unlinkSync|rmSync)\({_ARGUMENT}"),
    (REMOVED, rf"{_RECEIVER}\.unlink\((?:\)|missing)"),
)
_STRING = (
    r"""(?:\"\"\"[\s\S]{0,4000}?\"\"\"|'''[\s\S]{0,4000}?'''|"(?:\\.|[^"\\\n]){0,999}"|'(?:\\.|[^'\\\n]){0,999}')"""
)
_BINDING = r"\b(\w{1,60})(?: ?= ?(?!=)| in )([^\n;]{1,200})"
_DEEPEST = 3
_MOST_USES = 20


def effects_of_script(script: str) -> list[Effect]:
    if not any(sign in script for sign in _SIGNS):
        return []
    bound = dict(reversed(re.findall(_BINDING, script)))
    uses = [(how, _path(text, bound)) for how, use in _USES for text in re.findall(use, script)[:_MOST_USES]]
    uses = [(how, path) for how, path in dict.fromkeys(uses) if path.strip("*/.") and " " not in path]
    old, new = _replacements(script)
    effects = []
    for how, path in uses:
        if how == WRITTEN and (READ, path) in uses:
            effects.append(Effect(EDITED, path, old, new))
        else:
            effects.append(Effect(how, path))
    return effects


def _path(expression: str, bound: dict[str, str], depth: int = 0) -> str:
    """The literals and known names in the expression, joined as a path."""
    if depth > _DEEPEST or "listdir" in expression:
        return "*"
    parts = []
    for literal, name in re.findall(r"""[fr]?['"`]([^'"`]*)['"`]|\b(\w+)\b(?![.(])""", expression)[:4]:
        if name:
            parts.append(_path(bound[name], bound, depth + 1) if name in bound else "*")
        else:
            parts.append(re.sub(r"\$?\{(\w*)[^{}]*\}|%\w+", lambda gap: _gap(gap[1], bound, depth), literal))
    return "/".join(part.rstrip("/") for part in parts) or "*"


def _gap(name: str, bound: dict[str, str], depth: int) -> str:
    path = _path(bound[name], bound, depth + 1) if name in bound else "*"
    return path if path.strip("*/") else "*"


def _replacements(script: str) -> tuple[str, str]:
    named = dict(re.findall(rf"\b(old\w{{0,20}}|new\w{{0,20}}) ?= ?r?({_STRING})", script))
    pairs = re.findall(rf"\.(?:replace|replaceAll|g?sub)\(\s*r?({_STRING}|old\w*),\s*r?({_STRING}|new\w*)", script)
    old, new = ("\n".join(_text(named.get(pair[side], pair[side])) for pair in pairs) for side in (0, 1))
    return old, new


def _text(literal: str) -> str:
    quotes = 3 if literal[:3] in ('"""', "'''") else 1
    return literal[quotes:-quotes].replace("\\n", "\n").replace("\\", "") if literal[0] in "'\"" else ""
