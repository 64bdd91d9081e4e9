from typing import Any

from django.conf import settings
from django.db.models import Case, Q, When
from django.urls import reverse
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.refusals import Conflict, NotFound
from agenttherapy.api.base import reply
from agenttherapy.api.operators.base import OperatorView, cursor_page
from counselling.contract.handovers import AnswerRequest, HandoverState
from counselling.contract.operator_replies import HandoverDetails, HandoverList, OneHandover
from counselling.contract.operator_requests import HandoverQuery
from counselling.contract.parsing import parse
from counselling.models import Handover
from counselling.services.handovers import answers, inbox
from counselling.services.pasted import as_uuid

_IN_STATE = {
    HandoverState.WAITING: Q(handled_at=None),
    HandoverState.ANSWERED: ~Q(answer=""),
    HandoverState.CLOSED: Q(answer="", handled_at__isnull=False),
}
# As in the inbox: issued keys' lead, since anyone can register a key and call its request urgent.
_URGENT_FIRST = Case(
    When(urgency="", then=4),
    When(key__issued=True, urgency=Handover.Urgency.PERSON_AT_RISK, then=0),
    When(key__issued=True, then=1),
    When(urgency=Handover.Urgency.PERSON_AT_RISK, then=2),
    default=3,
)


class Handovers(OperatorView):
    def get(self, request: Request) -> Response:
        asked = self.query(HandoverQuery)
        chosen = inbox.described(Handover.objects.filter(_IN_STATE[asked.state]))
        rows, cursor = cursor_page(chosen, asked, _URGENT_FIRST)
        return reply(HandoverList(handovers=list(map(_details, rows)), next_cursor=cursor))


class Detail(OperatorView):
    def get(self, request: Request, handover_id: str) -> Response:
        return _as_it_stands(handover_id)


class Answer(OperatorView):
    def post(self, request: Request, handover_id: str) -> Response:
        answers.answer(self.staff, _find(handover_id), parse(AnswerRequest, request.body))
        return _as_it_stands(handover_id)


class Close(OperatorView):
    def post(self, request: Request, handover_id: str) -> Response:
        handover = _find(handover_id)
        answers.close(self.staff, Handover.objects.filter(pk=handover.pk), handover.key)
        if _find(handover_id).state is HandoverState.ANSWERED:
            raise Conflict("That hand-over has been answered already, and its answer stands.")
        return _as_it_stands(handover_id)


def _find(handover_id: str) -> Any:
    public_id = as_uuid(handover_id)
    if public_id and (found := inbox.described(Handover.objects.filter(public_id=public_id)).first()):
        return found
    raise NotFound("No hand-over has that id. It may have been erased, or purged for its age.")


def _as_it_stands(handover_id: str) -> Response:
    return reply(OneHandover(handover=_details(_find(handover_id))))


def _details(handover: Any) -> HandoverDetails:
    return HandoverDetails(
        id=handover.public_id,
        state=handover.state,
        urgency=handover.urgency or None,
        reason=handover.reason,
        cause=handover.cause,
        question=handover.question,
        summary=handover.summary,
        key_id=handover.key_id,
        key_name=handover.key.name,
        stateless=handover.key.stateless,
        run_id=handover.episode.run_id or None,
        outcome_since=handover.outcome_since,
        answer=handover.answer or None,
        created_at=handover.created_at,
        handled_at=handover.handled_at,
        url=settings.PUBLIC_URL + reverse("portal:handover", args=[handover.public_id]),
    )
