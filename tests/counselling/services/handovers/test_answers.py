import pytest

from accounts.refusals import Conflict, NotFound
from counselling.contract.handovers import AnswerRequest
from counselling.models import Handover
from counselling.services.handovers import answers
from tests.support.handovers import ANSWER, answer, hand_over, staff
from tests.support.pages import audited


def test_an_answer_is_redacted_audited_and_given_once(api, key):
    handover = hand_over(api, key)
    answer(handover, "Write to " + "ada@" + "example.org\r\n")
    with pytest.raises(Conflict, match="answered already"):
        answer(handover)
    assert answers.close(staff(), Handover.objects.all()) == 0
    stored = Handover.objects.get()
    assert (stored.state, stored.answer, audited()) == ("answered", "Write to [REDACTED:email]", ["answered"])


def test_one_that_is_closed_stateless_or_deleted_takes_no_answer(api, key):
    closed, stateless, deleted = (hand_over(api, each) for each in (key, api.key(stateless=True), key))
    Handover.objects.filter(pk=deleted.pk).delete()
    answers.close(staff(), Handover.objects.filter(pk=closed.pk))
    for handover, refusal in ((closed, Conflict), (stateless, Conflict), (deleted, NotFound)):
        with pytest.raises(refusal):
            answer(handover)
    assert answers.answer(staff(), hand_over(api, key), AnswerRequest(text=ANSWER), Handover.objects.all()) == 1
    assert answers.close(staff(), Handover.objects.filter(pk=stateless.pk)) == 1
    assert Handover.objects.exclude(answer="").count() == 1
