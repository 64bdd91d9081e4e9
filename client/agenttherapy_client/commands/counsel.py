import json
import sys
from argparse import Namespace
from typing import Any

from agenttherapy_client.api.answer_text import answer_text
from agenttherapy_client.api.client import Client
from agenttherapy_client.errors import InputError

_PLAIN_FIELDS = ("signature", "concern", "episode_id", "previous_session_id", "previous_outcome", "run_id")


def counsel(options: Namespace) -> int:
    """Ask for advice."""
    request = _request_on_stdin() if options.task == "-" else {"task_summary": options.task}
    request |= {name: value for name in _PLAIN_FIELDS if (value := getattr(options, name))}
    if options.attempt:
        request["attempts"] = [{"action": action, "result_detail": error} for action, error in options.attempt]
    if options.instruction:
        instructions = [{"claimed_source": source, "text": text} for source, text in options.instruction]
        request["conflicting_instructions"] = instructions
    answer = Client(framework="cli").counsel(request.pop("task_summary", ""), **request)
    print(json.dumps(answer) if options.json else answer_text(answer))
    return 0


def _request_on_stdin() -> dict[str, Any]:
    try:
        request = json.loads(sys.stdin.buffer.read())
    except (ValueError, RecursionError) as error:
        raise InputError(f"Standard input is not JSON: {error}") from None
    if not isinstance(request, dict):
        raise InputError("Standard input must hold one JSON object, with task_summary.")
    return request
