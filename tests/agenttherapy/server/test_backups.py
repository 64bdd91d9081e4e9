"""The refusals. A whole backup and restore is in tests/faults."""

import sqlite3
from contextlib import closing

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from agenttherapy.server.backups import copy_database


@pytest.mark.parametrize(("command", "tool"), [("backup", "pg_dump"), ("restore", "pg_restore")])
def test_nothing_is_overwritten(db, tmp_path, command, tool):
    file = tmp_path / "file"
    file.write_text("kept")
    reason = "exists already|holds a database" if connection.vendor == "sqlite" else f"use {tool}"
    with pytest.raises(CommandError, match=reason):
        call_command(command, file)
    assert file.read_text() == "kept"


@pytest.mark.parametrize(
    ("name", "reason"), [("missing", "no database"), ("text", "not a database"), ("foreign", "no such table")]
)
def test_what_is_not_a_backup_leaves_nothing_behind(tmp_path, name, reason):
    (tmp_path / "text").write_text("Some notes, which are long enough to be read as a header. " * 3)
    with closing(sqlite3.connect(tmp_path / "foreign")) as foreign:
        foreign.execute("CREATE TABLE other (id)")
    with pytest.raises(CommandError, match=rf"{reason}.*\. The fix\.$"):
        copy_database(tmp_path / name, tmp_path / "copy", "The fix.")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["foreign", "text"]


def test_a_folder_that_is_not_there(tmp_path):
    (tmp_path / "source").touch()
    with pytest.raises(CommandError, match="Choose a folder that exists"):
        copy_database(tmp_path / "source", tmp_path / "missing" / "copy", "")
