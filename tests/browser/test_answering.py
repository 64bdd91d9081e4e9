"""From the webhook's link on a phone, to an agent that goes on, and a second that never has to ask."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from agenttherapy_client import Watchdog
from tests.browser.hands import follow, open_my_key, press, reload, shows, type_password
from tests.support.handovers import ANSWER
from tests.support.servers import eventually
from tests.support.service import running

pytestmark = pytest.mark.browser

EXPIRED = "An error occurred (ExpiredToken): The token has expired."
PHONE = {"viewport": {"width": 360, "height": 740}}


def look(page, folder, name):
    page.screenshot(path=folder / f"{name}.png", full_page=True)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), f"{name} scrolls sideways"


def test_a_person_answers_once(open_window, tmp_path, monkeypatch):
    def work(run):
        watchdog = Watchdog(
            "Upload the build", url=service.url, api_key=key, hard_stop=True, answer_wait=200, run_id=run
        )
        return [watchdog.step("bash", "aws s3 ls", EXPIRED, ok=False) for _ in range(3)][-1]

    monkeypatch.chdir(tmp_path)
    with running() as service, ThreadPoolExecutor() as pool:
        key = service.key(agent_name="nightly CI")
        stopped = [pool.submit(work, run) for run in ("job-1", "job-2")]
        eventually(lambda: sum(event.get("route") == "api:handover" for event in service.events) == 2, seconds=60)
        link = f"/portal/hand-overs/{service.export(key)['handovers'][0]['handover_id']}"
        phone = open_window(service.url, refusals=[409], **PHONE)
        phone.goto(link)
        type_password(phone, service.log)
        shows(phone, "Also waiting on this obstacle")
        colleague = open_window(service.url, refusals=[409], storage_state=phone.context.storage_state(), **PHONE)
        colleague.goto(link)
        phone.get_by_label("Your answer").fill(ANSWER)
        look(phone, tmp_path, "form")
        press(phone, "Send to this agent and the ticked ones")
        shows(phone, "so can 1 more")
        look(phone, tmp_path, "answered")
        reload(phone)
        assert all(ANSWER in each.result(timeout=30) for each in stopped)

        colleague.get_by_label("Your answer").fill("Wait until Monday.")
        press(colleague, "Send to this agent only")
        shows(colleague, "has been answered already")
        look(colleague, tmp_path, "stale")
        assert colleague.get_by_label("Your answer").input_value() == "Wait until Monday."

        follow(phone, "Save as a house playbook")
        shows(phone, "2 of the latest 2")
        look(phone, tmp_path, "playbook")
        press(phone, "Save")
        shows(phone, "It applies from the next request")
        assert (ANSWER in work("job-3"), len(service.export(key)["handovers"])) == (True, 2)

        open_my_key(phone, key)
        phone.get_by_text("handed over, and answered").first.click()
        shows(phone, ANSWER)
        look(phone, tmp_path, "my-key")
