"""What the page for a new key and the manual say to paste, in the real hosts."""

import json

import pytest

from agenttherapy.site.snippets import snippets
from tests.hosts import test_claude_code as claude_code
from tests.hosts import test_codex as codex_cli
from tests.hosts import test_copilot as copilot_cli
from tests.hosts import test_opencode as opencode_cli
from tests.hosts.scenes import ASKING, SERVICE
from tests.support.service import CHECKOUT

pytestmark = pytest.mark.hosts

claude, mocked, codex = claude_code.claude, claude_code.mocked, codex_cli.codex
copilot_turn, opencode_turn, program = copilot_cli.turn, opencode_cli.turn, opencode_cli.program


@pytest.fixture
def code(settings):
    settings.PUBLIC_URL = "<service>"
    return {snippet.name: snippet.code for snippet in snippets("<key>")}


def test_claude_code(play, claude, mocked, project, code):
    (project.parent / "bin/claude").symlink_to(claude)
    asking = claude_code.turn(claude, [("mcp__agent-therapy__counsel_agent", ASKING)])
    played = play((["sh", "-ec", code["claude-code"]], []), asking, environment=mocked)
    assert [session["cause"] for session in played["sessions"]] == ["resource_exhausted"]


def test_codex(play, codex, code):
    files = {"../home/.codex/config.toml": f"{codex_cli.CONFIG}\n{code['codex']}\n"}
    asking = codex_cli.turn(codex, [("mcp__agent_therapy.counsel_agent", ASKING)])
    played = play(asking, environment={"MOCK_KEY": "dummy"}, files=files)
    assert [session["cause"] for session in played["sessions"]] == ["resource_exhausted"]


def from_the_manual(heading):
    section = (CHECKOUT / "docs/connecting.md").read_text().partition(f"## {heading}\n")[2]
    return section.partition("```json")[2].partition("```")[0].replace("http://127.0.0.1:8000", "<service>")


def test_copilot(play, copilot_turn):
    files = {"../home/.copilot/mcp-config.json": from_the_manual("Copilot CLI")}
    asking = copilot_turn([("agent-therapy-counsel_agent", ASKING)])
    played = play(asking, environment=copilot_cli.MOCKED | SERVICE, files=files)
    assert [session["cause"] for session in played["sessions"]] == ["resource_exhausted"]


def test_opencode(play, opencode_turn):
    settings = opencode_cli.SETTINGS | json.loads(from_the_manual("opencode"))
    files = {"../home/.config/opencode/opencode.json": json.dumps(settings)}
    asking = opencode_turn([("agent-therapy_counsel_agent", ASKING)])
    played = play(asking, environment=opencode_cli.MOCKED | SERVICE, files=files)
    assert [session["cause"] for session in played["sessions"]] == ["resource_exhausted"]
