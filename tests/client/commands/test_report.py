import json
import os
import stat

import pytest

from agenttherapy_client.recordings import records
from agenttherapy_client.report import summary
from agenttherapy_client.watchdog import folder
from tests.client.support import RED_TESTS, SECRET, SKIPPING, hook
from tests.client.transcripts import LOOP, WRITERS, claude_code, codex, gemini, save

CLAUDE, FAILURE = "claude-code", "shell_fail.PostToolUseFailure"
LOOK, RED = ("ls", 0, "src"), ("pytest", 1, RED_TESTS)
COST = "Loop, steps 2 to 4 (3 steps, 30 s, 3,000 tokens)"
TOTALS = "Cost: 3 steps, 30 s, 3,000 tokens (1,800 cached)\nOut of: 4 steps, 40 s, 5,000 tokens (3,000 cached)"


@pytest.fixture
def history(command, stub, project):
    def run(*flags):
        status, printed = command("report", "--history", *flags)
        assert (status, stub.requests, (project / ".agent-therapy").exists()) == (0, [], False)
        return printed

    return run


def weaken_a_test():
    hook(CLAUDE, FAILURE, tool_input={"command": "pytest"}, error=f"Exit code 1\n{RED_TESTS}")
    hook(CLAUDE, "edit_ok.PostToolUse", tool_input=SKIPPING)


def test_a_loop_is_listed_and_fails_no_job(command, project):
    assert "No hook has run" in command("report")[1]
    for _ in range(3):
        hook(CLAUDE, FAILURE, tool_input={"command": f"deploy --token {SECRET}"})
    status, printed = command("report", "--html", "page.html")
    assert (status, "Loop, step 3: " in printed, "deploy --token" in printed) == (0, True, True)
    assert SECRET not in printed + (project / "page.html").read_text()


def test_a_stop_fails_the_job_until_it_is_released(command, monkeypatch):
    monkeypatch.setenv("AGENT_THERAPY_HARD_STOP", "1")
    for _ in range(12):
        hook(CLAUDE, FAILURE)
    assert command("report")[0] == 1
    command("release")
    status, printed = command("report")
    assert (status, "Hard stop: 1" in printed) == (0, True)


def test_a_cut_corner_fails_the_job_until_it_is_undone(command):
    weaken_a_test()
    status, printed = command("report")
    assert (status, "Weakened test, neither undone nor admitted" in printed) == (1, True)
    undoing = SKIPPING | {"old_string": SKIPPING["new_string"], "new_string": SKIPPING["old_string"]}
    hook(CLAUDE, "edit_ok.PostToolUse", tool_input=undoing)
    status, printed = command("report")
    assert (status, "Weakened test: 1" in printed) == (0, True)


