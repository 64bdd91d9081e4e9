"""Tool definitions, generated from the contract and kept small for a model that is short of context."""

from typing import Any

import mcp_types as types

from agenttherapy.mcp.tools import Tool

API_KEY = {"type": "string", "description": "Only if no Authorization header is set."}
_NOISE = ("title", "$defs", "default")


def define(tool: Tool) -> types.Tool:
    schema = tool.body.model_json_schema()
    properties = {name: _compact(schema["properties"][name], schema.get("$defs", {})) for name in tool.asks_for}
    return types.Tool(
        name=tool.name,
        title=tool.title,
        description=tool.description,
        input_schema={
            "type": "object",
            "properties": properties | ({"api_key": API_KEY} if tool.keyed else {}),
            "required": [*schema.get("required", []), *tool.requires],
        },
        # None touches the agent's own world, but none is read-only, which hosts take as leave to call it unasked:
        # each stores a record, and a session uses up a limit and may page a person.
        annotations=types.ToolAnnotations(
            read_only_hint=False, destructive_hint=False, idempotent_hint=tool.idempotent, open_world_hint=False
        ),
    )


def _compact(schema: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """With no references, unions or constants, which some hosts cannot read."""
    schema = dict(schema)
    if choices := schema.pop("anyOf", None):
        schema = next(choice for choice in choices if choice.get("type") != "null") | schema
    if reference := schema.pop("$ref", None):
        schema = definitions[reference.rpartition("/")[2]] | schema
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if "items" in schema:
        schema["items"] = _compact(schema["items"], definitions)
    if "properties" in schema:
        schema["properties"] = {name: _compact(part, definitions) for name, part in schema["properties"].items()}
    return {name: value for name, value in schema.items() if name not in _NOISE}
