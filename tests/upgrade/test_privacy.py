"""What c373e1e stored and should not have is gone once today's server has started on it."""

import re

import pytest

from accounts.seals import digest
from counselling.services.sessions import hashing
from tests.support.service import prepared
from tests.upgrade import stored
from tests.upgrade.write import KEY_START

pytestmark = pytest.mark.slow

SEARCH = """
from counselling.services.privacy import deletion_matches
(match,) = deletion_matches.preview(DeletionRequest(kind="phrase", identifier="LangGraph")).matches
print(match.key.name, match.counts)
"""


def test_guessable_hashes_leave_the_files_and_old_rows_are_searched_whole(settings):
    old = stored.load("sqlite")
    settings.SECRET_KEY = old["secret_key"]
    sessions = re.findall(r'INSERT INTO "counselling_session" .*', old["dump"])
    # In each row the hashes of the request's id and body stand first, after the row's own id.
    body_hashes = [re.findall(r"'([0-9a-f]{32})'", row)[2] for row in sessions]
    stateless_ids = [
        hashing.keyed_hash("request", 2, each["request"]["request_id"])
        for each in old["exchanges"]
        if each["key"] == "stateless" and each["reply"]["status"] == "ok"
    ]
    guessable = [*body_hashes, *stateless_ids, digest(KEY_START + old["keys"]["stateless"])]
    with prepared() as service:
        stored.put_in_place(old, service.folder / "data", "")
        assert body_hashes
        assert all(map(service.holds, guessable))
        service.start()
        assert list(filter(service.holds, guessable)) == []
        assert "ordinary {'session': 1}" in service.manage("shell", "--command", SEARCH)
