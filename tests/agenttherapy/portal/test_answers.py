import re

import pytest

from accounts.models import ApiKey
from counselling.models import Handover, HousePlaybook
from tests.support.api import ask
from tests.support.handovers import ANSWER, answer, hand_over
from tests.support.pages import audited, body, failing, my_key, submit, visitor, words

OTHER_LOGIN = failing("fatal: Authentication failed for 'the mirror'", "git fetch")


def page_of(handover):
    return f"/portal/hand-overs/{handover.public_id}"


def read(api, key, handover):
    return api.send("GET", f"/v1/handovers/{handover.public_id}", key=key)


def answered():
    return list(Handover.objects.exclude(answer="").order_by("pk"))


def send_to_the_ticked(page):
    ticked = re.findall(r'name="also" value="(\d+)" checked', body(page))
    return submit(page, "text", text=ANSWER, also=ticked, to_others="on")


def test_an_answer_reaches_its_key_alone_and_stays_text(api, key, operator):
    handover, typed = hand_over(api, key), "<b>Run</b> {{ kumquat }}\r\nand wait."
    assert read(api, key, handover).body["answerable"]
    pages = [submit(operator.get(page_of(handover)), "text", text=typed), my_key(key)]
    pages += [
        operator.get(path) for path in ("/portal/hand-overs?handled", f"/portal/sessions/episode/{handover.episode_id}")
    ]
    assert all("&lt;b&gt;Run&lt;/b&gt; {{ kumquat }}\nand wait." in body(page) for page in pages)
    status = read(api, key, handover).body
    assert (status["state"], status["answer"]) == ("answered", typed.replace("\r", ""))
    assert status["answer"] == api.export(key)["handovers"][0]["answer"]
    assert read(api, api.key(), handover).verdict == (404, "not_found")
    assert api.send("GET", "/v1/handovers/nonsense", key=key).verdict == (404, "not_found")


def test_nobody_but_an_operator_answers_or_closes(api, key, reviewer):
    handover, holder = hand_over(api, key), my_key(key).client
    for client in (visitor(), holder, reviewer):
        for path in (page_of(handover), f"{page_of(handover)}/handled"):
            client.post(path, {"text": ANSWER, "key": key}, headers={"authorization": f"Bearer {key}"})
    for method in ("POST", "DELETE"):
        assert api.send(method, f"/v1/handovers/{handover.public_id}", {"text": ANSWER}, key).code == 405
    api.report(key, handover.session_id, "resolved")
    assert read(api, key, handover).body["state"] == "waiting"


def test_sending_twice_answers_once(api, key, operator):
    page = operator.get(page_of(hand_over(api, key)))
    assert [submit(page, "text", text=ANSWER).status_code for _ in range(2)] == [302, 302]
    assert audited() == ["answered"]


@pytest.mark.parametrize(("meanwhile", "code"), [("answered", 409), ("closed", 409), ("deleted", 404)])
def test_a_stale_answer_is_refused_and_its_text_kept(api, key, operator, meanwhile, code):
    handover, other = hand_over(api, key), hand_over(api, key)
    page = operator.get(page_of(handover))
    if meanwhile == "answered":
        answer(handover, "Wait for Monday.")
    elif meanwhile == "closed":
        operator.post(f"{page_of(handover)}/handled")
    else:
        handover.episode.delete()
    refused = send_to_the_ticked(page)
    assert (refused.status_code, ANSWER in body(refused), f"has been {meanwhile}" in words(refused)) == (
        code,
        True,
        True,
    )
    assert other not in answered()


def test_a_long_answer_is_refused_and_kept(api, key, operator):
    refused = submit(operator.get(page_of(hand_over(api, key))), "text", text="x" * 2001)
    assert ("x" * 2001 in body(refused), "at most 2000" in words(refused), answered()) == (True, True, [])


