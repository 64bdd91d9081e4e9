import pytest
from django.core.management import CommandError

from accounts.models import Installation
from agenttherapy.config import secret_key


@pytest.fixture
def start(db, settings, tmp_path):
    """Settles the key as a starting machine does, and returns the one that it will use."""
    settings.DATA_DIR = tmp_path

    def start(*, generated="", chosen="", replace=False):
        settings.SECRET_KEY, settings.SECRET_KEY_IS_SET = chosen or generated, bool(chosen)
        secret_key.settle(replace=replace)
        return settings.SECRET_KEY

    return start


def test_the_first_generated_key_is_shared_and_kept_for_workers(start, tmp_path):
    assert [start(generated="first"), start(generated="second"), start(chosen="first")] == ["first"] * 3
    assert (tmp_path / "secret-key").read_text() == "first\n"


def test_a_chosen_key_stays_out_of_the_database(start):
    assert start(chosen="wombat") == start(chosen="wombat") == "wombat"
    assert "wombat" not in str(Installation.objects.values())


@pytest.mark.parametrize(
    ("first", "second", "fix"),
    [("chosen", "chosen", "Set"), ("chosen", "generated", "Set"), ("generated", "chosen", "Unset")],
)
def test_another_key_is_refused_until_it_is_asked_for(start, first, second, fix):
    start(**{first: "one"})
    with pytest.raises(CommandError, match=f"{fix} AGENT_THERAPY_SECRET_KEY"):
        start(**{second: "two"})
    assert start(**{second: "two"}, replace=True) == start(**{second: "two"}) != "one"
