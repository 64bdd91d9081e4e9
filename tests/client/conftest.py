import os

import pytest

from agenttherapy_client.cli import main
from tests.client.support import Stub

HOST_VARIABLES = ("CLAUDE_", "CODEX_", "COPILOT_", "GEMINI_")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """An empty project and an empty home, with none of the caller's settings."""
    for name in list(os.environ):
        if name.startswith(("AGENT_THERAPY_", *HOST_VARIABLES, "XDG_", "LANGSMITH_", "LANGCHAIN_")):
            monkeypatch.delenv(name)
    for name in ("home", "app"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "app")
    return tmp_path / "app"


@pytest.fixture
def home(project):
    return project.parent / "home"


@pytest.fixture
def held(service, monkeypatch):
    """Points the client at the real service with a fresh key. Call it for everything held under that key."""
    key = service.key()
    monkeypatch.setenv("AGENT_THERAPY_URL", service.url)
    monkeypatch.setenv("AGENT_THERAPY_API_KEY", key)
    return lambda: service.export(key)


@pytest.fixture
def stub(monkeypatch):
    """Points the client at a stand-in that records what it is sent, and misbehaves on request."""
    with Stub() as started:
        monkeypatch.setenv("AGENT_THERAPY_URL", started.url)
        monkeypatch.setenv("AGENT_THERAPY_API_KEY", "dummy")
        yield started


@pytest.fixture
def command(capsys):
    """Runs `agenttherapy`, and gives its exit status and all that it printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        return status, "".join(capsys.readouterr())

    return run
