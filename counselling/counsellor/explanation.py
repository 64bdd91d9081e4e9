"""Says how the built-in counsellor came to its answer, for someone who wants to change it."""

from collections.abc import Iterator

from agenttherapy_client.safety.quoting import one_line, shorten
from counselling.counsellor.answer.assembly import write_answer
from counselling.counsellor.answer.case import Case, read_case
from counselling.counsellor.brief import Brief, Counsel
from counselling.counsellor.causes.cause_playbook import CausePlaybook
from counselling.counsellor.causes.diagnosis import NO_OUTPUT
from counselling.counsellor.causes.library import Match, built_in_library
from counselling.counsellor.placeholders import all_names
from counselling.counsellor.templates import fill_step

_WIDTH = 160


def explanation(brief: Brief) -> str:
    case = read_case(brief)
    sections = {
        "Lines read": _lines_read(case),
        "Findings": _findings(case),
        "Playbooks": _playbooks(case),
        "Answer": _answer(write_answer(case)),
    }
    return "\n\n".join("\n  ".join([title, *(list(lines) or ["none"])]) for title, lines in sections.items())


def _lines_read(case: Case) -> Iterator[str]:
    for step in case.evidence.steps:
        mark = ", the obstacle" if step is case.evidence.latest else ""
        yield f"{step.number} ({step.attempt.outcome}{mark}): {_short(step.attempt.action)}"
        for line in () if step.succeeded else step.failure.lines or filter(None, [step.line]):
            yield f"  {'>' if line == step.line else ' '} {_short(line)}"


def _findings(case: Case) -> Iterator[str]:
    for finding in case.findings:
        yield f"{_short(finding.kind)}: {finding.says}" + f" Move: {finding.move}" * bool(finding.move)


def _playbooks(case: Case) -> Iterator[str]:
    if case.house:
        yield f"house/{case.house.slug}: won, as a house playbook comes before the built-in ones"
    winner, latest = case.obstacle.playbook, case.evidence.latest
    matched = f"matched {_short(case.obstacle.lines[0])!r}" if case.obstacle.lines else "nothing else matched"
    yield f"{_named(winner)}: won; {matched}"
    yield from (f"  {line}" for line in _silences(case))
    if latest:
        action, output = latest.attempt.action, latest.attempt.result_detail or NO_OUTPUT
        matches = built_in_library().match(action, output, every=True)
        for match in (match for match in matches if match.playbook is not winner):
            yield f"{_named(match.playbook)}: lost; {_why_it_lost(match, matches[0], winner)}"
        for playbook, guard in built_in_library().guarded_off(action, output):
            yield f"{_named(playbook)}: lost; a pattern fits, but {guard}"


def _silences(case: Case) -> Iterator[str]:
    playbook = case.obstacle.playbook
    if case.doubt:
        yield f"silent: {case.doubt}"
        return
    if case.situation_leads:
        yield f"the situation {case.behaviour.playbook.id} comes first"
    names = all_names(case.obstacle.names, case.evidence.names, playbook.cause)
    for template in (*playbook.checks, *playbook.plan):
        step = fill_step(template, names)
        if objection := case.record.objection(step) if step else "a name is unknown":
            yield f"left out, as {objection}: {_short(template)}"


def _why_it_lost(match: Match, first: Match, winner: CausePlaybook) -> str:
    if first.playbook is not winner:
        return "the other attempts or the summary tell more than this output"
    if match.playbook.id in winner.beats:
        return "the winner names it in `beats`"
    if match.only_in_asides and not first.only_in_asides:
        return "it matches only a warning, echoed source or a test's own words"
    return "its rank is lower" if match.playbook.standing < winner.standing else "its match is no longer"


def _answer(counsel: Counsel) -> Iterator[str]:
    advice, diagnosis = counsel.advice, counsel.advice.diagnosis
    yield f"{diagnosis.state}, {diagnosis.cause}; basis: {counsel.basis} ({', '.join(counsel.playbooks)})"
    yield diagnosis.summary
    yield from (f"Check: {check}" for check in advice.verify_first)
    yield from (f"Step: {step}" for step in advice.recovery_plan)
    if advice.escalation.required_now:
        yield f"Hand over now: {advice.escalation.question_for_human}"


def _named(playbook: CausePlaybook) -> str:
    return f"{playbook.id} ({playbook.rank})" if playbook.is_specific else playbook.id


def _short(text: str) -> str:
    return shorten(one_line(text), _WIDTH)
