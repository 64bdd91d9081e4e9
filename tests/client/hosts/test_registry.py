"""What names the hosts outside their packages keeps up with the registry."""

import pytest

from agenttherapy_client.hosts import HOSTS
from agenttherapy_client.hosts.common.install import targets
from agenttherapy_client.recordings.transcripts import titles_with_transcripts
from agenttherapy_client.watchdog.conduct.files.roles import HOST_FOLDERS, is_host_setting


@pytest.mark.parametrize("host", HOSTS)
def test_the_watchdog_knows_where_each_host_keeps_its_settings(host, home):
    target = targets()[host]
    assert target.folder.relative_to(home).as_posix() in HOST_FOLDERS
    assert is_host_setting(str(target.hooks_file))


def test_help_names_only_the_hosts_whose_transcripts_are_read():
    assert titles_with_transcripts("or") == "Claude Code, Codex or Gemini CLI"
