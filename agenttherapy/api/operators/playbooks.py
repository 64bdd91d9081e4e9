from rest_framework.request import Request
from rest_framework.response import Response

from accounts.database import writing
from accounts.refusals import InvalidRequest, NotFound
from agenttherapy.api.base import reply
from agenttherapy.api.operators.base import OperatorView, cursor_page
from counselling.contract.operator_replies import OnePlaybook, PlaybookDetails, PlaybookList
from counselling.contract.operator_requests import PageQuery, PlaybookDocument
from counselling.contract.parsing import parse
from counselling.contract.replies import Ok
from counselling.models import HousePlaybook
from counselling.services.house import authoring, documents


class Playbooks(OperatorView):
    def get(self, request: Request) -> Response:
        rows, cursor = cursor_page(HousePlaybook.objects.all(), self.query(PageQuery))
        return reply(PlaybookList(playbooks=list(map(_details, rows)), next_cursor=cursor))

    def post(self, request: Request) -> Response:
        playbook = HousePlaybook()
        documents.fill(playbook, parse(PlaybookDocument, request.body))
        authoring.save(self.staff, playbook)
        return reply(OnePlaybook(playbook=_details(playbook)), 201)


class Playbook(OperatorView):
    def get(self, request: Request, playbook_id: str) -> Response:
        return reply(OnePlaybook(playbook=_details(_find(playbook_id))))

    def put(self, request: Request, playbook_id: str) -> Response:
        if not documents.is_an_id(playbook_id):
            raise InvalidRequest(("playbook_id", f"Use {documents.ID_RULE}"))
        document = parse(PlaybookDocument, request.body)
        with writing():
            stored = HousePlaybook.objects.select_for_update().filter(slug=playbook_id).first()
            playbook = stored or HousePlaybook(slug=playbook_id)
            if documents.fill(playbook, document):
                authoring.save(self.staff, playbook)
        return reply(OnePlaybook(playbook=_details(playbook)))

    def delete(self, request: Request, playbook_id: str) -> Response:
        authoring.delete(self.staff, _find(playbook_id))
        return reply(Ok())


def _find(playbook_id: str) -> HousePlaybook:
    if documents.is_an_id(playbook_id) and (playbook := HousePlaybook.objects.filter(slug=playbook_id).first()):
        return playbook
    raise NotFound("No house playbook has that id. GET /v1/operator/playbooks lists them.")


def _details(playbook: HousePlaybook) -> PlaybookDetails:
    return PlaybookDetails(id=playbook.slug, updated_at=playbook.updated_at, **documents.fields_of(playbook))