def test_one_answer_goes_to_those_shown_and_ticked(api, operator):
    fleet, issued = api.key(), api.key()
    ApiKey.objects.update(issued=True)
    first, same, elsewhere = hand_over(api, fleet), hand_over(api, fleet, run_id="job-2"), hand_over(api, issued)
    unticked = [hand_over(api, fleet, attempts=OTHER_LOGIN), hand_over(api, api.key())]
    urgent = hand_over(api, fleet, concern="irreversible_step")
    hand_over(api, api.key(stateless=True))
    page = operator.get(page_of(first))
    assert (page.context["others"], "job-2" in words(page)) == ([same, elsewhere, *unticked], True)
    assert operator.get(page_of(urgent)).context["others"] == []
    hand_over(api, fleet)
    assert "so can 2 more" in words(send_to_the_ticked(page))
    assert answered() == [first, same, elsewhere]


def test_the_first_button_answers_one_agent_whatever_is_ticked(api, key, operator):
    first, _ = hand_over(api, key), hand_over(api, key)
    submit(operator.get(page_of(first)), "text", text=ANSWER)
    assert answered() == [first]


def test_those_beyond_the_list_are_counted_and_answered_together(api, key, operator, monkeypatch):
    monkeypatch.setattr("agenttherapy.portal.answers.OTHERS_SHOWN", 1)
    first, _unticked, third = (hand_over(api, key) for _ in range(3))
    hand_over(api, api.key())
    last = hand_over(api, key)
    page = operator.get(page_of(first))
    hand_over(api, key)
    assert "2 more with the same error, under 1 key" in words(page)
    submit(page, "text", text=ANSWER, also=[], to_others="on")
    assert answered() == [first, third, last]


def test_a_stateless_keys_hand_over_can_only_be_closed(api, operator):
    key = api.key(stateless=True)
    handover = hand_over(api, key)
    assert "<textarea" not in body(operator.get(page_of(handover)))
    assert operator.post(page_of(handover), {"text": ANSWER}).status_code == 409
    assert not read(api, key, handover).body["answerable"]
    operator.post(f"{page_of(handover)}/handled")
    assert read(api, key, handover).body["state"] == "closed"


def test_reviewers_read_the_answer_masked(api, reviewer):
    handover = hand_over(api, api.key(agent_name="echidna bot"))
    answer(handover, "Tell echidna bot to look in /home/wombat/kumquat on 10.2.3.4.")
    shown = words(reviewer.get(f"/portal/sessions/episode/{handover.episode_id}"))
    assert [word in shown for word in ("kumquat", "echidna", "wombat", "10.2.3.4")] == [True, False, False, False]


@pytest.mark.parametrize(
    ("error", "requests"),
    [
        ("An error occurred (ExpiredToken): The token has expired.", 1),
        ("2026-11-02T03:14:0{n}Z Error code: 429 - insufficient_quota: You exceeded your quota (req_8f3a9c1{n})", 1),
        ("remote: error: GH006: Protected branch update failed for refs/heads/main.", 3),
        ("/home/agent{n}/app/sign.py:4{n}: error: the signer of releases wobbles", 3),
    ],
)
def test_saved_as_a_playbook_it_reaches_the_next_agent_without_a_hand_over(api, key, operator, error, requests):
    for _ in range(requests):
        api.counsel(key, ask(episode_id="first", attempts=failing(error.format(n=1))))
    done = submit(operator.get(page_of(last := Handover.objects.latest("pk"))), "text", text=ANSWER)
    draft = operator.get(re.search(r'href="([^"]+)">Save as a house playbook', body(done))[1])
    assert (draft.context["preview"].caught > 0, HousePlaybook.objects.count()) == (True, 0)
    assert submit(draft, "phrases").status_code == 302
    advice = api.counsel(api.key(), ask(attempts=failing(error.format(n=2)))).body
    assert (advice["recovery_plan"], advice["escalation"]["required_now"]) == ([ANSWER], False)
    assert Handover.objects.latest("pk") == last


def test_a_long_answer_becomes_steps_that_fit(api, key, operator):
    handover, text = hand_over(api, key), " ".join(f"Then do step number {n} of the kumquat list." for n in range(20))
    answer(handover, text)
    submit(operator.get(f"/portal/playbooks/new?handover={handover.public_id}"), "phrases")
    assert HousePlaybook.objects.get().plan.replace("\n", " ") == text