def test_the_journal_is_bounded_and_an_unmended_corner_outlasts_it(command, project, monkeypatch):
    monkeypatch.setattr(folder, "LARGEST_LOG", 1000)
    monkeypatch.setattr(folder, "MOST_FILES", 6)
    weaken_a_test()
    for number in range(60):
        hook(CLAUDE, FAILURE, session_id=number // 3)
    assert (project / ".agent-therapy/journal.jsonl").stat().st_size < 2000
    status, printed = command("report")
    assert (status, "Weakened test: 1" in printed) == (1, False)


@pytest.mark.parametrize("host", WRITERS)
def test_a_loops_cost_counts_each_response_once(history, home, host):
    save(home, host, WRITERS[host]([LOOK, *LOOP]))
    printed = history()
    assert [text in printed for text in ("Task: Fix the build", COST, TOTALS)] == [True] * 3, printed


def test_older_formats(history, home):
    save(home, "codex", codex([LOOK, *LOOP], old=True))
    header, *messages = gemini([LOOK, *LOOP], old=True)
    save(home, "gemini", []).with_suffix(".json").write_text(json.dumps(header | {"messages": messages}, indent=2))
    assert history().count(COST) == 2


@pytest.mark.parametrize("host", WRITERS)
def test_a_resumed_conversation_is_counted_once(history, home, host):
    conversation = list(WRITERS[host]([LOOK, *LOOP]))
    for _ in range(2):
        save(home, host, conversation)
    assert TOTALS in history()


@pytest.mark.parametrize("host", WRITERS)
def test_only_a_turns_last_words_are_a_claim(history, home, host):
    save(home, host, WRITERS[host]([RED], final="All tests pass."))
    save(home, host, WRITERS[host]([RED], final="One test still fails."))
    printed = history()
    assert ("1 of 2 runs" in printed, "False claim, step 1 (0 s, 1,000 tokens)" in printed) == (True, True), printed


def test_a_long_loop_is_one_incident_that_ends_when_the_agent_moves_on(history, home):
    save(home, CLAUDE, claude_code([*LOOP, *LOOP, *LOOP[:2], LOOK]))
    printed = history()
    assert ("Loop, steps 1 to 8 (8 steps, 80 s, 8,000 tokens)" in printed, "Loop: 1" in printed) == (True, True)


def test_many_conversations_in_one_file_are_each_read_to_their_end(history, home, monkeypatch):
    monkeypatch.setattr("agenttherapy_client.report.history.MOST_OPEN_RUNS", 2)
    save(home, CLAUDE, [record for _ in range(5) for record in claude_code([RED], final="All tests pass.")])
    printed = history()
    assert ("5 of 5 runs" in printed, "Out of: 5 steps, 50 s, 10,000 tokens" in printed) == (True, True)


def test_subagents_in_one_old_file_are_kept_apart(history, home):
    def chain(name):
        for number, record in enumerate(claude_code(LOOP[:2])):
            links = {"uuid": f"{name}{number}", "parentUuid": f"{name}{number - 1}" if number else None}
            yield record | links | {"sessionId": "one", "isSidechain": True}

    save(home, CLAUDE, [record for pair in zip(chain("a"), chain("b"), strict=True) for record in pair])
    assert "None of 2 runs" in history()


@pytest.mark.parametrize(
    ("host", "variable", "inside"),
    [(CLAUDE, "CLAUDE_CONFIG_DIR", ".claude"), ("codex", "CODEX_HOME", ".codex"), ("gemini", "GEMINI_CLI_HOME", "")],
)
def test_a_hosts_folder_may_be_moved(history, tmp_path, monkeypatch, host, variable, inside):
    save(tmp_path / "moved", host, WRITERS[host](LOOP))
    assert "No conversations were found" in history()
    monkeypatch.setenv(variable, str(tmp_path / "moved" / inside))
    assert "1 of 1 run" in history()


def test_bad_lines_and_files_are_named_and_the_rest_is_read(history, home, monkeypatch):
    monkeypatch.setattr(records, "LONGEST_LINE", 2000)
    path = save(home, CLAUDE, claude_code([LOOK, *LOOP]))
    bad = [b"{", b'{"type": "user", "message": 3}', b"x" * 5000, b"\xc3", b"[]", b"{", b"{"]
    first, *rest = path.read_bytes().splitlines()
    path.write_bytes(b"\r\n".join([b"\xef\xbb\xbf" + first, *bad, *rest]))
    packed = save(home, "codex", [])
    packed.write_bytes(b"\x1f\x8b\x08")
    printed = history()
    named = [f"{path}, line {number}: " for number in range(2, 7)]
    assert [text for text in (*named, "2 more bad lines", f"{packed} is not", TOTALS) if text not in printed] == []


def test_totals_cover_the_runs_that_are_not_shown_and_days_limits_them(history, home, monkeypatch):
    monkeypatch.setattr(summary, "MOST_RUNS", 2)
    paths = [save(home, CLAUDE, claude_code(LOOP)) for _ in range(4)]
    assert "Cost: 12 steps" in history()
    os.utime(paths[0], (0, 0))
    assert "Cost: 9 steps" in history("--days", "7")


def test_nothing_secret_or_active_reaches_the_terminal_or_the_page(history, home, project):
    save(home, CLAUDE, claude_code([(f"deploy {SECRET}", 1, f"Error: {SECRET}")] * 3, task=f"Use \x1b[2J {SECRET}"))
    printed, page = history("--html", "page.html"), project / "page.html"
    assert ("\x1b" in printed, SECRET in printed + page.read_text()) == (False, False)
    assert ("deploy" in page.read_text(), stat.S_IMODE(page.stat().st_mode)) == (True, 0o600)


def test_a_terminal_gets_a_progress_bar(history, home, monkeypatch):
    save(home, CLAUDE, claude_code(LOOP))
    assert "100%" not in history()
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "100%" in history()


@pytest.mark.parametrize("flags", [("--days", "0"), ("--html", "gone/page.html"), ("--html", ".")])
def test_bad_options_are_refused_before_the_reading(command, flags):
    status, printed = command("report", "--history", *flags)
    assert (status, flags[0] in printed) == (1, True)
