"""Filing hand-overs and answering them."""

from concurrent.futures import ThreadPoolExecutor

from django.contrib.auth.models import User

from counselling.contract.handovers import AnswerRequest
from counselling.models import Handover
from counselling.services.handovers import answers
from tests.support.api import EXPIRED_LOGIN, ask
from tests.support.servers import eventually

ANSWER = "Run scripts/kumquat-login, which renews the token."


def hand_over(api, key, **fields):
    return Handover.objects.get(
        public_id=api.counsel(key, ask(**{"attempts": EXPIRED_LOGIN} | fields)).body["handover_id"]
    )


def staff():
    return User.objects.get_or_create(username="on call")[0]


def answer(handover, text=ANSWER):
    return answers.answer(staff(), handover, AnswerRequest(text=text))


def filed(service, key, **fields):
    """The id of a new hand-over."""
    return service.counsel(key, ask(**{"attempts": EXPIRED_LOGIN} | fields)).body["handover_id"]


def answer_when_filed(service, held, text=ANSWER):
    """In the background, once a request has found the latest hand-over still waiting."""

    def checks():
        return sum(event.get("route") == "api:handover" for event in service.events)

    def work(before):
        eventually(lambda: checks() > before, seconds=120)
        answer_on(service, held()["handovers"][-1]["handover_id"], text)

    return ThreadPoolExecutor(1).submit(work, checks())


def answer_on(service, handover_id, text=ANSWER):
    """As the operator of a real server."""
    return _as_operator(service, f"{handover_id}/answer", {"text": text})


def close_on(service, handover_id):
    return _as_operator(service, f"{handover_id}/close", {})


def _as_operator(service, path, body):
    if not hasattr(service, "token"):
        service.token = service.manage("operator_token", "operator").strip()
    reply = service.send("POST", f"/v1/operator/handovers/{path}", body, service.token)
    assert reply.code == 200, reply.body
