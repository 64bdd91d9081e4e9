"""Checks cause playbooks: python -m counselling.counsellor.check [--show] [FILE...]"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from agenttherapy_client.safety.guard import unsafe_advice
from counselling.counsellor.matching import CAUSES, Library, Match
from counselling.counsellor.names import generic_names, with_fallbacks
from counselling.counsellor.output import decisive_line
from counselling.counsellor.playbook import CausePlaybook, Example, PlaybookError, load_playbook


def faults(playbook: CausePlaybook, library: Library) -> Iterator[str]:
    for number, example in enumerate(playbook.examples, 1):
        yield from (f"example {number} {fault}" for fault in _example_faults(playbook, example, library))
    for number, example in enumerate(playbook.counter_examples, 1):
        if _own_match(playbook, example):
            yield f"counter-example {number} is matched"
    for template in (*playbook.checks, *playbook.plan, *playbook.second_plan):
        if fault := unsafe_advice(playbook.fill(template, {})):
            yield f"the guard finds that this {fault}: {template}"


def _example_faults(playbook: CausePlaybook, example: Example, library: Library) -> Iterator[str]:
    match = _own_match(playbook, example)
    if match is None:
        yield "is not matched: it needs a keyword, a pattern, every `requires` and no `unless`"
        return
    winner = library.match(example.action, example.output)[0].playbook
    gives_way = not playbook.is_specific and winner.cause is playbook.cause
    if winner.id != playbook.id and not gives_way:
        yield f"is won by {winner.id} (priority {winner.priority})"
    picked = match.names()
    for name, value in example.names.items():
        if picked.get(name) != value:
            yield f"gives {name} = {picked.get(name)!r}, not {value!r}"


def _own_match(playbook: CausePlaybook, example: Example) -> Match | None:
    return next(iter(Library([playbook]).match(example.action, example.output)), None)


def _show(playbook: CausePlaybook) -> None:
    example = playbook.examples[0]
    match = _own_match(playbook, example)
    generic = generic_names(example.action, decisive_line(example.output), example.output)
    names = with_fallbacks(match.names() if match else {}, generic, playbook.cause)
    print(f"\n{playbook.id}", *(playbook.fill(text, names) for text in playbook.templates()), sep="\n  ")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Validates cause playbooks and runs their examples against all.")
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="default: every built-in playbook")
    parser.add_argument("--show", action="store_true", help="print the advice for each first example")
    options = parser.parse_args(arguments)
    built_in = sorted(CAUSES.glob("*/*.toml"))
    chosen = [path.resolve() for path in options.files or built_in]
    loaded, problems = {}, []
    for path in dict.fromkeys([*built_in, *chosen]):
        try:
            loaded[path] = load_playbook(CausePlaybook, path)
        except PlaybookError as error:
            problems.append(str(error))
    library = Library(loaded.values())
    for path in filter(loaded.__contains__, chosen):
        problems += [f"{path}: {fault}" for fault in faults(loaded[path], library)]
        if options.show:
            _show(loaded[path])
    print(*problems, f"Playbooks checked: {len(chosen)}. Faults: {len(problems)}.", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
