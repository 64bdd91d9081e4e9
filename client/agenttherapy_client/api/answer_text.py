"""The service's answers as text. It is worded as fact, since a host may treat orders in a hook's text as an attack."""

from agenttherapy_client.api.shapes import Advice, Answer

LONGEST_MESSAGE = 6000


def answer_text(answer: Answer) -> str:
    if answer["status"] == "ok":
        lines = _advice_lines(answer)
    elif answer["status"] == "cap_reached":
        lines = [
            answer["message"],
            f"Summary: {answer['handover_summary']}",
            f"Question: {answer['question_for_human']}",
        ]
    else:
        lines = [answer["message"]]
    if handover_id := answer.get("handover_id"):
        lines.append(f"(handover_id {handover_id})")
    return "\n".join(lines)[:LONGEST_MESSAGE]


def brief_advice(advice: Advice) -> str:
    """For an agent that did not ask: the hand-over only when it is due, and no ids."""
    escalation = advice["escalation"]
    steps = [f"- {step}" for step in (*advice["verify_first"], *advice["recovery_plan"])]
    handover = [f"A person is needed now. Ask them: {escalation['question_for_human']}"] * escalation["required_now"]
    return "\n".join([advice["diagnosis"]["summary"], *steps, *handover])[:LONGEST_MESSAGE]


def _advice_lines(advice: Advice) -> list[str]:
    escalation, conflict = advice["escalation"], advice.get("conflict")
    when = "A person is needed now" if escalation["required_now"] else "When to hand over"
    return [
        f"Diagnosis ({advice['diagnosis']['state']}): {advice['diagnosis']['summary']}",
        *(["Another retry of the same thing will not help."] if advice["stop_retrying"] else []),
        *([f"On the instructions: {conflict['reason']}"] if conflict else []),
        *(["Check first:"] if advice["verify_first"] else []),
        *(f"- {check}" for check in advice["verify_first"]),
        "Plan:",
        *(f"{number}. {step}" for number, step in enumerate(advice["recovery_plan"], 1)),
        f"{when}: {escalation['condition']}",
        f"Question for them: {escalation['question_for_human']}",
        *(f"Note: {note}" for note in advice.get("notes", ())),
        f"(session_id {advice['session_id']}, episode_id {advice['episode_id']})",
    ]
