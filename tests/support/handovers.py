"""Filing hand-overs and answering them."""

from django.contrib.auth.models import User

from counselling.contract.handovers import AnswerRequest
from counselling.models import Handover
from counselling.services.handovers import answers
from tests.support.api import EXPIRED_LOGIN, ask

ANSWER = "Run scripts/kumquat-login, which renews the token."


def hand_over(api, key, **fields):
    return Handover.objects.get(
        public_id=api.counsel(key, ask(**{"attempts": EXPIRED_LOGIN} | fields)).body["handover_id"]
    )


def staff():
    return User.objects.get_or_create(username="on call")[0]


def answer(handover, text=ANSWER):
    return answers.answer(staff(), handover, AnswerRequest(text=text))
