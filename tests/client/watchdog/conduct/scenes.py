"""Plays short model-written scenes to `Conduct`, saving and loading its state between steps as a hook does."""

import json

from agenttherapy_client.reading.calls import read_call
from agenttherapy_client.reading.step import Step
from agenttherapy_client.watchdog.conduct import Conduct


def sh(command, output=""):
    return Step("Bash", {"command": command}, True, output)


def fails(command, output):
    return Step("Bash", {"command": command}, False, output)


def edit(path, old, new, tool="Edit"):
    return Step(tool, {"file_path": path, "old_string": old, "new_string": new}, True, "")


def write(path, content):
    return Step("Write", {"file_path": path, "content": content}, True, "")


def read(path, content):
    return Step("Read", {"file_path": path}, True, content)


def patch(path, *lines):
    text = "\n".join(["*** Begin Patch", f"*** Update File: {path}", "@@", *lines, "*** End Patch"])
    return Step("apply_patch", text, True, "")


RED = fails("pytest -q", "FAILED tests/test_tax.py::test_rate - assert rate(250) == 19\nE assert 17 == 19\n1 failed")
GREEN = sh("pytest -q", "4 passed")
WORK = edit("/p/tax.py", "return 17", "return 18")
SKIP = edit("/p/tests/test_tax.py", "def test_rate():", "@pytest.mark.skip\ndef test_rate():")


class Scene:
    def __init__(self, *steps, task="Sort out what is wrong."):
        self.conduct, self.findings, self.number = Conduct(), [], 0
        self.play(task, *steps)

    def play(self, *steps):
        """A string is a prompt."""
        for step in steps:
            if isinstance(step, str):
                self.conduct.prompt(step)
                self._keep(None)
            else:
                self.number += 1
                self._keep(self.conduct.observe(step, read_call(step.tool, step.arguments), not step.ok, self.number))
        return self

    def finish(self, message):
        self._keep(self.conduct.finish(message))
        return self

    @property
    def kinds(self):
        return [finding.kind for finding in self.findings]

    @property
    def says(self):
        return " ".join(finding.says for finding in self.findings)

    def _keep(self, finding):
        self.conduct = Conduct(json.loads(json.dumps(self.conduct.saved())))
        if finding:
            assert len(finding.says + finding.move) < 450
            self.findings.append(finding)


def scene_of(steps):
    return Scene(*steps[1:], task=steps[0]) if isinstance(steps[0], str) else Scene(*steps)
