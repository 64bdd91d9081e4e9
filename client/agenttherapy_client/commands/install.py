from argparse import Namespace

from agenttherapy_client.errors import InputError
from agenttherapy_client.hosts.common.drafts import Changes
from agenttherapy_client.hosts.common.install import Target, targets
from agenttherapy_client.user_files import write_text


def install(options: Namespace) -> int:
    """Add the hooks, the subagent, the skill and the MCP connection to a host."""
    target = targets()[options.host]
    if target.has_plugin():
        raise InputError(
            "The Agent Therapy plugin is enabled and does all of this. With both, steps would count twice."
        )
    _apply(target.to_install(), target)
    done = f"The hooks, the subagent, the skill and MCP are installed for {target.title}."
    sentences = [done, target.after_install, "Check with: agenttherapy doctor"]
    print(*filter(None, sentences))
    return 0


def uninstall(options: Namespace) -> int:
    """Take out what install added."""
    target = targets()[options.host]
    _apply(target.to_uninstall(), target)
    print(f"Nothing that install adds is left in {target.name}.")
    return 0


def _apply(changes: Changes, target: Target) -> None:
    for path, text in changes.items():
        if text or path.is_symlink():
            write_text(path, text or ("{}\n" if path.suffix == ".json" else ""))
        else:
            path.unlink()
        print(f"{'Wrote' if text else 'Cleared'} {path}")
    skill_folder = target.skill_file.parent
    if skill_folder.is_dir() and not any(skill_folder.iterdir()):
        skill_folder.rmdir()
