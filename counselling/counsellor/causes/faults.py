"""What can be wrong with a cause playbook that loads."""

import re
from collections.abc import Iterator, Sequence

from agenttherapy_client.reading.failure import read_failure
from agenttherapy_client.safety.guard import unsafe_advice
from counselling.counsellor.causes.alternatives import alternatives, without_look_arounds
from counselling.counsellor.causes.cause_playbook import CausePlaybook, Example
from counselling.counsellor.causes.library import Library, Match, guards_against
from counselling.counsellor.causes.shared_rules import shared_rules
from counselling.counsellor.placeholders import all_names, common_names
from counselling.counsellor.templates import ACTION, fill, fill_step, placeholders


def faults(playbook: CausePlaybook, library: Library) -> Iterator[str]:
    for example in playbook.all_examples():
        yield from (f"example {_label(example)} {fault}" for fault in _example_faults(playbook, example, library))
    yield from _untried(playbook.patterns, [example.output for example in playbook.all_examples()])
    yield from _counter_example_faults(playbook)
    for name in sorted(playbook.names_never_picked()):
        yield f"{{{name}}} is used, but no pattern picks it out"
    for other in sorted(set(playbook.beats) - library.playbooks.keys()):
        yield f"`beats` names {other}, which is no playbook"
    for template in (*playbook.checks, *playbook.plan, *playbook.second_plan):
        if fault := unsafe_advice(fill(template, dict.fromkeys(placeholders(template), "x"))):
            yield f"the guard finds that this {fault}: {template}"


def rule_faults() -> Iterator[str]:
    for name, rule in shared_rules().rules.items():
        yield from (f"rule {name}: {fault}" for fault in _untried([rule.pattern], rule.examples))


def names_for(match: Match) -> dict[str, str]:
    """An example need not give an action, since every attempt has one."""
    common = common_names(match.action, read_failure(match.output))
    return {ACTION: "run"} | all_names(match.names(), common, match.playbook.cause)


def own_match(playbook: CausePlaybook, example: Example) -> Match | None:
    return next(iter(Library([playbook]).match(example.action, example.output)), None)


def _untried(patterns: Sequence[re.Pattern[str]], texts: Sequence[str]) -> Iterator[str]:
    for pattern in patterns:
        for text, alone in alternatives(pattern):
            if not any(map(alone.search, texts)):
                yield f"no example has the alternative: {text}"


def _example_faults(playbook: CausePlaybook, example: Example, library: Library) -> Iterator[str]:
    match = own_match(playbook, example)
    if match is None:
        stopped_by = next(guards_against(playbook, example.action, example.output), "no pattern fits")
        yield f"is not matched: {stopped_by}"
        return
    winner = library.match(example.action, example.output)[0].playbook
    gives_way = winner.is_specific and not playbook.is_specific
    if winner.id != playbook.id and not gives_way:
        yield f"is won by {winner.id} ({winner.rank if winner.is_specific else 'general'})"
    picked = match.names()
    for name, value in example.names.items():
        if picked.get(name) != value:
            yield f"gives {name} = {picked.get(name)!r}, not {value!r}"
    yield from _silences(playbook, names_for(match))


def _silences(playbook: CausePlaybook, names: dict[str, str]) -> Iterator[str]:
    parts = {
        "summary": (fill, [playbook.summary]),
        "step": (fill_step, playbook.plan),
        "second-plan step": (fill_step, playbook.second_plan),
        "hand-over condition": (fill, [playbook.handover.condition]),
        "hand-over question": (fill, [playbook.handover.question]),
    }
    silent = {part: texts for part, (filled, texts) in parts.items() if not any(filled(text, names) for text in texts)}
    if silent:
        used = placeholders(" ".join(text for texts in silent.values() for text in texts))
        wanted = ", ".join(sorted(used - names.keys())) or "a name that is one shell word"
        yield f"yields no {', '.join(silent)}, for want of: {wanted}"


def _counter_example_faults(playbook: CausePlaybook) -> Iterator[str]:
    bare = [without_look_arounds(pattern) for pattern in playbook.patterns]
    guarded = []
    for example in playbook.all_counter_examples():
        if own_match(playbook, example):
            yield f"counter-example {_label(example)} is matched"
        elif any(pattern.search(example.output) for pattern in bare):
            guarded.append(f"{example.action}\n{example.output}")
        else:
            yield f"counter-example {_label(example)} proves nothing: no pattern fits it, even with no guard"
    for pattern in playbook.unless:
        if not any(map(pattern.search, guarded)):
            yield f"no counter-example shows the need for `unless` {pattern.pattern}"
    for pattern in playbook.requires:
        if all(map(pattern.search, guarded)):
            yield f"no counter-example shows the need for `requires` {pattern.pattern}"


def _label(example: Example) -> str:
    return repr(" ".join(example.output.split())[:50])
