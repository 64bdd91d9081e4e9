from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.drafts import Changes, Drafts
from agenttherapy_client.hosts.common.install import targets
from agenttherapy_client.user_files import is_protected, read_exactly, write_text


def install(options: Namespace) -> int:
    """Add the hooks, the subagent, the skill and the MCP connection to a host."""
    target = targets()[options.host]
    drafts = target.to_install()
    if target.hooks_file not in drafts.unreadable and target.has_plugin():
        raise InputError(
            "The Agent Therapy plugin is enabled and does all of this. With both, steps would count twice."
        )
    _apply(drafts)
    for path in drafts.edited:
        print(f"Kept {path}, which you have edited. For this version's, delete it and install again.")
    done = f"The hooks, the subagent, the skill and MCP are installed for {target.title}."
    sentences = [done, target.after_install, "Check with: agenttherapy doctor"]
    print(*filter(None, sentences))
    return 0


def uninstall(options: Namespace) -> int:
    """Take out what install added."""
    target = targets()[options.host]
    drafts = target.to_uninstall()
    _apply(drafts)
    skill_folder = target.skill_file.parent
    if skill_folder.is_dir() and not skill_folder.is_symlink() and not any(skill_folder.iterdir()):
        skill_folder.rmdir()
    for path in drafts.edited:
        print(f"Kept {path}, which you have edited. {target.title} uses it until you delete it.")
    print(f"Nothing {'else ' if drafts.edited else ''}that install adds is left in {target.name}.")
    return 0


def _apply(drafts: Drafts) -> None:
    protected = {path: f"{path} is read-only, or its folder is." for path in drafts.touched() if is_protected(path)}
    if obstacles := protected | drafts.unreadable:
        by_hand = "\n\n".join(f"{reason} {_by_hand(drafts, path)}" for path, reason in obstacles.items())
        raise InputError(f"Nothing was changed.\n\n{by_hand}\n\nThen run this command again, for the rest.")
    changes, receipt = drafts.changes(), drafts.receipt.path
    noted: Changes = {} if is_protected(receipt) else {receipt: None if drafts.removing else drafts.receipt.text()}
    _write_all_or_none(changes | noted)
    for path, text in changes.items():
        print(f"{'Removed' if text is None else 'Wrote'} {path}")


def _by_hand(drafts: Drafts, path: Path) -> str:
    if drafts.removing:
        return "Take out by hand what names agenttherapy_client/launch.py, or the file itself if install made it."
    return f"Put this in {path} by hand, in place of any older entries of ours:\n\n{drafts.entries_for(path).rstrip()}"


def _write_all_or_none(changes: Changes) -> None:
    with ExitStack() as undo:
        for path, text in changes.items():
            try:
                old = read_exactly(path) if path.exists() else None
                _write(path, text)
            except OSError as error:
                raise InputError(f"{path} cannot be written ({error.strerror}). Nothing was changed.") from None
            undo.callback(_write, path, old)
        undo.pop_all()


def _write(path: Path, text: str | None) -> None:
    if text is None:
        path.unlink(missing_ok=True)
    else:
        write_text(path, text)
