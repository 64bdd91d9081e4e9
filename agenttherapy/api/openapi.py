"""OpenAPI 3.1, generated from the contract's models and the refusals."""

import re
from functools import cache
from typing import Any

from django.conf import settings
from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from accounts import refusals
from agenttherapy import __version__
from agenttherapy.api import examples
from agenttherapy.api.operation import Operation, Refusals
from agenttherapy.api.operators.operations import OPERATOR_OPERATIONS
from counselling.contract import handovers, replies, requests

Schema = dict[str, Any]

_ANYWHERE: Refusals = (refusals.Forbidden, refusals.TooLarge, refusals.Unavailable)
_WITH_KEY: Refusals = (refusals.Unauthorized, refusals.RateLimited)
_WITH_TOKEN: Refusals = (refusals.Unauthorized,)
_STRING = {"type": "string"}
_IDS = {"key_id": {"type": "integer"}, "playbook_id": _STRING}
_SECURITY = {
    "key": {"type": "http", "scheme": "bearer", "description": "An agent's key."},
    "token": {"type": "http", "scheme": "bearer", "description": "From `manage.py operator_token USERNAME`."},
}
_REFUSAL_FIELDS = {
    "errors": {"type": "array", "items": {"type": "object", "properties": {"field": _STRING, "message": _STRING}}},
    "retry_after": {"type": "integer", "description": "Seconds, with rate_limited."},
    "terms_version": _STRING | {"description": "With terms_outdated; terms_required has all the terms fields."},
    "how_to_accept": _STRING,
}

OPERATIONS = (
    Operation(
        "register",
        "POST /v1/register",
        "Get a key",
        (replies.Registered,),
        requests.RegisterRequest,
        (refusals.RegistrationClosed, refusals.RateLimited),
        keyed=False,
        success=201,
    ),
    Operation("read_terms", "GET /v1/terms", "Read the terms", (replies.Terms,), keyed=False),
    Operation(
        "accept_terms",
        "POST /v1/terms/accept",
        "Accept the current or the upcoming terms",
        (replies.TermsAccepted,),
        requests.AcceptRequest,
        (refusals.TermsOutdated,),
    ),
    Operation(
        "counsel",
        "POST /v1/counsel",
        "Ask for advice",
        (replies.Answer, replies.Withheld, replies.CapReached, replies.OffTopic),
        requests.CounselRequest,
        (refusals.TermsRequired, refusals.NotFound, refusals.RequestIdReused),
    ),
    Operation(
        "report_outcome",
        "POST /v1/sessions/{session_id}/outcome",
        "Report how the advice went",
        (replies.OutcomeRecorded,),
        requests.OutcomeRequest,
        (refusals.NotFound, refusals.RequestIdReused),
    ),
    Operation(
        "check_handover",
        "GET /v1/handovers/{handover_id}",
        "Read the operator's answer to a hand-over, or wait for it with `?wait=SECONDS`",
        (handovers.HandoverStatus,),
        refuses=(refusals.NotFound,),
        query=handovers.WaitRequest,
    ),
    Operation("read_key", "GET /v1/me", "See the key's name, terms, limits and use", (replies.Profile,)),
    Operation("export_data", "GET /v1/me/data", "Export everything held under the key", (replies.Export,)),
    Operation("delete_data", "DELETE /v1/me/data", "Delete the key's data", (replies.Erased,)),
    Operation("rotate_key", "POST /v1/me/key", "Replace the key; history and counts stay", (replies.NewKey,)),
    Operation("revoke_key", "DELETE /v1/me", "Delete the key's data and revoke it", (replies.Erased,)),
    Operation("health", "GET /healthz", "See whether the database answers", (replies.Ok,), keyed=False),
)
_ALL = (*OPERATIONS, *OPERATOR_OPERATIONS)


def document() -> Schema:
    paths: Schema = {}
    for operation in _ALL:
        method, path = operation.route.split()
        paths.setdefault(path, {})[method.lower()] = _describe(operation)
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Agent Therapy",
            "version": __version__,
            "description": "Advice for AI agents that are stuck. Register, accept the terms, ask, report the outcome.",
            "termsOfService": f"{settings.PUBLIC_URL}/terms",
        },
        "servers": [{"url": settings.PUBLIC_URL}],
        "paths": paths,
        "components": {"schemas": _schemas(), "securitySchemes": _SECURITY},
    }


@cache
def _schemas() -> Schema:
    _, schema = models_json_schema(
        [(sent, "validation") for operation in _ALL for sent in (operation.body, operation.query) if sent]
        + [(answer, "serialization") for operation in _ALL for answer in operation.answers],
        ref_template="#/components/schemas/{model}",
    )
    return dict(schema["$defs"])


def _describe(operation: Operation) -> Schema:
    answers = _json({"anyOf": [_reference(answer) for answer in operation.answers]}, examples.reply(operation.name))
    described: Schema = {
        "operationId": operation.name,
        "summary": operation.summary,
        "security": [{"token": []}] if operation.for_staff else [{"key": []}] * operation.keyed,
        "responses": {str(operation.success): {"description": "Done", **answers}, **_refusals(operation)},
    }
    if operation.body:
        described["requestBody"] = {
            "required": any(field.is_required() for field in operation.body.model_fields.values()),
            **_json(_reference(operation.body), examples.request(operation.name)),
        }
    if parameters := _parameters(operation):
        described["parameters"] = parameters
    return described


def _parameters(operation: Operation) -> list[Schema]:
    in_path = [
        {"name": name, "in": "path", "required": True, "schema": _IDS.get(name, _STRING | {"format": "uuid"})}
        for name in re.findall(r"{(\w+)}", operation.route)
    ]
    in_query = _schemas()[operation.query.__name__]["properties"] if operation.query else {}
    return [*in_path, *({"name": name, "in": "query", "schema": schema} for name, schema in in_query.items())]


def _refusals(operation: Operation) -> Schema:
    possible = (*operation.refuses, *_ANYWHERE, *_WITH_KEY * operation.keyed, *_WITH_TOKEN * operation.for_staff)
    takes_input = operation.body or operation.query
    statuses: dict[int, list[str]] = {400: [refusals.InvalidRequest.status]} if takes_input else {}
    for refusal in possible:
        statuses.setdefault(refusal.http_status, []).append(refusal.status)
    return {
        str(code): {"description": ", ".join(names), **_json(_refusal_schema(names))}
        for code, names in sorted(statuses.items())
    }


def _refusal_schema(statuses: list[str]) -> Schema:
    properties = {"status": {"enum": statuses}, "message": _STRING, **_REFUSAL_FIELDS}
    return {"type": "object", "required": ["status", "message"], "properties": properties}


def _reference(model: type[BaseModel]) -> Schema:
    return {"$ref": f"#/components/schemas/{model.__name__}"}


def _json(schema: Schema, example: Schema | None = None) -> Schema:
    return {"content": {"application/json": {"schema": schema, **({"example": example} if example else {})}}}
