"""The manual's CI recipes, as printed, in the real hosts. The packaging tests cover the step with `pip`."""

import re

import pytest
import yaml

from tests.hosts import test_claude_code, test_codex, test_copilot, test_gemini, test_opencode
from tests.hosts.scenes import FAILING, SERVICE, WATCHDOG, first_seen
from tests.support.service import CHECKOUT

pytestmark = pytest.mark.hosts

SECTION = (CHECKOUT / "docs/watchdog.md").read_text().split("\n## In CI\n")[1].split("\n## ")[0]
JOB = yaml.safe_load(re.search(r"```yaml\n(.*?)```", SECTION, re.DOTALL)[1])
_, *CLAUDE_STEPS, REPORT = (step["run"] for step in JOB["steps"])
ROWS = [re.findall(r"`(.*?)`", row) for row in re.findall(r"(?m)^\|.*`.*", SECTION)]
RECIPES = {install.split()[-1]: (install, work) for install, work in (CLAUDE_STEPS, *ROWS)}
ACTIONS = {
    "CI": "true",
    "GITHUB_ACTIONS": "true",
    "GITHUB_SHA": "0" * 40,
    "GITHUB_REF": "refs/heads/main",
    "GITHUB_REPOSITORY": "example/app",
    "GITHUB_EVENT_NAME": "push",
    "GITHUB_RUN_ID": "1",
    "RUNNER_OS": "Linux",
}

claude, mocked = test_claude_code.claude, test_claude_code.mocked


def step(line):
    return ["bash", "-e", "-c", line]


@pytest.fixture
def set_up(node_modules, project, claude, mocked):
    """For each host: its program, what stands in for its credentials, and its call for a shell command."""
    gemini = {name: value for name, value in test_gemini.MOCKED.items() if "TRUST" not in name}
    # With no model named, Gemini CLI first asks one which to use.
    gemini["GEMINI_MODEL"] = "gemini-2.5-flash"
    opencode = min(node_modules.glob("opencode-linux-*/bin/opencode"), key=lambda path: len(str(path)))
    copilot = next(node_modules.glob("@github/copilot-linux-*/copilot"))
    return {
        "claude-code": (claude, mocked, {}, lambda text: ("Bash", {"command": text})),
        "codex": (node_modules / ".bin/codex", {"MOCK_KEY": "dummy"}, test_codex.FILES, test_codex.shell),
        "gemini": (node_modules / ".bin/gemini", gemini, test_gemini.FILES, test_gemini.shell),
        "copilot": (copilot, test_copilot.MOCKED, {}, test_copilot.shell),
        "opencode": (opencode, test_opencode.MOCKED, test_opencode.FILES, test_opencode.shell),
    }


@pytest.mark.parametrize("host", RECIPES)
def test_a_loop_gets_advice_is_stopped_and_fails_the_job(play, project, set_up, host):
    program, credentials, files, shell = set_up[host]
    (project.parent / "bin" / program.name).symlink_to(program)
    install, work = RECIPES[host]
    # Gemini CLI stops five identical calls by itself, so their spacing differs.
    calls = [shell("touch before"), *(shell(FAILING + " " * number) for number in range(9)), shell("touch after")]
    played = play(
        (step("git init -q"), []),
        (step(install), []),
        (step(REPORT), []),
        (step(work), calls),
        (step(REPORT), []),
        environment=credentials | ACTIONS | {"GITHUB_WORKSPACE": str(project)} | JOB["env"] | SERVICE,
        files=files,
    )
    _, installed, clean, worked, report = played["turns"]
    assert first_seen(worked, WATCHDOG) == 4, worked["printed"]
    assert [each["status"] for each in (installed, clean, report)] == [0, 0, 1]
    assert [(project / name).exists() for name in ("before", "after")] == [True, False]
    assert played["sessions"]
