from agenttherapy_client.frameworks import adapter
from agenttherapy_client.frameworks.in_process import InProcess
from tests.client.support import failed


def test_old_conversations_make_way_but_a_stop_never_does(monkeypatch):
    monkeypatch.setattr(adapter, "MOST_CONVERSATIONS", 3)
    conversations = adapter.Conversations(InProcess("python", None, None, True, None))
    stopped, idle = conversations.agent("stopped", "subagent"), conversations.agent("idle")
    for _ in range(9):
        stopped.record(failed())
    for name in "abc":
        conversations.agent(name)
    assert conversations.stopped("stopped") == [stopped]
    assert conversations.agent("idle") is not idle
