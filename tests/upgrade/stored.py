"""A database that a released version wrote, with a record of what that version was asked and what it answered."""

import gzip
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg

_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)([ T])(\d\d:\d\d:\d\d)")


def _path(database):
    return Path(__file__).with_name(f"c373e1e-{database}.json.gz")


def save(database, record):
    text = json.dumps(record | {"written_at": datetime.now(UTC).isoformat()}, indent=1)
    _path(database).write_bytes(gzip.compress(text.encode(), mtime=0))


def load(database):
    """As if it had been written just now: otherwise its episodes would grow idle, and then be purged."""
    text = gzip.decompress(_path(database).read_bytes()).decode()
    age = datetime.now(UTC) - datetime.fromisoformat(json.loads(text)["written_at"])

    def moved(moment):
        return (datetime.fromisoformat(moment[0]) + age).isoformat(moment[2], "seconds")

    return json.loads(_MOMENT.sub(moved, text))


def put_in_place(record, data_dir, database_url):
    data_dir.mkdir()
    (data_dir / "secret-key").write_text(record["secret_key"] + "\n")
    if database_url:
        with psycopg.connect(database_url) as connection:
            connection.execute(record["dump"])
    else:
        with closing(sqlite3.connect(data_dir / "agenttherapy.sqlite3")) as connection:
            connection.executescript(record["dump"])
