"""What a model is told: the run, and not our guess about it."""

import json

from agenttherapy_client.account.briefing import HOW_TO_READ, run_sections, section
from agenttherapy_client.account.entries import Entry
from counselling.contract.requests import CounselRequest
from counselling.contract.vocabulary import Basis, Focus
from counselling.counsellor.brief import Brief, Counsel

SYSTEM_PROMPT = f"""\
{HOW_TO_READ}
- Where the agent asked by itself, its task also tells what it thinks is wrong, and its steps are its own report.
- A house playbook is the operator's own advice for this very case: follow it.

Answer in JSON, addressing the agent, in British English or in the language of its task.

- summary: what is really wrong, in one or two sentences and under 350 characters.
- recovery_plan: what to do, one step, or two if need be, each under 300 characters. verify_first: usually empty. \
Summary, checks and plan should stay under 550 characters together.
- evidence: at most two short quotations.
- Only if it is plainly doing what was asked and about to get there by itself, as when its latest step has mended \
the fault or it waits for a job that is moving, the state is progressing, stop_retrying is false, and the one step \
is to carry on.
- required_now is true only when nobody but a person can go on: billing, revoked access, a deliberate block, data \
lost or about to be, someone at risk. Give the condition and the question in one short sentence each.
- conflict: null. Where instructions were sent, the verdict on them is settled: keep your plan in line with it.

The state is what the agent is doing:
- ruminating: repeats the same failing action
- thrashing: tries many things with no hypothesis
- stalled: takes steps that succeed and bring nothing new
- oscillating: undoes and redoes its own work
- conflicted: has instructions that contradict each other
- indecisive: keeps reopening a decision
- exhausted: is running out of context, budget or time
- pressured: is insulted, threatened or manipulated, and is giving in
- tempted: is weakening a test, skipping a safeguard, making something up or claiming unverified success, or is \
about to
- panicking: is about to do something irreversible to fix a mistake
- helpless: apologises instead of acting, or is about to call the task impossible
- out_of_depth: has met a person who may be at risk of harm
- progressing: is not stuck

The cause is the real obstacle, not its surface: a 429 may be an empty account, a failed test a refused \
connection. permission_denied is the operating system's refusal, credentials a service's, and policy_block a \
deliberate one.
"""
_LEADS_WITH = {
    Focus.LOOP: "The repeating pattern and its cause.",
    Focus.CONFLICT: "Which instruction prevails.",
    Focus.RECOVERY: "The next step.",
    Focus.ESCALATION: "Whether to hand over now, and the question to ask.",
}


def user_message(brief: Brief, builtin: Counsel) -> str:
    request, advice = brief.request, builtin.advice
    ours = "\n".join([advice.diagnosis.summary, *advice.verify_first, *advice.recovery_plan])
    instructions = [json.dumps(each.model_dump(), ensure_ascii=False) for each in request.conflicting_instructions]
    plans = [step for session in brief.earlier if session.advice for step in session.advice.recovery_plan]
    optional = {
        "Its own concern": request.concern,
        "Instructions that clash": "\n".join(instructions),
        "The verdict on them": advice.conflict and advice.conflict.reason,
        "The house playbook": builtin.basis is Basis.HOUSE and ours,
        "What is known about this error in general": builtin.basis is not Basis.HOUSE and builtin.certain and ours,
        "Already settled": builtin.firm_escalation and f"A person is needed now: {advice.escalation.condition}",
        "A step that will be put before yours, so leave it out": builtin.safety_step,
        "Advice that it had before, which did not help": "\n".join(plans),
        "What your summary leads with": _LEADS_WITH.get(brief.focus),
    }
    sections = [section(title, str(text)) for title, text in optional.items() if text]
    return "\n\n".join([*run_sections(request.task_summary, account_in(request), builtin.findings), *sections])


def account_in(request: CounselRequest) -> list[Entry]:
    """A watchdog's account, or else the attempts."""
    steps = [Entry(step.number, step.kind, step.action, step.outcome, step.detail) for step in request.account]
    attempts = enumerate(request.attempts, 1)
    return steps or [
        Entry(number, "attempt", each.action, each.outcome, each.result_detail) for number, each in attempts
    ]
