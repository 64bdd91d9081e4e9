"""What a tool written in Python returns or raises, as a step."""

import ast
import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from subprocess import TimeoutExpired
from typing import Any

from agenttherapy_client.reading.step import TIMED_OUT, Step, text_of

LONGEST_PARSED = 200_000
_UNREADABLE = (ValueError, TypeError, SyntaxError, RecursionError, MemoryError)


def step_of(tool: str, arguments: object, output: object, ok: bool | None = None, seconds: float = 0) -> Step:
    """Without `ok`, a result such as `{"ok": false}` or `{"error": "..."}` has failed."""
    if isinstance(output, BaseException):
        ending = TIMED_OUT if isinstance(output, TimeoutExpired) else ""
        return Step(tool, arguments, False, f"{type(output).__name__}: {output}", seconds=seconds, ending=ending)
    result = {} if ok else _named_values(output)
    verdict = _verdict(result)
    text = text_of(result if verdict is False else output)
    return Step(tool, arguments, verdict if ok is None else ok, text, seconds=seconds)


def _verdict(result: dict[Any, object]) -> bool | None:
    stated, error = result.get("ok", result.get("success")), result.get("error")
    if stated is False:
        return False
    # A fraction is a measurement. With no error, the text decides: a call that worked may have run tests that failed.
    return (stated is True or isinstance(error, float)) if error else None


def _named_values(output: object) -> dict[Any, object]:
    if isinstance(output, Mapping) and output.get("type") != "text":
        return dict(output)
    if is_dataclass(output) and not isinstance(output, type):
        return {field.name: getattr(output, field.name, None) for field in fields(output)}
    if hasattr(type(output), "model_dump"):
        return dict(vars(output))
    is_text = isinstance(output, str | Mapping) or (isinstance(output, list) and len(output) == 1)
    return _parsed(text_of(output).strip()) if is_text else {}


def _parsed(text: str) -> dict[Any, object]:
    """A dictionary's JSON or repr."""
    if not (text.startswith("{") and text.endswith("}") and len(text) <= LONGEST_PARSED):
        return {}
    with suppress(*_UNREADABLE):
        return dict(json.loads(text))
    with suppress(*_UNREADABLE):
        if isinstance(tree := ast.parse(text, mode="eval").body, ast.Dict):
            return {_literal(key): _literal(value) for key, value in zip(tree.keys, tree.values, strict=True) if key}
    return {}


def _literal(node: ast.expr) -> object:
    """A value such as `OSError('refused')` stays text."""
    try:
        return ast.literal_eval(node)
    except ValueError:
        return ast.unparse(node)
