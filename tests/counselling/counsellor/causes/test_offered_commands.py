"""The git commands that playbooks offer are run in a real repository."""

import os
import re
import shlex
import subprocess

import pytest

from counselling.counsellor.causes.library import built_in_library

NO_SETTINGS = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def offered(playbook, start):
    text = " ".join(built_in_library().playbooks[playbook].templates())
    return re.search(f"`({start}[^`]*)`", text)[1]


@pytest.fixture
def run(tmp_path):
    def run(command):
        return subprocess.check_output(shlex.split(command), cwd=tmp_path, env=NO_SETTINGS, text=True)

    run("git init -q -b main")
    run("git config user.name Test")
    run("git config user.email test@example.com")
    run("git commit -q --allow-empty -m Start")
    run("git switch -q -c other")
    (tmp_path / "Makefile").write_text("deploy:\n")
    run("git add Makefile")
    run("git commit -q -m 'Add a task'")
    return run


@pytest.mark.parametrize("playbook", ["tool_misuse/os-unknown-task", "empty_result/tool-code-search"])
def test_a_history_search_finds_what_is_only_on_another_branch(run, playbook):
    run("git switch -q main")
    assert "Add a task" in run(re.sub(r"\{target\}|TERM", "deploy", offered(playbook, "git log")))


def test_the_objects_of_a_push_are_listed(run):
    assert "Makefile" in run(offered("policy_block/git-large-file", "git rev-list"))


def test_every_step_that_can_remove_a_large_file_from_disk_says_to_copy_it_first():
    playbook = built_in_library().playbooks["policy_block/git-large-file"]
    risky = [step for step in (*playbook.plan, *playbook.second_plan) if re.search("commits|branch|migrate", step)]
    assert risky
    assert [step for step in risky if not re.search("[Cc]opy .{0,40}first", step)] == []
