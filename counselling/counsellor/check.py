"""Checks cause playbooks: python -m counselling.counsellor.check [--show] [FILE or FOLDER...]"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from counselling.counsellor.causes.cause_playbook import CausePlaybook
from counselling.counsellor.causes.faults import faults, names_for, own_match, rule_faults
from counselling.counsellor.causes.library import CAUSES, Library
from counselling.counsellor.playbook import PlaybookError, load_playbook
from counselling.counsellor.templates import fill


def _show(playbook: CausePlaybook) -> None:
    match = own_match(playbook, playbook.all_examples()[0])
    names = names_for(match) if match else {}
    print(f"\n{playbook.id}", *filter(None, (fill(text, names) for text in playbook.templates())), sep="\n  ")


def _files(paths: Sequence[Path]) -> list[Path]:
    return [file.resolve() for path in paths for file in (sorted(path.rglob("*.toml")) if path.is_dir() else [path])]


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description="Validates cause playbooks and runs their examples against all.")
    parser.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders; default: all built in")
    parser.add_argument("--show", action="store_true", help="print the advice for each first example")
    options = parser.parse_args(arguments)
    chosen = _files(options.paths or [CAUSES])
    loaded, problems = {}, list(rule_faults())
    for path in dict.fromkeys([*_files([CAUSES]), *chosen]):
        try:
            loaded[path] = load_playbook(CausePlaybook, path)
        except PlaybookError as error:
            problems.append(str(error))
    library = Library(loaded.values())
    for path in filter(loaded.__contains__, chosen):
        problems += [f"{path.parent.name}/{path.name}: {fault}" for fault in faults(loaded[path], library)]
        if options.show:
            _show(loaded[path])
    print(*problems, f"Playbooks checked: {len(chosen)}. Faults: {len(problems)}.", sep="\n")
    return int(bool(problems))


if __name__ == "__main__":
    sys.exit(main())
