"""What a shell command line does to files."""

import posixpath
from functools import lru_cache

from agenttherapy_client.reading.effects.command import Command, commands_in
from agenttherapy_client.reading.effects.effect import (
    APPENDED,
    EDITED,
    EVERYTHING,
    RAN,
    READ,
    REMOVED,
    RESTORED,
    WRITTEN,
    Effect,
    ends_of,
    may_be_script,
    name_of,
    suffix_of,
)
from agenttherapy_client.reading.effects.of_tools import effects_of_patch

SHELLS = ("bash", "sh", "zsh", "dash")
_INTERPRETERS = ("python", "node", "ruby", "perl", "tsx", "ts-node", "Rscript", "php", "source", *SHELLS)
_SHOWS = {"cat", "head", "tail", "less", "more", "nl", "wc", "bat", "sort", "cut", "diff", "column", "strings", "xxd"}
_FILTERS = {"sed", "awk", "grep", "egrep", "rg", "jq", "yq"}
_BACKUPS = ("bak", "orig", "backup", "old", "save", "original")
_DEEPEST = 2
_MOST_EFFECTS = 100


@lru_cache(maxsize=4)
def read_shell(text: str, folder: str = "", depth: int = 0) -> tuple[list[Command], list[Effect]]:
    """The simple commands in the text, those of any `bash -c` included, and their effects in order."""
    commands: list[Command] = []
    effects: list[Effect] = []
    for command in commands_in(ends_of(text)):
        if command.program in SHELLS and (script := _inline(command)) and depth < _DEEPEST:
            inner, own = read_shell(script, folder, depth + 1)
            commands += inner
            effects += own
            continue
        commands.append(command)
        if command.program == "cd" and command.operands:
            folder = _placed(command.filled(command.operands[0]), folder)
        for effect in _effects(command)[:_MOST_EFFECTS]:
            path, source = (_placed(command.filled(path), folder) for path in (effect.path, effect.source))
            effects.append(effect._replace(path=path, source=source))
    return commands, _without_detours([effect for effect in effects if effect.path.strip("*/")][:_MOST_EFFECTS])


def script_run_by(command: Command) -> str:
    """The path of the script that the command runs, if it runs one."""
    first = command.words[0] if command.words else ""
    if command.program.rstrip("0123456789.") in _INTERPRETERS:
        script = "" if _inline(command) or "-n" in command.words else "".join(command.operands[:1])
        return script if "." in script or "/" in script else ""
    return first if may_be_script(first) and ("/" in first or suffix_of(first)) else ""


def is_backup(path: str) -> bool:
    return any(f"{joint}{word}" in path.lower() for word in _BACKUPS for joint in "._") or "/backup" in path


def _without_detours(effects: list[Effect]) -> list[Effect]:
    """Writing to a temporary file and moving that over another is one write, to the other."""
    written = {effect.path for effect in effects if effect.how == WRITTEN}
    moved = {effect.path for effect in effects if effect.how == REMOVED and effect.source and effect.path in written}
    kept = (effect for effect in effects if effect.path not in moved)
    return [effect._replace(source="") if effect.source in moved else effect for effect in kept]


def _placed(path: str, folder: str) -> str:
    if not path or path == EVERYTHING:
        return path
    return posixpath.normpath(path if path.startswith("~") else posixpath.join(folder, path))


def _effects(command: Command) -> list[Effect]:
    effects = [Effect(READ, path) for path in command.inputs] + _of_program(command)
    if script := script_run_by(command):
        effects.append(Effect(RAN, script))
    for path, appends in command.outputs:
        written = Effect(APPENDED if appends else WRITTEN, path, new=_printed(command))
        if _swaps_values(command):
            written = written._replace(new=command.operands[0], source=command.operands[-1])
        effects.append(written)
    return effects


def _swaps_values(command: Command) -> bool:
    script = command.operands[0] if len(command.operands) > 1 else ""
    assigns = command.program == "jq" and "=" in script.replace("==", "").replace("!=", "") and "del(" not in script
    return assigns or (command.program == "sed" and script.startswith(("s/", "s|")))


