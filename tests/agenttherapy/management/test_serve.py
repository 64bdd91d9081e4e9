import subprocess
import sys

import pytest
from django.contrib.auth.models import User

from agenttherapy.config.environment import new_secret_key, prepare_data_dir
from agenttherapy.server import first_operator
from tests.support.api import ask
from tests.support.servers import free_port
from tests.support.service import CHECKOUT, environment, prepared

pytestmark = pytest.mark.slow


def serve_fails(folder, *arguments, **settings):
    command = [sys.executable, CHECKOUT / "manage.py", "serve", *arguments]
    variables = environment(**{"data_dir": folder} | settings)
    result = subprocess.run(command, env=variables, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    return line


def test_it_prints_its_address_and_what_to_try(service):
    assert f"curl -X POST {service.url}/v1/register" in service.log


def test_a_taken_port(service, tmp_path):
    assert "choose another with --port" in serve_fails(tmp_path, "--port", str(service.port))


def test_a_bad_setting(tmp_path):
    assert serve_fails(tmp_path, sessions_per_day="many").startswith("Change AGENT_THERAPY_SESSIONS_PER_DAY")


def test_a_data_folder_that_cannot_be_made(tmp_path):
    (tmp_path / "file").touch()
    assert "AGENT_THERAPY_DATA_DIR" in serve_fails(tmp_path / "file")
    assert "AGENT_THERAPY_DATA_DIR" in serve_fails("~no-such-user/data")


def test_it_warns_of_what_it_can_start_without_and_keeps_its_database_private():
    settings = {"redis_url": f"redis://127.0.0.1:{free_port()}", "registraton": "closed"}
    with prepared("--host", "LocalHost", public_url="http://therapy.example.com", **settings) as service:
        (folder := service.folder / "data").mkdir(mode=0o755)
        service.start()
        assert "Did you mean AGENT_THERAPY_REGISTRATION?" in service.log
        assert "Check AGENT_THERAPY_REDIS_URL" in service.log
        assert f"localhost port {service.port}, for this machine only" in service.log
        assert {file.stat().st_mode & 0o777 for file in folder.glob("*.sqlite3*")} == {0o600}


def test_several_workers_need_shared_counters(tmp_path):
    assert "Set AGENT_THERAPY_REDIS_URL, or use --workers 1" in serve_fails(tmp_path, "--workers", "2")


def test_a_database_that_is_out_of_reach(tmp_path):
    url = f"postgresql://app:hunter2@127.0.0.1:{free_port()}/app"
    line = serve_fails(tmp_path, "--port", str(free_port()), database_url=url)
    assert ("AGENT_THERAPY_DATABASE_URL" in line, "refused" in line, "hunter2" in line) == (True, True, False)


def test_another_host_needs_a_public_address(tmp_path):
    assert "AGENT_THERAPY_PUBLIC_URL" in serve_fails(tmp_path, "--host", "127.0.0.2")


def test_the_log_holds_no_text_and_no_key(service):
    key = service.key(agent_name="bilby")
    session_id = service.counsel(key, ask(task_summary="Fix the bilby build")).body["session_id"]
    service.counsel(key, b'{"bilby')
    service.send("GET", f"/bilby?key={key}")
    service.send("GET", "/v1/terms", host="bilby.example.com")
    service.send("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "bilby"}, accept="application/json")
    assert session_id in service.log
    assert "bilby" not in service.log
    assert not service.holds(key)


def test_the_first_password_goes_to_a_private_file_and_nowhere_else(service):
    password, file = service.operator_password, service.folder / "data" / "operator-password"
    assert (str(file) in service.log, file.stat().st_mode & 0o777) == (True, 0o600)
    assert [
        path for path in service.folder.rglob("*") if path.is_file() and password.encode() in path.read_bytes()
    ] == [file]
    assert service.manage(
        "shell", "--command", f"print(User.objects.get(username='operator').check_password('{password}'))"
    ).endswith("True\n")


def test_on_a_terminal_the_first_password_is_shown_and_not_stored(db, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    password = first_operator.create(on_a_terminal=True).split()[-1]
    assert (User.objects.get().check_password(password), list(tmp_path.iterdir())) == (True, [])
    assert first_operator.create(on_a_terminal=True) is None


def test_a_damaged_secret_key_file_is_written_again_from_the_database():
    with prepared() as service:
        service.start()
        key, request, file = service.key(), ask(), service.folder / "data" / "secret-key"
        first, whole = service.counsel(key, request).body, file.read_text()
        service.kill(service.process)
        file.write_bytes(b"")
        service.start()
        assert (file.read_text(), service.counsel(key, request).body) == (whole, first)


@pytest.mark.parametrize("damage", [b"", b" \n", b"\0" * 65, b"\xff\xfe"])
def test_a_damaged_secret_key_is_never_used(tmp_path, damage):
    (tmp_path / "secret-key").write_bytes(damage)
    assert len(prepare_data_dir(tmp_path)[1]) == len(new_secret_key()) != len(damage)
