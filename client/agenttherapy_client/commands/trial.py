"""Runs an installed hook as its host would, in a project that is thrown away."""

import json
import os
import subprocess
import tempfile

from agenttherapy_client.hosts import part_of
from agenttherapy_client.hosts.common.install import BaseInstall
from agenttherapy_client.watchdog.folder import LOG, Folder

SECONDS = 20


def trial_problem(target: BaseInstall) -> str:
    """A hook exits 0 whatever happens, so the proof is the state that it saves. A prompt makes it send nothing."""
    command, project_variable = target.installed_command(), part_of(target.name, "Hooks").project_variable
    if not command:
        return ""
    with tempfile.TemporaryDirectory() as project:
        variables = os.environ | ({project_variable: project} if project_variable else {})
        event = json.dumps({**target.trial_payload(), "cwd": project}).encode()
        try:
            done = subprocess.run(
                ["sh", "-c", command], input=event, cwd=project, env=variables, capture_output=True, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            return f"the hook did not answer within {SECONDS} seconds"
        folder = Folder(project)
        logged = folder.read(LOG)
        if folder.names(".json") and not logged and not done.returncode:
            return ""
    said = (logged or (done.stderr or done.stdout).decode(errors="replace")).strip().splitlines()
    return f"the hook does not run: {said[-1] if said else 'it did nothing, and gave no reason'}"
