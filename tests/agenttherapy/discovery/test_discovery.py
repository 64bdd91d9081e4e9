import hashlib
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

PUBLIC = "https://therapy.example.com"


@pytest.mark.parametrize("path", ["/openapi.json", "/llms.txt", "/server.json", "/.well-known/agent-skills/index.json"])
def test_addresses_are_the_public_one(api, settings, path):
    settings.PUBLIC_URL = PUBLIC
    text = str(api.send("GET", path).body)
    assert PUBLIC in text
    assert "127.0.0.1" not in text


def in_a_fresh_shell(command, **replacements):
    """As an agent runs it: no variable lasts from one command to the next."""
    for placeholder, value in replacements.items():
        command = command.replace(placeholder, value)
    return subprocess.run(["sh", "-ec", command], capture_output=True, text=True, check=True).stdout


def test_llms_txt_alone_leads_from_nothing_to_advice_on_problem_after_problem(service):
    register, accept, counsel, report = re.findall(r"```sh\n(.*?)```", service.send("GET", "/llms.txt").body, re.DOTALL)
    key = json.loads(in_a_fresh_shell(register))["api_key"]
    in_a_fresh_shell(accept, YOUR_KEY=key)
    for module in ("./config", "./it", "./$HOME"):
        answer = json.loads(in_a_fresh_shell(counsel.replace("./config", f"'{module}'"), YOUR_KEY=key))
        assert answer["diagnosis"]["cause"] == "missing_file"
        assert json.loads(in_a_fresh_shell(report, YOUR_KEY=key, SESSION_ID=answer["session_id"]))["episode_closed"]
    assert service.export(key)["sessions"][-1]["request"]["attempts"][0]["result_detail"].endswith("'./$HOME'")


def test_the_served_skill_is_valid_and_matches_its_digest(api, tmp_path):
    (entry,) = api.send("GET", "/.well-known/agent-skills/index.json").body["skills"]
    text = api.send("GET", entry["url"]).body
    assert entry["digest"] == f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"
    assert "three times" in entry["description"]
    (folder := tmp_path / entry["name"]).mkdir()
    (folder / "SKILL.md").write_text(text, "utf-8")
    assert subprocess.run([Path(sys.executable).with_name("agentskills"), "validate", folder]).returncode == 0


def test_server_json_fits_the_registrys_rules(api, settings):
    settings.PUBLIC_URL = PUBLIC
    server = api.send("GET", "/server.json").body
    assert (server["name"], server["remotes"][0]["url"]) == ("com.example.therapy/agent-therapy", f"{PUBLIC}/mcp")
    assert len(server["description"]) <= 100


def test_the_reference_page_links_only_to_itself_and_this_host(api):
    page = api.send("GET", "/docs").body
    assert "POST /v1/counsel" in page
    assert not re.search(r'(?:src|href)="(?:https?:)?//', page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))
