from contextlib import nullcontext
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from counselling.models import HousePlaybook
from tests.support.api import ask
from tests.support.pages import STAGING_SIGNER, audited, failing

FILE = """\
# Ask the release team before changing this.
title = "Signing queue"
phrases = ["signing queue full"]
cause = "service_unavailable"
summary = "The release signer is busy."
plan = ["Use the café's staging signer.", "Sign again."]
"""


@pytest.fixture
def run(db, tmp_path, monkeypatch):
    # The real one closes the connection that holds the test's transaction.
    monkeypatch.setattr("agenttherapy.management.commands.playbooks.migrated_database", nullcontext)

    def command(direction, *flags, folder=tmp_path):
        call_command("playbooks", direction, str(folder), *flags, stdout=(printed := StringIO()), stderr=StringIO())
        return printed.getvalue().replace(f"{tmp_path}/", "")

    return command


def stored():
    return list(HousePlaybook.objects.order_by("slug").values())


def test_an_imported_playbook_applies_at_once_and_is_audited(run, tmp_path, api, key):
    (tmp_path / "signer.toml").write_text(FILE)
    assert ("Would add signer" in run("import", "--check"), stored(), audited()) == (True, [], [])
    assert "Added signer" in run("import")
    advice = api.counsel(key, ask(attempts=failing("signing queue full"))).body
    assert advice["recovery_plan"][:2] == ["Use the café's staging signer.", "Sign again."]
    (tmp_path / "signer.toml").write_text(FILE + "active = false")
    assert ("Changed signer: active" in run("import"), audited()) == (True, ["added", "changed"])


def test_export_then_import_changes_nothing(run, operator):
    awkward = {"phrases": "\"'no “quota” left'\"\nC:\\new #1", "plan": '1. 2. Say """no""".\tThen wait.'}
    operator.post("/portal/playbooks/new", STAGING_SIGNER | awkward | {"title": "署名"})
    HousePlaybook.objects.create(slug="older_", title="Saved under laxer rules", phrases="ab", summary="s", plan="p")
    before = stored()
    assert "2 new" in run("export")
    assert "0 new, 0 changed, 2 unchanged" in run("import", "--prune")
    assert (stored(), audited()) == (before, ["added", "exported"])


def test_export_keeps_comments_deletes_no_file_and_names_what_it_overwrote(run, tmp_path):
    (tmp_path / "release").mkdir()
    (file := tmp_path / "release" / "Signer.toml").write_text(FILE)
    run("import")
    (tmp_path / "draft.toml").write_text(FILE)
    assert ("Left draft.toml" in run("export"), file.read_text()) == (True, FILE)
    HousePlaybook.objects.update(summary="It is down.")
    assert ("Overwrote release/Signer.toml" in run("export"), "It is down." in file.read_text()) == (True, True)


def test_a_playbook_with_no_file_stays_unless_pruned(run, tmp_path, operator):
    operator.post("/portal/playbooks/new", STAGING_SIGNER)
    with pytest.raises(CommandError, match="would delete every playbook"):
        run("import", "--prune")
    (tmp_path / "other.toml").write_text(FILE)
    assert "signing-queue has no file, and stays" in run("import")
    assert ("Would delete signing-queue" in run("import", "--prune", "--check"), len(stored())) == (True, 2)
    run("import", "--prune")
    assert ([row["slug"] for row in stored()], audited()[-1]) == (["other"], "deleted")


def test_one_bad_file_stops_all_and_each_fault_is_located(run, tmp_path):
    files = {
        "a-good.toml": FILE,
        "A good.toml": FILE,
        "broken.toml": FILE.replace('busy."', "busy."),
        "item.toml": FILE.replace('"Sign again."', "true"),
        "misspelt.toml": FILE + "activ = false",
        "short.toml": 'title = "Only a title"',
        "unsafe.toml": FILE.replace("Sign again.", "Run `git push --force` to main."),
        "huge.toml": "#" * 300_000,
        "署名.toml": FILE,
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "wide.toml").write_text(FILE, encoding="utf-16")
    with pytest.raises(CommandError) as refusal:
        run("import")
    expected = (
        "a-good.toml: Its name gives the id a-good",
        "broken.toml: It is not valid TOML",
        "line 5",
        "item.toml: plan, item 2:",
        "misspelt.toml: activ: There is no such field. Use active.",
        "short.toml: plan: It is required.",
        "unsafe.toml: plan: No counsellor may",
        "huge.toml: It is over 256 KiB",
        "署名.toml: Its name",
        "wide.toml: Save it as UTF-8.",
    )
    assert ([text for text in expected if text not in str(refusal.value)], stored(), audited()) == ([], [], [])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + FILE.replace("\n", "  \r\n"),
        FILE.replace("title", "Title").replace("service_unavailable", " Service Unavailable"),
        FILE.replace('["signing queue full"]', '"“signing queue full”"'),
        FILE.replace("[\"Use the café's staging", '["""Use the café\'s\n    staging').replace(
            'signer.",', 'signer.""",'
        ),
        FILE.partition("plan =")[0] + 'plan = """\n  1. Use the café\'s staging signer.\n\n  2. Sign again.\n"""',
    ],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(run, tmp_path, saved):
    (file := tmp_path / "signer.TOML").write_text(FILE)
    run("import")
    file.write_text(saved)
    assert "1 unchanged" in run("import")


def test_other_files_are_named_and_a_missing_folder_is_no_empty_one(run, tmp_path):
    (tmp_path / "signer.toml.txt").write_text(FILE)
    (tmp_path / "._signer.toml").write_bytes(b"\0\5\xff")
    assert run("import").splitlines()[:-1] == ["Did not read signer.toml.txt: its name does not end in .toml."]
    with pytest.raises(CommandError, match="typo: No such file"):
        run("import", folder=tmp_path / "typo")


def test_a_running_service_takes_an_import(service, tmp_path):
    (tmp_path / "kumquat.toml").write_text(FILE.replace("signing queue full", "kumquat press jammed"))
    service.manage("playbooks", "import", tmp_path)
    assert service.counsel(service.key(), ask(attempts=failing("kumquat press jammed"))).body["basis"] == "house"
