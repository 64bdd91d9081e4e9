"""Has a released version write the upgrade test's data. It needs running again only to make that data richer.

mkdir OLD && git archive c373e1e | tar -x -C OLD && python -m tests.upgrade.write OLD
"""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from tests.support.api import ask
from tests.support.servers import PostgreSQL, eventually, free_port, program
from tests.support.service import prepared
from tests.upgrade import stored

KEY_START = "at_live_"
SECRET_KEY = "only-for-the-upgrade-test-" * 2
PASSWORD = "a long test password"
EXPIRED = [{"action": "aws s3 ls", "result_detail": "An error occurred (ExpiredToken): The token has expired."}] * 2
ISSUE_A_KEY = """
from accounts.services import issuing
print(issuing.issue(User.objects.get(), ApiKey(name="fleet", ask_only=True, sessions_per_day=77), accept_terms=True))
"""
STAFF_WORK = f"""
from counselling.services import deletions, house_editing, inbox, reviews
operator = User.objects.get()
operator.set_password("{PASSWORD}")
operator.save()
inbox.mark_handled(operator, Handover.objects.filter(episode__given_id="handled"))
reviews.record(operator, Session.objects.get(episode__given_id="resolved"), "helpful", "Clear and short.")
advice = dict(summary="The release signer is busy.", plan="Use the staging signer.")
house_editing.save(operator, HousePlaybook(slug="signer", title="Signer", phrases="signing queue full", **advice))
filed = deletions.file_request("name", "lost laptop", contact="desk 4", explanation="It was wiped.", address="x")
print(filed.reference)
"""


def requests():
    personal = "Fix the form for jo@example.com, SSN " + "-".join(("219", "09", "4321"))
    clash = [{"text": "Use tabs.", "claimed_source": "user"}, {"text": "Never use tabs.", "claimed_source": "system"}]
    return [
        ask(episode_id="resolved", run_id="job-1", client={"framework": "langgraph"}, domain="coding"),
        ask(episode_id="open", task_summary="Réparer la compilation 🙂", trigger="watchdog"),
        ask(episode_id=..., task_summary=personal),
        ask(episode_id="conflict", attempts=..., conflicting_instructions=clash),
        ask(episode_id="login", task_summary="List the bucket", attempts=EXPIRED),
        ask(episode_id="handled", task_summary="Sync the bucket", attempts=EXPIRED),
        ask(episode_id="risk", task_summary="A customer says she cannot breathe", concern="person_at_risk"),
        *(ask(episode_id="capped") for _ in range(3)),
    ]


def use(service):
    def shell(code):
        return service.manage("shell", "--command", code).split()[-1]

    keys = {name: service.key(agent_name=name, stateless=name == "stateless") for name in ("ordinary", "stateless")}
    exchanges = [
        {"key": name, "request": request, "reply": service.counsel(key, request).body}
        for name, key in keys.items()
        for request in requests()
    ]
    service.report(keys["ordinary"], exchanges[0]["reply"]["session_id"], "resolved", request_id="report-1")

    keys |= {name: service.key(agent_name=name) for name in ("erased", "revoked", "rotated away")}
    for name in ("erased", "revoked", "rotated away"):
        service.counsel(keys[name])
    service.send("DELETE", "/v1/me/data", key=keys["erased"])
    service.send("DELETE", "/v1/me", key=keys["revoked"])
    keys["rotated"] = service.send("POST", "/v1/me/key", key=keys["rotated away"]).body["api_key"]
    keys["fleet"] = shell(ISSUE_A_KEY)
    reference = shell(STAFF_WORK)
    return {
        "keys": {name: key.removeprefix(KEY_START) for name, key in keys.items()},
        "exchanges": exchanges,
        "exports": {name: service.export(keys[name]) for name in ("ordinary", "stateless", "erased", "rotated")},
        "deletion_reference": reference,
        "secret_key": SECRET_KEY,
    }


def dump(data_dir, database_url):
    if not database_url:
        with closing(sqlite3.connect(data_dir / "agenttherapy.sqlite3")) as connection:
            return "\n".join(connection.iterdump())
    command = [program("pg_dump"), "--inserts", "--no-owner", database_url]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    return "\n".join(line for line in lines if not line.startswith(("\\", "--")))


def write(old, database_url=""):
    # Nothing listens there, so the webhooks are stored as waiting.
    settings = {"webhook_url": f"http://127.0.0.1:{free_port()}/", "requests_per_minute": 1000}
    with prepared(database_url=database_url, **settings) as service:
        service.program = (sys.executable, old / "manage.py")
        service.environment["PYTHONPATH"] = os.pathsep.join(map(str, (old, old / "client")))
        (data_dir := service.folder / "data").mkdir()
        (data_dir / "secret-key").write_text(SECRET_KEY)
        service.start()
        record = use(service)
        eventually(lambda: "webhook not delivered" in service.log)
        service.process.terminate()
        service.process.wait()
        stored.save("postgresql" if database_url else "sqlite", record | {"dump": dump(data_dir, database_url)})


if __name__ == "__main__":
    checkout = Path(sys.argv[1]).resolve()
    write(checkout)
    with PostgreSQL() as server:
        write(checkout, server.url)
