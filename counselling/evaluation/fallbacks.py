"""Tells an operator why a model's answer was not used, and what to do about it."""

from agenttherapy_client.redaction import redact
from counselling.counsellor.providers.provider import Provider

MAX_DETAIL = 300
_POOR_ANSWER = "If this is frequent, use a stronger model."
_MEANINGS = {
    "deadline": "No whole reply came in time. Raise MODEL_DEADLINE_SECONDS, or use a faster model.",
    "unreachable": "The connection failed. Check the address, and that the server is up.",
    "unauthorized": "The credentials are missing or were refused, or may not use this model.",
    "billing": "The account has no credit left.",
    "not_found": "The provider knows no such model or path. Check MODEL and the address.",
    "rate_limited": "The provider limits the rate. Lower MODEL_CONCURRENCY, or ask for a higher limit.",
    "overloaded": "The provider is busy, or still loading the model.",
    "provider_error": "The provider answered with an error. If it is about the schema, set MODEL_SCHEMA to prompt.",
    "refusal": "The model declined to answer.",
    "truncated": "The reply was cut off. Raise MODEL_MAX_TOKENS, or the server's context length.",
    "invalid_reply": f"The reply was not the JSON that was asked for. {_POOR_ANSWER}",
    "too_long": f"The advice was longer than the protocol allows. {_POOR_ANSWER}",
    "filler": f"The plan was one step over and over, or had a step with no words. {_POOR_ANSWER}",
    "unsafe_advice": f"The advice broke the guard. {_POOR_ANSWER}",
    "lowered_escalation": f"The advice withdrew a hand-over that was certain. {_POOR_ANSWER}",
}


def explained(reason: str, detail: str, provider: Provider) -> str:
    """Only for made-up cases and the operator's own: the detail may quote the request, and even the key."""
    if provider.api_key:
        detail = detail.replace(provider.api_key, "[key]")
    shown = "".join(filter(str.isprintable, " ".join(redact(detail).split())))[:MAX_DETAIL]
    return f"{reason}. {_MEANINGS.get(reason, _POOR_ANSWER)}" + (f" ({shown})" if shown else "")
