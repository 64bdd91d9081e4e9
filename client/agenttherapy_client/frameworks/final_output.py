"""An agent's last output as text, whatever its type. Only for adapters whose framework brings Pydantic."""

from pydantic_core import to_jsonable_python

from agenttherapy_client.reading.step import text_of


def message_in(output: object) -> str:
    return text_of(to_jsonable_python(output, fallback=str, bytes_mode="base64"))
