"""The OpenAPI document, flattened into rows that a page or a text file can show."""

import json
from dataclasses import dataclass

from agenttherapy.api.openapi import Schema


@dataclass(frozen=True)
class FieldRow:
    name: str
    kind: str
    required: bool
    description: str
    model: str  # the object that it holds, if any


@dataclass(frozen=True)
class OperationRow:
    name: str
    route: str
    summary: str
    needs: str  # a key, a token, or nothing
    query: list[str]
    body: str
    answers: list[str]
    refusals: dict[str, str]
    request_example: str
    reply_example: str


def operations(document: Schema) -> list[OperationRow]:
    return [
        _operation(f"{method.upper()} {path}", described)
        for path, methods in document["paths"].items()
        for method, described in methods.items()
    ]


def models(document: Schema) -> dict[str, list[FieldRow]]:
    schemas = document["components"]["schemas"]
    return {
        name: [
            FieldRow(
                name=field,
                kind=_kind(part, schemas),
                required=field in schema.get("required", ()),
                description=part.get("description", ""),
                model=_held_model(part, schemas),
            )
            for field, part in schema["properties"].items()
        ]
        for name, schema in schemas.items()
        if "properties" in schema
    }


def _operation(route: str, described: Schema) -> OperationRow:
    (_, success), *refusals = described["responses"].items()
    request = described.get("requestBody", {}).get("content", {}).get("application/json", {})
    reply = success["content"]["application/json"]
    return OperationRow(
        name=described["operationId"],
        route=route,
        summary=described["summary"],
        needs="".join(name for scheme in described["security"] for name in scheme),
        query=[each["name"] for each in described.get("parameters", ()) if each["in"] == "query"],
        body=_target(request.get("schema", {})),
        answers=[_target(choice) for choice in reply["schema"]["anyOf"]],
        refusals={code: response["description"] for code, response in refusals},
        request_example=_example(request),
        reply_example=_example(reply),
    )


def _example(content: Schema) -> str:
    return json.dumps(content["example"], indent=2, ensure_ascii=False) if "example" in content else ""


def _target(schema: Schema) -> str:
    return str(schema.get("$ref", "")).rpartition("/")[2]


def _held_model(schema: Schema, schemas: Schema) -> str:
    names = map(_target, (schema, schema.get("items", {}), *schema.get("anyOf", ())))
    return next((name for name in names if name and "properties" in schemas[name]), "")


def _kind(schema: Schema, schemas: Schema) -> str:
    if name := _target(schema):
        return name if "properties" in schemas[name] else _kind(schemas[name], schemas)
    if "anyOf" in schema:
        return " or ".join(_kind(choice, schemas) for choice in schema["anyOf"])
    if "enum" in schema or "const" in schema:
        return " | ".join(schema.get("enum") or [schema["const"]])
    if "items" in schema:
        most = f"up to {schema['maxItems']} " if "maxItems" in schema else ""
        return f"list of {most}{_kind(schema['items'], schemas)}"
    if "pattern" in schema:
        return f"string matching {schema['pattern']}"
    limit = f" of up to {schema['maxLength']} characters" if "maxLength" in schema else ""
    return f"{schema.get('format', schema['type'])}{limit}"
