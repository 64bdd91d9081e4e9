from django.db.models import Exists, OuterRef, QuerySet
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.database import writing
from accounts.models import Acceptance, ApiKey
from accounts.refusals import NotFound
from accounts.services import issuing, terms
from agenttherapy.api.base import reply
from agenttherapy.api.operators.base import OperatorView, cursor_page
from counselling.contract.operator_replies import IssuedKey, KeyDetails, KeyList, OneKey
from counselling.contract.operator_requests import IssueRequest, KeyQuery, LimitsRequest
from counselling.contract.parsing import parse


class Keys(OperatorView):
    def get(self, request: Request) -> Response:
        asked = self.query(KeyQuery)
        rows, cursor = cursor_page(_keys().filter(issuing.LISTS[asked.show]), asked)
        return reply(KeyList(keys=list(map(KeyDetails.model_validate, rows)), next_cursor=cursor))

    def post(self, request: Request) -> Response:
        asked = parse(IssueRequest, request.body)
        terms.require_provider(asked.model_provider)
        key = ApiKey(**asked.model_dump(exclude={"accept_terms", "model_provider"}))
        secret = issuing.issue(self.staff, key, accept_terms=asked.accept_terms)
        return reply(IssuedKey(api_key=secret, key=_details(key)), 201)


class Key(OperatorView):
    def get(self, request: Request, key_id: str) -> Response:
        return reply(OneKey(key=_details(_find(key_id))))

    def patch(self, request: Request, key_id: str) -> Response:
        limits = parse(LimitsRequest, request.body).model_dump(exclude_unset=True)
        with writing():
            key = _find(key_id, ApiKey.objects.select_for_update())
            if any(getattr(key, name) != limit for name, limit in limits.items()):
                for name, limit in limits.items():
                    setattr(key, name, limit)
                issuing.set_limits(self.staff, key)
        return reply(OneKey(key=_details(key)))

    def delete(self, request: Request, key_id: str) -> Response:
        key = _find(key_id)
        if not key.revoked_at:
            issuing.revoke(self.staff, key)
        return reply(OneKey(key=_details(key)))


def _keys() -> QuerySet[ApiKey]:
    accepted = Acceptance.objects.filter(key=OuterRef("pk"), terms=terms.current())
    return ApiKey.objects.annotate(terms_accepted=Exists(accepted))


def _details(key: ApiKey) -> KeyDetails:
    return KeyDetails.model_validate(_keys().get(pk=key.pk))


def _find(key_id: str, among: QuerySet[ApiKey] | None = None) -> ApiKey:
    is_an_id = key_id.isdecimal() and len(key_id) < 19
    if is_an_id and (key := (ApiKey.objects.all() if among is None else among).filter(pk=int(key_id)).first()):
        return key
    raise NotFound("No key has that id. GET /v1/operator/keys lists them.")