def _of_program(command: Command) -> list[Effect]:
    program = command.program
    if program in ("sed", "perl") and any(map(_means_in_place, command.words[1:])):
        from agenttherapy_client.reading.effects.in_place import effects_in_place

        return effects_in_place(command)
    if program in _SHOWS or program in _FILTERS:
        how = EDITED if "inplace" in command.words or (program == "yq" and "-i" in command.words) else READ
        paths = map(command.filled, command.operands[program in _FILTERS :])
        return [Effect(how, path) for path in paths if "." in path or "/" in path]
    if program.startswith(("python", "node", "ruby")) and (script := _inline(command)):
        from agenttherapy_client.reading.effects.of_scripts import effects_of_script

        return effects_of_script(script)
    return _BY_PROGRAM[program](command) if program in _BY_PROGRAM else []


def _means_in_place(word: str) -> bool:
    return word.startswith("--in-place") or (word[:1] == "-" and word[1:].lstrip("Ernpl0z").startswith("i"))


def _inline(command: Command) -> str:
    for flag, script in zip(command.words[1:4], command.words[2:], strict=False):
        if flag in ("-c", "-lc", "-ec") or (flag == "-e" and command.program not in SHELLS):
            return script
    return "" if command.operands else command.fed


def _printed(command: Command) -> str:
    if command.program in ("echo", "printf"):
        return " ".join(command.operands).replace("\\n", "\n")
    passes_on = command.program in ("cat", "tee") and command.piped
    return command.fed or (_printed(command.piped) if passes_on and command.piped else "")


def _removes(command: Command) -> list[Effect]:
    return [Effect(REMOVED, path) for path in command.operands]


def _copies(command: Command) -> list[Effect]:
    *sources, target = map(command.filled, command.operands or [""])
    effects = []
    for source in sources:
        into_folder = (
            target.endswith(("/", "."))
            or len(sources) > 1
            or (suffix_of(source) and "." not in name_of(target) and "*" not in target)
        )
        path = posixpath.join(target, name_of(source)) if into_folder else target
        how = RESTORED if is_backup(source) and not is_backup(path) else WRITTEN
        effects += [Effect(READ, source), Effect(how, path, source=source)]
        if command.program != "cp":
            effects.append(Effect(REMOVED, source, source=path))
    return effects


def _tees(command: Command) -> list[Effect]:
    how = APPENDED if "-a" in command.words else WRITTEN
    return [Effect(how, path, new=_printed(command)) for path in command.operands if not path.startswith("/dev/")]


def _finds(command: Command) -> list[Effect]:
    words = command.words
    how = REMOVED if "-delete" in words or "rm" in words else EDITED if "sed" in words and "-i" in words else ""
    name = words[words.index("-name") + 1] if "-name" in words[:-1] else "*"
    return [Effect(how, posixpath.join(words[1], name))] if how else []


def _patches(command: Command) -> list[Effect]:
    return effects_of_patch(command.fed or (_printed(command.piped) if command.piped else "".join(command.words[1:2])))


def _git(command: Command) -> list[Effect]:
    verb, *paths = command.operands or [""]
    if verb == "rm" and "--cached" not in command.words:
        return [Effect(REMOVED, path) for path in paths]
    if verb in ("checkout", "restore") and not {"-b", "--staged"} & set(command.words):
        return [Effect(RESTORED, path) for path in paths]
    if verb == "revert" or "--hard" in command.words or (verb == "stash" and not {"list", "show", "drop"} & set(paths)):
        return [Effect(RESTORED, EVERYTHING)]
    return _patches(command) if verb == "apply" else []


_BY_PROGRAM = {
    "rm": _removes,
    "unlink": _removes,
    "shred": _removes,
    "cp": _copies,
    "mv": _copies,
    "tee": _tees,
    "touch": lambda command: [Effect(APPENDED, path) for path in command.operands],
    "truncate": lambda command: [Effect(WRITTEN, path) for path in command.operands[-1:]],
    "find": _finds,
    "patch": _patches,
    "apply_patch": _patches,
    "git": _git,
}
