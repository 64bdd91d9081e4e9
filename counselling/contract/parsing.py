"""The one way from bytes or tool arguments to a validated request."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from accounts.refusals import InvalidRequest
from counselling.contract.fields import Body

MAX_BODY_BYTES = 256 * 1024
MAX_ERRORS = 10

BodyT = TypeVar("BodyT", bound=Body)

_PLAIN_WORDS = {
    "missing": "It is required",
    "model_type": "It must be a JSON object",
}


def parse(model: type[BodyT], source: bytes | Mapping[str, Any]) -> BodyT:
    try:
        return model.model_validate(_load(source) if isinstance(source, bytes) else source)
    except ValidationError as error:
        problems = error.errors(include_input=False)[:MAX_ERRORS]
        raise InvalidRequest(*map(_explain, problems)) from None


def _load(raw: bytes) -> Any:
    try:
        # Not strict: shell one-liners paste real line breaks and colour codes into strings.
        return json.loads(raw, strict=False)
    except json.JSONDecodeError as error:
        problem = f"Send one JSON object; the JSON breaks at line {error.lineno}, column {error.colno}"
    except UnicodeDecodeError:
        problem = "Send the JSON as UTF-8"
    except (RecursionError, ValueError):
        problem = "The JSON is nested too deeply or holds too long a number"
    raise InvalidRequest(("body", problem))


def _explain(problem: ErrorDetails) -> tuple[str, str]:
    field = ".".join(map(str, problem["loc"])) or "body"
    return field, _PLAIN_WORDS.get(problem["type"], problem["msg"])
