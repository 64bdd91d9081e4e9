"""The /v1 routes. Each only parses and delegates."""

from django.http import StreamingHttpResponse
from rest_framework.request import Request
from rest_framework.response import Response

from agenttherapy.api.base import ProtocolView, reply
from agenttherapy.api.holding import hold
from agenttherapy.server.health import require_writable_database
from agenttherapy.web.downloads import stream
from counselling.contract.handovers import WaitRequest
from counselling.contract.parsing import parse
from counselling.contract.replies import Ok
from counselling.contract.requests import AcceptRequest, CounselRequest, OutcomeRequest, RegisterRequest
from counselling.services import key_holders
from counselling.services.handovers import checking
from counselling.services.privacy.erasure import erase_own_data
from counselling.services.privacy.export import export
from counselling.services.sessions.lifecycle import counsel
from counselling.services.sessions.outcomes import report_outcome


class Register(ProtocolView):
    def post(self, request: Request) -> Response:
        details = parse(RegisterRequest, request.body.strip() or b"{}")
        return reply(key_holders.register(details, request.META.get("REMOTE_ADDR", "")), 201)


class Terms(ProtocolView):
    def get(self, request: Request) -> Response:
        return reply(key_holders.read_terms())


class AcceptTerms(ProtocolView):
    def post(self, request: Request) -> Response:
        return reply(key_holders.accept_terms(self.caller(), parse(AcceptRequest, request.body)))


class Counsel(ProtocolView):
    def post(self, request: Request) -> Response:
        return reply(counsel(self.caller(), parse(CounselRequest, request.body)))


class Outcome(ProtocolView):
    def post(self, request: Request, session_id: str) -> Response:
        return reply(report_outcome(self.caller(), session_id, parse(OutcomeRequest, request.body)))


class CheckHandover(ProtocolView):
    def get(self, request: Request, handover_id: str) -> Response:
        key, asked = self.caller(), parse(WaitRequest, request.query_params.dict())
        status = checking.check(key, handover_id)
        if asked.wait and isinstance(status, checking.StillWaiting):
            hold(request.scope, status, asked.wait)  # type: ignore[attr-defined]
        return reply(status)


class Me(ProtocolView):
    def get(self, request: Request) -> Response:
        return reply(key_holders.profile(self.caller()))

    def delete(self, request: Request) -> Response:
        return reply(erase_own_data(self.caller(), revoke=True))


class MyData(ProtocolView):
    def get(self, request: Request) -> StreamingHttpResponse:
        return stream(export(self.caller()), "application/json")

    def delete(self, request: Request) -> Response:
        return reply(erase_own_data(self.caller()))


class MyKey(ProtocolView):
    def post(self, request: Request) -> Response:
        return reply(key_holders.rotate_key(self.caller()))


class Health(ProtocolView):
    def initial(self, request: Request, *args: object, **kwargs: object) -> None:
        """No host check: a load balancer's probe uses the machine's address."""

    def get(self, request: Request) -> Response:
        require_writable_database()
        return reply(Ok())
