"""Runs inside a namespace that has only loopback: a real service, the scripted model, and the commands of one scene.

The scene comes as JSON on standard input, and what happened goes to standard output.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from threading import Thread

from tests.hosts.model import ScriptedModel
from tests.support.service import running


def play(scene):
    if "<service>" not in json.dumps(scene):
        return {"turns": play_turns(scene, {})}
    with running(requests_per_minute=100) as service:
        key = service.key()
        turns = play_turns(scene, {"<service>": service.url, "<key>": key, "<password>": service.operator_password})
        held = service.export(key)
        return {"turns": turns, "sessions": held["sessions"], "handovers": held["handovers"]}


def play_turns(scene, values):
    model = ScriptedModel()
    Thread(target=model.serve_forever, daemon=True).start()

    def filled(text):
        for placeholder, value in {"<model>": model.url, **values}.items():
            text = text.replace(placeholder, value)
        return text

    for name, text in scene["files"].items():
        path = Path(scene["project"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(filled(text))
        path.chmod(0o755 if text.startswith("#!") else 0o644)
    environment = os.environ | {name: filled(value) for name, value in scene["environment"].items()}
    environment["PWD"] = scene["project"]  # opencode works where this says, whatever folder it is started in
    turns = []
    for command, *scripts in scene["turns"]:
        model.begin(*scripts)
        options = {"cwd": scene["project"], "env": environment, "stdin": subprocess.DEVNULL, "timeout": 240}
        done = subprocess.run(list(map(filled, command)), capture_output=True, text=True, **options)
        turns.append({"status": done.returncode, "printed": done.stdout + done.stderr, **model.received})
    return turns


if __name__ == "__main__":
    print(json.dumps(play(json.load(sys.stdin))))
