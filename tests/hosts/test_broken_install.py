"""A hook that cannot start, in the real hosts: the call runs, and the person is told."""

import sys

import pytest

from tests.hosts import test_claude_code, test_codex, test_copilot, test_gemini, test_opencode
from tests.hosts.scenes import command
from tests.support.service import CHECKOUT

pytestmark = pytest.mark.hosts

claude, mocked, codex = test_claude_code.claude, test_claude_code.mocked, test_codex.codex
gemini_turn, copilot_turn, opencode = test_gemini.turn, test_copilot.turn, test_opencode.program
BREAK = ["sh", "-c", "grep -rl launch.py ~ | xargs sed -i 's/launch.py/gone.py/g'"], []
TOUCH = "touch ran"
# `codex exec` hides a hook's words. Its terminal interface is a client of this server, whose events are printed here.
CODEX_EVENTS = """
import json, subprocess, sys
server = subprocess.Popen([sys.argv[1], "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
def ask(method, params, is_last=lambda reply: "result" in reply):
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    for line in server.stdout:
        print(line)
        if is_last(reply := json.loads(line)) or "error" in reply:
            return reply
ask("initialize", {"clientInfo": {"name": "test", "version": "1"}})
thread = ask("thread/start", {"sandbox": "danger-full-access", "approvalPolicy": "never"})["result"]["thread"]["id"]
prompt = {"threadId": thread, "input": [{"type": "text", "text": "Fix the build"}]}
ask("turn/start", prompt, lambda reply: reply.get("method") == "turn/completed")
server.communicate()
"""


@pytest.fixture
def check(play, project):
    def run(host, *turns, environment, files=None):
        work = play(command("install", host), BREAK, *turns, environment=environment, files=files)["turns"][-1]
        assert "the watchdog cannot start" in work["printed"]
        assert "the watchdog cannot start" not in work["requests"][-1]
        assert (project / "ran").exists()

    return run


def test_in_claude_code(check, claude, mocked):
    shown = ("--output-format", "stream-json", "--verbose")
    check("claude-code", test_claude_code.turn(claude, [("Bash", {"command": TOUCH})], *shown), environment=mocked)


def test_in_codex(check, codex):
    trust = [sys.executable, "-c", test_codex.TRUST, codex], []
    work = [sys.executable, "-c", CODEX_EVENTS, codex], [test_codex.shell(TOUCH)]
    check("codex", trust, work, environment={"MOCK_KEY": "dummy"}, files=test_codex.FILES)


def test_in_gemini(check, gemini_turn):
    check("gemini", gemini_turn([test_gemini.shell(TOUCH)]), environment=test_gemini.MOCKED, files=test_gemini.FILES)


def test_in_copilot(check, copilot_turn):
    (program, *_), calls = copilot_turn([test_copilot.shell(TOUCH), "Finished"])
    files = {"../bin/on-screen": test_copilot.ON_SCREEN}
    check("copilot", (["on-screen", program], calls), environment=test_copilot.MOCKED, files=files)


def test_in_opencode(check, opencode):
    files = test_opencode.FILES | {"../bin/served": test_opencode.SERVED.replace("-ge 2", "-ge 1")}  # one turn
    check(
        "opencode", (["served", opencode], [test_opencode.shell(TOUCH)]), environment=test_opencode.MOCKED, files=files
    )


def test_doctor_runs_the_plugin_that_claude_code_installed(play, claude, mocked):
    *_, sound, _, broken = play(
        ([claude, "plugin", "marketplace", "add", CHECKOUT], []),
        ([claude, "plugin", "install", "agent-therapy@agent-therapy"], []),
        command("doctor"),
        (["sh", "-c", "find ~/.claude/plugins/cache -name launch.py -delete"], []),
        command("doctor"),
        environment=mocked,
    )["turns"]
    assert "claude-code: installed, and its hook ran" in sound["printed"]
    assert (broken["status"], "the hook does not run" in broken["printed"]) == (1, True)
